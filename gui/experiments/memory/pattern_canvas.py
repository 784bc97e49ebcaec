"""A row of large pictures that lead to one another, over a row of small ones."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from gui import theme
from gui.theme import px
from gui.widgets.brush import stroke
from gui.widgets.canvas import CENTRE, Canvas, write
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.legend import Key, draw_keys
from gui.widgets.numbers import number
from gui.widgets.shaded_images import Pictures, draw_arrow
from simulator.arrays import Floats


class LabelledPicture(NamedTuple):
    title: str
    picture: Pictures
    caption: str = ""
    border: str = "faint"
    paintable: bool = False
    marked: int | None = None  # a pixel to ring


class PatternCanvas(Canvas):
    pressed = Signal(int, int)  # a large picture, and its pixel
    brushed = Signal(int, object)  # a large picture, and the pixels that the brush has crossed
    lifted = Signal()
    picked = Signal(int)  # a small picture

    def __init__(self, name: str, small_share: float) -> None:
        super().__init__()
        self.large: Sequence[LabelledPicture] = ()
        self.small: Sequence[LabelledPicture] = ()
        self.keys: Sequence[Key] = ()
        self.left_out: Callable[[], Sheet] = list  # the rows of pictures that have no room
        self.wide_brush = False
        self.right_button = False
        self._small_share = small_share
        self._held: tuple[int, Floats] | None = None
        self.setAccessibleName(name)

    def show_frames(
        self,
        large: Sequence[LabelledPicture],
        small: Sequence[LabelledPicture],
        keys: Sequence[Key],
    ) -> None:
        self.large = large
        self.small = small
        self.keys = keys
        self.refresh()

    def sheet(self) -> Sheet:
        frames = (*self.large, *self.small)
        return [[f.title, *(f.picture.values[0] * 1).tolist()] for f in frames] + self.left_out()

    def boxes(self) -> list[QRectF]:
        """The boxes of the large pictures, and then those of the small."""
        if not self.large:
            return []
        rows, columns = self.large[0].picture.shape
        labels = px(42)
        room = max(10, self.height() - px(22) - 2 * labels)

        def cell(count: int, gap: int, height: float) -> float:
            return max(0.01, min(((self.width() - 6 + gap) / count - gap) / columns, height / rows))

        large = cell(len(self.large), px(34), room * (1 - self._small_share))
        small = min(0.8 * large, cell(max(len(self.small), 1), px(12), room - large * rows))
        top = (room - (large + small) * rows) / 2 + px(21)
        boxes = []
        for frames, size, most in ((self.large, large, 70), (self.small, small, 44)):
            width = size * columns
            count = len(frames)
            gap = min(px(most), (self.width() - 6 - count * width) / max(count - 1, 1))
            left = (self.width() + gap - count * (width + gap)) / 2
            boxes += [
                QRectF(left + k * (width + gap), top, width, size * rows) for k in range(count)
            ]
            top += size * rows + labels
        return boxes

    def draw(self, painter: QPainter) -> None:
        boxes = self.boxes()
        for k, (frame, box) in enumerate(zip((*self.large, *self.small), boxes, strict=True)):
            large = k < len(self.large)
            frame.picture.draw(painter, [box], frame.border)
            if frame.marked is not None:
                frame.picture.mark(painter, box, frame.marked)
            spare = px(16 if large else 6 if len(self.small) > 4 else 22)
            above = QRectF(box.left() - spare, box.top() - px(20), box.width() + 2 * spare, px(18))
            write(
                painter, above, frame.title, CENTRE, "ink", theme.font(1 if large else 0.92, large)
            )
            below = above.translated(0, box.height() + px(22))
            write(painter, below, frame.caption, CENTRE, "muted", theme.font(0.92))
        for left, right in itertools.pairwise(boxes[: len(self.large)]):
            y = left.center().y()
            draw_arrow(painter, QPointF(left.right() + px(7), y), QPointF(right.left() - px(7), y))
        draw_keys(painter, QRectF(0, self.height() - px(20), self.width(), px(20)), self.keys)

    def _pixel_at(self, point: QPointF) -> tuple[int, LabelledPicture, int] | None:
        frames = (*self.large, *self.small)
        for k, (frame, box) in enumerate(zip(frames, self.boxes(), strict=True)):
            if (pixel := frame.picture.cell_at(box, point)) is not None:
                return k, frame, pixel
        return None

    def describe(self, point: QPointF) -> str | None:
        if self._held or (found := self._pixel_at(point)) is None:
            return None
        _, frame, pixel = found
        value = number(float(frame.picture.values[0, pixel]))
        text = f"{frame.title}\npixel {pixel + 1}: {value}"
        return f"{text}\nDrag to paint" if frame.paintable else text

    def _in_cells(self, index: int, point: QPointF) -> Floats:
        box = self.boxes()[index]
        columns = self.large[index].picture.shape[1]
        return np.array(((point - box.topLeft()) * columns / box.width()).toTuple())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.right_button = event.button() == Qt.MouseButton.RightButton
        if (found := self._pixel_at(event.position())) is None:
            return
        index, frame, pixel = found
        if index >= len(self.large):
            self.picked.emit(index - len(self.large))
        elif frame.paintable:
            self._held = index, self._in_cells(index, event.position())
            self.pressed.emit(index, pixel)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is None:
            return
        index, start = self._held
        wide = self.wide_brush
        picture = self.large[index].picture
        end = self._in_cells(index, event.position())
        self._held = index, end
        blank = np.full(picture.values.shape[1], wide, np.float32)
        crossed = (stroke(blank, picture.shape, start, end, wide) > 0.5) != wide
        if (pixel := picture.cell_at(self.boxes()[index], event.position())) is not None:
            crossed[pixel] = True
        if crossed.any():
            self.brushed.emit(index, tuple(np.flatnonzero(crossed).tolist()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held:
            self._held = None
            self.lifted.emit()
