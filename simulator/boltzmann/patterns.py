"""A training set, as a distribution over on/off patterns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Bools, Floats, frozen
from simulator.errors import InputError


@dataclass(frozen=True, eq=False)
class Patterns:
    """The distinct rows `on` (P, K), in order of first appearance, and their `shares` (P,) of
    the data, which sum to 1. `names` labels the K columns, where the data has a header."""

    on: Bools
    shares: Floats
    names: tuple[str, ...] | None = None

    @property
    def width(self) -> int:
        return int(self.on.shape[1])


def as_patterns(rows: ArrayLike | Patterns, names: tuple[str, ...] | None = None) -> Patterns:
    """Count the rows of a 0/1 or ±1 table."""
    if isinstance(rows, Patterns):
        return rows
    try:
        table = np.asarray(rows, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("patterns must hold numbers only, in rows of equal length") from None
    if table.ndim != 2 or not table.size:
        raise InputError(f"patterns must be a table, one example a row; got shape {table.shape}")
    if not (np.isin(table, (0, 1)).all() or np.isin(table, (-1, 1)).all()):
        raise InputError("patterns must be all 0 and 1, or all −1 and 1")
    on = table > 0
    _, firsts, counts = np.unique(on, axis=0, return_index=True, return_counts=True)
    order = np.argsort(firsts)
    return Patterns(frozen(on[firsts[order]]), frozen(counts[order] / len(on)), names)
