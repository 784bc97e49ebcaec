"""Plays out the live steps of the bundled lessons, and checks what each promises."""

from simulator.lessons.lesson_files import bundled_lesson
from simulator.lessons.quantities import quantity
from simulator.lessons.staging import scene_of_step
from tests.claims import of_lecture_a, of_lecture_b, of_tour, of_tries
from tests.claims.outcomes import Stop
from tests.claims.player import Player

PROMISES = {"tour": of_tour, "lecture-a": of_lecture_a, "lecture-b": of_lecture_b}
TRIES = of_tries.TRIES | of_tour.TRIES | of_lecture_a.TRIES | of_lecture_b.TRIES
STEPS = {
    f"{name}: {step.title}": (name, step)
    for name in PROMISES
    for step in bundled_lesson(name).steps
    if step.is_live
}


def step_claims(key, seed=None):
    """Plays a step out, then follows its suggestion. Yields each part, and whether it held.

    A claim takes the run as it opens, and after each click that touches it.
    """
    name, step = STEPS[key]
    run = Player(scene_of_step(bundled_lesson(name), step), seed)
    actions = [action for action in step.script if action.touches_run]
    stops = [Stop(run.experiment), *(Stop(run.act(action).experiment) for action in actions)]
    yield from claims_at(key, stops, run, as_staged=seed is None)


def claims_at(key, stops, run, as_staged=True):
    """`run` is where the last click left it."""
    name, step = STEPS[key]
    promises = PROMISES[name]
    yield "what it shows", promises.CLAIMS[step.title](*stops)
    if as_staged and step.title in promises.AS_STAGED:
        yield "the run on show is a typical one", promises.AS_STAGED[step.title](*stops)
    if (question := step.question) and question.measure:
        value = quantity(run.experiment, question.measure)
        answer = promises.ANSWERS[step.title]
        if question.choices:
            yield question.ask, question.choice_for(value) == answer
        else:
            yield question.ask, abs(value - answer) <= question.within
    if step.try_ and (comes_true := TRIES[step.try_]):
        yield step.try_, comes_true(run)
