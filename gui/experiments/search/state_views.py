"""Views of every state of a small network: their frequencies, and their energies."""

import numpy as np

from gui.plots.curve import Curve
from gui.plots.plot import Plot
from gui.plots.state_bars import AllStates, Bars, StateBars
from gui.theme import px
from gui.widgets.legend import Key, Mark
from gui.widgets.numbers import number
from simulator.arrays import Ints
from simulator.boltzmann.exact import decode, enumeration_cost
from simulator.boltzmann.landscape import Landscape
from simulator.experiments.search.snapshot import SearchSnapshot
from simulator.experiments.search.state_histogram import MOST_UNITS, StateSpace, state_label

_MOST_OUTLINE_POINTS = 400
_MOST_MARKED_MINIMA = 200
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
    """The energy of every state, with the present state and its neighbours marked."""

    def __init__(self) -> None:
        super().__init__(_GROUPED, "energy E")
        self.axes.set_ticks("bottom", [])
        self._outline: tuple[Landscape, Curve, Curve] | None = None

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
                _states_curve(space, outline, "faint", "line", 2),
                _states_curve(space, minima, "clamped", "ring", 10),
            )
        return self._outline[1:]

    def show_snapshot(self, snapshot: SearchSnapshot) -> None:
        if (histogram := snapshot.histogram) is None:
            self.set_message(_too_many(snapshot))
            return
        self.axes.set_label("bottom", _GROUPED if self.width() > px(280) else "states")
        space = histogram.space
        landscape = space.landscape
        energies = landscape.energies
        outline, minima = self._outline_and_minima(space)
        neighbours = landscape.neighbours(histogram.current)
        spokes = np.column_stack([np.full(len(neighbours), histogram.current), neighbours]).ravel()
        current = _states_curve(space, np.array([histogram.current]), "ink", "dot", 11)
        curves = [
            outline,
            Curve("", "accent", landscape.places[spokes], energies[spokes], size=1, opacity=0.4),
            _states_curve(space, neighbours, "accent", "dot", 5),
            minima,
            Curve("", "halo", current.x, current.y, "dot", 20, 0.8),
            current,
        ]
        count = len(landscape.minima)
        keys = [
            Key("now", "ink", "dot"),
            Key("one flip away", "accent", "line"),
            Key(f"{count:,} local minim{'um' if count == 1 else 'a'}", "clamped", "ring"),
        ]
        margin = 0.04 * len(energies)
        x_range = (-margin, len(energies) - 1 + margin)
        self.show_curves(curves, x_range, self.steady_y(energies), keys)


def _states_curve(
    space: StateSpace, states: Ints, colour_role: str, mark: Mark, size: float
) -> Curve:
    places = space.landscape.places[states]
    energies = space.landscape.energies[states]

    def describe(k: int) -> str:
        return f"State {space.label(states[k])}\nE = {number(energies[k])}"

    return Curve("energy E", colour_role, places, energies, mark, size, describe=describe)
