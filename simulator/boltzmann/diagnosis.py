"""Whether two-phase learning has succeeded and, if not, why.

A curve also flattens when the rate falls, so flatness counts for nothing. The evidence is the exact
KL, how much lower exact descent can take it, and how the run's own estimate of the gradient
compares with the exact one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.boltzmann.exact import ExactFit, encode
from simulator.boltzmann.learner import MOST_EXACT_UNITS, Learner, parameter_matrix
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import UNKNOWN, Patterns
from simulator.learning_outcome import Outcome

_CLOSE_ENOUGH = 0.1  # nats
_NEGLIGIBLE = 0.01  # nats
_MOST_FILLINGS = 500_000


class _Obstacle(NamedTuple):
    cause: str
    advice: str


_OVERSHOOTING = _Obstacle("the steps overshoot", "Lower the rate.")
_NOISE = _Obstacle("sampling noise shakes the weights", "Lower the final rate, or make more runs.")


def guessing_kl(data: Patterns) -> float:
    """The KL of a model that tosses a coin for every bit."""
    known = float(data.shares @ (data.marks != UNKNOWN).sum(axis=1))
    return max(0.0, data.best_log_likelihood + known * math.log(2))


def lowest_possible_kl(data: Patterns) -> float:
    """0, unless patterns with different gaps contradict each other. Then it is the KL of the best
    table of probabilities, which EM finds. Where the gaps are too many to fill in, 0 stands in."""
    if len(data.groups) == 1:
        return 0.0
    if sum(len(members) << int(gaps.sum()) for gaps, members in data.groups) > _MOST_FILLINGS:
        return 0.0
    owners, fillings = [], []
    for gaps, members in data.groups:
        offsets = np.zeros(1, np.int64)
        for bit in encode(np.eye(data.width)[gaps]):
            offsets = np.append(offsets, offsets + bit)
        owners.append(np.repeat(members, len(offsets)))
        fillings.append((encode(data.on[members])[:, None] + offsets).ravel())
    owner = np.concatenate(owners)
    states, state = np.unique(np.concatenate(fillings), return_inverse=True)
    table = np.full(len(states), 1 / len(states))
    for _ in range(200):
        explained = np.bincount(owner, table[state])
        table *= np.bincount(state, (data.shares / explained)[owner])
    return max(0.0, data.best_log_likelihood - float(data.shares @ np.log(explained)))


def diagnose(learner: Learner, kls: Sequence[float], best_kl: float | None = None) -> Outcome:
    """The outcome of a run that ends with the learner's present weights, after `kls` at even
    intervals. `best_kl` is that of earlier weights, if those are the result. The learner is left
    as it is."""
    if learner.size > MOST_EXACT_UNITS:
        return _beyond_enumeration(learner)
    fit = ExactFit(learner.network, learner.data, learner.parameters.temperature)
    kl = fit.kl if best_kl is None else best_kl
    guessing = guessing_kl(learner.data)
    floor = lowest_possible_kl(learner.data)
    limit = f"; with these gaps the best is {floor:.3f}" if floor > _NEGLIGIBLE else ""
    found = f"KL = {kl:.3f} (guessing gives {guessing:.3f}{limit})"
    # Nearly uniform data is within 0.1 nat of a model that has learned nothing.
    goal = floor + min(_CLOSE_ENOUGH, max(0.2 * (guessing - floor), _NEGLIGIBLE))
    if kl <= goal:
        return Outcome("learned", found)
    obstacle = _obstacle(learner, fit, goal)
    lately = min(kls[len(kls) * 3 // 4 :], default=fit.kl)
    if not obstacle and fit.kl > 1.2 * lately + _NEGLIGIBLE:  # it wanders up and down
        obstacle = _OVERSHOOTING if learner.parameters.estimator == "exact" else _NOISE
    if obstacle:
        return Outcome("stuck", f"{found}, and {obstacle.cause}", obstacle.advice)
    return Outcome(
        "improving",
        f"{found}, and the steps still lead downhill",
        "Try more epochs, or a higher rate.",
    )


def _beyond_enumeration(learner: Learner) -> Outcome:
    evidence = f"above {MOST_EXACT_UNITS} units there is no exact KL"
    if update := learner.update:
        gap = np.abs(update.rho_plus - update.rho_minus)[learner.mask].mean()
        evidence += f"; ρ⁺ and ρ⁻ last differed by {gap:.2g} on average"
    return Outcome("unknown", evidence, "See what it completes and dreams.")


def _obstacle(learner: Learner, fit: ExactFit, goal: float) -> _Obstacle | None:
    """What keeps more epochs from lowering the KL, if anything does."""
    parameters = learner.parameters
    if not parameters.rate:
        return _Obstacle("the rate is 0", "Raise it.")
    if _overshoots(learner, fit):
        return _OVERSHOOTING
    if parameters.hidden and _hidden_units_idle(learner, fit, goal):
        return _Obstacle(
            "the hidden units add nothing, as on the saddle at zero weights",
            "Raise the starting weights, the rate or the epochs.",
        )
    lowest = _lowest_cost(learner, parameter_matrix(fit.network), learner.mask)
    room = _cost(fit, parameters.decay) - lowest
    if room < max(_NEGLIGIBLE, 0.05 * fit.kl):
        return _at_a_minimum(learner)
    if parameters.estimator == "exact":
        return None
    return _sampling_obstacle(learner, _gradient(fit, learner.mask, parameters.decay), room)


def _overshoots(learner: Learner, fit: ExactFit) -> bool:
    parameters = learner.parameters
    direction = learner.plain_step(fit.rho_plus - fit.rho_minus)
    # Early leaps can land so far out that the last, small steps lead downhill, to no avail.
    leap = parameters.step_size(0.0) * np.abs(direction).max() / (1 - parameters.momentum)
    if leap > 2 * parameters.temperature and fit.kl > guessing_kl(learner.data) + _CLOSE_ENOUGH:
        return True
    # Momentum μ keeps steps stable up to 1 + μ times as large.
    step = parameters.step_size(1.0) * direction / (1 + parameters.momentum)
    stepped = _fit_of(parameter_matrix(fit.network) + step, learner)
    return _cost(stepped, parameters.decay) > _cost(fit, parameters.decay) + _NEGLIGIBLE


def _at_a_minimum(learner: Learner) -> _Obstacle:
    parameters = learner.parameters
    if parameters.decay:
        return _Obstacle("weight decay balances the gradient", "Lower the decay.")
    if parameters.hidden:
        return _Obstacle(
            "no nearby weights do much better", "Try more hidden units, or another seed."
        )
    return _Obstacle(  # the KL is convex, so this minimum is the only one
        "these links cannot do much better without hidden units", "Add hidden units."
    )


def _hidden_units_idle(learner: Learner, fit: ExactFit, goal: float) -> bool:
    """Whether the net has come as far as its visible units could alone, and no farther."""
    width = learner.data.width
    alone = _lowest_cost(learner, np.zeros((width, width)), learner.mask[:width, :width])
    return alone > goal and abs(fit.kl - alone) < max(_NEGLIGIBLE, 0.04 * alone)


def _sampling_obstacle(learner: Learner, gradient: Floats, room: float) -> _Obstacle | None:
    """Measures ρ⁺ − ρ⁻ over some epochs with the weights fixed. `room` is the fall in the KL that
    exact descent achieves."""
    parameters = learner.parameters
    probe = learner.copy()
    probe.use(parameters.changed({"rate": 0, "momentum": 0}))
    measured = []
    for _ in range(min(100, max(10, parameters.epochs // 4))):
        probe.advance(probe.epoch_length - probe.offset)
        assert probe.update
        measured.append(probe.update.rho_plus - probe.update.rho_minus)
    gaps = np.array(measured)
    # Steps of η(g + noise) hover Σ cov(step, noise) / 4T(1 − μ) above a quadratic minimum.
    steps = parameters.step_size(1.0) * np.array([learner.plain_step(gap) for gap in gaps])
    covariance = np.triu((steps * (gaps - gaps.mean(axis=0))).mean(axis=0)).sum()
    if covariance / (4 * parameters.temperature * (1 - parameters.momentum)) > room / 2:
        return _NOISE
    estimates = (gaps - parameters.decay * learner.network.weights) / parameters.temperature
    downhill = np.triu(estimates * gradient).sum(axis=(1, 2))
    unbiased = np.triu(gradient**2).sum()  # the mean of `downhill`, if the runs reach equilibrium
    error = downhill.std() / math.sqrt(len(downhill))
    if downhill.mean() > min(unbiased / 2, unbiased - 2 * error):
        return None
    if parameters.noisy:
        return _Obstacle("it is learning the noisy bits, not the patterns", "Lower the noise.")
    return _Obstacle(
        "the runs miss equilibrium, which biases ρ",
        "Anneal for longer, or use the exact estimator.",
    )


def _fit_of(matrix: Floats, learner: Learner) -> ExactFit:
    """The fit of the weights and biases in `matrix`, which may leave out the hidden units."""
    biases = matrix.diagonal()
    network = Network(
        matrix - np.diag(biases), biases, states=learner.network.states, visible=learner.data.width
    )
    return ExactFit(network, learner.data, learner.parameters.temperature)


def _cost(fit: ExactFit, decay: float) -> float:
    """What the rule descends: KL + λ Σ_{j<i} w_ji² / 2T."""
    return fit.kl + decay * float((fit.network.weights**2).sum()) / (4 * fit.temperature)


def _gradient(fit: ExactFit, mask: Bools, decay: float) -> Floats:
    """Minus the gradient of `_cost`, (n, n)."""
    return (fit.rho_plus - fit.rho_minus - decay * fit.network.weights) * mask / fit.temperature


def _lowest_cost(learner: Learner, start: Floats, mask: Bools) -> float:
    """How low exact descent takes `_cost` from the matrix `start`."""
    from scipy.optimize import minimize  # slow to import, and seldom needed

    parameters = learner.parameters
    entries = np.nonzero(np.triu(mask))

    def cost_and_slope(scaled: Floats) -> tuple[float, Floats]:
        matrix = start.copy()
        matrix[entries] = matrix.T[entries] = scaled * parameters.temperature
        fit = _fit_of(matrix, learner)
        slope = -_gradient(fit, mask, parameters.decay)[entries] * parameters.temperature
        return _cost(fit, parameters.decay), slope

    evaluations = 100 if len(start) <= 16 else 30  # each enumerates every state
    first = start[entries] / parameters.temperature
    result = minimize(
        cost_and_slope, first, jac=True, method="L-BFGS-B", options={"maxfun": evaluations}
    )
    return float(result.fun)
