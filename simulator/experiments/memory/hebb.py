"""Hebb's rule, one weight at a time."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np

from simulator.arrays import Floats, frozen
from simulator.boltzmann import hopfield
from simulator.boltzmann.network import Network, Notation, as_values
from simulator.boltzmann.recipe import NOTATION_LABELS
from simulator.experiments.base import Event, Snapshot
from simulator.experiments.memory.memories import Memories
from simulator.experiments.pure import PureExperiment
from simulator.experiments.rhythm import Rhythm
from simulator.parameters import Parameters, Shown


@dataclass(frozen=True, eq=False)
class Imprint:
    memories: Memories


class HebbSettings(Parameters):
    states: Annotated[
        Notation,
        Shown("States", "The values of off and on.", NOTATION_LABELS, restarts=True),
    ] = "pm1"


@dataclass(frozen=True)
class FlipPixel(Event):
    pattern: int
    pixel: int


class Growth(NamedTuple):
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
    growth: Growth | None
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


class HebbExperiment(PureExperiment[HebbSettings, HebbSnapshot]):
    declared, grains = HebbSettings, ("edge", "pattern")

    def __init__(self, subject: Imprint, parameters: Mapping[str, Any], seed: int) -> None:
        self._memories, size = subject.memories, subject.memories.size
        edges = size * (size - 1) // 2
        self.rhythm = Rhythm(edges, {"pattern": np.array([edges])})
        super().__init__(parameters, seed)

    @property
    def _planned(self) -> int:
        return len(self._memories) * self.rhythm.length

    def _at(self, tick: int) -> HebbSnapshot:
        states, size = as_values(self._memories.on, "pm1"), self._memories.size
        first, second = np.triu_indices(size, 1)
        products, done = states[:, first] * states[:, second], min(tick, self._planned)
        changes = hopfield.hebb_rate(size) * products.ravel()[:done]
        edges, weights = np.arange(done) % len(first), np.zeros((size, size))
        weights[first, second] = np.bincount(edges, changes, len(first))
        drops = np.vstack([np.zeros(len(states)), changes[:, None] * products.T[edges]])
        weights += weights.T
        network = Network(weights)
        if self.parameters.states == "01":
            # A threshold at half the summed weights gives each input the sign that it has with ±1.
            network = Network(weights, -weights.sum(axis=1) / 2, states="01")
            drops = (drops - np.append(0, changes)[:, None]) / 4
        growth = None
        if 0 < tick <= self._planned:
            growth = Growth(int(first[edges[-1]]), int(second[edges[-1]]), float(changes[-1]))
        return HebbSnapshot(
            seed=self.seed,
            parameters=self.parameters,
            memories=self._memories,
            network=network,
            pattern=max(0, done - 1) // len(first),
            growth=growth,
            energies=-np.cumsum(drops, axis=0),
        )

    def _first(self) -> HebbSnapshot:
        return self._at(0)

    def _after(self, ticks: int) -> HebbSnapshot:
        return self._at(self.tick + ticks)

    def apply(self, event: Event) -> None:
        if not isinstance(event, FlipPixel):
            super().apply(event)
            return
        on = self._memories.on.copy()
        on[event.pattern, event.pixel] ^= True
        self._memories = replace(self._memories, on=frozen(on))
        self.now = replace(self._at(self.tick), tick=self.tick)

    def _clock(self) -> str:
        return f"edge {min(self.tick, self._planned)} of {self._planned}"

    def ticks_to_finish(self) -> int | None:
        return max(1, self._planned - self.tick)

    def verdict(self) -> str:
        return f"All stored: {sum(self.now.stable)} of {len(self._memories)} patterns are stable."

    def metrics(self) -> dict[str, float]:
        return {"stable": sum(self.now.stable)}
