"""How likely a model finds some examples."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from simulator.arrays import Bytes, Floats
from simulator.boltzmann.exact import MOST_UNITS
from simulator.boltzmann.network import Network, as_values
from simulator.deep import network_likelihood
from simulator.deep.dbm import entropy
from simulator.deep.examples import Examples, as_examples, smoothed_rates
from simulator.deep.likelihood import LogZ, annealed_log_z, exact_cost, exact_log_z
from simulator.deep.rbm import Rbm, hidden_inputs, rbm_of, visible_inputs
from simulator.deep.stack import Stack, label_energies, require_width
from simulator.deep.units import Draws, softplus_sums
from simulator.errors import require_count
from simulator.kernels.random import Stream, stream_key

_Result = TypeVar("_Result")
_ROWS_AT_ONCE = 1000


class ScoringBudget(NamedTuple):
    """How much work may go into ln Z."""

    most_terms: float = 2e10  # of an exact sum: 24 hidden units under 784 pixels
    chains: int = 100
    steps: int = 20_000


@dataclass(frozen=True)
class Score:
    """A mean log-likelihood, in nats.

    `error` is one standard error of `log_z`. With `lower_bound`, `log_likelihood` is a deep belief
    net's variational bound, and `log_z` is its top RBM's.
    """

    log_likelihood: float
    log_z: float
    method: Literal["exact", "ais"]
    error: float = 0.0
    lower_bound: bool = False


def score(
    model: Network | Rbm | Stack,
    examples: ArrayLike | Examples,
    *,
    seed: int = 0,
    chains: int = ScoringBudget().chains,
    steps: int = ScoringBudget().steps,
    progress: Callable[[float], object] | None = None,
) -> Score:
    """The mean ln P(v), with each unit drawn once, as on with probability level / 255."""
    require_count("chains", chains, 2, 10_000)
    require_count("steps", steps, 1, 10**7)
    examples = as_examples(examples)
    effort = ScoringBudget(chains=chains, steps=steps)
    model = Stack((model,)) if isinstance(model, Rbm) else model
    require_width(examples, model.sizes[0] if isinstance(model, Stack) else model.visible)
    draws = Draws(stream_key(seed, Stream.SCORING, 0))
    states = draws.levels(examples.levels)
    key = stream_key(seed, Stream.SCORING, 1)
    if isinstance(model, Stack):
        return finish(_stack_score(model, states, effort, draws, key), progress)
    return finish(_network_score(model, states, effort, draws, key), progress)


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
    return (yield from annealed_log_z(rbm, rates, effort.chains, effort.steps, key))


def _stack_score(
    stack: Stack, states: Bytes, effort: ScoringBudget, draws: Draws, key: np.uint64
) -> Generator[float, None, Score]:
    blocks = (states[k : k + _ROWS_AT_ONCE] for k in range(0, len(states), _ROWS_AT_ONCE))
    unnormalised, tops = zip(*(_bound(stack, block, draws) for block in blocks), strict=True)
    log_z = yield from rbm_log_z(stack.layers[-1], np.vstack(tops), effort, key)
    mean = float(np.hstack(unnormalised).mean())
    bounded = len(stack.layers) > 1 or stack.joined
    return Score(mean - log_z.value, log_z.value, log_z.method, log_z.error, bounded)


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
    network: Network, states: Bytes, effort: ScoringBudget, draws: Draws, key: np.uint64
) -> Generator[float, None, Score]:
    # The sums are over 0/1 units, whose energy is zero with all off; ±1 energies are shifted.
    binary = network.converted("01")
    shift = -network.energy(as_values(0 * network.biases, network.states))
    if network.size > MOST_UNITS and (rbm := rbm_of(binary)):
        result = yield from _stack_score(Stack((rbm,)), states, effort, draws, key)
        return Score(result.log_likelihood, result.log_z + shift, result.method, result.error)
    log_z = yield from network_likelihood.network_log_z(binary, effort.chains, effort.steps, key)
    clamped, exact = yield from network_likelihood.clamped_log_z(binary, states, ~key)
    method = log_z.method if exact else "ais"
    return Score(clamped - log_z.value, float(log_z.value + shift), method, log_z.error)
