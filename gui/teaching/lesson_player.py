"""Walks through a lesson, a click at a time."""

import math
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from gui.runtime.file_jobs import Jobs
from gui.tabs.tab import ExperimentTab
from gui.teaching.cards import Card
from gui.teaching.live_values import LiveValues
from gui.teaching.marking import Marker, hint_for
from gui.teaching.progress import LessonProgress
from gui.teaching.ready_steps import ReadySteps
from gui.teaching.stage.lecture_stage import LectureStage
from simulator.errors import InputError
from simulator.lessons.quantities import values_of
from simulator.lessons.schema import Action, Lesson
from simulator.lessons.stage_contents import needs_stage
from simulator.lessons.staging import acting, pace_at, performing
from simulator.runs.scenes import Scene

# A press this soon after a run's end was meant to hurry it, and must not skip its result.
_LATE_PRESS_SECONDS = 0.5
_OLD_PICTURE_SECONDS = 0.15  # for which the last step stays up, rather than flash an empty stage
_PAINTED_SECONDS = 0.1  # by when a step that has arrived is on screen


@dataclass
class _Visit:
    """All that is forgotten on going to another step."""

    tab: ExperimentTab
    scene: Scene | None  # that the step opened on
    requested: Scene | None  # of the tab, just after that
    live: LiveValues
    began: float = field(default_factory=time.perf_counter)
    arriving: bool = False
    arrived: float = field(default_factory=time.perf_counter)
    running: bool = False  # a click's run, which will end by itself
    hurried: bool = False
    run_ended: float = -math.inf
    checking: bool = False  # the remaining clicks follow by themselves
    reading: Future[dict[str, float]] | None = None
    answer_read: bool = False
    complained: bool = False


class LessonPlayer(QObject):
    """Shows a lesson's steps in their tabs, carries out their clicks and reveals their answers."""

    changed = Signal()  # there is a new `progress`

    def __init__(
        self,
        tabs: Mapping[str, ExperimentTab],
        front_tab: Callable[[], ExperimentTab],
        load: Callable[[Scene], None],
        jobs: Jobs,
    ) -> None:
        super().__init__()
        self._tabs = tabs
        self._front_tab = front_tab
        self._load = load
        self._jobs = jobs
        self.card = Card()
        self.stage = LectureStage()
        self.progress: LessonProgress | None = None
        self.projecting = False  # then every step is on the stage
        self._exploring = False  # at the desk, with the panels in place of the stage
        self._visit: _Visit | None = None
        self._covered: ExperimentTab | None = None
        self._on_card: tuple[object, ...] = ()
        self._ready = ReadySteps()
        self._marker = Marker()
        self._early_clicks = 0  # made while the step was still on its way
        self.card.guessed.connect(lambda guess: self._change(guess=guess))
        self.card.checked.connect(self._check)
        self.card.onward.clicked.connect(self._press_button)
        self.card.explore.clicked.connect(lambda: self.toggle_exploring())
        self.card.back.triggered.connect(lambda: self.back())
        self.card.leave.triggered.connect(lambda: self.end())
        self.card.steps.activated.connect(self.go_to)

    @property
    def busy(self) -> bool:
        visit = self._visit
        if visit is None or self.progress is None or not self.teaching_in(visit.tab):
            return False
        if self.on_stage and self.stage.slide_view.busy:
            return True
        answer_due = self.progress.revealed and not visit.answer_read
        waiting = visit.arriving or self._early_clicks or visit.checking or self._marker.busy
        return bool(waiting or answer_due or visit.running or not visit.live.is_current(visit.tab))

    @property
    def on_stage(self) -> bool:
        """Whether the stage is what the front tab shows."""
        return self._covered is self._front_tab()

    @property
    def values(self) -> Mapping[str, float]:
        """The live numbers of the present step."""
        return self._visit.live.values if self._visit else {}

    @property
    def opened_on(self) -> Scene | None:
        """The scene that the present step began with, once that has arrived."""
        return self._visit.scene if self._visit and not self._visit.arriving else None

    def teaching_in(self, tab: ExperimentTab) -> bool:
        """Whether this tab shows the present step, rather than a scene that the user chose."""
        visit = self._visit
        if visit is None or tab is not visit.tab:
            return False
        if visit.scene is None:
            return tab.requested is visit.requested
        return bool(visit.arriving or (tab.shown and tab.shown.scene.staged))

    def begin(self, lesson: Lesson, place: int = 0, prepare_ahead: bool = True) -> None:
        """Without `prepare_ahead`, as in the editor, a step that cannot be opened is refused."""
        self.progress = LessonProgress(lesson, place)
        self._exploring = False
        self._ready.begin(lesson, place, prepare_ahead)
        self.go_to(place, refusing=not prepare_ahead)

    def end(self) -> None:
        self._ready.end()
        self._marker.cancel()
        if self._visit:
            self._visit.tab.sidebar.show_lesson(None)
        self.progress = None
        self._visit = None
        self._early_clicks = 0
        self._show()
        self.changed.emit()

    def go_to(self, place: int, *, refusing: bool = False) -> None:
        """A draft's step may have a scene that cannot be opened. Its words are shown even so."""
        if self.progress is None or not 0 <= place <= len(self.progress.lesson.steps):
            return  # chosen from a list of another lesson's steps
        lesson = self.progress.lesson
        self.progress = progress = LessonProgress(lesson, place, tries=self.progress.tries)
        self._marker.cancel()
        self._ready.move_to(place)
        try:
            scene = self._ready.scene_at(lesson, place) if progress.step.is_live else None
        except InputError as error:
            if refusing:
                raise
            scene = None
            self._jobs.complain(InputError(f"Step {place + 1} cannot be shown: {error}"))
        tab = self._tabs[scene.tab] if scene else self._front_tab()
        if self._visit and self._visit.tab is not tab:
            self._visit.tab.sidebar.show_lesson(None)
        self._visit = visit = _Visit(tab, scene, tab.requested, LiveValues(progress.step))
        if scene:
            visit.arriving = True
            tab.unpin()
            self._load(scene)
        else:
            tab.runner.pause()
        parts = (self.card.top, self.card, self.card.onward)
        tab.sidebar.show_lesson(parts, live=scene is not None)
        self._change()

    def revise(self, lesson: Lesson, place: int, clicks: int) -> None:
        """Go on with the run on show, as step `place` of an edited lesson after `clicks`."""
        if visit := self._visit:
            self._ready.end()
            values = visit.live.values
            visit.live = LiveValues(lesson.steps[place])
            visit.live.values = values
            visit.reading = None
            visit.answer_read = False
            self._change(lesson=lesson, place=place, clicks=clicks, value=None)

    def set_projecting(self, projecting: bool) -> None:
        self.projecting = projecting
        self._show()

    def toggle_exploring(self) -> None:
        self._exploring = not self._exploring
        self._show()

    def _change(self, **changes: Any) -> None:
        if self.progress:
            self.progress = progress = replace(self.progress, **changes)
            if (right := progress.guessed_right) is not None:
                tried = (2 if progress.hint else 1) if right else 0
                self.progress = replace(progress, tries={progress.place: tried, **progress.tries})
            self._show()
            self.changed.emit()

    def _show(self) -> None:
        progress = self.progress
        visit = self._visit
        if progress is None or visit is None or not self.teaching_in(visit.tab):
            self._cover(None)
            return
        step = progress.step
        at_desk = needs_stage(step) and not (self._exploring and step.is_live)
        staged = self.projecting or at_desk
        waited = time.perf_counter() - visit.began
        keeps_picture = (visit.arriving or visit.live.lacks_values) and self._covered is visit.tab
        if not (keeps_picture and waited < _OLD_PICTURE_SECONDS):
            self._cover(visit.tab if staged else None)
            if staged:
                has_run = step.is_live and not visit.arriving
                self.stage.show_progress(progress, visit.tab if has_run else None, self.values)
        on_card = (progress, self.values, staged)
        if on_card != self._on_card and not self.projecting:
            self._on_card = on_card
            self.card.show_progress(*on_card)

    def _cover(self, tab: ExperimentTab | None) -> None:
        old = self._covered
        if tab is old:
            return
        self._covered = tab
        self.stage.clear()
        if old:
            old.cover_with(None)
        if tab:
            tab.cover_with(self.stage)

    def _press_button(self) -> None:
        if self.progress and self.progress.ended:
            self.end()
        else:
            self.onward()

    def onward(self) -> None:
        """A run under way is first hurried to its end; one that is already flat out is left,
        but an answer is never read from half a run."""
        progress = self.progress
        visit = self._visit
        if progress is None or visit is None:
            return
        tab = visit.tab
        self._note_end_of_run(visit)
        just_ended = time.perf_counter() - visit.run_ended < _LATE_PRESS_SECONDS
        answer_is_next = progress.clicks == len(progress.step.script) < progress.step.clicks
        if not (self.teaching_in(tab) and tab is self._front_tab()):
            self.go_to(progress.place)
        elif visit.arriving:
            self._early_clicks += 1
        elif (visit.running or just_ended) and not visit.hurried and math.isfinite(tab.speed):
            visit.hurried = True
            if visit.running:
                tab.set_pace(tab.grain, math.inf)
        elif just_ended and not visit.hurried:
            visit.hurried = True
        elif visit.running and answer_is_next and not visit.checking:
            visit.checking = True
            self._jobs.say("The answer follows when the run ends. Click again to skip it.")
        elif visit.running and answer_is_next:
            self.go_to(progress.place + 1)
        elif progress.clicks < progress.step.clicks:
            self._click(progress, visit)
        elif not progress.ended:
            self.go_to(progress.place + 1)

    def click_to_end(self) -> None:
        """The next click of this step, with any run flat out, and none that would never end."""
        if self.progress and self._visit:
            self._click(self.progress, self._visit, at_once=True)

    def _note_end_of_run(self, visit: _Visit) -> None:
        if visit.running and visit.tab.runner.idle:
            visit.running = False
            visit.run_ended = time.perf_counter()

    def back(self) -> None:
        """Take back a click that left the run alone. Otherwise go to the start of this step or,
        from there, of the one before."""
        self._early_clicks = 0
        progress = self.progress
        visit = self._visit
        if progress is None or visit is None:
            return
        last = progress.step.script[: progress.clicks][-1:]
        can_undo = last and not (last[0].touches_run or progress.revealed or visit.checking)
        if can_undo and self.teaching_in(visit.tab):
            self._change(clicks=progress.clicks - 1)
        else:
            self.go_to(max(0, progress.place - (progress.clicks == 0)))

    def _click(self, progress: LessonProgress, visit: _Visit, at_once: bool = False) -> None:
        step = progress.step
        # The last click ends a check, whether the check made it or the user got in first.
        visit.checking &= progress.clicks + 1 < step.clicks
        visit.run_ended = -math.inf
        self._marker.cancel()
        script = step.script
        self._change(clicks=progress.clicks + 1)  # first, so that a pin finds the click's views
        if progress.clicks >= len(script):
            visit.tab.runner.pause()
        elif visit.scene and script[progress.clicks].touches_run:
            pace = pace_at(step, progress.clicks, visit.scene)
            self._act(visit, script[progress.clicks], *pace, at_once)

    def _act(self, visit: _Visit, action: Action, grain: str, speed: float, at_once: bool) -> None:
        tab = visit.tab
        visit.running = bool(action.run or action.play) and not at_once
        visit.hurried = False
        if action.pin:
            tab.pin()
        tab.set_pace(grain, speed)
        job = partial(performing if at_once else acting, action, grain=grain)
        tab.runner.perform(job, plays=visit.running, steps=action.run or None)

    def _check(self) -> None:
        """A first guess is marked out of sight. Then the remaining clicks reveal the answer."""
        progress = self.progress
        visit = self._visit
        if progress is None or visit is None or progress.step.question is None:
            return
        if progress.guess is None or progress.hint or visit.running:
            visit.checking = True
        elif visit.scene and progress.step.question.measure:
            self._marker.start(progress, visit.tab, visit.scene)
        else:
            self._mark(progress, visit, math.nan)

    def _mark(self, progress: LessonProgress, visit: _Visit, value: float) -> None:
        if hint := hint_for(progress, value):
            self._change(hint=hint)
        else:
            visit.checking = True

    def poll(self) -> None:
        progress = self.progress
        visit = self._visit
        if progress is None or visit is None:
            return
        tab = visit.tab
        if visit.arriving and tab.shown and tab.arrived:
            visit.arriving = False
            visit.arrived = time.perf_counter()
        self._note_end_of_run(visit)
        teaching = self.teaching_in(tab)
        if teaching and visit.scene and not visit.arriving:
            visit.live.follow(tab)
        self._show()
        if not teaching:
            tab.sidebar.show_lesson(None)
            visit.checking = False
        elif visit.arriving:
            return
        elif self._early_clicks:
            self._early_clicks -= 1
            self.onward()
        elif (value := self._marker.take_answer()) is not None:
            self._mark(progress, visit, value)
        elif visit.checking and tab.settled:
            self._click(progress, visit)
        elif progress.revealed:
            self._follow_answer(progress, visit)
        else:
            self._report_unknown_views(progress, visit)
            self._build_next_view(progress, visit)

    def _build_next_view(self, progress: LessonProgress, visit: _Visit) -> None:
        """A view's first use would hold up a click, so it is built while a new step is read."""
        is_read = not progress.clicks and time.perf_counter() - visit.arrived > _PAINTED_SECONDS
        scene = self._ready.next_live_scene(progress.lesson)
        if is_read and visit.tab.settled and scene and scene.recording:
            self._tabs[scene.tab].view_for(type(scene.recording.now))

    def _report_unknown_views(self, progress: LessonProgress, visit: _Visit) -> None:
        tab = visit.tab
        if visit.complained or visit.scene is None:
            return
        faults = [
            (
                "panel",
                set(progress.step.panels or ()) - set(tab.panels.offered),
                tab.panels.offered,
            ),
            ("view", set(self.stage.unknown_views if self.on_stage else ()), tab.view_titles),
        ]
        for kind, unknown, known in faults:
            if unknown:
                visit.complained = True
                fault = f"no {kind} is named {min(unknown)!r}; there are {', '.join(known)}"
                self._jobs.complain(InputError(f"Step {progress.place + 1}, {kind}s: {fault}."))

    def _follow_answer(self, progress: LessonProgress, visit: _Visit) -> None:
        """The answer is read from the model once it is at rest."""
        assert progress.step.question
        measure = progress.step.question.measure
        if visit.answer_read or not (measure and visit.scene):
            visit.answer_read = True
        elif visit.reading and visit.reading.done():
            visit.answer_read = True
            self._change(value=visit.reading.result()[measure])
        elif not visit.reading and visit.tab.settled:
            visit.reading = visit.tab.runner.ask(
                lambda timeline: values_of(timeline.experiment, [measure]), redraws=False
            )

    def shut_down(self) -> None:
        self._ready.close()
        self._marker.close()
        self.stage.slide_view.shut_down()
