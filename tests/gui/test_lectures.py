"""Every click of the bundled lessons, on the stage: what it claims, and whether it can be read.

`python -m tests.benchmarks DATA claims` tries the claims over many seeds, without the window.
"""

import pytest

from gui.window.unattended import clicking_through
from simulator.lessons.lesson_files import BUNDLED, bundled_lesson
from tests import legibility
from tests.claims.of_steps import PROMISES, STEPS, TRIES, claims_at
from tests.claims.outcomes import Stop
from tests.claims.player import Player

STEPS_TO_A_PART = 14  # so that the parts can run side by side
PARTS = [
    (name, start)
    for name in BUNDLED
    for start in range(0, len(bundled_lesson(name).steps), STEPS_TO_A_PART)
]


def broken_claims(name, step, stops, tab):
    """The suggestion is followed on a copy of the run as the last click left it."""
    run = Player(tab.capture().result().scene)
    claims = claims_at(f"{name}: {step.title}", stops, run)
    return [f"{step.title}: {words}" for words, held in claims if not held]


@pytest.mark.parametrize(("name", "start"), PARTS)
def test_each_click_shows_what_it_says_and_can_be_read_from_the_back(name, start, open_scene):
    lesson, window = bundled_lesson(name), open_scene("three-units").window
    window.presenter.toggle(full_screen=False)
    window.setUpdatesEnabled(False)  # the reader paints for itself
    places = range(len(lesson.steps))[start : start + STEPS_TO_A_PART]
    clicks, faults, stops = [], [], []
    for progress in clicking_through(window, lesson, places):
        step, tab = progress.step, window.tab
        clicks.append(click := legibility.read_click(window, legibility.SIZES))
        faults += [f"{click.place}: {fault}" for fault in click.faults]
        last = step.script[progress.clicks - 1 : progress.clicks] if progress.clicks else None
        if step.is_live and (last is None or (last and last[0].touches_run)):
            stop = tab.runner.ask(lambda timeline: Stop(timeline.experiment)).result()
            stops = [stop] if last is None else [*stops, stop]
        if step.is_live and progress.clicks == step.clicks:
            faults += broken_claims(name, step, stops, tab)
        if progress.revealed:
            assert progress.answer.startswith(("The model says", "The answer"))
    assert faults == []
    large, median, within_110 = legibility.summary_of(clicks)
    assert large >= 0.95
    assert median <= 60
    assert within_110 >= 0.95


@pytest.mark.parametrize("lesson", PROMISES)
def test_every_step_question_and_try_has_an_entry(lesson):
    steps = [step for name, step in STEPS.values() if name == lesson]
    measured = {step.title for step in steps if step.question and step.question.measure}
    assert len(steps) == sum(step.is_live for step in bundled_lesson(lesson).steps)
    assert set(PROMISES[lesson].CLAIMS) == {step.title for step in steps}
    assert set(PROMISES[lesson].ANSWERS) == measured
    assert set(TRIES) >= {step.try_ for step in steps if step.try_}


def test_no_try_is_left_over():
    assert set(TRIES) == {step.try_ for _, step in STEPS.values() if step.try_}
