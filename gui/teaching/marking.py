"""Marks a guess out of sight, so that a wrong one can get a hint and another try."""

import math
from collections.abc import Iterator
from concurrent.futures import Future

from gui.runtime import compiler
from gui.runtime.background_task import LatestTask
from gui.tabs.tab import ExperimentTab
from gui.teaching.progress import LessonProgress, is_right
from simulator.core.recording import Recording
from simulator.core.timeline import Timeline
from simulator.lessons.quantities import values_of
from simulator.lessons.staging import pace_at, performing
from simulator.runs.scenes import Scene


def _readings(
    progress: LessonProgress, scene: Scene, recording: Future[Recording]
) -> Iterator[dict[str, float] | None]:
    """A copy of the run makes the step's remaining clicks."""
    step = progress.step
    assert step.question
    timeline = Timeline.resuming(recording.result())
    for click, action in list(enumerate(step.script))[progress.clicks :]:
        for _ in performing(action, timeline, pace_at(step, click, scene)[0]):
            yield None
    yield values_of(timeline.experiment, [step.question.measure])


def hint_for(progress: LessonProgress, value: float) -> str:
    """Nothing for a right guess. `value` is the model's answer."""
    question = progress.step.question
    guess = progress.guess
    assert question
    assert guess is not None
    if is_right(question, guess, value):
        return ""
    truth = question.answer if isinstance(question.answer, float) else value
    verdict = "Not quite."
    if isinstance(guess, float) and not math.isnan(truth):
        verdict = "Too high." if guess > truth else "Too low."
    return " ".join(filter(None, ("✗", verdict, question.hint, "Try once more.")))


class Marker:
    def __init__(self) -> None:
        self._work = LatestTask[dict[str, float]]("Checking the answer", compiler.ready["search"])

    @property
    def busy(self) -> bool:
        return self._work.task is not None

    def start(self, progress: LessonProgress, tab: ExperimentTab, scene: Scene) -> None:
        """`scene` is the one that the step opened on."""
        recording = tab.runner.ask(lambda timeline: timeline.recording(), redraws=False)
        self._work.start(_readings(progress, scene, recording))

    def take_answer(self) -> float | None:
        """The model's answer, once; NaN if it has none."""
        task = self._work.task
        if task is None or not task.done:
            return None
        self.cancel()
        return next(iter((task.result or {}).values()), math.nan)

    def cancel(self) -> None:
        self._work.cancel()

    def close(self) -> None:
        self._work.close()
