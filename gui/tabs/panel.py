"""The cards that hold the parts of a view."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from gui.theme import px
from gui.widgets.controls import (
    ActionButton,
    Choice,
    MenuButton,
    action,
    column,
    explain,
    label,
    row,
)
from gui.widgets.step_strip import StepStrip

_EXPORTS = {
    "copy": "Copy the picture",
    "picture": "Save the picture…",
    "numbers": "Save the numbers as CSV…",
}


class Panel(QFrame):
    maximise_requested = Signal()
    export_requested = Signal(str)  # "copy", "picture" or "numbers"

    def __init__(self, title: str = "", view: QWidget | None = None) -> None:
        super().__init__()
        self.setObjectName("card")
        self.title = label(title, "heading")
        # A long title, such as a file's name, must not widen the window.
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        grow = action(self, "Maximise", self.maximise_requested.emit, tip="Maximise or restore")
        self.maximise = ActionButton(grow, "arrow-expand", colour_role="muted")
        self.export = MenuButton(
            self, "Export", "Copy or save this panel", "export-variant", False, "muted"
        )
        for what, text in _EXPORTS.items():
            self.export.menu().addAction(
                action(self, text, partial(self.export_requested.emit, what))
            )
        self.tools = row(gap=2)
        self.heading = row(self.title)
        self.buttons = QWidget()
        self.buttons.setLayout(row(self.tools, self.export, self.maximise, gap=2))
        self.header = row(self.heading, self.buttons, gap=2)
        self.header.setStretch(0, 1)
        self._body = column(self.header, gap=2)
        self.setLayout(self._body)
        self.view: QWidget | None = None
        self.set_view(view)

    @property
    def caption(self) -> str:
        return self.title.text()

    def restyle(self) -> None:
        self._body.setContentsMargins(px(10), px(4), px(6), px(6))

    def set_view(self, view: QWidget | None) -> None:
        if view is self.view and view is not None and view.parent() is self:
            return
        if self.view is not None and self.view.parent() is self:
            self._body.removeWidget(self.view)
            self.view.hide()
        self.view = view
        if view is not None:
            self._body.addWidget(view, 1)
            view.show()
            view.setAccessibleName(view.accessibleName() or self.caption)


class ChoicePanel(Panel):
    """Its title is a menu of the views that it can show."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.title.hide()
        self.choice = Choice()
        self.choice.setObjectName("heading")
        explain(self.choice, "Panel", "Choose what this panel shows.")
        self.choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.choice.activated.connect(lambda: self.chosen.emit(self.choice.currentData()))
        self.heading.addWidget(self.choice)
        self.heading.addStretch(1)
        self.name = ""

    def offer(self, titles: Mapping[str, str]) -> None:
        self.choice.clear()
        for name, title in titles.items():
            self.choice.addItem(title, name)

    def show_view(self, name: str, view: QWidget | None) -> None:
        self.name = name
        self.title.setText(self.choice.itemText(self.choice.findData(name)))
        self.choice.setCurrentIndex(self.choice.findData(name))
        self.set_view(view)


class StripPanel(QFrame):
    """The card above the stage, which has no title."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        placeholder = StepStrip()
        placeholder.show_steps((), "Preparing the scene…")
        self.view: QWidget = placeholder
        self._body = row(placeholder)
        self.setLayout(self._body)

    def restyle(self) -> None:
        self._body.setContentsMargins(px(10), px(5), px(8), px(5))

    def set_view(self, view: QWidget) -> None:
        if view is not self.view:
            self._body.removeWidget(self.view)
            self.view.hide()
            self.view = view
            self._body.addWidget(view)
            view.show()
