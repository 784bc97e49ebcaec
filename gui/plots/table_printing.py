"""A table view in print: all of its model, fitted to the room, whatever was scrolled into view."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from PySide6.QtCore import QAbstractItemModel, QRectF, Qt
from PySide6.QtGui import QBrush, QFont, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, text_width, write

_Role = Qt.ItemDataRole
_ROW_HEIGHT = 20  # these three are before `px`
_PADDING = 12
_BLOCK_GAP = 16
_SMALLEST_TEXT = 0.5  # relative to ordinary text
_MOST_BLOCKS = 12


@runtime_checkable
class DrawsItself(Protocol):
    """A model with a printed form of its own."""

    def print_onto(self, painter: QPainter, box: QRectF) -> None: ...


class _Cell(NamedTuple):
    text: str
    align: Qt.AlignmentFlag = CENTRE
    bold: bool = False
    fill: QBrush | None = None
    colour_role: str = "ink"


def print_table(painter: QPainter, box: QRectF, table: QTableView) -> None:
    """A long table runs on in blocks side by side, and its text shrinks by up to a half. If even
    that leaves rows out, a note says so."""
    model = table.model()
    if isinstance(model, DrawsItself):
        model.print_onto(painter, box)
        return
    columns = _shown(table.horizontalHeader())
    rows = _shown(table.verticalHeader())
    if not columns:
        return
    headings = [_heading(model, column, Qt.Orientation.Horizontal) for column in columns]
    most_rows = int(box.height() / (px(_ROW_HEIGHT) * _SMALLEST_TEXT)) * _MOST_BLOCKS
    lines = [[_cell(model, row, column) for column in columns] for row in rows[:most_rows]]
    if not table.verticalHeader().isHidden():
        headings.insert(0, _Cell(""))
        for row, line in zip(rows, lines, strict=False):
            line.insert(0, _heading(model, row, Qt.Orientation.Vertical))
    widths = [
        max(text_width(cell.text, theme.font(bold=cell.bold)) for cell in cells) + px(_PADDING)
        for cells in zip(headings, *lines, strict=True)
    ]
    blocks, depth, zoom = _arrangement(box, sum(widths), len(rows))
    if (shown := blocks * depth) < len(rows):
        depth = max(1, depth - 2)  # room for the note
        shown = blocks * depth
        note = f"The first {shown:,} of {len(rows):,} rows. A larger figure holds more."
        line_box = QRectF(box.left(), box.bottom() - px(18), box.width(), px(18))
        write(painter, line_box, note, LEFT, "muted", theme.font(0.88))
    painter.translate(box.topLeft())
    painter.scale(zoom, zoom)
    block_width = (box.width() / zoom + px(_BLOCK_GAP)) / blocks
    stretch = (block_width - px(_BLOCK_GAP)) / sum(widths)
    for start in range(0, max(1, min(shown, len(lines))), depth):
        block = [headings, *lines[start : start + depth]]
        _draw_block(painter, block, [width * stretch for width in widths])
        painter.translate(block_width, 0)


def _shown(header: QHeaderView) -> Sequence[int]:
    sections = range(header.count())
    if not header.hiddenSectionCount():
        return sections
    return [section for section in sections if not header.isSectionHidden(section)]


def _heading(model: QAbstractItemModel, section: int, orientation: Qt.Orientation) -> _Cell:
    text = model.headerData(section, orientation, _Role.DisplayRole)
    align = _cell(model, 0, section).align if orientation == Qt.Orientation.Horizontal else RIGHT
    return _Cell("" if text is None else str(text), align, colour_role="muted")


def _cell(model: QAbstractItemModel, row: int, column: int) -> _Cell:
    if not (index := model.index(row, column)).isValid():
        return _Cell("")
    text = model.data(index, _Role.DisplayRole)
    align = model.data(index, _Role.TextAlignmentRole)
    font = model.data(index, _Role.FontRole)
    fill = model.data(index, _Role.BackgroundRole)
    return _Cell(
        "" if text is None else str(text),
        LEFT if align is None else Qt.AlignmentFlag(align),
        font is not None and font.weight() > QFont.Weight.Normal,
        None if fill is None else QBrush(fill),
    )


def _arrangement(box: QRectF, width: float, rows: int) -> tuple[int, int, float]:
    """The blocks, the rows in each and the zoom that make text largest. A row is `width` wide."""

    def zoom_across(blocks: int) -> float:
        return max(box.width(), 1) / (blocks * (width + px(_BLOCK_GAP)) - px(_BLOCK_GAP))

    def zoom_for(blocks: int) -> float:
        down = max(box.height(), 1) / ((math.ceil(rows / blocks) + 1) * px(_ROW_HEIGHT))
        return min(1.0, zoom_across(blocks), down)

    options = [1, *(n for n in range(2, _MOST_BLOCKS + 1) if zoom_across(n) >= _SMALLEST_TEXT)]
    blocks = max(options, key=zoom_for)
    zoom = max(zoom_for(blocks), min(_SMALLEST_TEXT, zoom_across(blocks)))
    room = int(box.height() / (zoom * px(_ROW_HEIGHT)) + 1e-6) - 1
    return blocks, max(1, min(math.ceil(rows / blocks), room)), zoom


def _draw_block(painter: QPainter, lines: Sequence[Sequence[_Cell]], widths: list[float]) -> None:
    margin = px(_PADDING) / 3
    for row, cells in enumerate(lines):
        box = QRectF(0, row * px(_ROW_HEIGHT), 0, px(_ROW_HEIGHT))
        for cell, width in zip(cells, widths, strict=True):
            box = QRectF(box.right(), box.top(), width, box.height())
            if cell.fill is not None:
                painter.fillRect(box, cell.fill)
            inner = box.adjusted(margin, 0, -margin, 0)
            font = theme.font(bold=cell.bold)
            write(painter, inner, cell.text, cell.align, cell.colour_role, font)
        painter.setPen(theme.pen("border" if row else "muted", 0.8))
        box.setLeft(0)
        painter.drawLine(box.bottomLeft(), box.bottomRight())
