"""The trajectory depends on the seed and the events alone."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import InputError
from simulator.core.events import SetParameters
from simulator.core.timeline import Timeline
from simulator.experiments.learning.events import SetCue, SetLearningMode
from simulator.experiments.network_edits import SetWeight
from simulator.experiments.search import edits
from simulator.experiments.search.events import AnnealAgain, HoldTemperature
from simulator.runs.scenes import bundled_scene, bundled_scenes
from tests import support
from tests.support import drain


def timeline_of(name, **changes):
    changes |= {"neurons": 50} if name == "capacity" else {}
    return Timeline(bundled_scene(name).varied(changes).experiment())


def fingerprint(timeline):
    s = timeline.experiment.snapshot()
    if timeline.experiment.name not in ("search", "learning"):
        return support.fingerprint(s)
    if hasattr(s, "trace"):
        parts = [s.state, s.clamped, s.steady, s.trace, s.histogram.counts if s.histogram else []]
    else:
        parts = [s.moment.activity, s.history.column("free_energy"), s.completions]
        parts += [[] if rho is None else rho for rho in (s.rho_plus, s.rho_minus)]
    parts += [s.network.weights, s.network.biases]
    return s.tick, s.clock, [np.asarray(part).tobytes() for part in parts]


@pytest.mark.parametrize(
    "name", [name for name, s in bundled_scenes().items() if s.tab not in ("stack", "gan")]
)
def test_every_grain_rewind_and_reset_give_one_trajectory(name):
    whole = timeline_of(name)
    steps = 2 if len(whole.experiment.grains) > 1 else 70
    start, grains = fingerprint(whole), whole.experiment.grains
    drain(whole.stepping(grains[-1], steps))
    expected, end = fingerprint(whole), whole.experiment.tick
    assert expected != start
    for grain in grains:
        stepped = timeline_of(name)
        if grain == "neuron" and end > 600:
            drain(stepped.stepping(grain, end - 600))
        while stepped.experiment.tick < end:
            drain(stepped.stepping(grain, 1))
        assert fingerprint(stepped) == expected
    drain(whole.seeking(end // 3))
    drain(whole.seeking(end))
    assert fingerprint(whole) == expected
    whole.reset()
    assert fingerprint(whole) == start
    whole.reset(seed=12345)
    drain(whole.stepping(grains[-1], steps))
    assert fingerprint(whole) != expected


EVENTS = {
    "frustrated": [
        edits.Flip("a"),
        edits.ToggleClamp("b"),
        edits.ToggleHidden("c"),
        SetWeight("a", "d", 2.0),
        edits.RemoveUnit("e"),
        edits.AddUnit("z"),
        edits.Undo(),
        edits.Redo(),
        HoldTemperature(0.0),
        AnnealAgain(),
        SetParameters({"states": "01"}),
        SetParameters({"rule": "metropolis", "order": "random"}),
        SetParameters({"schedule": "stepwise", "stages": "2@3, 2@1"}),
    ],
    "encoder-4-2-4": [
        SetParameters({"rate": 0.5}),
        SetParameters({"measure": 2, "annealing": "1@2", "repeats": 1}),
        SetParameters({"estimator": "exact"}),
        SetParameters({"estimator": "persistent"}),
        SetLearningMode("dream"),
        SetLearningMode("learn"),
        SetCue((1, 0, 0, 0, -1, -1, -1, -1)),
    ],
}


@pytest.mark.parametrize("name", EVENTS)
@settings(max_examples=25)
@given(data=st.data())
def test_rewinding_replays_events(name, data):
    timeline, seen = timeline_of(name), {}
    moves = st.tuples(st.integers(1, 900), st.sampled_from(EVENTS[name]))
    for ticks, event in data.draw(st.lists(moves, min_size=1, max_size=8)):
        drain(timeline.stepping("neuron", ticks))
        before = fingerprint(timeline)
        try:
            timeline.apply(event)
        except InputError:
            assert fingerprint(timeline) == before
        seen[timeline.experiment.tick] = fingerprint(timeline)
    drain(timeline.seeking(0))
    for tick in seen:
        drain(timeline.stepping("neuron", tick - timeline.experiment.tick))
        assert fingerprint(timeline) == seen[tick]
    for tick in data.draw(st.permutations(list(seen))):
        drain(timeline.seeking(tick))
        assert fingerprint(timeline) == seen[tick]


@pytest.mark.parametrize("grain", ["neuron", "sweep", "pattern", "phase", "epoch"])
def test_back_undoes_a_step(grain):
    timeline = timeline_of("encoder-4-2-4")
    drain(timeline.stepping(grain, 4))
    expected = fingerprint(timeline)
    drain(timeline.stepping(grain, 1))
    drain(timeline.stepping_back(grain))
    assert fingerprint(timeline) == expected


def test_an_edit_in_the_past_replaces_the_future():
    timeline = timeline_of("three-units")
    drain(timeline.stepping("neuron", 20))
    timeline.apply(SetWeight("1", "2", 9.0))
    drain(timeline.seeking(5))
    timeline.apply(edits.Flip("1"))
    assert timeline.end == 5
    drain(timeline.stepping("neuron", 30))
    assert timeline.experiment.snapshot().network.weights[0, 1] == 1


def test_checkpoints_keep_to_their_budget_and_rewinding_still_works():
    experiment = bundled_scene("three-units").experiment()
    timeline, seen = Timeline(experiment, memory_budget=50_000), []
    for _ in range(40):
        drain(timeline.stepping("sweep", 300))
        timeline.apply(edits.Flip("2"))
        seen.append(fingerprint(timeline))
    assert len(timeline._checkpoints.states) == 3
    drain(timeline.seeking(seen[17][0]))
    assert fingerprint(timeline) == seen[17]


@pytest.mark.parametrize(
    ("name", "piece", "pieces"),
    [("max-cut", 9_973, 40), ("encoder-4-2-4", 997, 900), ("gan-plane", 7, 300)],
)
def test_one_long_advance_takes_the_same_readings_as_many_short_ones(name, piece, pieces):
    """The long one goes by whole kernel calls, and takes its readings afterwards."""
    whole, parts = (bundled_scene(name).experiment() for _ in range(2))
    whole.advance(piece * pieces)
    for _ in range(pieces):
        parts.advance(piece)
    pack = whole.codec.pack_state
    assert support.fingerprint(pack(whole.state)) == support.fingerprint(pack(parts.state))


def test_a_run_that_is_thinned_out_rewinds_to_the_same_states(monkeypatch):
    monkeypatch.setattr("simulator.core.timeline._CHECKPOINT_SECONDS", 0)
    timeline, seen = timeline_of("max-cut"), {}
    for _ in range(60):
        drain(timeline.stepping("sweep", 1))
        seen[timeline.experiment.tick] = fingerprint(timeline)
    drain(timeline.seeking(sorted(seen)[40]))
    timeline.thin_out()
    assert len(timeline._checkpoints.states) < 25
    for tick in sorted(seen)[::-7]:
        drain(timeline.seeking(tick))
        assert fingerprint(timeline) == seen[tick]
