"""A Hopfield net recalling a memory from a damaged cue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Array, Bools, Floats
from simulator.boltzmann import hopfield
from simulator.boltzmann.chain import UPDATES_PER_CALL, Chain, Order
from simulator.boltzmann.network import Network, Notation, as_values
from simulator.boltzmann.recipe import NOTATION_LABELS, ORDER_SHOWN
from simulator.boltzmann.working import Working, working_of
from simulator.experiments.base import Event, Snapshot, Update
from simulator.experiments.curves import Curves
from simulator.experiments.memory.memories import Damage, Memories, glyphs_named
from simulator.experiments.pure import PureExperiment
from simulator.experiments.rhythm import Rhythm
from simulator.kernels.random import Stream, draw_rows, stream_key
from simulator.parameters import Shown

STORAGE_SHOWN = Shown(
    "Storage",
    "Hebb adds up the patterns; Storkey takes away what the net already predicts; the "
    "pseudo-inverse makes every pattern stable, but needs them all at once.",
    {"hebb": "Hebb", "storkey": "Storkey", "pseudo-inverse": "Pseudo-inverse"},
    restarts=True,
)


class RecallSettings(Damage):
    storage: Annotated[hopfield.StorageRule, STORAGE_SHOWN] = "hebb"
    update: Annotated[
        Literal["single", "together"],
        Shown(
            "Update",
            "One neuron at a time never raises the energy at T = 0. All at once, it can cycle.",
            {"single": "One at a time", "together": "All at once"},
            restarts=True,
        ),
    ] = "single"
    temperature: Annotated[
        float,
        Field(ge=0, le=1000),
        Shown("Temperature", "Above 0, this is a Boltzmann machine.", slider=(0, 1.5, 0.01)),
    ] = 0.0
    order: Annotated[Order, replace(ORDER_SHOWN, when={"update": ("single",)})] = "sequential"
    states: Annotated[
        Notation,
        Shown("States", "The values of off and on.", NOTATION_LABELS, restarts=True),
    ] = "pm1"


@dataclass(frozen=True, eq=False)
class Recollection:
    """What is stored, and the picture that the cue is made from."""

    memories: Memories
    source: Bools


def glyph_recollection(stored: Sequence[str], cue: Sequence[str]) -> Recollection:
    """The cue is the majority of the glyphs that it names."""
    return Recollection(glyphs_named(stored), hopfield.blend(glyphs_named(cue).on))


@dataclass(frozen=True, eq=False)
class CueFrom(Event):
    """Start over from this picture, damaged as the settings say unless it is `as_is`."""

    on: Bools
    as_is: bool = False


@dataclass(frozen=True)
class Paint(Event):
    """On the cue, which starts recall over, or on the running state."""

    pixels: tuple[int, ...]
    on: bool
    cue: bool


@dataclass(frozen=True, eq=False)
class Remember(Event):
    """Store a picture, in place of any with that name."""

    name: str
    on: Bools


@dataclass(frozen=True)
class Forget(Event):
    name: str


@dataclass(frozen=True, eq=False, kw_only=True)
class RecallSnapshot(Snapshot):
    """`earlier` holds the last two states of all-at-once updates, the latest last. `trace` has
    rows of the time in sweeps, the energy, and the overlap with each memory."""

    parameters: RecallSettings
    memories: Memories
    cue: Bools
    chain: Chain
    earlier: tuple[Bools, ...] = ()
    trace: Curves

    @property
    def network(self) -> Network:
        return self.chain.network

    @property
    def on(self) -> Bools:
        return self.chain.state > 0

    @property
    def working(self) -> Working | None:
        chain = self.chain
        if chain.record is None:
            return None
        return working_of(chain.network, chain.state, chain.record, "gibbs")

    @cached_property
    def restless(self) -> int:
        return int(hopfield.restless(self.network, self.chain.state).sum())

    @property
    def cycling(self) -> bool:
        returned = len(self.earlier) == 2 and np.array_equal(self.earlier[0], self.on)
        return returned and not np.array_equal(self.earlier[1], self.on)

    @cached_property
    def likeness(self) -> hopfield.Likeness:
        return hopfield.likeness(self.memories.on, self.on)

    @property
    def name(self) -> str:
        """What the state is, in words."""
        if self.cycling:
            return f"a two-cycle, in which {int((self.on != self.earlier[1]).sum())} neurons blink"
        kind, parts, signs, wrong = self.likeness
        resting = not self.restless
        if kind == "other":
            return "a spurious state, unlike any memory" if resting else "not near any memory"
        names = [f"“{self.memories.names[part][:24]}”" for part in parts]
        if kind == "mixture":
            terms = (f"{'+' if s > 0 else '−'} {n}" for s, n in zip(signs, names, strict=True))
            what = "the mixture " + " ".join(terms).removeprefix("+ ")
        else:
            what = f"the memory {names[0]}" + ", inverted" * (kind == "inverted")
        if not wrong:
            return what
        return f"{'a spurious state ' * resting}{wrong} pixel{'s' * (wrong > 1)} from {what}"

    def machine(self) -> Network:
        return self.network

    def last_update(self) -> Update | None:
        if (working := self.working) is None:
            return None
        return Update(working, self.network.names[working.unit], self.chain.energy)


class RecallExperiment(PureExperiment[RecallSettings, RecallSnapshot]):
    """When all neurons update at once, one tick is a whole sweep."""

    declared, grains = RecallSettings, ("neuron", "sweep")

    def __init__(self, subject: Recollection, parameters: Mapping[str, Any], seed: int) -> None:
        self._memories, self._source = subject.memories, subject.source
        self._strokes: Array = np.full(subject.memories.size, -1)  # 0 or 1 where painted
        self._stored: tuple[Memories, str, Network] | None = None
        super().__init__(parameters, seed)

    def _network(self) -> Network:
        """Kept between restarts, since each stroke on the cue is one."""
        settings = self.parameters
        wanted = self._memories, settings.storage + settings.states
        if self._stored is None or self._stored[:2] != wanted:
            network = hopfield.store(self._memories.on, settings.storage)
            self._stored = *wanted, network.converted(settings.states)
        return self._stored[2]

    def _row(self, tick: int, chain: Chain) -> Floats:
        overlaps = hopfield.overlaps(self._memories.on, chain.state > 0)
        return np.hstack([tick / self.rhythm.length, chain.energy, overlaps])

    def _first(self) -> RecallSnapshot:
        settings, memories = self.parameters, self._memories
        length = memories.size if settings.update == "single" else 1
        self.rhythm = Rhythm(length, {"sweep": np.array([length])})
        damaged = settings.done_to(self._source, memories.shape, self.seed)[0]
        cue = np.where(self._strokes < 0, damaged, self._strokes > 0)
        state, key = as_values(cue, settings.states), stream_key(self.seed, Stream.CHAIN)
        chain = Chain(self._network(), state, np.zeros(memories.size, bool), key)
        return RecallSnapshot(
            seed=self.seed,
            parameters=settings,
            memories=memories,
            cue=cue,
            chain=chain,
            trace=Curves(1).extended(self._row(0, chain)),
        )

    def _after(self, ticks: int) -> RecallSnapshot:
        settings, chain = self.parameters, self.now.chain.copy()
        tick, earlier, trace = self.tick, self.now.earlier, self.now.trace
        chain.order = settings.order
        while tick < self.tick + ticks:
            if settings.update == "single":
                count = min(self.tick + ticks - tick, trace.until_due(tick), UPDATES_PER_CALL)
                chain.advance(count, np.full(1, settings.temperature + 0.0), keep_samples=False)
            else:
                count, earlier = 1, (*earlier[-1:], chain.state > 0)
                draws = draw_rows(self.seed, Stream.CHAIN, tick, 1, len(chain.state))[0]
                state = hopfield.updated_together(
                    chain.network, chain.state, settings.temperature, draws
                )
                chain = replace(chain, state=state)
            if trace.due(tick := tick + count):
                trace = trace.extended(self._row(tick, chain))
        return replace(self.now, chain=chain, earlier=earlier, trace=trace)

    def apply(self, event: Event) -> None:
        match event:
            case Paint(pixels, on, cue) if not cue and self.tick:
                painted = self.now.on
                painted[list(pixels)] = on
                chain = replace(self.now.chain, state=as_values(painted, self.parameters.states))
                self.now = replace(self.now, chain=chain, earlier=())
                return
            case Paint(pixels, on, _):
                self._strokes = self._strokes.copy()
                self._strokes[list(pixels)] = on
            case CueFrom(on, as_is):
                self._source, self._strokes = on, np.where(as_is, on, -1)
            case Remember(name, on):
                self._memories = self._memories.without(name).adding(name, on)
            case Forget(name):
                self._memories = self._memories.without(name)
            case _:
                super().apply(event)
                return
        self.restart(self.seed)

    def _retune(self, old: RecallSettings) -> None:
        if self.parameters.differs_from(old):
            if (self._strokes >= 0).all():  # a picture of the user's own: damage that
                self._source, self._strokes = self._strokes > 0, np.full_like(self._strokes, -1)
            self.restart(self.seed)

    def _clock(self) -> str:
        return super()._clock() + f" + {self.offset}/{self.rhythm.length}" * bool(self.offset)

    @property
    def ends_by_itself(self) -> bool:
        return self.parameters.temperature == 0 and self.parameters.update == "single"

    def ticks_to_finish(self) -> int | None:
        resting = self.parameters.temperature == 0 and not self.now.restless
        return self.rhythm.length - self.offset if resting else None

    def verdict(self) -> str:
        return f"At rest in {self.now.name}."

    def metrics(self) -> dict[str, float]:
        overlaps = hopfield.overlaps(self._memories.on, self.now.on)
        return {
            "energy": float(self.now.network.energy(self.now.chain.state)),
            "best_overlap": float(np.abs(overlaps).max(initial=0)),
            "restless": self.now.restless,
        }
