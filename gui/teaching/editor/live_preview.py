"""Keeps the lesson player showing the step that is being edited."""

from collections.abc import Callable

from gui.tabs.tab import ExperimentTab
from gui.teaching.editor.history import LessonHistory
from gui.teaching.lesson_player import LessonPlayer
from simulator.errors import InputError
from simulator.lessons.revising import moves_of, opening_of, with_steps
from simulator.lessons.schema import Lesson, Step

_TOO_LONG = Step(title="This step is too long to show")


def _showable(lesson: Lesson) -> Lesson:
    """Typesetting is slow, and is done in the window's thread."""
    overlong = {excess.step for excess in lesson.excesses()} - {None}
    if not overlong:
        return lesson
    return with_steps(
        lesson, [_TOO_LONG if k in overlong else s for k, s in enumerate(lesson.steps)]
    )


class LivePreview:
    """Rewording leaves the step's run alone. The user may go off to any other scene, and is then
    left there until the next `show`."""

    def __init__(
        self, history: LessonHistory, player: LessonPlayer, front_tab: Callable[[], ExperimentTab]
    ) -> None:
        self._history = history
        self._player = player
        self._front_tab = front_tab
        self._source: Lesson | None = None  # the version on show
        self._shown: Lesson | None = None  # and what the player has of it
        self._clicks_due = 0
        self.fault = ""  # why the selected step cannot be shown

    @property
    def owns_player(self) -> bool:
        progress = self._player.progress
        return progress is not None and progress.lesson is self._shown

    @property
    def on_show(self) -> bool:
        return self.owns_player and self._player.teaching_in(self._front_tab())

    @property
    def is_behind(self) -> bool:
        """Whether the step on show is from an earlier version of the lesson."""
        return self.on_show and self._source is not self._history.lesson

    @property
    def busy(self) -> bool:
        return self.is_behind or (self.on_show and self._clicks_due > 0)

    @property
    def at_rest(self) -> bool:
        return self.on_show and self._front_tab().settled and not (self.busy or self._player.busy)

    def show(self, clicks: int | None = None, afresh: bool = False) -> None:
        """The selected step after this many clicks; by default, as many as have been made."""
        history = self._history
        old = self._player.progress if self.on_show and not afresh else None
        if clicks is None:
            clicks = old.clicks + self._clicks_due if old else 0
        if history.step is None:
            self.leave()
            return
        self._take_lesson()
        assert self._shown
        step = self._shown.steps[history.place]
        clicks = min(clicks, len(step.script))
        if old and opening_of(old.step) == opening_of(step):
            done = moves_of(old.step.script[: old.clicks])
            for made in range(clicks, -1, -1):
                if moves_of(step.script[:made]) == done:
                    self._player.revise(self._shown, history.place, made)
                    self._clicks_due = clicks - made
                    return
        try:
            self._player.begin(self._shown, history.place, prepare_ahead=False)
            self._clicks_due = clicks
        except InputError as error:
            self._player.end()
            self.fault = f"Step {history.place + 1} cannot be shown: {error}"

    def show_as_done(self) -> None:
        """The user has just done by hand what the step's newest clicks do."""
        if self.on_show and self._history.step:
            self._take_lesson()
            assert self._shown
            self._player.revise(self._shown, self._history.place, len(self._history.step.script))

    def _take_lesson(self) -> None:
        self._source = self._history.lesson
        self._shown = _showable(self._source)
        self.fault = ""

    def leave(self) -> None:
        """For the desk."""
        self.fault = ""
        if self.owns_player:
            self._player.end()

    def hand_over(self) -> None:
        """Play the lesson from the step on show, with its steps prepared ahead."""
        if self.on_show:
            self._take_lesson()
            assert self._shown
            self._player.begin(self._shown, self._history.place)
            self._clicks_due = 0

    def poll(self) -> None:
        progress = self._player.progress
        if not (progress and self.on_show):
            return
        if self.is_behind:
            self.show()
        elif progress.place != self._history.place and not progress.ended:
            self._clicks_due = 0
            self._history.select(progress.place)
        elif self._clicks_due and self._front_tab().settled and not self._player.busy:
            self._clicks_due -= 1
            if progress.clicks < len(progress.step.script):
                self._player.click_to_end()
