"""A box on a canvas that stands for a rectangle of the plane."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, RIGHT, write, write_upwards
from gui.widgets.numbers import number, round_ticks
from simulator.arrays import Array, Floats

_FAR = 1e5  # pixels; Qt draws longer lines very slowly


class PixelMap(NamedTuple):
    """`low` and `high` are the bottom left and the top right corner."""

    box: QRectF
    low: Floats
    high: Floats

    def to_screen(self, points: Array) -> Floats:
        box = self.box
        shares = (points - self.low) / (self.high - self.low)
        pixels = shares * (box.width(), -box.height()) + (box.left(), box.bottom())
        return np.asarray(pixels.clip(-_FAR, _FAR))

    def from_screen(self, point: QPointF) -> Floats:
        box = self.box
        shares = (point.x() - box.left()) / box.width(), (box.bottom() - point.y()) / box.height()
        return np.asarray(self.low + shares * (self.high - self.low))

    def draw_frame(
        self, painter: QPainter, names: tuple[str, str], ticks: tuple[bool, bool] = (True, True)
    ) -> None:
        """Needs px(32) of room under the box, and px(44) to its left, or px(18) without ticks."""
        box = self.box
        small = theme.font(0.88)
        painter.setPen(theme.pen("faint"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(box)
        for axis, room in enumerate((box.width() / px(62), box.height() / px(44))):
            for value in (
                round_ticks(self.low[axis], self.high[axis], room)[1] if ticks[axis] else ()
            ):
                x, y = self.to_screen(np.full(2, value))
                if axis:
                    place = QRectF(box.left() - px(33), y - px(8), px(30), px(16))
                else:
                    place = QRectF(x - px(32), box.bottom() + 1, px(64), px(15))
                write(painter, place, number(value), RIGHT if axis else CENTRE, "muted", small)
        under = QRectF(box.left(), box.bottom() + px(15 if ticks[0] else 2), box.width(), px(16))
        write(painter, under, names[0], CENTRE, "muted", theme.font(0.92))
        beside = QRectF(box.left() - px(44 if ticks[1] else 18), box.top(), px(16), box.height())
        write_upwards(painter, beside, names[1])
