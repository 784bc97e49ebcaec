"""A training set, as a distribution over on/off patterns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Bools, Floats, Ints, frozen
from simulator.boltzmann.coding import Coding
from simulator.errors import InputError

OFF = 0
ON = 1
UNKNOWN = -1
_MOST_COUNTED = 2000


@dataclass(frozen=True, eq=False)
class Patterns:
    """The distinct rows `on` (P, K), in order of first appearance, and their `shares` (P,) of
    the data, which sum to 1. `names` labels the K columns, where the data has a header.
    `gaps` (P, K) marks the unknown values, if there are any; `on` is false there. `coding` says
    what the bits stand for, if they were made from measured or named columns."""

    on: Bools
    shares: Floats
    names: tuple[str, ...] | None = None
    gaps: Bools | None = None
    coding: Coding | None = None

    @property
    def width(self) -> int:
        return int(self.on.shape[1])

    @cached_property
    def marks(self) -> Ints:
        """(P, K): each value as OFF, ON or UNKNOWN."""
        return frozen(np.where(False if self.gaps is None else self.gaps, UNKNOWN, self.on))

    @property
    def values(self) -> Floats:
        """(P, K): each value as 0 or 1, or NaN for a gap."""
        return values_of(self.marks)

    @cached_property
    def most_gaps(self) -> int:
        """The largest number of unknown values in one pattern."""
        return 0 if self.gaps is None else int(self.gaps.sum(axis=1).max())

    @cached_property
    def counts(self) -> Ints | None:
        """The smallest whole numbers in the proportion of the shares, unless those are large."""
        for least in range(1, int(_MOST_COUNTED * self.shares.min() + 1e-9) + 1):
            counts = self.shares / self.shares.min() * least
            if np.abs(counts - counts.round()).max() < 1e-9:
                return frozen(counts.round().astype(np.int64))
        return None

    @property
    def is_blank(self) -> bool:
        """Whether nothing at all is known, so that there is nothing to learn."""
        return self.gaps is not None and bool(self.gaps.all())

    @cached_property
    def groups(self) -> list[tuple[Bools, Ints]]:
        """Each distinct row of gaps (K,), with the numbers of the patterns that have it."""
        if self.gaps is None:
            return [(np.zeros(self.width, bool), np.arange(len(self.on)))]
        kinds, kind_of = np.unique(self.gaps, axis=0, return_inverse=True)
        return [(gaps, np.flatnonzero(kind_of.ravel() == k)) for k, gaps in enumerate(kinds)]

    @cached_property
    def best_log_likelihood(self) -> float:
        """Σ P ln P, which no model exceeds. With gaps, the P in the logarithm is a pattern's share
        among those that have the same gaps."""
        within = self.shares.copy()
        if self.gaps is not None:
            for _, members in self.groups:
                within[members] /= within[members].sum()
        return float(self.shares @ np.log(within))


def values_of(marks: Ints) -> Floats:
    """OFF, ON and UNKNOWN as 0, 1 and NaN."""
    return np.where(marks == UNKNOWN, np.nan, marks)


def as_patterns(rows: ArrayLike | Patterns, names: tuple[str, ...] | None = None) -> Patterns:
    """Count the rows of a 0/1 or ±1 table, in which NaN is a gap."""
    if isinstance(rows, Patterns):
        return rows
    try:
        table = np.asarray(rows, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("patterns must hold numbers only, in rows of equal length") from None
    if table.ndim != 2 or not table.size:
        raise InputError(f"patterns must be a table, one example a row; got shape {table.shape}")
    gaps = np.isnan(table)
    if not any((np.isin(table, (off, 1)) | gaps).all() for off in (0, -1)):
        raise InputError("patterns must be all 0 and 1, or all −1 and 1, with NaN for a gap")
    on = table > 0
    marks = on.astype(np.int8) - gaps
    _, firsts, counts = np.unique(marks, axis=0, return_index=True, return_counts=True)
    order = np.argsort(firsts)
    kept = firsts[order]
    shares = frozen(counts[order] / len(on))
    return Patterns(frozen(on[kept]), shares, names, frozen(gaps[kept]) if gaps.any() else None)
