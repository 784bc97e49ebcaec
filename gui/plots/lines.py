"""Lines through many points, handed to Qt as arrays."""

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter, QPolygonF

from simulator.arrays import Array


def polygon(pixels: Array) -> QPolygonF:
    """The polygon with corners `pixels`, (n, 2)."""
    result: QPolygonF = create_qpolygonf(len(pixels))
    ndarray_from_qpolygonf(result)[:] = pixels
    return result


def draw_segments(painter: QPainter, starts: Array, ends: Array) -> None:
    """A line from each start to its end. A wide polyline is far slower, for its joins."""
    segments = np.hstack([starts.reshape(-1, 2), ends.reshape(-1, 2)])
    segments = segments[np.isfinite(segments).all(axis=1)]
    if len(segments):
        lines = PrimitiveArray(QLineF, 4)  # Qt's own array, filled without a Python loop
        lines.resize(len(segments))
        lines.ndarray()[:] = segments
        painter.drawLines(*lines.drawargs())


def draw_curves(painter: QPainter, pixels: Array) -> None:
    """One curve (points, 2), or several (curves, points, 2). A NaN leaves a gap."""
    draw_segments(painter, pixels[..., :-1, :], pixels[..., 1:, :])
