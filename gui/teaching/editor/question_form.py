"""The form for a step's question."""

import math
from collections.abc import Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QRadioButton, QWidget

from gui.tabs.tab import ExperimentTab
from gui.teaching.editor.fields import StepForm, TextField
from gui.teaching.editor.history import LessonHistory
from gui.teaching.progress import letter_of
from gui.theme import px
from gui.widgets.controls import Choice, column, explain, label, row
from gui.widgets.dialogs import button
from gui.widgets.numbers import number
from simulator.core.timeline import Timeline
from simulator.files.tables.decimal_marks import typed_number
from simulator.lessons.quantities import values_of
from simulator.lessons.schema import Question, Step

_MOST_CHOICES = 5
_OWN_ANSWER = "My own answer"
_UNASKED = Question.model_construct(ask="", answer=math.nan)


class _NumberField(TextField):
    """`blank` stands for an empty box, and for one that holds no number."""

    def __init__(self, title: str, tip: str, blank: float, titled: bool = True) -> None:
        super().__init__(title, tip, markup="plain", titled=titled)
        self._blank = blank

    def value(self) -> float:
        value = typed_number(self.text())
        self.show_fault("Not a number" if value is None and self.text().strip() else "")
        return self._blank if value is None else float(value)

    def set_value(self, value: float) -> None:
        self.set_text(f"{value:.12g}" if math.isfinite(value) else "")


class _ChoiceRow(QWidget):
    """A lettered choice: the right one, or right for a range of the model's reading."""

    def __init__(self, letter: str) -> None:
        super().__init__()
        self.right = QRadioButton(letter)
        self.letter = label(letter)
        self.words = TextField(f"Choice {letter}", "Leave it empty for fewer choices", titled=False)
        self.low = _NumberField("from", "It is right from this reading", -math.inf, titled=False)
        self.high = _NumberField("to", "It is right below this reading", math.inf, titled=False)
        explain(self.right, f"{letter} is right", "Mark the right choice.")
        parts = self.right, self.letter, self.words, self.low, self.high
        layout = row(*parts, gap=4)
        for part in parts:  # a fault makes its own field taller
            layout.setAlignment(part, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)

    def restyle(self) -> None:
        self.letter.setFixedSize(px(12), px(24))
        self.right.setFixedHeight(px(24))
        for bound in (self.low, self.high):
            bound.setFixedWidth(px(58))

    def show_range(self, measured: bool) -> None:
        self.right.setVisible(not measured)
        for part in (self.letter, self.low, self.high):
            part.setVisible(measured)


def _readings_of(measure: str, timeline: Timeline) -> dict[str, float]:
    experiment = timeline.experiment
    return experiment.readings() | values_of(experiment, [measure] if measure else [])


class QuestionForm(StepForm):
    """The step has a question for as long as any of its words are there. An own answer that is
    not yet given is NaN."""

    def __init__(self, history: LessonHistory) -> None:
        super().__init__(history)
        self.ask = TextField("Ask", "Type a question, to give this step one", 2)
        self.measure = Choice()
        self.measure.setSizeAdjustPolicy(
            Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        explain(self.measure, "Answered by", "A reading of the model after the last click.")
        self.reading = label(style="heading")
        self.lettered = QCheckBox("Lettered choices")
        self.answer = _NumberField("Answer", "A number", math.nan)
        self.within = _NumberField("Right within ±", "0.01", _UNASKED.within)
        self.rows = [_ChoiceRow(letter_of(place)) for place in range(_MOST_CHOICES)]
        self.hint = TextField("Hint", "Follows a wrong guess")
        self.explanation = TextField("Explanation", "Comes with the answer", 2)
        self.remove = button("Remove the question", lambda: history.change_step({"question": None}))
        self._readings: Mapping[str, float] = {}
        self._asked: Future[dict[str, float]] | None = None
        self._read_from: object = None
        self._connect()
        choice = row(self.measure, self.reading)
        choice.setStretch(0, 1)
        source = column(label("Answered by", "muted"), choice, gap=2)
        answers = self.lettered, row(self.answer, self.within), column(*self.rows, gap=3)
        after = self.hint, self.explanation, row(self.remove, None), None
        self.setLayout(column(self.ask, source, *answers, *after))

    def _connect(self) -> None:
        self._right = QButtonGroup(self)
        for place, each in enumerate(self.rows):
            self._right.addButton(each.right, place)
        for field in self._fields():
            field.edited.connect(partial(self._edit, field))
        for signal in (self._right.idClicked, self.lettered.clicked, self.measure.activated):
            signal.connect(partial(self._edit, None))

    def _fields(self) -> list[TextField]:
        in_rows = [field for each in self.rows for field in (each.words, each.low, each.high)]
        return [self.ask, self.answer, self.within, self.hint, self.explanation, *in_rows]

    @property
    def _measure(self) -> str:
        return self.measure.currentData() or ""

    def _edit(self, source: object, *_: object) -> None:
        self.change(source, question=self._question())
        self._show_what_applies()

    def _question(self) -> Question | None:
        words = {"ask": self.ask, "hint": self.hint, "explain": self.explanation}
        keys: dict[str, Any] = {key: field.text() for key, field in words.items()}
        rows = [each for each in self.rows if each.words.text().strip()]
        if not (rows or any(keys.values())):
            return None
        if not self.lettered.isChecked():
            rows = []
        within = abs(self.within.value())
        keys["within"] = within if math.isfinite(within) else _UNASKED.within
        if self._measure:
            keys["measure"] = self._measure
            keys["choices"] = {r.words.text(): (r.low.value(), r.high.value()) for r in rows}
        elif rows:
            right = next((each for each in rows if each.right.isChecked()), rows[0])
            right.right.setChecked(True)
            keys["options"] = [each.words.text() for each in rows]
            keys["answer"] = right.words.text()
        else:
            keys["answer"] = self.answer.value()
        return Question(**keys)

    def fill(self, step: Step) -> None:
        question = step.question or _UNASKED
        if not step.is_live:
            self._readings = {}
        self._read_from = None
        self.ask.set_text(question.ask)
        self._list_measures(question.measure)
        self.lettered.setChecked(bool(question.offered))
        self.answer.set_value(question.answer if isinstance(question.answer, float) else math.nan)
        self.within.set_value(question.within)
        for place, each in enumerate(self.rows):
            text = "".join(question.offered[place : place + 1])
            low, high = question.choices.get(text, (-math.inf, math.inf))
            each.words.set_text(text)
            each.low.set_value(low)
            each.high.set_value(high)
            if place == 0 or text == question.answer:
                each.right.setChecked(True)
        self.hint.set_text(question.hint)
        self.explanation.set_text(question.explain)
        self._show_what_applies()

    def _list_measures(self, chosen: str) -> None:
        names = list(dict.fromkeys(["", *self._readings, chosen]))
        if names != [self.measure.itemData(k) for k in range(self.measure.count())]:
            self.measure.clear()
            for name in names:
                self.measure.addItem(name or _OWN_ANSWER, name)
        self.measure.setCurrentIndex(names.index(chosen))

    def _show_what_applies(self) -> None:
        measure = self._measure
        lettered = self.lettered.isChecked()
        value = self._readings.get(measure, math.nan)
        self.reading.setText("no value yet" if math.isnan(value) else f"now {number(value)}")
        self.reading.setVisible(bool(measure))
        self.answer.setVisible(not (lettered or measure))
        self.within.setVisible(not lettered)
        for each in self.rows:
            each.setVisible(lettered)
            each.show_range(bool(measure))
        self.remove.setEnabled(bool(self.history.step and self.history.step.question))

    @property
    def busy(self) -> bool:
        return self._asked is not None

    def follow(self, tab: ExperimentTab | None) -> None:
        """Keep the readings up with the step's run, which is at rest in `tab`."""
        if self._asked and self._asked.done() and not self.measure.view().isVisible():
            asked, self._asked = self._asked, None
            is_live = self.history.step and self.history.step.is_live
            self._readings = asked.result() if is_live else {}
            self._list_measures(self._measure)
            self._show_what_applies()
        if tab and self._asked is None and self._read_from is not tab.shown:
            self._read_from = tab.shown
            self._asked = tab.runner.ask(partial(_readings_of, self._measure), redraws=False)
