"""The application object, which hears of the files that macOS wants opened."""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    """A file that is dropped on the Dock's icon comes as an event, perhaps before there is a
    window. A subclass sees only its own events, where a filter would slow every widget's."""

    def __init__(self) -> None:
        self._waiting: list[Path] = []
        self._open: Callable[[list[Path]], None] | None = None
        # macOS repeats the command line's words as files to open, and Qt drops those that it knows.
        # It is not shown the flags, which it could take for its own.
        words = [word for word in sys.orig_argv[1:] if not word.startswith("-")]
        super().__init__(["Boltzmann Studio", *words])

    def open_files_with(self, open_files: Callable[[list[Path]], None]) -> None:
        self._open = open_files
        QTimer.singleShot(0, self._deliver)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return super().event(event)
        if event.file():
            self._waiting.append(Path(event.file()))
            QTimer.singleShot(0, self._deliver)  # files that were chosen together come one by one
        return True

    def _deliver(self) -> None:
        if self._open and self._waiting:
            paths = self._waiting
            self._waiting = []
            self._open(paths)
