"""A Hopfield net recalling a memory from a damaged cue."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from types import MappingProxyType
from typing import Any

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.boltzmann.gibbs_sampler import UPDATES_PER_CALL, Chain
from simulator.boltzmann.hopfield_net import HopfieldNet
from simulator.boltzmann.network import Notation, as_values
from simulator.core.curves import Curves
from simulator.core.events import Event
from simulator.core.experiment import Experiment
from simulator.core.step_schedule import StepSchedule, in_cycles_of
from simulator.experiments.memory.cues import GAP, cues_in_text, memories_in_text
from simulator.experiments.memory.memories import (
    Memories,
)
from simulator.experiments.memory.recall_setup import (
    RecallParameters,
    RecallSetup,
    glyph_setup,
    sparse_setup,
)
from simulator.experiments.memory.recall_state import RecallCodec, RecallSnapshot, RecallState
from simulator.experiments.memory.storage import StorageParameters
from simulator.kernels.random import Stream, draw_rows, stream_key


@dataclass(frozen=True, eq=False)
class CueFrom(Event):
    """Start over from this picture, damaged as the settings say unless it is `as_is`."""

    on: Bools
    as_is: bool = False


@dataclass(frozen=True)
class Paint(Event):
    """Set pixels of the cue, which starts recall over, or of the running state."""

    verb = "paint"
    pixels: tuple[int, ...]
    on: bool
    cue: bool


@dataclass(frozen=True, eq=False)
class Remember(Event):
    """Store a picture, in place of any with that name."""

    alters_scene = True
    name: str
    on: Bools


@dataclass(frozen=True)
class Forget(Event):
    """Take a memory out of the weights. It stays among the patterns that can be stored."""

    alters_scene = True
    name: str


@dataclass(frozen=True)
class UseCues(Event):
    """Take these cues, a line of text each, and start over from the first, without damage."""

    verb = "cues"
    scriptable = True
    rows: tuple[str, ...]


@dataclass(frozen=True)
class UsePatterns(Event):
    """Store these patterns, a line of text each, in a new net, and start over from the first."""

    verb = "patterns"
    scriptable = True
    alters_scene = True
    rows: tuple[str, ...]


@lru_cache(maxsize=2)
def _net_of(memories: Memories, storage: StorageParameters, states: Notation) -> HopfieldNet:
    """The net that stores these memories. It is kept, since each stroke on the cue is a restart."""
    return storage.net_of(memories.on).converted(states)


class RecallExperiment(Experiment[RecallSetup, RecallParameters, RecallState]):
    """A Hopfield net's recall. A tick is one neuron's update.

    When all neurons update at once, one tick is a whole sweep.
    """

    name = "recall"
    grains = ("neuron", "sweep")
    events = (Paint, CueFrom, Remember, Forget, UseCues, UsePatterns)
    setup_type = RecallSetup
    builders = MappingProxyType({"glyphs": glyph_setup, "sparse": sparse_setup})
    parameter_type = RecallParameters
    codec = RecallCodec()

    @property
    def _sweep_length(self) -> int:
        return self.setup.memories.size if self.parameters.update == "single" else 1

    @property
    def step_schedule(self) -> StepSchedule:
        return in_cycles_of(self._sweep_length, "sweep")

    def _row(self, tick: int, net: HopfieldNet, chain: Chain) -> Floats:
        overlaps = self.parameters.overlaps(self.setup.memories.on, chain.state > 0)
        energy = chain.energy + net.self_energy(chain.state)
        return np.hstack([tick / self._sweep_length, energy, overlaps])

    def first(self) -> RecallState:
        parameters = self.parameters
        memories = self.setup.memories
        strokes = self.setup.painted
        picture = self.setup.picture(parameters.cue)
        damaged = parameters.done_to(picture > 0, memories.shape, self.seed)[0]
        cue = np.where(strokes < 0, damaged & (picture != GAP), strokes > 0)
        storage = StorageParameters(
            **parameters.model_dump(include={*StorageParameters.model_fields})
        )
        net = _net_of(memories, storage, parameters.notation)
        chain = Chain(
            net.network,
            as_values(cue, parameters.notation),
            np.zeros(memories.size, bool),
            stream_key(self.seed, Stream.CHAIN),
        )
        trace = Curves(1).extended(self._row(0, net, chain))
        return RecallState(cue=cue, chain=chain, net=net, trace=trace)

    def after(self, ticks: int) -> RecallState:
        temperature = self.parameters.temperature
        net = self.state.net
        chain = self.state.chain.copy()
        chain.order = self.parameters.order
        earlier = self.state.earlier
        trace = self.state.trace
        tick, end = self.tick, self.tick + ticks
        while tick < end:
            if self.parameters.update == "single":
                count = min(end - tick, trace.until_due(tick), UPDATES_PER_CALL)
                if self.parameters.suits_kernels:
                    chain.advance(count, np.full(1, temperature + 0.0), keep_samples=False)
                else:
                    draws = draw_rows(self.seed, Stream.CHAIN, tick, count, 2)
                    chain = net.updated_in_turn(chain, temperature, draws)
            else:
                count = 1
                earlier = (*earlier[-1:], chain.state > 0)
                draws = draw_rows(self.seed, Stream.CHAIN, tick, 1, len(chain.state))[0]
                values = net.updated_together(chain.state, temperature, draws)
                chain = replace(chain, state=values)
            tick += count
            if trace.due(tick):
                trace = trace.extended(self._row(tick, net, chain))
        return replace(self.state, chain=chain, earlier=earlier, trace=trace)

    def handle(self, event: Event) -> None:
        setup = self.setup
        match event:
            case Paint(pixels, on, cue) if not cue and self.tick:
                self._paint_state(pixels, on)
                return
            case Paint(pixels, on, _):
                strokes = setup.painted.copy()
                strokes[list(pixels)] = on
                self.setup = replace(setup, strokes=strokes)
            case CueFrom(on, as_is):
                self.setup = replace(
                    setup, source=on, strokes=on.astype(np.int64) if as_is else None
                )
                self.parameters = self.parameters.changed({"cue": None})
            case Remember(name, on):
                self._store(
                    setup.memories.without(name).adding(name, on), setup.spare.without(name)
                )
            case Forget(name) if name in setup.memories.names:
                on = setup.memories.on[setup.memories.names.index(name)]
                self._store(setup.memories.without(name), setup.spare.adding(name, on))
            case UseCues(rows):
                cues = cues_in_text(rows, setup.memories.size)
                self.setup = replace(setup, cues=cues, strokes=None)
                self.parameters = self.parameters.changed({"cue": 1, "noise": 0, "mask": "none"})
            case UsePatterns(rows):
                memories = memories_in_text(rows)
                self.setup = RecallSetup(memories, memories.on[0])
                self.parameters = self.parameters.changed({"cue": None})
        self.restart(self.seed)

    def _store(self, memories: Memories, unstored: Memories) -> None:
        """The cue stays the same picture, though the memories' numbers shift."""
        setup = self.setup
        if setup.cues is None:
            setup = replace(setup, source=setup.picture(self.parameters.cue) > 0)
            self.parameters = self.parameters.changed({"cue": None})
        self.setup = replace(setup, memories=memories, unstored=unstored or None)

    def _paint_state(self, pixels: tuple[int, ...], on: bool) -> None:
        painted = self.state.chain.state > 0
        painted[list(pixels)] = on
        chain = replace(self.state.chain, state=as_values(painted, self.parameters.notation))
        self.state = replace(self.state, chain=chain, earlier=())

    def retune(self, old: RecallParameters, changes: Mapping[str, Any]) -> None:
        if self.parameters.cue != old.cue:
            source = self.setup.picture(old.cue) > 0  # which a blank number leaves on show
            self.setup = replace(self.setup, source=source, strokes=None)
            self.restart(self.seed)
        elif self.parameters.differs_from(old):
            strokes = self.setup.painted
            if (strokes >= 0).all():  # a picture of the user's own: damage that
                self.setup = replace(self.setup, source=strokes > 0, strokes=None)
                self.parameters = self.parameters.changed({"cue": None})
            self.restart(self.seed)

    def clock(self) -> str:
        within = f" + {self.offset}/{self._sweep_length}" if self.offset else ""
        return super().clock() + within

    @property
    def ends_by_itself(self) -> bool:
        return self.parameters.temperature == 0 and self.parameters.update == "single"

    def ticks_to_finish(self) -> int | None:
        resting = self.parameters.temperature == 0 and not self.snapshot().restless
        return self._sweep_length - self.offset if resting else None

    def verdict(self) -> str:
        return f"At rest in {self.snapshot().name}."

    def metrics(self) -> dict[str, float]:
        now = self.snapshot()
        return {
            "energy": float(now.net.energy(now.chain.state)),
            "best_overlap": float(np.abs(now.overlaps).max(initial=0)),
            "restless": now.restless,
            "recovered": float(now.recovered),
        }

    def snapshot(self) -> RecallSnapshot:
        return self.make_snapshot(RecallSnapshot, **vars(self.state), setup=self.setup)
