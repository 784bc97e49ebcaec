"""Where a recall stands, what that state is called, and how it is saved."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.boltzmann import hopfield
from simulator.boltzmann.gibbs_sampler import Chain
from simulator.boltzmann.hopfield_net import HopfieldNet
from simulator.boltzmann.network import Network
from simulator.boltzmann.update_details import UpdateDetails
from simulator.core.codec import Codec, Context
from simulator.core.curves import Curves, pack_curves, unpack_curves
from simulator.core.snapshot import NeuronUpdate, Snapshot
from simulator.experiments.memory.memories import (
    Memories,
    pack_memories,
    unpack_memories,
)
from simulator.experiments.memory.recall_setup import RecallParameters, RecallSetup
from simulator.files.saved.fields import ANY, Fields, Packed
from simulator.files.saved.models import (
    pack_chain,
    pack_network,
    unpack_chain,
    unpack_network,
)
from simulator.kernels.random import Stream, stream_key


@dataclass(frozen=True, eq=False, kw_only=True)
class RecallState:
    """The cue, and the net's way from it.

    `earlier` holds the last two states of all-at-once updates, the latest last. `trace` has rows of
    the time in sweeps, the energy, and the overlap with each memory. The chain runs on the network
    of `net`.
    """

    cue: Bools
    chain: Chain
    net: HopfieldNet
    earlier: tuple[Bools, ...] = ()
    trace: Curves


@dataclass(frozen=True, eq=False, kw_only=True)
class RecallSnapshot(Snapshot, RecallState):
    parameters: RecallParameters
    setup: RecallSetup

    @property
    def memories(self) -> Memories:
        return self.setup.memories

    @property
    def energy(self) -> float:
        return float(self.chain.energy + self.net.self_energy(self.chain.state))

    @cached_property
    def overlaps(self) -> Floats:
        """Of the state with each memory."""
        return self.parameters.overlaps(self.memories.on, self.on)

    @property
    def gaps(self) -> Bools:
        """The neurons that the cue says nothing about, and which so start off."""
        return (self.setup.picture(self.parameters.cue) < 0) & (self.setup.painted < 0)

    @property
    def recovered(self) -> bool:
        """Whether the state is the cued memory, in every neuron."""
        return bool((self.setup.cued(self.parameters.cue) == self.on).all(axis=1).any())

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
        return self.net.details(chain.state, chain.record)

    @cached_property
    def restless(self) -> int:
        return int(self.net.restless(self.chain.state).sum())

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
        if self.parameters.is_sparse and (kind != "memory" or wrong) and not self.on.any():
            return "silence, with every neuron off"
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
        return self.net.machine()

    def current_state(self) -> Bools:
        """Which neurons are on."""
        return self.on

    def grid_shape(self) -> tuple[int, int]:
        """The rows and columns in which the neurons make a picture."""
        return self.memories.shape

    def last_update(self) -> NeuronUpdate | None:
        if (details := self.details) is None:
            return None
        return NeuronUpdate(details, self.network.names[details.unit], self.energy)


class RecallCodec(Codec[RecallSetup, RecallParameters, RecallState]):
    def pack_setup(self, setup: RecallSetup) -> Packed:
        memories = pack_memories(setup.memories)
        packed: Packed = {"memories": memories, "source": setup.source, "strokes": setup.painted}
        if setup.unstored:
            packed["unstored"] = pack_memories(setup.unstored)
        if setup.cues is not None:
            packed["cues"] = setup.cues
        return packed

    def unpack_setup(self, saved: Fields) -> RecallSetup:
        memories = unpack_memories(saved.part("memories"))
        source = saved.array("source", np.bool, memories.size)
        strokes = saved.array("strokes", np.int64, memories.size)
        unstored = saved.optional("unstored", unpack_memories)
        if unstored is not None and unstored.size != memories.size:
            saved.refuse("unstored", f"patterns of {memories.size} bits")
        cues = saved.optional_array("cues", np.int64, ANY, memories.size)
        if cues is not None and not (len(cues) and np.isin(cues, (-1, 0, 1)).all()):
            saved.refuse("cues", "at least one row of 0, 1 and −1")
        painted = strokes if (strokes >= 0).any() else None
        return RecallSetup(memories, source, painted, unstored, cues)

    def pack_state(self, state: RecallState) -> Packed:
        packed: Packed = {
            "network": pack_network(state.chain.network),
            "cue": state.cue,
            "chain": pack_chain(state.chain),
            "earlier": state.earlier,
            "trace": pack_curves(state.trace),
        }
        if state.net.self_weights.any():
            packed["self_weights"] = state.net.self_weights
        return packed

    def unpack_state(
        self, saved: Fields, context: Context[RecallSetup, RecallParameters]
    ) -> RecallState:
        memories = context.setup.memories
        size = memories.size
        network = unpack_network(saved.part("network"))
        if (network.size, network.states) != (size, context.parameters.notation):
            saved.refuse("network", f"of {size} neurons, in the run's notation")
        key = stream_key(context.seed, Stream.CHAIN)
        context.setup.picture(context.parameters.cue)  # refuses a cue that is not there
        self_weights = saved.optional_array("self_weights", np.float64, size)
        if self_weights is None:
            self_weights = np.zeros(size)
        return RecallState(
            net=HopfieldNet(network, self_weights, context.parameters.ties),
            cue=saved.array("cue", np.bool, size),
            chain=unpack_chain(saved.part("chain"), network, key),
            earlier=saved.each("earlier", lambda items, k: items.array(k, np.bool, size), most=2),
            trace=unpack_curves(saved.part("trace"), 2 + len(memories)),
        )
