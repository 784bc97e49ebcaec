"""Prepares a lesson's steps ahead of the lecturer, so that each opens at once."""

from collections.abc import Iterator
from contextlib import suppress

from gui.runtime import compiler
from gui.runtime.background_task import LatestTask
from gui.widgets.typeset import formula_of
from simulator.errors import InputError
from simulator.lessons.schema import Lesson
from simulator.lessons.stage_contents import maths_of
from simulator.lessons.staging import readied, scene_of_step
from simulator.runs.scenes import Scene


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

    def _readying(self, lesson: Lesson, scenes: dict[int, Scene]) -> Iterator[None]:
        """Nearest first."""
        waiting = set(range(len(lesson.steps)))
        while waiting:
            place = min(waiting, key=lambda k: (k - self._place - 1) % len(lesson.steps))
            waiting.remove(place)
            step = lesson.steps[place]
            for _, latex, inline in maths_of(step):
                with suppress(InputError):  # which the stage reports
                    formula_of(latex, inline, None)
                yield None
            if step.is_live:
                scene = scene_of_step(lesson, step)
                while not compiler.ready_for_tab(scene.tab).wait(0.05):
                    yield None
                scenes[place] = readied(scene)
            yield None

    def end(self) -> None:
        self._work.cancel()
        self._scenes = {}

    def close(self) -> None:
        self._work.close()
