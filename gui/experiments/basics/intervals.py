"""The line from 0 to 1, cut into outcomes, with the uniform draw that lands on one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, text_width, write
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.numbers import number
from gui.widgets.parted_canvas import PartedCanvas, part
from simulator.arrays import Floats
from simulator.basics.tables import intervals_hit
from simulator.lessons.targets import ScreenTarget


class UnitLine(NamedTuple):
    name: str  # as a part that a lesson can point at
    title: str
    colour_role: str
    outcomes: Sequence[str]
    probabilities: Floats
    draw: float | None = None

    def hit(self, draw: float) -> int:
        return int(intervals_hit(self.probabilities, np.array([draw]))[0])


def _intervals(box: QRectF, line: UnitLine) -> dict[int, QRectF]:
    """Those of the outcomes that can happen."""
    widths = line.probabilities * box.width()
    lefts = box.left() + np.cumsum(widths) - widths
    possible = np.flatnonzero(widths).tolist()
    return {k: QRectF(lefts[k], box.top(), widths[k], box.height()) for k in possible}


class IntervalView(PartedCanvas):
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

    def _growth(self) -> float:
        """In the hall, the lines and their words grow with the room."""
        room = min(self.width() / px(290), self.height() / max(len(self._shown()), 1) / px(75))
        return min(max(room, 1), 1.4) if theme.look.hall else 1

    def _shown(self) -> list[UnitLine]:
        return [line for line in self.lines if self.opacity_of(part(line.name))]

    def _has_ticks(self) -> bool:
        """In a low window, the numbers under a line give way to the next one's title."""
        return theme.look.hall or self.height() >= px(50) * len(self._shown())

    def box(self, place: int) -> QRectF:
        """Of a line among those on show."""
        growth = self._growth()
        pitch = self.height() / len(self._shown())
        height = max(px(16), min(pitch - px(40 * growth), px(56 * growth)))
        top = place * pitch + (pitch - height) / 2 + px(2)
        if not self._has_ticks():
            top = (place + 1) * pitch - height - 1
        return QRectF(px(8), top, self.width() - px(20), height)

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        boxes = {}
        for place, line in enumerate(self._shown()):
            boxes[part(line.name)] = box = self.box(place)
            for k, interval in _intervals(box, line).items():
                boxes[ScreenTarget.of("bar", line.outcomes[k])] = interval
        return boxes

    def draw(self, painter: QPainter) -> None:
        for place, line in enumerate(self._shown()):
            with self.fading(painter, part(line.name)):
                self._draw_line(painter, self.box(place), line)

    def _draw_line(self, painter: QPainter, box: QRectF, line: UnitLine) -> None:
        growth = self._growth()
        small = theme.font(0.85 * growth)
        above = QRectF(box.left(), box.top() - px(21 * growth), box.width(), px(18 * growth))
        write(painter, above, line.title, LEFT, "ink", theme.font(growth))
        hit = None if line.draw is None else line.hit(line.draw)
        for k, interval in _intervals(box, line).items():
            painter.setPen(theme.pen("card", 2))
            painter.setBrush(theme.colour(line.colour_role, 1 if k == hit else 0.2))
            painter.drawRect(interval)
            sizes = (s for s in (growth, 1) if interval.width() > s * text_width(line.outcomes[k]))
            if size := next(sizes, None):
                font = theme.font(size, bold=k == hit)
                colour_role = "card" if k == hit else "ink"
                write(painter, interval, line.outcomes[k], CENTRE, colour_role, font)
        last = -np.inf
        below = box.bottom() + px(8 * (growth - 1))
        for end in (0, *np.cumsum(line.probabilities)) if self._has_ticks() else ():
            x = box.left() + end * box.width()
            if x - last > px(30 if theme.look.hall else 40):
                last = x
                tick = QRectF(x - px(30), below, px(60), px(15 * growth))
                write(
                    painter, tick, number(end, 2 if theme.look.hall else 3), CENTRE, "muted", small
                )
        if line.draw is not None and hit is not None:
            x = box.left() + line.draw * box.width()
            painter.setPen(theme.pen("halo", 4))
            # In the hall it stops short of the outcome's name.
            foot = box.top() + 0.28 * box.height() if theme.look.hall else box.bottom() + px(2)
            painter.drawLine(QPointF(x, box.top() - px(3)), QPointF(x, foot))
            outcome = f"u = {line.draw:.4f} gives {line.outcomes[hit]}"
            if theme.look.hall:  # the filled interval says what it gives
                outcome = f"u = {line.draw:.2f}"
            write(painter, above, outcome, RIGHT, line.colour_role, theme.font(growth, bold=True))

    def describe(self, point: QPointF) -> str | None:
        for place, line in enumerate(self._shown()):
            if (box := self.box(place)).contains(point):
                draw = round((point.x() - box.left()) / box.width(), 2)
                outcome = line.outcomes[line.hit(draw)]
                probability = line.probabilities[line.hit(draw)]
                return (
                    f"u = {draw:.2f} would give {outcome}\n"
                    f"whose probability is {number(probability)}"
                )
        return None
