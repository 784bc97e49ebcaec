"""Saving documents into the user's own files."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from gui.documents.document import Document, FileStamp, SavedFile, Version, stamp_of
from gui.documents.document_manager import DocumentManager
from gui.preferences import Preferences
from gui.runtime.file_jobs import Job, Jobs
from gui.widgets import dialogs
from simulator.runs.saving import SUFFIX, write_saved
from simulator.runs.scenes import Scene

AfterSaving = Callable[[Path, Scene], object]


class _Request(NamedTuple):
    document: Document
    version: Version
    then: AfterSaving | None


class Saver:
    def __init__(
        self, window: QWidget, documents: DocumentManager, jobs: Jobs, preferences: Preferences
    ) -> None:
        self._window = window
        self._documents = documents
        self._jobs = jobs
        self._preferences = preferences
        self._capturing = 0
        self._last_job: Job | None = None
        # Kept by the writing thread, since a second Save may start before the first is reported.
        self._written: dict[tuple[str, Path], FileStamp | None] = {}

    @property
    def busy(self) -> bool:
        return self._capturing > 0 or self._last_job in self._jobs.pending

    def save_shown(self, tab: str, ask: bool = False, then: AfterSaving | None = None) -> None:
        """Save what `tab` shows to the file that it has, if any, unless we are to `ask`."""

        def save(document: Document | None) -> None:
            self._capturing -= 1
            if document:
                self._save_latest(document, ask, then)

        self._capturing += 1
        self._documents.tabs[tab].catch_up(save)

    def save(self, document: Document, then: AfterSaving) -> None:
        """Save any document, on show or not."""
        self._documents.capture_all(partial(self._save_latest, document, False, then))

    def _save_latest(self, document: Document, ask: bool, then: AfterSaving | None) -> None:
        assert document.latest
        request = _Request(document, document.latest, then)
        if document.file and not ask:
            self._write(request, document.file.path)
        else:
            name = document.title.replace(SUFFIX, "")
            write = partial(self._write, request)
            dialogs.choose_target(self._window, self._preferences, name, SUFFIX, write)

    def _write(self, request: _Request, path: Path, overwrite: bool = False) -> None:
        document = request.document
        own_file = document.file

        def write() -> tuple[SavedFile, Scene] | None:
            """Write the file and return it; or return None if someone else has changed it."""
            target = path.resolve()
            key = (document.id, target)
            if own_file and own_file.path == target and not overwrite:
                expected = self._written.get(key, own_file.stamp)
                if stamp_of(target) not in (expected, None):
                    return None
            scene = document.titled(request.version.run.read())
            write_saved(scene, path)
            self._written[key] = stamp_of(target)
            return SavedFile(target, self._written[key], request.version.run.end), scene

        def written(outcome: tuple[SavedFile, Scene] | None) -> None:
            if outcome is None:
                self._ask_about_conflict(request, path)
                return
            file, scene = outcome
            self._documents.note_saved(document, request.version, file)
            self._preferences.used(path)
            self._jobs.say(f"Saved {path.name}.")
            if request.then:
                request.then(path, scene)

        self._last_job = self._jobs.start(f"Saving {path.name}", write, written, must_finish=True)

    def _ask_about_conflict(self, request: _Request, path: Path) -> None:
        question = (
            f"“{path.name}” has changed on the disk since you opened or saved it, perhaps in "
            f"another window.\n\n“Keep both” saves yours as “{_free_name(path).name}”."
        )
        answers: dict[str, Callable[[], object]] = {
            "Keep both": lambda: self._write(request, _free_name(path)),
            "Replace": partial(self._write, request, path, overwrite=True),
            "Cancel": lambda: None,
        }
        dialogs.ask(self._window, question, answers)


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
    return next(name for name in names if not name.exists())
