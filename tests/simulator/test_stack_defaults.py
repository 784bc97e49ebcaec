"""Defaults that suit the data and the model, verdicts on a finished run, and `classify`."""

import json

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from main import main
from simulator import Run, as_examples, bundled_digits, score, train_stack, write_stack
from simulator.boltzmann.patterns import as_patterns
from simulator.core.events import SetParameters
from simulator.deep.examples import Dataset
from simulator.deep.outcomes import surprises
from simulator.deep.parameters import StackParameters
from simulator.deep.small.outcome import independent_kl
from simulator.deep.stack import Stack
from simulator.deep.suggestions import suggested_parameters
from simulator.experiments.stack.events import SetData
from simulator.runs.opening import find_scene
from simulator.runs.stack_scenes import untrained_stack_scene
from tests.support import (
    bit_rows,
    finished,
    parity_rows,
    random_rbm,
    rbm_parts,
    rbm_table,
    row_numbers,
    scene_from_file,
)


def own_digits(rows=200):
    train, test = bundled_digits(small=True)
    return Dataset("own", train.subset(train.spread_rows(rows)), test.subset(slice(500)))


def opened(data, **changes):
    return untrained_stack_scene(data, "own").varied(changes).experiment()


def command(capsys, *words):
    status = main([*map(str, words)])
    printed = capsys.readouterr()
    return printed.err if status else printed.out


@pytest.mark.slow
def test_the_defaults_learn_parity_from_a_script_and_in_the_window():
    rows = parity_rows(4)
    assert score(train_stack(rows, 8), rows).log_likelihood > -np.log(8) - 0.1
    run = finished(opened(Dataset("xor", as_examples(parity_rows(3)))))
    assert run.metrics()["kl"] < 0.1
    assert run.verdict().startswith("Learned: KL")


@pytest.mark.parametrize(
    ("settings", "outcome"),
    [
        (["--hidden", 1, "--epochs", 500], "stuck"),
        (["--hidden", 6, "--epochs", 20], "improving"),
        (["--hidden", 6, "--epochs", 1000], "learned"),
    ],
)
def test_the_command_says_how_xor_turned_out(tmp_path, capsys, settings, outcome):
    np.savetxt(data := tmp_path / "xor.csv", parity_rows(3), "%d", ",")
    words = ["stack", data, "--out", tmp_path / "m.npz", "--json", *settings]
    report = json.loads(command(capsys, *words))
    assert report["outcome"] == outcome
    assert "independent units: 0.693" in report["verdict"]


def test_large_sets_of_pictures_keep_the_settings_of_the_benchmarks():
    pictures = as_examples(np.zeros((60_000, 100), np.uint8), np.arange(60_000) % 10)
    assert suggested_parameters(pictures, {"then": "stop"}) == StackParameters(epochs=100)
    assert suggested_parameters(pictures, {}) == StackParameters(then="tune")


def test_untouched_defaults_follow_the_form_and_the_data_but_chosen_values_stay():
    run = opened(own_digits(), hidden="8")
    run.apply(SetParameters({"then": "features"}))
    assert run.parameters == opened(own_digits(), hidden="8", then="features").parameters
    assert (run.parameters.tuning_epochs, run.parameters.tuning_decay) == (2000, 1 / 200)
    run.apply(SetParameters({"tuning_rate": 0.007}))
    run.apply(SetParameters({"then": "tune"}))
    assert (run.parameters.tuning_rate, run.parameters.tuning_epochs) == (0.007, 1000)
    run.apply(SetData(Dataset("parity", as_examples(parity_rows(4)))))
    assert (run.parameters.method, run.parameters.rate) == ("pt", 4)
    run.advance(10)
    run.apply(SetParameters({"hidden": "8, 32"}))
    assert (run.parameters.rate, run.state.plan.trainers[0].ticks) == (1, 10)
    run.apply(SetParameters({"method": "pcd"}))
    assert run.parameters.rate == 0.1  # untempered chains could not keep up


def best_regression(features, numbers):
    """The minimum of Σ −ln P(label) + ½ Σ w², by L-BFGS."""
    inputs = np.column_stack([features, np.ones(len(features))])
    truths = np.eye(10)[numbers]

    def loss(flat):
        table = flat.reshape(-1, 10)
        logs = log_softmax(inputs @ table, axis=1)
        weights = np.vstack([table[:-1], np.zeros(10)])
        gradient = inputs.T @ (np.exp(logs) - truths) + weights
        return (weights**2).sum() / 2 - (truths * logs).sum(), gradient.ravel()

    start = np.zeros(10 * inputs.shape[1])
    table = minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(-1, 10)
    return table[:-1], table[-1]


@pytest.mark.slow
def test_logistic_regression_reaches_its_optimum_and_says_when_it_has_not():
    data = own_digits()
    run = finished(opened(data, hidden="30", epochs=200, then="features"))
    for classifier in run.state.plan.active.classifiers:
        train, test = (part.probabilities(slice(None)) for part in (data.train, data.test))
        for rbm in classifier.below:
            train, test = rbm.hidden_means(train), rbm.hidden_means(test)
        weights, biases = best_regression(train, data.train.labels.astype(int))
        assert (classifier.read(data.test) == (test @ weights + biases).argmax(1)).mean() >= 0.99
    assert run.verdict().startswith("Learned: right on all 500 test examples: pixels")
    run.apply(SetParameters({"then": "stop"}))
    run.apply(SetParameters({"then": "features", "tuning_epochs": 20, "tuning_rate": 0.002}))
    assert finished(run).verdict().startswith("Still improving")


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({"epochs": 3}, "Still improving: guessing"),
        ({"epochs": 3, "rate": 0}, "Stuck: guessing"),
        ({"epochs": 3, "then": "tune", "tuning_epochs": 1, "tuning_rate": 0}, "Stuck: right"),
    ],
)
def test_a_run_that_has_not_learned_does_not_say_that_it_has(changes, verdict):
    assert finished(opened(own_digits(), hidden="50", **changes)).verdict().startswith(verdict)


def test_a_repair_by_a_machine_that_cannot_learn_says_so(tmp_path):
    noise = np.random.default_rng(0).random((600, 10, 10)) < 0.5
    np.save(path := tmp_path / "noise.npy", noise)
    run = scene_from_file(path, "repair").varied({"hidden": 2}).experiment()
    assert "Stuck: guessing" in finished(run).verdict()


def test_the_measures_of_a_verdict_match_enumeration():
    rbm, states = random_rbm(4, 3), bit_rows(4).astype(np.uint8)
    weights = rbm_table(*rbm_parts(rbm)).sum(axis=1)
    flipped = [weights[row_numbers(states ^ unit)] for unit in np.eye(4, dtype=np.uint8)]
    expected = -np.log(weights / (weights + flipped)).mean(axis=0)
    asked = np.tile(np.arange(4), (16, 1))
    assert surprises(rbm, states, asked) == pytest.approx(expected, abs=1e-5)
    assert independent_kl(as_patterns([[0, 0], [1, 1]])) == pytest.approx(np.log(2))
    assert independent_kl(as_patterns([[0, 1], [1, 1]])) == pytest.approx(0)


def test_joined_labels_name_the_likeliest_class_and_unseen_ones_are_errors(tmp_path, capsys):
    rbm, rows = random_rbm(3 + 2, 4, seed=5, spread=2), bit_rows(3).astype(int)
    weights = rbm_table(*rbm_parts(rbm)).sum(axis=1)
    cat, dog = (
        weights[row_numbers(np.hstack([rows, np.tile(label, (8, 1))]))]
        for label in ([1, 0], [0, 1])
    )
    expected = np.where(cat > dog, "cat", "dog").tolist()
    stack = Stack((rbm,), classes=("cat", "dog"), joined=True)
    assert (stack.classify(rows).tolist(), set(expected)) == (expected, {"cat", "dog"})

    write_stack(stack, model := tmp_path / "m.npz")
    labels = ["eel", "eel", *expected[2:]]
    lines = [f"{a},{b},{c},{label}" for (a, b, c), label in zip(rows, labels, strict=True)]
    (data := tmp_path / "rows.csv").write_text("\n".join(["a,b,c,label", *lines]))
    words = ["classify", model, data, "--out", out := tmp_path / "out.csv"]
    assert "never saw count as errors: 2 (eel)" in command(capsys, *words)
    assert json.loads(command(capsys, *words, "--json"))["error"] == 0.25
    assert out.read_text().split() == ["label", *expected]
    write_stack(Stack((random_rbm(3, 2),)), model)
    assert "m.npz: this stack knows no labels" in command(capsys, *words)
    assert out.read_text().split() == ["label", *expected]


def test_the_accuracy_of_joined_labels_is_a_metric_from_the_start():
    data = own_digits()
    run = opened(data, hidden="20, 20", labels="joined", epochs=20)
    assert run.metrics()["accuracy_joined"] == 0
    right = finished(run).snapshot().stack.classify(data.test) == data.test.labels
    assert run.metrics()["accuracy_joined"] == right.mean() > 0


def test_following_defaults_and_the_joined_curve_survive_saving(tmp_path):
    data = own_digits().train
    np.savez(path := tmp_path / "own.npz", images=data.levels, labels=data.labels)
    run = Run(path, hidden="10", labels="joined")
    run.step(10, "epoch")
    run.save(saved := tmp_path / "run.bms")
    reopened = find_scene(str(saved)).experiment()
    assert reopened.state.monitors[-1].labels.curves.rows[:, 0].tolist() == list(range(11))
    reopened.apply(SetParameters({"labels": "apart", "then": "features"}))
    assert reopened.parameters.tuning_rate == 0.03
