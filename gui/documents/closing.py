"""Asks about unsaved documents before the window closes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from PySide6.QtCore import QTimer
from PySide6.QtGui import QSessionManager
from PySide6.QtWidgets import QMessageBox, QWidget

from gui.documents.autosave import Autosaver
from gui.documents.document import Document
from gui.documents.document_manager import DocumentManager
from gui.documents.saving import Saver
from gui.widgets import dialogs

_RETRY_MILLISECONDS = 20


class FilmHolder(Protocol):
    """What closing needs of the recorder."""

    @property
    def has_film(self) -> bool: ...

    def switch(self) -> None: ...

    def discard(self) -> None: ...


class CloseGuard:
    """Puts the questions that come before closing.

    `discarded` is what the user gave up, once every question is answered. Nothing else is.
    """

    def __init__(
        self,
        window: QWidget,
        documents: DocumentManager,
        saver: Saver,
        autosaver: Autosaver,
        recorder: FilmHolder,
    ) -> None:
        self._window = window
        self._documents = documents
        self._saver = saver
        self._autosaver = autosaver
        self._recorder = recorder
        self._question: QMessageBox | None = None
        self.discarded: Sequence[Document] = ()

    def has_questions(self) -> bool:
        self._documents.poll()
        return bool(self._documents.unsaved()) or self._recorder.has_film

    def ask_and_close(self) -> None:
        if self.has_questions():
            self._documents.pause()  # or a run would be unsaved again as soon as it was saved
            self._autosaver.autosave()  # the system may not wait for an answer
        self._ask(())

    def commit_data(self, manager: QSessionManager) -> None:
        """The user is logging out, and the process may be ended without another word."""
        self._autosaver.autosave_now()
        if self.has_questions() and manager.allowsInteraction():
            manager.cancel()
            self.ask_and_close()

    def _ask(self, declined: Sequence[Document]) -> None:
        if self._question or self._window.isHidden():
            return
        if self._saver.busy:  # what is being saved needs no question, unless the saving fails
            QTimer.singleShot(_RETRY_MILLISECONDS, self._window, partial(self._ask, declined))
            return
        unsaved = [document for document in self._documents.unsaved() if document not in declined]
        if not unsaved and self._recorder.has_film:
            self._put(
                "A recorded film is not saved.",
                {"Save…": self._recorder.switch, "Discard": partial(self._drop_film, declined)},
            )
            return
        if not unsaved:
            self.discarded = declined
            self._window.close()
            return
        first = unsaved[0]
        answers: dict[str, Callable[[], object]] = {
            "Save…": partial(self._saver.save, first, lambda *_: self._ask(declined)),
            "Discard": partial(self._ask, [*declined, first]),
        }
        if len(unsaved) > 1:
            answers[f"Discard all {len(unsaved)}"] = partial(self._ask, [*declined, *unsaved])
        self._put(f"“{first.title[:80]}” has changes that are not saved.", answers)

    def _drop_film(self, declined: Sequence[Document]) -> None:
        self._recorder.discard()
        self._ask(declined)

    def _put(self, question: str, answers: dict[str, Callable[[], object]]) -> None:
        self._question = dialogs.ask(self._window, question, answers | {"Cancel": lambda: None})
        self._question.finished.connect(self._forget_question)

    def _forget_question(self) -> None:
        self._question = None
