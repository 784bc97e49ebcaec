"""Independent truths, written the slow and obvious way, and shared helpers."""

import itertools
import math
from collections import Counter
from enum import Enum
from functools import cached_property
from pathlib import Path

import numpy as np

from simulator import Network, Rbm
from simulator.files.data_source import Source
from simulator.files.read_options import ReadOptions
from simulator.runs.opening import find_scene, open_source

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
    counts = Counter(map(tuple, np.asarray(samples).tolist()))
    seen = {state: count / len(samples) for state, count in counts.items()}
    return sum(abs(seen.get(s, 0) - distribution.get(s, 0)) for s in {*seen, *distribution}) / 2


def parity_rows(bits):
    return [row for row in itertools.product((0, 1), repeat=bits) if sum(row) % 2 == 0]


def fingerprint(value):
    """All that a snapshot holds, in a form that compares bit for bit."""
    if isinstance(value, np.ndarray | np.generic | float):
        return np.shape(value), np.asarray(value).tobytes()
    if isinstance(value, Network):
        return fingerprint([value.weights, value.biases, value.names, value.states, value.visible])
    if isinstance(value, dict):
        return [
            (fingerprint(key), fingerprint(value[key]))
            for key in (sorted(value) if all(isinstance(k, str) for k in value) else value)
        ]
    if isinstance(value, list | tuple):
        return [fingerprint(part) for part in value]
    if hasattr(value, "__dict__") and not isinstance(value, Enum):
        cached = (
            k for k in vars(value) if isinstance(getattr(type(value), k, None), cached_property)
        )
        left_out = {*cached, "_order"}  # a trainer's shuffle is kept only to save time
        return fingerprint({k: part for k, part in vars(value).items() if k not in left_out})
    return None if type(value) is object else value


def read_anything(path, **corrections):
    return open_source(Source(path, ReadOptions.checked(corrections))).content


def scene_from_file(path, use="auto"):
    return find_scene(path, ReadOptions(use=use))


def drain(work):
    for _ in work:
        pass


def bit_rows(count):
    return np.array(list(itertools.product((0, 1), repeat=count)), float)


def random_rbm(visible, hidden, seed=0, spread=0.8):
    rng = np.random.default_rng(seed)
    return Rbm(*(rng.normal(0, spread, shape) for shape in ((visible, hidden), visible, hidden)))


def rbm_parts(rbm):
    return [part.astype(float) for part in (rbm.weights, rbm.visible_biases, rbm.hidden_biases)]


def rbm_table(weights, below, above):
    """exp(−E) for every visible state (rows) and hidden state (columns)."""
    v, h = bit_rows(len(below)), bit_rows(len(above))
    return np.exp(v @ weights @ h.T + (v @ below)[:, None] + h @ above)


def row_numbers(rows):
    return (np.asarray(rows) @ 2 ** np.arange(len(rows[0]))[::-1]).astype(int)


def finite_differences(function, parts, step=1e-5):
    slopes = [np.zeros_like(part) for part in parts]
    for part, slope in zip(parts, slopes, strict=True):
        for place in np.ndindex(part.shape):
            kept, values = part[place], []
            for shift in (step, -step):
                part[place] = kept + shift
                values.append(function(*parts))
            part[place], slope[place] = kept, (values[0] - values[1]) / (2 * step)
    return slopes


def idx_bytes(array):
    array = np.asarray(array, np.uint8)
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()


def finished(experiment):
    experiment.advance(experiment.ticks_to_finish())
    return experiment
