"""Record: what the lecturer does to the step on show is appended to its clicks."""

from collections.abc import Callable
from concurrent.futures import Future

from PySide6.QtCore import QObject, Signal

from gui.tabs.tab import ExperimentTab
from gui.teaching.editor.history import LessonHistory
from gui.teaching.editor.live_preview import LivePreview
from gui.teaching.lesson_player import LessonPlayer
from simulator.lessons.click_recorder import ClickRecorder, RecordedPace
from simulator.lessons.schema import Action


class _Take:
    """One recording, from Record to Stop. The recorder works in the thread of the tab's runner."""

    def __init__(self, tab: ExperimentTab, place: int, earlier: list[Action], live: bool) -> None:
        self.tab = tab
        self.place = place
        self.earlier = earlier  # the clicks that the step had
        self.recorder = ClickRecorder(RecordedPace(tab.grain, tab.speed))
        self.taken: tuple[Action, ...] = ()  # of the recorder's clicks, into the lesson
        self.rested_on = tab.shown
        self.asked: Future[None] | None = None
        self.panels = tab.panels.shown_names
        self.arrangement = _unrecorded_parts(tab)
        if live:
            tab.runner.ask(self.recorder.attach, redraws=False)


def _unrecorded_parts(tab: ExperimentTab) -> tuple[object, ...]:
    arrangement = tab.arrangement()
    if not arrangement:
        return ()
    results = arrangement["results"]
    return arrangement["places"], len(results.pinned), bool(results.pinned_bars)


class RecordingSession(QObject):
    """The step is first replayed to its last click, since that is where a replay will be."""

    changed = Signal()
    refused = Signal(str)  # something could not be recorded

    def __init__(
        self,
        history: LessonHistory,
        preview: LivePreview,
        player: LessonPlayer,
        front_tab: Callable[[], ExperimentTab],
    ) -> None:
        super().__init__()
        self._history = history
        self._preview = preview
        self._player = player
        self._front_tab = front_tab
        self.starting = False
        self._take: _Take | None = None

    @property
    def on(self) -> bool:
        return self.starting or self._take is not None

    @property
    def busy(self) -> bool:
        if (take := self._take) is None:
            return self.starting
        has_news = take.recorder.clicks is not take.taken or take.recorder.obstacle
        return bool(has_news or take.asked or take.rested_on is not take.tab.shown)

    def start(self) -> None:
        history = self._history
        is_shown = all(excess.step != history.place for excess in history.lesson.excesses())
        if is_shown and not self.on and (step := history.step):
            self._preview.show(len(step.script), afresh=True)
            self.starting = True
            self.changed.emit()

    def add(self, action: Action) -> None:
        """A click that leaves the run alone."""
        if take := self._take:
            recorder = take.recorder
            take.asked = take.tab.runner.ask(lambda _: recorder.add(action), redraws=False)

    def stop(self) -> None:
        if not self.on:
            return
        self.starting = False
        if take := self._take:
            recorder = take.recorder
            take.tab.runner.pause()
            take.tab.runner.ask(lambda _: recorder.detach(), redraws=False).result()
            self._take = None
            self._keep_clicks(take)
            self._report_omissions(take)
        self.changed.emit()

    def _report_omissions(self, take: _Take) -> None:
        if obstacle := take.recorder.obstacle:
            self.refused.emit(
                f"Recording stopped, since a click cannot repeat {obstacle}. The clicks before it "
                "are kept. To go on from here, add this view as the next step (Ctrl+L)."
            )
        elif self._is_on_show(take) and _unrecorded_parts(take.tab) != take.arrangement:
            self.refused.emit(
                "Dragging neurons and pinning curves are not recorded. "
                "Do those first, and capture the view again."
            )

    def _is_on_show(self, take: _Take) -> bool:
        """Page Up and Page Down lead away from the end of the step."""
        progress = self._player.progress
        if not (progress and self._preview.on_show):
            return False
        return progress.place == take.place and progress.clicks >= len(progress.step.script)

    def _keep_clicks(self, take: _Take) -> None:
        if (clicks := take.recorder.clicks) is not take.taken:
            take.taken = clicks
            # Page Down may have selected the next step by now.
            self._history.change_step({"actions": [*take.earlier, *clicks]}, take, take.place)
            if self._is_on_show(take):
                self._preview.show_as_done()

    def poll(self) -> None:
        step = self._history.step
        if self.starting and not self._preview.on_show:
            self.stop()
        elif self.starting and step and self._preview.at_rest:
            self._take = _Take(self._front_tab(), self._history.place, step.actions, step.is_live)
            self.starting = False
            self.changed.emit()
        elif take := self._take:
            if take.recorder.obstacle or not self._is_on_show(take):
                self.stop()
            else:
                self._follow(take)

    def _follow(self, take: _Take) -> None:
        tab = take.tab
        recorder = take.recorder
        if take.asked and take.asked.done():
            take.asked = None
        if take.asked is None:
            played = tab.playing or (recorder.pace.playing and tab.shown is not take.rested_on)
            recorder.pace = RecordedPace(tab.grain, tab.speed, played)
        has_paused = tab.runner.idle and tab.shown is tab.runner.frame
        if has_paused and tab.shown is not take.rested_on:
            take.rested_on = tab.shown
            take.asked = tab.runner.ask(recorder.rest, redraws=False)
        if (panels := tab.panels.shown_names) != take.panels:
            chosen = [name for name in panels if name not in take.panels]
            take.panels = panels
            if chosen and not self._player.on_stage:
                self.add(Action(views=["stage", chosen[0]]))
        self._keep_clicks(take)
