import contextlib
import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from simulator import InputError, Run
from simulator.core.events import SetParameters
from simulator.experiments.learning.events import SetCue
from simulator.experiments.network_edits import SetWeight
from simulator.experiments.search import edits
from simulator.experiments.search.events import HoldTemperature
from simulator.runs.opening import find_scene
from simulator.runs.saving import write_saved
from simulator.runs.scenes import bundled_scene, bundled_scenes
from simulator.runs.scripting import replay_of, script_of
from simulator.runs.sweeps import parse_values, sweeping
from simulator.runs.tracing import replayed
from tests.edited_runs import edited_run
from tests.support import ROOT, drain, fingerprint


def reopened(scene, timeline, path):
    write_saved(replace(scene, recording=timeline.recording()), path)
    return find_scene(path).timeline()


def state(timeline):
    experiment = timeline.experiment.copy()
    return fingerprint(
        [
            experiment.codec.pack_setup(experiment.setup),
            experiment.state,
            experiment.snapshot(),
            experiment.metrics(),
        ]
    )


def steps(timeline, count):
    drain(timeline.stepping(timeline.experiment.grains[0], count))


@pytest.mark.parametrize("name", bundled_scenes())
def test_saving_and_opening_changes_nothing_bit_for_bit(name, tmp_path):
    scene = bundled_scene(name)
    straight = scene.timeline()
    count = (
        straight.experiment.step_schedule.length + 7 if scene.tab in ("search", "learning") else 7
    )
    steps(straight, count)
    resumed = reopened(scene, straight, tmp_path / "run.bms")
    for timeline in (straight, resumed):
        steps(timeline, count + 2)
    assert state(resumed) == state(straight)


@pytest.mark.parametrize("name", bundled_scenes())
def test_an_edited_run_goes_on_and_back_as_if_it_had_never_been_saved(name, tmp_path):
    run = edited_run(name, small=name.startswith("gan"))
    run.save(tmp_path / "run.bms")
    straight = run._timeline
    resumed = Run(tmp_path / "run.bms")._timeline
    assert state(resumed) == state(straight)
    earlier = straight.experiment.tick - 2
    for timeline in (straight, resumed):
        steps(timeline, 9)
    assert state(resumed) == state(straight)
    for timeline in (straight, resumed):
        drain(timeline.seeking(earlier))
    assert state(resumed) == state(straight)
    assert not resumed.notes


def test_history_and_undo_are_saved(tmp_path):
    scene = bundled_scene("frustrated")
    first, seen = scene.timeline(), {}
    for event in (SetWeight("a", "c", 3.0), HoldTemperature(2.0), edits.AddUnit("=z")):
        steps(first, 13)
        first.apply(event)
        seen[first.experiment.tick] = state(first)
    drain(first.seeking(20))
    second = reopened(scene, first, tmp_path / "run.bms")
    for tick in (39, 13, 26):
        drain(second.seeking(tick))
        assert state(second) == seen[tick]
    second.apply(edits.Undo())
    assert second.experiment.snapshot().network.weights[0, 2] != 3


FAULTS = {
    "killed": "np.lib.format.write_array = lambda *a, **k: os.kill(os.getpid(), signal.SIGKILL)",
    "full": "signal.signal(signal.SIGXFSZ, signal.SIG_IGN); "
    "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))",
}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
@pytest.mark.parametrize("fault", FAULTS)
def test_a_kill_or_a_full_disk_leaves_the_previous_file_whole(tmp_path, fault):
    Run("three-units").save(path := tmp_path / "run.bms")
    before = path.read_bytes()
    script = (
        "import os, resource, signal, sys, numpy as np; from simulator import Run; "
        f"run = Run('max-cut'); {FAULTS[fault]}; run.save(sys.argv[1])"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, path], cwd=ROOT, capture_output=True, text=True, check=False
    )
    assert result.returncode == (-9 if fault == "killed" else 1)
    assert fault == "killed" or "run.bms: file too large" in result.stderr
    assert path.read_bytes() == before
    assert fault == "killed" or list(tmp_path.iterdir()) == [path]


def state_after(script):
    names = {}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(script, names)
    assert printed.getvalue().startswith("{")
    return state(names["run"]._timeline)


@pytest.mark.parametrize(
    ("name", "early", "late"),
    [
        ("frustrated", edits.AddUnit("it's\n"), SetWeight("a", "it's\n", -0.1)),
        ("parity-hidden", SetParameters({"hidden": 3.0}), SetParameters({"rate": 0.3})),
        ("hopfield", SetParameters({"noise": 0.3}), SetParameters({"temperature": 0.4})),
        ("true-likelihood", SetParameters({"batch": 7}), SetParameters({"method": "cd"})),
        ("gan-plane", SetParameters({"g_width": 9}), SetParameters({"frozen": "d"})),
        ("metropolis-walk", SetParameters({"step": 0.7}), SetParameters({"burn_in": 3})),
    ],
)
def test_a_copied_script_reproduces_its_run(name, early, late):
    scene = bundled_scene(name)
    timeline = scene.timeline()
    steps(timeline, 5)
    timeline.apply(early)
    steps(timeline, 9)
    timeline.reset(seed=77)
    steps(timeline, 31)
    timeline.apply(late)
    steps(timeline, 40)
    drain(timeline.seeking(60))
    script = script_of(scene, timeline.recording())
    assert len(script.splitlines()) < 12
    assert state_after(script) == state(timeline)


def test_what_no_script_can_spell_is_replayed_from_the_saved_file(tmp_path):
    scene = bundled_scene("parity-hidden")
    timeline = scene.timeline()
    steps(timeline, 300)
    timeline.apply(SetCue((1, 0, -1)))
    steps(timeline, 50)
    assert script_of(scene, timeline.recording()) is None
    reopened(scene, timeline, path := tmp_path / "run.bms")
    assert state_after(replay_of(path, timeline.recording())) == state(timeline)


@pytest.mark.parametrize(
    "call",
    [
        lambda run: run.edit("explode"),
        lambda run: run.edit("flip"),
        lambda run: run.edit("weight", "1", "2", "heavy"),
        lambda run: run.edit("add", 7),
        lambda run: run.edit("hold", "warm"),
        lambda run: run.step(-1),
        lambda run: run.reset("x"),
    ],
)
def test_a_run_refuses_bad_calls(call):
    with pytest.raises(InputError):
        call(Run("three-units"))


def test_the_trace_of_gibbs_steps_checks_by_hand():
    timeline = bundled_scene("three-units").timeline()
    steps(timeline, 4)
    timeline.apply(SetWeight("2", "3", 0.0))
    steps(timeline, 5)
    header, *rows = (cells for _, cells in replayed(timeline.recording(), "neuron") if cells)
    assert header == ["step", "unit", "z", "probability", "draw", "state", "energy"]
    assert [row[1] for row in rows] == list("123") * 3
    assert rows[0][2:4] == pytest.approx([1.5, 0.9526], abs=1e-4)
    for _, _, z, chance, draw, after, _ in rows:
        assert (chance, after) == (pytest.approx(1 / (1 + np.exp(-2 * z))), 2 * (draw < chance) - 1)
    assert rows[-1][-1] == pytest.approx(timeline.experiment.metrics()["energy"])


def test_a_sweep_is_its_runs_and_slow_cooling_succeeds_more():
    scene = bundled_scene("necker-cube")
    *_, sweep = sweeping(scene.experiment(), "sweeps", ["2", "300"], 20, "sweep", None)
    (quick, _), (slow, _) = sweep.summary("success")
    assert quick < 0.5 < 0.9 < slow
    last = sweep.outcomes[-1]
    alone = Run("necker-cube", seed=last.seed, sweeps=300)
    alone.step(300, "sweep")
    assert last.metrics == {"success": 1.0, **alone.metrics}
    energies = [row[3] for row in sweep.table()[1:21]]
    assert sweep.summary("energy")[0] == pytest.approx(
        [np.mean(energies), np.std(energies, ddof=1)]
    )


def test_sweeps_refuse_bad_plans_and_survive_divergence():
    assert parse_values("0..2, 7") == ["0", "1", "2", "7"]
    assert parse_values("50, 50; 9") == ["50, 50", "9"]
    start = bundled_scene("three-units").experiment()
    for plan, cause in (
        (("temperature", ["1"]), "no planned end"),
        (("sweeps", ["9"]), "no effect"),
        (("temperature", ["-1"]), "greater"),
    ):
        with pytest.raises(InputError, match=cause):
            sweeping(start, *plan, 1, "sweep", None)
    stack = bundled_scene("true-likelihood").experiment()
    *_, sweep = sweeping(stack, "rate", ["0.1", "1e6"], 1, "batch", 20)
    assert [bool(run.metrics) for run in sweep.outcomes] == [True, False]
