"""The log-likelihood of a network with any connections, at T = 1."""

import math
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from simulator.arrays import Bytes, Floats
from simulator.boltzmann.exact import MOST_UNITS as MOST_EXACT_UNITS
from simulator.boltzmann.exact import Exact
from simulator.boltzmann.network import Network
from simulator.deep.likelihood import LogZ, importance_estimate, portion
from simulator.errors import InputError
from simulator.kernels.importance import log_weight
from simulator.special import entr, expit, logsumexp, softmax, xlogy

_MOST_UNITS = 5000
_MOST_TERMS = 2e9  # hidden states × distinct rows
_TERMS_AT_ONCE = 1 << 22
_FULL_ROWS = 10  # more distinct rows than this share these rows' steps
_MOST_SHARING = 100  # the most that a row's steps are divided by
_MEAN_FIELD_STARTS = 64
_MEAN_FIELD_PASSES = 30


class RowSums(NamedTuple):
    """ln Σ_h exp(−E(v, h)) for each row, and the standard error of their mean."""

    values: Floats
    error: float = 0.0
    exact: bool = True
    doubt: str = ""


def network_log_z(
    network: Network, chains: int, steps: int, key: np.uint64
) -> Generator[float, None, LogZ]:
    """ln Z of a network of 0/1 units: exact if it is small, or else by AIS."""
    if network.size <= MOST_EXACT_UNITS:
        return LogZ(Exact(network).log_z, 0.0, "exact")
    if network.size > _MOST_UNITS:
        raise InputError(f"a network can be scored up to {_MOST_UNITS:,} units")
    return (yield from _annealed(network.weights.copy(), network.biases.copy(), chains, steps, key))


def _annealed(
    weights: Floats, biases: Floats, chains: int, steps: int, key: np.uint64, first_chain: int = 0
) -> Generator[float, None, LogZ]:
    """ln Z by AIS from fair coins, checked against a bound that it cannot lie under."""
    results = np.empty(chains)
    for chain in range(chains):
        results[chain] = log_weight(weights, biases, steps, key, first_chain + chain)
        yield (chain + 1) / chains
    estimate = importance_estimate(results)
    shortfall = mean_field_bound(weights, biases, key) - estimate.value
    if shortfall > 2 * estimate.error:
        doubt = "it lies under the mean-field bound, so the chains missed a mode"
        return estimate._replace(error=shortfall, doubt=doubt)
    return estimate


def mean_field_bound(weights: Floats, biases: Floats, key: np.uint64) -> float:
    """A lower bound on ln Z that adds up the modes which mean field finds.

    Any means m give ln Z ≥ B = bᵀm + ½ mᵀWm + entropy(m). A mixture of several, in shares π, gives
    ln Z ≥ Σ_k π_k (B_k − ln Σ_l π_l C_kl), where C is Bhattacharyya's overlap of two of them.
    """
    means = _mean_fields(weights, biases, key)
    terms = means * (biases + 0.5 * means @ weights) + entr(means) + entr(1 - means)
    bounds = terms.sum(axis=1)
    on = np.sqrt(means)
    off = np.sqrt(1 - means)
    overlaps = (on[:, None] * on + off[:, None] * off).prod(axis=2)
    shares = softmax(bounds - np.log(overlaps.sum(axis=1)))
    mixed = shares @ bounds - xlogy(shares, overlaps @ shares).sum()
    return float(max(mixed, bounds.max()))


def _mean_fields(weights: Floats, biases: Floats, key: np.uint64) -> Floats:
    """Settled means, (starts, n), from starts that range from all off to all on."""
    rng = np.random.default_rng(int(key))
    shape = _MEAN_FIELD_STARTS, len(biases)
    means = (rng.random(shape) < np.linspace(0, 1, shape[0])[:, None]).astype(float)
    # A narrow mode is found by holding some units until the others have fallen in with them.
    held = rng.random(shape) < 0.25
    for done in range(_MEAN_FIELD_PASSES):
        moving = rng.random(shape) < 0.4  # units that all moved at once could swing to and fro
        if done < _MEAN_FIELD_PASSES // 3:
            moving &= ~held
        means = np.where(moving, expit(means @ weights + biases), means)
    return means


def clamped_log_z(
    network: Network, states: Bytes, chains: int, steps: int, key: np.uint64
) -> Generator[float, None, RowSums]:
    """The sums over the hidden units of a network of 0/1 units: exact if they are few or not
    linked to each other, or else by AIS."""
    split = network.visible
    weights = network.weights
    rows, places, counts = np.unique(states, axis=0, return_inverse=True, return_counts=True)
    own = rows @ network.biases[:split] + 0.5 * (rows @ weights[:split, :split] * rows).sum(axis=1)
    biases = rows @ weights[:split, split:] + network.biases[split:]
    among = weights[split:, split:].copy()
    if not among.any():
        sums = RowSums(np.logaddexp(0, biases).sum(axis=1))
    elif len(among) <= MOST_EXACT_UNITS and 2.0 ** len(among) * len(rows) <= _MOST_TERMS:
        sums = RowSums((yield from _enumerated(among, biases)))
    else:
        steps = math.ceil(steps / np.clip(len(rows) / _FULL_ROWS, 1, _MOST_SHARING))
        estimates = []
        for row, shifted in enumerate(biases):
            work = _annealed(among, shifted, chains, steps, key, row * chains)
            estimates.append((yield from portion(work, row / len(rows), (row + 1) / len(rows))))
        sums = _combined(estimates, counts / len(states))
    return sums._replace(values=(own + sums.values)[places.ravel()])


def _combined(estimates: list[LogZ], shares: Floats) -> RowSums:
    """The rows' noise averages out. Their bias does not: the log of a mean is low by half its
    variance, and a row in doubt is likely to be low by its whole error."""
    errors = np.array([estimate.error for estimate in estimates])
    doubted = np.array([bool(estimate.doubt) for estimate in estimates])
    noise = float(np.linalg.norm(shares * errors))
    missed = float(shares @ (errors * doubted))
    bias = missed + float(shares @ (errors**2 / 2 * ~doubted))
    doubt = ""
    if missed > noise / 2:
        worst = estimates[int(np.argmax(shares * errors * doubted))]
        doubt = f"for {shares @ doubted:.1%} of the rows, {worst.doubt}"
    values = np.array([estimate.value for estimate in estimates])
    return RowSums(values, math.hypot(noise, bias), False, doubt)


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
