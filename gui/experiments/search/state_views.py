"""Views of every state of a small network: their frequencies, and their energies."""

import numpy as np

from gui.plots.plot import Plot
from gui.plots.series import Series
from gui.plots.state_bars import Bars, StateBars
from gui.widgets.legend import Key
from gui.widgets.numbers import number
from simulator.arrays import Ints
from simulator.boltzmann.exact import decode, enumeration_cost
from simulator.boltzmann.landscape import Landscape
from simulator.experiments.search.snapshot import SearchSnapshot
from simulator.experiments.search.state_histogram import MOST_UNITS, state_label

_MOST_OUTLINE_POINTS = 400
_MOST_MARKED_MINIMA = 200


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
            remark = f"{histogram.samples:,} samples, off by {histogram.total_variation:.3f}"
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
            )
        )


class LandscapePlot(Plot):
    def pin(self) -> int:
        """Its points are states, not results."""
        return 0

    def __init__(self) -> None:
        super().__init__("states, grouped by the minimum they descend to", "energy E")
        self.axes["bottom"].setTicks([[]])
        self._outline = self.add("faint")
        self._links = self.add("accent", size=1, opacity=0.4)
        self._neighbours = self.add("accent", "dot", 5)
        self.minima = self.add("clamped", "ring", 10)
        self._halo = self.add("halo", "dot", 20, 0.8)
        self.current = self.add("ink", "dot", 11)
        self._drawn: Landscape | None = None

    def show_snapshot(self, snapshot: SearchSnapshot) -> None:
        histogram = snapshot.histogram
        self.set_message("" if histogram else _too_many(snapshot))
        if histogram is None:
            return
        landscape = histogram.space.landscape
        energies = landscape.energies
        places = landscape.places
        state = histogram.current

        def mark(series: Series, states: Ints) -> None:
            series.set(places[states], energies[states])
            series.explain = lambda k: (
                f"State {histogram.space.label(states[k])}\nE = {number(energies[states[k]])}"
            )

        if landscape is not self._drawn:
            self._drawn = landscape
            minima = landscape.minima[np.argsort(energies[landscape.minima])[:_MOST_MARKED_MINIMA]]
            even = np.linspace(0, len(energies) - 1, _MOST_OUTLINE_POINTS).astype(int)
            outline = landscape.order[np.union1d(even, places[minima])]
            mark(self._outline, outline)
            mark(self.minima, minima)
        neighbours = landscape.neighbours(state)
        mark(self._neighbours, neighbours)
        mark(self.current, np.array([state]))
        self._halo.set(self.current.x, self.current.y)
        spokes = np.column_stack([np.full(len(neighbours), state), neighbours]).ravel()
        self._links.set(places[spokes], energies[spokes])
        margin = 0.04 * len(energies)
        self.set_ranges((-margin, len(energies) - 1 + margin), self.steady_y(energies))
        count = len(landscape.minima)
        self.legend.set_keys(
            [
                Key("now", "ink", "dot"),
                Key("one flip away", "accent", "line"),
                Key(f"{count:,} local minim{'um' if count == 1 else 'a'}", "clamped", "ring"),
            ]
        )
