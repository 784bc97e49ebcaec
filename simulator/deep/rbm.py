"""The restricted Boltzmann machine."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Array, Bools, Floats, Singles, frozen
from simulator.boltzmann.network import Network
from simulator.deep.two_layers import two_layer_network
from simulator.deep.units import sigmoid, softplus_sums, weighted_sums
from simulator.errors import InputError
from simulator.notebook import ShownInNotebook

_LARGEST_WEIGHT = 1e12  # so that single-precision sums stay finite


class Rbm(ShownInNotebook):
    """An immutable RBM of 0/1 units with energy E(v, h) = −aᵀv − bᵀh − vᵀWh.

    `weights` is W (V, H), `visible_biases` a (V,) and `hidden_biases` b (H,), all kept in single
    precision. Methods take a batch of states, one a row.
    """

    def __init__(
        self, weights: ArrayLike, visible_biases: ArrayLike, hidden_biases: ArrayLike
    ) -> None:
        self.weights = checked_singles("W", weights)
        if self.weights.ndim != 2 or not self.weights.size:
            raise InputError(f"W must be a table, visible × hidden; got shape {self.weights.shape}")
        self.visible_biases = _checked_biases("a", visible_biases, self.visible, "row")
        self.hidden_biases = _checked_biases("b", hidden_biases, self.hidden, "column")

    @classmethod
    def _trusting(cls, weights: Singles, visible_biases: Singles, hidden_biases: Singles) -> Self:
        rbm = object.__new__(cls)
        rbm.weights = frozen(weights)
        rbm.visible_biases = frozen(visible_biases)
        rbm.hidden_biases = frozen(hidden_biases)
        return rbm

    def __repr__(self) -> str:
        return f"<Rbm of {self.visible} visible and {self.hidden} hidden units>"

    @property
    def visible(self) -> int:
        return int(self.weights.shape[0])

    @property
    def hidden(self) -> int:
        return int(self.weights.shape[1])

    def hidden_means(self, visible: ArrayLike) -> Singles:
        """P(h_j = 1 | v) = σ(b_j + Σ_i v_i w_ij), (B, H)."""
        return sigmoid(hidden_inputs(self, _batch(visible, self.visible)))

    def visible_means(self, hidden: ArrayLike) -> Singles:
        """P(v_i = 1 | h) = σ(a_i + Σ_j w_ij h_j), (B, V)."""
        return sigmoid(visible_inputs(self, _batch(hidden, self.hidden)))

    def free_energy(self, visible: ArrayLike) -> Floats:
        """F(v) = −aᵀv − Σ_j ln(1 + exp(b_j + Σ_i v_i w_ij)), (B,), so that P(v) = e^−F / Z."""
        states = _batch(visible, self.visible)
        return -(states @ self.visible_biases) - softplus_sums(hidden_inputs(self, states))

    def as_network(self) -> Network:
        """The same distribution as a 0/1 network, with units v1, v2, … and then h1, h2, …"""
        return two_layer_network(self.weights, np.append(self.visible_biases, self.hidden_biases))


def unchecked_rbm(weights: Singles, visible_biases: Singles, hidden_biases: Singles) -> Rbm:
    """An RBM of arrays that the engine has just made, with no copy and no check."""
    return Rbm._trusting(weights, visible_biases, hidden_biases)


def with_links_only(rbm: Rbm, links: Bools) -> Rbm:
    return unchecked_rbm(rbm.weights * links, rbm.visible_biases, rbm.hidden_biases)


def hidden_inputs(rbm: Rbm, visible: Array) -> Singles:
    return weighted_sums(visible, rbm.weights, rbm.hidden_biases)


def visible_inputs(rbm: Rbm, hidden: Array) -> Singles:
    return weighted_sums(hidden, rbm.weights.T, rbm.visible_biases)


def rbm_of(network: Network) -> Rbm | None:
    """The same distribution as an RBM, if no weight lies within a layer."""
    network = network.converted("01")
    split = network.visible
    weights = network.sparse_weights
    if split in (0, network.size) or weights[:split, :split].nnz or weights[split:, split:].nnz:
        return None
    return Rbm(weights[:split, split:].toarray(), network.biases[:split], network.biases[split:])


def checked_singles(name: str, values: ArrayLike) -> Singles:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} must have rows of equal length") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers only")
    if (
        array.size
        and not -_LARGEST_WEIGHT <= float(array.min()) <= float(array.max()) <= _LARGEST_WEIGHT
    ):
        raise InputError(f"{name} must be finite, and within ±{_LARGEST_WEIGHT:g}")
    return frozen(np.array(array, np.float32, order="C"))


def _checked_biases(name: str, values: ArrayLike, size: int, line: str) -> Singles:
    biases = checked_singles(name, values)
    if biases.size != size or size not in biases.shape:
        raise InputError(
            f"{name} needs {size} numbers, one for each {line} of W; got shape {biases.shape}"
        )
    return biases.reshape(size)


def _batch(states: ArrayLike, width: int) -> Array:
    try:
        batch = np.atleast_2d(states)
    except ValueError:
        raise InputError(f"expected rows of {width} numbers, all of that length") from None
    if batch.ndim != 2 or batch.shape[1] != width or batch.dtype.kind not in "biuf":
        raise InputError(f"expected rows of {width} numbers; got shape {batch.shape}")
    if not 0 <= batch.min(initial=0) <= batch.max(initial=0) <= 1.000001:
        raise InputError("states must be 0 or 1, or means between them")
    return batch
