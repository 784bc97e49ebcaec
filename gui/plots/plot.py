"""pyqtgraph plots in the house style: labelled, steady, and with live values on hover."""

import html
import math
from collections import Counter
from collections.abc import Sequence
from typing import cast, get_args

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QVBoxLayout, QWidget

from gui import theme
from gui.plots.curve import Curve
from gui.plots.pixel_map import PixelMap
from gui.plots.series import SYMBOLS, Series
from gui.plots.surface import Surface
from gui.theme import px
from gui.widgets.legend import Key, Legend, Mark
from gui.widgets.numbers import number, round_up
from gui.widgets.sheets import Sheet
from simulator.runs.results import PinnedCurve, PinnedPlot


class Plot(QWidget):
    def __init__(
        self, x_label: str, y_label: str, counted: bool = False, right_label: str = ""
    ) -> None:
        super().__init__()
        self.legend = Legend()
        self.surface = Surface(self._describe, self._draw_curves, bool(right_label))
        self._labels = {"bottom": x_label, "left": y_label, "right": right_label}
        self._series: list[Series] = []
        self._pinned: list[Series] = []
        self.pinned: PinnedPlot | None = None
        self.x_range = self.y_range = (0.0, 0.0)
        self.axes = self.surface.axes
        self.view = self.surface.view
        self.rows = layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.legend)
        layout.addWidget(self.surface, 1)
        self._pool: dict[tuple[object, ...], Series] = {}
        self.shown: Sequence[Curve] = ()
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
        self.shown = curves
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

    def add(
        self, colour_role: str, mark: Mark = "line", size: float = 2, opacity: float = 1
    ) -> Series:
        series = Series(colour_role, mark, size, opacity, self.surface.viewport().update)
        self._series.append(series)
        return series

    def _measured(self) -> list[Series]:
        """Those that hold data, as against guides and markers."""
        return [] if self.surface.message else [s for s in self._series if s.explain and len(s.x)]

    def pin(self) -> int:
        """Keep a pale copy of each curve; returns how many."""
        curves = []
        for series in self._measured():
            if series.values is None:
                colour_role, mark, size, _ = series.style
                name = f"pinned: {series.name or self._labels['left']}"
                size = size if mark in SYMBOLS else size + 1
                curves.append(PinnedCurve(name, colour_role, mark, size, series.x, series.y))
        if curves:
            self.show_pinned(PinnedPlot("", self.x_range, self.y_range, tuple(curves)))
        return len(curves)

    def show_pinned(self, pinned: PinnedPlot) -> None:
        """A style that a file names, and this version lacks, becomes a plain grey line."""
        self.unpin()
        self.pinned = pinned
        for curve in pinned.curves:
            colour_role = curve.colour if theme.has_colour(curve.colour) else "muted"
            mark = cast("Mark", curve.mark if curve.mark in get_args(Mark) else "line")
            ghost = self.add(colour_role, mark, min(max(1, curve.size), 20), 0.3)
            ghost.set(curve.x, curve.y)
            self._pinned.append(self.name_points(ghost, curve.name))
        self.legend.show_pin(True)

    def unpin(self) -> None:
        self.pinned = None
        while self._pinned:
            self._series.remove(self._pinned.pop())
        self.surface.viewport().update()
        self.legend.show_pin(False)

    def sheet(self) -> Sheet:
        rows: Sheet = []
        for series in self._measured():
            values = 10**series.y if self.axes["left"].powers_of_ten else series.y
            values = values if series.values is None else series.values
            points = zip(series.x.tolist(), values.tolist(), strict=True)
            rows += (
                [series.name or self._labels["left"], x, y] for x, y in points if math.isfinite(y)
            )
        return [["curve", self._labels["bottom"], "value"], *rows] if rows else []

    def print_onto(self, painter: QPainter) -> None:
        shown = [item for item in self.view.addedItems if item.isVisible()]
        for item in shown:
            item.hide()
        self.surface.set_printing(True)
        self.surface.render(painter, QRectF(self.surface.geometry()), self.surface.rect())
        self.surface.set_printing(False)
        for item in shown:
            item.show()
        if self.surface.message:
            return
        box = self.view.geometry().translated(QPointF(self.surface.pos()))
        painter.setClipRect(self.rect())
        painter.setPen(theme.pen("faint"))  # pyqtgraph's own lines do not survive in SVG
        painter.drawPolyline([box.topLeft(), box.bottomLeft(), box.bottomRight()])
        self._draw_curves(painter, box)

    def _draw_curves(self, painter: QPainter, box: QRectF) -> None:
        low, high = np.array([self.x_range, self.y_range], float).T
        if (low == high).any():
            return
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(box.toRect())
        for series in sorted(self._series, key=lambda series: series not in self._pinned):
            if len(series.x):
                series.draw(painter, PixelMap(box, low, high))
        painter.restore()

    def relabel(self, x_label: str, y_label: str) -> None:
        if (x_label, y_label) != (self._labels["bottom"], self._labels["left"]):
            self._labels |= {"bottom": x_label, "left": y_label}
            self.restyle()

    def count_along_x(self) -> None:
        self.axes["bottom"].whole_numbers = True

    def take_logarithms_along_y(self) -> None:
        axis = self.axes["left"]
        axis.whole_numbers = axis.powers_of_ten = True

    def restyle(self) -> None:
        self.surface.setBackground(theme.colour("card"))
        for side, axis in self.axes.items():
            label = self._labels[side]
            axis.enableAutoSIPrefix(False)
            axis.setPen(theme.colour("faint"))
            axis.setTextPen(theme.colour("muted"))
            axis.setStyle(tickFont=theme.font(0.88), tickLength=3, maxTickLevel=0)
            axis.setStyle(hideOverlappingLabels=False)
            axis.label.setFont(theme.font(0.92))
            if label:
                axis.setLabel(html.escape(label))
                axis.setHeight(px(34)) if side == "bottom" else axis.setWidth(
                    px(56 if side == "left" else 48)
                )

    def set_message(self, message: str) -> None:
        """Show a sentence in place of the plot; an empty one brings the plot back."""
        if message != self.surface.message:
            self.surface.message = message
            self.legend.setVisible(not message)
            self.surface.viewport().update()

    def set_ranges(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        if self.pinned:
            left, right = self.pinned.x_range
            low, high = self.pinned.y_range
            y = min(y[0], low), max(y[1], high)
            if max(left, x[0]) <= 0:  # both runs are shown from their start
                x = min(x[0], left), max(x[1], right)
        if (x, y) != (self.x_range, self.y_range):
            self.x_range = x
            self.y_range = y
            self.view.setRange(xRange=x, yRange=y, padding=0)
            self.surface.viewport().update()
        self.surface.hover.refresh()

    def steady_y(self, values: ArrayLike) -> tuple[float, float]:
        """A range for `values`: the present one, unless they leave it or fill little of it."""
        finite = np.asarray(values, dtype=float)
        finite = finite[np.isfinite(finite)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        if high - low <= 1e-9 * abs(high):
            low, high = low - (abs(low) / 4 or 1), high + (abs(high) / 4 or 1)
        bottom, top = self.y_range
        if bottom < low and high < top and high - low > 0.4 * (top - bottom):
            return self.y_range
        step = round_up((high - low) / 12)
        return step * math.floor(low / step - 0.5), step * math.ceil(high / step + 0.5)

    def _describe(self, point: QPointF) -> str | None:
        view = self.view
        nearest = float(px(24))
        text = None
        if self.surface.message:
            return None
        at = view.mapSceneToView(point)
        (width, height) = view.viewPixelSize()
        if not (width and height):  # squeezed to nothing
            return None
        for series in self._series:
            if series.explain and np.isfinite(series.y).any():
                distances = np.hypot((series.x - at.x()) / width, (series.y - at.y()) / height)
                index = int(np.nanargmin(distances))
                if distances[index] <= nearest:
                    nearest = float(distances[index])
                    text = series.explain(index)
        return text

    def name_points(self, series: Series, name: str) -> Series:
        """Give `series` the usual hover text: its name and value, and where along x."""
        along = self._labels["bottom"]
        logs = self.axes["left"].powers_of_ten

        def explain(k: int) -> str:
            value = 10 ** series.y[k] if logs else series.y[k]
            return f"{name} = {number(value)}\n{along} {number(series.x[k])}"

        series.name = name
        series.explain = explain
        return series


def epoch_range(now: float, planned: float, least: float = 10) -> tuple[float, float]:
    """An axis that grows in round jumps, and stops at the planned end on its way."""
    reach = round_up(max(now, least))
    end = planned if now <= planned < reach and planned else reach
    return -0.015 * end, 1.015 * end
