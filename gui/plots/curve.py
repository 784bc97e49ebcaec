"""A plot that is given all its curves at once, and makes their key and hover text itself."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gui.widgets.legend import Mark
from simulator.arrays import Array, Floats

_MOST_POINTS = 500


class Curve(NamedTuple):
    """Without a `label` it has no key and no hover text. A "bar" is filled down to zero."""

    label: str
    colour_role: str
    x: ArrayLike
    y: ArrayLike
    mark: Mark = "line"
    size: float = 2
    opacity: float = 1


def thinned(x: Array, y: Array) -> tuple[Floats, Floats]:
    """The lowest and highest of each stretch, so that a long series keeps its envelope."""
    if len(y) <= _MOST_POINTS:
        return x, y
    starts = np.linspace(0, len(y), _MOST_POINTS // 2, endpoint=False).astype(int)
    ends = np.column_stack([np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts)])
    return np.repeat(x[starts], 2), ends.ravel()
