"""A symmetric matrix for the hall, with what belongs to the biases in a column of its own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter

from gui import theme
from gui.plots.targets import Opacities, faded
from gui.theme import px
from gui.widgets.canvas import CENTRE, RIGHT, text_width, write
from gui.widgets.colour_maps import signed_colours
from simulator.arrays import Bools, Floats
from simulator.lessons.targets import ScreenTarget

MOST_UNITS = 48  # of a larger net, only the first so many are shown
BIAS = "bias"
_MOST_NAMED = 8
_GAP = 0.25  # before the biases, in cells
_PALE = 0.55  # the strength of the colours under numbers
_SIGNED = 0.12  # of the scale; a larger entry without a number has a + or a −


def targets_of(names: Sequence[str], j: int, i: int) -> list[ScreenTarget]:
    """All that the entry in row j and column i is part of. The biases' column is the last."""
    if i == len(names):
        return [ScreenTarget("cell", (names[j], BIAS)), ScreenTarget.of("part", "biases")]
    cell = ScreenTarget("cell", (names[j], names[i]))
    if i == j:
        return [cell, ScreenTarget.of("part", "diagonal")]
    return [cell, ScreenTarget.of("edge", names[j], names[i]), ScreenTarget.of("part", "weights")]


@dataclass(frozen=True)
class HallMatrix:
    """It fills the top of `room`, names and all. A `triangle` has each pair only once."""

    room: QRectF
    names: Sequence[str]
    triangle: bool = False

    @cached_property
    def _cell(self) -> QRectF:
        """The first one."""
        count = len(self.names)
        beside = self._name_width + px(5) if count <= _MOST_NAMED else 0
        columns = count + (not self.triangle) + _GAP
        width = min((self.room.width() - beside - px(6)) / columns, px(84))
        height = min((self.room.height() - px(22)) / count, width, px(72))
        width = min(width, 1.7 * height)
        left = self.room.center().x() + (beside - width * columns) / 2
        return QRectF(left, self.room.top() + px(20), max(width, 1), max(height, 1))

    @cached_property
    def _name_width(self) -> float:
        return min(max(map(text_width, self.names)), self.room.width() / 4)

    @property
    def box(self) -> QRectF:
        return self._cell.united(self.cell_box(len(self.names) - 1, len(self.names)))

    def cell_box(self, j: int, i: int) -> QRectF:
        across = i - self.triangle + _GAP * (i == len(self.names))
        return self._cell.translated(across * self._cell.width(), j * self._cell.height())

    def entries(self) -> Iterator[tuple[int, int]]:
        count = len(self.names)
        for j in range(count):
            yield from ((j, i) for i in range(j + 1 if self.triangle else 0, count + 1))

    def targets(self, j: int, i: int) -> list[ScreenTarget]:
        targets = targets_of(self.names, j, i)
        if self.triangle:  # the entry stands for its mirror image too, or for the diagonal's
            row = j if i == len(self.names) else i
            targets.append(ScreenTarget("cell", (self.names[row], self.names[j])))
        return targets

    def boxes_of(self, target: ScreenTarget) -> list[QRectF]:
        if target.kind not in ("cell", "edge", "part"):
            return []
        return [self.cell_box(*at) for at in self.entries() if target in self.targets(*at)]

    def entry_at(self, point: QPointF) -> tuple[int, int] | None:
        return next((at for at in self.entries() if self.cell_box(*at).contains(point)), None)

    def font_for(self, texts: Sequence[str]) -> QFont | None:
        """The largest in which each of `texts` fits a cell."""
        for size in (1.6, 1.3, 1):
            font = theme.font(size)
            fits = max(text_width(text, font) for text in texts) <= self._cell.width() - 2
            if fits and px(14 * size) <= self._cell.height():
                return font
        return None

    def draw(
        self,
        painter: QPainter,
        values: Floats,
        limit: float,
        opacities: Opacities,
        written: Callable[[float], str] | None,
        present: Bools | None = None,
    ) -> bool:
        """`values` and `present` are (n, n + 1). Returns whether the numbers are `written`."""
        entries = [at for at in self.entries() if present is None or present[at]]
        texts = {at: written(float(values[at])) for at in entries} if written else {}
        font = self.font_for([*texts.values()]) if texts else None
        colours = signed_colours((values / limit).clip(-1, 1) * (_PALE if font else 1), 0.8)
        for at in entries:
            box = self.cell_box(*at)
            opacity = min(opacities.get(t, 1) for t in self.targets(*at)) if opacities else 1
            with faded(painter, opacity):
                painter.fillRect(box, QColor.fromRgb(int(colours[at])))
                if font:
                    write(painter, box, texts[at], CENTRE, "ink" if values[at] else "muted", font)
                else:
                    _draw_sign(painter, box, values[at] / limit)
        self.draw_grid(painter, entries)
        return font is not None

    def draw_grid(self, painter: QPainter, entries: Sequence[tuple[int, int]]) -> None:
        """The outlines of `entries`, and the names of the rows and columns."""
        painter.setPen(theme.pen("border", 0.5))
        painter.setBrush(QColor(0, 0, 0, 0))
        painter.drawRects([self.cell_box(*at) for at in entries])
        count = len(self.names)
        cell = self._cell
        above = self.cell_box(0, count).translated(0, -px(19))
        above.setHeight(px(18))
        spill = max(0, text_width(BIAS) - above.width())
        above.adjust(-spill * (count > _MOST_NAMED), 0, spill * (count <= _MOST_NAMED), 0)
        if above.right() <= self.room.right() + px(4):
            write(painter, above, BIAS, CENTRE, "muted")
        widest = max(map(text_width, self.names))
        if count > _MOST_NAMED or widest > self._name_width or cell.height() < px(12):
            return
        for k, name in enumerate(self.names):
            top = cell.top() + k * cell.height()
            beside = QRectF(cell.left() - widest - px(5), top, widest, cell.height())
            write(painter, beside, name, RIGHT, "muted")
            if k >= self.triangle and widest <= cell.width():
                over = QRectF(self.cell_box(0, k).left(), above.top(), cell.width(), px(18))
                write(painter, over, name, CENTRE, "muted")


def with_bias_column(matrix: Floats) -> Floats:
    """(n, n + 1): the diagonal is moved to the last column, and leaves zeros."""
    return np.column_stack([matrix * ~np.eye(len(matrix), dtype=bool), matrix.diagonal()])


def _draw_sign(painter: QPainter, box: QRectF, fraction: float) -> None:
    """Blue and orange are one shade in grey."""
    reach = min(box.width(), box.height()) / 4
    if abs(fraction) < _SIGNED or reach < px(2):
        return
    x, y = box.center().x(), box.center().y()
    painter.setPen(theme.pen("card" if abs(fraction) > 0.6 else "ink", 1.1))
    painter.drawLine(QLineF(x - reach, y, x + reach, y))
    if fraction > 0:
        painter.drawLine(QLineF(x, y - reach, x, y + reach))
