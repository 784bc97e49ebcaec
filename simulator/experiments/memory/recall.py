"""A Hopfield net recalling a memory from a damaged cue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from types import MappingProxyType
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Bools, Floats, Ints
from simulator.boltzmann import hopfield
from simulator.boltzmann.gibbs_sampler import UPDATES_PER_CALL, Chain, Order
from simulator.boltzmann.learning_parameters import NOTATION_LABELS, ORDER_FIELD
from simulator.boltzmann.network import Network, Notation, as_values
from simulator.boltzmann.update_details import UpdateDetails, details_of
from simulator.core.codec import Codec, Context
from simulator.core.curves import Curves, pack_curves, unpack_curves
from simulator.core.events import Event
from simulator.core.experiment import Experiment
from simulator.core.snapshot import NeuronUpdate, Snapshot
from simulator.core.step_schedule import StepSchedule, in_cycles_of
from simulator.experiments.memory.memories import (
    Damage,
    Memories,
    glyphs_named,
    pack_memories,
    unpack_memories,
)
from simulator.files.saved.fields import Fields, Packed
from simulator.files.saved.models import (
    pack_chain,
    pack_network,
    unpack_chain,
    unpack_network,
)
from simulator.kernels.random import Stream, draw_rows, stream_key
from simulator.parameters import FormField

STORAGE_FIELD = FormField(
    "Storage",
    "Hebb adds up the patterns; Storkey takes away what the net already predicts; the "
    "pseudo-inverse makes every pattern stable, but needs them all at once.",
    {"hebb": "Hebb", "storkey": "Storkey", "pseudo-inverse": "Pseudo-inverse"},
    restarts=True,
)


class RecallParameters(Damage):
    storage: Annotated[hopfield.StorageRule, STORAGE_FIELD] = "hebb"
    update: Annotated[
        Literal["single", "together"],
        FormField(
            "Update",
            "One neuron at a time never raises the energy at T = 0. All at once, it can cycle.",
            {"single": "One at a time", "together": "All at once"},
            restarts=True,
        ),
    ] = "single"
    temperature: Annotated[
        float,
        Field(ge=0, le=1000),
        FormField("Temperature", "Above 0, this is a Boltzmann machine.", slider=(0, 1.5, 0.01)),
    ] = 0.0
    order: Annotated[Order, replace(ORDER_FIELD, when={"update": ("single",)})] = "sequential"
    states: Annotated[
        Notation,
        FormField("States", "The values of off and on.", NOTATION_LABELS, restarts=True),
    ] = "pm1"


@dataclass(frozen=True, eq=False)
class RecallSetup:
    """What is stored, and the picture that the cue is made from.

    `strokes` (N,) is what the user has painted over the cue: 0 or 1, and −1 where nothing.
    """

    memories: Memories
    source: Bools
    strokes: Ints | None = None

    @property
    def painted(self) -> Ints:
        return np.full(self.memories.size, -1) if self.strokes is None else self.strokes


def glyph_setup(stored: Sequence[str], cue: Sequence[str]) -> RecallSetup:
    """The cue is the majority of the glyphs that it names."""
    return RecallSetup(glyphs_named(stored), hopfield.blend(glyphs_named(cue).on))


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

    name: str
    on: Bools


@dataclass(frozen=True)
class Forget(Event):
    """Take a memory out."""

    name: str


@dataclass(frozen=True, eq=False, kw_only=True)
class RecallState:
    """The cue, and the net's way from it.

    `earlier` holds the last two states of all-at-once updates, the latest last. `trace` has rows of
    the time in sweeps, the energy, and the overlap with each memory.
    """

    cue: Bools
    chain: Chain
    earlier: tuple[Bools, ...] = ()
    trace: Curves


@dataclass(frozen=True, eq=False, kw_only=True)
class RecallSnapshot(Snapshot, RecallState):
    parameters: RecallParameters
    memories: Memories

    @property
    def network(self) -> Network:
        return self.chain.network

    @property
    def on(self) -> Bools:
        return self.chain.state > 0

    @property
    def details(self) -> UpdateDetails | None:
        chain = self.chain
        if chain.record is None:
            return None
        return details_of(chain.network, chain.state, chain.record, "gibbs")

    @cached_property
    def restless(self) -> int:
        return int(hopfield.restless(self.network, self.chain.state).sum())

    @property
    def cycling(self) -> bool:
        returned = len(self.earlier) == 2 and np.array_equal(self.earlier[0], self.on)
        return returned and not np.array_equal(self.earlier[1], self.on)

    @cached_property
    def likeness(self) -> hopfield.NearestMemory:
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
            what = f"the memory {names[0]}"
        if kind == "inverted":
            what += ", inverted"
        if not wrong:
            return what
        distance = "1 pixel" if wrong == 1 else f"{wrong} pixels"
        return f"a spurious state {distance} from {what}" if resting else f"{distance} from {what}"

    def machine(self) -> Network:
        return self.network

    def current_state(self) -> Bools:
        """Which neurons are on."""
        return self.on

    def grid_shape(self) -> tuple[int, int]:
        """The rows and columns in which the neurons make a picture."""
        return self.memories.shape

    def last_update(self) -> NeuronUpdate | None:
        if (details := self.details) is None:
            return None
        return NeuronUpdate(details, self.network.names[details.unit], self.chain.energy)


@lru_cache(maxsize=2)
def _network_of(memories: Memories, storage: hopfield.StorageRule, states: Notation) -> Network:
    """The net that stores these memories. It is kept, since each stroke on the cue is a restart."""
    return hopfield.store(memories.on, storage).converted(states)


class RecallCodec(Codec[RecallSetup, RecallParameters, RecallState]):
    def pack_setup(self, setup: RecallSetup) -> Packed:
        memories = pack_memories(setup.memories)
        return {"memories": memories, "source": setup.source, "strokes": setup.painted}

    def unpack_setup(self, saved: Fields) -> RecallSetup:
        memories = unpack_memories(saved.part("memories"))
        source = saved.array("source", np.bool, memories.size)
        return RecallSetup(memories, source, saved.array("strokes", np.int64, memories.size))

    def pack_state(self, state: RecallState) -> Packed:
        return {
            "network": pack_network(state.chain.network),
            "cue": state.cue,
            "chain": pack_chain(state.chain),
            "earlier": state.earlier,
            "trace": pack_curves(state.trace),
        }

    def unpack_state(
        self, saved: Fields, context: Context[RecallSetup, RecallParameters]
    ) -> RecallState:
        memories = context.setup.memories
        size = memories.size
        network = unpack_network(saved.part("network"))
        if (network.size, network.states) != (size, context.parameters.states):
            saved.refuse("network", f"of {size} neurons, in the run's notation")
        key = stream_key(context.seed, Stream.CHAIN)
        return RecallState(
            cue=saved.array("cue", np.bool, size),
            chain=unpack_chain(saved.part("chain"), network, key),
            earlier=saved.each("earlier", lambda items, k: items.array(k, np.bool, size), most=2),
            trace=unpack_curves(saved.part("trace"), 2 + len(memories)),
        )


class RecallExperiment(Experiment[RecallSetup, RecallParameters, RecallState]):
    """A Hopfield net's recall. A tick is one neuron's update.

    When all neurons update at once, one tick is a whole sweep.
    """

    name = "recall"
    grains = ("neuron", "sweep")
    events = (Paint, CueFrom, Remember, Forget)
    setup_type = RecallSetup
    builders = MappingProxyType({"glyphs": glyph_setup})
    parameter_type = RecallParameters
    codec = RecallCodec()

    @property
    def _sweep_length(self) -> int:
        return self.setup.memories.size if self.parameters.update == "single" else 1

    @property
    def step_schedule(self) -> StepSchedule:
        return in_cycles_of(self._sweep_length, "sweep")

    def _row(self, tick: int, chain: Chain) -> Floats:
        overlaps = hopfield.overlaps(self.setup.memories.on, chain.state > 0)
        return np.hstack([tick / self._sweep_length, chain.energy, overlaps])

    def first(self) -> RecallState:
        parameters = self.parameters
        memories = self.setup.memories
        strokes = self.setup.painted
        damaged = parameters.done_to(self.setup.source, memories.shape, self.seed)[0]
        cue = np.where(strokes < 0, damaged, strokes > 0)
        chain = Chain(
            _network_of(memories, parameters.storage, parameters.states),
            as_values(cue, parameters.states),
            np.zeros(memories.size, bool),
            stream_key(self.seed, Stream.CHAIN),
        )
        return RecallState(cue=cue, chain=chain, trace=Curves(1).extended(self._row(0, chain)))

    def after(self, ticks: int) -> RecallState:
        temperature = self.parameters.temperature
        chain = self.state.chain.copy()
        chain.order = self.parameters.order
        earlier = self.state.earlier
        trace = self.state.trace
        tick, end = self.tick, self.tick + ticks
        while tick < end:
            if self.parameters.update == "single":
                count = min(end - tick, trace.until_due(tick), UPDATES_PER_CALL)
                chain.advance(count, np.full(1, temperature + 0.0), keep_samples=False)
            else:
                count = 1
                earlier = (*earlier[-1:], chain.state > 0)
                draws = draw_rows(self.seed, Stream.CHAIN, tick, 1, len(chain.state))[0]
                values = hopfield.updated_together(chain.network, chain.state, temperature, draws)
                chain = replace(chain, state=values)
            tick += count
            if trace.due(tick):
                trace = trace.extended(self._row(tick, chain))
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
                self.setup = replace(setup, source=on, strokes=np.where(as_is, on, -1))
            case Remember(name, on):
                self.setup = replace(setup, memories=setup.memories.without(name).adding(name, on))
            case Forget(name):
                self.setup = replace(setup, memories=setup.memories.without(name))
        self.restart(self.seed)

    def _paint_state(self, pixels: tuple[int, ...], on: bool) -> None:
        painted = self.state.chain.state > 0
        painted[list(pixels)] = on
        chain = replace(self.state.chain, state=as_values(painted, self.parameters.states))
        self.state = replace(self.state, chain=chain, earlier=())

    def retune(self, old: RecallParameters, changes: Mapping[str, Any]) -> None:
        if self.parameters.differs_from(old):
            strokes = self.setup.painted
            if (strokes >= 0).all():  # a picture of the user's own: damage that
                self.setup = replace(self.setup, source=strokes > 0, strokes=None)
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
        overlaps = hopfield.overlaps(now.memories.on, now.on)
        return {
            "energy": float(now.network.energy(now.chain.state)),
            "best_overlap": float(np.abs(overlaps).max(initial=0)),
            "restless": now.restless,
        }

    def snapshot(self) -> RecallSnapshot:
        return self.make_snapshot(RecallSnapshot, **vars(self.state), memories=self.setup.memories)
