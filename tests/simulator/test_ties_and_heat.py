"""Updates where the input is nothing by hand, or nothing beside the temperature."""

import numpy as np
import pytest

from simulator import Exact, Network, Run, Sampler, anneal
from simulator.boltzmann.exact import encode
from simulator.files.tables.decimal_marks import typed_number

FOUR = Network([[0, 1, -0.5, 0.3], [1, 0, 0.8, -0.4], [-0.5, 0.8, 0, 0.6], [0.3, -0.4, 0.6, 0]])


def distance_from_exact(network, temperature, sweeps=20_000):
    samples = Sampler(network, seed=1, rule="metropolis").sample(sweeps, temperature)
    seen = np.bincount(encode(samples), minlength=2**network.size) / sweeps
    return np.abs(seen - Exact(network, temperature).probabilities).sum() / 2


@pytest.mark.parametrize("states", ["pm1", "01"])
@pytest.mark.parametrize("temperature", [1, 3, 6, 8, 9, 10, 30, 100, 1e3, 1e5, 1e12])
def test_metropolis_reaches_the_distribution_at_any_temperature(temperature, states):
    assert distance_from_exact(FOUR.converted(states), temperature) < 0.04


def test_so_do_weak_units_beside_strong_ones_and_a_ring_of_near_ties():
    weights = np.zeros((5, 5))
    weights[:2, :2] = [[0, 1], [1, 0]]
    weights[2:, 2:] = 1e-6 * FOUR.weights[:3, :3]
    assert distance_from_exact(Network(weights), 1.5) < 0.04
    ring = np.roll(np.eye(4), 1, axis=1)
    assert distance_from_exact(Network(ring + ring.T, np.full(4, 1e-7)), 2) < 0.04


def test_ordinary_metropolis_updates_keep_the_textbooks_probability():
    run = Run(FOUR, schedule="constant", temperature=1, rule="metropolis")
    for _ in range(60):
        run.step(1, "neuron")
        details = run._timeline.experiment.snapshot().details
        assert details.probability == pytest.approx(min(1, np.exp(-details.flip_cost)))


def star(inputs, spare=0):
    """Unit 0 listens to the others, which are clamped on. `spare` units make it large and dense."""
    size = 1 + len(inputs) + spare
    weights = np.zeros((size, size))
    weights[0, 1 : 1 + len(inputs)] = inputs
    weights[size - spare :, size - spare :] = np.triu(np.full((spare, spare), 0.37), 1)
    return Network(weights + weights.T), dict.fromkeys(range(1, 1 + len(inputs)), 1)


@pytest.mark.parametrize("states", ["pm1", "01"])
@pytest.mark.parametrize("spare", [0, 30, 140])
@pytest.mark.parametrize("inputs", [(1, 2, -3), (0.1, 0.2, -0.3), (1 / 3, 1 / 7, -10 / 21)])
def test_a_tie_by_hand_is_a_coin_in_every_kernel(inputs, spare, states):
    network, clamp = star(inputs, spare)
    network = network.converted(states)
    chain = Sampler(network, clamp=clamp).sample(400, temperature=0)
    reads = anneal(network, reads=400, temperatures=[0], rule="gibbs", clamp=clamp).states
    for samples in (chain, reads):
        assert (samples[:, 0] == 1).mean() == pytest.approx(0.5, abs=0.1)


def test_a_faint_input_is_not_a_tie():
    network, clamp = star((0.1, 0.2, -0.3 + 1e-12))
    assert (Sampler(network, clamp=clamp).sample(50, temperature=0)[:, 0] == 1).all()
    assert (anneal(network, reads=50, temperatures=[0], clamp=clamp).states[:, 0] == 1).all()


@pytest.mark.parametrize(
    ("text", "real", "whole"),
    [
        ("1,5", 1.5, 1.5),
        ("0,125", 0.125, 0.125),
        ("1,000", None, 1000),
        ("-1,500", None, -1500),
        ("1.500", 1.5, 1500),
        ("1,000,000", 1e6, 1e6),
        ("1.234,5", 1234.5, 1234.5),
        ("1,234.5", 1234.5, 1234.5),
        ("10 000", 1e4, 1e4),
        ("1,2,3", None, None),
        ("12,34,567", None, None),
    ],
)
def test_a_typed_number_is_read_as_meant_or_not_at_all(text, real, whole):
    assert (typed_number(text), typed_number(text, whole=True)) == (real, whole)
