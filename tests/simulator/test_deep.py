"""Likelihoods, backpropagation and the deep machine, against independent truths."""

import itertools

import numpy as np
import pytest
from scipy.special import entr, expit, log_softmax, rel_entr

from simulator import (
    ExactFit,
    InputError,
    Network,
    Stack,
    as_examples,
    bundled_digits,
    score,
    train_stack,
)
from simulator.deep import network_likelihood
from simulator.deep.base_trainer import PASSES
from simulator.deep.classifier import ClassifierTrainer
from simulator.deep.dbm import Dbm, DbmTrainer
from simulator.deep.dreams import Dreams
from simulator.deep.likelihood import annealed_log_z, exact_log_z
from simulator.deep.mlp import Optimiser, Perceptron, PerceptronOptimiser
from simulator.deep.parameters import StackParameters
from simulator.deep.scoring import finish
from simulator.deep.units import Draws
from tests.support import (
    bit_rows,
    finite_differences,
    random_network,
    random_rbm,
    rbm_parts,
    rbm_table,
    row_numbers,
)

ROWS = np.array([[1, 1, 0], [0, 0, 1], [1, 1, 1], [1, 1, 0]])


@pytest.mark.parametrize("shape", [(3, 10), (10, 3), (9, 10)])
def test_exact_log_z_is_the_plain_sum(shape):
    rbm = random_rbm(*shape)
    truth = np.log(rbm_table(*rbm_parts(rbm)).sum())
    assert finish(exact_log_z(rbm)).value == pytest.approx(truth, abs=2e-5)


@pytest.mark.slow
def test_ais_finds_log_z_of_a_trained_machine_with_20_hidden_units():
    digits = bundled_digits(small=True)[0]
    rbm = train_stack(digits.levels, 20, epochs=10).layers[0]
    estimate = finish(annealed_log_z(rbm, digits.base_rates, 100, 4000, np.uint64(0)))
    gap = abs(estimate.value - finish(exact_log_z(rbm)).value)
    assert gap < min(0.1, 4 * estimate.error)


@pytest.mark.parametrize("states", ["pm1", "01"])
@pytest.mark.parametrize("size", [3, 7])
def test_a_small_networks_score_is_exact_in_its_own_notation(states, size):
    network = random_network(size, states=states, visible=3)
    every = bit_rows(size) * 2 - 1 if states == "pm1" else bit_rows(size)
    result = score(network, ROWS)
    assert result.method == "exact"
    assert result.log_z == pytest.approx(np.log(np.exp(-network.energy(every)).sum()))
    assert result.log_likelihood == pytest.approx(ExactFit(network, ROWS).log_likelihood)


def test_ais_on_any_network_agrees_with_enumeration(monkeypatch):
    network = random_network(12, visible=3, spread=0.3)
    truth = score(network, ROWS)
    monkeypatch.setattr(network_likelihood, "MOST_EXACT_UNITS", 2)
    estimate = score(network, ROWS, steps=1000)
    assert estimate.method == "ais"
    assert estimate.log_z == pytest.approx(truth.log_z, abs=0.05)
    assert estimate.log_likelihood == pytest.approx(truth.log_likelihood, abs=0.1)


def test_a_large_restricted_network_is_scored_as_the_rbm_that_it_is():
    rbm, rows = random_rbm(30, 4), np.random.default_rng(0).integers(0, 2, (5, 30))
    weights = np.block([[np.zeros((30, 30)), rbm.weights], [rbm.weights.T, np.zeros((4, 4))]])
    biases = np.hstack([rbm.visible_biases, rbm.hidden_biases])
    result = score(Network(weights, biases, states="01", visible=30).converted("pm1"), rows)
    assert result.method == "exact"
    assert result.log_likelihood == pytest.approx(score(rbm, rows).log_likelihood, abs=1e-4)


def belief_net(joined):
    """The stack, and P(v | h¹), Q(h¹ | v) and P(h¹, label) by enumeration."""
    lower, top = random_rbm(3, 2, seed=1), random_rbm(4 if joined else 2, 3, seed=2)
    table, prior = rbm_table(*rbm_parts(lower)), rbm_table(*rbm_parts(top)).sum(axis=1)
    prior = (prior / prior.sum()).reshape(4, -1)
    stack = Stack((lower, top), classes=("a", "b"), joined=joined)
    posterior = table / table.sum(axis=1, keepdims=True)
    return stack, table / table.sum(axis=0), posterior, prior[:, [2, 1]] if joined else prior


@pytest.mark.parametrize("joined", [False, True])
def test_a_belief_nets_score_is_its_variational_bound(joined):
    stack, down, up, prior = belief_net(joined)
    joint, rows = down * prior.sum(axis=1), row_numbers(ROWS)
    bound = (up * np.log(joint / up)).sum(axis=1)[rows].mean()
    result = score(stack, np.tile(ROWS, (5000, 1)))
    assert result.lower_bound
    assert result.log_likelihood == pytest.approx(bound, abs=0.02)
    assert bound < np.log(joint.sum(axis=1))[rows].mean()


def test_dreams_are_drawn_given_their_clamped_label():
    stack, _, _, prior = belief_net(joined=True)
    dreams = Dreams.begin(stack, np.zeros(4, np.float32), 10_000, Draws(np.uint64(1)))
    for step in range(130):
        dreams = dreams.stepped(Draws(np.uint64(2), step))
    for label in (0, 1):
        seen = np.bincount(row_numbers(dreams.visible[label::2, :2]), minlength=4) / 5000
        assert seen == pytest.approx(prior[:, label] / prior[:, label].sum(), abs=0.025)


@pytest.mark.parametrize("then", ["race", "features"])
@pytest.mark.slow
def test_backpropagation_matches_finite_differences(then):
    rng, layers = np.random.default_rng(0), (random_rbm(5, 4), random_rbm(4, 3, seed=1))
    examples = as_examples(rng.random((7, 5)), [0, 1, 2, 0, 1, 2, 2])
    trainer = ClassifierTrainer(examples, StackParameters(hidden="4, 3", then=then), 0, layers)
    for _ in range(PASSES - 1):
        trainer.advance()
    lesson = trainer.latest_batch
    for classifier, attempt in zip(trainer.classifiers, lesson.attempts, strict=True):

        def loss(*parts, frozen=classifier.below):
            values = lesson.pixels.astype(float)
            below = [(rbm.weights, rbm.hidden_biases) for rbm in frozen]
            for weights, biases in [*below, *zip(parts[:-2:2], parts[1:-2:2], strict=True)]:
                values = expit(values @ weights + biases)
            logs = log_softmax(values @ parts[-2] + parts[-1], axis=1)
            return -logs[np.arange(7), lesson.numbers].mean()

        parts = [part.astype(float) for layer in classifier.net.layers() for part in layer]
        slopes = np.hstack([slope.ravel() for slope in finite_differences(loss, parts)])
        assert attempt.loss == pytest.approx(loss(*parts), abs=1e-6)
        assert attempt.gradient == pytest.approx(slopes, abs=1e-6)


def test_the_optimisers_follow_their_equations():
    start, gradients = (
        PerceptronOptimiser(Perceptron.of([(np.zeros((1, 1)), np.zeros(1))])),
        ([2, -1], [4, 0]),
    )
    adam = sgd = start
    for gradient in np.array(gradients, np.float32):
        adam, sgd = (
            adam.stepped(gradient, 0.1, Optimiser(True)),
            sgd.stepped(gradient, 0.1, Optimiser(False)),
        )
    first, second = np.array(gradients, float)
    mean = (0.09 * first + 0.1 * second) / (1 - 0.9**2)
    square = (0.000999 * first**2 + 0.001 * second**2) / (1 - 0.999**2)
    assert adam.net.parameters == pytest.approx(-0.1 * (np.sign(first) + mean / square**0.5), 1e-4)
    assert sgd.net.parameters == pytest.approx(-0.1 * (1.9 * first + second))
    with pytest.raises(InputError, match="diverged"):
        sgd.stepped(np.array([np.nan, 0], np.float32), 0.1, Optimiser(False))


def machine_energy(weights, below, above, v, first, second):
    return -(np.hstack([v, second]) @ (weights @ first + below) + above @ first)


def test_mean_field_raises_a_bound_that_is_short_by_its_kl():
    machine = Dbm(random_rbm(5, 3, spread=1.5), pixels=3)
    joint = rbm_table(*rbm_parts(machine.folded)).reshape(8, 32)[row_numbers(ROWS)]
    passes = list(itertools.islice(machine.mean_field(ROWS, np.full(2, 0.5, np.float32)), 20))
    bounds = np.array([machine.bound(ROWS, means) for means in passes])
    means = np.hstack([passes[-1].second, passes[-1].first])[:, None]
    guess = np.where(bit_rows(5), means, 1 - means).prod(axis=2)
    gaps = rel_entr(guess, joint / joint.sum(axis=1, keepdims=True)).sum(axis=1)
    assert np.diff(bounds, axis=0).min() > -1e-5
    assert (bounds[-1] > bounds[0]).all()
    assert bounds[-1] == pytest.approx(np.log(joint.sum(axis=1)) - gaps, abs=1e-5)


def test_the_deep_machine_climbs_its_variational_bound():
    def bound(weights, below, above):
        total = -len(ROWS) * np.log(rbm_table(weights, below, above).sum())
        for v in ROWS:
            second = np.full(2, 0.5)
            for _ in range(30):
                first = expit(above + np.hstack([v, second]) @ weights)
                second = expit(below[3:] + weights[3:] @ first)
            means = np.hstack([first, second])
            total += (entr(means) + entr(1 - means)).sum()
            total -= machine_energy(weights, below, above, v, first, second)
        return total / len(ROWS)

    folded, layers = random_rbm(5, 3, seed=3), (random_rbm(3, 3), random_rbm(3, 2))
    parameters = StackParameters(batch=4000, tuning_rate=0, gradient="plain", decay=0, final_rate=1)
    trainer = DbmTrainer(as_examples(np.tile(ROWS, (1000, 1))), parameters, 0, layers, folded)
    for rate, batches in ((0, 15), (0.001, 12)):
        trainer.parameters = parameters.changed({"tuning_rate": rate})
        for _ in range(batches * PASSES):
            trainer.advance()
    slopes = finite_differences(bound, rbm_parts(folded))
    for after, before, slope in zip(rbm_parts(trainer.rbm), rbm_parts(folded), slopes, strict=True):
        assert (after - before) / 0.012 == pytest.approx(slope, abs=0.012)
