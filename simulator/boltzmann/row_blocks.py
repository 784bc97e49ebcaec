"""Work on a large weight matrix a few rows at a time, so that no temporary is as large as it."""

import itertools
from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from scipy import sparse

from simulator.arrays import Array, Floats

Rows: TypeAlias = "sparse.csr_array[np.float64]"
BLOCK_ENTRIES = 1 << 19


def row_blocks(rows: Rows) -> Iterator[tuple[int, Rows]]:
    """Each block of whole rows, after the number of its first."""
    if rows.nnz <= BLOCK_ENTRIES:
        yield 0, rows
        return
    cuts = np.searchsorted(rows.indptr, np.arange(BLOCK_ENTRIES, rows.nnz, BLOCK_ENTRIES))
    for first, end in itertools.pairwise(np.unique([0, *cuts, rows.shape[0]]).tolist()):
        starts = rows.indptr[first : end + 1]
        links = slice(starts[0], starts[-1])
        parts = rows.data[links], rows.indices[links], starts - starts[0]
        yield first, sparse.csr_array(parts, shape=(end - first, rows.shape[1]))


def row_sums(rows: Rows, entrywise: Callable[[Rows], Rows]) -> Floats:
    """`entrywise(rows).sum(axis=1)`, (n,)."""
    return np.concatenate([entrywise(block).sum(axis=1) for _, block in row_blocks(rows)])


def row_numbers(first: int, block: Rows) -> Array:
    """The row of each of a block's entries."""
    return np.repeat(np.arange(first, first + block.shape[0]), np.diff(block.indptr))


def dense_blocks(size: int) -> list[slice]:
    """The rows of a square array."""
    height = max(1, BLOCK_ENTRIES // max(size, 1))
    return [slice(first, first + height) for first in range(0, size, height)]
