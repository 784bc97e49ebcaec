"""The stack experiment keeps the timeline's contract, and its scenes show what they claim."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import Exact, InputError, bundled_digits
from simulator.cli.rebuild.bundled_models import MODELS
from simulator.core.events import SetParameters
from simulator.core.timeline import Timeline
from simulator.deep.base_trainer import PASSES
from simulator.deep.examples import Dataset
from simulator.deep.scoring import finish
from simulator.experiments.stack.events import Retrain, SetPicture, SetStackMode
from simulator.experiments.stack.experiment import StackExperiment
from simulator.experiments.stack.state import StackSetup
from simulator.files.arrays.stack_npz import arrays_of
from simulator.files.bundled import ASSETS, bundled_model, model_path
from simulator.runs.scenes import bundled_scene
from tests.support import drain, finished


def tiny(**changes):
    train, test = (part.subset(slice(50)) for part in bundled_digits(small=True))
    settings = {"hidden": "6, 4", "epochs": 2, "tuning_epochs": 2, "batch": 20, "then": "tune"}
    return StackExperiment(StackSetup(Dataset("few", train, test)), settings | changes, 0)


def scene(name, **changes):
    return bundled_scene(name).varied(changes).experiment()


def fingerprint(experiment):
    s = experiment.snapshot()
    parts = [*arrays_of(s.stack).values(), *(monitor.curves.rows for monitor in s.monitors)]
    parts += [s.dreams.visible] if s.dreams else []
    parts += [stop.states for stop in s.round_trip.stops] if s.round_trip else []
    return s.tick, s.clock, [part.tobytes() for part in parts]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"then": "machine"},
        {"then": "features", "method": "cd", "k": 2},
        {"then": "stop", "labels": "joined", "method": "pt", "momentum": 0.5},
    ],
)
def test_every_grain_and_a_rewind_give_one_trajectory(changes):
    whole = finished(tiny(**changes))
    for grain in whole.grains:
        timeline = Timeline(tiny(**changes))
        while timeline.experiment.tick < whole.tick:
            drain(timeline.stepping(grain, 1))
            assert timeline.experiment.metrics().keys() == whole.metrics().keys()
        assert fingerprint(timeline.experiment) == fingerprint(whole)
    drain(timeline.seeking(7))
    drain(timeline.seeking(whole.tick))
    assert fingerprint(timeline.experiment) == fingerprint(whole)
    timeline.reset(seed=1)
    assert fingerprint(finished(timeline.experiment)) != fingerprint(whole)


EVENTS = [
    *(SetParameters({"hidden": sizes}) for sizes in ("6", "6, 4", "6, 4, 3", "5, 4")),
    *(SetParameters({"then": then}) for then in ("stop", "tune", "race", "features", "machine")),
    *(SetParameters({"method": method}) for method in ("cd", "pcd", "pt")),
    *(SetParameters({name: 0.5}) for name in ("momentum", "sparsity", "rate")),
    *(SetParameters({name: 3}) for name in ("temperatures", "k", "epochs")),
    *(SetStackMode(mode) for mode in ("train", "draw", "dream")),
    SetParameters({"labels": "joined", "then": "stop"}),
    SetParameters({"optimiser": "sgd"}),
    SetPicture(np.ones(196, np.float32)),
    Retrain(0),
    Retrain(1),
]


@settings(max_examples=50)
@given(st.lists(st.tuples(st.integers(1, 40), st.sampled_from(EVENTS)), min_size=1, max_size=8))
def test_rewinding_replays_events(moves):
    timeline, seen = Timeline(tiny()), {}
    for ticks, event in moves:
        drain(timeline.stepping("pass", ticks))
        before = fingerprint(timeline.experiment)
        try:
            timeline.apply(event)
        except InputError:
            assert fingerprint(timeline.experiment) == before
        seen[timeline.experiment.tick] = fingerprint(timeline.experiment)
    drain(timeline.seeking(0))
    for tick, expected in seen.items():
        drain(timeline.stepping("pass", tick - timeline.experiment.tick))
        assert fingerprint(timeline.experiment) == expected


def test_layers_below_a_change_stay_frozen_and_those_above_train_again():
    experiment = finished(tiny(then="stop"))
    first, second = experiment.snapshot().stack.layers
    experiment.apply(SetParameters({"hidden": "6, 4, 3"}))
    assert finished(experiment).snapshot().stack.layers[:2] == (first, second)
    experiment.apply(SetParameters({"hidden": "6, 5, 3"}))
    assert experiment.ticks_to_finish() == 2 * 2 * experiment.step_schedule.length
    stack = finished(experiment).snapshot().stack
    assert (stack.layers[0], stack.sizes, experiment.ticks_to_finish()) == (
        first,
        (196, 6, 5, 3),
        None,
    )


def test_estimating_log_z_uses_frozen_weights_and_leaves_the_run_alone():
    watched, plain = tiny(hidden="30", then="stop"), tiny(hidden="30", then="stop")
    watched.advance(10)
    trainer, monitor = watched.snapshot().layer(0)
    undisturbed, interleaved = finish(monitor.likelihood(trainer)), monitor.likelihood(trainer)
    next(interleaved)
    finished(watched)
    assert (finish(interleaved), undisturbed.method) == (undisturbed, "ais")
    assert fingerprint(watched) == fingerprint(finished(plain))


def test_cutting_the_edges_makes_the_hidden_units_independent():
    experiment = scene("restrict")
    full = experiment.snapshot()
    assert np.abs(full.joint - full.product).max() > 0.04
    experiment.advance(7 + 9)
    cut = experiment.snapshot()
    assert cut.joint == pytest.approx(cut.product)
    assert (np.count_nonzero(cut.network.weights), cut.dependence[-1]) == (24, pytest.approx(0))
    visits = np.zeros(7)
    for _ in range(4000):
        experiment.advance(2)
        visits += experiment.state.values
    assert visits / 4000 == pytest.approx(Exact(cut.network).marginals, abs=0.04)


def test_persistent_chains_model_better_than_cd_at_the_same_reconstruction_error():
    results = {}
    for method in ("cd", "pcd"):
        trainer, monitor = finished(scene("true-likelihood", method=method)).snapshot().layer(0)
        results[method] = finish(monitor.likelihood(trainer)), monitor.curves.rows[-1, -1]
    (cd, cd_error), (pcd, pcd_error) = results.values()
    assert cd.method == "exact"
    assert pcd.log_likelihood > cd.log_likelihood + 5
    assert cd_error == pytest.approx(pcd_error, rel=0.1)


@pytest.mark.parametrize("name", ["vanishing-gradients", "features"])
def test_a_contest_is_shown_as_it_stands_between_measurements(name):
    watched, unwatched = scene(name), scene(name)
    for _ in range(3):
        watched.advance(PASSES)
        shown = watched.snapshot()
    unwatched.advance(3 * PASSES)
    monitor, trainer = shown.monitors[-1], shown.active
    assert np.array_equal(monitor.curves.rows, unwatched.snapshot().monitors[-1].curves.rows)
    fresh = monitor.measured(trainer)
    if name == "features":
        assert np.array_equal(monitor.curves.rows[-1], fresh.curves.rows[-1])
    else:
        assert np.array_equal(monitor.gradients, fresh.gradients)


def test_gradients_vanish_from_random_weights_and_pretraining_wins():
    experiment = scene("vanishing-gradients")
    pretrained, random = experiment.snapshot().monitors[-1].gradients
    assert (random[:-1] < random[1:]).all()
    assert random[0] < pretrained[0] / 30
    experiment.advance(4 * experiment.step_schedule.length)
    assert (
        experiment.metrics()["accuracy_random"]
        < 0.2
        < 0.8
        < experiment.metrics()["accuracy_pretrained"]
    )


def test_one_rbms_features_beat_the_pixels():
    experiment = scene("features")
    experiment.advance(2 * experiment.step_schedule.length)
    metrics = experiment.metrics()
    assert metrics["accuracy_1_rbm"] > metrics["accuracy_pixels"] + 0.015


def test_the_bundled_nets_read_dream_and_rebuild_digits():
    judge, test = bundled_model("classifier"), bundled_digits()[1]
    assert (judge.classify(test) == test.labels).mean() > 0.97
    dreaming, right = scene("ten-dreams"), []
    for steps in (300, 100, 100, 100):
        dreaming.advance(steps)
        right += list(judge.classify(dreaming.snapshot().dreams.pixels()) == judge.classes)
    assert np.mean(right) >= 0.8
    drawing, read, rebuilt = scene("draw-a-digit"), [], []
    for picture in test.probabilities(slice(40)):
        drawing.apply(SetPicture(picture))
        round_trip = finished(drawing).snapshot().round_trip
        read.append(judge.classes[round_trip.label_probabilities.argmax()])
        rebuilt.append(round_trip.stops[-1].probabilities)
    assert (read == test.labels[:40]).mean() >= 0.85
    assert (judge.classify(rebuilt) == test.labels[:40]).mean() >= 0.85


def test_the_assets_are_small_and_every_model_has_a_recipe():
    assert sum(path.stat().st_size for path in ASSETS.rglob("*")) < 20e6
    assert set((ASSETS / "models").iterdir()) == set(map(model_path, MODELS))
    assert [
        np.unique(part.labels, return_counts=True)[1].tolist() for part in bundled_digits()
    ] == [[1000] * 10, [200] * 10]
