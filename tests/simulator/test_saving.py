import contextlib
import io
import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import InputError, Run
from simulator.experiments import edits
from simulator.experiments.base import SetParameters
from simulator.experiments.learning import SetCue
from simulator.experiments.opening import find_scene
from simulator.experiments.records import kinds
from simulator.experiments.saving import write_saved
from simulator.experiments.scenes import bundled_scene, bundled_scenes
from simulator.experiments.scripting import replay_of, script_of
from simulator.experiments.search import HoldTemperature
from simulator.experiments.sweeps import parse_values, sweeping
from simulator.experiments.tracing import replayed
from tests.support import ROOT, SAMPLES, drain, fingerprint

FORMAT_1 = SAMPLES / "saved-format-1"


def reopened(scene, timeline, path):
    write_saved(replace(scene, recording=timeline.recording()), path)
    return find_scene(path).timeline()


def state(timeline):
    return fingerprint([timeline.experiment.copy(), timeline.experiment.metrics()])


def steps(timeline, count):
    drain(timeline.stepping(timeline.experiment.grains[0], count))


@pytest.mark.parametrize("name", bundled_scenes())
def test_saving_and_opening_changes_nothing_bit_for_bit(name, tmp_path):
    scene = bundled_scene(name)
    straight = scene.timeline()
    count = straight.experiment.rhythm.length + 7 if scene.tab in ("search", "learning") else 7
    steps(straight, count)
    resumed = reopened(scene, straight, tmp_path / "run.bms")
    for timeline in (straight, resumed):
        steps(timeline, count + 2)
    assert state(resumed) == state(straight)


def test_history_and_undo_are_saved(tmp_path):
    scene = bundled_scene("frustrated")
    first, seen = scene.timeline(), {}
    for event in (edits.SetWeight("a", "c", 3.0), HoldTemperature(2.0), edits.AddUnit("=z")):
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


def test_every_kind_of_record_has_a_sample_that_opens_whole_and_runs_on():
    expected, met = json.loads((FORMAT_1 / "metrics.json").read_text()), set()
    for name, metrics in expected.items():
        run = Run(FORMAT_1 / name)
        assert run.metrics == pytest.approx(metrics, rel=1e-3, abs=1e-3), name
        run.step(2)
        run.rewind()
        run.step(1)
        records = json.loads(zipfile.ZipFile(FORMAT_1 / name).read("state.json"))["records"]
        met |= {record["kind"] for record in records}
    assert met >= set(kinds())


def rezipped(path, name, change):
    with zipfile.ZipFile(FORMAT_1 / "search.bms") as sample:
        members = {member: sample.read(member) for member in sample.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members.items():
            if content is not None:
                archive.writestr(member, content)
    return path


@pytest.mark.parametrize(
    ("member", "change", "complaint"),
    [
        ("experiment.json", lambda text: text.replace(b'"format": 1', b'"format": 2'), "newer"),
        ("experiment.json", lambda _: b"[]", "damaged"),
        ("state.json", lambda text: text.replace(b"Chain", b"os.system"), "damaged"),
        ("state.json", lambda _: None, "missing"),
        ("arrays/0.npy", lambda _: None, "missing"),
        ("arrays/0.npy", lambda data: data[:-1] + b"\x07", "damaged"),
    ],
)
def test_altered_files_are_explained(tmp_path, member, change, complaint):
    with pytest.raises(InputError, match=f"run.bms: .*{complaint}"):
        Run(rezipped(tmp_path / "run.bms", member, change))


@settings(max_examples=150)
@given(st.data())
def test_cut_or_mangled_files_only_raise_our_own_error(tmp_path_factory, data):
    content = bytearray((FORMAT_1 / "search.bms").read_bytes())
    for _ in range(data.draw(st.integers(0, 3))):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    path = tmp_path_factory.getbasetemp() / "mangled.bms"
    path.write_bytes(content[: data.draw(st.none() | st.integers(0, len(content)))])
    with contextlib.suppress(InputError):
        assert Run(path).metrics == Run(FORMAT_1 / "search.bms").metrics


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
        ("frustrated", edits.AddUnit("it's\n"), edits.SetWeight("a", "it's\n", -0.1)),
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
    timeline.apply(edits.SetWeight("2", "3", 0.0))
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
