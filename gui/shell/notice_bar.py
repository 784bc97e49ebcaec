"""Where the window says that a run has finished, or what went wrong."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from gui.shell.runner import Notice
from gui.theme import px
from gui.views.controls import ActionButton, action, label, row

_LONGEST = 400


class NoticeBar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.hide()
        self.notice: Notice | None = None
        self.text = label(wrap=True)
        self.text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.text.setMinimumWidth(1)
        dismiss = ActionButton(action(self, "Dismiss", self.clear), "close", tint="muted")
        self._layout = row(self.text, dismiss)
        self.setLayout(self._layout)

    def restyle(self) -> None:
        self._layout.setContentsMargins(px(10), 0, px(2), 0)

    def post(self, notice: Notice) -> None:
        self.notice, text = notice, notice.text
        self.text.setText(text if len(text) <= _LONGEST else f"{text[:100]} … {text[-300:]}")
        self.setProperty("error", notice.is_error)
        self.style().polish(self)
        self.show()

    def clear(self) -> None:
        self.notice = None
        self.hide()
