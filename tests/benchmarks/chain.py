"""One Gibbs chain on 16 fully connected units, with ⟨x xᵀ⟩, beside a per-neuron NumPy loop"""

from functools import partial

import numpy as np

from simulator import Exact, Sampler
from tests.benchmarks.timing import median_seconds
from tests.support import random_network

SWEEPS, TEMPERATURE = 20_000, 3.0


def ours(network):
    samples = Sampler(network).sample(SWEEPS, TEMPERATURE).astype(np.float32)
    return samples.T @ samples / SWEEPS


def numpy_loop(network):
    random, weights, biases = np.random.default_rng(0), network.weights, network.biases
    state, total = random.choice([-1.0, 1.0], network.size), np.zeros_like(weights)
    for _ in range(SWEEPS):
        for unit in range(network.size):
            probability = 1 / (
                1 + np.exp(-2 * (weights[unit] @ state + biases[unit]) / TEMPERATURE)
            )
            state[unit] = 1 if random.random() < probability else -1
        total += np.outer(state, state)
    return total / SWEEPS


def measure(_data):
    network = random_network(16)
    runs = {run.__name__: partial(run, network) for run in (ours, numpy_loop)}
    seconds, exact = median_seconds(runs, rounds=7), Exact(network, TEMPERATURE).correlations
    for name, run in runs.items():
        each, ratio = 1e9 * seconds[name] / SWEEPS / 16, seconds[name] / seconds["ours"]
        error = np.abs(run() - exact).max()
        print(f"{name:<12}{each:8.1f} ns an update {ratio:6.0f}×   worst error {error:.3f}")
