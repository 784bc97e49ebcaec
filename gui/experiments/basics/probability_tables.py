"""2 × 2 tables of probabilities, one of which can be typed in."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QLineEdit

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, write
from gui.widgets.controls import explain, styled
from gui.widgets.copyable_numbers import Sheet, matrix_sheet
from gui.widgets.numbers import number
from gui.widgets.parted_canvas import PartedCanvas, part
from simulator.arrays import Floats
from simulator.lessons.targets import ScreenTarget

Wording = Callable[[float], str]
Cell = tuple[int, int]
_MOST_GROWTH = 1.4


def _is_decimal(value: float) -> bool:
    return abs(value - round(value, 4)) < 1e-12


def wording_for(entries: Floats) -> Wording:
    """Fractions where a decimal would not be exact, and throughout if the entries are such."""
    always = not all(map(_is_decimal, entries.ravel()))

    def worded(value: float) -> str:
        if math.isfinite(value) and (always or not _is_decimal(value)):
            fraction = Fraction(value).limit_denominator(60)
            if abs(fraction - Fraction(value)) < 1e-12:
                return str(fraction)
        return number(value)

    return worded


class TableView(PartedCanvas):
    """Rows are x and columns y. `margins` names the row sums and the column sums."""

    def __init__(self, title: str, labels: Sequence[str], margins: Sequence[str] = ()) -> None:
        super().__init__()
        self._title = title
        self._labels = labels
        self._margins = margins
        self.texts = [["", ""], ["", ""]]
        self._table = np.zeros((2, 2))
        self.sums: Sequence[Sequence[str]] = ()
        self._lit: Sequence[Cell] = ()
        self.setAccessibleName(title)

    def show_table(self, table: Floats, worded: Wording, lit: Sequence[Cell] = ()) -> None:
        self.texts = [[worded(value) for value in row] for row in table]
        self._lit = lit
        self._table = table
        self.sums = [[worded(value) for value in table.sum(axis=axis)] for axis in (1, 0)]
        self.update()

    def sheet(self) -> Sheet:
        return matrix_sheet(self._table, self._labels[:2], self._title, self._labels[2:])

    def _growth(self) -> float:
        """In the hall, the headings and numbers grow with the room."""
        room = min(self.width() / px(280), self.height() / px(150))
        return min(max(room, 1), _MOST_GROWTH) if theme.look.hall else 1

    def box(self, row: int, column: int) -> QRectF:
        """−1 is the headings, and 2 the margin."""
        growth = self._growth()
        heading = px(growth * (62 if self._margins else 44))
        columns = 3 if self._margins else 2
        width = (self.width() - heading - 2) / columns
        indent = 0.0
        if theme.look.hall:  # centred, with cells of one size in every table
            width = min(width - px(2), px(96))
            columns -= bool(self._margins) and not self.opacity_of(part(self._margins[0]))
            indent = (self.width() - heading - columns * width) / 2
        height = min((self.height() - px(growth * 46)) / 3, 0.7 * width)
        top = (self.height() + px(growth * 44) - 3 * height) / 2
        left, wide = (0, heading) if column < 0 else (heading + column * width, width)
        label = px(growth * 20)
        up, high = (top - label, label) if row < 0 else (top + row * height, height)
        return QRectF(indent + left, up, wide, high)

    def _cell(self, row: int, column: int) -> ScreenTarget:
        """It is named by its two values."""
        values = (self._labels[place].split()[-1] for place in (row, 2 + column))
        return ScreenTarget.of("cell", *values)

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        boxes = {self._cell(*cell): self.box(*cell) for cell in np.ndindex(2, 2)}
        for k in range(2):
            boxes[part(self._labels[k])] = self.box(k, 0) | self.box(k, 1)
            boxes[part(self._labels[2 + k])] = self.box(0, k) | self.box(1, k)
        if self._margins:
            boxes[part(self._margins[0])] = self.box(-1, 2) | self.box(1, 2)
            boxes[part(self._margins[1])] = self.box(2, 0) | self.box(2, 1)
        inset = px(3)  # so that a ring lies on the table's lines, and clear of its headings
        return {target: box.adjusted(inset, inset, -inset, -inset) for target, box in boxes.items()}

    def draw(self, painter: QPainter) -> None:
        growth = self._growth()
        title = self.box(-1, 0).united(self.box(-1, 1)).translated(0, -px(growth * 22))
        title.adjust(-px(44), 0, 0 if not self._margins else px(44), 0)
        write(painter, title, self._title, CENTRE, "ink", theme.font(growth, bold=True))
        large = theme.font(1.15 * growth**1.5)
        small = theme.font(0.92 * growth)
        for k in range(2):
            write(painter, self.box(k, -1), self._labels[k], CENTRE, "muted", small)
            write(painter, self.box(-1, k), self._labels[2 + k], CENTRE, "muted", small)
        for row, column in np.ndindex(2, 2):
            box = self.box(row, column)
            painter.setPen(theme.pen("border"))
            lit = (row, column) in self._lit and self.opacity_of(part("now")) > 0
            painter.setBrush(theme.colour("halo", 0.45) if lit else Qt.BrushStyle.NoBrush)
            painter.drawRect(box)
            lines = part(self._labels[row]), part(self._labels[2 + column])
            with self.fading(painter, self._cell(row, column), *lines):
                write(painter, box, self.texts[row][column], CENTRE, "ink", large)
        for axis, (name, sums) in enumerate(zip(self._margins, self.sums, strict=False)):
            heading, *cells = (self.box(2, k) if axis else self.box(k, 2) for k in (-1, 0, 1))
            with self.fading(painter, part(name)):
                write(painter, heading, name, CENTRE, "accent", small)
                for box, text in zip(cells, sums, strict=True):
                    write(painter, box, text, CENTRE, "accent", large)


class TableEditor(TableView):
    edited = Signal(int, str)  # a cell, counted along the rows, and what was typed

    def __init__(self, title: str, labels: Sequence[str], margins: Sequence[str]) -> None:
        super().__init__(title, labels, margins)
        self.cells = [styled(QLineEdit(self), "entry") for _ in range(4)]
        for place, cell in enumerate(self.cells):
            name = f"P({labels[place // 2]}, {labels[2 + place % 2]})"
            explain(cell, name, f"{name}. Type a number, or a fraction such as 1/6.")
            cell.setAlignment(CENTRE)
            cell.editingFinished.connect(partial(self._commit, place))
            cell.returnPressed.connect(cell.clearFocus, Qt.ConnectionType.QueuedConnection)

    def _commit(self, place: int) -> None:
        if (cell := self.cells[place]).isModified():
            cell.setModified(False)
            self.edited.emit(place, cell.text().strip())
        cell.setHidden(theme.look.hall)

    def show_entries(self, entries: Floats, worded: Wording) -> None:
        for cell, text in zip(self.cells, map(worded, entries.ravel()), strict=True):
            if not cell.isModified() and cell.text() != text:
                cell.setText(text)

    def rearrange(self) -> None:
        self.restyle()

    def restyle(self) -> None:
        for place, cell in enumerate(self.cells):
            box = self.box(*divmod(place, 2))
            inset = min(4, max(0, (box.height() - px(21)) / 2))
            cell.setGeometry(box.adjusted(4, inset, -4, -inset).toRect())
            cell.setHidden(theme.look.hall and not cell.hasFocus())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """In the hall, a cell is a plain number until it is clicked."""
        for cell in self.cells:
            if cell.geometry().contains(event.position().toPoint()):
                cell.show()
                cell.setFocus()
                cell.selectAll()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()
