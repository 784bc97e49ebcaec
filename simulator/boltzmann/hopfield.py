"""The Hopfield net: storing patterns in the weights, and naming the state that recall ends in.

Patterns are rows of on/off flags (P, N); ξ is the same as ±1. Overlaps are m = ξ · x / N.
"""

from typing import Literal, NamedTuple

import numpy as np

from simulator.arrays import Array, Bools, Floats
from simulator.boltzmann.network import OFF_VALUE, Network, Notation, as_values
from simulator.kernels.chain import settle

StorageRule = Literal["hebb", "storkey", "pseudo-inverse"]
Kind = Literal["memory", "inverted", "mixture", "other"]

HEBB_CAPACITY = 0.138  # patterns a neuron, as N grows (Amit, Gutfreund and Sompolinsky)
_NEAR = 0.8  # the overlap from which a state is said to be near another
MOST_SWEEPS = 200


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


def rule_weights(on: Bools, rule: StorageRule) -> Floats:
    """W with its diagonal. Hebb: Σ ξξᵀ / N. Pseudo-inverse: it projects onto the patterns' span."""
    patterns = as_values(on, "pm1")
    if rule == "hebb" or not len(patterns):
        weights = hebb_rate(patterns.shape[1]) * (patterns.T @ patterns)
    elif rule == "storkey":
        weights = _storkey(patterns)
    else:
        weights = np.linalg.pinv(patterns @ patterns.T, rtol=1e-10, hermitian=True) @ patterns
        weights = (patterns.T @ weights).round(12)
    return np.asarray(weights)


def sparse_weights(on: Bools, activity: float) -> Floats:
    """W = Σ (s − ρ)(s − ρ)ᵀ over the 0/1 patterns s, with its diagonal."""
    centred = on - activity
    return np.asarray((centred.T @ centred).round(12) + 0.0)


def without_diagonal(
    weights: Floats, biases: Floats | None = None, states: Notation = "pm1"
) -> Network:
    weights = (weights + weights.T) / 2
    np.fill_diagonal(weights, 0)
    return Network(weights, biases, states=states)


def overlaps(memories: Bools, on: Bools) -> Floats:
    return np.asarray(2 * (memories == on).mean(axis=-1) - 1)


def sparse_overlaps(memories: Bools, on: Bools) -> Floats:
    """m = Σ (ξ − ρ) s / Nρ(1 − ρ) at each memory's own activity ρ: the share of its on neurons
    that are on, less the share of its off neurons that are. Silence scores 0."""
    hits = (memories & on).sum(axis=-1) / np.maximum(memories.sum(axis=-1), 1)
    strays = (~memories & on).sum(axis=-1) / np.maximum((~memories).sum(axis=-1), 1)
    return np.asarray(hits - strays)


def settled(network: Network, on: Bools, key: np.uint64) -> Bools:
    """The state (N,) in which threshold updates, one neuron at a time, come to rest."""
    state = as_values(on, network.states)
    low = OFF_VALUE[network.states]
    inputs = network.weights @ state + network.biases
    settle(network.weights, inputs, low, state, key, MOST_SWEEPS)
    return state > 0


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
