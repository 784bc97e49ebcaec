"""Walks through a lesson, a click at a time."""

import math
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any

from gui.runtime import compiler
from gui.runtime.background_task import LatestTask
from gui.runtime.file_jobs import Jobs
from gui.tabs.tab import ExperimentTab
from gui.teaching.cards import Banner, Card
from gui.teaching.progress import LessonProgress
from simulator.errors import InputError
from simulator.files.export.typesetting import outline_of
from simulator.lessons.schema import Action, Lesson
from simulator.lessons.staging import acting, readied, scene_of_step
from simulator.runs.scenes import Scene


class LessonPlayer:
    """Shows a lesson's steps in their tabs, carries out their clicks and reveals their answers."""

    def __init__(
        self, tabs: Mapping[str, ExperimentTab], load: Callable[[Scene], None], jobs: Jobs
    ) -> None:
        self._tabs = tabs
        self._load = load
        self._jobs = jobs
        self.card = Card()
        self.banner = Banner()
        self.progress: LessonProgress | None = None
        self._tab: ExperimentTab | None = None
        self._ready: dict[int, Scene] = {}
        self._background = LatestTask[None]("Preparing the steps", compiler.ready["search"])
        self._reading: Future[dict[str, float]] | None = None
        self._read_at: object = None
        self._bounded = self._checking = False
        self._early_clicks = 0  # made while the step was still on its way
        self._arriving = False
        self.card.guessed.connect(lambda guess: self._change(guess=guess))
        self.card.checked.connect(self._check)
        self.card.onward.clicked.connect(lambda: self.onward())
        self.card.back.triggered.connect(lambda: self.back())
        self.card.leave.triggered.connect(lambda: self.end())
        self.card.steps.activated.connect(self.go_to)

    @property
    def busy(self) -> bool:
        answer_due = self.progress and self.progress.revealed and self._read_at is None
        return bool(
            self._arriving or self._early_clicks or self._checking or self._reading or answer_due
        )

    def teaching_in(self, tab: ExperimentTab) -> bool:
        """Whether this tab shows the present step, rather than a scene that the user chose."""
        return tab is self._tab and bool(self._arriving or (tab.shown and tab.shown.scene.staged))

    def begin(self, lesson: Lesson, place: int = 0) -> None:
        self.progress = LessonProgress(lesson, place)
        self._ready = {}
        self.go_to(place)
        self._background.start(self._readying(lesson, self._ready))

    def _readying(self, lesson: Lesson, ready: dict[int, Scene]) -> Iterator[None]:
        """Prepares the steps ahead of the lecturer, nearest first."""
        waiting = set(range(len(lesson.steps)))
        while waiting and (progress := self.progress):
            place = min(waiting, key=lambda k: (k - progress.place - 1) % len(lesson.steps))
            scene = scene_of_step(lesson, lesson.steps[place])
            while not compiler.ready_for_tab(scene.tab).wait(0.05):
                yield None
            for line in lesson.steps[place].formula_lines:
                outline_of(line)
            ready[place] = readied(scene)
            waiting.remove(place)
            yield None

    def end(self) -> None:
        self._background.cancel()
        if self._tab:
            self._tab.sidebar.show_lesson(None)
        self.progress = None
        self._tab = None
        self._ready = {}
        self._arriving = False
        self._checking = False
        self._reading = None
        self._early_clicks = 0

    def go_to(self, place: int) -> None:
        if self.progress is None:
            return
        lesson = self.progress.lesson
        scene = self._ready.get(place) or scene_of_step(lesson, lesson.steps[place])
        if (tab := self._tabs[scene.tab]) is not self._tab and self._tab:
            self._tab.sidebar.show_lesson(None)
        self._tab = tab
        self._arriving = True
        self._bounded = self._checking = False
        self._reading = self._read_at = None
        self.progress = LessonProgress(lesson, place)
        tab.unpin()
        self._load(scene)
        tab.sidebar.show_lesson((self.card.top, self.card, self.card.onward))
        self._change()

    def _change(self, **changes: Any) -> None:
        if self.progress:
            self.progress = replace(self.progress, **changes)
            self.card.show_progress(self.progress)
            self.banner.show_progress(self.progress)

    def onward(self) -> None:
        """A run under way is first hurried to its end; one that is already flat out is left,
        but an answer is never read from half a run."""
        progress = self.progress
        tab = self._tab
        if progress is None or tab is None:
            return
        unfinished = self._bounded and not tab.runner.idle
        if not (self.teaching_in(tab) and tab.isVisible()):
            self.go_to(progress.place)
        elif self._arriving:
            self._early_clicks += 1
        elif unfinished and math.isfinite(tab.speed):
            tab.set_pace(tab.grain, math.inf)
        elif unfinished and progress.clicks == len(progress.step.actions) < progress.step.clicks:
            if not self._checking:
                self._check()
                self._jobs.say("The answer follows when the run ends. Click again to skip it.")
            else:
                self._leave_step(progress)
        elif progress.clicks < progress.step.clicks:
            self._click(progress, tab)
        elif progress.coming == "Finish" and not (tab.settled or (tab.shown and tab.shown.playing)):
            self._early_clicks += 1  # the run that is about to start would clear the last word
        else:
            self._leave_step(progress)

    def _leave_step(self, progress: LessonProgress) -> None:
        if progress.place + 1 < len(progress.lesson.steps):
            self.go_to(progress.place + 1)
        else:
            self.end()
            self._jobs.say(f"That was the end of “{progress.lesson.title}”.", lasting=True)

    def back(self) -> None:
        """Go to the start of this step or, from there, of the one before."""
        self._early_clicks = 0
        if progress := self.progress:
            self.go_to(max(0, progress.place - (progress.clicks == 0)))

    def _click(self, progress: LessonProgress, tab: ExperimentTab) -> None:
        # The last click ends a check, whether the check made it or the user got in first.
        self._checking &= progress.clicks + 1 < progress.step.clicks
        actions = progress.step.actions[: progress.clicks + 1]
        if progress.clicks < len(actions):
            scene = self._ready.get(progress.place) or scene_of_step(progress.lesson, progress.step)
            grain = next((a.grain for a in actions[::-1] if a.grain), scene.grain)
            speed = next((a.speed for a in actions[::-1] if a.speed), scene.speed)
            self._act(tab, actions[-1], grain, speed)
        else:
            tab.runner.pause()
        self._change(clicks=progress.clicks + 1)

    def _act(self, tab: ExperimentTab, action: Action, grain: str, speed: float) -> None:
        self._bounded = bool(action.run or action.play)
        if action.pin:
            tab.pin()
        tab.set_pace(grain, speed)
        job = partial(acting, action, grain=grain)
        tab.runner.perform(job, plays=self._bounded, steps=action.run or None)

    def _check(self) -> None:
        """Carry out the rest of the step's actions, and then reveal the answer."""
        self._checking = True

    def poll(self) -> None:
        progress = self.progress
        tab = self._tab
        if progress is None or tab is None or tab.shown is None:
            return
        if self._arriving and tab.arrived:
            self._arriving = False
            if unknown := set(progress.step.panels or ()) - set(tab.panels.offered):
                fault = (
                    f"no panel is named {min(unknown)!r}; there are {', '.join(tab.panels.offered)}"
                )
                self._jobs.complain(InputError(f"Step {progress.place + 1}, panels: {fault}."))
        if self._early_clicks and not self._arriving:
            self._early_clicks -= 1
            self.onward()
        elif not self.teaching_in(tab):
            tab.sidebar.show_lesson(None)
            self._checking = False
            self._read_at = tab.shown
        elif self._checking and not self._arriving and tab.settled:
            self._click(progress, tab)
        elif progress.revealed:
            self._follow_answer(progress, tab)

    def _follow_answer(self, progress: LessonProgress, tab: ExperimentTab) -> None:
        """The answer is read from the model once it is at rest."""
        assert progress.step.question
        if self._reading and self._reading.done():
            reading = self._reading
            self._reading = None
            self._change(value=reading.result().get(progress.step.question.measure))
        elif not self._reading and self._read_at is None and tab.settled:
            self._read_at = tab.shown
            self._reading = tab.runner.ask(lambda timeline: timeline.experiment.readings())

    def shut_down(self) -> None:
        self._background.close()
