"""The ink of the lessons on show, with Undo and autosave."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from gui.documents.undo import Direction
from gui.runtime.file_jobs import Jobs
from gui.teaching.pen.ink_store import FoundInk, InkChange, InkStore, StepKeys
from simulator.errors import InputError
from simulator.lessons.schema import Lesson

_AUTOSAVE_MILLISECONDS = 500


class InkKeeper:
    """Reads and writes the store in the background, and reports what goes wrong."""

    def __init__(self, owner: QObject, jobs: Jobs, home: Path | None) -> None:
        self.store = InkStore(home)
        self._jobs = jobs
        self._reported: set[str] = set()
        self._autosave = QTimer(owner, interval=_AUTOSAVE_MILLISECONDS, singleShot=True)
        self._autosave.timeout.connect(self.write)

    def load(self, book: "InkBook") -> None:
        if self.store.may_have(book.lesson.title):
            find = partial(self.store.find, book.keys)
            self._jobs.start("Finding the ink", find, partial(self._loaded, book, book.changes))

    def _loaded(self, book: "InkBook", changes: int, found: FoundInk) -> None:
        for fault in found.faults:
            self._report(fault)
        if book.changes == changes:
            book.ink = found.ink
        else:  # more was drawn meanwhile
            self.load(book)

    def note(self, keys: StepKeys, change: InkChange) -> None:
        self.store.note(keys, change)
        if not self._autosave.isActive():  # not restarted, or steady drawing would put it off
            self._autosave.start()

    def write(self) -> None:
        self._autosave.stop()
        if self.store.has_unwritten:
            self._jobs.start(
                "Saving the ink", self.store.write, lambda _: None, self._failed, must_finish=True
            )

    def _failed(self, error: InputError) -> None:
        self._report(f"The ink cannot be kept, so save the lesson or a handout. {error}")

    def _report(self, fault: str) -> None:
        """Once, and not after each stroke of a lecture."""
        if fault not in self._reported:
            self._reported.add(fault)
            self._jobs.complain(InputError(fault))


class InkBook:
    """One lesson's strokes. Each step has an Undo of its own, so none goes out of sight."""

    def __init__(self, lesson: Lesson, keeper: InkKeeper) -> None:
        self.lesson = lesson
        self.keys = StepKeys(lesson)
        self.ink = [step.ink for step in self.keys.steps]
        self.changes = 0  # how many were made
        self._keeper = keeper
        self._stacks: dict[tuple[int, Direction], list[list[InkChange]]] = defaultdict(list)
        keeper.load(self)

    def change(self, place: int, changes: Sequence[InkChange], joined: bool = False) -> None:
        """Changes made from the step at `place`. If `joined`, they are undone with the last."""
        undone = self._stacks[place, Direction.UNDO]
        if not (joined and undone):
            undone.append([])
        undone[-1] += self._apply(changes)
        self._stacks[place, Direction.REDO].clear()

    def clear(self, place: int, places: Sequence[int]) -> None:
        if changes := [InkChange(each, (), self.ink[each]) for each in places if self.ink[each]]:
            self.change(place, changes)

    def can(self, place: int, direction: Direction) -> bool:
        return bool(self._stacks.get((place, direction)))

    def undo_or_redo(self, place: int, direction: Direction) -> None:
        if self.can(place, direction):
            changes = self._stacks[place, direction].pop()
            self._stacks[place, direction.opposite].append(self._apply(changes[::-1]))

    def _apply(self, changes: Sequence[InkChange]) -> list[InkChange]:
        """Returns the opposite of each."""
        for change in changes:
            self.ink[change.place] = change.applied_to(self.ink[change.place])
            self._keeper.note(self.keys, change)
        self.changes += 1
        return [change.opposite for change in changes]
