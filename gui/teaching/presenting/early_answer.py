"""Works out a question's answer for the lecturer, before the hall is shown it."""

import time
from dataclasses import replace

from gui.tabs.tab import ExperimentTab
from gui.teaching.marking import Marker
from gui.teaching.progress import LessonProgress
from simulator.runs.scenes import Scene

_REST_SECONDS = 0.3  # without a change, before the work begins


class EarlyAnswer:
    """A copy of the run makes the remaining clicks. It does so only while the run itself is at
    rest, and starts again whenever that has changed."""

    def __init__(self) -> None:
        self._marker = Marker()
        self._step: object = None
        self._state: object = None
        self._changed_at = 0.0
        self._value: float | None = None
        self.current = False  # the value is that of the run as it now stands

    def follow(
        self, progress: LessonProgress | None, tab: ExperimentTab, scene: Scene | None
    ) -> None:
        """`scene` is the one that the step opened on, once `tab` shows it."""
        step = progress.step if progress else None
        if step is not self._step:
            self._step = step
            self._state = None
            self._value = None
        question = step.question if step else None
        if not (progress and question and question.measure and scene) or progress.revealed:
            self._marker.cancel()
            self._state = None
            self.current = not (question and question.measure)
            return
        state = progress.clicks, tab.shown
        if state != self._state:
            self._marker.cancel()
            self._state = state
            self._changed_at = time.perf_counter()
            self.current = False
        elif (value := self._marker.take_answer()) is not None:
            self._value = value
            self.current = True
        elif not (self.current or self._marker.busy):
            rested = time.perf_counter() - self._changed_at > _REST_SECONDS
            if rested and tab.settled:
                self._marker.start(progress, tab, scene)

    def words(self, progress: LessonProgress) -> str:
        question = progress.step.question
        if question is None:
            return ""
        if progress.answer:
            return progress.answer
        answer = replace(
            progress, clicks=progress.step.clicks, guess=None, value=self._value
        ).answer
        if r"\val" in question.explain:  # its numbers would be those of the run before the clicks
            answer = answer.removesuffix(question.explain).strip()
        if not answer:
            return "Working it out…"
        return answer if self.current else f"{answer} (To be checked again.)"

    def rest(self) -> None:
        self._marker.cancel()

    def shut_down(self) -> None:
        self._marker.close()
