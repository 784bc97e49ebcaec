"""How likely a model finds some examples."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Bytes, Floats
from simulator.boltzmann.exact import MOST_UNITS
from simulator.boltzmann.network import Network, as_values
from simulator.deep import network_likelihood
from simulator.deep.dbm import entropy
from simulator.deep.examples import Examples, as_examples, smoothed_rates
from simulator.deep.likelihood import (
    LARGEST_TRUSTED_ERROR,
    LogZ,
    annealed_log_z,
    exact_cost,
    exact_log_z,
    portion,
)
from simulator.deep.rbm import Rbm, hidden_inputs, rbm_of, visible_inputs
from simulator.deep.stack import Stack, label_energies, require_width
from simulator.deep.units import Draws, softplus_sums
from simulator.errors import require_count
from simulator.kernels.random import Stream, stream_key
from simulator.special import logsumexp

_Result = TypeVar("_Result")
_ROWS_AT_ONCE = 1000
_LEAST_DRAWN_ROWS = 200  # fewer examples than this are each drawn several times
_LEAST_CHAINS = 20  # for their spread to be a fair measure of the error


class ScoringBudget(NamedTuple):
    """How much work may go into ln Z."""

    most_terms: float = 2e10  # of an exact sum: 24 hidden units under 784 pixels
    chains: int = 100
    steps: int = 20_000


@dataclass(frozen=True)
class Score:
    """A mean log-likelihood, in nats.

    `error` is one standard error of `log_likelihood`, from all that was sampled: ln Z, the sums
    over hidden units, a stack's hidden layers and grey pixels. `log_z_error` is the part from
    ln Z. Any `warnings` say why not to trust these numbers. With `lower_bound`, `log_likelihood`
    is a deep belief net's variational bound, and `log_z` is its top RBM's.
    """

    log_likelihood: float
    log_z: float
    method: Literal["exact", "ais"]
    error: float = 0.0
    lower_bound: bool = False
    log_z_error: float = 0.0
    warnings: tuple[str, ...] = ()


def score(
    model: Network | Rbm | Stack,
    examples: ArrayLike | Examples,
    *,
    seed: int = 0,
    chains: int = ScoringBudget().chains,
    steps: int = ScoringBudget().steps,
    progress: Callable[[float], object] | None = None,
) -> Score:
    """The mean ln P(v), with each unit drawn as on with probability level / 255."""
    require_count("chains", chains, 2, 10_000)
    require_count("steps", steps, 1, 10**7)
    examples = as_examples(examples)
    effort = ScoringBudget(chains=chains, steps=steps)
    model = Stack((model,)) if isinstance(model, Rbm) else model
    require_width(examples, model.sizes[0] if isinstance(model, Stack) else model.visible)
    draws = Draws(stream_key(seed, Stream.SCORING, 0))
    key = stream_key(seed, Stream.SCORING, 1)
    if isinstance(model, Stack):
        result = finish(_stack_score(model, examples.levels, effort, draws, key), progress)
    else:
        result = finish(_network_score(model, examples.levels, effort, draws, key), progress)
    if result.method == "ais" and chains < _LEAST_CHAINS:
        few = f"{chains} chains are too few to measure the error; use {_LEAST_CHAINS} or more."
        result = replace(result, warnings=(*result.warnings, few))
    return at_most_zero(result)


def at_most_zero(result: Score) -> Score:
    """No probability is above 1. An exact sum gets there only by rounding, and needs no warning."""
    if result.log_likelihood <= 0:
        return result
    warnings = result.warnings
    if result.error:
        warnings += (
            f"The estimate came to +{result.log_likelihood:.2g}, but a log-likelihood cannot be "
            "above 0, so 0 is given. Try more chains.",
        )
    return replace(result, log_likelihood=0.0, warnings=warnings)


def is_rough(result: Score) -> bool:
    """Whether an RBM's score of fixed states, as the window plots it, is not to be trusted."""
    return result.error > LARGEST_TRUSTED_ERROR or bool(at_most_zero(result).warnings)


def finish(
    work: Generator[float, None, _Result], progress: Callable[[float], object] | None = None
) -> _Result:
    while True:
        try:
            done = next(work)
        except StopIteration as end:
            result: _Result = end.value
            return result
        if progress:
            progress(done)


def rbm_log_z(
    rbm: Rbm, states: Bytes, effort: ScoringBudget, key: np.uint64
) -> Generator[float, None, LogZ]:
    """Exact where `effort` allows; else AIS starts from the base rates of these visible states."""
    if exact_cost(rbm) <= effort.most_terms:
        return (yield from exact_log_z(rbm))
    rates = np.full(rbm.visible, 0.1, np.float32)  # for label units, where the states have none
    rates[: states.shape[1]] = smoothed_rates(states.sum(axis=0), len(states))
    return (yield from annealed_log_z(rbm, rates, effort.chains, effort.steps, key, states))


def _draw_counts(levels: Bytes, samples_layers: bool = False) -> tuple[int, int]:
    """How many draws of the examples are averaged, and how many are made: it takes two to see
    their spread."""
    if not samples_layers and not ((levels > 0) & (levels < 255)).any():
        return 1, 1
    averaged = math.ceil(_LEAST_DRAWN_ROWS / len(levels))
    return averaged, max(2, averaged)


def _mean_of_draws(values: Floats, averaged: int) -> tuple[float, float]:
    """The mean of the first `averaged` draws in `values` (draws, rows), and its standard error."""
    used = values[:averaged]
    variance = values.var(axis=0, ddof=1).mean() if len(values) > 1 else 0.0
    return float(used.mean()), math.sqrt(variance / used.size)


def _warnings(subject: str, doubt: str) -> tuple[str, ...]:
    if not doubt:
        return ()
    return (f"Do not trust {subject}, nor its error: {doubt}. Try more steps and chains.",)


def _normalised(mean: float, error: float, log_z: LogZ) -> Score:
    """The score from the mean of ln P(v) + ln Z, and that mean's error."""
    return Score(
        mean - log_z.value,
        log_z.value,
        log_z.method,
        math.hypot(error, log_z.error),
        log_z_error=log_z.error,
        warnings=_warnings("ln Z", log_z.doubt),
    )


def _stack_score(
    stack: Stack, levels: Bytes, effort: ScoringBudget, draws: Draws, key: np.uint64
) -> Generator[float, None, Score]:
    averaged, made = _draw_counts(levels, len(stack.layers) > 1)
    first, tops = _bounds(stack, draws.levels(levels), draws)
    others = [_bounds(stack, draws.levels(levels), draws)[0] for _ in range(made - 1)]
    values = np.array([first, *others])
    log_z = yield from rbm_log_z(stack.layers[-1], tops, effort, key)
    result = _normalised(*_mean_of_draws(values, averaged), log_z)
    return replace(result, lower_bound=len(stack.layers) > 1 or stack.joined)


def _bounds(stack: Stack, states: Bytes, draws: Draws) -> tuple[Floats, Bytes]:
    """`_bound`, a block at a time."""
    blocks = (states[k : k + _ROWS_AT_ONCE] for k in range(0, len(states), _ROWS_AT_ONCE))
    values, tops = zip(*(_bound(stack, block, draws) for block in blocks), strict=True)
    return np.hstack(values), np.vstack(tops)


def _bound(stack: Stack, states: Bytes, draws: Draws) -> tuple[Floats, Bytes]:
    """ln P(v) + ln Z ≥ E_Q[ln P(v | h) + ln P*(h)] + entropy of Q(h | v), layer upon layer, from
    one draw of h. Also returns the top RBM's visible states."""
    total = np.zeros(len(states))
    for rbm in stack.layers[:-1]:
        means = hidden_inputs(rbm, states)
        hidden = draws.sample_bernoulli(means)
        down = visible_inputs(rbm, hidden)
        total += (states * down).sum(axis=1, dtype=float) - softplus_sums(down) + entropy(means)
        states = hidden
    if stack.joined:
        return total + logsumexp(-label_energies(stack, states), axis=1), states
    return total - stack.layers[-1].free_energy(states), states


def _network_score(
    network: Network, levels: Bytes, effort: ScoringBudget, draws: Draws, key: np.uint64
) -> Generator[float, None, Score]:
    # The sums are over 0/1 units, whose energy is zero with all off; ±1 energies are shifted.
    binary = network.converted("01")
    shift = -network.energy(as_values(0 * network.biases, network.states))
    if network.size > MOST_UNITS and (rbm := rbm_of(binary)):
        result = yield from _stack_score(Stack((rbm,)), levels, effort, draws, key)
        return replace(result, log_z=float(result.log_z + shift))
    averaged, made = _draw_counts(levels)
    states = np.vstack([draws.levels(levels) for _ in range(made)])
    budget = effort.chains, effort.steps
    log_z = yield from portion(network_likelihood.network_log_z(binary, *budget, key), 0, 0.5)
    sums = yield from portion(
        network_likelihood.clamped_log_z(binary, states, *budget, ~key), 0.5, 1
    )
    mean, error = _mean_of_draws(sums.values.reshape(made, -1), averaged)
    result = _normalised(mean, math.hypot(error, sums.error), log_z)
    return replace(
        result,
        log_z=float(log_z.value + shift),
        method=log_z.method if sums.exact else "ais",
        warnings=result.warnings + _warnings("the sum over hidden units", sums.doubt),
    )
