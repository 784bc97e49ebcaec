"""Where the window says that a run has finished, or what went wrong."""

from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QSizePolicy

from gui.theme import px
from gui.widgets.controls import ActionButton, action, label, row

_LONGEST = 400
_READING_SECONDS = 10


class Notice(NamedTuple):
    text: str
    is_error: bool = False
    lasting: bool = False  # it is about a rewind or a new scene, which must therefore not clear it


class NoticeBar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.hide()
        self.notice: Notice | None = None
        self.text = label(wrap=True)
        self.text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.text.setMinimumWidth(1)
        dismiss = ActionButton(action(self, "Dismiss", self.clear), "close", colour_role="muted")
        self._layout = row(self.text, dismiss)
        self.setLayout(self._layout)
        self._outdated = False
        self.reading_time = QTimer(self, interval=1000 * _READING_SECONDS, singleShot=True)
        self.reading_time.timeout.connect(self._clear_if_outdated)

    def restyle(self) -> None:
        self._layout.setContentsMargins(px(10), 0, px(2), 0)

    def post(self, notice: Notice) -> None:
        self.notice = notice
        text = notice.text
        self.text.setText(text if len(text) <= _LONGEST else f"{text[:100]} … {text[-300:]}")
        self.setProperty("error", notice.is_error)
        self.style().polish(self)
        self.show()
        self._outdated = False
        if notice.lasting:
            self.reading_time.start()
        else:
            self.reading_time.stop()

    def expire(self) -> None:
        """The run has moved on, so the notice goes: a lasting one after its reading time."""
        self._outdated = True
        if not self.reading_time.isActive():
            self.clear()

    def _clear_if_outdated(self) -> None:
        if self._outdated:
            self.clear()

    def clear(self) -> None:
        self.notice = None
        self.hide()
