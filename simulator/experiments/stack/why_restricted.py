"""From a Boltzmann machine to an RBM: sweep it, cut the edges within its layers, and then update
a whole layer at once."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Floats
from simulator.boltzmann.exact import Exact, decode, encode
from simulator.boltzmann.gibbs_sampler import Chain, random_states
from simulator.boltzmann.network import Network
from simulator.boltzmann.update_details import UpdateDetails, details_of
from simulator.core.codec import Codec, Context
from simulator.core.experiment import Experiment
from simulator.core.snapshot import NeuronUpdate, Snapshot
from simulator.files.saved.fields import Fields, Packed, pack_optional
from simulator.files.saved.models import (
    pack_chain,
    pack_network,
    unpack_chain,
    unpack_network,
)
from simulator.kernels.random import Stream, generator, stream_key, uniforms
from simulator.parameters import FormField, Parameters
from simulator.special import rel_entr

Act = Literal["sweep", "cut", "hidden", "visible"]


class RestrictionParameters(Parameters):
    visible: Annotated[
        int, Field(ge=2, le=8), FormField("Visible units", "The lower layer.", restarts=True)
    ] = 4
    hidden: Annotated[
        int, Field(ge=2, le=4), FormField("Hidden units", "The upper layer.", restarts=True)
    ] = 3


@dataclass(frozen=True, eq=False)
class LayerUpdateDetails:
    """Each of `units` turned on if its draw fell below its probability σ(input)."""

    units: range
    inputs: Floats
    probabilities: Floats
    draws: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class RestrictionSnapshot(Snapshot):
    """`joint` is P(h | v) for every hidden state, and `product` is Π_j P(h_j | v). `dependence`
    is the KL between them, averaged over P(v), after each number of cuts."""

    network: Network
    state: Floats
    act: Act | None  # what the last step did
    cuts: int
    cut: tuple[int, int, float] | None  # the edge just cut, and its weight
    details: UpdateDetails | None
    layer: LayerUpdateDetails | None
    joint: Floats
    product: Floats
    dependence: Floats
    pairs: int

    def machine(self) -> Network:
        return self.network

    def last_update(self) -> NeuronUpdate | None:
        if (details := self.details) is None:
            return None
        return NeuronUpdate(
            details, self.network.names[details.unit], self.network.energy(self.state)
        )


def _conditionals(network: Network) -> tuple[Floats, Floats, Floats]:
    """P(v), and P(h | v) and Π_j P(h_j | v) with a row for each v."""
    hidden = network.size - network.visible
    table = Exact(network).probabilities.reshape(-1, 1 << hidden)
    joint = table / table.sum(axis=1, keepdims=True)
    bits = decode(np.arange(1 << hidden), hidden)
    means = (joint @ bits)[:, None]
    return table.sum(axis=1), joint, np.where(bits, means, 1 - means).prod(axis=2)


def _dependence(network: Network) -> float:
    shares, joint, product = _conditionals(network)
    return max(0.0, float(shares @ rel_entr(joint, product).sum(axis=1)))


@dataclass(frozen=True, eq=False)
class CutLinks:
    """The `pairs` within a layer, in the order of cutting, with the network and the hidden units'
    dependence after each number of cuts."""

    pairs: list[tuple[int, int]]
    networks: list[Network]
    dependence: Floats


@lru_cache(maxsize=4)
def _cuts_of(whole: Network) -> CutLinks:
    layers = range(whole.visible), range(whole.visible, whole.size)
    pairs = [pair for layer in layers for pair in itertools.combinations(layer, 2)]
    weights = whole.weights.copy()
    networks = [whole]
    for first, second in pairs:
        weights[first, second] = weights[second, first] = 0
        networks.append(
            Network(weights, whole.biases, states="01", visible=whole.visible, names=whole.names)
        )
    return CutLinks(pairs, networks, np.array([_dependence(network) for network in networks]))


@dataclass(frozen=True, eq=False, kw_only=True)
class RestrictionState:
    """The units' values.

    `chain` makes the first sweep, of the uncut network. `values` (n,) are the units' now, and
    `layer` is the latest update of a whole layer.
    """

    chain: Chain
    values: Floats
    layer: LayerUpdateDetails | None = None


class RestrictionCodec(Codec[None, RestrictionParameters, RestrictionState]):
    def pack_state(self, state: RestrictionState) -> Packed:
        return {
            "network": pack_network(state.chain.network),
            "chain": pack_chain(state.chain),
            "values": state.values,
            "layer": pack_optional(state.layer, _pack_layer),
        }

    def unpack_state(
        self, saved: Fields, context: Context[None, RestrictionParameters]
    ) -> RestrictionState:
        visible = context.parameters.visible
        size = visible + context.parameters.hidden
        network = unpack_network(saved.part("network"))
        if (network.size, network.visible, network.states) != (size, visible, "01"):
            saved.refuse("network", f"of {size} units of 0 or 1, {visible} of them visible")
        key = stream_key(context.seed, Stream.CHAIN)
        return RestrictionState(
            chain=unpack_chain(saved.part("chain"), network, key),
            values=saved.array("values", np.float64, size),
            layer=saved.optional("layer", _unpack_layer, network),
        )


def _units_of(network: Network, hidden: bool) -> range:
    return range(network.visible, network.size) if hidden else range(network.visible)


def _pack_layer(layer: LayerUpdateDetails) -> Packed:
    return {
        "hidden": layer.units.start > 0,
        "inputs": layer.inputs,
        "probabilities": layer.probabilities,
        "draws": layer.draws,
    }


def _unpack_layer(saved: Fields, network: Network) -> LayerUpdateDetails:
    units = _units_of(network, saved.flag("hidden"))
    return LayerUpdateDetails(
        units,
        saved.array("inputs", np.float64, len(units)),
        saved.array("probabilities", np.float64, len(units)),
        saved.array("draws", np.float64, len(units)),
    )


class RestrictionExperiment(Experiment[None, RestrictionParameters, RestrictionState]):
    """Making an RBM of a Boltzmann machine.

    The weights are drawn from the seed, to one decimal so that sums are easy by hand.
    """

    name = "random-machine"
    parameter_type = RestrictionParameters
    codec = RestrictionCodec()

    def first(self) -> RestrictionState:
        split = self.parameters.visible
        size = split + self.parameters.hidden
        noise = generator(self.seed, Stream.WEIGHTS)
        sizes = noise.uniform(0.5, 2, (size, size))
        sizes[split:, split:] += 2  # strong, so that their dependence is plain to see
        weights = np.triu(sizes * noise.choice([-1, 1], (size, size)), 1).round(1)
        weights += weights.T
        biases = (-weights.sum(axis=1) / 2).round(1)
        names = [f"v{k + 1}" for k in range(split)] + [f"h{k + 1}" for k in range(size - split)]
        network = Network(weights, biases, states="01", visible=split, names=names)
        values = random_states(network, 1, self.seed)[0]
        chain = Chain(network, values, np.zeros(size, bool), stream_key(self.seed, Stream.CHAIN))
        return RestrictionState(chain=chain, values=values)

    @property
    def _cuts(self) -> CutLinks:
        return _cuts_of(self.state.chain.network)

    def _cuts_made(self, tick: int) -> int:
        return min(max(0, tick - len(self.state.values)), len(self._cuts.pairs))

    def _act(self, tick: int) -> Act | None:
        """What the step that ends at `tick` does."""
        past_cuts = tick - len(self.state.values) - len(self._cuts.pairs)
        if past_cuts > 0:
            return "hidden" if past_cuts % 2 else "visible"
        if self._cuts_made(tick):
            return "cut"
        return "sweep" if tick else None

    def after(self, ticks: int) -> RestrictionState:
        state = self.state
        for tick in range(self.tick + 1, self.tick + ticks + 1):
            act = self._act(tick)
            if act == "sweep":
                chain = state.chain.copy()
                chain.advance(1, np.ones(1), keep_samples=False)
                state = RestrictionState(chain=chain, values=chain.state)
            elif act != "cut":
                state = self._layer_updated(state, act == "hidden", tick)
        return state

    def _layer_updated(self, state: RestrictionState, hidden: bool, tick: int) -> RestrictionState:
        network = self._cuts.networks[-1]
        units = _units_of(network, hidden)
        inputs = (network.weights @ state.values + network.biases)[units]
        probabilities = 1 / (1 + np.exp(-inputs))
        draws = uniforms(stream_key(self.seed, Stream.PROBE), tick, len(units))
        values = state.values.copy()
        values[units] = draws < probabilities
        layer = LayerUpdateDetails(units, inputs, probabilities, draws)
        return RestrictionState(chain=state.chain, values=values, layer=layer)

    def retune(self, old: RestrictionParameters, changes: Mapping[str, Any]) -> None:
        self.restart(self.seed)

    def metrics(self) -> dict[str, float]:
        made = self._cuts_made(self.tick)
        return {"edges_cut": made, "dependence": float(self._cuts.dependence[made])}

    def snapshot(self) -> RestrictionSnapshot:
        cuts = self._cuts
        made = self._cuts_made(self.tick)
        act = self._act(self.tick)
        network = cuts.networks[made]
        values = self.state.values
        _, joint, product = _conditionals(network)
        given = int(encode(values[: network.visible]))
        pair = cuts.pairs[made - 1]
        record = self.state.chain.record if act == "sweep" else None
        return self.make_snapshot(
            RestrictionSnapshot,
            network=network,
            state=values,
            act=act,
            cuts=made,
            cut=(*pair, float(cuts.networks[0].weights[pair])) if act == "cut" else None,
            details=None if record is None else details_of(network, values, record, "gibbs"),
            layer=self.state.layer,
            joint=joint[given],
            product=product[given],
            dependence=cuts.dependence[: made + 1],
            pairs=len(cuts.pairs),
        )
