"""The plot: curves under a legend, with live values on hover, that can be pinned and exported."""

import copy
import math
from collections.abc import Sequence
from typing import cast, get_args

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.plots.axes import Range
from gui.plots.comparison import PINNED_OPACITY, RunLabels, run_labels, twin_colour
from gui.plots.curve import DOT_MARKS, Curve
from gui.plots.plot_area import PlotArea
from gui.plots.targets import Opacities, opacity_of
from gui.widgets.controls import column
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.legend import Key, Legend, Mark, RunLegend, key_boxes
from gui.widgets.numbers import round_up
from simulator.lessons.targets import ScreenTarget
from simulator.runs.results import PinnedCurve, PinnedPlot
from simulator.runs.run_facts import RunFacts

_OWN_ROWS = 3  # the two legends and the axes
_MOST_JOINED = 60  # dots of a pinned series


class Plot(QWidget):
    """A plot is given all its curves at once, by `show_curves`.

    If it is `counted`, x has ticks on whole numbers only. If it is `logarithmic`, the curves' y
    are logarithms to base 10. A `right_label` gives it a second y axis.

    A curve is the target `curve NAME`, by its label or its key. Those of other runs are
    `curve twin` and `curve pinned`.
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
        self.run_legend = RunLegend()
        self._run: RunFacts | None = None
        self._twin_run: RunFacts | None = None
        self._twin_ranges: tuple[Range, Range] | None = None
        self._twins: list[Curve] = []
        self._pale: list[Curve] = []
        self._labels = RunLabels()
        self.opacities: Opacities = {}
        self._in_hall = theme.look.hall
        self.axes.opacity_of = self._opacity_of
        self.rows = column(self.legend, self.run_legend, gap=0)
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
        self.axes.set_ranges(*self._with_room_for_others(x, y))
        self.axes.set_curves(curves)
        if self._in_hall != theme.look.hall:
            self.show_pinned(self.pinned)
        elif self._labels.own:
            self._label_runs()

    def restyle(self) -> None:
        if self._in_hall != theme.look.hall:
            self.show_pinned(self.pinned)

    def _names_of(self, curve: Curve) -> list[str]:
        """Its name as a target, and then any other."""
        if curve in self._pale:
            return ["pinned"]
        if curve in self._twins:
            return ["twin"]
        return [name for name in (_key_name(curve, self.legend.keys), curve.label) if name]

    def _opacity_of(self, curve: Curve) -> float:
        return opacity_of(self.opacities, "curve", self._names_of(curve)) if self.opacities else 1

    def fade(self, opacities: Opacities) -> None:
        self.opacities = opacities
        for legend in self.findChildren(Legend):
            legend.opacities = opacities
            legend.update()
        self.axes.viewport().update()

    def _key_boxes(self) -> list[tuple[Key, QRectF]]:
        return [
            (key, box.translated(legend.pos()))
            for legend in (self.legend, self.run_legend)
            for key, box in key_boxes(legend.width(), legend.lines())
        ]

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        """Around the curves, or else around their key."""
        if target.kind != "curve" or self.axes.message:
            return None
        drawn = (*self.axes.curves, *self.axes.pinned_curves)
        curves = [curve for curve in drawn if target.names[0] in self._names_of(curve)]
        shape = self.axes.shape_around(curves).translated(self.axes.pos())
        if shape.isEmpty():
            for key, box in self._key_boxes():
                if key.target == target:
                    shape.addRect(box)
        return None if shape.isEmpty() else shape

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        if self.axes.message:
            return None
        named = [c for c in (*self.axes.curves, *self.axes.pinned_curves) if self._names_of(c)]
        if found := self.axes.nearest(point - self.axes.pos(), named):
            return ScreenTarget.of("curve", self._names_of(found[0])[0])
        return next((key.target for key, box in self._key_boxes() if box.contains(point)), None)

    def curve(self, label: str) -> Curve:
        """The curve on show with that label."""
        return {curve.label: curve for curve in self.axes.curves}[label]

    def set_message(self, message: str) -> None:
        """Show a sentence in place of the plot; an empty one brings the plot back."""
        if message != self.axes.message:
            self.axes.set_message(message)
            self.legend.setVisible(not message)
            self.run_legend.setVisible(not message)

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
        """Where runs are compared, a last column says whose each point is."""
        labels = self._labels
        runs = dict.fromkeys(self._pale, labels.pinned) | dict.fromkeys(self._twins, labels.twin)
        rows: Sheet = []
        for curve in self.axes.data_curves():
            run = [runs.get(curve, labels.own)] if labels.own else []
            points = zip(curve.x.tolist(), self.axes.values_of(curve).tolist(), strict=True)
            rows += ([curve.label, x, y, *run] for x, y in points if math.isfinite(y))
        header: list[object] = ["curve", self.axes.labels["bottom"], "value"]
        return [header + ["run"] * bool(labels.own), *rows] if rows else []

    @property
    def takes_twin(self) -> bool:
        """Whether a twin's curves, drawn in here, would be all that its own plot has to say."""
        return self.rows.count() == _OWN_ROWS

    def _results(self) -> list[Curve]:
        """The run's own curves that can be drawn in another's plot: those read on the left axis."""
        curves = () if self.axes.message else self.axes.curves
        return [c for c in curves if c.label and len(c.x) and c.values is None and not c.on_right]

    def show_run(self, run: RunFacts) -> None:
        """Say which run the curves are of, for the labels of pins and twins."""
        self._run = run
        self._label_runs()

    def show_twin(self, plot: "Plot | None", run: RunFacts | None) -> None:
        """Show the curves of the twin's `plot` as well, with the next curves of this one."""
        alike = plot is not None and plot.axes.labels == self.axes.labels
        results = plot._results() if plot and alike else []
        self._twin_run = run
        self._twin_ranges = (plot.axes.ranges["bottom"], plot.y_range) if plot and results else None
        self._twins = _twin_curves(results, plot.axes.curves if plot else ())
        self._show_other_runs()

    def pin(self) -> int:
        """Keep a pale copy of each curve that is read on the left axis; returns how many."""
        if copies := tuple(map(_pinned_copy, self._results())):
            x_range = self.axes.ranges["bottom"]
            self.show_pinned(PinnedPlot("", x_range, self.y_range, copies, self._run))
        return len(copies)

    def show_pinned(self, pinned: PinnedPlot | None) -> None:
        self.pinned = pinned
        self._in_hall = theme.look.hall
        self._pale = [_pale_curve(curve) for curve in pinned.curves] if pinned else []
        if self._in_hall:
            self._pale = _for_hall(self._pale)
        self._show_other_runs()

    def unpin(self) -> None:
        self.show_pinned(None)

    def _show_other_runs(self) -> None:
        self.axes.set_pinned_curves([*self._pale, *self._twins])
        self._label_runs()

    def _label_runs(self) -> None:
        pinned = self.pinned
        self._labels = labels = run_labels(
            self._run, self._twin_run, pinned is not None, pinned.run if pinned else None
        )
        keys = []
        if labels.own:
            keys.append(_run_key(labels.own, self._results()))
        if self._twins:
            keys.append(_run_key(labels.twin, self._twins)._replace(name="twin"))
        if self._pale:
            key = _run_key(labels.pinned, self._pale)
            keys.append(key._replace(opacity=self._pale[0].opacity, name="pinned"))
        self.run_legend.set_keys(keys)

    def _with_room_for_others(self, x: Range, y: Range) -> tuple[Range, Range]:
        pinned = (self.pinned.x_range, self.pinned.y_range) if self.pinned else None
        for (left, right), (low, high) in filter(None, (pinned, self._twin_ranges)):
            y = min(y[0], low), max(y[1], high)
            if max(left, x[0]) <= 0:  # both runs are shown from their start
                x = min(x[0], left), max(x[1], right)
        return x, y


def _key_name(curve: Curve, keys: Sequence[Key]) -> str:
    """That of the key with the curve's label, or else its look, or at least its colour."""
    alike = [key for key in keys if key.colour_role == curve.colour_role and key.mark != "none"]
    matches = (
        *(key for key in keys if key.label == curve.label),
        *(key for key in alike if key.mark == curve.mark),
        *alike,
    )
    return curve.key or (matches[0].target.names[0] if matches else "")


def _run_key(label: str, curves: Sequence[Curve]) -> Key:
    """The look that a run's curves share."""
    colours = {curve.colour_role for curve in curves}
    mark = curves[0].mark if curves else "none"
    colour_role = colours.pop() if len(colours) == 1 else "ink"
    return Key(label, colour_role, "line" if mark == "bar" else mark)


def _twin_curves(results: Sequence[Curve], drawn: Sequence[Curve]) -> list[Curve]:
    """The twin's `results`, with any of the lines `drawn` that join their points.

    They take a colour of their own, unless only colour tells them apart. Then they keep theirs,
    and are broken or hollow instead.
    """
    looks = {(curve.mark, curve.colour_role) for curve in results}
    recoloured = len(dict(looks)) == len(looks)
    colour_role = twin_colour({curve.colour_role for curve in results})
    joining = (
        line
        for line in drawn
        if not line.label and line.mark == "line"
        if any(np.array_equal(line.y, curve.y) for curve in results)
    )
    twins = []
    for curve in (*results, *joining):
        twin = copy.copy(curve)
        twin.label = curve.label and f"twin: {curve.label}"
        twin.describe = None
        if recoloured:
            twin.colour_role = colour_role
            twin.mark = "line" if curve.mark == "bar" else curve.mark
            if theme.look.hall and len(looks) == 1:  # a projector may wash the colours out
                twin.mark = "outline" if curve.mark in DOT_MARKS else "dashed"
        elif curve.mark in DOT_MARKS:
            twin.mark, twin.size = "ring", curve.size + 2
        else:
            twin.mark = "dashed"
        twins.append(twin)
    return twins


def _pinned_copy(curve: Curve) -> PinnedCurve:
    mark = "line" if curve.mark == "bar" else curve.mark
    size = curve.size if mark in DOT_MARKS else curve.size + 1
    return PinnedCurve(f"pinned: {curve.label}", curve.colour_role, mark, size, curve.x, curve.y)


def _pale_curve(pinned: PinnedCurve) -> Curve:
    """A style that a file names, and this version lacks, becomes a plain grey line."""
    colour_role = pinned.colour if theme.has_colour(pinned.colour) else "muted"
    mark = cast("Mark", pinned.mark if pinned.mark in get_args(Mark) else "line")
    size = min(max(1, pinned.size), 20)
    return Curve(pinned.name, colour_role, pinned.x, pinned.y, mark, size, PINNED_OPACITY)


def _for_hall(pale: Sequence[Curve]) -> list[Curve]:
    """A pale curve is lost on a projector, so these are broken or hollow instead."""
    one_colour = len({curve.colour_role for curve in pale}) == 1
    curves = []
    for curve in pale:
        look = ("muted" if one_colour else curve.colour_role, curve.x, curve.y)
        if curve.mark not in DOT_MARKS:
            curves.append(Curve(curve.label, *look, "dashed", curve.size - 1))
            continue
        curves.append(Curve(curve.label, *look, "ring", curve.size + 2))
        if len(curve.x) <= _MOST_JOINED and (np.diff(curve.x) > 0).all():
            curves.append(Curve("", *look, "dashed"))
    return curves


def epoch_range(now: float, planned: float, least: float = 10) -> Range:
    """An axis that grows in round jumps, and stops at the planned end on its way."""
    reach = round_up(max(now, least))
    end = planned if now <= planned < reach and planned else reach
    return -0.015 * end, 1.015 * end
