import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator import Exact, ExactFit, InputError, Network
from simulator.boltzmann.landscape import landscape_of
from simulator.kernels.small_fit import small_fit
from tests.support import all_states, plain_distribution, plain_energy, random_network

ROWS = [[1, 0, 1], [1, 0, 1], [0, 0, 1], [1, 1, 0]]


@given(st.integers(1, 6), st.integers(0, 99), st.sampled_from(["pm1", "01"]), st.integers(0, 2))
def test_enumeration_matches_plain_loops(size, seed, states, clamps):
    network = random_network(size, seed, states)
    clamp = dict(list({size - 1: 1, 0: all_states(network)[0][0]}.items())[:clamps])
    truth, exact = plain_distribution(network, 1.7, clamp), Exact(network, 1.7, clamp=clamp)
    xs, ps = np.array(list(truth)), np.array(list(truth.values()))
    assert exact.states().tolist() == xs.tolist()
    assert exact.probabilities == pytest.approx(ps)
    assert exact.marginals == pytest.approx(ps @ (xs == 1))
    assert exact.correlations == pytest.approx(xs.T * ps @ xs)
    z = sum(math.exp(-plain_energy(network, x) / 1.7) for x in xs)
    assert exact.log_z == pytest.approx(math.log(z))


def test_a_chain_of_22_spins_matches_its_closed_form():
    couplings = np.linspace(-1, 2, 21)
    exact = Exact(Network(np.diag(couplings, 1) + np.diag(couplings, -1)), 1.5)
    assert exact.log_z == pytest.approx(math.log(2) + np.log(2 * np.cosh(couplings / 1.5)).sum())
    assert np.diag(exact.correlations, 1) == pytest.approx(np.tanh(couplings / 1.5))


def test_too_many_units_are_refused_with_the_cost():
    with pytest.raises(InputError, match=r"2\^50 states.*130 days"):
        Exact(Network(np.zeros((50, 50))))


def test_at_zero_temperature_the_lowest_states_share_everything():
    assert Exact(Network([[0, 1], [1, 0]]), 0).probabilities.tolist() == [0.5, 0, 0, 0.5]


@pytest.mark.parametrize("states", ["pm1", "01"])
def test_likelihood_and_kl_match_plain_sums(states):
    network = random_network(5, 3, states, visible=3)
    joint = plain_distribution(network, 2)
    model = [
        sum(p for x, p in joint.items() if [int(v > 0) for v in x[:3]] == row) for row in ROWS[1:]
    ]
    shares, fit = np.array([0.5, 0.25, 0.25]), ExactFit(network, ROWS, 2)
    assert fit.log_likelihood == pytest.approx(shares @ np.log(model))
    assert fit.kl == pytest.approx(shares @ np.log(shares / model))


@given(st.integers(1, 3), st.integers(0, 3), st.integers(0, 99), st.sampled_from(["pm1", "01"]))
def test_the_small_fit_matches_plain_sums(visible, hidden, seed, states):
    network = random_network(visible + hidden, seed, states, visible)
    joint = plain_distribution(network, 1.7)
    xs, free = np.array(list(joint), float), np.array(list(joint.values()))
    data = np.append(0, np.random.default_rng(seed).dirichlet(np.ones(2**visible - 1)))
    model = free.reshape(len(data), -1).sum(axis=1)
    clamped = free * np.repeat(data / model, 2**hidden)
    matrix = network.weights + np.diag(network.biases)
    log_likelihood, *rhos = small_fit(matrix, data, xs.min(), 1.7)
    assert log_likelihood == pytest.approx(data @ np.log(model))
    for rho, ps in zip(rhos, (clamped, free), strict=True):
        truth = xs.T * ps @ xs
        np.fill_diagonal(truth, ps @ xs)
        assert rho == pytest.approx(truth)


def test_the_small_fit_scores_a_pattern_whose_probability_underflows():
    matrix = np.array([[2000.0, 1.0], [1.0, 0.0]])
    log_likelihood, rho_plus, rho_minus = small_fit(matrix, np.array([1.0, 0.0]), -1.0, 1.0)
    assert log_likelihood == pytest.approx(-4000)
    assert rho_plus.diagonal() == pytest.approx([-1, -math.tanh(1)])
    assert rho_minus.diagonal() == pytest.approx([1, math.tanh(1)])


@pytest.mark.parametrize("states", ["pm1", "01"])
@pytest.mark.parametrize("hidden", [0, 3])
def test_the_gradient_matches_finite_differences(states, hidden):
    network, temperature, step = random_network(3 + hidden, 1, states, visible=3), 1.6, 1e-5

    def likelihood(j, i, change):
        weights, biases = network.weights.copy(), network.biases.copy()
        if i == j:
            biases[j] += change
        else:
            weights[j, i] = weights[i, j] = weights[j, i] + change
        moved = Network(weights, biases, states=states, visible=3)
        return ExactFit(moved, ROWS, temperature).log_likelihood

    fit = ExactFit(network, ROWS, temperature)
    for (j, i), slope in np.ndenumerate((fit.rho_plus - fit.rho_minus) / temperature):
        numeric = (likelihood(j, i, step) - likelihood(j, i, -step)) / (2 * step)
        assert slope == pytest.approx(numeric, abs=1e-8)


@given(st.integers(1, 7), st.integers(0, 999))
def test_the_landscapes_dips_are_exactly_the_local_minima(size, seed):
    energies = Exact(random_network(size, seed)).energies
    landscape = landscape_of(energies)
    flips = [1 << bit for bit in range(size)]
    minima = [s for s, e in enumerate(energies) if all(energies[s ^ f] > e for f in flips)]
    assert landscape.minima.tolist() == minima
    line = np.pad(energies[landscape.order], 1, constant_values=np.inf)
    dips = landscape.order[(line[1:-1] < line[:-2]) & (line[1:-1] < line[2:])]
    assert set(dips) <= set(minima)
