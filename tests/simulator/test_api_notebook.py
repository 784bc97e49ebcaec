"""What a notebook needs of the API: histories, DataFrames, and BLAS threads left as they were."""

import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import ThreadpoolController

import simulator as sim
from simulator import InputError
from simulator.api.blas_threads import one_blas_thread
from simulator.deep.train_stack import plan_for

XOR = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
HALVES = np.repeat([[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]], 20, axis=0)
SIDES = np.repeat(["left", "right"], 20)
VOTES = pd.DataFrame(
    {
        "tax, local": [1, 0, 1, 1, 0],
        "label": ["red", "blue", "red", "red", "blue"],
        "schools": [True, False, False, True, False],
        "roads": [0.0, 1.0, 0.0, 1.0, 1.0],
    }
)
VOTE_BITS = [[1, 1, 0], [0, 0, 1], [1, 0, 0], [1, 1, 1], [0, 0, 1]]

pytestmark = pytest.mark.filterwarnings("ignore::simulator.files.read_functions.ReadingNote")


def test_learnings_history_is_what_a_shorter_run_would_have_ended_with():
    start = sim.Network(np.zeros((3, 3)), states="01")
    rows = [[1, 1, 0], [1, 1, 1], [0, 0, 1]]
    settings = {"start": start, "estimator": "exact", "rate": 0.2}
    history = sim.learn(rows, epochs=8, **settings).history
    fit = sim.ExactFit(sim.learn(rows, epochs=5, **settings).network, rows)
    assert history["epoch"].tolist() == list(range(1, 9))
    assert history["kl"][4] == pytest.approx(fit.kl)
    assert history["rho_gap"][5] == pytest.approx(np.abs(fit.rho_plus - fit.rho_minus).max())


def test_a_machine_too_large_to_enumerate_has_a_history_without_kl():
    history = sim.learn(XOR, 19, epochs=4).history
    assert {name: len(values) for name, values in history.items()} == {"epoch": 4, "rho_gap": 4}


def test_a_stacks_history_follows_each_stage_and_changes_nothing():
    examples = sim.as_examples(HALVES, SIDES)
    settings = {"epochs": 30, "tuning_epochs": 2, "rate": 0.5, "batch": 10}
    stack = sim.train_stack(examples, [4, 3], **settings)
    history = pd.DataFrame(stack.history)
    assert history.groupby("stage")["epoch"].max().to_dict() == {1: 30, 2: 30, 3: 2}
    first = stack.layers[0]
    error = np.mean((HALVES - first.visible_means(first.hidden_means(HALVES))) ** 2)
    assert history["reconstruction_error"][29] == pytest.approx(error)
    assert history["training_error"].iloc[-1] == np.mean(stack.classify(HALVES) != SIDES)

    unwatched = plan_for(examples, settings | {"hidden": "4, 3"}, 0, None)
    while not unwatched.finished:
        unwatched.advance(250)
    assert np.array_equal(unwatched.stack().classifier.parameters, stack.classifier.parameters)


@pytest.mark.parametrize(
    "settings", [{"then": "machine"}, {"then": "features"}, {"then": "stop", "labels": "joined"}]
)
def test_every_kind_of_stack_has_a_reading_for_every_epoch(settings):
    examples = sim.as_examples(HALVES, SIDES)
    stack = sim.train_stack(examples, [3, 2], epochs=2, tuning_epochs=2, **settings)
    errors = pd.DataFrame(stack.history).filter(like="error")
    assert errors.count(axis=1).tolist() == [1] * (4 if settings["then"] == "stop" else 6)


def test_a_long_history_is_thinned_and_keeps_its_end():
    epochs = sim.train_stack(XOR, 2, epochs=251).history["epoch"]
    assert (len(epochs), epochs[-1]) == (84, 251)


def test_a_frame_is_read_like_its_file(tmp_path):
    VOTES.to_csv(tmp_path / "votes.csv", index=False)
    for examples in (sim.as_examples(VOTES), sim.read_examples(tmp_path / "votes.csv")):
        assert (examples.levels // 255).tolist() == VOTE_BITS
        assert examples.labels.tolist() == VOTES["label"].tolist()
    network = sim.learn(VOTES, 0, epochs=3).network
    assert network.names == ("tax, local", "schools", "roads")
    assert sim.ExactFit(network, VOTES).kl == sim.ExactFit(network, VOTE_BITS).kl
    assert sim.score(network, VOTES) == sim.score(network, VOTE_BITS)
    assert sim.Run(network).train_on(VOTES).model.names == network.names
    stack = sim.train_stack(VOTES, 2, epochs=1, tuning_epochs=1)
    assert stack.classes == ("red", "blue")
    assert np.array_equal(stack.features(VOTES), stack.features(VOTE_BITS))
    assert np.array_equal(stack.classify(VOTES), stack.classify(VOTE_BITS))


@pytest.mark.parametrize("dtype", ["float64", "Int64", "boolean", "object"])
def test_missing_values_are_gaps(dtype):
    rows = [[1, np.nan, 0], [np.nan, np.nan, np.nan], [np.nan, 1, 1], [0, 0, np.nan]]
    frame = pd.DataFrame(rows, columns=list("abc")).astype(dtype)
    network = sim.learn(frame, 0, epochs=2).network
    assert np.array_equal(network.weights, sim.learn(rows, 0, epochs=2).network.weights)
    assert np.array_equal(sim.complete(network, frame), sim.complete(network, rows))
    assert np.array_equal(sim.complete(network, frame.loc[0]), sim.complete(network, rows[0]))
    framed, plain = (sim.train_stack(data, 2, epochs=1).layers[0] for data in (frame, rows))
    assert np.array_equal(framed.weights, plain.weights)


@pytest.mark.parametrize("rows", [XOR, [[0, 1]], [[1], [0]], [[-1, 1], [1, 1]], [[0.25, 1e-05]]])
def test_a_frame_without_names_is_its_array(rows):
    assert np.array_equal(sim.as_examples(pd.DataFrame(rows)).levels, sim.as_examples(rows).levels)


def test_labels_may_be_a_series_of_any_type():
    for series in (VOTES["label"], VOTES["label"].astype("category"), VOTES["tax, local"]):
        assert sim.as_examples(VOTE_BITS, series).labels.tolist() == series.astype(str).tolist()
    with pytest.raises(InputError, match="example 2 has none"):
        sim.as_examples(XOR, pd.Series(["a", None, "b", "a"]))


def test_points_keep_their_names_and_units():
    frame = pd.DataFrame({"height": [150.5, 171.25, 180.0], "mass": [50.0, 71.5, 66.0]})
    generator = sim.train_gan(frame, rounds=10)
    assert generator.names == ("height", "mass")
    assert generator.centre == pytest.approx(frame.mean().to_numpy())
    assert pd.DataFrame(generator.history)["round"].tolist() == list(range(11))
    assert sim.train_gan(frame["mass"], rounds=1).names == ("mass",)


def test_a_square_frame_names_the_units():
    weights = [[0, 0.1 + 0.2, -2], [0.1 + 0.2, 0, 1e-9], [-2, 1e-9, 0]]
    frame = pd.DataFrame(weights, index=list("xyz"), columns=list("xyz"))
    for table in (frame, frame.reset_index(drop=True)):
        network = sim.Network(table, [1, 2, 3], states="01")
        assert (network.names, network.weights.tolist()) == (("x", "y", "z"), weights)
        assert (network.biases.tolist(), network.states) == ([1, 2, 3], "01")
    with pytest.raises(InputError, match="not in the rows' order"):
        sim.Network(frame[list("zyx")])


def test_the_reading_functions_take_a_frame_with_settings():
    assert sim.read_patterns(VOTES, skip="1").names == ("schools", "roads")
    assert sim.read_examples(VOTES.drop(columns="label"), 1).classes == ("0", "1")


def test_a_model_reads_and_fills_a_frame_by_its_own_coding():
    sizes = np.repeat([1.5, 9.5], 10)
    fruit = pd.DataFrame({"size": sizes, "kind": np.where(sizes > 5, "melon", "plum")})
    fruit["heavy"] = sizes > 5
    patterns = sim.read_patterns(fruit, bits="one-hot", skip="none")
    network = sim.learn(patterns, 0, estimator="exact", epochs=60, rate=0.5).network
    assert sim.ExactFit(network, fruit[["kind", "heavy", "size"]]).kl == pytest.approx(
        sim.ExactFit(network, patterns).kl
    )
    assert sim.score(network, fruit[:1]).log_likelihood == pytest.approx(np.log(0.5), abs=0.2)
    assert sim.Run(network).train_on(fruit).model.coding == network.coding

    cues = pd.DataFrame(
        {"kind": ["melon", None], "size": [np.nan, 1.5], "heavy": [None, False]}, index=[7, 3]
    )
    right = {
        "kind": {7: "melon", 3: "plum"},
        "size": {7: 9.5, 3: 1.5},
        "heavy": {7: True, 3: False},
    }
    assert sim.complete(network, cues).to_dict() == right
    assert sim.complete(network, cues.loc[3])["kind"] == "plum"
    assert cues.isna().sum().sum() == 3


def test_what_is_left_out_is_said_at_the_callers_line():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        sim.as_examples(VOTES.set_index("label").assign(id=[7, 3, 9, 4, 5]))
    assert {warning.filename for warning in caught} == {__file__}
    assert len(caught) > 1
    assert any("The index 'label' is left out" in str(warning.message) for warning in caught)


def test_the_api_works_without_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert sim.as_examples([[1], [0]], ["a", "b"]).classes == ("a", "b")


@pytest.fixture
def threads():
    """Reads the BLAS libraries' numbers of threads, which start at 2."""
    libraries = ThreadpoolController().select(user_api="blas")
    if not libraries.info():
        pytest.skip("this BLAS cannot be limited")
    with libraries.limit(limits=2):
        yield lambda: {library["num_threads"] for library in libraries.info()}


@pytest.mark.parametrize(
    "work",
    [
        lambda progress: sim.train_gan(XOR, rounds=1, progress=progress),
        lambda progress: sim.train_stack(XOR, 2, epochs=1, progress=progress),
        lambda progress: sim.learn(XOR, 1, epochs=1, progress=progress),
        lambda progress: sim.anneal(sim.Network([[0]]), sweeps=1, progress=progress),
    ],
)
def test_blas_has_one_thread_during_a_call_and_is_restored_even_by_ctrl_c(work, threads):
    seen = set()
    work(lambda _: seen.update(threads()))
    assert (seen, threads()) == ({1}, {2})

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        work(interrupt)
    assert threads() == {2}


def test_of_overlapping_calls_the_last_restores_the_threads(threads):
    first, second = one_blas_thread(), one_blas_thread()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    between = threads()
    second.__exit__(None, None, None)
    assert (between, threads()) == ({1}, {2})
