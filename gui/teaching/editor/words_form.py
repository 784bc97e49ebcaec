"""The form for a step's words."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from gui.teaching.editor.fields import StepForm, TextField
from gui.teaching.editor.history import LessonHistory
from gui.widgets.controls import column
from simulator.lessons.schema import Step


class WordsForm(StepForm):
    def __init__(self, history: LessonHistory) -> None:
        super().__init__(history)
        self.fields = fields = {
            "title": TextField("Title", "The step's heading"),
            "text": TextField("Caption", "A sentence or two. Maths goes between $ signs.", 2),
            "speaker": TextField("Private notes", "Never projected or handed out", 2, "plain"),
            "formula": TextField("Formula", "LaTeX, without $ signs", markup="formula"),
            "points": TextField("Points", "One on each line", 3),
            "watch": TextField("Watch", "What to look at"),
            "try_": TextField("Try", "What a student can change"),
            "note": TextField("Note", "Projected after the last click"),
        }
        self.one_by_one = QCheckBox("Each point takes a click")
        self.one_by_one.clicked.connect(lambda on: self.change(None, one_by_one=on))
        layout = column(*fields.values(), None)
        layout.insertWidget(list(fields).index("points") + 1, self.one_by_one)
        self.setLayout(layout)
        for key, field in fields.items():
            field.edited.connect(partial(self._reword, key))

    def _reword(self, key: str, text: str) -> None:
        value = [line for line in text.split("\n") if line.strip()] if key == "points" else text
        self.change(self.fields[key], **{key: value})

    def fill(self, step: Step) -> None:
        for key, field in self.fields.items():
            field.set_text("\n".join(step.points) if key == "points" else getattr(step, key))
        self.one_by_one.setChecked(step.one_by_one)

    def clicks_to_show(self, step: Step) -> int:
        return len(step.points) if step.one_by_one else 0
