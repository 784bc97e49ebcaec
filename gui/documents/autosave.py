"""Keeps a copy of every unsaved document in the state folder."""

import contextlib
import logging
import shutil
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, QTimer

from gui.documents import folders
from gui.documents.document import Document, Version
from gui.documents.document_manager import DocumentManager
from gui.runtime.file_jobs import Jobs
from simulator.errors import InputError
from simulator.runs.saving import SUFFIX, write_saved

AUTOSAVE_SECONDS = 30


class _Copy(NamedTuple):
    """What the writing thread is to know of an unsaved document."""

    id: str
    name: str
    renamed: bool
    version: Version | None
    recovered_from: Path | None


class Autosaver:
    """Writes into `folder`, which is this window's own. Without one it does nothing."""

    def __init__(
        self, parent: QObject, documents: DocumentManager, jobs: Jobs, folder: Path | None
    ) -> None:
        self._documents = documents
        self._jobs = jobs
        self._folder = folder
        self._lock: QLockFile | None = None
        self._pool = ThreadPoolExecutor(1, "autosave")
        self._writing: Future[None] | None = None
        self._capturing = False
        self._due = False
        self._warned = False
        self._written: dict[str, object] = {}  # by id, what each file holds; the writer's own
        self.timer = QTimer(parent, interval=1000 * AUTOSAVE_SECONDS)
        self.timer.timeout.connect(self.autosave)
        self.timer.start()
        self._take_folder()

    @property
    def busy(self) -> bool:
        return self._due or self._capturing or self._writing is not None

    def autosave(self) -> None:
        """Start an autosave or, if one is under way, have another follow it."""
        self._due = self._folder is not None
        self.poll()

    def poll(self) -> None:
        if self._writing and self._writing.done():
            self._report(self._writing.exception())
            self._writing = None
        if self._due and not (self._capturing or self._writing):
            self._due = False
            self._capturing = True
            self._documents.capture_all(self._start_writing)

    def _start_writing(self) -> None:
        self._capturing = False
        self._writing = self._submit(())

    def autosave_now(self, discarded: Collection[Document] = ()) -> None:
        """Block until everything is on the disk as it stands, for the process may be about to end.

        The autosaves of `discarded` documents are deleted instead.
        """
        self._documents.capture_all(lambda: None)
        self._documents.wait_for_runners()
        if self._folder:
            self._report(self._submit(discarded).exception())

    def _submit(self, discarded: Collection[Document]) -> "Future[None]":
        self._take_folder()
        copies = []
        obsolete = []
        for document in self._documents.all():
            old_file = document.recovered_from
            if document.changed and document not in discarded:
                copies.append(
                    _Copy(document.id, document.name, document.renamed, document.latest, old_file)
                )
            elif old_file:
                obsolete.append(old_file)
        return self._pool.submit(self._write, copies, obsolete)

    def _take_folder(self) -> None:
        if self._folder:
            with contextlib.suppress(OSError):  # writing will meet the same fault, and report it
                self._folder.mkdir(parents=True, exist_ok=True)
            self._lock = self._lock or folders.locked(self._folder)

    def _write(self, copies: list[_Copy], obsolete: list[Path]) -> None:
        """One failure does not stop the other copies, but nothing is deleted after it."""
        errors = []
        for copy in copies:
            try:
                self._write_one(copy)
            except Exception as error:
                errors.append(error)
        if errors:
            raise errors[0]
        for identifier in self._written.keys() - {copy.id for copy in copies}:
            self._path_of(identifier).unlink(missing_ok=True)
            del self._written[identifier]
        for path in obsolete:
            path.unlink(missing_ok=True)

    def _write_one(self, copy: _Copy) -> None:
        if copy.version is None:
            return  # it began after the capture; what it came from is among the copies
        path = self._path_of(copy.id)
        content = (copy.name, copy.version.progress)
        if self._written.get(copy.id) != content or not path.exists():
            write_saved(
                replace(copy.version.run.read(), title=copy.name, renamed=copy.renamed), path
            )
            self._written[copy.id] = content
        if copy.recovered_from:
            copy.recovered_from.unlink(missing_ok=True)

    def _path_of(self, identifier: str) -> Path:
        assert self._folder
        return self._folder / f"{identifier}{SUFFIX}"

    def _report(self, error: BaseException | None) -> None:
        if error and not self._warned:
            logging.getLogger(__name__).error("Autosave failed", exc_info=error)
            self._jobs.complain(InputError(f"Autosave is failing, so save by hand. {error}"))
        self._warned = error is not None

    def shut_down(self) -> None:
        """The folder stays if any autosave is left in it."""
        self.timer.stop()
        self._pool.shutdown()
        if self._lock:
            self._lock.unlock()
        if self._folder and not folders.autosaves_in(self._folder):
            shutil.rmtree(self._folder, ignore_errors=True)
