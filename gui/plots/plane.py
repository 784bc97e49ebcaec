"""A labelled piece of the plane, with a legend above it, that reports where it is dragged."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QResizeEvent

from gui import theme
from gui.plots.axes import THICKNESS, OverlaidAxes
from gui.plots.pixel_map import PixelMap
from gui.theme import px
from gui.widgets.canvas import Canvas
from gui.widgets.colour_maps import as_image
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.legend import Key, draw_key_lines, key_lines
from simulator.arrays import Array, Floats


def plane_margins() -> tuple[int, int, int, int]:
    """The room around a plane's box: to its left, above it, to its right and under it."""
    above, beside = (27, 16) if theme.look.hall else (22, 12)
    return px(THICKNESS["left"]), px(above), px(beside), px(THICKNESS["bottom"])


class PlaneView(Canvas):
    """`paint` draws the contents, and `describe_point` gives a point's hover text.

    `limits`, (2, 2), holds the bottom left and top right corners. With `equal` scales, one side of
    it is widened to fill the view. Call `refresh` after changing it, or the axes' `names`.
    """

    pressed = Signal(float, float)
    dragged = Signal(float, float)  # the press too

    def __init__(
        self,
        name: str,
        paint: Callable[[QPainter, PixelMap], None],
        describe_point: Callable[[Floats], str | None] | None = None,
    ) -> None:
        super().__init__()
        self._paint = paint
        self._describe_point = describe_point
        self.limits = np.array([[-1.0, -1.0], [1.0, 1.0]])
        self.equal = True
        self.names = ("x", "y")
        self.keys: Sequence[Key] = ()
        self.numbers: Callable[[], Sheet] = list  # all that the contents are drawn from
        self.erasing = False  # whether the drag is with the right button
        self._backdrop: tuple[Hashable, QImage] | None = None
        self._axes = OverlaidAxes(self)
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def pixel_map(self) -> PixelMap:
        left, top, right, bottom = plane_margins()
        top += px(20) * max(len(key_lines(self.keys, self.width())) - 1, 0)
        size = np.maximum([self.width() - left - right, self.height() - top - bottom], 1)
        middle = self.limits.mean(axis=0)
        half = np.ptp(self.limits, axis=0) / 2
        if self.equal:
            half = size * (half / size).max()
        return PixelMap(QRectF(left, top, *size.tolist()), middle - half, middle + half)

    def sheet(self) -> Sheet:
        return self.numbers()

    def _place_axes(self) -> None:
        self._axes.surround(self.pixel_map(), *self.names)

    def refresh(self, part: QRect | None = None) -> None:
        self._place_axes()
        super().refresh(part)

    def restyle(self) -> None:
        self._place_axes()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_axes()

    def draw_backdrop(
        self, painter: QPainter, key: Hashable, colours: Callable[[Floats], Array], grain: int = 2
    ) -> None:
        """Colour the plane, a sample every `grain` pixels. It is kept while `key` is the same."""
        box, low, high = self.pixel_map()
        key = (key, self.size().toTuple(), self.limits.tobytes(), theme.look.key)
        if self._backdrop is None or self._backdrop[0] != key:
            counts = (int(length) // px(grain) + 1 for length in box.size().toTuple())
            across, up = ((np.arange(count) + 0.5) / count for count in counts)
            fractions = np.stack(np.meshgrid(across, up[::-1]), axis=-1)
            shades = colours((low + fractions * (high - low)).reshape(-1, 2))
            self._backdrop = key, as_image(shades.reshape(fractions.shape[:2]))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(box, self._backdrop[1])

    def draw(self, painter: QPainter) -> None:
        pixel_map = self.pixel_map()
        painter.save()
        painter.setClipRect(pixel_map.box.toRect())
        self._paint(painter, pixel_map)
        painter.restore()
        if not pixel_map.box.contains(QRectF(self.exposed)):
            self._draw_margins(painter, pixel_map.box)

    def _draw_margins(self, painter: QPainter, box: QRectF) -> None:
        draw_border(painter, box)
        draw_key_lines(painter, self.width(), key_lines(self.keys, self.width()))

    def _point_at(self, pixel: QPointF) -> Floats | None:
        pixel_map = self.pixel_map()
        return pixel_map.from_screen(pixel) if pixel_map.box.contains(pixel) else None

    def describe(self, point: QPointF) -> str | None:
        place = self._point_at(point)
        if place is None or self._describe_point is None:
            return None
        return self._describe_point(place)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.erasing = event.button() == Qt.MouseButton.RightButton
        if (place := self._point_at(event.position())) is not None:
            self.pressed.emit(*place)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() and (place := self._point_at(event.position())) is not None:
            self.dragged.emit(*place)


def draw_border(painter: QPainter, box: QRectF) -> None:
    """A line just outside `box`, which meets those of the axes."""
    painter.setPen(theme.colour("faint"))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box.adjusted(-0.5, -0.5, 0.5, 0.5))


def draw_marker(
    painter: QPainter, pixel: Array, colour_role: str, radius: float = 6, filled: bool = True
) -> None:
    painter.setPen(theme.pen("card" if filled else colour_role, 2))
    painter.setBrush(theme.colour(colour_role) if filled else Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QPointF(*pixel), px(radius), px(radius))
