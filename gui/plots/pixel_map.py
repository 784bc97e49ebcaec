"""The mapping between data coordinates and pixels."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from simulator.arrays import Array, Floats

_FAR = 1e5  # pixels; Qt draws longer lines very slowly


class PixelMap(NamedTuple):
    """`box` shows the data from `low`, at its bottom left corner, to `high`, at its top right."""

    box: QRectF
    low: Floats
    high: Floats

    def to_screen(self, points: Array) -> Floats:
        """The pixels of `points`, (..., 2)."""
        box = self.box
        fractions = (points - self.low) / (self.high - self.low)
        pixels = fractions * (box.width(), -box.height()) + (box.left(), box.bottom())
        return np.asarray(pixels.clip(-_FAR, _FAR))

    def from_screen(self, point: QPointF) -> Floats:
        box = self.box
        across = (point.x() - box.left()) / box.width()
        up = (box.bottom() - point.y()) / box.height()
        return np.asarray(self.low + (across, up) * (self.high - self.low))
