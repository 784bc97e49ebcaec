import math
import re
import tomllib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator import InputError
from simulator.core.events import SetParameters
from simulator.lessons import lesson_files
from simulator.lessons.schema import Lesson
from simulator.lessons.staging import perform, scene_of_step, with_view
from simulator.runs.run import event_of
from simulator.runs.scenes import bundled_scene
from tests.support import ROOT, SAMPLES, drain, fingerprint

SAMPLE = SAMPLES / "lesson-format-1.toml"
TEXT = SAMPLE.read_text(encoding="utf-8")


@pytest.mark.parametrize(("letter", "topics"), [("A", 14), ("B", 16)])
def test_every_topic_has_a_step_in_order(letter, topics):
    steps = lesson_files.bundled_lesson(f"lecture-{letter.lower()}").steps
    numbers = [int(step.topic[1:]) for step in steps if step.topic not in ("", "Lab")]
    assert list(dict.fromkeys(numbers)) == list(range(1, topics + 1))


def test_the_lectures_have_questions_the_slips_and_their_own_notations():
    a, b = (lesson_files.bundled_lesson(f"lecture-{letter}") for letter in "ab")
    assert sum(step.question is not None for step in (*a.steps, *b.steps)) >= 10
    notes = " ".join(step.note for step in (*a.steps, *b.steps))
    assert all(slip in notes for slip in ("factor 2", "ln(Q/P)", "model's distribution", "concave"))
    for lesson, states in ((a, "pm1"), (b, "01")):
        steps = [step for step in lesson.steps if step.is_live and step.topic != "Lab"]
        scenes = [scene_of_step(lesson, step) for step in steps]
        nets = [
            s.experiment().snapshot().network for s in scenes if s.tab in ("search", "learning")
        ]
        assert {network.states for network in nets} == {states}


@pytest.mark.parametrize("name", lesson_files.BUNDLED)
def test_bundled_lessons_are_sound_and_survive_writing(name, tmp_path):
    lesson_files.write_lesson(lesson_files.bundled_lesson(name), path := tmp_path / "copy.toml")
    assert lesson_files.read_lesson(path) == lesson_files.bundled_lesson(name)


@pytest.mark.parametrize("packed", ["", "\nQUJD\nRA==\n", "damaged ''' \\ é\r\n"])
def test_a_draft_keeps_any_state_as_it_is(packed, tmp_path):
    key = 'an "odd" key'
    steps = [{"title": "One", "state": key}]
    lesson = Lesson.model_validate({"title": "Mine", "step": steps, "states": {key: packed}})
    lesson_files.write_lesson(lesson, path := tmp_path / "draft.toml")
    assert lesson_files.read_draft(path) == lesson


def test_format_1_opens():
    lesson = lesson_files.read_lesson(SAMPLE)
    timeline = scene_of_step(lesson, step := lesson.steps[0]).timeline()
    perform(step.actions[0], timeline, "neuron")
    assert timeline.experiment.readings()["probability"] == pytest.approx(1 / (1 + math.exp(-2)))
    stored = lesson_files.read_lesson(SAMPLES / "lesson-with-state-format-1.toml")
    assert scene_of_step(stored, stored.steps[0]).experiment().tick == 7


def test_the_manuals_example_is_a_lesson(tmp_path):
    page = (ROOT / "docs" / "lesson-files.md").read_text(encoding="utf-8")
    (path := tmp_path / "example.toml").write_text(
        re.search(r"(?s)```toml\n(.*?)```", page)[1], "utf-8"
    )
    assert lesson_files.read_lesson(path).steps[0].question


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("format = 1", "format = 3", "newer Boltzmann Studio"),
        ('title = "One update"', 'title = "One update', "line 6"),
        ("seed = 4", "sead = 4", "line 13: step 1, sead"),
        (
            'scene = "three-units"\ngrain',
            'scene = "three-unit"\ngrain',
            "line 23: step 2, scene.*'three-units'",
        ),
        ("temperature = 3", "temperature = -3", "line 16: step 1, set"),
        ('"1", "2", 2.5', '"1", "9", 2.5', "line 17: step 1, prepare 1.*9"),
        ('grain = "sweep"', 'grain = "epoch"', "line 24: step 2, grain.*sweep"),
        ('controls = ["temperature"]', 'controls = ["heat"]', "line 15: step 1, controls"),
        ("step = 1 }", "step = -1 }", "line 18: step 1, actions 1, step"),
        ('"total_variation"', '"distance"', "line 29: step 2, question, measure.*energy"),
        (r"\sigma(2z/T)", r"x^{2}^{3}", "line 8: step 1, formula"),
    ],
)
def test_a_mistake_is_reported_with_its_place(right, wrong, complaint, tmp_path):
    (path := tmp_path / "mine.toml").write_text(TEXT.replace(right, wrong), encoding="utf-8")
    with pytest.raises(InputError, match=f"mine.toml.*{complaint}"):
        lesson_files.read_lesson(path)


@given(
    st.sampled_from(list(re.finditer(r'(?<== )("[^"]*"|[\d.]+|true|\[[^\[\]]*\])', TEXT))),
    st.sampled_from(
        ['""', '"x"', "0", "-1", "1e30", "nan", "inf", "[]", '["x"]', "[1]", "{}", "true"]
    ),
)
def test_any_value_is_accepted_or_explained(tmp_path_factory, found, value):
    path = tmp_path_factory.getbasetemp() / "any.toml"
    path.write_text(TEXT[: found.start()] + value + TEXT[found.end() :], encoding="utf-8")
    try:
        outcome = len(lesson_files.read_lesson(path).steps)
    except InputError as error:
        outcome = "line " in str(error)
    assert outcome in (2, True)


@pytest.mark.parametrize(("seconds", "kept_as"), [(0, "scene"), (5, "state")])
def test_a_captured_view_opens_as_it_was(seconds, kept_as, tmp_path):
    scene = bundled_scene("frustrated")
    timeline = scene.timeline()
    timeline.apply(SetParameters({"sweeps": 50}))
    drain(timeline.stepping("neuron", 17))
    timeline.apply(event_of(timeline.experiment, "clamp", ["b"]))
    drain(timeline.stepping("sweep", 3))
    lesson = with_view(
        Lesson(title="Mine"), replace(scene, recording=timeline.recording()), seconds
    )
    lesson_files.write_lesson(lesson, path := tmp_path / "mine.toml")
    assert kept_as in tomllib.loads(path.read_text(encoding="utf-8"))["step"][0]
    again = lesson_files.read_lesson(path)
    opened = scene_of_step(again, again.steps[0]).experiment()
    assert fingerprint(opened.snapshot()) == fingerprint(timeline.experiment.snapshot())
