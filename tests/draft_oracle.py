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


class DraftOracle:
    def __init__(self):
        self._wordings = {}  # the newest, by the path that the draft had then

    def watching(self):
        show = LessonHistory._show

        def watched(history, version):
            if version.lesson is not history.lesson:
                self._wordings[history.draft.path] = _wording(version.lesson)
            show(history, version)

        return mock.patch.object(LessonHistory, "_show", watched)

    def lost(self, state):
        """The titles of the drafts that no file in the `state` folder holds as they last were."""
        paths = state.glob("my-lesson*.toml")
        kept = {_wording_in(path, path.stat().st_mtime_ns) for path in paths}
        return [wording[0] for wording in self._wordings.values() if wording not in kept]
