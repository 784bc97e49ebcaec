"""A labelled piece of the plane, with a key above it, that reports where it is dragged."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter

from gui import theme
from gui.plots.pixel_map import PixelMap
from gui.theme import px
from gui.widgets.canvas import Canvas
from gui.widgets.legend import Key, draw_keys
from gui.widgets.pixels import as_image
from simulator.arrays import Array, Floats


class PlaneView(Canvas):
    """`limits` holds the bottom left and top right corners. With `equal` scales, one side of it
    is widened to fill the view. `paint` draws the contents, and `tell` words a point for hover."""

    pressed = Signal(float, float)
    dragged = Signal(float, float)  # the press too

    def __init__(
        self,
        name: str,
        paint: Callable[[QPainter, PixelMap], None],
        tell: Callable[[Floats], str | None],
    ) -> None:
        super().__init__()
        self._paint = paint
        self._tell = tell
        self.limits = np.array([[-1.0, -1.0], [1.0, 1.0]])
        self.equal = True
        self.names = ("x", "y")
        self.keys: Sequence[Key] = ()
        self.erasing = False  # whether the drag is with the right button
        self._backdrop: tuple[Hashable, QImage] | None = None
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def axes(self) -> PixelMap:
        box = QRectF(px(46), px(22), max(1, self.width() - px(58)), max(1, self.height() - px(55)))
        middle = self.limits.mean(axis=0)
        half = np.ptp(self.limits, axis=0) / 2
        if self.equal:
            size = np.array([box.width(), box.height()])
            half = size * (half / size).max()
        return PixelMap(box, middle - half, middle + half)

    def draw_backdrop(
        self, painter: QPainter, key: Hashable, colours: Callable[[Floats], Array], grain: int = 2
    ) -> None:
        """Colour the plane, a sample every `grain` pixels. It is kept while `key` is the same."""
        box, low, high = self.axes()
        key = (key, self.size().toTuple(), self.limits.tobytes(), theme.look.key)
        if self._backdrop is None or self._backdrop[0] != key:
            counts = (int(length) // px(grain) + 1 for length in box.size().toTuple())
            across, up = ((np.arange(count) + 0.5) / count for count in counts)
            shares = np.stack(np.meshgrid(across, up[::-1]), axis=-1)
            shades = colours((low + shares * (high - low)).reshape(-1, 2))
            self._backdrop = key, as_image(shades.reshape(shares.shape[:2]))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(box, self._backdrop[1])

    def draw(self, painter: QPainter) -> None:
        axes = self.axes()
        painter.save()
        painter.setClipRect(axes.box)
        self._paint(painter, axes)
        painter.restore()
        axes.draw_frame(painter, self.names)
        draw_keys(painter, QRectF(0, 0, self.width(), px(20)), self.keys)

    def describe(self, point: QPointF) -> str | None:
        axes = self.axes()
        return self._tell(axes.from_screen(point)) if axes.box.contains(point) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.erasing = event.button() == Qt.MouseButton.RightButton
        if (axes := self.axes()).box.contains(event.position()):
            self.pressed.emit(*axes.from_screen(event.position()))
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() and (axes := self.axes()).box.contains(event.position()):
            self.dragged.emit(*axes.from_screen(event.position()))


def draw_marker(
    painter: QPainter, pixel: Array, colour_role: str, radius: float = 6, filled: bool = True
) -> None:
    painter.setPen(theme.pen("card" if filled else colour_role, 2))
    painter.setBrush(theme.colour(colour_role) if filled else Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QPointF(*pixel), px(radius), px(radius))
