"""pyqtgraph plots in the house style: labelled, steady, and with live values on hover."""

import html
import math
from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QVBoxLayout, QWidget

from gui import theme
from gui.theme import px
from gui.views.axes import Axes
from gui.views.canvas import write_paragraph
from gui.views.hover import Hover
from gui.views.legend import Legend, Mark
from gui.views.numbers import number, round_ticks, round_up
from gui.views.series import SYMBOLS, Series
from gui.views.sheets import Sheet

_UNITS = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class _Axis(pg.AxisItem):
    """Few ticks, on round numbers."""

    whole_numbers = False
    powers_of_ten = False  # the values are logarithms

    def setRange(self, low: float, high: float) -> None:
        if [low, high] != getattr(
            self, "range", None
        ):  # pyqtgraph would set the ticks again regardless
            super().setRange(low, high)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        room = px(30) if self.orientation in ("left", "right") else px(62)
        step, ticks = round_ticks(low, high, size / room, float(self.whole_numbers))
        return [(step, ticks)] if ticks else []

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.powers_of_ten:
            return ["10" + f"{value:.0f}".translate(_RAISED) if value else "1" for value in values]
        largest = max(map(abs, values), default=0)
        unit, suffix = next((pair for pair in _UNITS if spacing >= pair[0] / 2), (1, ""))
        digits = 4 + math.ceil(math.log10(max(largest, spacing) / spacing))
        return [number(value / unit, digits) + (suffix if value else "") for value in values]


class _Surface(pg.PlotWidget):
    """pyqtgraph lays out and draws the axes and handles. The curves go straight onto the
    background, which is far cheaper than an item for each, and serves for print as well."""

    def __init__(
        self, describe: Callable[[QPointF], str | None], curves: Callable[[QPainter, QRectF], None]
    ) -> None:
        self.axes = {side: _Axis(side) for side in ("left", "bottom", "right")}
        super().__init__(axisItems=self.axes, enableMenu=False)
        self.hover = Hover(self.viewport(), describe)
        self.message, self._curves = "", curves
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.set_printing(False)

    def set_printing(self, printing: bool) -> None:
        self._printing, modes = printing, QGraphicsItem.CacheMode
        for axis in self.axes.values():
            for item in (axis, axis.label):
                item.setCacheMode(modes.NoCache if printing else modes.DeviceCoordinateCache)

    def drawBackground(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, theme.colour("card"))
        if not (self._printing or self.message):
            self._curves(painter, self.getPlotItem().getViewBox().geometry())

    def drawForeground(self, painter: QPainter, area: QRectF) -> None:
        if self.message:
            painter.fillRect(area, theme.colour("card"))
            write_paragraph(painter, QRectF(self.rect()).adjusted(8, 0, -8, 0), self.message)


class Plot(QWidget):
    def __init__(self, x_label: str, y_label: str, right_label: str = "") -> None:
        super().__init__()
        self.legend, self.surface = Legend(), _Surface(self._describe, self._draw_curves)
        self._labels = {"bottom": x_label, "left": y_label, "right": right_label}
        self._series: list[Series] = []
        self._pinned: list[Series] = []
        self._pinned_ranges = (0.0, 0.0), (0.0, 0.0)
        self.x_range = self.y_range = (0.0, 0.0)
        self.area = self.surface.getPlotItem()
        self.area.hideButtons()
        self.area.setMouseEnabled(False, False)
        self.area.disableAutoRange()
        self.area.layout.setContentsMargins(0, 8, 18 if not right_label else 0, 0)
        self.area.showAxis("right", bool(right_label))
        self.area.getAxis("right").unlinkFromView()
        self.rows = layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.legend)
        layout.addWidget(self.surface, 1)

    def add(self, tint: str, mark: Mark = "line", size: float = 2, opacity: float = 1) -> Series:
        series = Series(tint, mark, size, opacity, self.surface.viewport().update)
        self._series.append(series)
        return series

    def _measured(self) -> list[Series]:
        """Those that hold data, as against guides and markers."""
        return [] if self.surface.message else [s for s in self._series if s.explain and len(s.x)]

    def pin(self) -> int:
        """Keep a pale copy of each curve; returns how many."""
        for series in self._measured():
            if series.values is None:
                tint, mark, size, _ = series.style
                ghost = self.add(tint, mark, size + (mark not in SYMBOLS), 0.3)
                ghost.set(series.x, series.y)
                name = f"pinned: {series.name or self._labels['left']}"
                self._pinned.append(self.name_points(ghost, name))
        self._pinned_ranges = self.x_range, self.y_range
        self.legend.show_pin(bool(self._pinned))
        return len(self._pinned)

    def unpin(self) -> None:
        while self._pinned:
            self._series.remove(self._pinned.pop())
        self.surface.viewport().update()
        self.legend.show_pin(False)

    def sheet(self) -> Sheet:
        rows: Sheet = []
        for series in self._measured():
            values = 10**series.y if self.area.getAxis("left").powers_of_ten else series.y
            values = values if series.values is None else series.values
            points = zip(series.x.tolist(), values.tolist(), strict=True)
            rows += (
                [series.name or self._labels["left"], x, y] for x, y in points if math.isfinite(y)
            )
        return [["curve", self._labels["bottom"], "value"], *rows] if rows else []

    def print_onto(self, painter: QPainter) -> None:
        shown = [item for item in self.area.items if item.isVisible()]
        for item in shown:
            item.hide()
        self.surface.set_printing(True)
        self.surface.render(painter, QRectF(self.surface.geometry()), self.surface.rect())
        self.surface.set_printing(False)
        for item in shown:
            item.show()
        if self.surface.message:
            return
        box = self.area.getViewBox().geometry().translated(QPointF(self.surface.pos()))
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
                series.draw(painter, Axes(box, low, high))
        painter.restore()

    def relabel(self, x_label: str, y_label: str) -> None:
        if (x_label, y_label) != (self._labels["bottom"], self._labels["left"]):
            self._labels |= {"bottom": x_label, "left": y_label}
            self.restyle()

    def count_along_x(self) -> None:
        self.area.getAxis("bottom").whole_numbers = True

    def take_logarithms_along_y(self) -> None:
        axis = self.area.getAxis("left")
        axis.whole_numbers = axis.powers_of_ten = True

    def restyle(self) -> None:
        self.surface.setBackground(theme.colour("card"))
        for side, label in self._labels.items():
            axis = self.area.getAxis(side)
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
        if self._pinned:
            (left, right), (low, high) = self._pinned_ranges
            y = min(y[0], low), max(y[1], high)
            if max(left, x[0]) <= 0:  # both runs are shown from their start
                x = min(x[0], left), max(x[1], right)
        if (x, y) != (self.x_range, self.y_range):
            self.x_range, self.y_range = x, y
            self.area.getViewBox().setRange(xRange=x, yRange=y, padding=0)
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
        view, nearest, text = self.area.getViewBox(), float(px(24)), None
        if self.surface.message:
            return None
        at, (width, height) = view.mapSceneToView(point), view.viewPixelSize()
        for series in self._series:
            if series.explain and np.isfinite(series.y).any():
                distances = np.hypot((series.x - at.x()) / width, (series.y - at.y()) / height)
                index = int(np.nanargmin(distances))
                if distances[index] <= nearest:
                    nearest, text = float(distances[index]), series.explain(index)
        return text

    def name_points(self, series: Series, name: str) -> Series:
        """Give `series` the usual hover text: its name and value, and where along x."""
        along = self._labels["bottom"]
        logs = self.area.getAxis("left").powers_of_ten

        def explain(k: int) -> str:
            value = 10 ** series.y[k] if logs else series.y[k]
            return f"{name} = {number(value)}\n{along} {number(series.x[k])}"

        series.name, series.explain = name, explain
        return series


def epoch_range(now: float, planned: float, least: float = 10) -> tuple[float, float]:
    """An axis that grows in round jumps, and stops at the planned end on its way."""
    reach = round_up(max(now, least))
    end = planned if now <= planned < reach and planned else reach
    return -0.015 * end, 1.015 * end
