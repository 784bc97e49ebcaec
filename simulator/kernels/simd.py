"""A value of 32 numbers that kernels compute with as one: `+ - *` and comparisons.

Numba's own loops keep their sums in memory and check for overlap on every entry, which for short
rows costs more than the arithmetic. Lanes are one LLVM vector, which stays in registers, and which
LLVM splits to fit the processor (AVX-512, AVX2, NEON). Unlike Numba's numbers they never widen: the
right operand, lanes or a scalar, is converted to the type of the left.
"""

from typing import Any

import numpy as np

from simulator.arrays import Singles
from simulator.kernels import lane_count
from simulator.kernels.jit import Intrinsic, inlined, kernel

LANES = lane_count.LANES

# Each is defined, and described, in `simd_intrinsics`.
load = Intrinsic("load")
store = Intrinsic("store")
_load_masked = Intrinsic("load_masked")
_store_masked = Intrinsic("store_masked")
zipped = Intrinsic("zipped")
magnitude = Intrinsic("magnitude")
summed = Intrinsic("summed")
lowest_bit = Intrinsic("lowest_bit")
as_bits = Intrinsic("as_bits")
spread = Intrinsic("spread")
where = Intrinsic("where")
use_widest_vectors = Intrinsic("use_widest_vectors")


@inlined
def load_some(array: Singles, offset: int, count: int) -> Any:
    """`load` for the end of a row: at most `count` numbers, and then zeros."""
    return load(array, offset) if count >= LANES else _load_masked(array, offset, count)


@inlined
def store_some(array: Singles, offset: int, count: int, lanes: Any) -> None:
    if count >= LANES:
        store(array, offset, lanes)
    else:
        _store_masked(array, offset, count, lanes)


@kernel
def aligned_singles(count: int) -> Singles:
    """Unset numbers that start on a cache line, so that no vector straddles two."""
    buffer = np.empty(count + 16, np.float32)
    start = -np.int64(buffer.ctypes.data) % 64 // 4
    return buffer[start : start + count]


@inlined
def first_true(condition: Any, least: int) -> int:
    """The first lane from `least` on that holds, or else LANES."""
    return int(lowest_bit((as_bits(condition) | 1 << LANES) & -1 << least))
