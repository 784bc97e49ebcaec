"""A plot that is given all its curves at once, and makes their key and hover text itself."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gui.plots.plot import Plot
from gui.plots.series import Series
from gui.widgets.legend import Key, Mark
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


class Chart(Plot):
    def __init__(self, x_label: str, y_label: str, counted: bool = False) -> None:
        super().__init__(x_label, y_label)
        self._pool: dict[tuple[object, ...], Series] = {}
        self.curves: Sequence[Curve] = ()
        if counted:
            self.count_along_x()

    def _series_for(self, curve: Curve, repeat: int) -> Series:
        if (key := (curve.colour_role, *curve[4:], repeat)) not in self._pool:
            filled = curve.mark == "bar"
            series = self.add(curve.colour_role, "line" if filled else curve.mark, *curve[5:])
            series.filled = filled
            self._pool[key] = series
        return self._pool[key]

    def show_curves(
        self,
        curves: Sequence[Curve],
        x: tuple[float, float],
        y: tuple[float, float] | None = None,
        keys: Sequence[Key] | None = None,
    ) -> None:
        """Without a range for `y`, it follows the labelled curves."""
        self.curves = curves
        used = []
        repeats = Counter[object]()
        self.set_message("")
        for curve in curves:
            repeats[style := (curve.colour_role, *curve[4:])] += 1
            used.append(series := self._series_for(curve, repeats[style]))
            series.set(curve.x, curve.y)
            series.explain = None
            if curve.label:
                self.name_points(series, curve.label)
        for series in self._pool.values():
            if series not in used:
                series.set([], [])
        named = [curve for curve in curves if curve.label]
        own = [Key(curve.label, curve.colour_role, curve.mark) for curve in named]
        self.legend.set_keys(own if keys is None else keys)
        self.set_ranges(x, y or self.steady_y(np.hstack([np.ravel(curve.y) for curve in named])))
