"""One chain on a network that can be edited while it runs."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np

from simulator.arrays import Floats
from simulator.boltzmann.editing import with_weighted_links
from simulator.boltzmann.exact import encode
from simulator.boltzmann.gibbs_sampler import UPDATES_PER_CALL, Chain, random_states
from simulator.boltzmann.network import MOST_DRAWN_EDGES, as_values
from simulator.boltzmann.problem import Problem
from simulator.boltzmann.schedule import temperature_range
from simulator.boltzmann.update_details import details_of
from simulator.core.events import Event, SetParameters
from simulator.core.experiment import Experiment
from simulator.core.step_schedule import StepSchedule, in_cycles_of
from simulator.experiments.network_edits import NetworkEdit
from simulator.experiments.search import edits
from simulator.experiments.search.codec import SearchCodec
from simulator.experiments.search.edits import EditableNetwork
from simulator.experiments.search.events import AnnealAgain, HoldTemperature
from simulator.experiments.search.parameters import SearchParameters
from simulator.experiments.search.puzzles import PUZZLES, Cut, Interpretation, Puzzle
from simulator.experiments.search.snapshot import SearchSnapshot
from simulator.experiments.search.state import (
    SearchSetup,
    SearchState,
    UndoEntry,
    search_setup,
    state_count,
    state_space_of,
)
from simulator.experiments.search.state_histogram import StateHistogram
from simulator.files.networks.network_json import network_from_fields
from simulator.kernels.random import Stream, stream_key

_TRACE_POINTS = 600  # across the sweeps on show; twice as many are kept
_STEADY_UPDATES = 120  # on show at a constant temperature, or 30 sweeps if that is more
_UNDO_DEPTH = 200
_STEADY_SWEEPS = 4000  # kept for judging equilibrium
_MOST_UNMARKED = 1 << 23  # updates in one kernel call, which Ctrl-C has to wait for


def _typed_network(
    layout: list[list[float]], start: Mapping[str, float] | None = None, **fields: Any
) -> SearchSetup:
    """A scene's own network, with the keys of a network's JSON file."""
    problem = Problem(network_from_fields(fields))
    return search_setup(_linked(Puzzle(problem, np.array(layout, dtype=float))), start)


def _posed(make: Callable[..., Puzzle], **arguments: Any) -> SearchSetup:
    return search_setup(_linked(make(**arguments)))


def _linked(puzzle: Puzzle) -> Puzzle:
    """A prepared network has the links that are drawn, and keeps to them if it is trained."""
    network = with_weighted_links(puzzle.problem.network)
    return replace(puzzle, problem=replace(puzzle.problem, network=network))


class SearchExperiment(Experiment[SearchSetup, SearchParameters, SearchState]):
    """Sampling or annealing. A tick is one neuron's update.

    A flip or clamp at tick 0 becomes part of the start; later ones last until a restart.
    """

    name = "search"
    grains = ("neuron", "sweep")
    events = (*edits.ALL, HoldTemperature, AnnealAgain)
    setup_type = SearchSetup
    builders = MappingProxyType(
        {"network": _typed_network}
        | {name: partial(_posed, make) for name, make in PUZZLES.items()}
    )
    parameter_type = SearchParameters
    codec = SearchCodec()

    def defaults(self) -> dict[str, Any]:
        return {"states": self.setup.network.states}

    @property
    def altered(self) -> bool:
        """Found by comparing, since an edit here can be undone while the run goes on."""
        return self.setup.is_edited

    @property
    def _sweep_length(self) -> int:
        return max(len(self.state.chain.free), 1)

    @property
    def step_schedule(self) -> StepSchedule:
        return in_cycles_of(self._sweep_length, "sweep")

    @property
    def offset(self) -> int:
        return self.state.chain.place

    @property
    def nbytes(self) -> int:
        state = self.state
        arrays = state.trace, state.counts, state.steady
        return 2 * state.chain.state.nbytes + sum(array.nbytes for array in arrays)

    def first(self) -> SearchState:
        network = self.setup.network.converted(self.parameters.states)
        self.setup = replace(self.setup, network=network)
        on = random_states(network, 1, self.seed)[0] > 0
        clamped = np.zeros(network.size, bool)
        if self.setup.start_on or self.setup.start_clamped:
            for unit, name in enumerate(network.names):
                on[unit] = self.setup.start_on.get(name, on[unit])
                clamped[unit] = name in self.setup.start_clamped
        chain = Chain(
            network,
            as_values(on, network.states),
            clamped,
            stream_key(self.seed, Stream.CHAIN),
            self.parameters.rule,
            self.parameters.order,
        )
        default_range = temperature_range(network)
        return SearchState(
            chain=chain,
            origin=0,
            held=None,
            trace=np.empty((0, 3)),
            counts=np.zeros(state_count(chain), np.int64),
            steady=np.zeros(0),
            default_range=default_range,
            schedule=self.parameters.temperatures(default_range),
            space=state_space_of(chain),
        )

    def after(self, ticks: int) -> SearchState:
        state = self.state
        # Without a histogram, only the latest updates leave a mark.
        marking = max(_STEADY_SWEEPS * self._sweep_length, 2 * _TRACE_POINTS * self._trace_stride)
        while state.space is None and ticks > marking:
            unmarked = min(ticks - marking, _MOST_UNMARKED)
            chain = state.chain.copy()
            chain.advance(unmarked, _temperatures_ahead(state), False, keep_energies=False)
            state = replace(state, chain=chain)
            ticks -= unmarked
        for done in range(0, ticks, UPDATES_PER_CALL):
            state = self._updated(state, min(ticks - done, UPDATES_PER_CALL))
        return state

    def _updated(self, state: SearchState, ticks: int) -> SearchState:
        before = state.chain
        length = self._sweep_length
        temperatures = _temperatures_ahead(state)
        chain = before.copy()
        energies, samples = chain.advance(ticks, temperatures, state.space is not None)

        # Only sweeps at the last temperature are samples of one distribution.
        cooling_sweeps = len(temperatures) - 1
        counts = state.counts
        if len(samples) > cooling_sweeps:
            visited = encode(samples[cooling_sweeps:, chain.free])
            counts = counts + np.bincount(visited, minlength=len(counts))
        ends = energies[length - 1 - before.place :: length][cooling_sweeps:]
        steady = np.append(state.steady, ends)[-_STEADY_SWEEPS:]

        stride = self._trace_stride
        kept = np.arange((-before.tick - 1) % stride, ticks, stride)[-2 * _TRACE_POINTS :]
        sweeps, places = np.divmod(before.place + kept, length)
        times = before.sweep + sweeps + (places + 1) / length
        used = temperatures[np.minimum(sweeps, cooling_sweeps)]
        earlier = state.trace if before.tick else self._present_row()
        trace = np.vstack([earlier, np.column_stack([times, energies[kept], used])])
        return replace(
            state, chain=chain, counts=counts, steady=steady, trace=trace[-2 * _TRACE_POINTS :]
        )

    @property
    def _trace_stride(self) -> int:
        return math.ceil(self._span * self._sweep_length / _TRACE_POINTS)

    @property
    def _span(self) -> int:
        """The sweeps that are worth showing."""
        if len(self.state.schedule) > 1:
            return len(self.state.schedule)
        return max(30, _STEADY_UPDATES // self._sweep_length)

    @property
    def _temperature(self) -> float:
        """That of the next update."""
        return float(_temperatures_ahead(self.state)[0])

    @property
    def _shown_temperature(self) -> float:
        """Between two sweeps of a schedule, that of the one just made, which the formula shows."""
        state = self.state
        done = state.chain.sweep - state.origin
        if state.held is not None or state.chain.place or not done:
            return self._temperature
        return float(state.schedule[min(done, len(state.schedule)) - 1])

    def _present_row(self) -> Floats:
        chain = self.state.chain
        time = chain.sweep + chain.place / self._sweep_length
        return np.array([[time, chain.energy, self._shown_temperature]])

    def handle(self, event: Event) -> None:
        setup = self.setup
        match event:
            case HoldTemperature(value) if self.parameters.schedule == "constant":
                self.apply(SetParameters({"temperature": value}))
            case HoldTemperature(value):
                held = self.parameters.changed({"temperature": value}).temperature + 0.0
                self.state = replace(self.state, held=held)
                self._follow_parameters()
            case AnnealAgain():
                if self.parameters.schedule == "constant":
                    self.apply(SetParameters({"schedule": "geometric"}))
                self._begin_schedule()
                self._follow_parameters()
            case edits.Edit() | NetworkEdit():
                entry = UndoEntry(self._design, isinstance(event, edits.Edit))
                self._edit(edits.applied(event, entry.design))
                self.setup = replace(self.setup, undo=(*setup.undo, entry)[-_UNDO_DEPTH:], redo=())
            case edits.Undo() if setup.undo:
                left = self._return_to(setup.undo[-1])
                self.setup = replace(self.setup, undo=setup.undo[:-1], redo=(*setup.redo, left))
            case edits.Redo() if setup.redo:
                left = self._return_to(setup.redo[-1])
                self.setup = replace(self.setup, undo=(*setup.undo, left), redo=setup.redo[:-1])

    def retune(self, old: SearchParameters, changes: Mapping[str, Any]) -> None:
        if self.parameters.schedule != old.schedule:
            self._begin_schedule()
        if self.parameters.states != old.states:
            before = self.state
            self._install(self._design)
            shift = self.state.chain.energy - before.chain.energy
            self.state = replace(self.state, trace=before.trace + np.array([0, shift, 0]))
            if set(changes) == {"states"}:  # the distribution is the same
                self.state = replace(self.state, counts=before.counts)
        elif self.parameters.model_dump(exclude={"runs"}) != old.model_dump(exclude={"runs"}):
            self._follow_parameters()

    def _begin_schedule(self) -> None:
        self.state = replace(self.state, origin=self.state.chain.sweep, held=None)

    def _follow_parameters(self) -> None:
        """Sample as the parameters now say, and begin counting afresh."""
        chain = self.state.chain.copy()
        if chain.rule != self.parameters.rule:
            chain.record = None  # it describes an update under the other rule
        chain.rule = self.parameters.rule
        chain.order = self.parameters.order
        self.state = replace(
            self.state,
            chain=chain,
            schedule=self.parameters.temperatures(self.state.default_range),
            counts=np.zeros(state_count(chain), np.int64),
            steady=np.zeros(0),
        )

    @property
    def _design(self) -> EditableNetwork:
        chain = self.state.chain
        return EditableNetwork(chain.network, chain.state > 0, chain.clamped)

    def _return_to(self, entry: UndoEntry) -> UndoEntry:
        """Go back to `entry`, and return the entry that leads from there to the present."""
        now = self._design
        self._edit(
            entry.design if entry.with_states else replace(now, network=entry.design.network)
        )
        return UndoEntry(now, entry.with_states)

    def _edit(self, design: EditableNetwork) -> None:
        self._install(design)
        if self.tick:
            return
        names = design.network.names
        coins = random_states(design.network, 1, self.seed)[0] > 0
        chosen = (design.on != coins) | design.clamped
        start_on = {
            name: bool(design.on[unit])
            for unit, name in enumerate(names)
            if chosen[unit] or name in self.setup.start_on
        }
        clamped = frozenset(names[unit] for unit in np.flatnonzero(design.clamped))
        self.setup = replace(self.setup, start_on=start_on, start_clamped=clamped)

    def _install(self, design: EditableNetwork) -> None:
        """Go on with another network or state, from the same place in the sweep and the stream."""
        old = self.state.chain
        network = design.network.converted(self.parameters.states)
        if network is not old.network:
            self.setup = replace(self.setup, network=network)
            self.state = replace(self.state, default_range=temperature_range(network))
        free = np.flatnonzero(~design.clamped)
        place = int(np.searchsorted(free, old.free[old.place])) if old.place else 0
        sweeps, place = divmod(place, max(len(free), 1))
        chain = replace(
            old,
            network=network,
            state=as_values(design.on, network.states),
            clamped=design.clamped,
            sweep=old.sweep + sweeps,
            place=place,
        )
        self.state = replace(self.state, chain=chain, space=state_space_of(chain))
        self._follow_parameters()

    def ticks_to_finish(self) -> int | None:
        state = self.state
        sweeps = state.origin + len(state.schedule) - state.chain.sweep
        if state.held is not None or len(state.schedule) == 1 or sweeps <= 0:
            return None
        return sweeps * self._sweep_length - self.offset

    def verdict(self) -> str:
        outcome = f"E = {self._energy():.6g}".replace("-", "−")
        if picture := self._picture():
            outcome += f" ({picture.describe(self.setup.network, self.state.chain.state > 0)})"
        return f"Annealing finished at {outcome}. Press A to anneal again."

    def lowest_energy(self) -> float | None:
        """The true minimum, or None above 16 free units."""
        space = self.state.space
        return float(space.energies.min()) if space else None

    def _energy(self) -> float:
        return float(self.setup.network.energy(self.state.chain.state))

    def _picture(self) -> Interpretation | None:
        """A picture gives each unit a meaning, so it goes when units come or go."""
        puzzle = self.setup.puzzle
        same_units = self.setup.network.names == puzzle.problem.network.names
        return puzzle.picture if same_units or isinstance(puzzle.picture, Cut) else None

    def _histogram(self) -> StateHistogram | None:
        state = self.state
        if state.space is None:
            return None
        current = int(encode(state.chain.state[state.chain.free]))
        return StateHistogram(state.space, state.counts, self._shown_temperature, current)

    def metrics(self) -> dict[str, float]:
        metrics = {"energy": self._energy(), "temperature": self._temperature}
        if self.setup.puzzle.problem.kind == "cut":
            problem = Problem(self.setup.network, "cut")
            metrics["cut"] = float(problem.objective(self.state.chain.state))
        if counted := self._histogram():
            metrics["total_variation"] = counted.total_variation
        return metrics

    def clock(self) -> str:
        chain = self.state.chain
        within = f" + {chain.place}/{self._sweep_length}" if chain.place else ""
        return f"sweep {chain.sweep:,}{within}"

    def snapshot(self) -> SearchSnapshot:
        state = self.state
        chain = state.chain
        details = None
        if chain.record is not None:
            details = details_of(chain.network, chain.state, chain.record, chain.rule)
        snapshot = self.make_snapshot(
            SearchSnapshot,
            network=chain.network,
            state=chain.state,
            clamped=chain.clamped,
            energy=self._energy(),
            temperature=self._shown_temperature,
            default_range=state.default_range,
            schedule=state.schedule,
            origin=state.origin,
            held=state.held is not None,
            trace=np.vstack([state.trace, self._present_row()]),
            span=self._span,
            steady=state.steady,
            details=details,
            histogram=self._histogram(),
            puzzle=self.setup.puzzle,
            picture=self._picture(),
            can_undo=bool(self.setup.undo),
            can_redo=bool(self.setup.redo),
        )
        if chain.network.sparse_weights.nnz > 2 * MOST_DRAWN_EDGES:
            snapshot.work_ahead()
        return snapshot


def _temperatures_ahead(state: SearchState) -> Floats:
    """One temperature for each sweep from the present one on; the last is held."""
    if state.held is not None:
        return np.full(1, state.held)
    return state.schedule[min(state.chain.sweep - state.origin, len(state.schedule) - 1) :]
