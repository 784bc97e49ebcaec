"""Drafts of the user's lesson, as files in the state folder that several windows may share.

A window writes over a draft only if the file is still the one that it read or last wrote.
Otherwise it moves on to a new file, so that both wordings survive.
"""

import hashlib
import secrets
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from PySide6.QtCore import QLockFile

from simulator.errors import InputError
from simulator.files.error_messages import naming
from simulator.lessons.lesson_files import SUFFIX, read_draft, write_lesson
from simulator.lessons.schema import Lesson

_STEM = "my-lesson"
BLANK = Lesson(title="My lesson")


def _unused_name() -> str:
    return f"{_STEM}-{secrets.token_hex(4)}{SUFFIX}"


def _digest(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except FileNotFoundError:
        return None


class Draft:
    """The window's thread sets `lesson`, and the jobs' thread reads and writes the file.

    Without a `path`, nothing is kept.
    """

    def __init__(
        self, path: Path | None, lesson: Lesson = BLANK, digest: bytes | None = None
    ) -> None:
        self.path = path
        self.lesson = lesson
        self._written = lesson
        self._digest = digest

    @classmethod
    def read(cls, path: Path) -> "Draft":
        with naming(path):
            digest = _digest(path)  # first, so that a change while reading counts as a change
        return cls(path, read_draft(path), digest)

    @property
    def unwritten(self) -> bool:
        return self.path is not None and self.lesson is not self._written

    def changed_elsewhere(self) -> bool:
        """Whether the file holds something that this window has not seen."""
        try:
            return self.path is not None and _digest(self.path) not in (self._digest, None)
        except OSError:
            return True

    def write(self) -> None:
        """Write the newest wording only, so that closing never waits for a backlog."""
        lesson = self.lesson
        if self.path is None or lesson is self._written:
            return
        with naming(self.path.parent):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        lock = QLockFile(f"{self.path}.lock")
        try:
            if not lock.tryLock(0) or self.changed_elsewhere():
                self.path = self.path.with_name(_unused_name())
            write_lesson(lesson, self.path, is_draft=True)
            with naming(self.path):
                self._digest = _digest(self.path)
        finally:
            lock.unlock()
        self._written = lesson


class DraftStore:
    def __init__(self, home: Path | None) -> None:
        self._home = home

    def blank(self) -> Draft:
        return Draft(self._home / f"{_STEM}{SUFFIX}" if self._home else None)

    def another(self, lesson: Lesson) -> Draft:
        """A draft of its own, which is written once it differs from `lesson`."""
        return Draft(self._home / _unused_name() if self._home else None, lesson)

    def _times(self) -> dict[Path, float]:
        """When each draft was written, newest first."""
        times = {}
        for path in self._home.glob(f"{_STEM}*{SUFFIX}") if self._home else ():
            with suppress(OSError):
                times[path] = path.stat().st_mtime
        return dict(sorted(times.items(), key=lambda item: item[1], reverse=True))

    def newest(self) -> Path | None:
        return next(iter(self._times()), None)

    def others(self, draft: Draft) -> dict[Path, str]:
        """A line about each draft but this one. Those without steps are left out."""
        lines = {}
        for path, seconds in self._times().items():
            if path == draft.path and not draft.changed_elsewhere():
                continue
            if line := _line_about(path, seconds):
                lines[path] = line
        return lines


@lru_cache(maxsize=1024)
def _line_about(path: Path, written: float) -> str:
    """It is kept, since a draft with large runs in it takes a second to read."""
    try:
        lesson = read_draft(path)
    except InputError:
        return f"{path.name} (cannot be opened)"
    count = len(lesson.steps)
    steps = "1 step" if count == 1 else f"{count} steps"
    when = datetime.fromtimestamp(written)
    return f"{lesson.title[:40]} ({steps}, {when:%d %b %H:%M})" if count else ""
