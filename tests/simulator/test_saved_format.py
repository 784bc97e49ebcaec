"""Saved files outlive the code: old ones, new parameters, other samplers, and forgeries."""

import contextlib
import json
import tarfile
import zipfile
from dataclasses import replace
from functools import cache, cached_property
from typing import Annotated

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import InputError, Run
from simulator.core import timeline as timelines
from simulator.core.events import SetParameters
from simulator.deep.scoring import Score
from simulator.experiments import registry
from simulator.experiments.basics import ising
from simulator.files.saved import migrations
from simulator.files.saved.bms_archive import archive_of, packed_in, read_archive, write_archive
from simulator.gan.game import Game
from simulator.parameters import FormField
from simulator.runs.opening import find_scene
from simulator.runs.results import (
    LikelihoodCurve,
    LikelihoodPoint,
    PinnedCurve,
    PinnedPlot,
    Results,
)
from simulator.runs.saving import write_saved
from simulator.runs.scenes import bundled_scene, bundled_scenes
from tests.edited_runs import model_hash
from tests.support import SAMPLES, drain, fingerprint

FORMAT_1, FORMAT_2 = SAMPLES / "saved-format-1", SAMPLES / "saved-format-2"
SMALL = sorted(path.name for path in FORMAT_1.glob("*.bms"))


def roughly(metrics):
    """Metrics are worked out on opening, and another processor rounds them differently."""
    return pytest.approx(metrics, rel=1e-3, abs=1e-3)


def test_every_scene_that_the_first_release_saved_opens_goes_on_and_saves_again(tmp_path):
    with tarfile.open(SAMPLES / "every-scene-format-1.tar.xz") as bundle:
        for member in bundle:
            (tmp_path / member.name).write_bytes(bundle.extractfile(member).read())
    expected = json.loads((tmp_path / "expected.json").read_text())
    assert len(expected) == 54
    assert set(expected) <= set(bundled_scenes())
    for name, then in expected.items():
        run = Run(path := tmp_path / f"{name}.bms")
        released = {key: run.metrics[key] for key in then["metrics"]}  # there may be new ones
        assert (released, model_hash(run)) == (roughly(then["metrics"]), then["model"]), name
        tick = run._timeline.experiment.tick
        run.step(2, run._timeline.experiment.grains[0])
        run.save(path)
        again = Run(path)
        assert again._timeline.experiment.tick == tick + 2
        assert (again.metrics, model_hash(again)) == (run.metrics, model_hash(run)), name
        path.unlink()


@pytest.mark.filterwarnings("ignore:This run was saved")
@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2], ids=["1", "2"])
def test_every_released_experiment_has_a_sample_in_each_format_that_opens_and_runs_on(folder):
    met = set()
    for name, metrics in json.loads((folder / "metrics.json").read_text()).items():
        run = Run(folder / name)
        assert {key: run.metrics[key] for key in metrics} == roughly(metrics), name
        run.step(2)
        run.rewind()
        run.step(1)
        met.add(run._timeline.experiment.name)
    assert met <= set(registry.experiments_by_name())
    assert len(met) >= 17  # the first release's; a later experiment has no file of format 1


def test_a_new_parameter_and_a_cached_attribute_leave_old_and_new_files_opening(
    monkeypatch, tmp_path
):
    class Wider(ising.IsingParameters):
        coupling: Annotated[float, FormField("Coupling", "J.")] = 1.0

    class Extended(ising.IsingExperiment):
        parameter_type = Wider

        def __init__(self, *arguments, **keywords):
            super().__init__(*arguments, **keywords)
            self._scratch = object()

        @cached_property
        def size(self):
            return self.parameters.side**2

        def metrics(self):
            assert self._scratch
            return super().metrics() | {"size": self.size, "coupling": self.parameters.coupling}

    before = {folder: Run(folder / "ising.bms").metrics for folder in (FORMAT_1, FORMAT_2)}
    with monkeypatch.context() as patch:
        patch.setattr(registry, "experiments", lambda: [Extended])
        for folder, metrics in before.items():
            old = Run(folder / "ising.bms")
            assert old.metrics.items() > (metrics | {"coupling": 1.0}).items()
        old.set(coupling=2)
        old.step(1)
        old.save(tmp_path / "new.bms")
        assert Run(tmp_path / "new.bms").metrics == old.metrics
    with pytest.raises(InputError, match=r"'coupling' is not known.*newer version"):
        Run(tmp_path / "new.bms")


def test_a_registered_migration_brings_an_experiments_old_states_up_to_date(monkeypatch, tmp_path):
    class Renaming(ising.IsingCodec):
        version = 2

        def pack_state(self, state):
            packed = super().pack_state(state)
            return packed | {"spins": None, "lattice": packed["spins"]}

        def unpack_state(self, saved, context):
            as_before = saved.changed(lambda old: old | {"spins": old["lattice"]})
            return super().unpack_state(as_before, context)

    expected = Run(FORMAT_1 / "ising.bms").metrics
    with monkeypatch.context() as patch:
        patch.setattr(ising.IsingExperiment, "codec", Renaming())
        patch.setattr(migrations, "_MIGRATIONS", dict(migrations._MIGRATIONS))

        @migrations.migration("ising", 1)
        def rename(packed):
            return packed | {"state": packed["state"] | {"lattice": packed["state"]["spins"]}}

        for folder in (FORMAT_1, FORMAT_2):
            Run(folder / "ising.bms").save(tmp_path / "new.bms")
            assert Run(tmp_path / "new.bms").metrics == expected
    with pytest.raises(InputError, match=r"version 2 of 'ising'.*newer version"):
        Run(tmp_path / "new.bms")


@pytest.fixture
def trained(tmp_path, monkeypatch):
    """A saved GAN with a checkpoint after every slice, and its metrics."""
    monkeypatch.setattr(timelines, "_CHECKPOINT_SECONDS", 0)
    run = Run("gan-plane", g_width=6, d_width=6)
    for _ in range(30):
        run.step(2)
    run.save(path := tmp_path / "gan.bms")
    return path, run.metrics


def alter_the_sampler(monkeypatch):
    usual = Game.__init__

    def with_other_draws(game, *arguments):
        usual(game, *arguments)
        game._key += np.uint64(1)

    monkeypatch.setattr(Game, "__init__", with_other_draws)


def test_back_in_a_reopened_file_replays_only_from_a_near_checkpoint(trained, monkeypatch):
    path, metrics = trained
    timeline = find_scene(path).timeline()
    kind, made = type(timeline.experiment), []
    after = kind.after
    monkeypatch.setattr(
        kind, "after", lambda self, ticks: (made.append(ticks), after(self, ticks))[1]
    )
    drain(timeline.stepping_back("round"))
    assert (timeline.experiment.tick, timeline.end) == (354, 360)
    assert sum(made) <= 24
    drain(timeline.stepping("round", 1))
    assert (timeline.experiment.metrics(), list(timeline.notes)) == (metrics, [])


@pytest.mark.parametrize("goal", [354, 100, 0])
def test_after_a_change_of_sampler_the_timeline_starts_at_the_saved_state(
    trained, monkeypatch, goal
):
    path, metrics = trained
    alter_the_sampler(monkeypatch)
    scene = find_scene(path)
    timeline = scene.timeline()
    drain(timeline.stepping("round", 3))
    drain(timeline.seeking(goal))
    assert (timeline.begin, timeline.experiment.metrics()) == (360, metrics)
    assert "starts at the saved state" in timeline.notes.popleft()
    drain(timeline.stepping_back("round"))
    assert (timeline.experiment.tick, timeline.end, list(timeline.notes)) == (360, 378, [])
    timeline.apply(SetParameters({"d_rate": 0.01}))
    drain(timeline.stepping("round", 2))
    write_saved(replace(scene, recording=timeline.recording()), path)
    again = find_scene(path).timeline()
    drain(again.seeking(0))
    assert (again.experiment.tick, list(again.notes)) == (360, [])


def test_a_replay_that_differs_only_by_rounding_goes_back_and_returns_to_the_saved_bits(
    trained, monkeypatch
):
    path, metrics = trained
    rate = Game._rate
    monkeypatch.setattr(Game, "_rate", lambda *arguments: rate(*arguments) * (1 + 1e-5))
    timeline = find_scene(path).timeline()
    saved = fingerprint(timeline.experiment.state)
    for _ in range(3):
        drain(timeline.stepping_back("round"))
    assert timeline.experiment.tick == 342
    drain(timeline.stepping("round", 3))
    assert (fingerprint(timeline.experiment.state), list(timeline.notes)) == (saved, [])
    straight = Run("gan-plane", g_width=6, d_width=6)
    straight.step(60)
    assert straight.metrics != metrics


def test_a_script_that_replays_with_another_sampler_is_warned_and_ends_as_saved(
    trained, monkeypatch
):
    path, metrics = trained
    alter_the_sampler(monkeypatch)
    run = Run(path)
    run.rewind()
    with pytest.warns(UserWarning, match="would replay differently"):
        run.step(60)
    assert run.metrics == metrics


def test_a_run_saved_while_rewound_keeps_its_furthest_state(trained, monkeypatch):
    path, metrics = trained
    run = Run(path)
    run.rewind()
    run.save(path)
    alter_the_sampler(monkeypatch)
    timeline = find_scene(path).timeline()
    assert timeline.experiment.tick == 0
    drain(timeline.seeking(359))
    assert (timeline.begin, timeline.experiment.metrics()) == (0, metrics)
    assert "skips to" in timeline.notes.popleft()


def test_pinned_curves_and_likelihoods_are_saved(tmp_path):
    curve = PinnedCurve("pinned: <b>", "heat", "dot", 6.0, np.arange(2.0), np.array([np.nan, 1]))
    results = Results(
        (PinnedPlot("trace/0", (0.0, 1.0), (-2.0, 2.0), (curve,)),),
        (LikelihoodCurve(object(), (LikelihoodPoint(40, 0.4, Score(-80.5, 300.0, "ais", 0.25)),)),),
    )
    write_saved(replace(bundled_scene("three-units"), results=results), tmp_path / "run.bms")
    assert fingerprint(find_scene(tmp_path / "run.bms").results) == fingerprint(results)


def places_in(value, path=()):
    """Every value in nested dicts and lists, with the keys that lead to it."""
    yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places_in(item, (*path, key))


def replaced(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new)
    return copy


@cache
def content_of(name):
    return packed_in(read_archive(FORMAT_2 / name, 2))


def forged(folder, name, path, new):
    """The sample with one value changed, under a checksum that fits."""
    file = folder / "forged.bms"
    write_archive(file, archive_of(2, replaced(content_of(name), path, new)), {})
    return file


RESHAPINGS = {
    "flattened or wrapped": lambda array: array.ravel() if array.ndim > 1 else array[None],
    "of another type": lambda array: np.zeros(array.shape, np.float16),
    "a single number": lambda array: np.zeros((), array.dtype),
    "text": lambda array: "array",
}


@settings(max_examples=200)
@given(st.data())
def test_an_array_of_the_wrong_kind_under_a_valid_checksum_is_refused_by_name(
    tmp_path_factory, data
):
    name = data.draw(st.sampled_from(SMALL))
    arrays = [pair for pair in places_in(content_of(name)) if isinstance(pair[1], np.ndarray)]
    path, array = data.draw(st.sampled_from(arrays))
    wrong = RESHAPINGS[data.draw(st.sampled_from(list(RESHAPINGS)))](array)
    with pytest.raises(InputError, match=f"forged.bms: the file is damaged: .*{path[-1]} must be"):
        Run(forged(tmp_path_factory.getbasetemp(), name, path, wrong))


def resizings(array):
    for axis in range(array.ndim):
        yield np.delete(array, slice(1), axis)
        yield np.concatenate([array, array], axis)
        yield np.delete(array, slice(None), axis)


def wrong_values(value):
    if isinstance(value, np.ndarray):
        return list(resizings(value))
    return [value[1:], value * 2, None] if isinstance(value, list) else [None, -1, "x", [], 1000]


def use(run):
    """All that the window would do with it."""
    timeline = run._timeline
    for ticks in (0, 1, 6):
        drain(timeline.stepping(timeline.experiment.grains[0], ticks))
        timeline.experiment.readings()
    drain(timeline.seeking(1))


@settings(max_examples=300)
@given(st.data())
def test_any_wrong_size_or_value_under_a_valid_checksum_is_refused_or_harmless(
    tmp_path_factory, data
):
    name = data.draw(st.sampled_from(SMALL))
    path, value = data.draw(st.sampled_from(list(places_in(content_of(name)))))
    wrong = data.draw(st.sampled_from(wrong_values(value)))
    with contextlib.suppress(InputError):
        use(Run(forged(tmp_path_factory.getbasetemp(), name, path, wrong)))


@pytest.mark.parametrize("name", ["search.bms", "learning.bms", "stack.bms", "gan.bms"])
def test_format_1_is_checked_for_shapes_too(tmp_path, name):
    archive = read_archive(FORMAT_1 / name, 2)
    shortened = [array[..., 1:] if array.dtype.kind == "f" else array for array in archive.arrays]
    write_archive(tmp_path / "old.bms", archive._replace(arrays=shortened), {})
    with pytest.raises(InputError, match=r"old.bms: the file is damaged: now/.* must be a"):
        Run(tmp_path / "old.bms")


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
        ("experiment.json", lambda text: text.replace(b'"format": 1', b'"format": 3'), "newer"),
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
