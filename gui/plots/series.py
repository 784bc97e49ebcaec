"""A curve or a set of points in a plot."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPixmap

from gui import theme
from gui.plots.lines import draw_curves, polygon, stamp
from gui.plots.pixel_map import PixelMap
from gui.theme import px
from gui.widgets.canvas import VectorPainter, sharpness
from gui.widgets.legend import Mark
from simulator.arrays import Floats

SYMBOLS = ("dot", "ring", "bar", "outline")
_Style = tuple[str, Mark, float, float]


def _draw_symbols(painter: QPainter, style: _Style, centres: Floats) -> None:
    colour_role, mark, size, opacity = style
    solid = mark in ("dot", "bar")
    painter.setPen(Qt.PenStyle.NoPen if solid else theme.pen(colour_role, 1.6, opacity))
    painter.setBrush(theme.colour(colour_role, opacity) if solid else Qt.BrushStyle.NoBrush)
    for x, y in centres - px(size) / 2:
        box = QRectF(x, y, px(size), px(size))
        painter.drawEllipse(box) if mark in ("dot", "ring") else painter.drawRect(box)


@lru_cache(maxsize=128)
def _sprite(style: _Style, ratio: float, _look: object) -> QPixmap:
    side = math.ceil(px(style[2] + 4) * ratio)
    sprite = QPixmap(side, side)
    sprite.setDevicePixelRatio(ratio)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _draw_symbols(painter, style, np.full((1, 2), side / ratio / 2))
    return sprite


class Series:
    """`explain` words one point for the hover label."""

    def __init__(
        self,
        colour_role: str,
        mark: Mark,
        size: float,
        opacity: float,
        changed: Callable[[], object],
    ) -> None:
        self.style = (colour_role, mark, size, opacity)
        self._changed = changed
        self.name = ""
        self.values: Floats | None = None  # the true ones, where `y` is rescaled to another axis
        self.x = self.y = np.zeros(0)
        self.filled = False  # down to zero
        self.explain: Callable[[int], str] | None = None

    def set(self, x: ArrayLike, y: ArrayLike) -> None:
        """A NaN leaves a gap in a curve."""
        xs, ys = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
        if xs.tobytes() != self.x.tobytes() or ys.tobytes() != self.y.tobytes():
            self.x, self.y = xs, ys
            self._changed()

    def draw(self, painter: QPainter, axes: PixelMap) -> None:
        colour_role, mark, size, opacity = self.style
        values = np.column_stack([self.x, self.y])
        sound = np.isfinite(self.x + self.y)
        printing = isinstance(painter, VectorPainter)
        points = axes.to_screen(np.where(sound[:, None], values, np.nan))
        if mark in SYMBOLS and printing:
            _draw_symbols(painter, self.style, points[sound])
        elif mark in SYMBOLS and sound.any():
            sprite = _sprite(self.style, sharpness(painter), theme.look.key)
            stamp(painter, sprite, points[sound], 1)
        if mark in SYMBOLS:
            return
        if self.filled:
            floor = axes.to_screen(np.array([[self.x[-1], 0], [self.x[0], 0]]))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(colour_role, 0.3))
            painter.drawPolygon(polygon(np.vstack([points[sound], floor])))
        pen = theme.pen(colour_role, size, opacity, dashed=mark == "dashed")
        if printing or mark == "dashed":
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            for stretch in np.split(points, np.flatnonzero(np.diff(sound)) + 1):
                if np.isfinite(stretch).all():
                    painter.drawPolyline(polygon(stretch))
        else:
            if opacity == 1:  # closes the seams between segments
                pen.setCapStyle(Qt.PenCapStyle.SquareCap)
            painter.setPen(pen)
            draw_curves(painter, points)
