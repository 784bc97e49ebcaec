"""Discs, rings and squares, drawn by the thousand."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gui import theme
from gui.widgets.canvas import VectorPainter, sharpness
from gui.widgets.sprites import sprite, stamp
from simulator.arrays import Array


class DotStyle(NamedTuple):
    colour_role: str
    diameter: float  # in pixels
    square: bool = False
    hollow: bool = False


def _draw_dot(painter: QPainter, centre: QPointF, style: DotStyle, opacity: float = 1) -> None:
    if style.hollow:
        painter.setPen(theme.pen(style.colour_role, 1.6, opacity))
        painter.setBrush(Qt.BrushStyle.NoBrush)
    else:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(style.colour_role, opacity))
    box = QRectF(0, 0, style.diameter, style.diameter)
    box.moveCenter(centre)
    if style.square:
        painter.drawRect(box)
    else:
        painter.drawEllipse(box)


def draw_styled_dots(
    painter: QPainter, pixels: Array, style: DotStyle, side: float, opacity: Array | float
) -> None:
    """A dot at each of `pixels`, (n, 2): a shape in print, and on screen a sprite `side` wide."""
    if isinstance(painter, VectorPainter):
        opacities = np.broadcast_to(opacity, len(pixels)).round(2).tolist()
        for (x, y), own_opacity in zip(pixels, opacities, strict=True):
            _draw_dot(painter, QPointF(x, y), style, own_opacity)
    elif len(pixels):
        stamp(painter, sprite(_draw_dot, side, sharpness(painter), style), pixels, opacity)


def draw_dots(
    painter: QPainter,
    pixels: Array,
    colour_role: str,
    square: bool = False,
    size: float = 8,
    opacity: Array | float = 0.8,
) -> None:
    """A cloud of solid dots, each filling 0.6 of `size`."""
    side = size * theme.look.scale
    draw_styled_dots(painter, pixels, DotStyle(colour_role, 0.6 * side, square), side, opacity)
