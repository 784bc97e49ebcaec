"""The Search experiment: one chain on a network that can be edited while it runs."""

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.basics.mixing import Mixing, mixing_of
from simulator.boltzmann.chain import UPDATES_PER_CALL, Chain, random_states
from simulator.boltzmann.exact import encode
from simulator.boltzmann.network import Network, as_values, resolve_clamp
from simulator.boltzmann.schedule import temperature_range
from simulator.boltzmann.working import Working, working_of
from simulator.errors import InputError
from simulator.experiments import census, edits
from simulator.experiments.base import Event, Experiment, SetParameters, Snapshot, Update
from simulator.experiments.census import Census, StateSpace
from simulator.experiments.edits import Design
from simulator.experiments.puzzles import Cut, Picture, Puzzle
from simulator.experiments.rhythm import Rhythm
from simulator.experiments.search_parameters import SearchParameters
from simulator.kernels.random import Stream, stream_key

_TRACE_POINTS = 600  # across the sweeps on show; twice as many are kept
_STEADY_UPDATES = 120  # on show at a constant temperature, or 30 sweeps if that is more
_UNDO_DEPTH = 200
_STEADY_SWEEPS = 4000  # kept for judging equilibrium

_Designs = tuple[tuple[Design, bool], ...]  # each with: did its edit touch the state?


@dataclass(frozen=True)
class HoldTemperature(Event):
    """Take the temperature over by hand, until the schedule is begun again."""

    verb = "hold"
    handmade = False
    value: float


class AnnealAgain(Event):
    """Begin the schedule again from the current state."""

    verb = "anneal"
    handmade = False


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchSnapshot(Snapshot):
    parameters: SearchParameters
    network: Network
    state: Floats
    clamped: Bools
    energy: float
    temperature: float
    default_range: tuple[float, float]
    schedule: Floats  # one temperature a sweep, from sweep `origin` on
    origin: int
    held: bool
    trace: Floats  # rows of (time in sweeps, energy, temperature)
    span: int  # sweeps worth showing
    steady: Floats  # the energy after each recent sweep since anything last changed
    working: Working | None
    census: Census | None
    puzzle: Puzzle
    picture: Picture | None
    can_undo: bool
    can_redo: bool

    @property
    def cooling(self) -> bool:
        return not self.held and self.trace[-1, 0] < self.origin + len(self.schedule) - 1

    @property
    def mixing(self) -> Mixing:
        """The first tenth is left out as burn-in."""
        return mixing_of(self.steady[len(self.steady) // 10 :])

    def machine(self) -> Network:
        return self.network

    def last_update(self) -> Update | None:
        if (working := self.working) is None:
            return None
        return Update(working, self.network.names[working.unit], self.energy)


class SearchExperiment(Experiment):
    """A flip or clamp at tick 0 becomes part of the start; later ones last until a restart."""

    grains = ("neuron", "sweep")
    edits = (*edits.ALL, HoldTemperature, AnnealAgain)
    parameters: SearchParameters

    def __init__(
        self,
        puzzle: Puzzle,
        parameters: Mapping[str, Any],
        seed: int,
        start: Mapping[str, float] | None = None,
    ) -> None:
        self._puzzle, network = puzzle, puzzle.problem.network
        self.parameters = SearchParameters.checked({"states": network.states, **parameters})
        resolve_clamp(network, start)
        self._start_on = {name: value > 0 for name, value in (start or {}).items()}
        self._start_clamped: frozenset[str] = frozenset()
        self._network = network.converted(self.parameters.states)
        self._default_range = temperature_range(self._network)
        self._undone: _Designs = ()
        self._done: _Designs = ()
        self.restart(seed)

    @property
    def tick(self) -> int:
        return self._chain.tick

    @property
    def offset(self) -> int:
        return self._chain.place

    @property
    def nbytes(self) -> int:
        arrays = self._trace, self._counts, self._steady, self._chain.state, self._chain.state
        return sum(array.nbytes for array in arrays)

    def copy(self) -> Self:
        twin = copy.copy(self)  # arrays are replaced, never changed in place
        twin._chain = self._chain.copy()
        return twin

    def restart(self, seed: int) -> None:
        self.seed, network = seed, self._network
        coins = random_states(network, 1, seed)[0] > 0
        on = [self._start_on.get(*pair) for pair in zip(network.names, coins, strict=True)]
        clamped = np.array([name in self._start_clamped for name in network.names])
        state = as_values(on, network.states)
        self._chain = Chain(network, state, clamped, stream_key(seed, Stream.CHAIN))
        self._origin, self._trace = 0, np.empty((0, 3))
        self._held: float | None = None
        self._install(self._design)

    @property
    def _design(self) -> Design:
        return Design(self._network, self._chain.state > 0, self._chain.clamped)

    def _install(self, design: Design) -> None:
        """Go on with another network or state, from the same place in the sweep and the stream."""
        old, network = self._chain, design.network.converted(self.parameters.states)
        if network is not self._network:
            self._network, self._default_range = network, temperature_range(network)
        state, free = as_values(design.on, network.states), np.flatnonzero(~design.clamped)
        place = int(np.searchsorted(free, old.free[old.place])) if old.place else 0
        sweeps, place = divmod(place, max(len(free), 1))
        self._chain = replace(
            old,
            network=network,
            state=state,
            clamped=design.clamped,
            sweep=old.sweep + sweeps,
            place=place,
        )
        length = max(len(free), 1)
        self.rhythm = Rhythm(length, {"sweep": np.array([length])})
        enumerable = len(free) <= census.MOST_UNITS
        self._space = StateSpace(network, state, design.clamped) if enumerable else None
        self._follow_parameters()

    def _follow_parameters(self) -> None:
        if self._chain.rule != self.parameters.rule:
            self._chain.record = None  # it describes an update under the other rule
        self._chain.rule, self._chain.order = self.parameters.rule, self.parameters.order
        self._schedule = self.parameters.temperatures(self._default_range)
        self._counts: Ints = np.zeros(1 << len(self._chain.free) if self._space else 0, np.int64)
        self._steady: Floats = np.zeros(0)

    def _temperatures(self) -> Floats:
        """From the current sweep on."""
        if self._held is not None:
            return np.full(1, self._held)
        return self._schedule[min(self._chain.sweep - self._origin, len(self._schedule) - 1) :]

    @property
    def _span(self) -> int:
        steady = max(30, _STEADY_UPDATES // self.rhythm.length)
        return len(self._schedule) if len(self._schedule) > 1 else steady

    def advance(self, ticks: int) -> None:
        for done in range(0, ticks, UPDATES_PER_CALL):
            self._advance(min(ticks - done, UPDATES_PER_CALL))

    def _advance(self, ticks: int) -> None:
        chain, temperatures, length = self._chain, self._temperatures(), self.rhythm.length
        if chain.tick == 0:
            self._trace = self._now()
        first_tick, first_sweep, first_place = chain.tick, chain.sweep, chain.place
        energies, samples = chain.advance(ticks, temperatures, self._space is not None)
        steady = samples[len(temperatures) - 1 :]
        if len(steady):
            visits = np.bincount(encode(steady[:, chain.free]), minlength=len(self._counts))
            self._counts = self._counts + visits
        ends = energies[length - 1 - first_place :: length][len(temperatures) - 1 :]
        self._steady = np.append(self._steady, ends)[-_STEADY_SWEEPS:]
        stride = math.ceil(self._span * length / _TRACE_POINTS)
        kept = np.arange((-first_tick - 1) % stride, ticks, stride)[-2 * _TRACE_POINTS :]
        sweeps, places = np.divmod(first_place + kept, length)
        times = first_sweep + sweeps + (places + 1) / length
        used = temperatures[np.minimum(sweeps, len(temperatures) - 1)]
        rows = np.column_stack([times, energies[kept], used])
        self._trace = np.vstack([self._trace, rows])[-2 * _TRACE_POINTS :]

    def _now(self) -> Floats:
        time = self._chain.sweep + self._chain.place / self.rhythm.length
        return np.array([[time, self._chain.energy, self._temperatures()[0]]])

    def apply(self, event: Event) -> None:
        match event:
            case SetParameters(changes):
                self._set_parameters(changes)
            case HoldTemperature(value) if self.parameters.schedule == "constant":
                self._set_parameters({"temperature": value})
            case HoldTemperature(value):
                self._held = self.parameters.changed({"temperature": value}).temperature + 0.0
                self._follow_parameters()
            case AnnealAgain():
                if self.parameters.schedule == "constant":
                    self._set_parameters({"schedule": "geometric"})
                self._origin, self._held = self._chain.sweep, None
                self._follow_parameters()
            case edits.Edit():
                before = self._design
                touches_state = not isinstance(event, edits.SetWeight)
                self._edit(event.applied(before))
                self._done, self._undone = (*self._done, (before, touches_state))[-_UNDO_DEPTH:], ()
            case edits.Undo():
                self._done, self._undone = self._revisit(self._done, self._undone)
            case edits.Redo():
                self._undone, self._done = self._revisit(self._undone, self._done)
            case _:
                raise InputError(f"{type(event).__name__} does not apply to a search")

    def _revisit(self, source: _Designs, other: _Designs) -> tuple[_Designs, _Designs]:
        """Move one design between the undo and redo stacks, by way of the present."""
        if not source:
            return source, other
        (design, touches_state), now = source[-1], self._design
        self._edit(design if touches_state else replace(now, network=design.network))
        return source[:-1], (*other, (now, touches_state))

    def _edit(self, design: Design) -> None:
        self._install(design)
        if self.tick == 0:
            names = design.network.names
            coins = random_states(design.network, 1, self.seed)[0] > 0
            self._start_on = {
                name: bool(on)
                for name, on, coin, held in zip(
                    names, design.on, coins, design.clamped, strict=True
                )
                if on != coin or held or name in self._start_on
            }
            self._start_clamped = frozenset(names[unit] for unit in np.flatnonzero(design.clamped))

    def _set_parameters(self, changes: Mapping[str, Any]) -> None:
        old, self.parameters = self.parameters, self.parameters.changed(changes)
        if self.parameters.schedule != old.schedule:
            self._origin, self._held = self._chain.sweep, None
        if self.parameters.states != old.states:
            energy, counts = self._chain.energy, self._counts
            self._install(self._design)
            self._trace = self._trace + np.array([0, self._chain.energy - energy, 0])
            if set(changes) == {"states"}:
                self._counts = counts  # the distribution is the same
        elif self.parameters.model_dump(exclude={"runs"}) != old.model_dump(exclude={"runs"}):
            self._follow_parameters()

    def ticks_to_finish(self) -> int | None:
        sweeps = self._origin + len(self._schedule) - self._chain.sweep
        if self._held is not None or len(self._schedule) == 1 or sweeps <= 0:
            return None
        return sweeps * self.rhythm.length - self.offset

    def verdict(self) -> str:
        outcome = f"E = {self._energy():.6g}".replace("-", "−")
        if picture := self._picture():
            outcome += f" ({picture.describe(self._network, self._chain.state > 0)})"
        return f"Annealing finished at {outcome}. Press A to anneal again."

    def lowest_energy(self) -> float | None:
        """Where every state can be tried."""
        return float(self._space.energies.min()) if self._space else None

    def _energy(self) -> float:
        return float(self._network.energy(self._chain.state))

    def _picture(self) -> Picture | None:
        """A picture gives each unit a meaning, so it goes when units come or go."""
        picture, original = self._puzzle.picture, self._puzzle.problem.network
        return (
            picture if isinstance(picture, Cut) or self._network.names == original.names else None
        )

    def _census(self) -> Census | None:
        if self._space is None:
            return None
        current = int(encode(self._chain.state[self._chain.free]))
        return Census(self._space, self._counts, float(self._temperatures()[0]), current)

    def metrics(self) -> dict[str, float]:
        metrics = {"energy": self._energy(), "temperature": float(self._temperatures()[0])}
        if self._puzzle.problem.kind == "cut":
            problem = replace(self._puzzle.problem, network=self._network)
            metrics["cut"] = float(problem.objective(self._chain.state))
        if counted := self._census():
            metrics["total_variation"] = counted.total_variation
        return metrics

    def snapshot(self) -> SearchSnapshot:
        chain, record = self._chain, self._chain.record
        within = f" + {chain.place}/{self.rhythm.length}" if chain.place else ""
        return SearchSnapshot(
            tick=chain.tick,
            seed=self.seed,
            parameters=self.parameters,
            clock=f"sweep {chain.sweep:,}{within}",
            network=self._network,
            state=chain.state,
            clamped=chain.clamped,
            energy=self._energy(),
            temperature=float(self._temperatures()[0]),
            default_range=self._default_range,
            schedule=self._schedule,
            origin=self._origin,
            held=self._held is not None,
            trace=np.vstack([self._trace, self._now()]),
            span=self._span,
            steady=self._steady,
            working=None
            if record is None
            else working_of(self._network, chain.state, record, chain.rule),
            census=self._census(),
            puzzle=self._puzzle,
            picture=self._picture(),
            can_undo=bool(self._done),
            can_redo=bool(self._undone),
        )
