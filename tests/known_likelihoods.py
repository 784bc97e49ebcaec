"""Models whose log-likelihood is known without sampling, though `score` has to sample it.

Each family takes a generator and a strength of weights, and gives a model, rows and the truth.
"""

from typing import NamedTuple
from unittest import mock

import numpy as np
from scipy.special import gammaln, logsumexp

from simulator import ExactFit, Network, Rbm, Stack, as_examples, score
from simulator.deep import network_likelihood, scoring
from tests.support import bit_rows, rbm_parts, rbm_table


def _coins(rng, rows, width, rate=0.5):
    return (rng.random((rows, width)) < rate).astype(int)


def _log_choices(n):
    k = np.arange(n + 1)
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def _enumerated(rng, weights, biases):
    network = Network(weights, biases, visible=3)
    rows = _coins(rng, 4, 3)
    return network, rows, ExactFit(network, rows).log_likelihood


def spin_glass(rng, strength):
    upper = np.triu(rng.normal(0, strength / 4, (16, 16)), 1)
    return _enumerated(rng, upper + upper.T, rng.normal(0, 0.2, 16))


def hopfield(rng, strength):
    patterns = 2 * _coins(rng, 3, 16) - 1
    weights = strength / 16 * (patterns.T @ patterns - 3 * np.eye(16))
    return _enumerated(rng, weights, rng.normal(0, 0.1, 16))


def ferromagnet(rng, strength):
    """40 units, all linked alike, so the energy depends only on how many are on."""
    weight = strength / 20
    bias = rng.normal(0, 0.05)

    def log_sum(free, held):
        total = 2 * np.arange(free + 1) - free + held
        return logsumexp(_log_choices(free) + weight * (total**2 - 40) / 2 + bias * total)

    rows = _coins(rng, 3, 2)
    truth = np.mean([log_sum(38, (2 * row - 1).sum()) for row in rows]) - log_sum(40, 0)
    return Network(weight * (1 - np.eye(40)), np.full(40, bias), visible=2), rows, truth


def tree(rng, strength):
    """60 units, each linked to an earlier one, summed from the leaves inwards."""
    parents = [rng.integers(max(1, unit)) for unit in range(60)]
    weights = np.zeros((60, 60))
    weights[np.arange(1, 60), parents[1:]] = rng.normal(0, strength / 2, 59)
    biases = rng.normal(0, 0.3, 60)
    spins = np.array([-1, 1])

    def log_sum(row):
        logs = np.outer(biases, spins)
        logs[np.arange(len(row)), 1 - row] = -np.inf
        for unit in range(59, 0, -1):
            pair = weights[unit, parents[unit]] * np.outer(spins, spins)
            logs[parents[unit]] += np.logaddexp(*(pair + logs[unit]).T)
        return logsumexp(logs[0])

    rows = _coins(rng, 3, 10)
    truth = np.mean([log_sum(row) for row in rows]) - log_sum(np.zeros(0, int))
    return Network(weights + weights.T, biases, visible=10), rows, truth


def _summed_over_hidden(rbm, rows):
    weights, visible, hidden = rbm_parts(rbm)
    codes = bit_rows(rbm.hidden)
    log_z = logsumexp(codes @ hidden + np.logaddexp(0, codes @ weights.T + visible).sum(axis=1))
    sums = rows @ visible + np.logaddexp(0, rows @ weights + hidden).sum(axis=1)
    return rbm, rows, sums.mean() - log_z


def random_rbm(rng, strength):
    weights = rng.normal(0, strength / 2, (40, 10))
    rbm = Rbm(weights, -weights.sum(axis=1) / 2, rng.normal(-weights.sum(axis=0) / 2))
    return _summed_over_hidden(rbm, _coins(rng, 20, 40, 0.3))


def two_mode_rbm(rng, strength):
    """Its modes are mostly off and mostly on, and the rows, which set the base rates, are off."""
    weight = strength / 4
    rbm = Rbm(np.full((40, 10), weight), rng.normal(-5 * weight, 0.2, 40), [-20 * weight] * 10)
    return _summed_over_hidden(rbm, _coins(rng, 20, 40, 0.1))


def needle(rng, strength):
    """One hidden unit fixes all 20 visible ones. Its narrow mode rivals the broad one only near
    T = 1, when chains can hardly find it any more."""
    weights = strength * rng.choice([-1.0, 1.0], (20, 1))
    even = (np.log(2) - np.logaddexp(0, weights)).sum()
    rbm = Rbm(weights, np.zeros(20), [even + rng.normal(0, 2)])
    _, rows, truth = _summed_over_hidden(rbm, _coins(rng, 3, 20))
    return rbm.as_network(), rows, truth


def grey_belief_net(rng, strength):
    """Nothing is annealed: its error comes from drawing the pixels and the hidden layer."""
    lower, top = (
        Rbm(rng.normal(0, strength / 2, (n, m)), rng.normal(size=n), rng.normal(size=m))
        for n, m in ((5, 4), (4, 3))
    )
    table = rbm_table(*rbm_parts(lower))
    prior = rbm_table(*rbm_parts(top)).sum(axis=1)
    up = table / table.sum(axis=1, keepdims=True)
    bounds = (up * np.log(table / table.sum(axis=0) * prior / prior.sum() / up)).sum(axis=1)
    greys = rng.integers(0, 256, (rng.choice([1, 10, 300]), 1, 5)) / 255
    shares = np.where(bit_rows(5), greys, 1 - greys).prod(axis=2).mean(axis=0)
    return Stack((lower, top)), as_examples(greys[:, 0]), shares @ bounds


FAMILIES = (
    spin_glass,
    hopfield,
    ferromagnet,
    tree,
    needle,
    random_rbm,
    two_mode_rbm,
    grey_belief_net,
)
STRENGTHS = (0.3, 1, 3, 10)


class Trial(NamedTuple):
    errors_off: float  # how far the estimate is from the truth, in its own errors
    warned: bool


def trial(family, strength, seed, **budget):
    model, rows, truth = family(np.random.default_rng(seed), strength)
    cost = 0 if family is grey_belief_net else np.inf
    with (
        mock.patch.object(network_likelihood, "MOST_EXACT_UNITS", 0),
        mock.patch.object(scoring, "exact_cost", return_value=cost),
    ):
        result = score(model, rows, seed=seed, **budget)
    return Trial(abs(result.log_likelihood - truth) / result.error, bool(result.warnings))
