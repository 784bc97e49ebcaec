"""Pictures in a grid, with captions, that can be pointed at and clicked."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, Canvas, text_width, write
from gui.widgets.copyable_numbers import Sheet, matrix_sheet
from gui.widgets.numbers import number
from gui.widgets.shaded_images import Pictures, Shape, draw_footer
from simulator.arrays import Array


@lru_cache(maxsize=32)
def _grid(
    area: tuple[float, ...], count: int, shape: Shape, named_rows: int, gap: int, below: int
) -> list[QRectF]:
    """The largest boxes that fit, with room `below` each. They are shared, so not to be changed."""
    room = QRectF(*area)
    high, wide = shape

    def cell(columns: int) -> float:
        across = (room.width() + gap) / columns - gap
        down = (room.height() + gap) / math.ceil(count / columns) - gap - below
        return min(across / wide, down / high)

    columns = count // named_rows if named_rows else max(range(1, count + 1), key=cell)
    rows = math.ceil(count / columns)
    size = max(cell(columns), 0.01)
    step_x = size * wide + gap
    step_y = size * high + gap + below
    left = room.left() + (0 if named_rows else (room.width() + gap - columns * step_x) / 2)
    top = room.top() + (room.height() + gap - rows * step_y) / 2
    places = (divmod(index, columns) for index in range(count))
    return [
        QRectF(left + c * step_x, top + r * step_y, size * wide, size * high) for r, c in places
    ]


class PictureGrid(Canvas):
    """Pictures in a grid, as large as they can be. `row_names` gives each row a name."""

    picture_clicked = Signal(int)
    pixel_clicked = Signal(int, int)

    def __init__(self, least_side: int = 40) -> None:
        super().__init__()
        self._least_side = least_side
        self.pictures: Pictures | None = None
        self.captions: Sequence[str] = ()
        self.row_names: Sequence[str] = ()
        self.remark = ""
        self.selected: Sequence[int] = ()
        # The values of every picture, where only those that fit are shown.
        self.all_values: Callable[[], Array] | None = None
        self.name_of: Callable[[int], str] = lambda index: f"Picture {index + 1}"

    def capacity(self, shape: Shape, captioned: bool = False) -> int:
        return math.prod(self.room_for(shape, captioned))

    def room_for(self, shape: Shape, captioned: bool = False) -> tuple[int, int]:
        """Rows and columns of legible pictures; a maximised view shows them larger."""
        room = self._room()
        side = max(px(self._least_side), math.sqrt(room.width() * room.height() / 160))
        width, height = (side * length / max(shape) + px(3) for length in shape[::-1])
        if captioned:
            height += px(16)
        rows = int(room.height() // height)
        return max(1, rows), max(1, int(room.width() // width))

    def show_pictures(self, pictures: Pictures, remark: str, captions: Sequence[str] = ()) -> None:
        self.pictures = pictures
        self.remark = remark
        self.captions = captions
        self.message = ""
        self.refresh()

    def set_message(self, message: str) -> None:
        self.pictures = None
        self.message = message
        self.refresh()

    def sheet(self) -> Sheet:
        if not self.pictures:
            return []
        values = self.all_values() if self.all_values else self.pictures.values
        names = [*map(self.name_of, range(len(values)))]
        numbers = values.astype(int) if values.dtype == bool else values
        return matrix_sheet(numbers, names, "picture", [str(k + 1) for k in range(values.shape[1])])

    def _room(self) -> QRectF:
        indent = max((text_width(name) + px(6) for name in self.row_names), default=0)
        return QRectF(
            indent + 1, 2, max(1, self.width() - indent - 3), max(1, self.height() - px(20))
        )

    def boxes(self) -> list[QRectF]:
        if not self.pictures:
            return []
        gap = px(3 if len(self.pictures) > 12 else 6 if len(self.pictures) > 3 else 12)
        contents = len(self.pictures), self.pictures.shape, len(self.row_names)
        return _grid(self._room().getRect(), *contents, gap, self._caption_height())

    def _caption_height(self) -> int:
        if not self.captions:
            return 0
        return px(24 if len(self.captions) <= 12 and self.height() > px(280) else 16)

    def draw(self, painter: QPainter) -> None:
        if not self.pictures:
            return
        boxes = self.boxes()
        below = self._caption_height()
        self.pictures.draw(painter, boxes)
        painter.setPen(theme.pen("halo", 2.5))
        painter.drawRects([boxes[index] for index in self.selected if index < len(boxes)])
        font = theme.font(1.2 if below > px(16) else 0.88, bold=below > px(16))
        for box, caption in zip(boxes, self.captions, strict=False):
            line = QRectF(box.left() - 2, box.bottom(), box.width() + 4, below)
            if not theme.look.hall or text_width(caption, font) <= line.width():
                write(painter, line, caption, CENTRE, "ink", font)
        for row, name in enumerate(self.row_names):
            box = boxes[row * len(boxes) // len(self.row_names)]
            write(painter, QRectF(0, box.top(), box.left(), box.height()), name, LEFT, "muted")
        footer = QRectF(0, self.height() - px(16), self.width(), px(16))
        draw_footer(painter, footer, self.remark, self.pictures.limits is not None)

    def pixel_at(self, point: QPointF) -> tuple[int, int] | None:
        for index, box in enumerate(self.boxes()):
            if self.pictures and (cell := self.pictures.cell_at(box, point)) is not None:
                return index, cell
        return None

    def describe(self, point: QPointF) -> str | None:
        if not self.pictures or (found := self.pixel_at(point)) is None:
            return None
        value = number(float(self.pictures.values[found]))
        return f"{self.name_of(found[0])}\npixel {found[1] + 1}: {value}"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if found := self.pixel_at(event.position()):
            self.picture_clicked.emit(found[0])
            self.pixel_clicked.emit(*found)
