"""The energy of each visible state, with the phases pulling it down and pushing it up."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QResizeEvent

from gui import theme
from gui.experiments.learning.curves import unaffordable
from gui.experiments.learning.pattern_labels import pattern_label
from gui.plots.axes import THICKNESS, OverlaidAxes
from gui.plots.pixel_map import PixelMap
from gui.plots.targets import Opacities, faded, opacity_of, state_target
from gui.theme import px
from gui.widgets.canvas import Canvas
from gui.widgets.colour_maps import draw_pattern, picture_shape
from gui.widgets.copyable_numbers import Sheet, columns_sheet
from gui.widgets.legend import Key, draw_key_lines, key_boxes
from gui.widgets.numbers import number, round_up
from gui.widgets.pointing import shape_of_box
from simulator.arrays import Floats, Ints
from simulator.boltzmann.exact import ExactFit, decode
from simulator.experiments.learning.landscape import forces_of, free_energies
from simulator.experiments.learning.snapshot import LearningSnapshot
from simulator.lessons.targets import ScreenTarget

_LONGEST_ARROW = 0.27  # of the plot's height, which leaves as much room above and below the levels


class Levels(NamedTuple):
    """For the visible states numbered `codes`: F when the phases were measured, their forces (NaN
    before that phase), and F after the update (NaN before it)."""

    codes: Ints
    before: Floats
    down: Floats
    up: Floats
    after: Floats

    @property
    def now(self) -> Floats:
        return np.where(np.isnan(self.after), self.before, self.after)


def levels_of(snapshot: LearningSnapshot, fit: ExactFit, codes: Ints) -> Levels:
    forces = forces_of(snapshot.learner, fit)
    missing = np.full(len(codes), np.nan)
    return Levels(
        codes,
        free_energies(fit.network, fit.temperature, codes),
        missing if forces.down is None else forces.down[codes],
        missing if forces.up is None else forces.up[codes],
        free_energies(snapshot.network, fit.temperature, codes) if snapshot.updated else missing,
    )


class LandscapeView(Canvas):
    """A state is the target `bar 110`; the arrows are `curve data` and `curve dreams`, and the old
    levels `curve before`."""

    def __init__(self) -> None:
        super().__init__()
        self.snapshot: LearningSnapshot | None = None
        self.levels: Levels | None = None
        self._span = (0.0, 0.0)  # of the levels' part of the axis
        self._columns = 1
        self._opacities: Opacities = {}
        self._axes = OverlaidAxes(self)
        self._axes.set_ticks("bottom", [])  # each state has a picture instead
        self._axes.hide()

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        self.snapshot = snapshot
        fit = snapshot.exact_before
        self.message = "" if fit else unaffordable(snapshot)
        self.levels = levels_of(snapshot, fit, self._states_to_show(snapshot, fit)) if fit else None
        self._axes.setVisible(self.levels is not None)
        if self.levels:
            self._fit_span(np.append(self.levels.before, self.levels.now))
            total = 1 << snapshot.network.visible
            axis = "visible state"
            if len(self.levels.codes) < total:
                axis = "data, then dreams"
                if not theme.look.hall:
                    axis = f"the data, then the likeliest of {total:,} states"
            name = "free energy" if snapshot.parameters.hidden else "energy"
            pixel_map, _, _ = self._geometry(self.levels)
            self._axes.surround(
                pixel_map, axis, name, self.height() - pixel_map.box.bottom() - px(2)
            )
        self.refresh()

    def restyle(self) -> None:
        if self.snapshot:
            self.show_snapshot(self.snapshot)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def _states_to_show(self, snapshot: LearningSnapshot, fit: ExactFit) -> Ints:
        """All of them if they fit. Otherwise the data's commonest, then the model's."""
        width = snapshot.network.visible
        room = self.width() - px(THICKNESS["left"]) - px(2)
        self._columns = snapshot.task.columns
        if width <= 4 or (width <= 6 and self._columns == width and room >= px(8) << width):
            self._columns = width if room >= (px(4) * width + px(6)) << width else 1
            return np.arange(1 << width)
        narrowest = px(36 if theme.look.hall else 15)
        count = max(2, room // max(narrowest, px(3) * self._columns + px(6)))
        if count >= 1 << width:
            return np.arange(1 << width)
        shares = fit.data_probabilities
        wanted = np.flatnonzero(shares)
        wanted = wanted[np.argsort(-shares[wanted], kind="stable")[: 2 * count // 3]]
        dreams = fit.visible_probabilities.copy()
        dreams[wanted] = -1
        rest = count - len(wanted)
        return np.append(wanted, np.sort(np.argpartition(-dreams, rest)[:rest]))

    def _fit_span(self, energies: Floats) -> None:
        """Keep the scale until the levels leave it or fill little of it, so that they can be seen
        to move."""
        assert self.snapshot
        low = float(energies.min())
        high = float(energies.max())
        spread = max(high - low, self.snapshot.parameters.temperature)
        bottom, top = self._span
        if not (bottom <= low and high <= top and spread > 0.4 * (top - bottom) > 0):
            step = round_up(spread / 6)
            middle = step * round((low + high) / 2 / step)
            reach = step * np.ceil(spread / 2 / step + 0.5)
            self._span = middle - reach, middle + reach

    def _geometry(self, levels: Levels) -> tuple[PixelMap, float, float]:
        """The plot's map, the width of a state's slot, and the size of a picture's cell."""
        assert self.snapshot
        left = px(THICKNESS["left"])
        width = self.width() - left - px(2)
        slot = width / len(levels.codes)
        rows, columns = picture_shape(self.snapshot.network.visible, self._columns)
        gap, largest, above, taken = (8, 16, 28, 55) if theme.look.hall else (3, 11, 24, 47)
        cell = max(min((slot - px(gap)) / columns, 0.17 * self.height() / rows, px(largest)), 1)
        box = QRectF(left, px(above), width, max(round(self.height() - px(taken) - cell * rows), 1))
        bottom, top = self._span
        margin = (top - bottom) * 0.8 * _LONGEST_ARROW / (1 - 1.6 * _LONGEST_ARROW)
        return (
            PixelMap(box, np.array([0, bottom - margin]), np.array([1, top + margin])),
            slot,
            cell,
        )

    def _keys(self) -> list[Key]:
        keys = [
            Key("↓ data pulls", "clamped", name="data"),
            Key("↑ dreams push", "free", name="dreams"),
            Key("before Δw", "faint", "line", name="before"),
        ]
        return keys if self.snapshot and self.snapshot.updated else keys[:2]

    def fade(self, opacities: Opacities) -> None:
        self._opacities = opacities
        self.update()

    def _boxes(self) -> dict[ScreenTarget, QRectF]:
        if (levels := self.levels) is None or self.snapshot is None:
            return {}
        (box, _, _), slot, _ = self._geometry(levels)
        boxes = {key.target: place for key, place in key_boxes(self.width(), [self._keys()])}
        height = self.height() - box.top() - px(20)
        for k, on in enumerate(decode(levels.codes, self.snapshot.network.visible)):
            boxes[state_target(on)] = QRectF(box.left() + k * slot, box.top(), slot, height)
        return boxes

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        box = self._boxes().get(target)
        return None if box is None else shape_of_box(box)

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        return next((target for target, box in self._boxes().items() if box.contains(point)), None)

    def draw(self, painter: QPainter) -> None:
        if (levels := self.levels) is None or self.snapshot is None:
            return
        draw_key_lines(painter, self.width(), [self._keys()], self._opacities)
        pull, push, past = (
            opacity_of(self._opacities, "curve", [name]) for name in ("data", "dreams", "before")
        )
        pixel_map, slot, cell = self._geometry(levels)
        box = pixel_map.box
        across = (np.arange(len(levels.codes)) + 0.5) / len(levels.codes)
        before, now = (
            pixel_map.to_screen(np.column_stack([across, energies])).tolist()
            for energies in (levels.before, levels.now)
        )
        forces = np.nan_to_num([levels.down, levels.up])
        assert self.snapshot.exact_before
        strongest = max(forces.max(), self.snapshot.exact_before.data_probabilities.max())
        down, up = (forces / strongest * _LONGEST_ARROW * box.height()).tolist()
        half = min(0.4 * slot, px(40 if theme.look.hall else 22))
        head = min(half, px(10 if theme.look.hall else 5))
        for k, on in enumerate(decode(levels.codes, self.snapshot.network.visible)):
            x, y = now[k]
            own = self._opacities.get(state_target(on), 1) if self._opacities else 1
            old = theme.pen("faint", 2, own * past, dashed=theme.look.hall)
            for height, pen in ((before[k][1], old), (y, theme.pen("ink", 2.4, own))):
                painter.setPen(pen)
                painter.drawLine(QLineF(x - half, height, x + half, height))
            with faded(painter, own * pull):
                _draw_arrow(painter, x, y + 1, min(down[k], box.bottom() - y), head, "clamped")
            with faded(painter, own * push):
                _draw_arrow(painter, x, y - 1, -min(up[k], y - box.top()), head, "free")
            corner = QPointF(x - cell * self._columns / 2, box.bottom() + px(4))
            draw_pattern(painter, corner, cell, on, self._columns)

    def describe(self, point: QPointF) -> str | None:
        if (levels := self.levels) is None or self.snapshot is None:
            return None
        pixel_map, slot, _ = self._geometry(levels)
        k = int((point.x() - pixel_map.box.left()) // slot)
        if not 0 <= k < len(levels.codes):
            return None
        network = self.snapshot.network
        state = pattern_label(decode(levels.codes[k], network.visible), network.states)
        values = zip(self._headings(), (part[k] for part in levels[1:]), strict=True)
        lines = (f"{name}: {number(value)}" for name, value in values if not np.isnan(value))
        return "\n".join([f"State {state}", *lines])

    def _headings(self) -> list[str]:
        assert self.snapshot
        name = "free energy" if self.snapshot.parameters.hidden else "energy"
        first = f"{name} before Δw" if self.snapshot.updated else name
        return [first, "share of the clamped phase", "share of the free phase", f"{name} after Δw"]

    def sheet(self) -> Sheet:
        """Every visible state, with the columns that are known so far."""
        if (snapshot := self.snapshot) is None or (fit := snapshot.exact_before) is None:
            return []
        network = snapshot.network
        codes, *columns = levels_of(snapshot, fit, np.arange(1 << network.visible))
        known = {h: c for h, c in zip(self._headings(), columns, strict=True) if not np.isnan(c[0])}
        states = [pattern_label(on, network.states) for on in decode(codes, network.visible)]
        return columns_sheet([("visible state", states), *known.items()])


def _draw_arrow(
    painter: QPainter, x: float, y: float, length: float, head: float, colour_role: str
) -> None:
    """From (x, y) down by `length`, or up if that is negative. A short one has a smaller head."""
    if abs(length) < 1:
        return
    head = min(head, abs(length) / 1.3)
    neck = y + length - 1.3 * head * np.sign(length)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(colour_role))
    outline = [(-0.3 * head, y), (-0.3 * head, neck), (-head, neck), (0, y + length)]
    outline += [(-dx, height) for dx, height in outline[2::-1]]
    painter.drawPolygon([QPointF(x + dx, height) for dx, height in outline])
