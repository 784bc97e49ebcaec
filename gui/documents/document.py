"""A document: a run that a person may care about, and how far it is from what was saved."""

import itertools
import secrets
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from gui.documents.run_storage import StoredRun
from gui.runtime.running_time import Activity
from simulator.runs.saving import SUFFIX
from simulator.runs.scenes import Scene, bundled_scenes

TRAINED_SECONDS = 3.0  # of learning, from which a run is work though nothing was edited
LONG_SECONDS = 20.0  # the same, of computing, where no model learns

_serials = itertools.count(1)


def next_serial() -> int:
    return next(_serials)


def is_worth_keeping(activity: Activity) -> bool:
    return activity.learning >= TRAINED_SECONDS or activity.computing >= LONG_SECONDS


@dataclass(frozen=True)
class Progress:
    """What has gone into a document. Serial numbers, unlike counts, still compare after an undo."""

    edit: int = 0  # the serial number of the last edit by hand
    edit_tick: int = 0  # where on the timeline that edit is
    setting: int = 0  # the serial number of the last change of a setting
    run: int = 0  # of the last restart
    activity: Activity = field(default_factory=Activity)  # since that restart
    has_drawing: bool = False  # something was drawn since the last clearing

    def activity_beyond(self, earlier: "Progress") -> Activity:
        if self.run == earlier.run:
            return self.activity.minus(earlier.activity)
        return self.activity


class Version(NamedTuple):
    """A document as it stood at one moment."""

    run: StoredRun
    progress: Progress


class FileStamp(NamedTuple):
    """Differs once anything has written to a file."""

    modified: int
    size: int


def stamp_of(path: Path) -> FileStamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return FileStamp(status.st_mtime_ns, status.st_size)


class SavedFile(NamedTuple):
    """Where Save writes, as it was when last read or written; the run in it reaches tick `end`."""

    path: Path
    stamp: FileStamp | None
    end: int


@dataclass(eq=False)
class Document:
    name: str  # what it is called, before any remark that tells it from others
    title: str
    renamed: bool = False  # the user gave the name, so saving does not change it
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    family: int = field(default_factory=next_serial)  # shared by the runs of one opened scene
    listed: bool = False  # it stays in its tab's list when something else is on show
    source: Path | None = None  # the file that it was made from, of any kind
    file: SavedFile | None = None
    progress: Progress = field(default_factory=Progress)
    saved: Progress = field(default_factory=Progress)  # as far as this, it exists elsewhere too
    latest: Version | None = None  # while it is on show, the runner is ahead of this
    in_lesson: bool = False  # it is a lesson's present step
    follows_lesson: bool = False  # and it runs as the lesson says, which is not the user's work
    recovered_from: Path | None = None

    @property
    def edited(self) -> bool:
        return self.progress.edit != self.saved.edit

    @property
    def unsaved_activity(self) -> Activity:
        return self.progress.activity_beyond(self.saved)

    @property
    def is_work(self) -> bool:
        """Whether it holds unsaved edits or training. Settings alone are quickly made again."""
        return self.edited or is_worth_keeping(self.unsaved_activity)

    @property
    def changed(self) -> bool:
        return self.is_work or self.progress.setting != self.saved.setting

    @property
    def remark(self) -> str:
        """A word on why it is in the list."""
        if self.unsaved_activity.learning >= TRAINED_SECONDS:
            return "trained"
        return "edited" if self.edited else "long run"

    def titled(self, scene: Scene) -> Scene:
        """One of its runs, under any name that the user has given it."""
        return replace(scene, title=self.name, renamed=True) if self.renamed else scene

    def add_activity(self, activity: Activity) -> None:
        if self.follows_lesson:
            activity = Activity(steps=activity.steps)
        self.progress = replace(self.progress, activity=self.progress.activity.plus(activity))

    def is_ahead_of(self, version: Version) -> bool:
        """Whether going back to `version` would lose training, here or at the next Save."""
        if is_worth_keeping(self.progress.activity_beyond(version.progress)):
            return True
        if self.file is None or self.file.end == 0:
            return False
        return version.progress.run != self.saved.run or version.run.end < self.file.end

    def branch(self, progress: Progress) -> "Document":
        """A document without a file that goes on from `progress`, while this one stays as it is.

        The training so far is safe in this one, but unsaved edits are on show in both.
        """
        saved = replace(self.saved, run=progress.run, activity=progress.activity)
        return Document(
            self.name,
            self.name,
            renamed=self.renamed,
            family=self.family,
            progress=progress,
            saved=saved,
            in_lesson=self.in_lesson,
        )


def document_of(scene: Scene, stamp: FileStamp | None = None) -> Document:
    """The document for a newly opened scene. `stamp` is its file's, from before it was read."""
    document = Document(
        scene.title, scene.title, scene.renamed, in_lesson=scene.staged, follows_lesson=scene.staged
    )
    if scene.staged or scene.name in bundled_scenes():
        return document
    document.listed = True
    if scene.unsaved:
        document.progress = Progress(edit=next_serial())
    elif scene.recording and scene.name.lower().endswith(SUFFIX):
        document.source = path = Path(scene.name).resolve()
        document.file = SavedFile(path, stamp or stamp_of(path), scene.recording.end)
    elif scene.origin:
        document.source = Path(scene.origin)
    return document
