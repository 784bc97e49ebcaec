"""A row of large pictures that lead to one another, over a row of small ones."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from gui import theme
from gui.theme import px
from gui.widgets.brush import stroke
from gui.widgets.canvas import CENTRE, write
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.legend import Key, draw_keys
from gui.widgets.numbers import number
from gui.widgets.parted_canvas import PartedCanvas, part
from gui.widgets.shaded_images import Pictures, draw_arrow
from simulator.arrays import Floats
from simulator.lessons.targets import ScreenTarget

_CAPTIONS = part("captions")


class LabelledPicture(NamedTuple):
    title: str
    picture: Pictures
    caption: str = ""
    border: str = "faint"
    paintable: bool = False
    marked: int | None = None  # a pixel to ring
    follows: bool = True  # from the large picture before it
    waiting: bool = False  # only its frame is drawn
    name: str = ""  # of its part in a lesson, if that is not its title

    @property
    def target(self) -> ScreenTarget:
        return part(self.name or self.title.lower())


class PatternCanvas(PartedCanvas):
    pressed = Signal(int, int)  # a large picture, and its pixel
    brushed = Signal(int, object)  # a large picture, and the pixels that the brush has crossed
    lifted = Signal()
    picked = Signal(int)  # a small picture

    def __init__(self, name: str, small_share: float = 0) -> None:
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

    def picture_boxes(self) -> list[QRectF]:
        """The boxes of the large pictures, and then those of the small."""
        if not (self.large or self.small):
            return []
        rows, columns = (self.large or self.small)[0].picture.shape
        labels = px(42)
        both_rows = bool(self.large and (self.small or self.keys))
        room = max(10, self.height() - px(22 if self.keys else 0) - (1 + both_rows) * labels)

        def cell(count: int, gap: int, height: float) -> float:
            return max(0.01, min(((self.width() - 6 + gap) / count - gap) / columns, height / rows))

        share = 1 - self._small_share if both_rows else 1
        large = cell(len(self.large), px(34), room * share) if self.large else 0
        small = cell(max(len(self.small), 1), px(12), room - large * rows)
        if self.large:
            small = min(0.8 * large, small) if both_rows else 0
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
            top += size * rows + labels if size else 0
        return boxes

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        frames = zip((*self.large, *self.small), self.picture_boxes(), strict=True)
        boxes: dict[ScreenTarget, QRectF] = {}
        for frame, box in frames:
            boxes[frame.target] = box.adjusted(0, -px(18), 0, px(18 if frame.caption else 0))
            if frame.caption:
                line = QRectF(box.left(), box.bottom(), box.width(), px(18))
                boxes[_CAPTIONS] = boxes.get(_CAPTIONS, line).united(line)
        return boxes

    def draw(self, painter: QPainter) -> None:
        boxes = self.picture_boxes()
        for k, (frame, box) in enumerate(zip((*self.large, *self.small), boxes, strict=True)):
            large = k < len(self.large)
            with self.fading(painter, frame.target):
                self._draw_frame(painter, frame, box, large)
                if large and k and frame.follows:
                    y = box.center().y()
                    start = QPointF(boxes[k - 1].right() + px(7), y)
                    draw_arrow(painter, start, QPointF(box.left() - px(7), y))
        draw_keys(painter, QRectF(0, self.height() - px(20), self.width(), px(20)), self.keys)

    def _draw_frame(
        self, painter: QPainter, frame: LabelledPicture, box: QRectF, large: bool
    ) -> None:
        spare = px(16 if large else 6 if len(self.small) > 4 else 22)
        above = QRectF(box.left() - spare, box.top() - px(20), box.width() + 2 * spare, px(18))
        write(painter, above, frame.title, CENTRE, "ink", theme.font(1 if large else 0.92, large))
        if frame.waiting:
            painter.setPen(theme.pen("faint", dashed=True))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box)
            write(painter, box, "?", CENTRE, "faint", theme.font(4))
            return
        frame.picture.draw(painter, [box], frame.border)
        if frame.marked is not None:
            frame.picture.mark(painter, box, frame.marked)
        below = above.translated(0, box.height() + px(22))
        with self.fading(painter, _CAPTIONS):
            write(painter, below, frame.caption, CENTRE, "muted", theme.font(0.92))

    def _pixel_at(self, point: QPointF) -> tuple[int, LabelledPicture, int] | None:
        frames = (*self.large, *self.small)
        for k, (frame, box) in enumerate(zip(frames, self.picture_boxes(), strict=True)):
            pixel = frame.picture.cell_at(box, point)
            if pixel is not None and self.opacity_of(frame.target) and not frame.waiting:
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
        box = self.picture_boxes()[index]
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
        if (pixel := picture.cell_at(self.picture_boxes()[index], event.position())) is not None:
            crossed[pixel] = True
        if crossed.any():
            self.brushed.emit(index, tuple(np.flatnonzero(crossed).tolist()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held:
            self._held = None
            self.lifted.emit()
