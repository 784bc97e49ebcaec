"""Autosaves the draft that is being edited, and finds the one to edit."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from gui.runtime.file_jobs import Jobs
from gui.teaching.editor.drafts import BLANK, Draft, DraftStore
from gui.teaching.editor.history import LessonHistory
from simulator.errors import InputError
from simulator.lessons.schema import Lesson

_AUTOSAVE_MILLISECONDS = 300


class FoundDraft(NamedTuple):
    """What the state folder held as the editor was about to open."""

    draft: Draft
    fault: str


class DraftKeeper(QObject):
    failed = Signal(object)  # an InputError

    def __init__(self, jobs: Jobs, home: Path | None) -> None:
        super().__init__()
        self._jobs = jobs
        self.store = DraftStore(home)
        self.history = LessonHistory(self.store.blank())
        self._left: list[Draft] = []  # for others, and perhaps not yet written
        self._started = False  # whether this window has settled on a draft
        self._closed = False
        self._autosave = QTimer(self, interval=_AUTOSAVE_MILLISECONDS, singleShot=True)
        self._autosave.timeout.connect(self.keep)
        self.history.changed.connect(self._keep_soon)

    def find(self, path: Path | None = None) -> FoundDraft:
        """The draft at `path`, or else this window's as it now stands. In the jobs' thread."""
        draft = self.history.draft
        fault = ""
        if path is None and not self._started:
            path = self.store.newest()
        elif path is None and draft.changed_elsewhere():
            path = draft.path
        if path:
            try:
                draft = Draft.read(path)
            except InputError as error:
                fault = f"A draft cannot be opened, and is left as it is. {error}"
        return FoundDraft(draft, fault)

    def catch_up(self, found: Draft) -> None:
        """Words that are only in memory are never exchanged for those on disk."""
        if found is not self.history.draft and not self.history.draft.unwritten:
            self.history.open(found)
            self.history.select(len(found.lesson.steps) - 1)
        self._started = True

    def switch_to(self, draft: Draft) -> None:
        """The present draft stays as it is."""
        self._started = True
        if draft is not self.history.draft:
            self._left.append(self.history.draft)
            self.history.open(draft)
            self.keep()

    def begin(self, lesson: Lesson, is_saved: bool = False) -> None:
        """A new draft. One that `is_saved` elsewhere is written only once it is changed."""
        draft = self.store.another(lesson if is_saved else BLANK)
        draft.lesson = lesson
        self.switch_to(draft)

    def _keep_soon(self) -> None:
        if not self._autosave.isActive():  # not restarted, or steady typing would put it off
            self._autosave.start()

    def keep(self) -> None:
        self._autosave.stop()
        self._left = [draft for draft in self._left if draft.unwritten]
        for draft in (*self._left, self.history.draft):
            if draft.unwritten and not self._closed:
                self._jobs.start(
                    "Saving my lesson", draft.write, lambda _: None, self._fail, must_finish=True
                )

    def _fail(self, error: InputError) -> None:
        advice = "The draft cannot be kept, so save the lesson by hand."
        self.failed.emit(InputError(f"{advice} {error}"))

    def shut_down(self) -> None:
        """Write the draft, before the jobs shut down. A write that failed gets one more try."""
        self.keep()
        self._closed = True
