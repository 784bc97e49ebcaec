"""The dialog in which the steps of the user's lesson are ordered and worded."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QLayout,
    QLineEdit,
    QListWidget,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from gui.teaching.step_history import StepHistory
from gui.theme import px
from gui.widgets import dialogs
from gui.widgets.controls import action, column, explain, label, row
from gui.widgets.typeset_views import EquationView
from simulator.lessons.schema import LONGEST_IN_STEP, Lesson, OverlongField, Step

_FIELDS = {
    "title": ("Title", "The step's heading."),
    "text": ("Caption", "Two or three sentences."),
    "formula": ("Formula", "LaTeX, without dollar signs."),
    "watch": ("Watch", "What to look at."),
    "try_": ("Try", "What the student can change."),
    "note": ("Note", "Where other notes may differ."),
}
_UNLIMITED = 2**31 - 1  # by default, Qt cuts a line at 32,767 characters
_LONGEST_IN_LIST = 200


def _list_entry(place: int, step: Step) -> str:
    return f"{place + 1}   {step.title[:_LONGEST_IN_LIST]}"


def _warning_about(excess: OverlongField) -> str:
    if excess.step is not None:
        subject = f"“{_FIELDS[excess.field][0]}” in step {excess.step + 1}"
    elif excess.field == "title":
        subject = "The lesson's title"
    else:
        subject = "The lesson"
    return (
        f"{subject} {excess.cause}. The draft keeps all of it, "
        "but the lesson cannot be played or saved until it is shorter."
    )


class Editor(QDialog):
    """Every change goes straight into the draft of `history`."""

    changed = Signal()
    save_requested = Signal()
    play_requested = Signal(int)
    draft_chosen = Signal(object)

    def __init__(self, window: QWidget, history: StepHistory, others: Mapping[Path, str]) -> None:
        super().__init__(window)
        self._history = history
        self._draft = history.draft
        self._filling = False
        layout = row(self._build_outline(), self._build_form(others), gap=16)
        layout.setStretch(1, 1)
        dialogs.lay_out_dialog(self, "My lesson", layout)
        self.resize(px(900), px(480))
        for field in (self.name, *self.fields.values()):
            field.installEventFilter(self)
        self.show_last_step()
        self.finished.connect(self.deleteLater)

    def _build_outline(self) -> QLayout:
        self.name = QLineEdit(maxLength=_UNLIMITED)
        explain(self.name, "Lesson title", "The lesson's title.")
        self.name.textChanged.connect(self._rename)
        self.list = QListWidget()
        self.list.setAccessibleName("Steps")
        self.list.setMinimumWidth(px(270))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._show_step)
        self.up = dialogs.button("Up", partial(self._move, -1))
        self.down = dialogs.button("Down", partial(self._move, 1))
        self.remove = dialogs.button("Remove", self._remove)
        self.undo = self._history_button("Undo", self._history.undo, "Ctrl+Z")
        self.redo = self._history_button("Redo", self._history.redo, "Ctrl+Shift+Z Ctrl+Y")
        return column(
            self.name, self.list, row(self.up, self.down, self.remove), row(self.undo, self.redo)
        )

    def _history_button(self, text: str, perform: Callable[[], int], keys: str) -> QPushButton:
        button = dialogs.button(text, lambda: self._rearranged(perform()))
        shortcut = action(self, text, button.click, keys, f"{text} moving or removing a step")
        self.addAction(shortcut)
        button.setToolTip(shortcut.toolTip())
        return button

    def _build_form(self, others: Mapping[Path, str]) -> QLayout:
        self.preview = EquationView(20)
        self.fields: dict[str, QLineEdit | QPlainTextEdit] = {}
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, (title, tip) in _FIELDS.items():
            field: QLineEdit | QPlainTextEdit
            if name == "text":
                field = QPlainTextEdit(tabChangesFocus=True)
            else:
                field = QLineEdit(maxLength=_UNLIMITED)
            self.fields[name] = field
            explain(field, title, tip)
            field.textChanged.connect(partial(self._reword, name))
            form.addRow(label(title, "muted"), field)
            if isinstance(field, QLineEdit) and name == "formula":
                field.editingFinished.connect(self._preview_formula)
                form.addRow("", self.preview)
        self.too_long = label("", "warning", wrap=True)
        self.fault = label("", "warning", wrap=True)
        self.fault.hide()
        self.hint = label("", "muted", wrap=True)
        self.drafts = self._drafts_button(others)
        self.play = dialogs.button("Play from here", self._play)
        self.save = dialogs.button("Save as…", self.save_requested.emit)
        buttons = row(self.drafts, None, self.play, self.save, dialogs.button("Done", self.accept))
        return column(form, self.too_long, self.fault, self.hint, buttons)

    def _drafts_button(self, others: Mapping[Path, str]) -> QPushButton:
        button = QPushButton("Other drafts", self, autoDefault=False)
        explain(button, "Other drafts", "Open another draft. This one is kept.")
        menu = QMenu(button)
        for path, line in others.items():
            choose = partial(self.draft_chosen.emit, path)
            menu.addAction(action(menu, line.replace("&", "&&"), choose))
        button.setMenu(menu)
        button.setVisible(bool(others))
        return button

    @property
    def lesson(self) -> Lesson:
        return self._draft.lesson

    def show_last_step(self) -> None:
        self._list_steps(len(self.lesson.steps) - 1)
        self.fields["title"].setFocus()
        self.fields["title"].selectAll()

    def show_fault(self, text: str) -> None:
        self.fault.setText(text)
        self.fault.setVisible(bool(text))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A field claims the keys for undo and redo only while it has typing to undo or redo."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
            return False
        assert isinstance(watched, QLineEdit | QPlainTextEdit)
        text = watched if isinstance(watched, QLineEdit) else watched.document()
        if event.matches(QKeySequence.StandardKey.Undo):
            return not text.isUndoAvailable()
        return event.matches(QKeySequence.StandardKey.Redo) and not text.isRedoAvailable()

    def _text(self, name: str) -> str:
        field = self.fields[name]
        return field.text() if isinstance(field, QLineEdit) else field.toPlainText()

    def _list_steps(self, chosen: int) -> None:
        self._filling = True
        self.name.setText(self.lesson.title)
        self.name.setCursorPosition(0)
        self.list.clear()
        self.list.addItems([_list_entry(*each) for each in enumerate(self.lesson.steps)])
        self.list.setCurrentRow(chosen)
        self._filling = False
        self._show_step(chosen)

    def _show_step(self, place: int) -> None:
        if self._filling:
            return
        step = self.lesson.steps[place] if place >= 0 else None
        self._filling = True
        for name, field in self.fields.items():
            if isinstance(field, QLineEdit):
                field.setText(getattr(step, name, ""))
                field.setCursorPosition(0)
            else:
                field.setPlainText(getattr(step, name, ""))
            field.setEnabled(step is not None)
        self._filling = False
        self._preview_formula()
        self.hint.setText(
            "Staged actions and questions can be typed into the saved file."
            if step
            else "Set up any scene, then choose Teach > Add this view to my lesson."
        )
        self._show_what_is_possible()

    def _preview_formula(self) -> None:
        formula = self._text("formula")
        # Typesetting is slow, and this is the window's thread.
        self.preview.set_text(formula if len(formula) <= LONGEST_IN_STEP["formula"] else "")

    def _show_what_is_possible(self) -> None:
        place = self.list.currentRow()
        excesses = list(self.lesson.excesses())
        if excesses:
            nearest = next((each for each in excesses if each.step == place), excesses[0])
            self.too_long.setText(_warning_about(nearest))
        self.too_long.setVisible(bool(excesses))
        self.up.setEnabled(place > 0)
        self.down.setEnabled(0 <= place < self.list.count() - 1)
        self.remove.setEnabled(place >= 0)
        self.undo.setEnabled(self._history.can_undo)
        self.redo.setEnabled(self._history.can_redo)
        self.play.setEnabled(place >= 0 and not excesses)
        self.save.setEnabled(place >= 0 and not excesses)

    def _update(self, **parts: object) -> None:
        self._draft.lesson = self.lesson.model_copy(update=parts)
        self._show_what_is_possible()
        self.changed.emit()

    def _rename(self, title: str) -> None:
        if not self._filling:
            self._update(title=title)

    def _reword(self, name: str, *_: object) -> None:
        if self._filling or (place := self.list.currentRow()) < 0:
            return
        steps = list(self.lesson.steps)
        steps[place] = steps[place].model_copy(update={name: self._text(name)})
        self.list.item(place).setText(_list_entry(place, steps[place]))
        self._update(steps=steps)

    def _move(self, by: int) -> None:
        place = self.list.currentRow()
        self._rearranged(self._history.move(place, place + by))

    def _remove(self) -> None:
        self._rearranged(self._history.move(self.list.currentRow(), None))

    def _rearranged(self, chosen: int) -> None:
        self._list_steps(chosen)
        self.changed.emit()

    def _play(self) -> None:
        place = self.list.currentRow()
        self.accept()
        self.play_requested.emit(place)
