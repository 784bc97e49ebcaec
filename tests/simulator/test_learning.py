import math

import numpy as np
import pytest

from simulator import ExactFit, InputError, learn
from simulator.boltzmann.exact import ClampedPhase
from simulator.boltzmann.learner import Learner, parameter_matrix
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.patterns import as_patterns
from simulator.errors import DivergedError
from tests.support import parity_rows

DATA = as_patterns([[1, 0, 1], [1, 0, 1], [0, 0, 1], [1, 1, 0]])


def after(count, **settings):
    learner = Learner(DATA, LearningParameters(**{"hidden": 2, "spread": 0.5, **settings}), seed=1)
    learner.advance(count * learner.epoch_length)
    return learner


@pytest.mark.parametrize("states", ["pm1", "01"])
@pytest.mark.parametrize("estimator", ["annealed", "persistent", "exact"])
def test_each_estimator_measures_the_exact_correlations(states, estimator):
    settings = {"repeats": 100, "measure": 200, "temperature": 1.5}
    update = after(2, states=states, estimator=estimator, **settings).update
    fit = ExactFit(update.before, DATA, 1.5)
    assert update.rho_plus == pytest.approx(fit.rho_plus, abs=0.02)
    assert update.rho_minus == pytest.approx(fit.rho_minus, abs=0.02)


def test_drawn_batches_follow_the_patterns_frequencies():
    learner = Learner(DATA, LearningParameters(hidden=0, batch=2, rate=0), seed=0)
    counts = np.zeros(3)
    for _ in range(1000):
        learner.advance(learner.epoch_length)
        counts += np.bincount(learner.batch, minlength=3)
    assert counts / counts.sum() == pytest.approx([0.5, 0.25, 0.25], abs=0.04)


def test_clamped_bits_are_as_noisy_as_asked():
    parameters = LearningParameters(hidden=0, states="01", noise_off=0.3, noise_on=0.1, repeats=100)
    learner, means = Learner(as_patterns([[1, 0]]), parameters, 0), []
    for _ in range(50):
        learner.advance(learner.epoch_length)
        means.append(learner.update.rho_plus.diagonal())
    assert np.mean(means, axis=0) == pytest.approx([0.7, 0.1], abs=0.02)


def test_persistent_chains_carry_on_where_they_stopped():
    learner = after(1, estimator="persistent")
    ended = learner.negative.states.copy()
    learner.advance(learner.plans[0].length + 1)
    assert np.array_equal(learner.negative.states, ended)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"rate": 0.3, "temperature": 2}, lambda gap, w, last: 0.3 * gap),
        ({"rate": 0.3, "temperature": 2, "rule": "scaled"}, lambda gap, w, last: 0.15 * gap),
        ({"rate": 2, "rule": "sign"}, lambda gap, w, last: 2 * np.sign(gap)),
        ({"rate": 0.3, "decay": 0.1}, lambda gap, w, last: 0.3 * (gap - 0.1 * w)),
        ({"rate": 0.3, "momentum": 0.5}, lambda gap, w, last: 0.3 * gap + 0.5 * last),
        ({"rate": 0.3, "epochs": 2, "final_rate": 0}, lambda gap, w, last: 0.15 * gap),
    ],
)
def test_the_update_rules(settings, expected):
    start, first, second = (after(k, estimator="exact", **settings).network for k in range(3))
    fit = ExactFit(first, DATA, settings.get("temperature", 1))
    last = parameter_matrix(first) - parameter_matrix(start)
    step = expected(fit.rho_plus - fit.rho_minus, first.weights, last)
    assert parameter_matrix(second) == pytest.approx(parameter_matrix(first) + step)


def test_the_rate_can_wait_for_distinct_codes():
    learner, seen = after(0, slowing="coded", rate=1, final_rate=0.25, decay=0.05), set()
    for _ in range(150):
        codes = ClampedPhase(learner.network, DATA, 1).likeliest
        learner.advance(learner.epoch_length)
        seen.add((len(set(codes)) == 3, learner.update.step_size))
    assert seen == {(False, 1), (True, 0.25)}


def test_masked_weights_stay_at_zero():
    weights = after(20, connections="restricted").network.weights
    assert not weights[:3, :3].any()
    assert not weights[3:, 3:].any()
    assert weights[:3, 3:].all()
    mask = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
    assert np.array_equal(learn(DATA, 0, mask=mask, epochs=5).network.weights != 0, mask)


def test_divergence_stops_with_the_last_good_weights():
    learner = after(0, rate=1000, decay=1)
    with pytest.raises(DivergedError, match="Lower the rate"):
        learner.advance(100 * learner.epoch_length)
    assert np.isfinite(learner.network.weights).all()
    assert np.isfinite(ExactFit(after(200, rate=1000).network, DATA).kl)


@pytest.mark.parametrize("bits", [3, 4])
@pytest.mark.slow
def test_the_defaults_learn_parity(bits):
    result = learn(parity_rows(bits), hidden=4)
    assert result.kl < 0.05
    assert ExactFit(result.network, parity_rows(bits)).kl == result.kl


def test_parity_is_out_of_reach_without_hidden_units():
    assert learn(parity_rows(3), hidden=0, epochs=100).kl == pytest.approx(math.log(2), abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"patterns": [[0, 2]]}, "0 and 1"),
        ({"patterns": []}, "table"),
        ({"rat": 1}, "did you mean 'rate'"),
        ({"rate": -1}, "rate: must be greater"),
        ({"annealing": "hot"}, "SWEEPS@TEMPERATURE"),
        ({"hidden": 30, "estimator": "exact"}, "doubles the work"),
        ({"hidden": 0, "slowing": "coded"}, "steadily instead"),
        ({"mask": [[1]]}, "symmetric 4 × 4"),
    ],
)
def test_bad_settings_are_explained(arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        learn(**{"patterns": DATA, "hidden": 1, **arguments})


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"estimator": "persistent", "states": "01"},
        {"rule": "sign", "noise_on": 0.1, "noise_off": 0.2},
        {"momentum": 0.5, "decay": 0.01, "final_rate": 0.1, "epochs": 6},
        {"batch": 2, "order": "random"},
        {"hidden": 0},
    ],
)
def test_skipping_epochs_gives_the_weights_of_stepping_through_them(settings):
    stepped, skipping = after(10, **settings), after(1, **settings)
    assert skipping.skip(8) == 8
    skipping.advance(skipping.epoch_length)
    assert skipping.epoch == 10
    assert np.array_equal(parameter_matrix(skipping.network), parameter_matrix(stepped.network))
    assert np.array_equal(skipping.update.rho_minus, stepped.update.rho_minus)


def test_skipping_stops_at_the_epoch_that_would_diverge():
    stepped, skipping = (after(1, rate=50, decay=1) for _ in range(2))
    with pytest.raises(DivergedError):
        stepped.advance(100 * stepped.epoch_length)
    assert 0 < skipping.skip(100) == stepped.epoch - 1
    with pytest.raises(DivergedError):
        skipping.advance(skipping.epoch_length)
    assert np.array_equal(skipping.network.weights, stepped.network.weights)
