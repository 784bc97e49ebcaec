"""The ink of every lesson, in the state folder: a JSON file for each title.

A file holds what was drawn and erased since the lesson's own file was written. Windows share it by
applying their changes to it as it then stands.
"""

import hashlib
import itertools
import json
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from PySide6.QtCore import QLockFile

from simulator.errors import InputError
from simulator.files.error_messages import naming
from simulator.files.export.writing import writing_text
from simulator.files.text_decoding import read_text
from simulator.lessons.ink import MOST_STROKES
from simulator.lessons.schema import Ink, Lesson, Step
from simulator.parameters import cause_of

FORMAT = 1
_LOCK_MILLISECONDS = 2000
_ENDING = Step(title="The end")  # the page after the last step can be drawn on too


class StepInk(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    step: str  # a digest of all that the step holds
    likenesses: list[str]  # digests of parts of it, by which it is found once edited
    drawn: Ink = []
    erased: list[str] = []  # digests of strokes in the lesson's own file


class InkFile(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    format: Literal[1] = 1
    lesson: str
    steps: list[StepInk] = Field(default_factory=list)


def read_ink_file(path: Path) -> InkFile:
    with naming(path):
        try:
            fields = json.loads(read_text(path))
        except (json.JSONDecodeError, RecursionError, ValueError) as error:
            raise InputError(f"this is not valid JSON: {error}") from None
        version = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise InputError(f"format {version} comes from a newer Boltzmann Studio")
        try:
            return InkFile.model_validate(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            place = "/".join(map(str, fault["loc"])) or "the whole file"
            raise InputError(f"{place}: {cause_of(fault)}") from None


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _told_apart(digests: Sequence[str], with_total: bool = False) -> list[str]:
    totals = Counter(digests)
    counts = Counter[str]()
    keys = []
    for digest in digests:
        counts[digest] += 1
        total = f" of {totals[digest]}" if with_total else ""
        keys.append(f"{digest} {counts[digest]}{total}")
    return keys


class StepKeys:
    """Names for a lesson's steps that do not rest on their places, nor on where its files are."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.steps = [*lesson.steps, _ENDING]

    def _subject_of(self, step: Step) -> str:
        return step.scene or _digest("".join(self.lesson.states.get(step.state, "").split()))

    @cached_property
    def exact(self) -> list[str]:
        digests = []
        for step in self.steps:
            deck = self.lesson.decks.get(step.slide)
            fields = step.model_dump(
                mode="json", exclude={"ink", "speaker", "slide", "state"}, exclude_defaults=True
            )
            contents = json.dumps(fields, sort_keys=True)
            digests.append(_digest(contents, self._subject_of(step), deck and deck.digest))
        return _told_apart(digests)

    @cached_property
    def likenesses(self) -> list[tuple[str, str]]:
        """Of each step's heading, and of its body. Steps that are alike are known by their order,
        while there are as many of them."""
        headings = []
        bodies = []
        for step in self.steps:
            page = ""
            deck = self.lesson.decks.get(step.slide)
            if deck and step.page <= deck.pages:
                page = deck.text_of(step.page) or f"{deck.digest} {step.page}"
            subject = self._subject_of(step)
            headings.append(_digest(page or step.title or step.text, subject))
            lines = [each.line for each in step.derivation]
            body = page, step.text, step.formula, step.points, lines
            bodies.append(_digest(body, subject) if any(body) or step.state else headings[-1])
        keys = (_told_apart(digests, with_total=True) for digests in (headings, bodies))
        return list(zip(*keys, strict=True))

    def records_in(self, file: InkFile) -> dict[int, StepInk]:
        """By the place of their steps. The rest of the file may be another version's."""
        places = {key: place for place, key in enumerate(self.exact)}
        found = {places[record.step]: record for record in file.steps if record.step in places}
        if strays := [record for record in file.steps if record.step not in places]:
            places = {key: place for place, keys in enumerate(self.likenesses) for key in keys}
            for record in strays:
                if key := next((key for key in record.likenesses if key in places), None):
                    found.setdefault(places[key], record)
        return found


class InkChange(NamedTuple):
    place: int
    added: Sequence[str] = ()
    removed: Sequence[str] = ()

    @property
    def opposite(self) -> "InkChange":
        return InkChange(self.place, self.removed, self.added)

    def applied_to(self, lines: Iterable[str]) -> list[str]:
        removed = set(self.removed)
        kept = (line for line in lines if line not in removed)
        return list(dict.fromkeys([*kept, *self.added]))[:MOST_STROKES]


class FoundInk(NamedTuple):
    ink: list[list[str]]  # of each step, and of the page after the last
    faults: list[str]


class InkStore:
    """`note` is for the window's thread, and the rest for jobs. Changes that cannot be written, as
    without a `home`, stay in memory."""

    def __init__(self, home: Path | None) -> None:
        self._folder = home / "ink" if home else None
        self._unwritten: list[tuple[StepKeys, InkChange]] = []
        self._lock = threading.Lock()

    def note(self, keys: StepKeys, change: InkChange) -> None:
        self._unwritten.append((keys, change))

    @property
    def has_unwritten(self) -> bool:
        return bool(self._folder and self._unwritten)

    def may_have(self, title: str) -> bool:
        in_memory = any(keys.lesson.title == title for keys, _ in self._unwritten[:])
        return in_memory or bool(self._folder and any(self._folder.glob(f"{_digest(title)}*.json")))

    def _read(self, title: str) -> tuple[Path | None, InkFile, list[str]]:
        """A file that cannot be read is passed over, and the next number takes its place."""
        faults: list[str] = []
        if self._folder is None:
            return None, InkFile(lesson=title), faults
        for number in itertools.count(1):
            path = self._folder / f"{_digest(title)}-{number}.json"
            if not path.is_file():
                break
            try:
                return path, read_ink_file(path), faults
            except InputError as error:
                faults.append(f"Some ink cannot be read, and is left as it is. {error}")
        return path, InkFile(lesson=title), faults

    def _apply_unwritten(self, file: InkFile, title: str) -> list[tuple[StepKeys, InkChange]]:
        own = [each for each in self._unwritten[:] if each[0].lesson.title == title]
        for keys, change in own:
            place = change.place
            if (record := keys.records_in(file).get(place)) is None:
                record = StepInk(step=keys.exact[place], likenesses=[*keys.likenesses[place]])
                file.steps.append(record)
            record.drawn = change.applied_to(record.drawn)
            printed = [_digest(line) for line in change.removed if line in keys.steps[place].ink]
            record.erased = sorted({*record.erased, *printed} - set(map(_digest, change.added)))
        file.steps = [record for record in file.steps if record.drawn or record.erased]
        return own

    def find(self, keys: StepKeys) -> FoundInk:
        with self._lock:
            _, file, faults = self._read(keys.lesson.title)
            self._apply_unwritten(file, keys.lesson.title)
        ink = [step.ink for step in keys.steps]
        for place, record in keys.records_in(file).items():
            kept = [line for line in ink[place] if _digest(line) not in record.erased]
            ink[place] = InkChange(place, record.drawn).applied_to(kept)
        return FoundInk(ink, faults)

    def write(self) -> None:
        if self._folder is None:
            return
        with naming(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        other_windows = QLockFile(str(self._folder / "lock"))
        if not other_windows.tryLock(_LOCK_MILLISECONDS):
            raise InputError(f"{self._folder}: this folder is in use, or cannot be written")
        try:
            for title in {keys.lesson.title for keys, _ in self._unwritten[:]}:
                self._write_ink_of(title)
        finally:
            other_windows.unlock()

    def _write_ink_of(self, title: str) -> None:
        with self._lock:
            path, file, _ = self._read(title)
            assert path
            written = self._apply_unwritten(file, title)
            with writing_text(path) as text:
                json.dump(file.model_dump(), text, indent=1)
                text.write("\n")
            for each in written:
                self._unwritten.remove(each)


def with_ink_in_steps(lesson: Lesson, ink: Sequence[Sequence[str]]) -> Lesson:
    pairs = zip(lesson.steps, ink, strict=False)
    steps = [step.model_copy(update={"ink": list(lines)}) for step, lines in pairs]
    return lesson.model_copy(update={"steps": steps})
