"""The lesson that is being edited, its selected step, and undo and redo."""

from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from gui.teaching.editor.drafts import Draft
from simulator.lessons.revising import require_readable, with_step_changed
from simulator.lessons.schema import Lesson, Step

_MOST_VERSIONS = 500


class _Version(NamedTuple):
    lesson: Lesson
    place: int


class LessonHistory(QObject):
    """Lessons are immutable and share what is unchanged, so whole versions are kept."""

    changed = Signal()  # the lesson, or which step is selected

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.open(draft)

    def open(self, draft: Draft) -> None:
        self.draft = draft
        self.place = 0
        self._undoing: deque[_Version] = deque(maxlen=_MOST_VERSIONS)
        self._redoing: deque[_Version] = deque()
        self._source: object = None
        self.changed.emit()

    @property
    def lesson(self) -> Lesson:
        return self.draft.lesson

    @property
    def step(self) -> Step | None:
        return self.lesson.steps[self.place] if self.lesson.steps else None

    @property
    def next_place(self) -> int:
        """Where a new step goes."""
        return self.place + 1 if self.lesson.steps else 0

    @property
    def can_undo(self) -> bool:
        return bool(self._undoing)

    @property
    def can_redo(self) -> bool:
        return bool(self._redoing)

    def select(self, place: int) -> None:
        self._source = None
        self._show(_Version(self.lesson, place))

    def commit(self, lesson: Lesson, place: int | None = None, source: object = None) -> None:
        """Successive changes from one `source`, such as a field, are undone together."""
        require_readable(lesson, self.lesson)
        if source is None or source is not self._source:
            self._undoing.append(_Version(self.lesson, self.place))
        self._source = source
        self._redoing.clear()
        self._show(_Version(lesson, self.place if place is None else place))

    def change_step(
        self, changes: Mapping[str, Any], source: object = None, place: int | None = None
    ) -> None:
        """Changes the step at `place`, by default the selected one. The selection stays."""
        place = self.place if place is None else place
        if not 0 <= place < len(self.lesson.steps):
            return
        step = self.lesson.steps[place]
        if any(getattr(step, key) != new for key, new in changes.items()):
            self.commit(with_step_changed(self.lesson, place, changes), source=source)

    def undo(self) -> None:
        self._exchange(self._undoing, self._redoing)

    def redo(self) -> None:
        self._exchange(self._redoing, self._undoing)

    def _exchange(self, source: deque[_Version], target: deque[_Version]) -> None:
        if source:
            version = source.pop()
            is_rewording = len(version.lesson.steps) == len(self.lesson.steps)
            target.append(_Version(self.lesson, version.place if is_rewording else self.place))
            self._source = None
            self._show(version)

    def _show(self, version: _Version) -> None:
        self.draft.lesson = version.lesson
        self.place = max(0, min(version.place, len(version.lesson.steps) - 1))
        self.changed.emit()
