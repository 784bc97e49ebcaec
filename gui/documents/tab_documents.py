"""One tab's documents. They follow its runner's journal, so nothing is replaced unnoticed."""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Protocol

from PySide6.QtGui import QKeySequence

from gui.documents.discarded_work import DiscardedWork, is_undoable, loss_of, progress_after
from gui.documents.document import Document, Version, document_of, is_worth_keeping, next_serial
from gui.documents.run_storage import RunStore, StoredRun
from gui.documents.scene_list_entries import Listing
from gui.documents.undo import Direction, Restore, UndoHistory, UndoInSearch
from gui.runtime.frame import Frame
from gui.runtime.live_run import with_recording
from gui.runtime.run_changes import ChangeCause, Changed, CommandsDone, Loaded
from gui.runtime.runner import Runner
from gui.runtime.running_time import Activity
from gui.tabs.sidebar import Sidebar
from gui.widgets.notice_bar import Notice, NoticeBar
from simulator.experiments.network_edits import NetworkEdit
from simulator.experiments.search import edits
from simulator.experiments.search.snapshot import SearchSnapshot
from simulator.runs.scenes import Scene

_LONGEST_TITLE = 50  # in a notice


class DocumentTab(Protocol):
    """What documents need of a tab."""

    runner: Runner
    scenes: list[Scene]
    shown: Frame | None

    @property
    def sidebar(self) -> Sidebar: ...

    @property
    def arrived(self) -> bool: ...

    def load(self, scene: Scene, purpose: object = None) -> None: ...

    def arrangement(self) -> dict[str, Any]: ...

    def show_title(self, title: str) -> None: ...


class _Undoing(NamedTuple):
    """The purpose of a load that takes a step of Undo or Redo."""

    direction: Direction
    step: Restore


class TabDocuments:
    def __init__(self, tab: DocumentTab, store: RunStore, notices: NoticeBar) -> None:
        self.tab = tab
        self._store = store
        self._notices = notices
        self.current: Document | None = None
        self.listing = Listing({scene.title for scene in tab.scenes})
        self._history = UndoHistory()
        self._scene: Scene | None = None  # the runner's, as far as the journal has been read
        self._counted = Activity()  # how much of the runner's activity is in some document
        self._requests: deque[Direction] = deque()  # the first is under way
        self._fetching: deque[tuple[Future[Scene], Callable[[Scene | None], None]]] = deque()
        self._chosen: Document | None = None  # from the list, and still on its way

    @property
    def busy(self) -> bool:
        return bool(self.tab.runner.journal or self._requests or self._fetching)

    @property
    def documents(self) -> list[Document]:
        """The one on show, and then those in the list."""
        others = [document for document in self.listing.documents if document is not self.current]
        return [self.current, *others] if self.current else others

    def catch_up(self, then: Callable[[Document | None], object]) -> None:
        """Once earlier commands are done, call `then` with the document on show, whose `latest`
        version is then up to date. Which document that is cannot be known any sooner."""

        def note(run: Scene | None) -> None:
            if run and self.current:
                self.current.latest = Version(StoredRun(run), self.current.progress)
            then(self.current if run else None)

        shown = self.tab.shown.scene if self.tab.shown else None
        self.tab.runner.report(shown, self.tab.arrangement(), note)

    def poll(self) -> None:
        runner = self.tab.runner
        activity = runner.activity  # read first, so that none of it follows an unread entry
        while runner.journal:
            entry = runner.journal.popleft()
            self._count(entry.activity)
            match entry:
                case Changed():
                    self._note_change(entry)
                case Loaded():
                    self._note_load(entry)
                case CommandsDone():
                    entry.then(entry.run)
        self._count(activity)
        while self._fetching and self._fetching[0][0].done():
            future, then = self._fetching.popleft()
            then(self._fetched(future))

    def refresh(self) -> None:
        """Bring the tab's list and title up to date."""
        shown = self.tab.shown
        arrived = self.tab.arrived and not self._chosen
        if self.current and arrived and shown and shown.scene is self._scene:
            entries = [(document.id, document.title) for document in self.listing.documents]
            self.tab.sidebar.show_documents(entries, (self.current.id, self.current.title))
            title = self.current.title
            if shown.snapshot.altered and title in self.listing.scene_titles:
                title += " (edited)"
            self.tab.show_title(title)

    def rename(self, name: str) -> None:
        """Give the document on show the user's own name for it, which makes it their work."""
        if (document := self.current) is None:
            return
        document.name = name
        document.renamed = True
        document.listed = True
        document.progress = replace(document.progress, setting=next_serial())
        self.listing.add(document)

    def note_pinned(self) -> None:
        """Pinned curves are saved with the document, so it has changed."""
        if self.current:
            self.current.progress = replace(self.current.progress, setting=next_serial())

    def _count(self, total: Activity) -> None:
        if total.computing > self._counted.computing:
            if self.current:
                self.current.add_activity(total.minus(self._counted))
            self._counted = total

    # Changes to the run on show

    def _note_change(self, entry: Changed) -> None:
        document = self.current
        assert document
        loss = loss_of(entry, document)
        by_lesson = entry.cause is ChangeCause.LESSON
        if by_lesson:
            self._history.clear()
            if loss.keeps_document:
                self._set_aside(document, self._version_before(entry, document))
        elif entry.cause is not ChangeCause.UNDO and is_undoable(entry, loss):
            self._record(entry, loss, document)
        progress = progress_after(entry, loss, document.progress)
        if loss.keeps_document:
            self._show(document.branch(progress))
        assert self.current
        self.current.progress = progress
        self.current.follows_lesson = by_lesson
        if loss.noticeable and not by_lesson:
            self._say(f"{loss.summary} {_keys('Ctrl+Z')} undoes that.", document)

    def _record(self, entry: Changed, loss: DiscardedWork, document: Document) -> None:
        if (
            isinstance(entry.change.move, edits.Edit | NetworkEdit)
            and entry.scene.tab == "search"
            and not (loss.run or loss.future)
        ):
            self._history.record(UndoInSearch())
            return
        if loss.noticeable or not self._history.continues_gesture(entry):
            version = self._version_before(entry, document)
            self._history.record(Restore(document, version, document.listed))
            if loss.keeps_document:
                self._set_aside(document, version)
        self._history.note_gesture(entry)

    def _version_before(self, entry: Changed, document: Document) -> Version:
        scene = entry.scene
        if self.tab.shown and self.tab.shown.scene is scene:
            scene = replace(scene, **self.tab.arrangement())
        run = self._store.add(with_recording(scene, entry.change.before))
        return Version(run, document.progress)

    def _set_aside(self, document: Document, version: Version) -> None:
        document.latest = version
        self.listing.keep(document)

    def _show(self, document: Document) -> None:
        if self.current and not self.current.listed:
            self.listing.remove(self.current)
        self.current = document
        self.listing.show(document)

    def _say(self, text: str, earlier: Document) -> None:
        if earlier.listed and earlier is not self.current:
            title = earlier.title
            if len(title) > _LONGEST_TITLE:
                title = f"{title[:25]}…{title[-24:]}"
            text += f" “{title}” stays in the list."
        self._notices.post(Notice(text, lasting=True))

    # Another run takes its place

    def _note_load(self, entry: Loaded) -> None:
        self._scene = entry.scene
        back = None
        if self.current and entry.left:
            self.current.latest = Version(self._store.add(entry.left), self.current.progress)
            back = Restore(self.current, self.current.latest, self.current.listed)
        if isinstance(entry.purpose, _Undoing):
            assert back
            self._note_undone(entry.purpose, back)
            return
        document = entry.purpose if isinstance(entry.purpose, Document) else None
        if document is None:
            document = document_of(entry.scene)
        if document not in self.listing.documents:
            self.listing.drop_copies_of(document)
        if back:
            self._leave(back, for_lesson=entry.scene.staged)
        document.in_lesson = document.follows_lesson = entry.scene.staged
        self._show(document)

    def _leave(self, back: Restore, for_lesson: bool) -> None:
        document = back.document
        if document.is_work:
            self.listing.keep(document)
        untouched = back.version.run.end == 0 and document.progress == document.saved
        if for_lesson or document.in_lesson:
            self._history.clear()  # an earlier scene would not fit the lesson's card
        elif not untouched or any(map(self._history.next_step, Direction)):
            self._history.record(back)

    def choose(self, identifier: str) -> None:
        """Bring up a document from the list."""
        document = next((d for d in self.listing.documents if d.id == identifier), None)
        if document is None or document is self._chosen:
            return
        self._chosen = document
        self.catch_up(lambda _: self._fetch_chosen(document))

    def _fetch_chosen(self, document: Document) -> None:
        scene_then = self._scene

        def load(scene: Scene | None) -> None:
            if self._chosen is not document:
                return  # the user has asked for something else meanwhile
            if scene and self._scene is scene_then:
                self.tab.load(replace(scene, title=document.title, staged=False), document)
            self._chosen = None

        if document is self.current or document.latest is None:
            load(None)
        else:
            self._fetching.append((self._store.fetch(document.latest.run), load))

    def _fetched(self, future: "Future[Scene]") -> Scene | None:
        try:
            return future.result()
        except Exception as error:
            logging.getLogger(__name__).exception("An older run could not be read")
            text = f"That run could not be brought back from the disk. {error}"
            self._notices.post(Notice(text, is_error=True))
            return None

    # Undo and Redo

    def can(self, direction: Direction) -> bool:
        if self._history.next_step(direction):
            return True
        # A network that was edited before it was saved, or by a lesson, has steps of its own.
        frame = self.tab.runner.frame
        if not (frame and isinstance(frame.snapshot, SearchSnapshot)):
            return False
        return frame.snapshot.can_undo if direction is Direction.UNDO else frame.snapshot.can_redo

    def request(self, direction: Direction) -> None:
        """Take a step of Undo or Redo, after any that were asked for earlier."""
        self._requests.append(direction)
        if len(self._requests) == 1:
            self.catch_up(lambda _: self._take_step())

    def _take_step(self) -> None:
        direction = self._requests[0]
        step = self._history.next_step(direction)
        if isinstance(step, Restore):
            restore = partial(self._restore, _Undoing(direction, step))
            self._fetching.append((self._store.fetch(step.version.run), restore))
            return
        if self.can(direction):
            self.tab.runner.revise(edits.Undo() if direction is Direction.UNDO else edits.Redo())
            self._history.take(direction, step, UndoInSearch())
        self._finish_request()

    def _restore(self, undoing: _Undoing, scene: Scene | None) -> None:
        if scene and self.current and self._history.next_step(undoing.direction) is undoing.step:
            if self._scene and self.current.family == undoing.step.document.family:
                self.tab.runner.restore(self._scene, scene, self.tab.arrangement(), undoing)
            else:
                self.tab.load(scene, undoing)
        self._finish_request()

    def _finish_request(self) -> None:
        self._requests.popleft()
        if self._requests:
            self.catch_up(lambda _: self._take_step())

    def _note_undone(self, undoing: _Undoing, back: Restore) -> None:
        direction, step = undoing
        left = back.document
        target = step.document
        self._history.take(direction, step, back)
        if target.is_ahead_of(step.version):
            self.listing.keep(target)
            target = target.branch(step.version.progress)
            self._history.hand_over(direction, step.document, target)
        else:
            target.progress = step.version.progress
            target.listed = step.listed or target.file is not None
        # Undo has taken back the edits of the document that it leaves, but not its training.
        trained = is_worth_keeping(left.unsaved_activity)
        if left is not target and (trained or (left.edited and direction is Direction.REDO)):
            self.listing.keep(left)
        self._show(target)
        if left.listed and not back.listed:
            self._say("Undone." if direction is Direction.UNDO else "Redone.", left)
        else:
            self._notices.clear()


def _keys(shortcut: str) -> str:
    return QKeySequence(shortcut).toString(QKeySequence.SequenceFormat.NativeText)
