"""The line from 0 to 1, cut into outcomes, with the uniform draw that lands on one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, Canvas, text_width, write
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.numbers import number
from simulator.arrays import Floats
from simulator.basics.tables import intervals_hit


class UnitLine(NamedTuple):
    title: str
    colour_role: str
    outcomes: Sequence[str]
    probabilities: Floats
    draw: float | None = None

    def hit(self, draw: float) -> int:
        return int(intervals_hit(self.probabilities, np.array([draw]))[0])


class IntervalView(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[UnitLine] = ()
        self.setAccessibleName("Where each uniform draw lands")

    def show_lines(self, lines: Sequence[UnitLine]) -> None:
        self.lines = lines
        self.refresh()

    def sheet(self) -> Sheet:
        rows: Sheet = [
            [line.title, outcome, probability, "" if line.draw is None else line.draw]
            for line in self.lines
            for outcome, probability in zip(line.outcomes, line.probabilities.tolist(), strict=True)
        ]
        return [["line", "outcome", "probability", "draw u"], *rows]

    def box(self, place: int) -> QRectF:
        pitch = self.height() / len(self.lines)
        height = max(px(16), min(pitch - px(40), px(56)))
        top = place * pitch + (pitch - height) / 2 + px(2)
        return QRectF(px(8), top, self.width() - px(20), height)

    def draw(self, painter: QPainter) -> None:
        for place, line in enumerate(self.lines):
            self._draw_line(painter, self.box(place), line)

    def _draw_line(self, painter: QPainter, box: QRectF, line: UnitLine) -> None:
        small = theme.font(0.85)
        above = QRectF(box.left(), box.top() - px(21), box.width(), px(18))
        write(painter, above, line.title, LEFT, "ink")
        hit = None if line.draw is None else line.hit(line.draw)
        ends = np.cumsum(line.probabilities)
        for k in np.flatnonzero(line.probabilities).tolist():
            width = line.probabilities[k] * box.width()
            part = QRectF(
                box.left() + ends[k] * box.width() - width, box.top(), width, box.height()
            )
            painter.setPen(theme.pen("card", 2))
            painter.setBrush(theme.colour(line.colour_role, 1 if k == hit else 0.2))
            painter.drawRect(part)
            if width > text_width(line.outcomes[k]):
                font = theme.font(bold=k == hit)
                write(painter, part, line.outcomes[k], CENTRE, "card" if k == hit else "ink", font)
        last = -np.inf
        for end in (0, *ends):
            x = box.left() + end * box.width()
            if x - last > px(40):
                last = x
                tick = QRectF(x - px(30), box.bottom(), px(60), px(15))
                write(painter, tick, number(end, 3), CENTRE, "muted", small)
        if line.draw is not None and hit is not None:
            x = box.left() + line.draw * box.width()
            painter.setPen(theme.pen("halo", 4))
            painter.drawLine(QPointF(x, box.top() - px(3)), QPointF(x, box.bottom() + px(2)))
            outcome = f"u = {line.draw:.4f} gives {line.outcomes[hit]}"
            write(painter, above, outcome, RIGHT, line.colour_role, theme.font(bold=True))

    def describe(self, point: QPointF) -> str | None:
        for place, line in enumerate(self.lines):
            if (box := self.box(place)).contains(point):
                draw = round((point.x() - box.left()) / box.width(), 2)
                outcome = line.outcomes[line.hit(draw)]
                probability = line.probabilities[line.hit(draw)]
                return (
                    f"u = {draw:.2f} would give {outcome}\n"
                    f"whose probability is {number(probability)}"
                )
        return None
