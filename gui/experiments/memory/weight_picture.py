"""A weight matrix as one picture, with its neurons' names, and its numbers where they fit."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, RIGHT, Canvas, text_width, write
from gui.widgets.copyable_numbers import Sheet, matrix_sheet
from gui.widgets.numbers import number, round_ticks
from gui.widgets.shaded_images import Pictures, draw_footer, fitted
from simulator.arrays import Floats

_MOST_NUMBERED = 40  # neurons; no panel or figure has room for the numbers of more
_PALE = 0.45  # of full colour, so that numbers can be read on it


class WeightPicture(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.weights: Floats = np.zeros((1, 1))
        self.names: Sequence[str] = ("",)
        self._top = 0.0
        self._drawn: dict[tuple[str, bool], Pictures] = {}
        self.setAccessibleName("Weight matrix")

    def show_weights(self, weights: Floats, names: Sequence[str], least_scale: float = 0) -> None:
        if weights is not self.weights:
            self.weights = weights
            self.names = names
            self._top = max(least_scale, float(np.abs(weights).max()))
            self._drawn.clear()
            self.refresh()

    def _picture(self, pale: bool) -> Pictures:
        key = (theme.look.name, pale)
        if key not in self._drawn:
            limit = np.full(1, self._top / _PALE if pale else self._top)
            self._drawn[key] = Pictures(self.weights.reshape(1, -1), (len(self.names),) * 2, limit)
        return self._drawn[key]

    def _name_width(self) -> float:
        return text_width(max(self.names, key=len), theme.font(0.88)) + px(6)

    def _widest_box(self) -> QRectF:
        """Numbers need cells that are wider than they are high."""
        room = QRectF(self.rect()).adjusted(self._name_width(), px(16), -px(10), -px(20))
        box = fitted(room, (1, 1))
        spare = min(room.width() - box.width(), 2 * box.width()) / 2
        return box.adjusted(-spare, 0, spare, 0)

    def box(self) -> QRectF:
        widest = self._widest_box()
        return widest if self.cell_texts()[0] else fitted(widest, (1, 1))

    def named_units(self) -> list[int]:
        """All of them, or where they would collide, those at round numbers."""
        size = len(self.names)
        box = self.box()
        room = min(box.width() / self._name_width(), box.height() / px(11))
        if room >= size:
            return list(range(size))
        ticks = round_ticks(1, size, room * 0.7, least=2)[1]
        return [round(tick) - 1 for tick in ticks]

    def cell_texts(self) -> tuple[list[str], float]:
        """The weights row by row and their font's scale, with as many digits as fit; or none."""
        size = len(self.names)
        if size <= _MOST_NUMBERED:
            cell = self._widest_box().size() / size
            for digits, scale in ((4, 1.0), (3, 0.88), (2, 0.88), (2, 0.75)):
                texts = [number(weight, digits) for weight in self.weights.ravel().tolist()]
                widest = max(text_width(text, theme.font(scale)) for text in set(texts))
                if widest + px(3) <= cell.width() and px(15 * scale) <= cell.height():
                    return texts, scale
        return [], math.nan

    def draw(self, painter: QPainter) -> None:
        box = self.box()
        if box.isEmpty():
            return
        size = len(self.names)
        cell = box.size() / size
        texts, scale = self.cell_texts()
        self._picture(pale=bool(texts)).draw(painter, [box])
        for place, text in enumerate(texts):
            j, i = divmod(place, size)
            spot = QRectF(box.topLeft() + QPointF(i * cell.width(), j * cell.height()), cell)
            write(painter, spot, text, CENTRE, "ink", theme.font(scale))
        width = self._name_width()
        font = theme.font(0.88)
        for unit in self.named_units():
            x = box.left() + (unit + 0.5) * cell.width()
            y = box.top() + (unit + 0.5) * cell.height()
            above = QRectF(x - width / 2, box.top() - px(16), width, px(16))
            beside = QRectF(box.left() - width, y - px(8), width - px(4), px(16))
            write(painter, above, self.names[unit], CENTRE, "muted", font)
            write(painter, beside, self.names[unit], RIGHT, "muted", font)
        footer = QRectF(0, self.height() - px(16), self.width(), px(16))
        draw_footer(painter, footer, f"row j, column i; up to ±{number(self._top, 3)}", signed=True)

    def sheet(self) -> Sheet:
        return matrix_sheet(self.weights, self.names)

    def describe(self, point: QPointF) -> str | None:
        if (place := self._picture(pale=False).cell_at(self.box(), point)) is None:
            return None
        j, i = divmod(place, len(self.names))
        return f"Weight {self.names[j]} – {self.names[i]}\nw = {number(self.weights[j, i])}"
