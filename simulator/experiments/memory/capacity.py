"""How many random patterns a Hopfield net can hold."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from simulator.arrays import Bools, Floats, Ints
from simulator.boltzmann import hopfield
from simulator.boltzmann.network import as_values
from simulator.experiments.base import Snapshot
from simulator.experiments.memory.recall import STORAGE_SHOWN
from simulator.experiments.pure import PureExperiment
from simulator.experiments.rhythm import Rhythm
from simulator.kernels.random import Stream, generator, stream_key
from simulator.parameters import Parameters, Shown

RECALLED = 0.9  # the final overlap that counts as recall
LOAD_COUNT, _PROBES, _KEPT_PROBES = 15, 4, 600
_HEAVIEST = {"hebb": 0.3, "storkey": 0.6, "pseudo-inverse": 0.9}


class CapacitySettings(Parameters):
    storage: Annotated[hopfield.StorageRule, STORAGE_SHOWN] = "hebb"
    neurons: Annotated[
        int, Field(ge=50, le=1000), Shown("Neurons N", "The size of each net.", restarts=True)
    ] = 500
    noise: Annotated[
        float,
        Field(ge=0, le=0.5),
        Shown("Noise", "The share of a cue that is flipped.", restarts=True, slider=(0, 0.5, 0.01)),
    ] = 0.0
    rounds: Annotated[
        int, Field(ge=1, le=10_000), Shown("Rounds", "Nets at each load, before play pauses.")
    ] = 10

    @property
    def counts(self) -> Ints:
        """The numbers of patterns that are tried."""
        loads = _HEAVIEST[self.storage] * np.arange(1, LOAD_COUNT + 1) / LOAD_COUNT
        return np.asarray(np.rint(loads * self.neurons).astype(np.int64))


@dataclass(frozen=True, eq=False)
class Trial:
    """One net. `margins` are z_j ξ_j for the probed patterns; a negative one flips its bit."""

    count: int
    stored: Bools
    ends: Bools
    margins: Floats

    @property
    def overlaps(self) -> Floats:
        return hopfield.overlaps(self.stored, self.ends)


@dataclass(frozen=True, eq=False, kw_only=True)
class CapacitySnapshot(Snapshot):
    """`tally` has a row of (probes, recalled) for each load, and `probes` rows of (load, final
    overlap) for the latest ones."""

    parameters: CapacitySettings
    tally: Ints
    probes: Floats
    trial: Trial | None = None

    @property
    def loads(self) -> Floats:
        return self.parameters.counts / self.parameters.neurons

    @property
    def recall(self) -> Floats:
        """NaN at a load that has not been tried."""
        return self.tally[:, 1] / np.where(self.tally[:, 0], self.tally[:, 0], np.nan)

    @property
    def breakdown(self) -> float | None:
        """The load at which recall first falls through one half."""
        recall, loads = np.append(1, self.recall), np.append(0, self.loads)
        if not (failing := np.flatnonzero(recall < 0.5)).size:
            return None
        pair = [failing[0], failing[0] - 1]
        return float(np.interp(0.5, recall[pair], loads[pair]))


class CapacityExperiment(PureExperiment[CapacitySettings, CapacitySnapshot]):
    """A tick builds a net of fresh random patterns, and lets it settle from a few of them."""

    declared, grains = CapacitySettings, ("net", "round")
    rhythm = Rhythm(LOAD_COUNT, {"round": np.array([LOAD_COUNT])})

    def _first(self) -> CapacitySnapshot:
        return CapacitySnapshot(
            seed=self.seed,
            parameters=self.parameters,
            tally=np.zeros((LOAD_COUNT, 2), np.int64),
            probes=np.zeros((0, 2)),
        )

    def _trial(self, tick: int) -> Trial:
        settings, noise = self.parameters, generator(self.seed, Stream.WEIGHTS, tick)
        count, size = int(settings.counts[tick % LOAD_COUNT]), settings.neurons
        patterns = noise.random((count, size)) < 0.5
        network = hopfield.store(patterns, settings.storage)
        # From all through the list, since Storkey's rule favours the latest patterns.
        stored = patterns[noise.permutation(count)[:_PROBES]]
        cues = stored ^ (noise.permutation(size) < round(settings.noise * size))
        key, states = stream_key(self.seed, Stream.CHAIN, tick), as_values(stored, "pm1")
        ends = np.array([hopfield.settled(network, cue, key) for cue in cues])
        return Trial(count, stored, ends, (states @ network.weights * states).ravel())

    def _after(self, ticks: int) -> CapacitySnapshot:
        now, tally = self.now, self.now.tally.copy()
        for tick in range(self.tick, self.tick + ticks):
            overlaps = (trial := self._trial(tick)).overlaps
            tally[tick % LOAD_COUNT] += len(overlaps), int((overlaps >= RECALLED).sum())
            rows = [(now.loads[tick % LOAD_COUNT], overlap) for overlap in overlaps]
            now = replace(now, trial=trial, probes=np.vstack([now.probes, rows])[-_KEPT_PROBES:])
        return replace(now, tally=tally)

    def ticks_to_finish(self) -> int | None:
        return max(0, self.parameters.rounds * LOAD_COUNT - self.tick) or None

    def verdict(self) -> str:
        if (load := self.now.breakdown) is None:
            return f"Recall holds at every load up to {self.now.loads[-1]:.2f}."
        return f"Half of the patterns are lost at a load of {load:.3f}."

    def metrics(self) -> dict[str, float]:
        now = self.now
        tried = float(now.loads[now.tally[:, 0] > 0].max(initial=0))
        return {"load_held": now.breakdown or tried}
