"""Independent truths, written the slow and obvious way, and shared helpers."""

import itertools
import math
from pathlib import Path

import numpy as np

from simulator import Network

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "samples"


def random_network(size, seed=0, states="pm1", visible=None, spread=0.6):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.normal(0, spread, (size, size)), 1)
    return Network(upper + upper.T, rng.normal(0, spread, size), states=states, visible=visible)


def all_states(network):
    return list(itertools.product((-1 if network.states == "pm1" else 0, 1), repeat=network.size))


def plain_energy(network, state):
    pairs = itertools.combinations(range(network.size), 2)
    energy = -sum(network.weights[j, i] * state[j] * state[i] for j, i in pairs)
    return energy - sum(bias * value for bias, value in zip(network.biases, state, strict=True))


def plain_distribution(network, temperature=1.0, clamp=None):
    held = (clamp or {}).items()
    states = [s for s in all_states(network) if all(s[unit] == value for unit, value in held)]
    weights = [math.exp(-plain_energy(network, state) / temperature) for state in states]
    total = sum(weights)
    return {state: weight / total for state, weight in zip(states, weights, strict=True)}


def total_variation(samples, distribution):
    states, counts = np.unique(samples, axis=0, return_counts=True)
    seen = dict(zip(map(tuple, states.tolist()), counts / len(samples), strict=True))
    return sum(abs(seen.get(s, 0) - distribution.get(s, 0)) for s in {*seen, *distribution}) / 2


def parity_rows(bits):
    return [row for row in itertools.product((0, 1), repeat=bits) if sum(row) % 2 == 0]


def drain(work):
    for _ in work:
        pass
