"""A row of buttons, one of which is down."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from gui.widgets.controls import action, explain, row


class ModeButtons(QWidget):
    """`modes` gives each mode's key and tooltip. The model decides which one is down."""

    def __init__(self, modes: Mapping[str, tuple[str, str]], choose: Callable[[Any], None]) -> None:
        super().__init__()
        self.buttons = {mode: QPushButton(mode.capitalize()) for mode in modes}
        self.shortcuts = []
        for mode, (key, tip) in modes.items():
            chosen = action(self, f"&{mode.capitalize()}", partial(choose, mode), key)
            button = self.buttons[mode]
            explain(button, mode.capitalize(), f"{tip} ({key})")
            button.setCheckable(True)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(chosen.trigger)
            self.shortcuts.append(chosen)
        self.setLayout(row(*self.buttons.values(), gap=2))

    def show_mode(self, current: str) -> None:
        for mode, button in self.buttons.items():
            button.setChecked(mode == current)
