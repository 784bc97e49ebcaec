"""Views of every state of a small network: their frequencies, and their energies."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from gui import theme
from gui.plots.axes import Range
from gui.plots.curve import Curve
from gui.plots.lines import polygon
from gui.plots.pixel_map import PixelMap
from gui.plots.plot import Plot
from gui.plots.state_bars import AllStates, Bars, StateBars
from gui.plots.targets import faded, opacity_of, state_target
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, text_width, write
from gui.widgets.colour_maps import draw_pattern
from gui.widgets.legend import Key, Mark
from gui.widgets.numbers import number
from gui.widgets.pointing import shape_of_box
from simulator.arrays import Ints
from simulator.boltzmann.exact import decode, encode, enumeration_cost
from simulator.boltzmann.landscape import Landscape
from simulator.experiments.search.snapshot import SearchSnapshot
from simulator.experiments.search.state_histogram import MOST_UNITS, StateSpace, state_label
from simulator.lessons.targets import ScreenTarget

_MOST_OUTLINE_POINTS = 400
_MOST_MARKED_MINIMA = 200
_MOST_NAMED = 16  # states
_MOST_MEASURED = 5  # minima that have their energy written under them, in the hall
_GROUPED = "states, grouped by the minimum they descend to"


def _too_many(snapshot: SearchSnapshot) -> str:
    cost = enumeration_cost(int(np.sum(~snapshot.clamped)))
    return f"This view lists every state, so it needs {MOST_UNITS} free units or fewer. {cost}"


class FrequencyBars(StateBars):
    def show_snapshot(self, snapshot: SearchSnapshot) -> None:
        if (histogram := snapshot.histogram) is None:
            self.set_message(_too_many(snapshot))
            return
        units = len(histogram.space.names)
        total = len(histogram.counts)
        columns = max(units, 1) if units <= 4 else 4 if units > 9 else 3
        if theme.look.hall and units == 4 and total > self.room_for(columns):
            columns = 2
        room = self.room_for(columns)
        shown = np.arange(total) if total <= room else histogram.space.by_energy[:room]
        if histogram.samples:
            noun = "sample" if histogram.samples == 1 else "samples"
            remark = f"{histogram.samples:,} {noun}, off by {histogram.total_variation:.3f}"
        else:
            steady = snapshot.held or len(snapshot.schedule) == 1
            remark = "one sample a sweep" if steady else "counted once T is steady"
        place = np.flatnonzero(shown == histogram.current)
        self.set_bars(
            Bars(
                states=decode(shown, units) > 0,
                filled=histogram.frequencies[shown],
                outlined=histogram.exact[shown],
                others=total > room,
                columns=columns,
                keys=[
                    Key("sampled", "accent", "bar"),
                    Key("exact", "ink", "outline"),
                    Key(remark, "muted"),
                ],
                axis="state" if total <= room else f"the {room} lowest of {total:,} states",
                label=lambda on: f"State {state_label(on, snapshot.network.states)}",
                current=int(place[0]) if len(place) else len(shown),
                all_states=AllStates(histogram.space.names, histogram.frequencies, histogram.exact),
            )
        )


class LandscapePlot(Plot):
    """The energy of every state, with the present state and its neighbours marked.

    A state is the target `bar 110`. The curves are `landscape`, `now`, `neighbours` and `minima`.
    """

    def __init__(self) -> None:
        super().__init__(_GROUPED, "energy E")
        self.axes.set_ticks("bottom", [])
        self._outline: tuple[Landscape, Curve, Curve] | None = None
        self._space: StateSpace | None = None
        self._notation = "pm1"
        self._current = 0
        self.axes.annotate = self._annotate

    @property
    def takes_twin(self) -> bool:
        """Each landscape puts the states in an order of its own."""
        return False

    def pin(self) -> int:
        """Nothing is pinned, since the points are states and not results."""
        return 0

    def _outline_and_minima(self, space: StateSpace) -> tuple[Curve, Curve]:
        landscape = space.landscape
        if self._outline is None or self._outline[0] is not landscape:
            energies = landscape.energies
            minima = landscape.minima[np.argsort(energies[landscape.minima])[:_MOST_MARKED_MINIMA]]
            even = np.linspace(0, len(energies) - 1, _MOST_OUTLINE_POINTS).astype(int)
            outline = landscape.order[np.union1d(even, landscape.places[minima])]
            self._outline = (
                landscape,
                _states_curve(space, outline, "faint", "line", 2, "landscape"),
                _states_curve(space, minima, "clamped", "ring", 10, "minima"),
            )
        return self._outline[1:]

    def show_snapshot(self, snapshot: SearchSnapshot) -> None:
        if (histogram := snapshot.histogram) is None:
            self.set_message(_too_many(snapshot))
            return
        hall = theme.look.hall
        name = "states, valley by valley" if hall else _GROUPED
        self.axes.set_label("bottom", name if self.width() > px(280) else "states")
        self._space = space = histogram.space
        self._notation = snapshot.network.states
        self._current = histogram.current
        landscape = space.landscape
        energies = landscape.energies
        outline, minima = self._outline_and_minima(space)
        neighbours = landscape.neighbours(histogram.current)
        spokes = np.column_stack([np.full(len(neighbours), histogram.current), neighbours]).ravel()
        current = _states_curve(space, np.array([histogram.current]), "ink", "dot", 11, "now")
        y_range = _valleys(landscape) if hall else self.steady_y(energies)
        if hall:  # a state above the valleys stays in sight
            current.y = np.minimum(current.y, y_range[1] - 0.04 * (y_range[1] - y_range[0]))
        curves = [
            outline,
            Curve("", "accent", landscape.places[spokes], energies[spokes], size=1, opacity=0.4),
            _states_curve(space, neighbours, "accent", "dot", 5),
            minima,
            Curve("", "halo", current.x, current.y, "dot", 20, 0.8, key="now"),
            current,
        ]
        count = len(landscape.minima)
        keys = [
            Key("now", "ink", "dot"),
            Key("one flip away", "accent", "line", name="neighbours"),
            Key(
                f"{count:,} local minim{'um' if count == 1 else 'a'}",
                "clamped",
                "ring",
                1,
                "minima",
            ),
        ]
        named = len(energies) <= _MOST_NAMED
        if hall and named:
            curves.insert(1, _states_curve(space, landscape.order, "muted", "dot", 7, "landscape"))
        elif hall:  # the spokes would cross the whole picture
            del curves[1:3], keys[1]
        margin = 0.5 if named else 0.04 * len(energies)
        x_range = (-margin, len(energies) - 1 + margin)
        self.show_curves(curves, x_range, y_range, keys)

    def _annotate(self, painter: QPainter, pixel_map: PixelMap) -> None:
        if self._space is None:
            return
        landscape = self._space.landscape
        if len(landscape.order) <= _MOST_NAMED:
            self._name_states(painter, pixel_map, self._space)
        if theme.look.hall and self._outline:
            with faded(painter, opacity_of(self.opacities, "curve", ["landscape"])):
                _shade_ground(painter, pixel_map, self._outline[1])
            with faded(painter, opacity_of(self.opacities, "curve", ["minima"])):
                _measure_minima(painter, pixel_map, landscape)
            with faded(painter, opacity_of(self.opacities, "curve", ["now"])):
                _mark_if_above(painter, pixel_map, landscape, self._current)

    def _name_states(self, painter: QPainter, pixel_map: PixelMap, space: StateSpace) -> None:
        """Under the axis: in signs or digits if those fit, or else as pictures."""
        units = len(space.names)
        slot = pixel_map.box.width() / len(space.landscape.order)
        font = theme.font(0.88, bold=theme.look.hall)
        if theme.look.hall and text_width("+" * units, theme.font(1.25, True)) + px(8) <= slot:
            font = theme.font(1.25, bold=True)
        for place, on in enumerate(decode(space.landscape.order, units) > 0):
            left = pixel_map.box.left() + place * slot
            box = QRectF(left, pixel_map.box.bottom() + px(1), slot, px(16))
            with faded(painter, self.opacities.get(state_target(on), 1)):
                if text_width("+" * units, font) + px(4) <= slot:
                    write(painter, box, state_label(on, self._notation), CENTRE, "ink", font)
                elif units:
                    columns = min(units, 2)
                    cell = min(px(7), (slot - px(2)) / columns)
                    corner = QPointF(box.center().x() - cell * columns / 2, box.top() + px(1))
                    draw_pattern(painter, corner, cell, on, columns)

    def _box_of(self, state: int) -> QRectF:
        """Around the state's point, and down to its name if it has one."""
        pixel_map = self.axes.pixel_map()
        if self._space is None or pixel_map is None or self.axes.message:
            return QRectF()
        landscape = self._space.landscape
        x, y = pixel_map.to_screen(np.array([landscape.places[state], landscape.energies[state]]))
        box = QRectF(x - px(14), max(y, pixel_map.box.top()) - px(14), px(28), px(28))
        if (count := len(landscape.order)) <= _MOST_NAMED:
            slot = min(pixel_map.box.width() / count, px(50))
            box.setCoords(x - slot / 2, box.top(), x + slot / 2, pixel_map.box.bottom() + px(18))
        return box.translated(self.axes.pos())

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        if target.kind != "bar":
            return super().shape_of(target)
        (name,) = target.names
        if not self._space or len(name) != len(self._space.names) or set(name) - {"0", "1"}:
            return None
        box = self._box_of(int(encode([digit == "1" for digit in name])))
        return None if box.isEmpty() else shape_of_box(box)

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        if self._space and (count := len(self._space.landscape.order)) <= _MOST_NAMED:
            for state in range(count):
                if self._box_of(state).contains(point):
                    return state_target(decode(state, len(self._space.names)))
        return super().target_at(point)


def _valleys(landscape: Landscape) -> Range:
    """Energies among which the two deepest minima can be told apart, with room under them. Among
    many states, that may leave out the peaks."""
    energies = landscape.energies
    low, high = float(energies.min()), float(energies.max())
    floors = np.unique(energies[landscape.minima].round(9))
    if len(energies) > _MOST_NAMED and len(floors) > 1:
        high = min(high, max(low + 5 * (floors[1] - floors[0]), np.quantile(energies, 0.2)))
    span = high - low or 1
    return low - 0.2 * span, high + 0.08 * span


def _shade_ground(painter: QPainter, pixel_map: PixelMap, outline: Curve) -> None:
    """So that valleys whose peaks are out of sight still look like valleys."""
    pixels = pixel_map.to_screen(np.column_stack([outline.x, outline.y]))
    floor = [(pixels[k, 0], pixel_map.box.bottom()) for k in (-1, 0)]
    ground = polygon(np.vstack([pixels, floor]))
    painter.save()
    painter.setClipRect(pixel_map.box)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("faint", 0.16))
    painter.drawPolygon(ground)
    painter.restore()


def _mark_if_above(
    painter: QPainter, pixel_map: PixelMap, landscape: Landscape, state: int
) -> None:
    """The dot of a state above the plot is held at the top, so say where it really is."""
    energy = landscape.energies[state]
    x, y = pixel_map.to_screen(np.array([landscape.places[state], energy]))
    if y < pixel_map.box.top():
        on_left = x > pixel_map.box.center().x()
        box = QRectF(x + px(-112 if on_left else 12), pixel_map.box.top(), px(100), px(18))
        text = f"↑ up at {number(energy, 3)}"
        write(painter, box, text, RIGHT if on_left else LEFT, "ink", theme.font(bold=True))


def _measure_minima(painter: QPainter, pixel_map: PixelMap, landscape: Landscape) -> None:
    """A line at the lowest energy, and the deepest minima's energies wherever there is room."""
    box = pixel_map.box
    minima = landscape.minima[np.argsort(landscape.energies[landscape.minima])[:_MOST_MEASURED]]
    energies = landscape.energies[minima]
    pixels = pixel_map.to_screen(np.column_stack([landscape.places[minima], energies]))
    painter.setPen(theme.pen("clamped", 0.8, dashed=True))
    painter.drawLine(QPointF(box.left(), pixels[0, 1]), QPointF(box.right(), pixels[0, 1]))
    font = theme.font(bold=True)
    taken: list[QRectF] = []
    for (x, y), energy in zip(pixels.tolist(), energies.tolist(), strict=True):
        text = number(energy, 3)
        place = QRectF(0, y + px(9), text_width(text, font) + px(4), px(16))
        place.moveLeft(min(max(x - place.width() / 2, box.left()), box.right() - place.width()))
        if y > box.top() and not any(map(place.intersects, taken)):
            taken.append(place)
            painter.fillRect(place, theme.colour("card"))
            write(painter, place, text, CENTRE, "clamped", font)


def _states_curve(
    space: StateSpace, states: Ints, colour_role: str, mark: Mark, size: float, key: str = ""
) -> Curve:
    places = space.landscape.places[states]
    energies = space.landscape.energies[states]

    def describe(k: int) -> str:
        return f"State {space.label(states[k])}\nE = {number(energies[k])}"

    return Curve("energy E", colour_role, places, energies, mark, size, describe=describe, key=key)
