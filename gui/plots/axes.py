"""The labelled, ticked axes of every plot and plane. pyqtgraph lays them out and draws them."""

import html
import math
from collections.abc import Sequence
from typing import Literal

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsItem, QWidget

from gui import theme
from gui.plots.pixel_map import PixelMap
from gui.theme import px
from gui.widgets.numbers import number, round_ticks

Side = Literal["bottom", "left", "right"]
Range = tuple[float, float]

# The room that each axis takes beside the box, before `px`.
THICKNESS: dict[Side, int] = {"bottom": 34, "left": 56, "right": 48}
_GRID_CELLS: dict[Side, tuple[int, int]] = {"bottom": (1, 1), "left": (0, 0), "right": (0, 2)}
_TOP_MARGIN = 8  # these two leave room for half of the last tick's label
_RIGHT_MARGIN = 18
_HALL_TICKS = 3  # the fewest that make a scale
_UNITS = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class _Axis(pg.AxisItem):
    """One axis, with few ticks, on round numbers."""

    room_per_tick = 30  # before `px`
    whole_numbers = False
    powers_of_ten = False  # the values are logarithms
    possible = (-math.inf, math.inf)  # no tick lies beyond these

    def setRange(self, low: float, high: float) -> None:
        # pyqtgraph would lay out the ticks again even for the same range.
        if [low, high] != getattr(self, "range", None):
            super().setRange(low, high)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        fitting = size / px(self.room_per_tick)
        least, most = self.possible
        for count in (2, 3, 4, 5, 6) if theme.look.hall else (fitting,):
            step, ticks = round_ticks(low, high, min(count, fitting), float(self.whole_numbers))
            ticks = [tick for tick in ticks if least - step / 100 < tick < most + step / 100]
            if len(ticks) >= _HALL_TICKS:
                break
        return [(step, ticks)] if ticks else []

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.powers_of_ten:
            return [_power_of_ten(value) for value in values]
        largest = max(map(abs, values), default=0)
        unit, suffix = next((pair for pair in _UNITS if spacing >= pair[0] / 2), (1, ""))
        digits = 4 + math.ceil(math.log10(max(largest, spacing) / spacing))
        return [number(value / unit, digits) + (suffix if value else "") for value in values]


def _margins() -> tuple[int, int]:
    """Above the box, and to its right."""
    return (px(_TOP_MARGIN), px(_RIGHT_MARGIN)) if theme.look.hall else (_TOP_MARGIN, _RIGHT_MARGIN)


def _power_of_ten(exponent: float) -> str:
    return "10" + f"{exponent:.0f}".translate(_SUPERSCRIPTS) if exponent else "1"


class Axes(pg.GraphicsView):
    """A bottom and a left axis, and perhaps a right one, around an empty box.

    The data is painted by the owner, through a `PixelMap`: that is far cheaper than a pyqtgraph
    item for each curve, and serves for print as well. This is no `PlotWidget`, whose hidden menus
    would make up half of the window's widgets.
    """

    def __init__(self, right_axis: bool = False) -> None:
        super().__init__()
        self.view_box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self.view_box.disableAutoRange()
        self.sides = {side: _Axis(side) for side in _GRID_CELLS if right_axis or side != "right"}
        self.labels: dict[Side, str] = dict.fromkeys(self.sides, "")
        self.ranges: dict[Side, Range] = dict.fromkeys(self.sides, (0.0, 0.0))
        self.printing = False
        self._has_right_axis = right_axis
        self._bottom_height = 0.0  # in pixels, if it is not the usual one
        self._ticks: dict[Side, Sequence[tuple[float, str]] | None] = {}
        self._grid = QGraphicsGridLayout()
        self._set_margins()
        self._grid.setSpacing(0)
        self._grid.setRowStretchFactor(0, 1)
        self._grid.setColumnStretchFactor(1, 1)
        whole = pg.GraphicsWidget()
        whole.setLayout(self._grid)
        self._grid.addItem(self.view_box, 0, 1)
        for side, axis in self.sides.items():
            self._grid.addItem(axis, *_GRID_CELLS[side])
            axis.enableAutoSIPrefix(False)
            if side != "right":
                axis.linkToView(self.view_box)
        self.sides["bottom"].room_per_tick = 62
        self.setCentralItem(whole)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self._set_printing(False)

    def _set_margins(self) -> None:
        top, right = _margins()
        self._grid.setContentsMargins(0, top, 0 if self._has_right_axis else right, 0)

    def restyle(self) -> None:
        hall = theme.look.hall
        self._set_margins()
        for side, axis in self.sides.items():
            axis.setPen(theme.colour("faint"), width=px(1) if hall else 1)
            axis.setTextPen(theme.colour("muted"))
            axis.setStyle(tickFont=theme.font(0.88), tickLength=px(3) if hall else 3)
            axis.setStyle(maxTickLevel=0, hideOverlappingLabels=False)
            axis.label.setFont(theme.font(0.92))
            axis.setLabel(html.escape(self.labels[side]))
            if side == "bottom":
                axis.setHeight(self._bottom_height or px(THICKNESS[side]))
            else:
                axis.setWidth(px(THICKNESS[side]))

    def set_label(self, side: Side, text: str) -> None:
        """`text` is never read as HTML."""
        if text != self.labels[side]:
            self.labels[side] = text
            self.sides[side].setLabel(html.escape(text))
            self.sides[side].resizeEvent()  # only then does pyqtgraph centre the label

    def set_ticks(self, side: Side, ticks: Sequence[tuple[float, str]] | None) -> None:
        """Put these ticks, each a value and its text, in place of the round numbers; None brings
        those back."""
        if ticks != self._ticks.get(side):
            self._ticks[side] = ticks
            self.sides[side].setTicks(None if ticks is None else [list(ticks)])

    def set_ranges(self, x: Range, y: Range) -> None:
        if (x, y) != (self.ranges["bottom"], self.ranges["left"]):
            self.ranges["bottom"] = x
            self.ranges["left"] = y
            self.view_box.setRange(xRange=x, yRange=y, padding=0)
            self.viewport().update()

    def show_right_axis(self, shown: bool) -> None:
        if shown != self._has_right_axis:
            self._has_right_axis = shown
            self.sides["right"].setVisible(shown)
            self._set_margins()

    def set_right_range(self, y: Range) -> None:
        if y != self.ranges["right"]:
            self.ranges["right"] = y
            self.sides["right"].setRange(*y)
            self.viewport().update()

    def print_onto(self, painter: QPainter) -> None:
        """Draw the axes as lines and text, without any handles in the box."""
        handles = [item for item in self.view_box.addedItems if item.isVisible()]
        for handle in handles:
            handle.hide()
        self._set_printing(True)
        painter.save()
        self.render(painter, QRectF(self.rect()), self.rect())
        painter.restore()
        self._set_printing(False)
        for handle in handles:
            handle.show()

    def _set_printing(self, printing: bool) -> None:
        self.printing = printing
        modes = QGraphicsItem.CacheMode
        for axis in self.sides.values():
            for item in (axis, axis.label):
                item.setCacheMode(modes.NoCache if printing else modes.DeviceCoordinateCache)


class OverlaidAxes(Axes):
    """Transparent axes over a canvas, which paints the data and takes the mouse."""

    def __init__(self, canvas: QWidget, right_axis: bool = False) -> None:
        super().__init__(right_axis)
        self.setParent(canvas)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setBackground(None)
        self.viewport().setAutoFillBackground(False)
        for side in self.sides.keys() - {"bottom"}:
            self.sides[side].room_per_tick = 44  # a canvas is tall, and would have many

    def surround(self, pixel_map: PixelMap, x_label: str, y_label: str, below: float = 0) -> None:
        """Fit around the map's box. The bottom axis is `below` pixels high, if that is given."""
        box = pixel_map.box
        self._bottom_height = below
        below = below or px(THICKNESS["bottom"])
        top, beside = _margins()
        right = px(THICKNESS["right"]) if "right" in self.sides else beside
        outer = box.adjusted(-px(THICKNESS["left"]), -top, right, below)
        if self.sides["bottom"].fixedHeight != below:
            self.sides["bottom"].setHeight(below)
        self.setGeometry(outer.toRect())
        self._grid.activate()
        x_range, y_range = zip(pixel_map.low.tolist(), pixel_map.high.tolist(), strict=True)
        self.set_ranges(x_range, y_range)
        self.set_label("bottom", _shortened(x_label, box.width() + 2 * beside))
        self.set_label("left", _shortened(y_label, box.height() + 2 * top))


def _shortened(label: str, room: float) -> str:
    """A label may be the name of a column in the user's data, of any length."""
    return QFontMetricsF(theme.font(0.92)).elidedText(label, Qt.TextElideMode.ElideRight, room)
