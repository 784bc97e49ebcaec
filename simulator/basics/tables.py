"""A joint distribution of two binary variables, as a 2 × 2 table indexed [x, y]."""

import numpy as np

from simulator.arrays import Array, Floats, Ints

DIRECT_ORDER = ((1, 1), (0, 1), (1, 0), (0, 0))  # of the intervals on the unit line


def conditional(joint: Floats, given: int) -> Floats:
    """P(x | y) if `given` is 1, or P(y | x) if it is 0, as [x, y]; NaN where the given value
    never occurs."""
    with np.errstate(invalid="ignore"):
        return np.asarray(joint / joint.sum(axis=1 - given, keepdims=True))


def in_direct_order(table: Array) -> Floats:
    return np.array([table[cell] for cell in DIRECT_ORDER], float)


def intervals_hit(probabilities: Floats, draws: Floats) -> Ints:
    """Lay `probabilities` end to end from 0, and find the one that each uniform draw lands in."""
    hits = np.searchsorted(np.cumsum(probabilities), draws, side="right")
    return np.asarray(
        np.minimum(hits, np.flatnonzero(probabilities)[-1])
    )  # the sum may round below 1


def distance(counts: Array, joint: Floats) -> float:
    """Total variation, ½ Σ |sampled − exact|; 1 before the first sample."""
    total = counts.sum()
    return float(np.abs(counts / total - joint).sum() / 2) if total else 1.0
