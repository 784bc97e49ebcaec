"""The bar below the window's contents: the lesson's title, its commands and its thumbnails."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QLineEdit, QMenu

from gui.teaching.editor.fields import UNLIMITED
from gui.teaching.editor.history import LessonHistory
from gui.teaching.editor.thumbnail_strip import ThumbnailStrip
from gui.theme import px
from gui.widgets.controls import ActionButton, MenuButton, action, column, explain, label, row

# The words, icon and tip of each command that has a button. Those without words have an icon alone.
_BUTTONS = {
    "add_view": ("Add this view", "plus", "The run on show becomes the next step (Ctrl+L)"),
    "beside": ("Beside the slide", "view-split-vertical", "Put the run on show beside this slide"),
    "capture": ("Capture again", "camera-outline", "Open this step on the run on show"),
    "separate": ("Separate", "arrow-split-vertical", "Give the slide a step of its own"),
    "back": ("Back to the step", "arrow-u-left-top", "Show the selected step again"),
    "settings": ("Settings", "tune-variant", "Show the model's settings, and the student's card"),
    "duplicate": ("", "content-copy", "Duplicate the step (Ctrl+D)"),
    "remove": ("", "delete-outline", "Remove the step (Delete)"),
    "undo": ("", "undo", "Undo (Ctrl+Z)"),
    "redo": ("", "redo", "Redo (Ctrl+Shift+Z)"),
    "save": ("Save…", "content-save-outline", "Save the lesson and its slides as one file"),
    "done": ("Done", "check", "Close the editor. The draft is kept"),
}
_ADD_MENU = {
    "desk": "A live view: set up a scene",
    "add_slides": "Slides or pictures…",
    "add_words": "A step of words alone",
}
_LESSON_MENU = {
    "new": "New lesson",
    "open": "Open a lesson to edit…",
    "renew": "Take a new version of the slides…",
}


class LessonBar(QFrame):
    """It only shows. `commands` has a function for each key of the tables above."""

    draft_chosen = Signal(object)

    def __init__(
        self, history: LessonHistory, commands: Mapping[str, Callable[[], object]]
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.strip = ThumbnailStrip(history)
        self.name = QLineEdit(maxLength=UNLIMITED)
        explain(self.name, "Lesson title", "The lesson's title.")
        self.fault = label("", "warning", wrap=True)
        self.fault.hide()
        self.commands: dict[str, QAction] = {}
        self.buttons: dict[str, ActionButton] = {}
        for key, (text, icon, tip) in _BUTTONS.items():
            self.commands[key] = action(self, text or key.capitalize(), commands[key], tip=tip)
            self.buttons[key] = ActionButton(self.commands[key], icon, text)
        self.commands["settings"].setCheckable(True)
        lesson = MenuButton(self, "Lesson", "Open, begin or renew a lesson", "folder-outline")
        add = MenuButton(self, "Add", "Add a step after this one", "plus-box-multiple-outline")
        for menu, items in ((lesson.menu(), _LESSON_MENU), (add.menu(), _ADD_MENU)):
            for key, text in items.items():
                self.commands[key] = action(self, text, commands[key])
                menu.addAction(self.commands[key])
        self.drafts = QMenu("Other drafts", self)
        lesson.menu().addMenu(self.drafts)
        self.list_drafts({})
        buttons = list(self.buttons.values())
        tools = row(lesson, self.name, add, *buttons[:6], None, *buttons[6:], gap=4)
        self._layout = column(self.fault, tools, self.strip, gap=2)
        self.setLayout(self._layout)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(self.strip)

    def restyle(self) -> None:
        self._layout.setContentsMargins(px(6), px(4), px(6), 0)
        self.name.setMaximumWidth(px(190))

    def list_drafts(self, others: Mapping[Path, str]) -> None:
        self.drafts.clear()
        for path, line in others.items():
            choose = partial(self.draft_chosen.emit, path)
            self.drafts.addAction(action(self.drafts, line.replace("&", "&&"), choose))
        self.drafts.setEnabled(bool(others))

    def show_fault(self, text: str) -> None:
        self.fault.setText(text)
        self.fault.setVisible(bool(text))
