"""An account of the lessons that the user has edited. After a kill, a file must hold each."""

import contextlib
import weakref
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from unittest import mock

from gui.teaching.editor.drafts import Draft
from gui.teaching.editor.history import LessonHistory
from simulator.lessons.lesson_files import read_draft


def _wording(lesson):
    steps = [(s.title, s.text, s.speaker, s.page, len(s.script)) for s in lesson.steps]
    return lesson.title, tuple(steps)


@lru_cache(maxsize=256)
def _wording_in(path, _written):
    return _wording(read_draft(path))


@dataclass(eq=False)
class _Account:
    """Of one draft. It does not hold the draft, whose runs and slides may be large."""

    path: Path
    wording: tuple
    is_saved_elsewhere: bool  # it was opened from a file, and any edits were undone unwritten


class DraftOracle:
    def __init__(self):
        self._of_draft = weakref.WeakKeyDictionary()
        self._accounts = []  # with the latest last

    @contextlib.contextmanager
    def watching(self):
        show, write = LessonHistory._show, Draft.write

        def watched_show(history, version):
            draft, lesson = history.draft, version.lesson
            if lesson is not history.lesson:
                is_as_opened = draft._digest is None and lesson is draft._written
                old = self._of_draft.get(draft)
                new = self._of_draft[draft] = _Account(draft.path, _wording(lesson), is_as_opened)
                self._accounts = [*(each for each in self._accounts if each is not old), new]
            show(history, version)

        def watched_write(draft):
            write(draft)
            if account := self._of_draft.get(draft):
                account.path = draft.path  # it may have moved to another file
                account.is_saved_elsewhere &= draft._digest is None

        with (
            mock.patch.object(LessonHistory, "_show", watched_show),
            mock.patch.object(Draft, "write", watched_write),
        ):
            yield

    def lost(self, state):
        """The drafts that no file in the `state` folder holds as they last were."""
        paths = state.glob("my-lesson*.toml")
        kept = {_wording_in(path, path.stat().st_mtime_ns) for path in paths}
        # A draft that is opened again succeeds the one that was in its file.
        latest = {account.path: account for account in self._accounts}
        return [
            f"{account.wording}, in {path.name}"
            for path, account in latest.items()
            if account.wording not in kept and not account.is_saved_elsewhere
        ]
