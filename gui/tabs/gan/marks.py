"""Points and arrows, drawn by the hundred."""

from functools import cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen, QPixmap

from gui import theme
from gui.theme import px
from gui.views.axes import draw_segments, stamp
from simulator.arrays import Array, Floats

_LONGEST_ARROW = 20


@cache
def _sprite(real: bool, look: str, scale: float, ratio: float) -> QPixmap:
    """Real points are squares and generated ones discs, so that colour is not all there is."""
    side = round(8 * scale * ratio)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour("clamped" if real else "free", 0.8))
        box = QRectF(image.rect()).adjusted(*(side * s for s in (0.2, 0.2, -0.2, -0.2)))
        painter.drawRect(box) if real else painter.drawEllipse(box)
    image.setDevicePixelRatio(ratio)
    return QPixmap.fromImage(image)


def draw_points(painter: QPainter, pixels: Array, real: bool) -> None:
    sprite = _sprite(real, theme.look.name, theme.look.scale, painter.device().devicePixelRatioF())
    stamp(painter, sprite, pixels)


def hairline(tint: str, opacity: float) -> QPen:
    """One pixel wide, which Qt draws far faster than anything wider."""
    return QPen(theme.colour(tint, opacity), 0)


def draw_pulls(painter: QPainter, starts: Floats, pulls: Floats) -> None:
    """A pull of 1 or more gets the longest arrow."""
    lengths = np.linalg.norm(pulls, axis=1, keepdims=True)
    shown = px(_LONGEST_ARROW) * np.minimum(1, lengths)
    along = pulls / np.where(lengths, lengths, 1)
    tips, across, barb = (
        starts + along * shown,
        along[:, ::-1] * (1, -1),
        np.minimum(shown / 3, px(4)),
    )
    painter.setPen(hairline("ink", 0.42))
    barbs = [tips - barb * (along + side * across) for side in (-0.6, 0.6)]
    draw_segments(painter, np.vstack([starts, *barbs]), np.vstack([tips] * 3))
