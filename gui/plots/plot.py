"""The plot: curves under a legend, with live values on hover, that can be pinned and exported."""

import math
from collections.abc import Sequence
from typing import cast, get_args

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.plots.axes import Range
from gui.plots.curve import DOT_MARKS, Curve
from gui.plots.plot_area import PlotArea
from gui.widgets.controls import column
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.legend import Key, Legend, Mark
from gui.widgets.numbers import round_up
from simulator.runs.results import PinnedCurve, PinnedPlot

_PINNED_OPACITY = 0.3


class Plot(QWidget):
    """A plot is given all its curves at once, by `show_curves`.

    If it is `counted`, x has ticks on whole numbers only. If it is `logarithmic`, the curves' y
    are logarithms to base 10. A `right_label` gives it a second y axis.
    """

    def __init__(
        self,
        x_label: str,
        y_label: str,
        counted: bool = False,
        *,
        logarithmic: bool = False,
        right_label: str = "",
    ) -> None:
        super().__init__()
        self.legend = Legend()
        self.axes = PlotArea(right_axis=bool(right_label))
        self.axes.set_label("bottom", x_label)
        self.axes.set_label("left", y_label)
        if right_label:
            self.axes.set_label("right", right_label)
        self.axes.sides["bottom"].whole_numbers = counted
        self.axes.sides["left"].whole_numbers = logarithmic
        self.axes.sides["left"].powers_of_ten = logarithmic
        self.pinned: PinnedPlot | None = None
        self.rows = column(self.legend, gap=0)
        self.rows.addWidget(self.axes, 1)
        self.setLayout(self.rows)

    @property
    def y_range(self) -> Range:
        return self.axes.ranges["left"]

    def show_curves(
        self,
        curves: Sequence[Curve],
        x: Range,
        y: Range | None = None,
        keys: Sequence[Key] | None = None,
    ) -> None:
        """Replace the curves. The range `y` and the legend's `keys` follow the labelled curves,
        unless they are given."""
        labelled = [curve for curve in curves if curve.label]
        if keys is None:
            keys = [Key(curve.label, curve.colour_role, curve.mark) for curve in labelled]
        if y is None:
            y = self.steady_y(np.hstack([curve.y for curve in labelled]))
        self.set_message("")
        self.legend.set_keys(keys)
        self.axes.set_ranges(*self._with_room_for_pins(x, y))
        self.axes.set_curves(curves)

    def curve(self, label: str) -> Curve:
        """The curve on show with that label."""
        return {curve.label: curve for curve in self.axes.curves}[label]

    def set_message(self, message: str) -> None:
        """Show a sentence in place of the plot; an empty one brings the plot back."""
        if message != self.axes.message:
            self.axes.set_message(message)
            self.legend.setVisible(not message)

    def steady_y(self, values: ArrayLike) -> Range:
        """A range for `values`: the present one, unless they leave it or fill little of it."""
        finite = np.asarray(values, dtype=float)
        finite = finite[np.isfinite(finite)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        if high - low <= 1e-9 * abs(high):
            low -= abs(low) / 4 or 1
            high += abs(high) / 4 or 1
        bottom, top = self.y_range
        if bottom < low and high < top and high - low > 0.4 * (top - bottom):
            return self.y_range
        step = round_up((high - low) / 12)
        return step * math.floor(low / step - 0.5), step * math.ceil(high / step + 0.5)

    def sheet(self) -> Sheet:
        rows: Sheet = []
        for curve in self.axes.data_curves():
            points = zip(curve.x.tolist(), self.axes.values_of(curve).tolist(), strict=True)
            rows += ([curve.label, x, y] for x, y in points if math.isfinite(y))
        return [["curve", self.axes.labels["bottom"], "value"], *rows] if rows else []

    def pin(self) -> int:
        """Keep a pale copy of each curve that is read on the left axis; returns how many."""
        copies = tuple(
            _pinned_copy(curve)
            for curve in self.axes.data_curves()
            if len(curve.x) and curve.values is None and not curve.on_right
        )
        if copies:
            self.show_pinned(PinnedPlot("", self.axes.ranges["bottom"], self.y_range, copies))
        return len(copies)

    def show_pinned(self, pinned: PinnedPlot) -> None:
        self.pinned = pinned
        self.axes.set_pinned_curves([_pale_curve(curve) for curve in pinned.curves])
        self.legend.show_pin(True)

    def unpin(self) -> None:
        self.pinned = None
        self.axes.set_pinned_curves(())
        self.legend.show_pin(False)

    def _with_room_for_pins(self, x: Range, y: Range) -> tuple[Range, Range]:
        if self.pinned:
            left, right = self.pinned.x_range
            low, high = self.pinned.y_range
            y = min(y[0], low), max(y[1], high)
            if max(left, x[0]) <= 0:  # both runs are shown from their start
                x = min(x[0], left), max(x[1], right)
        return x, y


def _pinned_copy(curve: Curve) -> PinnedCurve:
    mark = "line" if curve.mark == "bar" else curve.mark
    size = curve.size if mark in DOT_MARKS else curve.size + 1
    return PinnedCurve(f"pinned: {curve.label}", curve.colour_role, mark, size, curve.x, curve.y)


def _pale_curve(pinned: PinnedCurve) -> Curve:
    """A style that a file names, and this version lacks, becomes a plain grey line."""
    colour_role = pinned.colour if theme.has_colour(pinned.colour) else "muted"
    mark = cast("Mark", pinned.mark if pinned.mark in get_args(Mark) else "line")
    size = min(max(1, pinned.size), 20)
    return Curve(pinned.name, colour_role, pinned.x, pinned.y, mark, size, _PINNED_OPACITY)


def epoch_range(now: float, planned: float, least: float = 10) -> Range:
    """An axis that grows in round jumps, and stops at the planned end on its way."""
    reach = round_up(max(now, least))
    end = planned if now <= planned < reach and planned else reach
    return -0.015 * end, 1.015 * end
