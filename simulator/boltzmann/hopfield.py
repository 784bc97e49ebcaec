"""The Hopfield net: storing patterns in the weights, and naming the state that recall ends in.

Patterns are rows of on/off flags (P, N); ξ is the same as ±1. Overlaps are m = ξ · x / N.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit

from simulator.arrays import Array, Bools, Floats
from simulator.boltzmann.network import OFF_VALUE, Network, as_values
from simulator.kernels.chain import RESTING_SLACK, settle

StorageRule = Literal["hebb", "storkey", "pseudo-inverse"]
Kind = Literal["memory", "inverted", "mixture", "other"]

HEBB_CAPACITY = 0.138  # patterns a neuron, as N grows (Amit, Gutfreund and Sompolinsky)
_NEAR = 0.8  # the overlap from which a state is said to be near another
_MOST_SWEEPS = 200


def hebb_rate(size: int) -> float:
    """1/N to 24 bits, so that sums of its multiples are exact and a tie is really zero."""
    return float(np.float32(1 / size))


def _storkey(patterns: Floats) -> Floats:
    """w_ji += (ξ_j ξ_i − ξ_j h_ij − h_ji ξ_i) / N, where h_ji is j's input without i.

    That is W ← (1 + 2/N) W + (ξcᵀ + cξᵀ)/N with c = ξ/2 − Wξ, so W is kept as its factors.
    """
    size = patterns.shape[1]
    partners = np.zeros_like(patterns)
    diagonal = np.zeros(size)
    for k, pattern in enumerate(patterns):
        inputs = (partners[:k] @ pattern) @ patterns[:k] + (patterns[:k] @ pattern) @ partners[:k]
        partner = (pattern / 2 - (inputs - diagonal * pattern)) / size
        partners[:k] *= 1 + 2 / size
        partners[k] = partner
        diagonal = diagonal * (1 + 2 / size) + 2 * pattern * partner
    return 2 * patterns.T @ partners


def store(on: Bools, rule: StorageRule) -> Network:
    """Hebb: W = Σ ξξᵀ / N. Pseudo-inverse: W projects onto the patterns' span. No self-weights."""
    patterns = as_values(on, "pm1")
    if rule == "hebb" or not len(patterns):
        weights = hebb_rate(patterns.shape[1]) * (patterns.T @ patterns)
    elif rule == "storkey":
        weights = _storkey(patterns)
    else:
        weights = np.linalg.pinv(patterns @ patterns.T, rtol=1e-10, hermitian=True) @ patterns
        weights = (patterns.T @ weights).round(12)
    weights = (weights + weights.T) / 2
    np.fill_diagonal(weights, 0)
    return Network(weights)


def overlaps(memories: Bools, on: Bools) -> Floats:
    return np.asarray(2 * (memories == on).mean(axis=-1) - 1)


def inputs_of(network: Network, state: Floats) -> Floats:
    return np.asarray(network.weights @ state + network.biases)


def restless(network: Network, state: Floats) -> Bools:
    """The neurons that their input opposes; none, at a local minimum of the energy."""
    return np.asarray(inputs_of(network, state) * np.where(state > 0, 1, -1) < -RESTING_SLACK)


def settled(network: Network, on: Bools, key: np.uint64) -> Bools:
    """The state (N,) in which threshold updates, one neuron at a time, come to rest."""
    state = as_values(on, network.states)
    low = OFF_VALUE[network.states]
    settle(network.weights, inputs_of(network, state), low, state, key, _MOST_SWEEPS)
    return state > 0


def updated_together(network: Network, state: Floats, temperature: float, draws: Floats) -> Floats:
    """Every neuron takes the Gibbs rule at once, from the old state; the energy may rise."""
    gains = (1 - OFF_VALUE[network.states]) * inputs_of(network, state)
    probabilities = expit(gains / temperature) if temperature > 1e-9 else (np.sign(gains) + 1) / 2
    return as_values(draws < probabilities, network.states)


def blend(on: Bools) -> Bools:
    """The majority of the rows. The first half of any ties follows the first row, and the second
    half opposes it."""
    votes = as_values(on, "pm1").sum(axis=0)
    tied = votes == 0
    return np.asarray(np.where(tied, on[0] == (np.cumsum(tied) <= tied.sum() / 2), votes > 0))


class NearestMemory(NamedTuple):
    """What a state most resembles among the memories.

    `parts` are the memories involved, with `signs`; the state is `wrong` neurons from that.
    """

    kind: Kind
    parts: tuple[int, ...] = ()
    signs: tuple[int, ...] = ()
    wrong: int = 0


def likeness(memories: Bools, on: Bools) -> NearestMemory:
    """The closest of: a memory, its inverse, or the majority of the three or five nearest."""
    overlap = overlaps(memories, on)
    nearest: Array = np.argsort(-np.abs(overlap), kind="stable")
    found = [NearestMemory("other", wrong=int(len(on) * (1 - _NEAR) / 2) + 1)]
    for count in range(1, min(len(memories), 5) + 1, 2):
        parts = np.sort(nearest[:count])
        upright = overlap[parts] >= 0
        wrong = int((blend(memories[parts] == upright[:, None]) != on).sum())
        kind: Kind = "mixture" if count > 1 else "memory" if upright[0] else "inverted"
        signs = np.where(upright, 1, -1)
        found.append(NearestMemory(kind, tuple(parts.tolist()), tuple(signs.tolist()), wrong))
    return min(found, key=lambda candidate: candidate.wrong)
