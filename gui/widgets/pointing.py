"""What a widget offers so that its neurons, edges, cells, curves or terms can be pointed at."""

from collections.abc import Mapping
from typing import Protocol

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

from simulator.lessons.targets import ScreenTarget


class Pointable(Protocol):
    """Both methods work in the widget's own coordinates, and are called for every frame."""

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        """A closed outline, a little outside `target`, or None if it is not shown."""

    def target_at(self, point: QPointF) -> ScreenTarget | None: ...


class Fading(Protocol):
    """A widget that dims and hides its own targets. Those of any other are painted over."""

    def fade(self, opacities: Mapping[ScreenTarget, float]) -> None:
        """Draw these targets at these opacities from now on, and all others in full. One at 0 is
        left out, with its words. Targets of other widgets are among them."""


def shape_of_box(box: QRectF) -> QPainterPath:
    shape = QPainterPath()
    shape.addRect(box)
    return shape
