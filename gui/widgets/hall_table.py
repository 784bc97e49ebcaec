"""A table for the hall: a few rows in large type, drawn alike on screen and in print."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPainterPath
from PySide6.QtWidgets import QTableView, QWidget

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, Canvas, text_width, write
from gui.widgets.colour_maps import draw_pattern
from simulator.arrays import Array
from simulator.lessons.targets import ScreenTarget

_SIZES = (1.6, 1.45, 1.3, 1.15, 1.0)  # of the text, tried in turn
_LINE = 16.5  # the least height of a row of ordinary text, before `px`
_PICTURE_CELL = 12


class HallCell(NamedTuple):
    """`targets` are all that it is part of, the narrowest first. A `picture` is of a state."""

    text: str
    targets: Sequence[ScreenTarget] = ()
    colour_role: str = "ink"
    picture: Array | None = None


class HallRow(NamedTuple):
    cells: Sequence[HallCell]
    fill: QColor | None = None
    is_total: bool = False


class HallTable(Canvas):
    """`rows_for(count)` gives the headings and the rows under them, at most `count` in all."""

    row_clicked = Signal(object)  # the target of its first cell

    def __init__(self, rows_for: Callable[[int], Sequence[HallRow]]) -> None:
        super().__init__()
        self._rows_for = rows_for
        self.opacities: Mapping[ScreenTarget, float] = {}
        self.hide()

    def _arranged(self) -> tuple[float, list[tuple[HallRow, list[QRectF]]]]:
        """The size of the text, and each row with the boxes of its cells."""
        rows = self._rows_for(max(4, int((self.height() - px(4)) / px(_LINE))))
        if not rows:
            return 1, []
        for size, pictures in [(size, with_them) for with_them in (True, False) for size in _SIZES]:
            font = theme.font(size, bold=True)
            columns = zip(*(row.cells for row in rows), strict=True)
            widths = [max(_width(cell, font, pictures) for cell in cells) for cells in columns]
            if sum(widths) <= self.width() and len(rows) * px(_LINE * size) <= self.height():
                break
        room = self.width() - px(4)
        spare = min((room - sum(widths)) / len(widths), px(70))
        pitch = min((self.height() - px(4)) / len(rows), px(26 * size))
        left = px(2) + (room - sum(widths) - spare * len(widths)) / 2
        arranged = []
        for place, row in enumerate(rows):
            boxes = [QRectF(left, px(2) + place * pitch, 0, pitch)]
            for width in widths:
                boxes.append(QRectF(boxes[-1].right(), boxes[0].top(), width + spare, pitch))
            cells = [cell if pictures else cell._replace(picture=None) for cell in row.cells]
            arranged.append((row._replace(cells=cells), boxes[1:]))
        return size, arranged

    def _cells(self) -> Iterator[tuple[HallCell, QRectF]]:
        for row, boxes in self._arranged()[1]:
            yield from zip(row.cells, boxes, strict=True)

    def draw(self, painter: QPainter) -> None:
        size, rows = self._arranged()
        for place, (row, boxes) in enumerate(rows):
            line = boxes[0].united(boxes[-1])
            if row.fill is not None:
                painter.fillRect(line, row.fill)
            if place:
                painter.setPen(theme.pen("muted" if place == 1 or row.is_total else "border", 0.6))
                painter.drawLine(line.topLeft(), line.topRight())
            font = theme.font(size, bold=row.is_total or not place)
            for cell, box in zip(row.cells, boxes, strict=True):
                if opacity := min((self.opacities.get(t, 1) for t in cell.targets), default=1):
                    painter.setOpacity(opacity)
                    _draw_cell(painter, box, cell, font)
                    painter.setOpacity(1)

    def fade(self, opacities: Mapping[ScreenTarget, float]) -> None:
        self.opacities = opacities
        self.update()

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        return shape_of_boxes(box for cell, box in self._cells() if target in cell.targets)

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        under = (cell for cell, box in self._cells() if cell.targets and box.contains(point))
        return next((cell.targets[0] for cell in under), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for row, boxes in self._arranged()[1]:
            if row.cells[0].targets and boxes[0].united(boxes[-1]).contains(event.position()):
                self.row_clicked.emit(row.cells[0].targets[0])


def _picture_width(cell: HallCell) -> int:
    return 0 if cell.picture is None else px(_PICTURE_CELL) * len(cell.picture) + px(8)


def _width(cell: HallCell, font: QFont, with_picture: bool) -> float:
    return text_width(cell.text, font) + px(12) + with_picture * _picture_width(cell)


def _draw_cell(painter: QPainter, box: QRectF, cell: HallCell, font: QFont) -> None:
    if cell.picture is not None:
        side = px(_PICTURE_CELL)
        count = len(cell.picture)
        words = text_width("+" * count, font)
        left = box.center().x() - (_picture_width(cell) + words) / 2
        draw_pattern(painter, QPointF(left, box.center().y() - side / 2), side, cell.picture, count)
        box = QRectF(left + _picture_width(cell) - px(4), box.top(), words + px(8), box.height())
    write(painter, box, cell.text, CENTRE, cell.colour_role, font)


def shape_of_boxes(boxes: Iterable[QRectF]) -> QPainterPath | None:
    """One outline around those that touch."""
    shape = QPainterPath()
    shape.setFillRule(Qt.FillRule.WindingFill)
    for box in boxes:
        if not box.isEmpty():
            shape.addRect(box.adjusted(-1, -1, 1, 1))
    return None if shape.isEmpty() else shape.simplified()


def box_in_table(owner: QWidget, table: QTableView, rows: range, columns: range) -> QRectF:
    """As much of a block of cells as is scrolled into view, in the coordinates of `owner`."""
    if not (rows and columns and table.isVisibleTo(owner)):
        return QRectF()
    first, last = (table.visualRect(table.model().index(rows[k], columns[k])) for k in (0, -1))
    shown = first.united(last).intersected(table.viewport().rect())
    return QRectF(shown.translated(table.viewport().mapTo(owner, QPoint())))
