"""Pictures with many shades, such as digits and filters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF

from gui import theme
from gui.theme import px
from gui.widgets.canvas import LEFT, VectorPainter, sharpness, text_width, write
from gui.widgets.colour_maps import as_image, draw_colour_key, ramp, signed_colours
from simulator.arrays import Array

Shape = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Pictures:
    """`values` is (n, cells). Without `limits` they run from 0 (off) to 1 (on); with them, picture
    k runs from −limits[k] to limits[k] in the signed colours. Make anew when the theme changes."""

    values: Array
    shape: Shape
    limits: Array | None = None
    overlay: Array | None = None  # colours that replace those of `values`, where not 0

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def _strip(self) -> QImage:
        """All the pictures, one under another."""
        colours = np.zeros((len(self), self.shape[0] * self.shape[1]), np.uint32)
        if self.values.dtype == bool:  # a lattice has too many cells for the ramp
            shown = ramp(("off", "on"), np.arange(2)).take(self.values.view(np.uint8))
        elif self.limits is None:
            shown = ramp(("off", "on"), self.values.clip(0, 1))
        else:
            shown = signed_colours(self.values / np.maximum(self.limits, 1e-30)[:, None])
        if self.overlay is not None:
            shown = np.where(self.overlay, self.overlay, shown)
        colours[:, : self.values.shape[1]] = shown
        return as_image(colours.reshape(-1, self.shape[1]))

    def draw(self, painter: QPainter, boxes: Sequence[QRectF], frame: str = "border") -> None:
        """Picture k goes in box k."""
        rects = [box.toRect() for box in boxes]
        rows, columns = self.shape
        painter.save()
        # Cells of one or two screen pixels would be visibly uneven.
        strip = self._strip
        pixels = rects[0].size() * sharpness(painter)
        smooth = not isinstance(painter, VectorPainter)  # a file keeps every cell as it is
        if (
            smooth
            and 0 < pixels.height() * len(self) < 1 << 15
            and 0 < pixels.width() < 3 * columns
        ):
            # All at once, since QPainter's own smoothing is slow and holds the GIL.
            columns, rows = pixels.width(), pixels.height()
            strip = strip.scaled(
                columns, rows * len(self), mode=Qt.TransformationMode.SmoothTransformation
            )
        shrunk = smooth and pixels.width() < columns
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shrunk)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for index, rect in enumerate(rects):
            painter.drawImage(rect, strip, QRect(0, index * rows, columns, rows))
        painter.setPen(
            theme.colour(frame) if frame in ("border", "faint") else theme.pen(frame, 2.5)
        )
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRects(rects)
        painter.restore()

    def cell_at(self, box: QRectF, point: QPointF) -> int | None:
        if not box.contains(point) or box.isEmpty():
            return None
        rows, columns = self.shape
        row = min(rows - 1, int((point.y() - box.top()) / box.height() * rows))
        column = min(columns - 1, int((point.x() - box.left()) / box.width() * columns))
        return cell if (cell := row * columns + column) < self.values.shape[1] else None

    def mark(self, painter: QPainter, box: QRectF, cell: int) -> None:
        rows, columns = self.shape
        row, column = divmod(cell, self.shape[1])
        width, height = box.width() / columns, box.height() / rows
        place = QRectF(box.left() + column * width, box.top() + row * height, width, height)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(theme.pen("halo", 2.5))
        painter.drawRect(place.adjusted(-1, -1, 1, 1))


def own_scales(values: Array, shape: Shape) -> Pictures:
    """Signed pictures, each scaled to its own largest value."""
    return Pictures(values, shape, np.abs(values).max(axis=1))


def fitted(room: QRectF, shape: Shape) -> QRectF:
    """The largest box of that shape in the middle of `room`."""
    cell = max(0.0, min(room.width() / shape[1], room.height() / shape[0]))
    box = QRectF(0, 0, cell * shape[1], cell * shape[0])
    box.moveCenter(room.center())
    return box


def draw_arrow(
    painter: QPainter, start: QPointF, end: QPointF, colour_role: str = "muted", width: float = 2
) -> None:
    along = QLineF(start, end).unitVector()
    step = QPointF(along.dx(), along.dy()) * px(4 + 2 * width)
    across = QPointF(-step.y(), step.x()) * 0.55
    painter.setPen(theme.pen(colour_role, width))
    painter.drawLine(start, end - step * 0.9)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(colour_role))
    painter.drawPolygon(QPolygonF([end, end - step + across, end - step - across]))


def draw_footer(painter: QPainter, line: QRectF, remark: str, signed: bool) -> None:
    """A remark on the left, and the colour key on the right."""
    key = QRectF(line.right() - px(74), line.top(), px(74), line.height())
    if signed:
        draw_colour_key(painter, key, "−", "+")
    else:
        draw_colour_key(painter, key, "0", "1", curve=None)
    if theme.look.hall and text_width(remark) > line.width() - px(80):
        return
    write(painter, line.adjusted(0, 0, -px(80), 0), remark, LEFT, "muted", theme.font(0.88))
