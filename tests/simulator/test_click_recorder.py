import random
from collections import deque

import pytest

from simulator.core.events import SetParameters, SetTwin
from simulator.lessons.click_recorder import ClickRecorder, RecordedPace
from simulator.lessons.lesson_files import read_lesson, write_lesson
from simulator.lessons.revising import reworded
from simulator.lessons.schema import Lesson, Line, Step
from simulator.lessons.staging import perform
from simulator.runs.run import event_of
from simulator.runs.scenes import bundled_scene
from tests.support import fingerprint


def recording(name):
    scene = bundled_scene(name)
    timeline = scene.timeline()
    recorder = ClickRecorder(RecordedPace(scene.grain, 5))
    recorder.attach(timeline)
    return scene, timeline, recorder


def edits_of(timeline, name, dice):
    if name != "three-units":
        return [SetParameters({"rate": dice.choice([0.05, 0.1])})]
    first, second = dice.sample(timeline.experiment.snapshot().network.names, 2)
    edits = ["flip", first], ["weight", first, second, 0.5], ["hold", dice.random()], ["anneal"]
    return [event_of(timeline.experiment, verb, arguments) for verb, *arguments in edits]


@pytest.mark.parametrize("name", ["three-units", "visible-only"])
@pytest.mark.parametrize("seed", range(6))
def test_whatever_is_done_replays_from_the_file_to_the_same_state(name, seed, tmp_path):
    scene, timeline, recorder = recording(name)
    dice = random.Random(seed)
    floor = 0  # the tick of the last change, past which no click can rewind
    for _ in range(25):
        grain = dice.choice(timeline.experiment.grains[:2])
        recorder.pace = RecordedPace(grain, 5, dice.random() < 0.5)
        match dice.randrange(7):
            case 0:
                timeline.reset(dice.choice([None, 7]))
                floor = 0
            case 1 | 2:
                timeline.apply(dice.choice(edits_of(timeline, name, dice)))
                floor = timeline.experiment.tick
            case 3:
                deque(timeline.seeking(dice.randint(floor, timeline.experiment.tick)))
            case _:
                stride = dice.choice(timeline.experiment.grains[:2])
                deque(timeline.stepping(stride, dice.randint(1, 4)))
        if dice.random() < 0.6:
            recorder.rest(timeline)
    recorder.detach()
    assert recorder.obstacle == ""
    step = Step(scene=name, actions=list(recorder.clicks))
    write_lesson(Lesson(title="", step=[step]), path := tmp_path / "recorded.toml")
    replay = scene.timeline()
    for click in read_lesson(path).steps[0].actions:
        perform(click, replay, scene.grain)
    assert fingerprint(replay.experiment.snapshot()) == fingerprint(timeline.experiment.snapshot())


@pytest.mark.parametrize(
    ("event", "cause"),
    [(SetParameters({"start": None}), "blank"), (SetTwin({"temperature": 3.0}), "twin")],
)
def test_recording_ends_at_what_no_click_can_repeat(event, cause):
    _, timeline, recorder = recording("three-units")
    deque(timeline.stepping("neuron", 2))
    timeline.apply(event)
    deque(timeline.stepping("neuron", 1))
    recorder.detach()
    assert cause in recorder.obstacle
    assert [click.say for click in recorder.clicks] == ["Advance 2 neurons"]


def test_stepping_back_shortens_the_run_that_overshot():
    _, timeline, recorder = recording("three-units")
    for playing, move in ((True, timeline.stepping("neuron", 7)), (False, timeline.seeking(5))):
        recorder.pace = RecordedPace("neuron", 2, playing)
        deque(move)
        recorder.rest(timeline)
    assert [(click.run, click.step, click.speed) for click in recorder.clicks] == [(5, 0, 2)]


@pytest.mark.parametrize(
    ("texts", "steps"),
    [
        (["a", "B", "c"], [0, 2, 3]),
        (["c", "a", "b"], [3, 0, 2]),
        (["a", "", "b", "c"], [0, 0, 2, 3]),
        (["a", "b", "b", "c"], [0, 2, 0, 3]),
        (["a", "c", "cut"], [0, 3, 9]),
    ],
)
def test_a_line_that_is_reworded_or_moved_still_does_what_it_did(texts, steps):
    lines = [Line(line="a"), Line(line="b", step=2), Line(line="c", step=3)]
    result = reworded(lines, texts, [Line(line="cut", step=9)])
    assert [(line.line, line.step) for line in result] == list(zip(texts, steps, strict=True))
