"""A small table of numbers, each row led by a coloured name."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, Canvas, text_width, write
from gui.widgets.copyable_numbers import Sheet


class NumberTable(Canvas):
    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__()
        self.headings = headings
        self.rows: Sequence[Sequence[str]] = ()
        self._exact: Sheet | None = None

    def show_rows(self, rows: Sequence[Sequence[str]], exact: Sheet | None = None) -> None:
        """`exact` is exported in place of the rounded text."""
        self.rows = rows
        self._exact = exact
        self.update()

    def sheet(self) -> Sheet:
        return self._exact or [list(cells) for cells in (self.headings, *self.rows)]

    def draw(self, painter: QPainter) -> None:
        lines = [self.headings, *self.rows]
        widths = [max(map(text_width, cells)) + px(10) for cells in zip(*lines, strict=True)]
        scale = self.width() / sum(widths)
        pitch = min(px(36), self.height() / len(lines))
        for row, cells in enumerate(lines):
            box = QRectF(0, row * pitch, 0, pitch)
            for column, (cell, width) in enumerate(zip(cells, widths, strict=True)):
                box = QRectF(box.right(), box.top(), width * scale, pitch)
                colour_role = "muted" if not row else "ink" if column else theme.category(row - 1)
                write(
                    painter, box, cell, CENTRE, colour_role, theme.font(min(1.1, scale), not column)
                )
            painter.setPen(theme.pen("border"))
            painter.drawLine(0, round(box.bottom()), self.width(), round(box.bottom()))
