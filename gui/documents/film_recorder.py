"""Films the window while the run moves."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from gui.documents.exports import Exports
from gui.plots.printing import frame_of
from gui.widgets import dialogs
from gui.widgets.controls import ActionButton, action
from simulator.errors import InputError
from simulator.files.export import films
from simulator.files.export.writing import replacing


class FilmRecorder:
    """Films the tab.

    `showing` gives something that changes whenever the picture does, so pauses are left out.

    A film is kept, and its badge stays, until it has been saved or the user has discarded it.
    """

    def __init__(
        self,
        window: QWidget,
        exports: Exports,
        showing: Callable[[], object],
        subject: Callable[[], QWidget],
    ) -> None:
        self._window = window
        self._exports = exports
        self._showing = showing
        self._subject = subject
        self._last: object = None
        self.toggle = action(window, "Start or stop recording a &film", self.switch, "Ctrl+R")
        self._badge_action = action(window, "Stop recording", self.switch)
        self.badge = ActionButton(self._badge_action, "record-circle", "Stop recording", "heat")
        self.badge.hide()
        self._film = films.Film()
        self._count = 0
        self._pool = ThreadPoolExecutor(1, "recorder")
        self._timer = QTimer(window, interval=1000 // films.FRAME_RATE)
        self._timer.timeout.connect(self._take_frame)

    @property
    def has_film(self) -> bool:
        return self._count > 0

    def _take_frame(self) -> None:
        if (showing := self._showing()) is not self._last:
            self._last = showing
            self._count = self._count + 1
            self._pool.submit(self._film.add, *frame_of(self._subject()))
        if self._count == films.MOST_FRAMES:
            self.switch()

    def switch(self) -> None:
        """Start recording; or stop, and offer to save the film."""
        if self._timer.isActive():
            self._timer.stop()
            self._show_badge("Save the film…", "content-save-outline")
            self._offer(self._film, f"{self._count / films.FRAME_RATE:.1f} seconds are recorded.")
        elif self._count:
            self._offer(self._film, "The last film is not saved yet.")
        else:
            self._show_badge("Stop recording", "record-circle")
            self._timer.start()
            self._take_frame()

    def _show_badge(self, text: str, icon: str) -> None:
        self._badge_action.setIconText(text)
        self._badge_action.setToolTip(text)
        self.badge.setAccessibleName(text)
        self.badge.set_icon(icon)
        self.badge.show()

    def discard(self) -> None:
        self._timer.stop()
        self._film = films.Film()
        self._count = 0
        self._last = None
        self.badge.hide()

    def _let_go(self, film: films.Film) -> None:
        if film is self._film:
            self.discard()

    def _offer(self, film: films.Film, question: str) -> None:
        """The answers hold the film, since a save that ends meanwhile lets go of it."""
        answers: dict[str, Callable[[], object]] = {
            f"Save as {kind.upper()}…": partial(self._save, film, f".{kind}")
            for kind in ("gif", "mp4")
        }
        answers |= {"Discard": partial(self._let_go, film), "Later": lambda: None}
        dialogs.ask(self._window, question, answers)

    def _save(self, film: films.Film, suffix: str) -> None:
        try:
            if suffix == ".mp4":
                films.require_video()
        except InputError as error:
            self._offer(film, str(error))
            return
        packed = self._pool.submit(lambda: None)

        def write(path: Path) -> None:
            packed.result()
            with replacing(path) as scratch:
                film.write(scratch)

        def saved(news: str) -> None:
            self._let_go(film)
            self._exports.say(news)

        self._exports.ask_and_write("run", suffix, write, saved)

    def shut_down(self) -> None:
        self._timer.stop()
        self._pool.shutdown()
