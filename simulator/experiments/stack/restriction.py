"""From a Boltzmann machine to an RBM: sweep it, cut the edges within its layers, and then update
a whole layer at once."""

import copy
import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field
from scipy.special import rel_entr

from simulator.arrays import Floats
from simulator.boltzmann.chain import Chain, random_states
from simulator.boltzmann.exact import Exact, decode, encode
from simulator.boltzmann.network import Network
from simulator.boltzmann.working import Working, working_of
from simulator.errors import InputError
from simulator.experiments.base import Event, Experiment, SetParameters, Snapshot, Update
from simulator.experiments.rhythm import Rhythm
from simulator.kernels.random import Stream, generator, stream_key, uniforms
from simulator.parameters import Parameters, Shown

Act = Literal["sweep", "cut", "hidden", "visible"]


class Layers(Parameters):
    visible: Annotated[
        int, Field(ge=2, le=8), Shown("Visible units", "The lower layer.", restarts=True)
    ] = 4
    hidden: Annotated[
        int, Field(ge=2, le=4), Shown("Hidden units", "The upper layer.", restarts=True)
    ] = 3


@dataclass(frozen=True, eq=False)
class LayerWorking:
    """Each of `units` turned on if its draw fell below its chance σ(input)."""

    units: range
    inputs: Floats
    chances: Floats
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
    working: Working | None
    layer: LayerWorking | None
    joint: Floats
    product: Floats
    dependence: Floats
    pairs: int

    def machine(self) -> Network:
        return self.network

    def last_update(self) -> Update | None:
        if (working := self.working) is None:
            return None
        return Update(working, self.network.names[working.unit], self.network.energy(self.state))


def _conditionals(network: Network) -> tuple[Floats, Floats, Floats]:
    """P(v), and P(h | v) and Π_j P(h_j | v) with a row for each v."""
    hidden = network.size - network.visible
    table = Exact(network).probabilities.reshape(-1, 1 << hidden)
    joint, bits = table / table.sum(axis=1, keepdims=True), decode(np.arange(1 << hidden), hidden)
    means = (joint @ bits)[:, None]
    return table.sum(axis=1), joint, np.where(bits, means, 1 - means).prod(axis=2)


def _dependence(network: Network) -> float:
    shares, joint, product = _conditionals(network)
    return max(0.0, float(shares @ rel_entr(joint, product).sum(axis=1)))


class RestrictionExperiment(Experiment):
    """The weights are drawn from the seed, to one decimal so that sums are easy by hand."""

    grains = ("step",)
    parameters: Layers
    rhythm = Rhythm(1, {})

    def __init__(self, parameters: Mapping[str, Any], seed: int) -> None:
        self.parameters = Layers.checked(parameters)
        self.restart(seed)

    @property
    def tick(self) -> int:
        return self._tick

    @property
    def offset(self) -> int:
        return 0

    @property
    def nbytes(self) -> int:
        return 4096

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._chain = self._chain.copy()
        return twin

    def restart(self, seed: int) -> None:
        self.seed, self._tick = seed, 0
        split, size = self.parameters.visible, self.parameters.visible + self.parameters.hidden
        noise = generator(seed, Stream.WEIGHTS)
        sizes = noise.uniform(0.5, 2, (size, size))
        sizes[split:, split:] += 2  # strong, so that their dependence is plain to see
        weights = np.triu(sizes * noise.choice([-1, 1], (size, size)), 1).round(1)
        weights += weights.T
        biases = (-weights.sum(axis=1) / 2).round(1)
        names = [f"v{k + 1}" for k in range(split)] + [f"h{k + 1}" for k in range(size - split)]
        layers = range(split), range(split, size)
        self._pairs = [pair for layer in layers for pair in itertools.combinations(layer, 2)]
        self._networks = []  # after each number of cuts
        for first, second in [(0, 0), *self._pairs]:
            weights[first, second] = weights[second, first] = 0
            self._networks.append(Network(weights, biases, states="01", visible=split, names=names))
        self._dependence = np.array([_dependence(network) for network in self._networks])
        self._state = random_states(self._networks[0], 1, seed)[0]
        key = stream_key(seed, Stream.CHAIN)
        self._chain = Chain(self._networks[0], self._state, np.zeros(size, bool), key)
        self._layer: LayerWorking | None = None

    @property
    def _cuts(self) -> int:
        return min(max(0, self._tick - len(self._state)), len(self._pairs))

    @property
    def _act(self) -> Act | None:
        past_cuts = self._tick - len(self._state) - len(self._pairs)
        if past_cuts > 0:
            return "hidden" if past_cuts % 2 else "visible"
        return "cut" if self._cuts else "sweep" if self._tick else None

    def advance(self, ticks: int) -> None:
        for _ in range(ticks):
            self._tick += 1
            if self._act == "sweep":
                self._chain.advance(1, np.ones(1), keep_samples=False)
                self._state = self._chain.state
            elif self._act != "cut":
                self._update_layer()

    def _update_layer(self) -> None:
        network = self._networks[-1]
        split, upward = network.visible, self._act == "hidden"
        units = range(split, network.size) if upward else range(split)
        inputs = (network.weights @ self._state + network.biases)[units]
        chances = 1 / (1 + np.exp(-inputs))
        draws = uniforms(stream_key(self.seed, Stream.PROBE), self._tick, len(units))
        self._state = self._state.copy()
        self._state[units] = draws < chances
        self._layer = LayerWorking(units, inputs, chances, draws)

    def apply(self, event: Event) -> None:
        if not isinstance(event, SetParameters):
            raise InputError(f"{type(event).__name__} does not apply to this scene")
        self.parameters = self.parameters.changed(event.changes)
        self.restart(self.seed)

    def ticks_to_finish(self) -> int | None:
        return None

    def verdict(self) -> str:
        return ""

    def metrics(self) -> dict[str, float]:
        return {"edges_cut": self._cuts, "dependence": float(self._dependence[self._cuts])}

    def snapshot(self) -> RestrictionSnapshot:
        network, act, record = self._networks[self._cuts], self._act, self._chain.record
        _, joint, product = _conditionals(network)
        given, pair = int(encode(self._state[: network.visible])), self._pairs[self._cuts - 1]
        record = record if act == "sweep" else None
        return RestrictionSnapshot(
            tick=self._tick,
            seed=self.seed,
            parameters=self.parameters,
            clock=f"step {self._tick:,}",
            network=network,
            state=self._state,
            act=act,
            cuts=self._cuts,
            cut=(*pair, float(self._networks[0].weights[pair])) if act == "cut" else None,
            working=None if record is None else working_of(network, self._state, record, "gibbs"),
            layer=self._layer,
            joint=joint[given],
            product=product[given],
            dependence=self._dependence[: self._cuts + 1],
            pairs=len(self._pairs),
        )
