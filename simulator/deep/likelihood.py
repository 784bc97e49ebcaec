"""An RBM's log Z: summed exactly over its smaller layer, or by annealed importance sampling.

Both are generators that yield the fraction done, so that a caller can show progress or give up.
"""

import math
from collections.abc import Generator
from itertools import pairwise
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from simulator.arrays import Bytes, Floats, Singles
from simulator.boltzmann.exact import decode
from simulator.deep.rbm import Rbm, hidden_inputs, visible_inputs
from simulator.deep.tempering import tempered_visible_inputs
from simulator.deep.units import Draws, logit, softplus_sums
from simulator.special import logsumexp

_Result = TypeVar("_Result")
_BLOCK_BITS = 8
# Beyond this, a dozen chains or fewer carry the weight, and the error is itself a guess.
LARGEST_TRUSTED_ERROR = 0.25
_ROUNDING = 1e-6  # of single-precision sums, as a share of ln Z
_LEAST_REVERSE_CHAINS = 12
_SETTLING_STEPS = 100


class LogZ(NamedTuple):
    """The logarithm of a partition function, with its standard error."""

    value: float
    error: float  # one standard error; 0 if exact
    method: Literal["exact", "ais"]
    doubt: str = ""  # why not to trust the two numbers, if there is a reason


def portion(
    work: Generator[float, None, _Result], start: float, end: float
) -> Generator[float, None, _Result]:
    """The same work, as the part of a whole that lies between two fractions."""
    while True:
        try:
            done = next(work)
        except StopIteration as stop:
            result: _Result = stop.value
            return result
        yield start + (end - start) * done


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
    rbm: Rbm, rates: Singles, chains: int, steps: int, key: np.uint64, examples: Bytes | None = None
) -> Generator[float, None, LogZ]:
    """Climb from independent units with these base `rates` (Salakhutdinov and Murray, 2008).

    A few more chains come down the same ladder from the model's modes, some from those of the
    `examples`. They leave the value alone, and show in the error what the climb has missed.
    """
    base = logit(rates)
    base_log_z = np.logaddexp(0, base.astype(float)).sum() + rbm.hidden * math.log(2)
    betas = np.linspace(0, 1, steps + 1, dtype=np.float32).tolist()
    starts = Draws(key).sample_bernoulli(np.tile(base, (chains, 1)))
    modes = _settled_states(rbm, rates, reverse_chains(chains), examples, ~key)
    share = chains / (chains + len(modes))
    forward = yield from portion(_log_ratios(rbm, base, starts, betas, key), 0, share)
    reverse = yield from portion(_log_ratios(rbm, base, modes, betas[::-1], ~key), share, 1)
    return importance_estimate(base_log_z + forward, base_log_z - reverse)


def reverse_chains(chains: int) -> int:
    return max(_LEAST_REVERSE_CHAINS, chains // 5)


def _settled_states(
    rbm: Rbm, rates: Singles, count: int, examples: Bytes | None, key: np.uint64
) -> Bytes:
    """Visible states after Gibbs sampling at β = 1. Half start like the data, and the others
    anywhere from all off to all on."""
    rng = np.random.default_rng(int(key))
    half = count // 2
    probabilities = np.tile(rates, (count, 1))
    probabilities[half:] = np.linspace(0, 1, count - half)[:, None]
    if examples is not None:
        probabilities[:half, : examples.shape[1]] = rng.choice(examples, half)
    visible = (rng.random(probabilities.shape) < probabilities).astype(np.uint8)
    draws = Draws(key)
    for _ in range(_SETTLING_STEPS):
        hidden = draws.sample_bernoulli(hidden_inputs(rbm, visible))
        visible = draws.sample_bernoulli(visible_inputs(rbm, hidden))
    return visible


def _log_ratios(
    rbm: Rbm, base: Singles, visible: Bytes, betas: list[float], key: np.uint64
) -> Generator[float, None, Floats]:
    """Each chain's sum of ln P*_β′(v) − ln P*_β(v) over the rungs, with h summed out."""
    gap = rbm.visible_biases - base
    total = np.zeros(len(visible))
    for step, (last, beta) in enumerate(pairwise(betas), 1):
        draws = Draws(key, step)
        inputs = hidden_inputs(rbm, visible)
        total += softplus_sums(inputs, beta) - softplus_sums(inputs, last)
        total += (beta - last) * (visible.astype(np.float32) @ gap)
        inputs *= beta
        visible = draws.sample_bernoulli(
            tempered_visible_inputs(rbm, base, draws.sample_bernoulli(inputs), beta)
        )
        yield step / (len(betas) - 1)
    return total


def importance_estimate(log_weights: Floats, reverse: Floats | None = None) -> LogZ:
    """The log of the mean of N weights w, with the error √ln(1 + Var(w / Z) / N).

    The weights' own variance misses heavy ones that are rare. Chains in `reverse` meet each weight
    in proportion to its size, so their mean w / Z is 1 + Var(w / Z); the larger variance is used.
    """
    chains = len(log_weights)
    value = float(logsumexp(log_weights)) - math.log(chains)
    log_variance = math.log1p(np.exp(log_weights - value).var(ddof=1) / chains)
    reason = "a few chains carry nearly all the weight"
    if reverse is not None:
        excess = float(logsumexp(reverse)) - math.log(len(reverse)) - value
        # ln(1 + (e^excess − 1) / N), which must not overflow
        seen = float(np.logaddexp(excess, math.log(chains - 1))) - math.log(chains)
        if seen > log_variance:
            log_variance = seen
            reason = "chains run in reverse find weight that the forward ones missed"
    # A missed mode puts ln Z out by up to `log_variance` itself, which two errors must reach.
    error = max(math.sqrt(log_variance), log_variance / 2, _ROUNDING * abs(value))
    return LogZ(value, error, "ais", reason if error > LARGEST_TRUSTED_ERROR else "")
