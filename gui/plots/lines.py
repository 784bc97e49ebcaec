"""A box on a canvas that stands for a rectangle of the plane."""

from typing import Any

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter, QPixmap, QPolygonF

from simulator.arrays import Array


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
