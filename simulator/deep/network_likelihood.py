"""The log-likelihood of a network with any connections, at T = 1."""

from collections.abc import Generator

import numpy as np
from scipy.special import logsumexp

from simulator.arrays import Bytes, Floats
from simulator.boltzmann.exact import MOST_UNITS as MOST_EXACT_UNITS
from simulator.boltzmann.exact import Exact
from simulator.boltzmann.network import Network
from simulator.deep.likelihood import LogZ, importance_estimate
from simulator.errors import InputError
from simulator.kernels.importance import log_weight

_MOST_UNITS = 5000
_MOST_TERMS = 2e9  # hidden states × distinct rows
_TERMS_AT_ONCE = 1 << 22
_CLAMPED_CHAINS = 10
_CLAMPED_STEPS = 200


def network_log_z(
    network: Network, chains: int, steps: int, key: np.uint64
) -> Generator[float, None, LogZ]:
    """ln Z of a network of 0/1 units: exact if it is small, or else by AIS."""
    if network.size <= MOST_EXACT_UNITS:
        return LogZ(Exact(network).log_z, 0.0, "exact")
    if network.size > _MOST_UNITS:
        raise InputError(f"a network can be scored up to {_MOST_UNITS:,} units")
    weights = network.weights.copy()
    biases = network.biases.copy()
    results = np.empty(chains)
    for chain in range(chains):
        results[chain] = log_weight(weights, biases, steps, key, chain)
        yield (chain + 1) / chains
    return importance_estimate(results)


def clamped_log_z(
    network: Network, states: Bytes, key: np.uint64
) -> Generator[float, None, tuple[float, bool]]:
    """The mean over rows of ln Σ_h exp(−E(v, h)) for 0/1 units, and whether it is exact."""
    split = network.visible
    weights = network.weights
    rows, counts = np.unique(states, axis=0, return_counts=True)
    own = rows @ network.biases[:split] + 0.5 * (rows @ weights[:split, :split] * rows).sum(axis=1)
    biases = rows @ weights[:split, split:] + network.biases[split:]
    among = weights[split:, split:]
    exact = len(among) <= MOST_EXACT_UNITS and 2.0 ** len(among) * len(rows) <= _MOST_TERMS
    if not among.any():
        summed = np.logaddexp(0, biases).sum(axis=1)
        exact = True
    elif exact:
        summed = yield from _enumerated(among, biases)
    else:
        summed = np.empty(len(rows))
        among = among.copy()
        chains = range(_CLAMPED_CHAINS)
        for row, shifted in enumerate(biases):
            first = row * _CLAMPED_CHAINS
            results = [log_weight(among, shifted, _CLAMPED_STEPS, key, first + k) for k in chains]
            summed[row] = importance_estimate(np.array(results)).value
            yield (row + 1) / len(rows)
    return float(np.average(own + summed, weights=counts)), exact


def _enumerated(among: Floats, biases: Floats) -> Generator[float, None, Floats]:
    unbiased = Exact(Network(among, states="01"))
    total = np.full(len(biases), -np.inf)
    stride = max(1, _TERMS_AT_ONCE // (len(biases) + 32))
    for first in range(0, count := len(unbiased.energies), stride):
        numbers = np.arange(first, min(first + stride, count))
        terms = biases @ unbiased.states(numbers).T - unbiased.energies[numbers]
        total = np.logaddexp(total, logsumexp(terms, axis=1))
        yield (numbers[-1] + 1) / count
    return total
