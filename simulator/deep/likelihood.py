"""An RBM's log Z: summed exactly over its smaller layer, or by annealed importance sampling.

Both are generators that yield the fraction done, so that a caller can show progress or give up.
"""

import math
from collections.abc import Generator
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import logsumexp

from simulator.arrays import Floats, Singles
from simulator.boltzmann.exact import decode
from simulator.deep.rbm import Rbm, hidden_inputs
from simulator.deep.tempering import tempered_visible_inputs
from simulator.deep.units import Draws, logit, softplus_sums

_BLOCK_BITS = 8


class LogZ(NamedTuple):
    """The logarithm of a partition function, with its standard error."""

    value: float
    error: float  # one standard error; 0 if exact
    method: Literal["exact", "ais"]


def exact_cost(rbm: Rbm) -> float:
    """The number of terms ln(1 + e^z) in the exact sum."""
    return 2.0 ** min(rbm.visible, rbm.hidden, 100) * max(rbm.visible, rbm.hidden, 64)


def exact_log_z(rbm: Rbm) -> Generator[float, None, LogZ]:
    """Z = Σ_h exp(bᵀh) Π_i (1 + exp(a_i + Σ_j w_ij h_j)), or the same with the layers swapped."""
    weights = rbm.weights.T
    listed = rbm.hidden_biases
    summed = rbm.visible_biases
    if rbm.visible < rbm.hidden:
        weights = rbm.weights
        listed = rbm.visible_biases
        summed = rbm.hidden_biases
    weights = weights.astype(float)
    low = min(len(listed), _BLOCK_BITS)
    high = len(listed) - low
    block = decode(np.arange(1 << low), low).astype(float)
    block_inputs = (block @ weights[:low]).astype(np.float32)
    block_biases = block @ listed[:low]
    total = -math.inf
    for number in range(1 << high):
        rest = (number >> np.arange(high)) & 1
        shifts = (rest @ weights[low:] + summed).astype(np.float32)
        terms = softplus_sums(block_inputs, 1.0, shifts) + block_biases + rest @ listed[low:]
        top = terms.max()
        total = np.logaddexp(total, top + math.log(np.exp(terms - top).sum()))
        yield (number + 1) / (1 << high)
    return LogZ(float(total), 0.0, "exact")


def annealed_log_z(
    rbm: Rbm, rates: Singles, chains: int, steps: int, key: np.uint64
) -> Generator[float, None, LogZ]:
    """Climb from independent units with these base `rates` (Salakhutdinov and Murray, 2008).

    Each chain's weight gains P*_β′(v) / P*_β(v) at each rung, with h summed out.
    """
    base = logit(rates)
    gap = rbm.visible_biases - base
    visible = Draws(key).sample_bernoulli(np.tile(base, (chains, 1)))
    log_weights = np.full(chains, np.logaddexp(0, base.astype(float)).sum())
    log_weights += rbm.hidden * math.log(2)
    betas = np.linspace(0, 1, steps + 1, dtype=np.float32).tolist()
    for step in range(1, steps + 1):
        last = betas[step - 1]
        beta = betas[step]
        draws = Draws(key, step)
        inputs = hidden_inputs(rbm, visible)
        log_weights += softplus_sums(inputs, beta) - softplus_sums(inputs, last)
        log_weights += (beta - last) * (visible.astype(np.float32) @ gap)
        inputs *= beta
        visible = draws.sample_bernoulli(
            tempered_visible_inputs(rbm, base, draws.sample_bernoulli(inputs), beta)
        )
        yield step / steps
    return importance_estimate(log_weights)


def importance_estimate(log_weights: Floats) -> LogZ:
    """The log of the mean weight; its error is the mean's standard error, relative to the mean."""
    value = float(logsumexp(log_weights)) - math.log(len(log_weights))
    spread = float(np.exp(log_weights - value).std(ddof=1))
    return LogZ(value, spread / math.sqrt(len(log_weights)), "ais")
