"""Sets of examples with grey levels, such as digits."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Array, Bools, Bytes, Ints, Singles, frozen
from simulator.errors import InputError

MOST_CLASSES = 100
_LEAST_WHITE = 32
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Examples:
    """A set of examples with grey levels.

    `levels` is (N, V), from 0 to 255; a unit is on with probability level / 255. `shape` lays the V
    values out as a picture, and `labels` (N,) names each example's class, as text. `gaps`
    (N, V) marks any unknown values; the level there is the mean of its column's known ones.
    """

    levels: Bytes
    shape: tuple[int, int]
    labels: Array | None = None
    gaps: Bools | None = None

    def __len__(self) -> int:
        return len(self.levels)

    @property
    def width(self) -> int:
        return int(self.levels.shape[1])

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The distinct labels; shorter ones come first, so that 9 comes before 10."""
        names = [] if self.labels is None else np.unique(self.labels).tolist()
        return tuple(sorted(names, key=lambda name: (len(name), name)))

    @cached_property
    def base_rates(self) -> Singles:
        blocks = (self.levels[k : k + 256] for k in range(0, len(self), 256))
        totals = np.sum([block.sum(axis=0, dtype=np.uint16) for block in blocks], axis=0)
        return frozen(smoothed_rates(totals / 255, len(self)))

    def probabilities(self, rows: Ints | slice) -> Singles:
        return self.levels[rows] * np.float32(1 / 255)

    def blocks(self, rows: int = 500) -> Iterator[Singles]:
        """All the probabilities, so many rows at a time, which bounds the memory."""
        return (self.probabilities(slice(k, k + rows)) for k in range(0, len(self), rows))

    def subset(self, rows: Ints | slice) -> "Examples":
        labels = None if self.labels is None else self.labels[rows]
        gaps = None if self.gaps is None else frozen(self.gaps[rows])
        return Examples(frozen(self.levels[rows]), self.shape, labels, gaps)

    def spread_rows(self, count: int) -> Ints:
        """The numbers of up to `count` rows from all through the set, which may be sorted."""
        count = min(count, len(self))
        return np.arange(count) * len(self) // count


def smoothed_rates(totals: Array, count: int) -> Singles:
    """How often each unit is on, with half a count added each way so that none is certain."""
    return np.asarray((totals + 0.5) / (count + 1), np.float32)


def class_numbers(examples: Examples, classes: tuple[str, ...]) -> Ints:
    """Each example's place in `classes`."""
    if examples.labels is None:
        raise InputError("the examples have no labels")
    names, places = np.unique(examples.labels, return_inverse=True)
    if unknown := set(names.tolist()) - set(classes):
        raise InputError(f"the label {min(unknown)[:40]!r} is not among the training labels")
    return np.array([classes.index(name) for name in names.tolist()])[places]


def guessed_shape(width: int) -> tuple[int, int]:
    """A square, or as near as it gets; the last row may be short."""
    columns = width if width < 9 else math.isqrt(width - 1) + 1
    return math.ceil(width / columns), columns


def as_examples(rows: ArrayLike | Examples, labels: ArrayLike | None = None) -> Examples:
    """Examples from a table (N, V) or pictures (N, rows, columns) of 0/1, ±1, probabilities from 0
    to 1, or grey levels up to 255.
    """
    examples = rows if isinstance(rows, Examples) else _from_table(rows)
    if labels is None:
        return examples
    names = np.asarray(labels)
    names = names[:, 0] if names.ndim == 2 and names.shape[1] == 1 else names
    if names.shape != (len(examples),):
        found = f"{len(names):,} labels" if names.ndim == 1 else f"labels of shape {names.shape}"
        raise InputError(f"there are {len(examples):,} examples but {found}")
    if names.dtype.kind == "f":
        if not (np.abs(names) < 1e15).all() or (names != names.round()).any():
            raise InputError("labels must be whole numbers or text")
        names = names.astype(np.int64)
    return replace(examples, labels=frozen(names.astype(str)))


def with_gaps(rows: ArrayLike | Examples) -> Examples:
    """Like `as_examples`, for training an RBM, where NaN is an unknown value."""
    if isinstance(rows, Examples):
        return rows
    table = _as_array(rows)
    if table.dtype.kind != "f" or not (unknown := np.isnan(table)).any():
        return as_examples(table)
    if unknown.all():
        raise InputError("every value is unknown, so there is nothing to learn")
    examples = as_examples(np.where(unknown, table[~unknown].max(), table))
    gaps = unknown.reshape(examples.levels.shape)
    totals = np.sum(examples.levels, axis=0, where=~gaps)
    counts = (~gaps).sum(axis=0)
    means = np.where(counts, totals / np.maximum(counts, 1), 128).round().astype(np.uint8)
    levels = np.where(gaps, means, examples.levels)
    return replace(examples, levels=frozen(levels), gaps=frozen(gaps))


def require_one_scale(table: Array, place: Callable[[int, int], str]) -> None:
    """Bits with a typing slip in them, or levels up to 16, would pass for nearly black pictures."""
    largest = float(table.max())
    sample = table[:_ROWS_AT_ONCE]
    mostly_bits = np.count_nonzero(sample == 1) > np.count_nonzero(sample > 1)
    if largest > 1 and (largest < _LEAST_WHITE or mostly_bits):
        raise InputError(
            f"{place(*divmod(int(table.argmax()), table.shape[1]))}: the largest value is "
            f"{largest:g}, so these are neither bits nor grey levels; correct it, or scale the "
            "values to run from 0 to 1 or from 0 to 255, or say which is fully on (--read white=N)"
        )


def _as_array(rows: ArrayLike) -> Array:
    try:
        return np.asarray(rows)
    except ValueError:
        raise InputError("examples must be rows of equal length") from None


def _from_table(rows: ArrayLike) -> Examples:
    table = _as_array(rows)
    if table.dtype.kind not in "biuf":
        raise InputError("examples must hold numbers only")
    if table.ndim not in (2, 3) or not table.size:
        raise InputError(f"expected one example a row, or pictures; got shape {table.shape}")
    shape = (table.shape[1], table.shape[2]) if table.ndim == 3 else guessed_shape(table.shape[1])
    table = table.reshape(len(table), -1)
    low, high = float(table.min()), float(table.max())
    if low == -1 and (np.abs(table) == 1).all():
        table = table > 0
        low = 0
        high = 1
    if not 0 <= low <= high <= 255:
        row, column = np.argwhere(~((table >= 0) & (table <= 255)))[0]
        raise InputError(
            f"row {row + 1}, column {column + 1}: expected 0/1, ±1 throughout, or a grey level "
            f"from 0 to 255, but found {table[row, column]:g}"
        )
    require_one_scale(table, lambda row, column: f"row {row + 1}, column {column + 1}")
    if table.dtype == np.uint8 and high > 1:
        # A buffer that others can write to is copied; one read from a file need not be.
        return Examples(
            frozen(np.array(table, order="C", copy=table.flags.writeable or None)), shape
        )
    levels = np.empty(table.shape, np.uint8)
    scale = 255.0 if high <= 1 else 1.0
    for first in range(0, len(table), _ROWS_AT_ONCE):
        block = slice(first, first + _ROWS_AT_ONCE)
        levels[block] = np.rint(table[block] * scale)
    return Examples(frozen(levels), shape)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples to learn from, with any that are held out."""

    title: str
    train: Examples
    test: Examples | None = None  # held out: watched, never learned from

    def __post_init__(self) -> None:
        if self.test and self.test.width != self.train.width:
            raise InputError(
                f"the test examples have {self.test.width:,} values each, "
                f"but the training examples have {self.train.width:,}"
            )
        if self.test and self.test.classes and self.train.classes:
            class_numbers(self.test, self.train.classes)
