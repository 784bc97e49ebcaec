"""Points, drawn by the thousand."""

from functools import cache

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPixmap

from gui import theme
from gui.plots.lines import stamp
from gui.widgets.canvas import VectorPainter, sharpness
from gui.widgets.pixels import blank_image
from simulator.arrays import Array


@cache
def _sprite(colour_role: str, square: bool, side: int, ratio: float, _look: str) -> QPixmap:
    image = blank_image(QSize(side, side), 1)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colour_role))
        box = QRectF(image.rect()).adjusted(*(side * s for s in (0.2, 0.2, -0.2, -0.2)))
        painter.drawRect(box) if square else painter.drawEllipse(box)
    image.setDevicePixelRatio(ratio)
    return QPixmap.fromImage(image)


def draw_dots(
    painter: QPainter,
    pixels: Array,
    colour_role: str,
    square: bool = False,
    size: float = 8,
    opacity: Array | float = 0.8,
) -> None:
    ratio = sharpness(painter)
    side = round(size * theme.look.scale * ratio)
    if isinstance(painter, VectorPainter):
        painter.setPen(Qt.PenStyle.NoPen)
        half = 0.3 * size * theme.look.scale
        for (x, y), share in zip(pixels, np.broadcast_to(opacity, len(pixels)), strict=True):
            painter.setBrush(theme.colour(colour_role, round(float(share), 2)))
            box = QRectF(x - half, y - half, 2 * half, 2 * half)
            painter.drawRect(box) if square else painter.drawEllipse(box)
    elif len(pixels):
        stamp(painter, _sprite(colour_role, square, side, ratio, theme.look.name), pixels, opacity)
