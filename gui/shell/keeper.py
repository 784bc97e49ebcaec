"""Guards unsaved work: asks before closing, saves it now and then, and offers it after a crash."""

import contextlib
import hashlib
import logging
import secrets
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QTimer
from PySide6.QtWidgets import QWidget

from gui.shell import dialogs
from gui.shell.file_menu import Files
from gui.shell.jobs import Jobs
from gui.shell.runner import Captured
from gui.shell.shelf import Work
from simulator.errors import InputError
from simulator.experiments.saving import SUFFIX, read_saved, write_saved
from simulator.experiments.scenes import Scene
from simulator.files.text import naming

AUTOSAVE_SECONDS = 30


def _locked(folder: Path) -> QLockFile | None:
    """A lock is free again once the process that held it is gone."""
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


class Keeper:
    """Each open window autosaves into a folder of its own under `home`, if that is given."""

    def __init__(
        self,
        window: QWidget,
        jobs: Jobs,
        files: Files,
        works: Callable[[], list[Work]],
        home: Path | None,
    ) -> None:
        self._window, self._jobs, self._files, self._works = window, jobs, files, works
        self._folder = home / "recovery" / secrets.token_hex(6) if home else None
        self._lock: QLockFile | None = None
        self._stamps: dict[Path, object] = {}
        self._pool = ThreadPoolExecutor(1, "autosave")
        self.writing: Future[None] | None = None
        self._warned = False
        self._inherited: Callable[[], None] | None = None
        self.timer = QTimer(window, interval=1000 * AUTOSAVE_SECONDS)
        self.timer.timeout.connect(self.autosave)
        self.timer.start()

    def ask_to_close(self, declined: Sequence[str] = ()) -> None:
        works = [work for work in self._works() if work.name not in declined]
        if not works:
            self._window.close()
            return
        go_on = partial(self.ask_to_close, [*declined, works[0].name])
        answers: dict[str, Callable[[], object]] = {
            "Save…": lambda: self._files.save(works[0], then=lambda *_: go_on()),
            "Discard": go_on,
        }
        if len(works) > 1:
            answers[f"Discard all {len(works)}"] = self._window.close
        question = f"“{works[0].title[:80]}” has changes that are not saved."
        dialogs.ask(self._window, question, answers | {"Cancel": lambda: None})

    def autosave(self) -> None:
        if self._folder is None or (self.writing and not self.writing.done()):
            return
        if self.writing and (error := self.writing.exception()):
            self._stamps = dict.fromkeys(self._stamps)
            if not self._warned:
                logging.getLogger(__name__).error("Autosave failed", exc_info=error)
                self._jobs.complain(InputError(f"Autosave is failing, so save by hand. {error}"))
            self._warned = True
        works = {self._folder / _file_name(work): work for work in self._works()}
        due = {p: work.capture() for p, work in works.items() if self._stamps.get(p) != work.stamp}
        spare = self._stamps.keys() - works.keys()
        self._stamps = {path: work.stamp for path, work in works.items()}
        if due and not self._lock:
            with contextlib.suppress(OSError):  # writing will meet the same fault, and report it
                self._folder.mkdir(parents=True, exist_ok=True)
            self._lock = _locked(self._folder)
        self.writing = self._pool.submit(_write, due, spare)

    def offer_recovery(self, recovered: Callable[[list[Scene]], None]) -> None:
        folders = self._folder.parent.glob("*") if self._folder else ()
        left = {f: lock for f in folders if f != self._folder and (lock := _locked(f))}
        paths = [path for folder in left for path in folder.glob(f"[!.]*{SUFFIX}")]

        def clear() -> None:
            for folder, lock in left.items():
                lock.unlock()
                shutil.rmtree(folder, ignore_errors=True)

        def adopt(outcomes: list[Scene | InputError]) -> None:
            recovered([scene for scene in outcomes if isinstance(scene, Scene)])
            for error in outcomes:
                if isinstance(error, InputError):
                    self._jobs.complain(error)
            self._inherited = clear  # only when this window closes in good order

        if not paths:
            clear()
            return
        count = f"{len(paths)} unsaved experiment{'s' * (len(paths) > 1)}"
        recover = partial(self._jobs.start, "Recovering", lambda: [*map(_recovered, paths)], adopt)
        answers: dict[str, Callable[[], object]] = {"Recover": recover, "Discard": clear}
        question = f"Boltzmann Studio did not close properly last time, and left {count}."
        dialogs.ask(self._window, question, answers | {"Later": left.clear})

    def shut_down(self, discard: bool) -> None:
        self.timer.stop()
        self._pool.shutdown()
        if self._lock:
            self._lock.unlock()
        if discard and self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
            if self._inherited:
                self._inherited()


def _file_name(work: Work) -> str:
    return hashlib.sha256(work.name.encode(errors="replace")).hexdigest()[:16] + SUFFIX


def _write(due: "dict[Path, Future[Captured]]", spare: set[Path]) -> None:
    for path, captured in due.items():
        write_saved(captured.result().scene, path)
    for path in spare:
        path.unlink(missing_ok=True)


def _recovered(path: Path) -> Scene | InputError:
    try:
        with naming(path):
            return read_saved(path).marked("recovered")
    except InputError as error:
        return error
