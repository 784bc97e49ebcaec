"""Hebb's rule, one weight at a time."""

from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Annotated, NamedTuple

import numpy as np

from simulator.arrays import Bools, Floats, frozen
from simulator.boltzmann import hopfield
from simulator.boltzmann.learning_parameters import NOTATION_LABELS
from simulator.boltzmann.network import Network, Notation, as_values
from simulator.core.codec import Codec, Context
from simulator.core.events import Event
from simulator.core.experiment import Experiment
from simulator.core.snapshot import Snapshot
from simulator.core.step_schedule import StepSchedule, in_cycles_of
from simulator.experiments.memory.memories import Memories, drawn, pack_memories, unpack_memories
from simulator.files.saved.fields import Fields, Packed
from simulator.parameters import FormField, Parameters


@dataclass(frozen=True, eq=False)
class HebbSetup:
    """The patterns that are stored."""

    memories: Memories


class HebbParameters(Parameters):
    states: Annotated[
        Notation,
        FormField("States", "The values of off and on.", NOTATION_LABELS, restarts=True),
    ] = "pm1"


@dataclass(frozen=True)
class FlipPixel(Event):
    """Turn one pixel of a stored pattern over."""

    verb = "flip-pixel"
    alters_scene = True
    pattern: int
    pixel: int


class WeightChange(NamedTuple):
    """The change that the latest tick made to the weight between two neurons."""

    first: int
    second: int
    change: float


@dataclass(frozen=True, eq=False, kw_only=True)
class HebbSnapshot(Snapshot):
    """`pattern` is the one being stored. `energies` has a row for each weight changed so far,
    after one for the start, and a column for each pattern."""

    memories: Memories
    network: Network
    pattern: int
    growth: WeightChange | None
    energies: Floats

    @property
    def stable(self) -> list[bool]:
        """Whether each pattern's own inputs hold every one of its neurons in place."""
        states = as_values(self.memories.on, "pm1")
        return [bool((self.network.weights @ x * x > 1e-12).all()) for x in states]

    def readings(self) -> dict[str, float]:
        return {"change": self.growth.change if self.growth else np.nan}

    def machine(self) -> Network:
        return self.network

    def current_state(self) -> Bools:
        """Which neurons are on: they show the pattern that is being stored."""
        return np.asarray(self.memories.on[self.pattern])

    def grid_shape(self) -> tuple[int, int]:
        """The rows and columns in which the neurons make a picture."""
        return self.memories.shape


@dataclass(frozen=True)
class HebbState:
    """Empty: the weights follow from the patterns and the tick alone."""


class HebbCodec(Codec[HebbSetup, HebbParameters, HebbState]):
    def pack_setup(self, setup: HebbSetup) -> Packed:
        return {"memories": pack_memories(setup.memories)}

    def unpack_setup(self, saved: Fields) -> HebbSetup:
        return HebbSetup(unpack_memories(saved.part("memories")))

    def pack_state(self, state: HebbState) -> Packed:
        return {}

    def unpack_state(self, saved: Fields, context: Context[HebbSetup, HebbParameters]) -> HebbState:
        return HebbState()


class HebbExperiment(Experiment[HebbSetup, HebbParameters, HebbState]):
    """Storing patterns by Hebb's rule. A tick adds one pattern's share to one weight."""

    name = "hebb"
    grains = ("edge", "pattern")
    events = (FlipPixel,)
    setup_type = HebbSetup
    builders = MappingProxyType({"imprint": lambda **pictures: HebbSetup(drawn(pictures))})
    parameter_type = HebbParameters
    codec = HebbCodec()

    @property
    def step_schedule(self) -> StepSchedule:
        size = self.setup.memories.size
        return in_cycles_of(size * (size - 1) // 2, "pattern")

    @property
    def _planned(self) -> int:
        return len(self.setup.memories) * self.step_schedule.length

    def first(self) -> HebbState:
        return HebbState()

    def after(self, ticks: int) -> HebbState:
        return self.state

    def handle(self, event: Event) -> None:
        assert isinstance(event, FlipPixel)
        memories = self.setup.memories
        on = memories.on.copy()
        on[event.pattern, event.pixel] ^= True
        self.setup = HebbSetup(replace(memories, on=frozen(on)))

    def clock(self) -> str:
        return f"edge {min(self.tick, self._planned)} of {self._planned}"

    def ticks_to_finish(self) -> int | None:
        return max(1, self._planned - self.tick)

    def verdict(self) -> str:
        stable = self.snapshot().stable
        return f"All stored: {sum(stable)} of {len(stable)} patterns are stable."

    def metrics(self) -> dict[str, float]:
        return {"stable": sum(self.snapshot().stable)}

    def snapshot(self) -> HebbSnapshot:
        memories = self.setup.memories
        size = memories.size
        states = as_values(memories.on, "pm1")
        first, second = np.triu_indices(size, 1)
        products = states[:, first] * states[:, second]
        done = min(self.tick, self._planned)
        changes = hopfield.hebb_rate(size) * products.ravel()[:done]
        edges = np.arange(done) % len(first)
        weights = np.zeros((size, size))
        weights[first, second] = np.bincount(edges, changes, len(first))
        drops = np.vstack([np.zeros(len(states)), changes[:, None] * products.T[edges]])
        weights += weights.T
        network = Network(weights)
        if self.parameters.states == "01":
            # A threshold at half the summed weights gives each input the sign that it has with ±1.
            network = Network(weights, -weights.sum(axis=1) / 2, states="01")
            drops = (drops - np.append(0, changes)[:, None]) / 4
        growth = None
        if 0 < self.tick <= self._planned:
            growth = WeightChange(int(first[edges[-1]]), int(second[edges[-1]]), float(changes[-1]))
        return self.make_snapshot(
            HebbSnapshot,
            memories=memories,
            network=network,
            pattern=max(0, done - 1) // len(first),
            growth=growth,
            energies=-np.cumsum(drops, axis=0),
        )
