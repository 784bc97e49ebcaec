"""Two distributions over states: one as filled bars, the other as outlines to be filled."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QResizeEvent

from gui import theme
from gui.plots.axes import THICKNESS, OverlaidAxes
from gui.plots.comparison import PINNED_OPACITY, RunLabels, run_labels, twin_colour
from gui.plots.pixel_map import PixelMap
from gui.plots.targets import NOW, Opacities, faded, state_target
from gui.theme import px
from gui.widgets.canvas import CENTRE, Canvas, write
from gui.widgets.colour_maps import draw_pattern, picture_shape
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.legend import Key, draw_key_lines, key_boxes, key_lines, wrapped
from gui.widgets.numbers import SteadyScale, number
from gui.widgets.pointing import shape_of_box
from simulator.arrays import Bools, Floats
from simulator.boltzmann.exact import decode, encode
from simulator.lessons.targets import ScreenTarget
from simulator.runs.results import PinnedBars
from simulator.runs.run_facts import RunFacts

_GRID_LINES = (0, 0.5, 1)  # as fractions of the scale
_REST_WIDTH = 32  # of the bar for all other states
_REST = ScreenTarget.of("bar", "rest")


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


def _histogram_of(bars: Bars) -> PinnedBars:
    """All the states that `bars` knows of."""
    if every := bars.all_states:
        states = np.arange(len(every.filled))
        return PinnedBars("", tuple(every.names), states, every.filled, every.outlined)
    states, order = np.unique(encode(bars.states), return_index=True)
    names = ("",) * bars.states.shape[1]
    return PinnedBars("", names, states, bars.filled[order], bars.outlined[order])


class _Series(NamedTuple):
    """One run's heights for some states. NaN stands for a state that it knows nothing of."""

    key: Key
    filled: Floats
    outlined: Floats


class StateBars(Canvas):
    """Beside each state's bar go those of a twin and of a pinned run, if they have its units.

    A state is the target `bar 110`, and a series is `curve` with the words of its key.
    """

    def __init__(self) -> None:
        super().__init__()
        self.bars: Bars | None = None
        self.pinned: PinnedBars | None = None
        self._twin: PinnedBars | None = None
        self._twin_remarks: Sequence[Key] = ()
        self._run: RunFacts | None = None
        self._twin_run: RunFacts | None = None
        self._series: list[_Series] = []  # as drawn: with all other states last
        self._keys: list[Sequence[Key]] = []  # in groups that each begin a line
        self._opacities: Opacities = {}
        self._scale = SteadyScale()
        self._top = 1.0  # of the scale
        self._axes = OverlaidAxes(self)
        self._axes.set_ticks("bottom", [])  # each state has a picture instead
        self._axes.hide()

    def room_for(self, columns: int) -> int:
        """How many states fit across, each with a legible picture."""
        cell = px(5 if theme.look.hall else 3)
        return max(2, int((self.width() - px(80)) / max(px(15), cell * columns + px(6))))

    def set_bars(self, bars: Bars) -> None:
        self.bars = bars
        self.message = ""
        series, absent = self._compared(bars, bars.states, bars.filled, bars.outlined)
        self._series = [_with_rest(each) if bars.others else each for each in series]
        self._keys = [bars.keys]
        label, twin, _ = self._labels()
        if label:
            filled, outlined, *remarks = bars.keys
            self._keys = [
                [*(each.key for each in series), *absent],
                [
                    Key(f"filled: {filled.label}", "muted", name=filled.target.names[0]),
                    outlined,
                    *(key._replace(label=f"{label}: {key.label}") for key in remarks),
                    *(key._replace(label=f"{twin}: {key.label}") for key in self._twin_remarks),
                ],
            ]
            if theme.look.hall:
                self._keys = [[*self._keys[0], outlined]]
        tallest = float(np.nanmax([[each.filled, each.outlined] for each in self._series]))
        if len(series) > 1 and tallest < 0.4 * self._scale.top:
            self._scale = SteadyScale()  # thin bars are hard to compare if they are short too
        fits = bars.top is not None and (tallest <= bars.top or len(series) == 1)
        if bars.top and fits:
            self._top = bars.top
        elif not theme.look.hall or tallest < 0.1:
            self._top = min(1.0, self._scale.fit(tallest))
        elif not 0.75 * self._top <= tallest <= self._top:  # the back row needs all the height
            self._top = min(1.0, math.ceil(10.5 * tallest) / 10)
        self._place_axes()
        self.refresh()

    def set_message(self, message: str) -> None:
        self.bars = None
        self.message = message
        self._place_axes()
        self.refresh()

    def show_run(self, run: RunFacts) -> None:
        """Say which run the next bars are of, for the labels of pins and twins."""
        self._run = run

    def show_twin(self, other: "StateBars | None", run: RunFacts | None) -> None:
        """Show the twin's bars as well, with the next bars of this one."""
        self._twin = _histogram_of(other.bars) if other and other.bars else None
        self._twin_remarks = other.bars.keys[2:] if other and other.bars else ()
        self._twin_run = run

    def pin(self) -> int:
        """Keep a pale copy of the histogram; returns how many that is."""
        self.pinned = _histogram_of(self.bars)._replace(run=self._run) if self.bars else None
        return int(self.pinned is not None)

    def show_pinned(self, pinned: PinnedBars) -> None:
        self.pinned = pinned

    def unpin(self) -> None:
        self.pinned = None

    def _labels(self) -> RunLabels:
        pinned = self.pinned
        return run_labels(self._run, self._twin_run, bool(pinned), pinned.run if pinned else None)

    def _compared(
        self, bars: Bars, states: Bools, filled: Floats, outlined: Floats
    ) -> tuple[list[_Series], list[Key]]:
        """Each run's heights for `states`, and a remark on each run that has other units."""
        labels = self._labels()
        colour_role = bars.keys[0].colour_role
        series = [_Series(Key(labels.own, colour_role, "bar"), filled, outlined)]
        absent = []
        pale = 0.4 if theme.look.hall else PINNED_OPACITY
        for other, key in (
            (self._twin, Key(labels.twin, twin_colour([colour_role]), "bar", name="twin")),
            (self.pinned, Key(labels.pinned, colour_role, "bar", pale, "pinned")),
        ):
            if other and other.names == _histogram_of(bars).names:
                wanted = encode(states)
                places = np.searchsorted(other.states, wanted).clip(max=len(other.states) - 1)
                unknown = np.where(other.states[places] == wanted, 0, np.nan)
                heights = other.filled[places] + unknown, other.outlined[places] + unknown
                series.append(_Series(key, *heights))
            elif other:
                absent.append(Key(f"{key.label} has other neurons", "muted"))
        return series, absent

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
        header: list[object] = [heading]
        columns: list[Iterable[object]] = [map(bars.label, states)]
        for each in self._compared(bars, states, *heights)[0]:
            header += _names_of(bars, each)
            for values in (each.filled, each.outlined):
                columns.append(["" if math.isnan(value) else value for value in values.tolist()])
        return [header, *map(list, zip(*columns, strict=True))]

    def _key_lines(self) -> Sequence[Sequence[Key]]:
        if len(self._keys) == 1:
            return key_lines(self._keys[0], self.width())
        return [*wrapped(self._keys[0], self.width()), self._keys[1]]

    def _geometry(self, bars: Bars) -> tuple[QRectF, float, float]:
        """The plot's box, the width of a state's slot, and the size of a picture's cell."""
        left = px(THICKNESS["left"])
        top = px(32 if theme.look.hall else 28) + px(20) * (len(self._key_lines()) - 1)
        width = self.width() - left - px(2)
        slot = (width - (px(_REST_WIDTH) if bars.others else 0)) / len(bars.states)
        rows, columns = picture_shape(max(bars.states.shape[1], 1), bars.columns)
        largest, gap = (16, 8) if theme.look.hall else (11, 4)
        cell = min((slot - px(gap)) / columns, 0.24 * self.height() / rows, px(largest))
        names = px(18) if bars.written and theme.look.hall else cell * rows
        height = round(self.height() - top - px(23 + 4 * theme.look.hall) - names)
        return QRectF(left, top, width, height), slot, cell

    def draw(self, painter: QPainter) -> None:
        if (bars := self.bars) is None:
            return
        box, slot, cell = self._geometry(bars)
        draw_key_lines(painter, self.width(), self._key_lines(), self._opacities)
        painter.setPen(theme.pen("border"))
        for fraction in _GRID_LINES:
            y = box.bottom() - fraction * box.height()
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
        for k, place in enumerate(_places(bars, box, slot)):
            if k == bars.current:
                column = QRectF(place)
                column.setBottom(self._foot())
                painter.fillRect(column, theme.colour("halo", 0.3 * self._opacities.get(NOW, 1)))
            opacity = self._opacities.get(_target_of(bars, k), 1) if self._opacities else 1
            with faded(painter, opacity):
                self._draw_bars(painter, bars, k, place, slot)
            with faded(painter, opacity or 1):  # a hidden bar leaves its state to be asked about
                _draw_state(painter, bars, k, place, cell)

    def _foot(self) -> float:
        """The bottom of the states' pictures."""
        return self.height() - px(20 if theme.look.hall else 17)

    def fade(self, opacities: Opacities) -> None:
        self._opacities = opacities
        self.update()

    def _boxes(self, bars: Bars) -> list[tuple[ScreenTarget, QRectF]]:
        box, slot, _ = self._geometry(bars)
        boxes = [(key.target, place) for key, place in key_boxes(self.width(), self._key_lines())]
        for k, place in enumerate(_places(bars, box, slot)):
            tallest = np.nanmax([(each.filled[k], each.outlined[k]) for each in self._series])
            place.setTop(box.bottom() - min(tallest / self._top, 1) * box.height() - px(6))
            place.setBottom(self._foot())
            boxes.append((_target_of(bars, k), place))
        return boxes

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        """A series is pointed at by its key."""
        if self.bars is None or target.kind not in ("bar", "curve"):
            return None
        box = dict(self._boxes(self.bars)).get(target)
        return None if box is None else shape_of_box(box)

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        boxes = self._boxes(self.bars) if self.bars else ()
        return next((target for target, box in boxes if box.contains(point)), None)

    def _draw_bars(
        self, painter: QPainter, bars: Bars, index: int, place: QRectF, slot: float
    ) -> None:
        """One state's bars, a run after the other."""
        count = len(self._series)
        widest = px(60 if theme.look.hall else 36)
        width = min(0.7 * slot if count == 1 else 0.8 * min(slot, place.width()) / count, widest)
        filled_opacity, outline_opacity = (self._opacities.get(k.target, 1) for k in bars.keys[:2])
        rise = -place.height() / self._top
        for k, (key, filled, outlined) in enumerate(self._series):
            if math.isnan(filled[index]):
                continue
            left = place.center().x() + (k - count / 2) * width
            bar = QRectF(left, place.bottom(), width, filled[index] * rise)
            run = self._opacities.get(key.target, 1)
            solid = 0.55 if theme.look.hall and count == 1 else 0.8  # the outline must show on it
            colour = theme.colour(key.colour_role, min(solid, key.opacity) * filled_opacity * run)
            painter.fillRect(bar.normalized(), colour)
            bar.setHeight(outlined[index] * rise)
            thickness = 1.5 if count == 1 else 1
            opacity = key.opacity * outline_opacity * run
            painter.setPen(theme.pen(bars.keys[1].colour_role, thickness, opacity))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(bar.normalized())

    def describe(self, point: QPointF) -> str | None:
        if (bars := self.bars) is None:
            return None
        box, slot, _ = self._geometry(bars)
        if not box.left() <= point.x() < box.right() or point.y() < box.top():
            return None
        k = min(int((point.x() - box.left()) / slot), len(self._series[0].filled) - 1)
        lines = [bars.label(bars.states[k]) if k < len(bars.states) else "All other states"]
        for each in self._series:
            values = zip(_names_of(bars, each), (each.filled[k], each.outlined[k]), strict=True)
            lines += (f"{name}: {number(value)}" for name, value in values if math.isfinite(value))
        return "\n".join(lines)


def _places(bars: Bars, box: QRectF, slot: float) -> list[QRectF]:
    """Of each state's bars, and of any for the rest."""
    widths = [slot] * len(bars.states) + [px(_REST_WIDTH)] * bars.others
    return [QRectF(box.left() + k * slot, box.top(), w, box.height()) for k, w in enumerate(widths)]


def _target_of(bars: Bars, index: int) -> ScreenTarget:
    return state_target(bars.states[index]) if index < len(bars.states) else _REST


def _names_of(bars: Bars, series: _Series) -> list[str]:
    """What a run's filled and outlined heights are called."""
    run = f" ({series.key.label})" if series.key.label else ""
    return [key.label + run for key in bars.keys[:2]]


def _with_rest(series: _Series) -> _Series:
    """With the heights of all other states last."""
    key, filled, outlined = series
    filled_rest = 0.0
    if filled.any() or outlined.sum() > 0.999:
        filled_rest = max(0.0, 1 - np.nansum(filled))
    outlined_rest = max(0.0, 1 - np.nansum(outlined))
    return _Series(key, np.append(filled, filled_rest), np.append(outlined, outlined_rest))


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
