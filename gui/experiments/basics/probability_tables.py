"""2 × 2 tables of probabilities, one of which can be typed in."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QLineEdit

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, Canvas, write
from gui.widgets.controls import explain, styled
from gui.widgets.copyable_numbers import Sheet, matrix_sheet
from gui.widgets.numbers import number
from simulator.arrays import Floats

Wording = Callable[[float], str]
Cell = tuple[int, int]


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


class TableView(Canvas):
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

    def box(self, row: int, column: int) -> QRectF:
        """−1 is the headings, and 2 the margin."""
        heading = px(62 if self._margins else 44)
        width = (self.width() - heading - 2) / (3 if self._margins else 2)
        height = min((self.height() - px(46)) / 3, 0.7 * width)
        top = (self.height() - px(44) - 3 * height) / 2 + px(44)
        left, wide = (0, heading) if column < 0 else (heading + column * width, width)
        up, high = (top - px(20), px(20)) if row < 0 else (top + row * height, height)
        return QRectF(left, up, wide, high)

    def draw(self, painter: QPainter) -> None:
        title = self.box(-1, 0).united(self.box(-1, 1)).translated(0, -px(22))
        title.adjust(-px(44), 0, 0 if not self._margins else px(44), 0)
        write(painter, title, self._title, CENTRE, "ink", theme.font(bold=True))
        large = theme.font(1.15)
        small = theme.font(0.92)
        for k in range(2):
            write(painter, self.box(k, -1), self._labels[k], CENTRE, "muted", small)
            write(painter, self.box(-1, k), self._labels[2 + k], CENTRE, "muted", small)
        for row, column in np.ndindex(2, 2):
            box = self.box(row, column)
            painter.setPen(theme.pen("border"))
            lit = (row, column) in self._lit
            painter.setBrush(theme.colour("halo", 0.45) if lit else Qt.BrushStyle.NoBrush)
            painter.drawRect(box)
            write(painter, box, self.texts[row][column], CENTRE, "ink", large)
        if self._margins and self.sums:
            write(painter, self.box(-1, 2), self._margins[0], CENTRE, "accent", small)
            write(painter, self.box(2, -1), self._margins[1], CENTRE, "accent", small)
            for k in range(2):
                write(painter, self.box(k, 2), self.sums[0][k], CENTRE, "accent", large)
                write(painter, self.box(2, k), self.sums[1][k], CENTRE, "accent", large)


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

    def show_entries(self, entries: Floats, worded: Wording) -> None:
        for cell, text in zip(self.cells, map(worded, entries.ravel()), strict=True):
            if not cell.isModified() and cell.text() != text:
                cell.setText(text)

    def restyle(self) -> None:
        for place, cell in enumerate(self.cells):
            cell.setGeometry(self.box(*divmod(place, 2)).adjusted(4, 4, -4, -4).toRect())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()
