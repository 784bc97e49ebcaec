"""A lesson's step as a card in the sidebar: its words, what to try, and a place to answer."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QPushButton,
    QRadioButton,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QWidget,
)

from gui.teaching.progress import LessonProgress, letter_of
from gui.theme import px
from gui.widgets.controls import (
    ActionButton,
    Choice,
    NumberBox,
    action,
    column,
    explain,
    row,
    styled,
)
from gui.widgets.typeset_views import EquationView, TextView
from simulator.lessons.schema import Step
from simulator.lessons.stage_contents import contents_of, needs_stage

_MOST_CHOICES = 5
_LONGEST_LABEL = 80


def label_of(step: Step) -> str:
    """A step's name in a list."""
    name = step.title or step.text or (f"Page {step.page}" if step.slide else "Untitled")
    return " ".join(name.split())[:_LONGEST_LABEL]


class _ChoiceText(TextView):
    def __init__(self, button: QRadioButton) -> None:
        super().__init__()
        self._button = button

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._button.click()


class _ElidedButton(QPushButton):
    """Qt's own would show the middle of a label that is too long."""

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        option.text = self.fontMetrics().elidedText(
            self.text(),
            Qt.TextElideMode.ElideRight,
            self.width() - px(30),
            Qt.TextFlag.TextShowMnemonic,
        )
        with QPainter(self) as painter:
            self.style().drawControl(QStyle.ControlElement.CE_PushButton, option, painter, self)


class Card(QWidget):
    """The sidebar puts `top` above it and `onward` below, outside its scrolling part."""

    guessed = Signal(object)
    checked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title = TextView(17, bold=True)
        self.text = TextView(14)
        self.formula = EquationView(18)
        self.note = TextView(colour_role="accent")
        self.watch = TextView()
        self.suggestion = TextView()
        self.explore = QPushButton()
        explain(self.explore, "Stage or panels", "The same run, on the stage or with every panel.")
        self._build_question()
        parts = self.title, self.text, self.formula, self.question, self.watch, self.suggestion
        self.setLayout(column(*parts, self.note, row(self.explore, None), gap=8))
        self._build_navigation()
        self._shown: LessonProgress | None = None

    def _build_question(self) -> None:
        self.question = styled(QFrame(), "question")
        self.ask = TextView(bold=True)
        self.hint = TextView(colour_role="heat")
        self.answer = TextView(14, "accent", bold=True)
        self.guess = NumberBox()
        self.check = QPushButton("Check")
        explain(self.guess, "Your prediction", "Type a number, then Check.")
        self.guess.entered.connect(self._enter)
        self.check.clicked.connect(self.checked)
        self.choices = [QRadioButton(letter_of(place)) for place in range(_MOST_CHOICES)]
        self._choice_texts = [_ChoiceText(choice) for choice in self.choices]
        self._group = QButtonGroup(self)
        rows = []
        for place, choice in enumerate(self.choices):
            self._group.addButton(choice, place)
            rows.append(row(choice, self._choice_texts[place]))
            rows[-1].setStretch(1, 1)
            rows[-1].setAlignment(choice, Qt.AlignmentFlag.AlignTop)
        self._texts: list[str] = []
        self._group.idClicked.connect(lambda place: self.guessed.emit(self._texts[place]))
        entry = row(self.guess, self.check, None)
        self._asking = column(self.ask, *rows, self.hint, entry, self.answer, gap=4)
        self.question.setLayout(self._asking)

    def _build_navigation(self) -> None:
        self.steps = Choice()
        self.onward = styled(_ElidedButton(), "play")
        self.top = QWidget()
        self.steps.setSizeAdjustPolicy(
            Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        explain(self.steps, "Step", "Go to any step of the lesson.")
        explain(self.onward, "Go on", "The same as Page Down.")
        self.onward.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.back = action(self, "Back", lambda: None, tip="Back (Page Up)")
        self.leave = action(self, "Leave the lesson", lambda: None)
        self._leave_button = ActionButton(self.leave, "close", "Leave", "muted")
        top = row(ActionButton(self.back, "chevron-left"), self.steps, self._leave_button, gap=2)
        top.setStretch(1, 1)
        self.top.setLayout(top)

    def restyle(self) -> None:
        self._asking.setContentsMargins(*[px(7)] * 4)

    def _enter(self, value: object) -> None:
        if isinstance(value, float):
            self.guessed.emit(value)

    def show_progress(
        self, progress: LessonProgress, values: Mapping[str, float], beside_stage: bool
    ) -> None:
        """Beside the stage, the card leaves out what that shows."""
        step = progress.step
        old = self._shown
        self._shown = progress
        if old is None or old.lesson is not progress.lesson:
            self.steps.clear()
            steps = enumerate(progress.lesson.steps, 1)
            self.steps.addItems([f"{k}   {label_of(each)}" for k, each in steps])
        self.steps.view().setMinimumWidth(px(380))
        self.steps.setPlaceholderText(f"{progress.position}    {step.topic}".strip())
        self.steps.setCurrentIndex(-1)
        self.steps.update()
        contents = contents_of(step, progress.clicks)
        words = {
            self.title: step.title,
            self.text: "\n".join([contents.text, *(f"• {point}" for point in contents.points)]),
            self.formula: r" \\ ".join(filter(None, (contents.formula, *contents.lines))),
            self.watch: step.watch and f"Watch: {step.watch}",
            self.note: step.note if progress.revealed or not step.question else "",
        }
        for view, text in words.items():
            view.set_text("" if beside_stage else text, values)
        self.suggestion.set_text(step.try_ and f"Try: {step.try_}", values)
        self.explore.setText("Show every panel" if beside_stage else "Show the stage")
        self.explore.setVisible(step.is_live and needs_stage(step))
        self.onward.setText(f"{progress.coming[:_LONGEST_LABEL]}  ›".replace("&", "&&"))
        self._show_question(progress, values, fresh_guess=old is not progress)

    def _show_question(
        self, progress: LessonProgress, values: Mapping[str, float], fresh_guess: bool
    ) -> None:
        question = progress.step.question
        self.question.setVisible(question is not None)
        if question is None:
            return
        self.ask.set_text(question.ask, values)
        self._texts = question.offered
        self._group.setExclusive(False)
        for place, choice in enumerate(self.choices):
            text = "".join(self._texts[place : place + 1])
            self._choice_texts[place].set_text(text, values)
            choice.setAccessibleName(text or letter_of(place))
            choice.setChecked(text == progress.guess)
            choice.setVisible(bool(text))
            choice.setEnabled(not progress.revealed)
        self._group.setExclusive(True)
        if fresh_guess:  # and not when only a live number changes, in the middle of typing
            self.guess.set_value(progress.guess if isinstance(progress.guess, float) else None)
        self.guess.setVisible(not question.offered and not progress.revealed)
        self.check.setVisible(not progress.revealed)
        self.hint.set_text("" if progress.revealed else progress.hint, values)
        self.answer.set_text(progress.answer, values)
