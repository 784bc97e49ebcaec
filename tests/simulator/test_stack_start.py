"""Learning on from a given stack, RBM or network."""

from dataclasses import replace

import numpy as np
import pytest

from simulator import Exact, InputError, Network, Rbm, Stack, train_stack
from simulator.deep.examples import Dataset, as_examples, with_gaps
from simulator.deep.stack import network_of
from simulator.deep.two_layers import two_layer_network
from simulator.experiments.stack.events import LearnOn
from simulator.runs.saving import read_saved, write_saved
from simulator.runs.stack_scenes import scene_for_model

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.integers(0, 2, (20, 40))


def random_rbm(visible, hidden):
    return Rbm(*(RANDOM.normal(size=shape) for shape in ((visible, hidden), visible, hidden)))


def sparse_network(visible=40, hidden=3):
    links = RANDOM.random((visible, hidden)) < 0.6
    weights = RANDOM.normal(size=links.shape) * links / 4
    names = tuple(f"n{k}" for k in range(visible + hidden))
    return two_layer_network(weights, RANDOM.normal(size=len(names)), "pm1", names, links)


def test_every_layer_begins_at_the_start_and_further_sizes_add_layers():
    start = Stack((random_rbm(40, 5), random_rbm(5, 3)))
    still = train_stack(ROWS, [5, 3, 2], start=start, rate=0, epochs=1)
    moved = train_stack(ROWS, start=start, rate=0.01, epochs=2)
    assert (still.sizes, moved.sizes) == ((40, 5, 3, 2), (40, 5, 3))
    for given, kept, learned in zip(start.layers, still.layers, moved.layers, strict=False):
        assert np.array_equal(kept.weights, given.weights)
        assert 0 < np.abs(learned.weights - given.weights).max() < 0.05


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give hidden"),
        ({"start": random_rbm(4, 2)}, "40 values each, but the model has 4"),
        ({"start": random_rbm(40, 2), "hidden": 3}, "must begin with the start's own layers, 2"),
        ({"start": Network([[0, 2], [2, 0]], names=["a", "b"])}, "visible neurons a and b"),
        ({"start": Network(np.zeros((2, 2)))}, "no hidden neurons"),
    ],
)
def test_an_impossible_start_says_why(arguments, message):
    with pytest.raises(InputError, match=message):
        train_stack(ROWS, **arguments)


def test_a_network_keeps_its_names_notation_and_missing_links():
    start = sparse_network()
    learned = network_of(train_stack(ROWS, start=start, epochs=5, batch=5, momentum=0.5))
    assert (learned.names, learned.states) == (start.names, "pm1")
    assert np.array_equal(learned.links, start.links)
    assert np.array_equal(learned.weights != start.weights, start.links)


def test_an_rbm_and_its_network_have_one_distribution():
    rbm = random_rbm(3, 2)
    weights = np.exp(-rbm.free_energy([[k >> 2, k >> 1 & 1, k & 1] for k in range(8)]))
    marginal = Exact(rbm.as_network()).visible_probabilities
    assert marginal == pytest.approx(weights / weights.sum(), rel=1e-4)
    large = random_rbm(2100, 2)
    assert np.array_equal(large.as_network().sparse_weights[:2100, 2100:].toarray(), large.weights)


def test_new_data_keeps_every_layer_and_wrong_data_changes_nothing():
    start = Stack((random_rbm(40, 5), random_rbm(5, 3)))
    timeline = scene_for_model(start, "Mine", Dataset("Rows", as_examples(ROWS))).timeline()
    timeline.experiment.advance(10)
    before = timeline.experiment.snapshot().machine()
    with pytest.raises(InputError, match="39 values each"):
        timeline.apply(LearnOn(Dataset("Narrow", as_examples(ROWS[:, 1:]))))
    timeline.apply(LearnOn(Dataset("Others", as_examples(1 - ROWS))))
    snapshot = timeline.experiment.snapshot()
    assert snapshot.planned
    assert not np.array_equal(before.layers[0].weights, start.layers[0].weights)
    for old, new in zip(before.layers, snapshot.machine().layers, strict=True):
        assert np.array_equal(old.weights, new.weights)
    with pytest.raises(InputError, match="only a single RBM"):
        snapshot.network()


def test_learning_on_with_links_and_gaps_survives_saving(tmp_path):
    rows = np.where(np.eye(20, 40), np.nan, ROWS)
    scene = scene_for_model(sparse_network(), "Mine", Dataset("Rows", with_gaps(rows)))
    timeline = scene.timeline()
    list(timeline.stepping("pass", 12, False))
    write_saved(replace(scene, recording=timeline.recording()), tmp_path / "run.bms")
    networks = []
    for experiment in (timeline.experiment, read_saved(tmp_path / "run.bms").experiment()):
        experiment.advance(20)
        networks.append(experiment.snapshot().network())
    assert networks[0].names == networks[1].names
    assert np.array_equal(networks[0].weights, networks[1].weights)
