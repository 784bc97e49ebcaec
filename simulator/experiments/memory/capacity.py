"""How many random patterns a Hopfield net can hold."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from simulator.arrays import Bools, Floats, Ints
from simulator.boltzmann import hopfield
from simulator.boltzmann.network import as_values
from simulator.core.codec import Codec, Context
from simulator.core.experiment import Experiment
from simulator.core.snapshot import Snapshot
from simulator.core.step_schedule import in_cycles_of
from simulator.experiments.memory.memories import random_patterns
from simulator.experiments.memory.storage import StorageParameters
from simulator.files.saved.fields import ANY, Fields, Packed, pack_optional
from simulator.kernels.random import Stream, generator, stream_key
from simulator.parameters import FormField

RECALLED = 0.9  # the final overlap that counts as recall
LOAD_COUNT = 15
_PROBES = 4
_KEPT_PROBES = 600
_HEAVIEST = {"hebb": 0.3, "storkey": 0.6, "pseudo-inverse": 0.9, "sparse": 0.6}
_ACTIVITY = 0.1


class CapacityParameters(StorageParameters):
    load: Annotated[
        Annotated[float, Field(ge=0.01, le=1)] | None,
        FormField(
            "Heaviest load",
            "The most patterns a neuron that are tried, up to 1. Blank: to suit the storage.",
            restarts=True,
        ),
    ] = None
    neurons: Annotated[
        int, Field(ge=50, le=1000), FormField("Neurons N", "The size of each net.", restarts=True)
    ] = 500
    noise: Annotated[
        float,
        Field(ge=0, le=1),
        FormField(
            "Noise", "The share of a cue that is flipped.", restarts=True, slider=(0, 1, 0.01)
        ),
    ] = 0.0
    rounds: Annotated[
        int, Field(ge=1, le=10_000), FormField("Rounds", "Nets at each load, before play pauses.")
    ] = 10

    @property
    def heaviest(self) -> float:
        return self.load or _HEAVIEST[self.storage]

    @property
    def random_activity(self) -> float:
        """ρ of the random sparse patterns."""
        return self.activity or _ACTIVITY

    @property
    def loads(self) -> Floats:
        """The patterns a neuron that are tried."""
        return self.counts / self.neurons

    @property
    def counts(self) -> Ints:
        """The numbers of patterns that are tried."""
        loads = self.heaviest * np.arange(1, LOAD_COUNT + 1) / LOAD_COUNT
        return np.asarray(np.rint(loads * self.neurons).clip(1).astype(np.int64))


@dataclass(frozen=True, eq=False)
class Trial:
    """One net. `margins` are z_j ξ_j for the probed patterns; a negative one flips its bit. For
    sparse patterns they are in units of Nρ(1 − ρ)/2, so that there too the signal is near 1."""

    count: int
    stored: Bools
    ends: Bools
    margins: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class CapacityState:
    """The recall measured so far.

    `tally` has a row of (probes, recalled) for each load, and `probes` rows of (load, final
    overlap) for the latest ones. `trial` is the latest net.
    """

    tally: Ints
    probes: Floats
    trial: Trial | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class CapacitySnapshot(Snapshot, CapacityState):
    parameters: CapacityParameters

    @property
    def loads(self) -> Floats:
        return self.parameters.loads

    @property
    def overlaps(self) -> Floats:
        """Of the latest net's probes, each with its own pattern."""
        trial = self.trial
        return self.parameters.overlaps(trial.stored, trial.ends) if trial else np.zeros(0)

    @property
    def recall(self) -> Floats:
        """NaN at a load that has not been tried."""
        return self.tally[:, 1] / np.where(self.tally[:, 0], self.tally[:, 0], np.nan)

    @property
    def breakdown(self) -> float | None:
        """The load at which recall first falls through one half."""
        recall = np.append(1, self.recall)
        loads = np.append(0, self.loads)
        if not (failing := np.flatnonzero(recall < 0.5)).size:
            return None
        pair = [failing[0], failing[0] - 1]
        return float(np.interp(0.5, recall[pair], loads[pair]))


def _pack_trial(trial: Trial) -> Packed:
    return {
        "count": trial.count,
        "stored": trial.stored,
        "ends": trial.ends,
        "margins": trial.margins,
    }


def _unpack_trial(saved: Fields, neurons: int) -> Trial:
    count = saved.integer("count", least=1)
    probed = min(count, _PROBES)
    return Trial(
        count,
        saved.array("stored", np.bool, probed, neurons),
        saved.array("ends", np.bool, probed, neurons),
        saved.array("margins", np.float64, probed * neurons),
    )


class CapacityCodec(Codec[None, CapacityParameters, CapacityState]):
    def pack_state(self, state: CapacityState) -> Packed:
        trial = pack_optional(state.trial, _pack_trial)
        return {"tally": state.tally, "probes": state.probes, "trial": trial}

    def unpack_state(
        self, saved: Fields, context: Context[None, CapacityParameters]
    ) -> CapacityState:
        return CapacityState(
            tally=saved.array("tally", np.int64, LOAD_COUNT, 2),
            probes=saved.array("probes", np.float64, ANY, 2),
            trial=saved.optional("trial", _unpack_trial, context.parameters.neurons),
        )


class CapacityExperiment(Experiment[None, CapacityParameters, CapacityState]):
    """Recall against load.

    A tick builds a net of fresh random patterns, and lets it settle from a few of them.
    """

    name = "capacity"
    grains = ("net", "round")
    parameter_type = CapacityParameters
    codec = CapacityCodec()
    step_schedule = in_cycles_of(LOAD_COUNT, "round")

    def first(self) -> CapacityState:
        return CapacityState(tally=np.zeros((LOAD_COUNT, 2), np.int64), probes=np.zeros((0, 2)))

    def _trial(self, tick: int) -> Trial:
        parameters = self.parameters
        count = int(parameters.counts[tick % LOAD_COUNT])
        size = parameters.neurons
        noise = generator(self.seed, Stream.WEIGHTS, tick)
        activity = parameters.random_activity
        if parameters.is_sparse:
            patterns = random_patterns(noise, count, size, activity)
        else:
            patterns = noise.random((count, size)) < 0.5
        net = parameters.net_of(patterns)
        # From all through the list, since Storkey's rule favours the latest patterns.
        stored = patterns[noise.permutation(count)[:_PROBES]]
        cues = stored ^ (noise.permutation(size) < round(parameters.noise * size))
        if parameters.suits_kernels:
            key = stream_key(self.seed, Stream.CHAIN, tick)
            ends = [hopfield.settled(net.network, cue, key) for cue in cues]
        else:
            ends = [net.settled(cue, noise, hopfield.MOST_SWEEPS) for cue in cues]
        margins = net.inputs(as_values(stored, net.network.states)) * as_values(stored, "pm1")
        if parameters.is_sparse:
            margins /= size * activity * (1 - activity) / 2
        return Trial(count, stored, np.array(ends), margins.ravel())

    def after(self, ticks: int) -> CapacityState:
        tally = self.state.tally.copy()
        probes = self.state.probes
        trial = self.state.trial
        for tick in range(self.tick, self.tick + ticks):
            trial = self._trial(tick)
            overlaps = self.parameters.overlaps(trial.stored, trial.ends)
            place = tick % LOAD_COUNT
            tally[place] += len(overlaps), int((overlaps >= RECALLED).sum())
            rows = [(self.parameters.loads[place], overlap) for overlap in overlaps]
            probes = np.vstack([probes, rows])[-_KEPT_PROBES:]
        return CapacityState(tally=tally, probes=probes, trial=trial)

    def ticks_to_finish(self) -> int | None:
        return max(0, self.parameters.rounds * LOAD_COUNT - self.tick) or None

    def verdict(self) -> str:
        if (load := self.snapshot().breakdown) is None:
            return f"Recall holds at every load up to {self.parameters.loads[-1]:.2f}."
        return f"Half of the patterns are lost at a load of {load:.3f}."

    def metrics(self) -> dict[str, float]:
        now = self.snapshot()
        tried = float(now.loads[now.tally[:, 0] > 0].max(initial=0))
        return {"load_held": now.breakdown or tried}

    def snapshot(self) -> CapacitySnapshot:
        return self.make_snapshot(CapacitySnapshot, **vars(self.state))
