"""Prepares a lesson's steps ahead of the lecturer, so that each opens at once."""

from collections.abc import Iterator
from contextlib import suppress

from gui.runtime import compiler
from gui.runtime.background_task import LatestTask
from gui.widgets.typeset import Values, formula_of
from simulator.errors import InputError
from simulator.lessons.quantities import values_of
from simulator.lessons.schema import Lesson, Step
from simulator.lessons.stage_contents import maths_of, quantities_of
from simulator.lessons.staging import pace_at, perform, readied, scene_of_step
from simulator.runs.scenes import Scene

_MOST_STEPS_TRIED = 10


class ReadySteps:
    def __init__(self) -> None:
        self._scenes: dict[int, Scene] = {}
        self._place = 0  # of the lecturer
        self._work = LatestTask[None]("Preparing the steps", compiler.ready["search"])

    def begin(self, lesson: Lesson, place: int, ahead: bool) -> None:
        """Unless they are prepared `ahead`, each step is prepared as it opens."""
        self.end()
        self._place = place
        if ahead:
            self._work.start(self._readying(lesson, self._scenes))

    def scene_at(self, lesson: Lesson, place: int) -> Scene:
        return self._scenes.get(place) or scene_of_step(lesson, lesson.steps[place])

    def move_to(self, place: int) -> None:
        self._place = place

    def next_live_scene(self, lesson: Lesson) -> Scene | None:
        """Once it is prepared."""
        later = range(self._place + 1, len(lesson.steps))
        return next((self._scenes.get(k) for k in later if lesson.steps[k].is_live), None)

    def _readying(self, lesson: Lesson, scenes: dict[int, Scene]) -> Iterator[None]:
        """Nearest first."""
        waiting = set(range(len(lesson.steps)))
        while waiting:
            place = min(waiting, key=lambda k: (k - self._place - 1) % len(lesson.steps))
            waiting.remove(place)
            step = lesson.steps[place]
            yield from _typesetting(step, None)
            if step.is_live:
                with suppress(InputError):  # which is reported when the step is reached
                    yield from self._readying_scene(lesson, place, scenes)

    def _readying_scene(
        self, lesson: Lesson, place: int, scenes: dict[int, Scene]
    ) -> Iterator[None]:
        step = lesson.steps[place]
        scene = scene_of_step(lesson, step)
        while not compiler.ready_for_tab(scene.tab).wait(0.05):
            yield None
        scenes[place] = scene = readied(scene)
        for values in _likely_values(step, scene):
            yield from _typesetting(step, values)

    def end(self) -> None:
        self._work.cancel()
        self._scenes = {}

    def close(self) -> None:
        self._work.close()


def _typesetting(step: Step, values: Values) -> Iterator[None]:
    """A formula with numbers of a new form takes long enough to be felt at a click."""
    yield None
    for _, latex, inline in maths_of(step):
        with suppress(InputError):  # which the stage reports
            formula_of(latex, inline, values)
        yield None


def _likely_values(step: Step, scene: Scene) -> Iterator[Values]:
    """A step's numbers as it opens, and after each click up to the first that runs."""
    if names := quantities_of(step):
        timeline = scene.timeline()
        yield values_of(timeline.experiment, names)
        for click, action in enumerate(step.script):
            if action.run or action.play or action.step > _MOST_STEPS_TRIED:
                return
            if action.touches_run:
                with suppress(InputError):  # which the click itself reports
                    perform(action, timeline, pace_at(step, click, scene)[0])
                yield values_of(timeline.experiment, names)
