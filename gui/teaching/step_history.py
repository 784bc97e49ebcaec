"""Moving and removing a draft's steps, with undo and redo."""

from typing import NamedTuple

from gui.teaching.drafts import Draft
from simulator.lessons.schema import Step


class _Move(NamedTuple):
    """A place of None is outside the lesson; `step` is the one that comes from there."""

    source: int | None
    target: int | None
    step: Step | None = None


class StepHistory:
    """Moves are undone by place, so that whatever was typed since then stays.

    A removed step's state stays in the lesson in memory; only the file leaves it out. Each method
    returns the place to select.
    """

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._undoing: list[_Move] = []
        self._redoing: list[_Move] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._undoing)

    @property
    def can_redo(self) -> bool:
        return bool(self._redoing)

    def move(self, source: int, target: int | None) -> int:
        """A `target` of None removes the step."""
        self._redoing.clear()
        return self._make(_Move(source, target), self._undoing)

    def undo(self) -> int:
        return self._make(self._undoing.pop(), self._redoing)

    def redo(self) -> int:
        return self._make(self._redoing.pop(), self._undoing)

    def _make(self, move: _Move, inverses: list[_Move]) -> int:
        steps = list(self.draft.lesson.steps)
        step = move.step if move.source is None else steps.pop(move.source)
        assert step
        if move.target is None:
            assert move.source is not None
            chosen = min(move.source, len(steps) - 1)
        else:
            steps.insert(move.target, step)
            chosen = move.target
        inverses.append(_Move(move.target, move.source, step))
        self.draft.lesson = self.draft.lesson.model_copy(update={"steps": steps})
        return chosen
