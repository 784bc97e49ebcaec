"""Bringing PDFs and pictures into the user's lesson, and taking their new versions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from PySide6.QtWidgets import QWidget

from gui.runtime.file_jobs import Jobs
from gui.teaching.editor.draft_keeper import DraftKeeper, FoundDraft
from gui.teaching.lesson_player import LessonPlayer
from gui.widgets import dialogs
from simulator.errors import InputError
from simulator.lessons import revising
from simulator.lessons.decks import Deck
from simulator.lessons.schema import Lesson
from simulator.lessons.slides import Renewal, lesson_of_deck, with_new_version

if TYPE_CHECKING:
    from gui.teaching.editor.lesson_editor import LessonEditor

_Result = TypeVar("_Result")


class _Author(Protocol):
    """What is needed of the `Author`, which imports this module."""

    keeper: DraftKeeper
    is_open: bool

    @property
    def editor(self) -> LessonEditor: ...
    def open_editor(self) -> LessonEditor: ...
    def edit_anew(self, lesson: Lesson, is_saved: bool = False) -> None: ...
    def complain(self, error: InputError) -> None: ...
    def with_draft(
        self, title: str, work: Callable[[], _Result], then: Callable[[_Result], object]
    ) -> None: ...


class SlideIntake:
    """A file whose name the lesson already has is offered as a new version."""

    def __init__(self, window: QWidget, jobs: Jobs, player: LessonPlayer, author: _Author) -> None:
        self._window = window
        self._jobs = jobs
        self._player = player
        self._author = author
        self._history = author.keeper.history

    def open(self, path: Path) -> None:
        """As a new lesson."""
        progress = self._player.progress
        on_show = progress.lesson if progress and not self._author.is_open else None

        def read() -> tuple[Lesson, FoundDraft]:
            return lesson_of_deck(path), self._author.keeper.find()

        def use(read: tuple[Lesson, FoundDraft]) -> None:
            slides, found = read
            if not self._author.is_open:
                self._author.keeper.catch_up(found.draft)
            begin = partial(self._author.edit_anew, slides)
            if on_show and revising.deck_named(on_show, path.name):
                self._offer_renewal(on_show, slides, {"Start a new lesson": begin})
            elif revising.deck_named(self._history.lesson, path.name):
                self._offer_renewal(self._history.lesson, slides, {"Start a new lesson": begin})
            else:
                begin()

        self._jobs.start(f"Reading {path.name}", read, use, self._author.complain)

    def add(self, paths: Sequence[Path]) -> None:
        """After the selected step."""

        def add(slides: Lesson) -> None:
            own = self._history.lesson
            insert = partial(self._author.editor.insert, slides)
            if len(paths) == 1 and revising.deck_named(own, paths[0].name):
                self._offer_renewal(own, slides, {"Add it as well": insert})
            else:
                insert()

        self._author.with_draft(
            "Reading the slides", partial(revising.lesson_of_slides, paths), add
        )

    def _offer_renewal(
        self, lesson: Lesson, slides: Lesson, other: dict[str, Callable[[], object]]
    ) -> None:
        ((name, deck),) = slides.decks.items()
        own_name = revising.deck_named(lesson, name)

        def renew() -> None:
            if lesson is not self._history.lesson:
                self._author.edit_anew(lesson, is_saved=True)
            self._renew(own_name, deck)

        question = (
            f"The lesson “{lesson.title[:60]}” has slides named {name}. Take this file as their "
            "new version? Its live views, words and questions stay with their pages."
        )
        answers = {"Take the new version": renew, **other, "Cancel": lambda: None}
        dialogs.ask(self._window, question, answers)

    def renew_from(self, paths: Sequence[Path]) -> None:
        """The slides of that name or else the selected ones, or the first."""
        lesson = self._history.lesson
        steps = lesson.steps[self._history.place :][:1] + lesson.steps
        names = [revising.deck_named(lesson, paths[0].name), *(step.slide for step in steps)]
        if name := next(filter(None, names), ""):
            read = partial(Deck.read, paths[0])
            self._jobs.start("Reading", read, partial(self._renew, name), self._author.complain)

    def _renew(self, name: str, deck: Deck) -> None:
        self._author.open_editor()
        lesson = self._history.lesson

        def take(renewal: Renewal) -> None:
            self._author.editor.recording.stop()
            if self._history.lesson is lesson:
                self._author.editor.commit(lambda _: renewal.lesson, self._history.place)
                self._jobs.say(renewal.summary, lasting=True)
            elif name in self._history.lesson.decks:  # it was edited meanwhile
                self._renew(name, deck)

        work = partial(with_new_version, lesson, name, deck)
        self._jobs.start("Matching the pages", work, take, self._author.complain)
