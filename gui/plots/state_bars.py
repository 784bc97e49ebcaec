"""Two distributions over states: one as filled bars, the other as outlines to be filled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, RIGHT, Canvas, write
from gui.widgets.legend import Key, draw_keys
from gui.widgets.numbers import SteadyScale, number
from gui.widgets.pixels import draw_pattern, picture_shape
from gui.widgets.sheets import Sheet
from simulator.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Bars:
    """`filled` and `outlined` have an entry for each of `states` (m, units). Whatever they lack of
    summing to 1 is shown as one more bar, if `others`. Each state is drawn `columns` wide."""

    states: Bools
    filled: Floats
    outlined: Floats
    others: bool
    columns: int
    keys: Sequence[Key]  # filled, outlined, then any remarks
    axis: str
    label: Callable[[Bools], str]
    current: int | None = None
    top: float | None = None  # of the scale; by default it follows the bars
    written: bool = False  # each state is shown as its label instead


class StateBars(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.bars: Bars | None = None
        self._scale = SteadyScale()

    def room_for(self, columns: int) -> int:
        """How many states fit across, each with a legible picture."""
        return max(2, int((self.width() - px(80)) / max(px(15), px(3) * columns + px(6))))

    def set_bars(self, bars: Bars) -> None:
        self.bars = bars
        self.message = ""
        self.refresh()

    def set_message(self, message: str) -> None:
        self.bars = None
        self.message = message
        self.refresh()

    def sheet(self) -> Sheet:
        if (bars := self.bars) is None:
            return []
        rows = zip(map(bars.label, bars.states), bars.filled, bars.outlined, strict=True)
        return [[bars.axis, bars.keys[0].label, bars.keys[1].label], *map(list, rows)]

    def _heights(self, bars: Bars) -> tuple[Floats, Floats]:
        if not bars.others:
            return bars.filled, bars.outlined
        rest = (
            max(0.0, 1 - bars.filled.sum())
            if bars.filled.any() or bars.outlined.sum() > 0.999
            else 0
        )
        return np.append(bars.filled, rest), np.append(
            bars.outlined, max(0.0, 1 - bars.outlined.sum())
        )

    def _geometry(self, bars: Bars) -> tuple[QRectF, float, float]:
        """The plot's box, the width of a state's slot, and the size of a picture's cell."""
        width = self.width() - px(48)
        slot = (width - px(32) * bars.others) / len(bars.states)
        rows, columns = picture_shape(max(bars.states.shape[1], 1), bars.columns)
        cell = min((slot - px(4)) / columns, 0.24 * self.height() / rows, px(11))
        height = self.height() - px(28) - px(23) - cell * rows
        return QRectF(px(46), px(28), width, height), slot, cell

    def draw(self, painter: QPainter) -> None:
        if (bars := self.bars) is None:
            return
        (box, slot, cell) = self._geometry(bars)
        small = theme.font(0.88)
        filled, outlined = self._heights(bars)
        top = bars.top or min(1.0, self._scale.fit(float(max(filled.max(), outlined.max()))))
        draw_keys(painter, QRectF(0, 0, self.width(), px(20)), bars.keys)
        for share in (0, 0.5, 1):
            y = box.bottom() - share * box.height()
            painter.setPen(theme.pen("border"))
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
            write(
                painter,
                QRectF(0, y - 10, px(42), 20),
                number(share * top, 2),
                RIGHT,
                "muted",
                small,
            )
        for k, (fill, outline) in enumerate(zip(filled, outlined, strict=True)):
            left = box.left() + k * slot
            named = k < len(bars.states)
            width = slot if named else px(32)
            bar = min(0.7 * slot, px(36))
            middle = left + width / 2
            if k == bars.current:
                column = QRectF(left, box.top(), width, self.height() - box.top() - px(17))
                painter.fillRect(column, theme.colour("halo", 0.3))
            rise = -box.height() / top
            painter.fillRect(
                QRectF(middle - bar / 2, box.bottom(), bar, fill * rise).normalized(),
                theme.colour(bars.keys[0].colour_role, 0.8),
            )
            painter.setPen(theme.pen(bars.keys[1].colour_role, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(
                QRectF(middle - bar / 2, box.bottom(), bar, outline * rise).normalized()
            )
            if bars.written or not named:
                text = bars.label(bars.states[k]) if named else "rest"
                write(
                    painter, QRectF(left, box.bottom(), width, px(20)), text, CENTRE, "muted", small
                )
            elif bars.states.shape[1]:
                corner = QPointF(middle - cell * bars.columns / 2, box.bottom() + px(4))
                draw_pattern(painter, corner, cell, bars.states[k], bars.columns)
        caption = QRectF(box.left(), self.height() - px(17), box.width(), px(17))
        write(painter, caption, bars.axis, CENTRE, "muted", small)
        painter.translate(px(7), box.center().y())
        painter.rotate(-90)
        write(painter, QRectF(-100, -10, 200, 20), "probability", CENTRE, "muted", small)

    def describe(self, point: QPointF) -> str | None:
        if (bars := self.bars) is None:
            return None
        box, slot, _ = self._geometry(bars)
        filled, outlined = self._heights(bars)
        if not box.left() <= point.x() < box.right() or point.y() < box.top():
            return None
        k = min(int((point.x() - box.left()) / slot), len(filled) - 1)
        name = bars.label(bars.states[k]) if k < len(bars.states) else "All other states"
        return (
            f"{name}\n{bars.keys[0].label}: {number(filled[k])}\n"
            f"{bars.keys[1].label}: {number(outlined[k])}"
        )
