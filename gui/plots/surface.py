"""The axes of a plot, and the area between them."""

import math
from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsItem, QSizePolicy

from gui import theme
from gui.theme import px
from gui.widgets.canvas import write_paragraph
from gui.widgets.hover import Hover
from gui.widgets.numbers import number, round_ticks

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


class Surface(pg.GraphicsView):
    """pyqtgraph lays out and draws the axes, and any handles in `view`. The curves go straight onto
    the background, which is far cheaper than an item for each, and serves for print as well.
    It is no `PlotWidget`, whose hidden menus would make up half of the window's widgets."""

    def __init__(
        self,
        describe: Callable[[QPointF], str | None],
        curves: Callable[[QPainter, QRectF], None],
        right: bool,
    ) -> None:
        super().__init__()
        self.view = pg.ViewBox(enableMenu=False, enableMouse=False)
        self.view.disableAutoRange()
        places = {"left": (0, 0), "bottom": (1, 1), **({"right": (0, 2)} if right else {})}
        self.axes = {side: _Axis(side) for side in places}
        area = pg.GraphicsWidget()
        grid = QGraphicsGridLayout()
        area.setLayout(grid)
        grid.setContentsMargins(0, 8, 0 if right else 18, 0)
        grid.setSpacing(0)
        grid.addItem(self.view, 0, 1)
        grid.setRowStretchFactor(0, 1)
        grid.setColumnStretchFactor(1, 1)
        for side, axis in self.axes.items():
            grid.addItem(axis, *places[side])
            if side != "right":
                axis.linkToView(self.view)
        self.setCentralItem(area)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.hover = Hover(self.viewport(), describe)
        self.message = ""
        self._curves = curves
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.set_printing(False)

    def set_printing(self, printing: bool) -> None:
        self._printing = printing
        modes = QGraphicsItem.CacheMode
        for axis in self.axes.values():
            for item in (axis, axis.label):
                item.setCacheMode(modes.NoCache if printing else modes.DeviceCoordinateCache)

    def drawBackground(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, theme.colour("card"))
        if not (self._printing or self.message):
            self._curves(painter, self.view.geometry())

    def drawForeground(self, painter: QPainter, area: QRectF) -> None:
        if self.message:
            painter.fillRect(area, theme.colour("card"))
            write_paragraph(painter, QRectF(self.rect()).adjusted(8, 0, -8, 0), self.message)
