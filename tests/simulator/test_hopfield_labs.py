import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from main import main
from simulator import InputError, Run
from simulator.boltzmann.one_step_error import exact_error, flipped_bits, gaussian_error
from simulator.experiments.memory.memories import numbered
from simulator.experiments.memory.recall import CueFrom, Forget, RecallExperiment, Remember
from simulator.experiments.memory.recall_setup import RecallSetup
from simulator.experiments.memory.storage import StorageParameters
from simulator.files.read_options import ReadOptions
from simulator.runs.opening import find_scene
from simulator.runs.sweeps import sweeping

TIES = ["coin", "plus", "minus", "keep"]


def snapshot(run):
    return run._timeline.experiment.snapshot()


def at_rest(name, **parameters):
    run = Run(name, **parameters)
    run.step(6, "sweep")
    return run


def by_hand(on, storage, states, own):
    """W, b and the value of off, from the definitions; ρ = 0.3 and θ = 0.2 if sparse."""
    x = np.where(on, 1.0, -1)
    weights = {
        "hebb": x.T @ x / x.shape[1],
        "pseudo-inverse": np.linalg.pinv(x) @ x,
        "sparse": (on - 0.3).T @ (on - 0.3),
    }[storage]
    if own == "zero":
        np.fill_diagonal(weights, 0)
    if storage == "sparse":
        return weights, np.full(len(weights), -0.2), 0
    if states == "01":
        return 4 * weights, -2 * weights.sum(axis=1), 0
    return weights, np.zeros(len(weights)), -1


@settings(max_examples=60)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["hebb", "pseudo-inverse", "sparse"]),
    st.sampled_from(["pm1", "01"]),
    st.sampled_from(["zero", "keep"]),
    st.sampled_from(TIES[1:]),
    st.sampled_from(["single", "together"]),
)
def test_every_update_and_energy_checks_by_hand(seed, storage, states, own, ties, update):
    on = np.random.default_rng(seed).random((5, 7)) < 0.4
    weights, biases, off = by_hand(on[1:], storage, states, own)
    options = {"storage": storage, "states": states, "self_weights": own, "ties": ties}
    options |= {"update": update, "activity": 0.3, "threshold": 0.2}
    net = RecallExperiment(RecallSetup(numbered(on[1:], (1, 7)), on[0]), options, seed)
    state = np.where(on[0], 1.0, off)
    constant = np.trace(weights) / 2 if off else 0
    for tick in range(10):
        z = (weights @ state + biases).round(6)
        tied = {"plus": 1, "minus": off, "keep": state}[ties]
        wanted = np.where(z > 0, 1, np.where(z < 0, off, tied))
        assert net.snapshot().restless == (wanted != state).sum()
        units = [tick % 7] if update == "single" else slice(None)
        state[units] = wanted[units]
        net.advance(1)
        now = net.snapshot()
        energy = -state @ weights @ state / 2 - biases @ state
        assert now.chain.state.tolist() == state.tolist()
        assert (now.energy, now.trace.rows[-1, 1]) == pytest.approx((energy, energy), abs=1e-5)
        assert now.machine().energy(state) == pytest.approx(energy + constant, abs=1e-5)
        if details := now.details:
            assert details.weights @ details.inputs + details.bias == pytest.approx(
                z[tick % 7], abs=1e-5
            )


@pytest.mark.parametrize("ties", TIES[1:])
@pytest.mark.parametrize("storage", ["hebb", "sparse"])
def test_settling_ends_where_single_updates_do(storage, ties):
    on = np.random.default_rng(1).random((9, 21)) < 0.4
    options = {"storage": storage, "ties": ties}
    net = RecallExperiment(RecallSetup(numbered(on[1:], (3, 7)), on[0]), options, 0)
    net.advance(21 * 20)
    end = StorageParameters(**options).net_of(on[1:]).settled(on[0], np.random.default_rng(0), 20)
    assert (end != on[0]).any()
    assert np.array_equal(end, net.snapshot().on)


def test_the_options_survive_saving_and_any_grouping_of_ticks(tmp_path):
    options = {"self_weights": "keep", "temperature": 0.6, "order": "random"}
    whole, parts = Run("hopfield", **options), Run("hopfield", **options)
    for run in (whole, parts):
        run.edit("cues", ["1" * 50 + "?" * 50, "01" * 50])
        run.set(cue=2)
        run._timeline.apply(Forget("note"))
    whole.step(250)
    parts.step(37)
    parts.save(tmp_path / "run.bms")
    parts = Run(tmp_path / "run.bms")
    parts.step(213)
    assert parts.metrics == whole.metrics
    assert np.array_equal(snapshot(parts).on, snapshot(whole).on)
    assert snapshot(parts).setup.unstored.names == ("note",)
    parts.set(cue=1)
    assert snapshot(parts).gaps.sum() == 50


def test_recovered_means_the_cued_memory_and_no_other():
    assert at_rest("hopfield").metrics["recovered"] == 1
    inverted = at_rest("hopfield", noise=1).metrics
    assert (inverted["best_overlap"], inverted["recovered"]) == (1, 0)
    net = find_scene("hopfield").varied({"noise": 0}).experiment()
    cross = net.setup.memories.on[1]
    net.apply(Remember("near", cross ^ (np.arange(100) == 0)))
    net.apply(CueFrom(cross ^ (np.arange(100) == 0)))
    net.apply(Forget("near"))
    net.advance(300)
    assert (net.snapshot().name, net.metrics()["recovered"]) == ("the memory “cross”", 0)
    start = find_scene("hopfield").experiment()
    *_, sweep = filter(None, sweeping(start, "noise", ["0.1", "0.9"], 3, "sweep", None))
    assert sweep.summary("recovered")[:, 0].tolist() == [1, 0]


def test_a_script_gives_patterns_and_cues_and_bad_ones_change_nothing():
    run = Run("hopfield")
    run.edit("patterns", ["1 1 1 1 -1 -1 -1 -1", "1 -1 1 -1 1 -1 1 -1"])
    run.edit("cues", ["111?0000", "1?1?1000"])
    run.set(cue=2)
    run.step(2, "sweep")
    assert (snapshot(run).name, run.metrics["recovered"]) == ("the memory “2”", 1)
    for rows, cause in (
        (["101"], "3 values.* 8"),
        ([], "at least one"),
        (["1,0,7" + ",1" * 5], "7"),
    ):
        with pytest.raises(InputError, match=cause):
            run.edit("cues", rows)
    with pytest.raises(InputError, match="no number 3; the file's cues end at 2"):
        run.set(cue=3)
    assert (snapshot(run).tick, snapshot(run).parameters.cue) == (16, 2)


def test_the_command_line_reads_cues_beside_the_patterns(tmp_path, capsys):
    patterns, cues = tmp_path / "patterns.csv", tmp_path / "cues.csv"
    patterns.write_text("1,1,1,1,0,0,0,0\n1,0,1,0,1,0,1,0\n")
    cues.write_text("1,1,1,,0,0,0,0\n1,?,1,?,1,0,0,0\n")
    reading = ["--read", "use=recall", "--read", f"cues={cues}"]
    main(["run", str(patterns), *reading, "--set", "cue=2", "--steps", "16", "--json"])
    assert json.loads(capsys.readouterr().out)["metrics"]["recovered"] == 1
    with pytest.raises(InputError, match=r"cues\.csv: line 1 has 8 values"):
        find_scene("hopfield", ReadOptions(cues=str(cues)))
    with pytest.raises(InputError, match="for a Hopfield net"):
        find_scene("hebb", ReadOptions(cues=str(cues)))


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize(("neurons", "patterns"), [(3, 1), (3, 2), (2, 5), (3, 3), (2, 4)])
def test_the_exact_error_is_the_mean_over_every_set_of_patterns(neurons, patterns, ties):
    sets = np.array(list(itertools.product([False, True], repeat=neurons * patterns)))
    shape = (patterns, neurons)
    flips = [
        flipped_bits(on.reshape(shape), ties, np.full(shape, draw))
        for on in sets
        for draw in (0.25, 0.75)
    ]
    exact = [exact_error(neurons, patterns, own, ties) for own in (False, True)]
    assert np.mean(flips, axis=0) / (neurons * patterns) == pytest.approx(exact, abs=1e-12)


def test_the_one_step_scene_does_what_it_says():
    for own in (False, True):
        assert exact_error(1000, 500, own, "plus") == pytest.approx(gaussian_error(0.5, own), 0.01)
    assert gaussian_error(0.2, False) > 5 * exact_error(10, 2, False, "plus")
    assert exact_error(10, 10, False, "plus") > 1.1 * exact_error(10, 10, False, "keep")
    run = Run("one-step-error")
    run.step(3)
    assert run.metrics["load"] == 1
    assert run.metrics["error_self_weights"] < run.metrics["error"] / 5
    with pytest.raises(InputError, match="such as 12, 24"):
        run.set(patterns="0.5")


def test_the_sparse_scene_does_what_it_says():
    run = at_rest("sparse-patterns")
    assert snapshot(run).memories.on.sum(axis=1).tolist() == [10] * 30
    assert run.metrics["recovered"] == 1
    assert snapshot(at_rest("sparse-patterns", threshold=0)).on.sum() > 20
    assert snapshot(at_rest("sparse-patterns", threshold=9)).name.startswith("silence")
    assert at_rest("sparse-patterns", storage="hebb").metrics["recovered"] == 0


def test_capacity_reaches_a_load_of_one_and_takes_the_options():
    def recall(**options):
        run = Run("capacity", neurons=100, load=1, **options)
        run.step(1, "round")
        assert snapshot(run).loads[-1] == 1
        return snapshot(run).recall

    plain = recall()
    assert (plain[0], plain[-1]) == (1, 0)
    assert recall(self_weights="keep").sum() > plain.sum()
    assert recall(storage="sparse").sum() > plain.sum()
    assert not recall(storage="sparse", threshold=50).any()
    assert not recall(noise=1).any()
