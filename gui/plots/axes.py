"""A box on a canvas that stands for a rectangle of the plane."""

from typing import Any, NamedTuple

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPixmap, QPolygonF

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, RIGHT, write, write_upwards
from gui.widgets.numbers import number, round_ticks
from simulator.arrays import Array, Floats

_FAR = 1e5  # pixels; Qt draws longer lines very slowly


class Axes(NamedTuple):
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


def polygon(pixels: Array) -> QPolygonF:
    result: QPolygonF = create_qpolygonf(len(pixels))
    ndarray_from_qpolygonf(result)[:] = pixels
    return result


def draw_segments(painter: QPainter, starts: Array, ends: Array) -> None:
    """Many times faster than a wide polyline, whose joins Qt works out."""
    segments = np.hstack([starts.reshape(-1, 2), ends.reshape(-1, 2)])
    segments = segments[np.isfinite(segments).all(axis=1)]
    if len(segments):
        lines = PrimitiveArray(QLineF, 4)  # Qt's own array, filled without a Python loop
        lines.resize(len(segments))
        lines.ndarray()[:] = segments
        painter.drawLines(*lines.drawargs())


def stamp(painter: QPainter, sprite: QPixmap, centres: Array, opacity: Array | float) -> None:
    stamps = PrimitiveArray(QPainter.PixmapFragment, 10)
    scale = 1 / sprite.devicePixelRatio()
    stamps.resize(len(centres))
    table = stamps.ndarray()
    table[:, :2] = centres
    table[:, 2:] = (0, 0, sprite.width(), sprite.height(), scale, scale, 0, 1)
    table[:, -1] = opacity
    painter.save()
    painter.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform, False
    )
    arguments: Any = (*stamps.drawargs(), sprite)
    painter.drawPixmapFragments(*arguments)
    painter.restore()


def draw_curves(painter: QPainter, pixels: Array) -> None:
    """One curve (points, 2), or several (curves, points, 2). A NaN leaves a gap."""
    draw_segments(painter, pixels[..., :-1, :], pixels[..., 1:, :])
