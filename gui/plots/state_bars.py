"""Two distributions over states: one as filled bars, the other as outlines to be filled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent

from gui import theme
from gui.plots.axes import THICKNESS, OverlaidAxes
from gui.plots.pixel_map import PixelMap
from gui.theme import px
from gui.widgets.canvas import CENTRE, Canvas, write
from gui.widgets.colour_maps import draw_pattern, picture_shape
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.legend import Key, draw_keys
from gui.widgets.numbers import SteadyScale, number
from simulator.arrays import Bools, Floats
from simulator.boltzmann.exact import decode

_GRID_LINES = (0, 0.5, 1)  # as fractions of the scale
_REST_WIDTH = 32  # of the bar for all other states


class AllStates(NamedTuple):
    """The heights of every state of the units with these `names`, (2ⁿ,) in the order of `decode`.
    `heading` is that of the states' column in a table."""

    names: Sequence[str]
    filled: Floats
    outlined: Floats
    heading: str = "state"


@dataclass(frozen=True, eq=False)
class Bars:
    """`filled` and `outlined` have an entry for each of `states` (m, units). Whatever they lack of
    summing to 1 is shown as one more bar, if `others`. Each state is drawn `columns` wide.

    Where `states` may be only those that fit, `all_states` has the rest for tables and pins.
    """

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
    all_states: AllStates | None = None


class StateBars(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.bars: Bars | None = None
        self._scale = SteadyScale()
        self._top = 1.0  # of the scale
        self._axes = OverlaidAxes(self)
        self._axes.set_ticks("bottom", [])  # each state has a picture instead
        self._axes.hide()

    def room_for(self, columns: int) -> int:
        """How many states fit across, each with a legible picture."""
        return max(2, int((self.width() - px(80)) / max(px(15), px(3) * columns + px(6))))

    def set_bars(self, bars: Bars) -> None:
        self.bars = bars
        self.message = ""
        tallest = max(float(heights.max()) for heights in self._heights(bars))
        self._top = bars.top or min(1.0, self._scale.fit(tallest))
        self._place_axes()
        self.refresh()

    def set_message(self, message: str) -> None:
        self.bars = None
        self.message = message
        self._place_axes()
        self.refresh()

    def restyle(self) -> None:
        self._place_axes()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_axes()

    def _place_axes(self) -> None:
        self._axes.setVisible(self.bars is not None)
        if self.bars is not None:
            box, _, _ = self._geometry(self.bars)
            pixel_map = PixelMap(box, np.zeros(2), np.array([1, self._top]))
            levels = [fraction * self._top for fraction in _GRID_LINES]
            self._axes.set_ticks("left", [(level, number(level, 2)) for level in levels])
            below = self.height() - box.bottom() - px(2)
            self._axes.surround(pixel_map, self.bars.axis, "probability", below)

    def sheet(self) -> Sheet:
        if (bars := self.bars) is None:
            return []
        heading, states, heights = bars.axis, bars.states, (bars.filled, bars.outlined)
        if every := bars.all_states:
            heading, heights = every.heading, (every.filled, every.outlined)
            states = decode(np.arange(len(every.filled)), len(every.names)) > 0
        rows = zip(map(bars.label, states), *heights, strict=True)
        return [[heading, bars.keys[0].label, bars.keys[1].label], *map(list, rows)]

    def _heights(self, bars: Bars) -> tuple[Floats, Floats]:
        """The filled and the outlined bars' heights, with those of all other states last."""
        if not bars.others:
            return bars.filled, bars.outlined
        filled_rest = 0.0
        if bars.filled.any() or bars.outlined.sum() > 0.999:
            filled_rest = max(0.0, 1 - bars.filled.sum())
        outlined_rest = max(0.0, 1 - bars.outlined.sum())
        return np.append(bars.filled, filled_rest), np.append(bars.outlined, outlined_rest)

    def _geometry(self, bars: Bars) -> tuple[QRectF, float, float]:
        """The plot's box, the width of a state's slot, and the size of a picture's cell."""
        left = px(THICKNESS["left"])
        width = self.width() - left - px(2)
        slot = (width - (px(_REST_WIDTH) if bars.others else 0)) / len(bars.states)
        rows, columns = picture_shape(max(bars.states.shape[1], 1), bars.columns)
        cell = min((slot - px(4)) / columns, 0.24 * self.height() / rows, px(11))
        height = round(self.height() - px(28) - px(23) - cell * rows)
        return QRectF(left, px(28), width, height), slot, cell

    def draw(self, painter: QPainter) -> None:
        if (bars := self.bars) is None:
            return
        box, slot, cell = self._geometry(bars)
        draw_keys(painter, QRectF(0, 0, self.width(), px(20)), bars.keys)
        painter.setPen(theme.pen("border"))
        for fraction in _GRID_LINES:
            y = box.bottom() - fraction * box.height()
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
        bar_width = min(0.7 * slot, px(36))
        rise = -box.height() / self._top
        for k, (filled, outlined) in enumerate(zip(*self._heights(bars), strict=True)):
            width = slot if k < len(bars.states) else px(_REST_WIDTH)
            place = QRectF(box.left() + k * slot, box.top(), width, box.height())
            if k == bars.current:
                column = QRectF(place)
                column.setBottom(self.height() - px(17))
                painter.fillRect(column, theme.colour("halo", 0.3))
            bar = QRectF(place.center().x() - bar_width / 2, box.bottom(), bar_width, filled * rise)
            painter.fillRect(bar.normalized(), theme.colour(bars.keys[0].colour_role, 0.8))
            bar.setHeight(outlined * rise)
            painter.setPen(theme.pen(bars.keys[1].colour_role, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(bar.normalized())
            _draw_state(painter, bars, k, place, cell)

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


def _draw_state(painter: QPainter, bars: Bars, index: int, place: QRectF, cell: float) -> None:
    """The picture or the name of a state, under the `place` of its bars."""
    is_rest = index == len(bars.states)
    if bars.written or is_rest:
        text = "rest" if is_rest else bars.label(bars.states[index])
        line = QRectF(place.left(), place.bottom(), place.width(), px(20))
        write(painter, line, text, CENTRE, "muted", theme.font(0.88))
    elif bars.states.shape[1]:
        corner = QPointF(place.center().x() - cell * bars.columns / 2, place.bottom() + px(4))
        draw_pattern(painter, corner, cell, bars.states[index], bars.columns)
