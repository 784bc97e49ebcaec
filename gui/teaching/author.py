"""The user's own lesson: adding views to it, opening its editor, and autosaving its draft."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from gui.documents.exports import Exports
from gui.preferences import Preferences
from gui.runtime.file_jobs import Jobs
from gui.tabs.tab import ExperimentTab
from gui.teaching.drafts import BLANK, Draft, DraftStore
from gui.teaching.editor import Editor
from gui.teaching.step_history import StepHistory
from simulator.errors import InputError
from simulator.lessons.lesson_files import SUFFIX, write_lesson
from simulator.lessons.schema import Lesson
from simulator.lessons.staging import with_view

_AUTOSAVE_MILLISECONDS = 300


class _Found(NamedTuple):
    """What the state folder held as the editor was about to open."""

    draft: Draft
    others: dict[Path, str]
    fault: str


class Author:
    def __init__(
        self,
        window: QWidget,
        jobs: Jobs,
        exports: Exports,
        preferences: Preferences,
        teach: Callable[[Lesson, int], None],
    ) -> None:
        self._window = window
        self._jobs = jobs
        self._exports = exports
        self._teach = teach
        self._store = DraftStore(preferences.home)
        self._history = StepHistory(self._store.blank())
        self._started = False  # whether this window has settled on a draft
        self._editor: Editor | None = None
        self._failing = False
        self._closed = False
        self._autosave = QTimer(window, interval=_AUTOSAVE_MILLISECONDS, singleShot=True)
        self._autosave.timeout.connect(self.keep)

    @property
    def draft(self) -> Draft:
        return self._history.draft

    def add_view(self, tab: ExperimentTab) -> None:
        if not tab.shown:
            return
        captured = tab.capture()

        def prepare() -> tuple[_Found, Lesson]:
            scene, effort = captured.result()
            view = with_view(BLANK, scene, effort.seconds)
            return self._find(), view

        def add(prepared: tuple[_Found, Lesson]) -> None:
            found, view = prepared
            self._open_editor(found, lambda own: own.followed_by(view.steps, view.states))

        self._jobs.start("Adding the view", prepare, add)

    def edit(self, path: Path | None = None) -> None:
        self._jobs.start("Opening my lesson", partial(self._find, path), self._open_editor)

    def adopt(self, lesson: Lesson) -> None:
        """Append those of a lesson's steps that are not there yet; it may be the user's own."""

        def join(own: Lesson) -> Lesson:
            if not own.steps and own.title == BLANK.title:
                own = own.model_copy(update={"title": lesson.title})
            present = [(step, own.states.get(step.state)) for step in own.steps]
            new = [s for s in lesson.steps if (s, lesson.states.get(s.state)) not in present]
            return own.followed_by(new, lesson.states, lesson.decks)

        self._jobs.start("Adding the steps", self._find, partial(self._open_editor, extend=join))

    def _find(self, path: Path | None = None) -> _Found:
        """The draft at `path`, or else this window's as it now stands. In the jobs' thread."""
        draft = self.draft
        fault = ""
        if path is None and not self._started:
            path = self._store.newest()
        elif path is None and draft.changed_elsewhere():
            path = draft.path
        if path:
            try:
                draft = Draft.read(path)
            except InputError as error:
                fault = f"A draft cannot be opened, and is left as it is. {error}"
        return _Found(draft, self._store.others(draft), fault)

    def _open_editor(self, found: _Found, extend: Callable[[Lesson], Lesson] | None = None) -> None:
        # Words that are only in memory are never exchanged for those on disk.
        if found.draft is not self.draft and not (self._editor or self.draft.unwritten):
            self._history = StepHistory(found.draft)
        self._started = True
        if extend:
            self.draft.lesson = extend(self.draft.lesson)
        self.keep()
        if self._editor:
            self._editor.show_last_step()
            return
        self._editor = editor = Editor(self._window, self._history, found.others)
        editor.show_fault(found.fault)
        editor.changed.connect(self._keep_soon)
        editor.finished.connect(self._editor_closed)
        editor.save_requested.connect(self._save)
        editor.play_requested.connect(lambda place: self._teach(self.draft.lesson, place))
        editor.draft_chosen.connect(partial(self._change_draft, editor))
        editor.open()

    def _editor_closed(self) -> None:
        self._editor = None
        self.keep()

    def _change_draft(self, editor: Editor, path: Path) -> None:
        editor.accept()
        self.edit(path)

    def _keep_soon(self) -> None:
        if not self._autosave.isActive():  # not restarted, or steady typing would put it off
            self._autosave.start()

    def keep(self) -> None:
        self._autosave.stop()
        if self.draft.unwritten and not self._closed:
            self._jobs.start(
                "Saving my lesson", self.draft.write, self._kept, self._not_kept, must_finish=True
            )

    def _kept(self, _: None) -> None:
        if self._failing and self._editor:
            self._editor.show_fault("")
        self._failing = False

    def _not_kept(self, error: InputError) -> None:
        self._failing = True
        self._complain(InputError(f"The draft cannot be kept, so save the lesson by hand. {error}"))

    def _complain(self, error: InputError) -> None:
        self._jobs.complain(error)
        if self._editor:  # which may cover the notice
            self._editor.show_fault(str(error))

    def _save(self) -> None:
        lesson = self.draft.lesson

        def saved(news: str) -> None:
            self._jobs.say(news)
            if self._editor:
                self._editor.show_fault("")

        write = partial(write_lesson, lesson)
        self._exports.ask_and_write(lesson.title, SUFFIX, write, saved, self._complain)

    def shut_down(self) -> None:
        """Write the draft, before the jobs shut down. A write that failed gets one more try."""
        self.keep()
        self._closed = True
