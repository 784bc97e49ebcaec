"""A twin is the run that its settings would make alone, and keeps in step with its original."""

from collections import deque
from dataclasses import replace

import numpy as np
import pytest

from simulator import Run
from simulator.core import twins
from simulator.core.events import SetParameters, SetTwin
from simulator.errors import DivergedError, InputError
from simulator.experiments.network_edits import SetWeight
from simulator.experiments.search.events import HoldTemperature
from simulator.files.saved.comparing import agree
from simulator.runs.run_facts import checksums_of, facts_of, labels_of
from simulator.runs.saving import read_saved, write_saved
from simulator.runs.scenes import bundled_scene
from simulator.runs.scripting import script_of
from simulator.runs.tracing import replayed

PAIRS = [
    ("three-units", {"temperature": 3}, 40),
    ("parity-hidden", {"hidden": 0}, 3),
    ("parity-visible", {"hidden": 3, "estimator": "exact"}, 3),
    ("true-likelihood", {"method": "pcd", "batch": 250}, 1),
    ("gan-plane", {"k": 3}, 4),
]


def finish(slices):
    deque(slices, maxlen=0)


def paired(name, changes, **settings):
    timeline = bundled_scene(name).varied(settings).timeline()
    timeline.apply(SetTwin(changes))
    return timeline


def same(first, second):
    pack = first.codec.pack_state
    return first.tick == second.tick and agree(pack(first.state), pack(second.state))


@pytest.mark.parametrize(("name", "changes", "cycles"), PAIRS)
def test_each_of_a_pair_is_the_run_that_it_would_be_alone(name, changes, cycles):
    timeline = paired(name, changes)
    pair = timeline.experiment
    finish(timeline.stepping(pair.grains[0], 2))
    finish(timeline.stepping(pair.grains[-1], cycles))
    for each, settings in ((pair, {}), (pair.twin, changes)):
        alone = bundled_scene(name).varied(settings).timeline()
        finish(alone.stepping(pair.grains[-1], cycles))
        assert same(each, alone.experiment)


@pytest.mark.parametrize(("name", "changes"), [pair[:2] for pair in PAIRS])
def test_a_step_of_any_grain_ends_one_of_the_twins_and_rewinds_with_it(name, changes):
    timeline = paired(name, changes)
    random = np.random.default_rng(1)
    passed = []
    grains = timeline.experiment.grains
    for grain in random.choice(grains[:-1] if name == "true-likelihood" else grains, 12):
        finish(timeline.stepping(str(grain), 1))
        twin = timeline.experiment.twin
        assert twin.step_schedule.ticks_since(grain, twin.offset) == 0
        passed.append(timeline.experiment.copy())
    for earlier in passed[::-4]:
        finish(timeline.seeking(earlier.tick))
        assert same(timeline.experiment.twin, earlier.twin)


def test_edits_settings_and_seeds_reach_both_but_the_twin_keeps_its_own():
    timeline = paired("three-units", {"temperature": 3})
    finish(timeline.stepping("sweep", 5))
    timeline.apply(SetWeight("1", "2", -2.0))
    timeline.apply(SetParameters({"rule": "metropolis", "temperature": 0.2}))
    timeline.apply(HoldTemperature(0.7))
    timeline.reset(9)
    for each, temperature in ((timeline.experiment, 0.7), (timeline.experiment.twin, 3)):
        assert (each.parameters.rule, each.parameters.temperature) == ("metropolis", temperature)
        assert (each.seed, each.tick, each.snapshot().network.weights[0, 1]) == (9, 0, -2)


def test_a_setting_that_starts_one_over_starts_both_over():
    timeline = paired("parity-hidden", {"hidden": 0})
    finish(timeline.stepping("epoch", 2))
    timeline.apply(SetParameters({"hidden": 2}))
    pair = timeline.experiment
    assert (pair.tick, pair.twin.tick, pair.twin.parameters.hidden) == (0, 0, 0)


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"temperature": -1}, "temperature: must be greater"),
        ({"temperature": 1}, "must differ"),
        ({"sweeps": 9}, "no effect"),
        ({"temprature": 2}, "did you mean"),
    ],
)
def test_a_refused_twin_says_why_and_changes_nothing(changes, why):
    timeline = paired("three-units", {"temperature": 3})
    finish(timeline.stepping("sweep", 5))
    with pytest.raises(InputError, match=f"The twin: .*{why}"):
        timeline.apply(SetTwin(changes))
    assert (timeline.experiment.twin.tick, timeline.experiment.twin.parameters.temperature) == (
        15,
        3,
    )


def test_when_the_twin_diverges_both_stop_at_the_last_good_tick(monkeypatch):
    timeline = paired("three-units", {"temperature": 3})
    kind = type(timeline.experiment)
    after = kind.after

    def fragile(self, ticks):
        if self.own_settings and self.tick + ticks > 37:
            raise DivergedError("it blew up")
        return after(self, ticks)

    monkeypatch.setattr(kind, "after", fragile)
    with pytest.raises(DivergedError, match="The twin: it blew up"):
        finish(timeline.stepping("sweep", 100))
    assert timeline.experiment.tick == timeline.experiment.twin.tick == 37


def test_play_goes_on_until_both_have_finished():
    timeline = paired("necker-cube", {"sweeps": 90}, sweeps=30)
    finish(timeline.stepping("sweep", 1000, until_finished=True))
    assert timeline.experiment.twin.clock() == "sweep 90"
    assert twins.ticks_to_finish(timeline.experiment) is None


def test_a_dropped_twin_is_saved_with_the_past(tmp_path):
    timeline = paired("parity-hidden", {"hidden": 0})
    finish(timeline.stepping("epoch", 2))
    earlier = timeline.experiment.copy()
    finish(timeline.stepping("epoch", 1))
    timeline.apply(SetTwin({}))
    scene = replace(bundled_scene("parity-hidden"), recording=timeline.recording())
    assert "run.set_twin(hidden=0)" in script_of(scene, scene.recording)
    write_saved(scene, tmp_path / "run.bms")
    opened = read_saved(tmp_path / "run.bms").timeline()
    assert opened.experiment.twin is None
    finish(opened.seeking(earlier.tick))
    assert same(opened.experiment.twin, earlier.twin)
    assert (opened.experiment.twin.own_settings, list(opened.notes)) == (("hidden",), [])


def test_a_trace_has_the_twins_numbers():
    timeline = bundled_scene("hot-and-cold").timeline()
    finish(timeline.stepping("sweep", 3))
    header, *rows = (cells for _, cells in replayed(timeline.recording(), "sweep") if cells)
    last = dict(zip(header, rows[-1], strict=True))
    assert (last["temperature"], last["twin_temperature"]) == (0.5, 3)
    assert last["twin_energy"] == timeline.experiment.twin.metrics()["energy"]


def test_hot_against_cold_does_what_its_caption_says():
    timeline = bundled_scene("hot-and-cold").timeline()
    finish(timeline.stepping("sweep", 2000))
    cold, hot = (e.snapshot().histogram for e in (timeline.experiment, timeline.experiment.twin))
    assert cold.frequencies[cold.space.by_energy[:3]].sum() > 0.85
    assert hot.frequencies.min() > 0.03
    timeline.apply(SetParameters({"temperature": 3}))
    finish(timeline.stepping("sweep", 10))
    for _ in range(20):
        finish(timeline.stepping("sweep", 1))
        pair = timeline.experiment
        assert np.array_equal(pair.snapshot().state, pair.twin.snapshot().state)


def facts(experiment, title="A net"):
    checksums = checksums_of(experiment.codec.pack_setup(experiment.setup))
    return facts_of(experiment.snapshot(), title, checksums)


@pytest.mark.parametrize(
    ("event", "title", "labels"),
    [
        (SetParameters({"sweeps": 9}), "A net", ["Sweeps = 9", "Sweeps = 150"]),
        (SetParameters({"states": "01"}), "A net", ["States: 0/1", "States: ±1"]),
        (SetParameters({}), "A net", ["this run", "at sweep 0"]),
        (HoldTemperature(2), "A net", ["T = 2", "as it was"]),
        (SetWeight("a", "b", 3.0), "A net", ["edited weights", "earlier weights"]),
        (SetWeight("a", "b", 3.0), "Another", ["Another", "A net"]),
    ],
)
def test_a_pinned_run_is_labelled_with_what_differs(event, title, labels):
    experiment = bundled_scene("frustrated").experiment()
    pinned = facts(experiment)
    experiment.apply(event)
    assert labels_of([facts(experiment, title)], pinned) == labels


def test_a_script_repeats_a_run_with_its_twin():
    timeline = paired("parity-hidden", {"hidden": 0})
    finish(timeline.stepping("epoch", 3))
    made = {}
    exec(script_of(bundled_scene("parity-hidden"), timeline.recording()), made)
    alone = Run("parity-hidden", hidden=0)
    alone.step(3)
    assert made["run"].twin.metrics == alone.metrics
    made["run"].set_twin()
    assert (made["run"].twin, made["run"].metrics["epoch"]) == (None, 3)
