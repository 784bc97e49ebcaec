"""Offers the autosaves that earlier windows have left behind."""

import logging
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile
from PySide6.QtWidgets import QWidget

from gui.documents import folders
from gui.documents.autosave import Autosaver
from gui.documents.document import stamp_of
from gui.documents.document_manager import DocumentManager
from gui.runtime.file_jobs import Jobs
from gui.widgets import dialogs
from simulator.errors import InputError
from simulator.runs.saving import read_saved
from simulator.runs.scenes import Scene

UNREADABLE = "unreadable"  # the folder for autosaves that failed to open


class Unreadable(NamedTuple):
    kept_at: Path
    cause: str


def read_autosave(path: Path, home: Path) -> Scene | Unreadable:
    """A file that fails to open is moved to where it is neither offered again nor deleted."""
    try:
        return read_saved(path)
    except (InputError, OSError) as error:
        cause = str(error)
    except Exception as error:
        logging.getLogger(__name__).exception("An autosave could not be read")
        cause = repr(error)
    kept_at = home / UNREADABLE / f"{path.parent.name}-{path.name}"
    try:
        kept_at.parent.mkdir(exist_ok=True)
        path.rename(kept_at)
    except OSError:
        kept_at = path
    return Unreadable(kept_at, cause)


class Recovery:
    """Offers what earlier windows left. `show_tab` brings the tab of that name to the front."""

    def __init__(
        self,
        window: QWidget,
        documents: DocumentManager,
        autosaver: Autosaver,
        jobs: Jobs,
        home: Path | None,
        show_tab: Callable[[str], None],
    ) -> None:
        self._window = window
        self._documents = documents
        self._autosaver = autosaver
        self._jobs = jobs
        self._home = home
        self._show_tab = show_tab
        self._locks: dict[Path, QLockFile] = {}  # so that no other window offers the same files

    def offer(self) -> None:
        if self._home is None:
            return
        found = {f: lock for f in folders.all_folders(self._home) if (lock := folders.locked(f))}
        self._locks |= found
        paths = [path for folder in found for path in folders.autosaves_in(folder)]
        if not paths:
            self._release(list(found))
            return
        answers: dict[str, Callable[[], object]] = {
            "Recover": partial(self._recover, paths, self._home),
            "Discard": partial(self._release, list(found), discard=True),
            "Later": partial(self._release, list(found)),
        }
        count = "1 experiment" if len(paths) == 1 else f"{len(paths)} experiments"
        dialogs.ask(self._window, f"Boltzmann Studio last closed with {count} unsaved.", answers)

    def _recover(self, paths: list[Path], home: Path) -> None:
        def read_all() -> dict[Path, Scene | Unreadable]:
            return {path: read_autosave(path, home) for path in sorted(paths, key=_modified)}

        self._jobs.start("Recovering", read_all, self._adopt)

    def _adopt(self, outcomes: dict[Path, Scene | Unreadable]) -> None:
        """The autosaver deletes each old file once it has written that document's new one."""
        scenes = {path: scene for path, scene in outcomes.items() if isinstance(scene, Scene)}
        recovered = [(s.tab, self._documents.add_recovered(s, path)) for path, s in scenes.items()]
        if recovered:
            tab, newest = recovered[-1]
            self._show_tab(tab)
            self._documents.tabs[tab].choose(newest.id)
            self._autosaver.autosave()
        if failures := [
            outcome for outcome in outcomes.values() if isinstance(outcome, Unreadable)
        ]:
            # A notice would be gone before the path could be copied down.
            dialogs.ask(self._window, _account_of(failures), {"OK": lambda: None})
        elif len(recovered) > 1:
            text = f"Recovered {len(recovered)} experiments. Each is in its tab's list of scenes."
            self._jobs.say(text, lasting=True)

    def _release(self, found: list[Path], discard: bool = False) -> None:
        for folder in found:
            if lock := self._locks.pop(folder, None):
                lock.unlock()
                if discard or not folders.autosaves_in(folder):
                    shutil.rmtree(folder, ignore_errors=True)

    def shut_down(self) -> None:
        self._release(list(self._locks))


def _modified(path: Path) -> int:
    stamp = stamp_of(path)
    return stamp.modified if stamp else 0


def _account_of(failures: list[Unreadable]) -> str:
    path, cause = failures[0]
    if len(failures) == 1:
        return f"An autosave could not be opened: {cause}.\n\nIt is kept as\n{path}"
    return (
        f"{len(failures)} autosaves could not be opened. The first: {cause}.\n\n"
        f"They are kept in\n{path.parent}"
    )
