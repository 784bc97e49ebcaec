"""A label that wraps even a word that is wider than itself."""

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

_BREAK = "\N{ZERO WIDTH SPACE}"


def breakable(text: str, longest: int = 24) -> str:
    """`text`, in which a line may end before any letter of a word that is longer than this."""
    long_word = rf"[^\s/-]{{{longest + 1},}}"  # Qt breaks lines after these by itself
    return re.sub(long_word, lambda word: re.sub(r"(?<=.)(?=[\w!-~])", _BREAK, word[0]), text)


class WrappingLabel(QLabel):
    """Qt's own is at least as wide as its longest word, and widens whatever holds it."""

    def __init__(self, text: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(breakable(text))

    def text(self) -> str:
        return super().text().replace(_BREAK, "")
