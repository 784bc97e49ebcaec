"""The one owner of the window's documents, in all of its tabs."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from gui.documents.document import Document, Progress, SavedFile, Version, next_serial
from gui.documents.run_storage import RunStore
from gui.documents.tab_documents import DocumentTab, TabDocuments
from gui.widgets.notice_bar import NoticeBar
from simulator.runs.scenes import Scene

_OLD_REMARKS = re.compile(r"( \((edited|recovered)( \d+)?\))+$")  # in autosaves of version 0.1


class DocumentManager:
    """Older runs go into `folder`, or into a temporary one."""

    def __init__(
        self, tabs: Mapping[str, DocumentTab], notices: NoticeBar, folder: Path | None
    ) -> None:
        self.store = RunStore(folder)
        self.tabs = {name: TabDocuments(tab, self.store, notices) for name, tab in tabs.items()}

    @property
    def busy(self) -> bool:
        return any(tab.busy for tab in self.tabs.values())

    def poll(self) -> None:
        for tab in self.tabs.values():
            tab.poll()

    def all(self) -> list[Document]:
        return [document for tab in self.tabs.values() for document in tab.documents]

    def unsaved(self) -> list[Document]:
        return [document for document in self.all() if document.changed]

    def tab_of(self, document: Document) -> TabDocuments | None:
        return next((tab for tab in self.tabs.values() if document in tab.documents), None)

    def capture_all(self, then: Callable[[], object]) -> None:
        """Call `then` once the `latest` version of every document on show is up to date."""
        waiting = set(self.tabs)

        def note(name: str, _document: Document | None) -> None:
            waiting.remove(name)
            if not waiting:
                then()

        for name, tab in self.tabs.items():
            tab.catch_up(partial(note, name))

    def wait_for_runners(self) -> None:
        """Block until all that was asked of the runners is done and noted. This is for closing."""
        for tab in self.tabs.values():
            tab.tab.runner.wait()
        self.poll()

    def pause(self) -> None:
        for tab in self.tabs.values():
            tab.tab.runner.pause()

    def add_recovered(self, scene: Scene, path: Path) -> Document:
        """List the work that a window has left in the file at `path`."""
        name = _OLD_REMARKS.sub("", scene.title)
        progress = Progress(edit=next_serial())
        document = Document(
            name, name, scene.renamed, listed=True, progress=progress, recovered_from=path
        )
        document.latest = Version(self.store.add(replace(scene, name=name)), progress)
        self.tabs[scene.tab].listing.add(document, "recovered")
        return document

    def note_saved(self, document: Document, version: Version, file: SavedFile) -> None:
        if version.progress.run != document.progress.run and file.end > 0:
            return  # it started over meanwhile, and the new run must not replace this file
        document.saved = version.progress
        document.file = file
        document.source = file.path
        if not document.renamed:
            document.name = file.path.name
        document.listed = True
        if tab := self.tab_of(document):
            tab.listing.add(document)

    def shut_down(self) -> None:
        self.store.shut_down()
