"""An account of the lessons that the user has edited. After a kill, a file must hold each."""

from functools import lru_cache
from unittest import mock

from gui.teaching.editor.history import LessonHistory
from simulator.lessons.lesson_files import read_draft


def _wording(lesson):
    steps = [(s.title, s.text, s.speaker, s.page, len(s.script)) for s in lesson.steps]
    return lesson.title, tuple(steps)


@lru_cache(maxsize=256)
def _wording_in(path, _written):
    return _wording(read_draft(path))


def _is_as_saved_elsewhere(draft):
    """A lesson was opened from a file, and its edits were undone before any was written."""
    return draft._digest is None and not draft.unwritten


class DraftOracle:
    def __init__(self):
        self._edited = {}  # drafts, with the latest last

    def watching(self):
        show = LessonHistory._show

        def watched(history, version):
            if version.lesson is not history.lesson:
                self._edited.pop(history.draft, None)
                self._edited[history.draft] = _wording(version.lesson)
            show(history, version)

        return mock.patch.object(LessonHistory, "_show", watched)

    def lost(self, state):
        """The drafts that no file in the `state` folder holds as they last were."""
        paths = state.glob("my-lesson*.toml")
        kept = {_wording_in(path, path.stat().st_mtime_ns) for path in paths}
        # A draft may have moved to another file, and one that is opened again succeeds it there.
        latest = {draft.path: (draft, wording) for draft, wording in self._edited.items()}
        self._edited = dict(latest.values())
        return [
            f"{wording}, in {path.name}"
            for path, (draft, wording) in latest.items()
            if wording not in kept and not _is_as_saved_elsewhere(draft)
        ]
