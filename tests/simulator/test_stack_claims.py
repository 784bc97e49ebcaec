"""What the stack scenes' captions and suggestions lead one to expect, on seeds other than their
own. The long runs are in tests/benchmarks/rbm_defaults.py."""

import numpy as np
import pytest

from simulator import bundled_digits
from simulator.core.events import SetParameters
from simulator.deep.base_trainer import PASSES
from simulator.experiments.stack.events import SetPicture
from simulator.files.bundled import bundled_model
from simulator.runs.scenes import bundled_scene
from tests.support import finished

pytestmark = pytest.mark.parametrize("seed", [11, 12])


def scene(name, seed, **changes):
    return bundled_scene(name).varied(changes, seed).experiment()


def test_filters_begin_as_noise_and_become_smooth(seed):
    def smoothness():
        filters = run.snapshot().filters(0, slice(None)).reshape(-1, 28, 28)
        filters = filters - filters.mean(axis=0)
        return np.corrcoef(filters[:, 1:].ravel(), filters[:, :-1].ravel())[0, 1]

    run = scene("digit-filters", seed)
    assert abs(smoothness()) < 0.05
    run.advance(2 * run.step_schedule.length)
    assert smoothness() > 0.5


def test_the_bars_meet_their_outlines_as_the_last_hidden_edge_goes(seed):
    run = scene("restrict", seed)
    for _ in range(7 + 9):
        now = run.snapshot()
        linked = now.network.weights[4:, 4:].any()
        assert np.allclose(now.joint, now.product) != linked
        run.advance(1)


def test_an_update_favours_the_digit_over_its_reconstruction(seed):
    run = scene("contrastive-divergence", seed)
    for _ in range(20):
        run.advance(PASSES)
        batch = run.snapshot().active.contrast
        pair = np.vstack([batch.data, batch.fantasy.states])
        digit, reconstruction = batch.update.rbm.free_energy(pair) - batch.rbm.free_energy(pair)
        assert digit < reconstruction


def test_a_gap_comes_back_filled_and_a_stray_mark_does_not_come_back(seed):
    run, filled, marks = scene("draw-a-digit", seed), [], []
    for digit in bundled_digits()[1].probabilities(slice(15)).reshape(-1, 28, 28):
        damaged = digit.copy()
        damaged[13:15] = 0
        damaged[3:5, 2:5] = 1
        run.apply(SetPicture(damaged.ravel()))
        back = finished(run).state.round_trip.stops[-1].probabilities.reshape(28, 28)
        filled.append(back[13:15].sum() / digit[13:15].sum())
        marks.append(back[3:5, 2:5].mean())
    assert np.median(filled) > 0.5
    assert max(marks) < 0.05


def test_the_chains_find_their_digits(seed):
    run, judge = scene("ten-dreams", seed), bundled_model("classifier")
    run.advance(300)
    assert (judge.classify(run.state.dreams.pixels()) == judge.classes).sum() >= 8


@pytest.mark.slow
def test_choosing_adam_lets_the_random_net_learn(seed):
    run = scene("vanishing-gradients", seed)
    assert run.parameters.tuning_rate == 0.02
    run.apply(SetParameters({"optimiser": "adam"}))
    run.advance(4 * run.step_schedule.length)
    metrics = run.metrics()
    assert 0.5 < metrics["accuracy_random"] < metrics["accuracy_pretrained"]


def test_the_deep_machines_inference_has_to_settle(seed):
    run = scene("deep-machine", seed)
    run.advance(PASSES)
    gains = np.diff(run.snapshot().comparison.bounds)
    assert gains[0] > 10 * abs(gains[-1]) > 0


@pytest.mark.slow
def test_three_hidden_units_learn_most_of_xor_and_one_is_too_few(seed):
    assert finished(scene("small-rbm", seed)).metrics()["kl"] < np.log(2) / 2
    assert finished(scene("small-rbm", seed, hidden=1)).metrics()["kl"] > 0.55
