"""What the editor's forms are made of."""

from collections.abc import Iterable
from typing import Any, Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from gui.teaching.editor.history import LessonHistory
from gui.theme import px
from gui.widgets.controls import column, explain, label
from simulator.errors import InputError
from simulator.lessons.markup import latex_in, typeset
from simulator.lessons.schema import LONGEST_IN_STEP, LONGEST_TEXT, Step

UNLIMITED = 2**31 - 1  # by default, Qt cuts a line at 32,767 characters
Markup = Literal["plain", "text", "formula", "lines"]  # the last is a formula on each line


def _fault_among(pieces: Iterable[tuple[str, bool]]) -> str:
    try:
        for latex, inline in pieces:
            typeset(latex, inline)
    except InputError as error:
        return str(error)
    return ""


def latex_fault(text: str, markup: Markup) -> str:
    """Why `text` cannot be typeset, or "". What is too long is reported elsewhere."""
    if markup == "lines":
        faults = enumerate((latex_fault(line, "formula") for line in text.split("\n")), 1)
        return next((f"Line {number}: {fault}" for number, fault in faults if fault), "")
    if markup == "formula" and len(text) <= LONGEST_IN_STEP["formula"]:
        return _fault_among(latex_in(formula=text))
    if markup == "text" and len(text) <= LONGEST_TEXT:
        return _fault_among(latex_in(text=text))
    return ""


class TextField(QWidget):
    """A box of one or more `lines`, below its `title` and above any fault in its LaTeX."""

    edited = Signal(str)

    def __init__(
        self, title: str, tip: str, lines: int = 1, markup: Markup = "text", titled: bool = True
    ) -> None:
        super().__init__()
        self._lines = lines
        self._markup = markup
        self._filling = False
        self.box: QLineEdit | QPlainTextEdit
        if lines == 1:
            self.box = QLineEdit(maxLength=UNLIMITED)
        else:
            self.box = QPlainTextEdit(tabChangesFocus=True)
        self.box.setPlaceholderText(tip if titled else title)
        explain(self.box, title, tip)
        self.box.textChanged.connect(self._note_change)
        self.fault = label("", "warning", wrap=True)
        self.fault.hide()
        heading = [label(title, "muted")] if titled else []
        self.setLayout(column(*heading, self.box, self.fault, gap=2))
        self.setFocusProxy(self.box)

    def restyle(self) -> None:
        if self._lines > 1:
            self.box.setFixedHeight(px(18) * self._lines + px(16))

    def text(self) -> str:
        return self.box.text() if isinstance(self.box, QLineEdit) else self.box.toPlainText()

    def set_text(self, text: str) -> None:
        if text == self.text():
            return
        self._filling = True
        if isinstance(self.box, QLineEdit):
            self.box.setText(text)
            self.box.setCursorPosition(len(text) if self.box.hasFocus() else 0)
        else:
            self.box.setPlainText(text)
            if self.box.hasFocus():
                self.box.moveCursor(self.box.textCursor().MoveOperation.End)
        self._filling = False

    def show_fault(self, fault: str) -> None:
        self.fault.setText(fault)
        self.fault.setVisible(bool(fault))

    def _note_change(self, *_: object) -> None:
        self.show_fault(latex_fault(self.text(), self._markup))
        if not self._filling:
            self.edited.emit(self.text())


class StepForm(QWidget):
    """Edits some keys of the selected step. It is not filled again after a change of its own,
    since the step need not hold all that is half typed."""

    def __init__(self, history: LessonHistory) -> None:
        super().__init__()
        self.history = history
        self._is_changing = False
        history.changed.connect(self.refresh)

    def change(self, source: object, **changes: Any) -> None:
        self._is_changing = True
        try:
            self.history.change_step(changes, source)
        finally:
            self._is_changing = False

    def refresh(self) -> None:
        if not self._is_changing and (step := self.history.step):
            self.fill(step)

    def fill(self, step: Step) -> None:
        raise NotImplementedError

    def clicks_to_show(self, step: Step) -> int:
        """After how many clicks the stage has what this form is about."""
        return len(step.script)
