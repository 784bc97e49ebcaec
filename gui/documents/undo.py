"""One tab's steps of Undo and Redo."""

from dataclasses import dataclass
from enum import Enum

from gui.documents.discarded_work import is_handmade
from gui.documents.document import Document, Version
from gui.runtime.run_changes import ChangeCause, Changed
from simulator.core.events import SetParameters
from simulator.core.recording import Restart

MOST_STEPS = 30  # of those that hold a run
_GESTURE_SECONDS = 0.5  # changes that follow each other as closely as this are undone together


class Direction(Enum):
    UNDO = "undo"
    REDO = "redo"

    @property
    def opposite(self) -> "Direction":
        return Direction.REDO if self is Direction.UNDO else Direction.UNDO


@dataclass(eq=False)
class Restore:
    """A step that goes back to a `version` of a `document`, which was then `listed` or not."""

    document: Document
    version: Version
    listed: bool


class UndoInSearch:
    """A step that the Search experiment takes back by itself, so that its chain runs on."""


UndoStep = Restore | UndoInSearch


class UndoHistory:
    def __init__(self) -> None:
        self._steps: dict[Direction, list[UndoStep]] = {direction: [] for direction in Direction}
        self._gesture: object = None
        self._gesture_time = 0.0

    def next_step(self, direction: Direction) -> UndoStep | None:
        steps = self._steps[direction]
        return steps[-1] if steps else None

    def record(self, step: UndoStep) -> None:
        """Note something new that the user did, after which nothing is left to redo."""
        self._steps[Direction.REDO].clear()
        self._push(Direction.UNDO, step)

    def take(self, direction: Direction, step: UndoStep | None, reverse: UndoStep) -> None:
        """Note that `step` was taken, and that `reverse` leads back."""
        if step in self._steps[direction]:
            self._steps[direction].remove(step)
        self._push(direction.opposite, reverse)

    def _push(self, direction: Direction, step: UndoStep) -> None:
        steps = self._steps[direction]
        steps.append(step)
        while sum(isinstance(held, Restore) for held in steps) > MOST_STEPS:
            del steps[0]
        self._gesture = None

    def continues_gesture(self, entry: Changed) -> bool:
        """Whether `entry` is more of the last step: the same slider, or the same stroke."""
        change = entry.change
        if entry.cause is not ChangeCause.USER or isinstance(change.move, Restart):
            return False
        if _gesture_of(entry) != self._gesture:
            return False
        idle_slider = not is_handmade(change) and change.before.end == 0
        return idle_slider or entry.time - self._gesture_time < _GESTURE_SECONDS

    def note_gesture(self, entry: Changed) -> None:
        self._gesture = _gesture_of(entry) if entry.cause is ChangeCause.USER else None
        self._gesture_time = entry.time

    def hand_over(self, direction: Direction, old: Document, new: Document) -> None:
        """Make the remaining steps within `old` lead to versions of `new`."""
        for step in self._steps[direction]:
            if isinstance(step, Restore) and step.document is old:
                step.document = new
                step.listed = False

    def clear(self) -> None:
        for steps in self._steps.values():
            steps.clear()
        self._gesture = None


def _gesture_of(entry: Changed) -> object:
    move = entry.change.move
    return set(move.changes) if isinstance(move, SetParameters) else type(move)
