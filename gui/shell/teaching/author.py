"""The user's own lesson: adding views to it, and a dialog to order and word its steps."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from gui.shell import dialogs
from gui.shell.exports import Exports
from gui.shell.jobs import Jobs
from gui.shell.preferences import Preferences
from gui.shell.teaching.cards import StepFormula
from gui.shell.workspace import Workspace
from gui.theme import px
from gui.views.controls import column, explain, label, row
from simulator.errors import InputError
from simulator.lessons.files import SUFFIX, read_draft, write_lesson
from simulator.lessons.model import Lesson
from simulator.lessons.staging import with_view

_FIELDS = {
    "title": ("Title", "The step's heading."),
    "text": ("Caption", "Two or three sentences."),
    "formula": ("Formula", "LaTeX, without dollar signs."),
    "watch": ("Watch", "What to look at."),
    "try_": ("Try", "What the student can change."),
    "note": ("Note", "Where other notes may differ."),
}


class Author:
    """The lesson is kept as a draft in the user's state folder, so closing loses nothing."""

    def __init__(
        self,
        window: QWidget,
        jobs: Jobs,
        exports: Exports,
        preferences: Preferences,
        teach: Callable[[Lesson, int], None],
    ) -> None:
        self._window, self._jobs, self._exports, self.teach = window, jobs, exports, teach
        self._draft = preferences.home / f"my-lesson{SUFFIX}" if preferences.home else None
        self._lesson: Lesson | None = None
        self._written: Lesson | None = None

    def _current(self) -> Lesson:
        """In the jobs' thread."""
        if self._lesson is None:
            kept = self._draft and self._draft.exists()
            self._lesson = (
                read_draft(self._draft) if self._draft and kept else Lesson(title="My lesson")
            )
        return self._lesson

    def add_view(self, tab: Workspace[Any]) -> None:
        if tab.shown:
            captured = tab.capture()

            def extended() -> Lesson:
                scene, effort = captured.result()
                return with_view(self._current(), scene, effort.seconds)

            self._jobs.start("Adding the view", extended, self._open_editor)

    def edit(self) -> None:
        self._jobs.start("Opening my lesson", self._current, self._open_editor)

    def adopt(self, lesson: Lesson) -> None:
        """Append those of a lesson's steps that are not there yet; it may be the user's own."""

        def joined() -> Lesson:
            own = self._current()
            new = [step for step in lesson.steps if step not in own.steps]
            parts = {"steps": [*own.steps, *new], "states": own.states | lesson.states}
            return own.model_copy(update=parts) if own.steps else lesson

        self._jobs.start("Adding the steps", joined, self._open_editor)

    def _open_editor(self, lesson: Lesson) -> None:
        self.keep(lesson)
        Editor(self._window, lesson, self).open()

    def keep(self, lesson: Lesson) -> None:
        self._lesson = lesson
        if self._draft:
            write = partial(self._write_draft, self._draft)
            self._jobs.start("Saving my lesson", write, lambda _: None, must_finish=True)

    def _write_draft(self, path: Path) -> None:
        """Only the newest wording is written, so that closing never waits for a backlog."""
        if (lesson := self._current()) == self._written:
            return
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"The lesson's draft cannot be kept ({error.strerror}).") from None
        write_lesson(lesson, path)
        self._written = lesson

    def save(self, lesson: Lesson) -> None:
        self._exports.ask_and_write(lesson.title, SUFFIX, partial(write_lesson, lesson))


class Editor(QDialog):
    def __init__(self, window: QWidget, lesson: Lesson, author: Author) -> None:
        super().__init__(window)
        self._lesson, self._steps, self._author = lesson, list(lesson.steps), author
        self.name, self.list = QLineEdit(lesson.title, maxLength=200), QListWidget()
        explain(self.name, "Lesson title", "The lesson's title.")
        self.list.setAccessibleName("Steps")
        self.list.setFixedWidth(px(270))
        self.preview = StepFormula(20)
        self.fields: dict[str, QLineEdit | QPlainTextEdit] = {}
        form = QFormLayout()
        for name, (title, tip) in _FIELDS.items():
            long = name == "text"
            self.fields[name] = field = (
                QPlainTextEdit(tabChangesFocus=True) if long else QLineEdit(maxLength=300)
            )
            explain(field, title, tip)
            field.textChanged.connect(partial(self._reword, name))
            form.addRow(label(title, "muted"), field)
            if isinstance(field, QLineEdit) and name == "formula":
                field.editingFinished.connect(
                    lambda: self.preview.show_formula(self._text("formula"))
                )
                form.addRow("", self.preview)
        self.up, self.down = (
            dialogs.button(t, partial(self._move, k)) for t, k in (("Up", -1), ("Down", 1))
        )
        self.remove = dialogs.button("Remove", self._remove)
        self.play = dialogs.button("Play from here", self._play)
        self.save = dialogs.button("Save as…", lambda: author.save(self.lesson))
        self.hint = label("", "muted", wrap=True)
        left = column(self.name, self.list, row(self.up, self.down, self.remove))
        right = column(
            form, self.hint, row(None, self.play, self.save, dialogs.button("Done", self.accept))
        )
        layout = row(left, right, gap=16)
        layout.setStretch(1, 1)
        dialogs.furnish(self, "My lesson", layout)
        self.resize(px(860), px(440))
        self._filling = False
        self.list.currentRowChanged.connect(self._show_step)
        self._list_steps(len(self._steps) - 1)
        self.fields["title"].setFocus()
        self.fields["title"].selectAll()
        self.finished.connect(lambda: author.keep(self.lesson))
        self.finished.connect(self.deleteLater)

    @property
    def lesson(self) -> Lesson:
        return self._lesson.model_copy(update={"title": self.name.text(), "steps": self._steps[:]})

    def _text(self, name: str) -> str:
        field = self.fields[name]
        return field.text() if isinstance(field, QLineEdit) else field.toPlainText()[:2000]

    def _list_steps(self, chosen: int) -> None:
        self.list.clear()
        self.list.addItems([step.title for step in self._steps])
        self.list.setCurrentRow(min(chosen, len(self._steps) - 1))
        self._show_step(self.list.currentRow())

    def _show_step(self, place: int) -> None:
        step, self._filling = self._steps[place] if 0 <= place < len(self._steps) else None, True
        for name, field in self.fields.items():
            text = getattr(step, name, "")
            field.setText(text) if isinstance(field, QLineEdit) else field.setPlainText(text)
        self._filling = False
        for control in (
            *self.fields.values(),
            self.up,
            self.down,
            self.remove,
            self.play,
            self.save,
        ):
            control.setEnabled(step is not None)
        self.preview.show_formula(step.formula if step else "")
        self.hint.setText(
            "Staged actions and questions can be typed into the saved file."
            if step
            else "Set up any scene, then choose Teach > Add this view to my lesson."
        )

    def _reword(self, name: str, *_: object) -> None:
        if not self._filling and (place := self.list.currentRow()) >= 0:
            self._steps[place] = self._steps[place].model_copy(update={name: self._text(name)})
            self.list.item(place).setText(self._steps[place].title)

    def _move(self, by: int) -> None:
        place = self.list.currentRow()
        self._steps.insert(target := max(0, place + by), self._steps.pop(place))
        self._list_steps(target)

    def _remove(self) -> None:
        self._steps.pop(place := self.list.currentRow())
        self._list_steps(place)

    def _play(self) -> None:
        lesson, place = self.lesson, self.list.currentRow()
        self.accept()
        self._author.teach(lesson, place)
