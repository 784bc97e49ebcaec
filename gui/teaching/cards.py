"""A lesson's step in words: as a card in the sidebar, and as a banner when presenting."""

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QLabel,
    QPushButton,
    QRadioButton,
    QSizePolicy,
    QWidget,
)

from gui.teaching.progress import LessonProgress
from gui.theme import px
from gui.widgets.canvas import Canvas
from gui.widgets.controls import (
    ActionButton,
    Choice,
    NumberBox,
    action,
    column,
    explain,
    label,
    row,
    styled,
)
from gui.widgets.formula import draw_lines, latex
from simulator.errors import InputError
from simulator.files.export.typesetting import outline_of
from simulator.lessons.schema import lines_of

_MOST_CHOICES = 5


def _put(view: QLabel, text: str, lead: str = "") -> None:
    view.setText(lead + text)
    view.setVisible(bool(text))


class StepFormula(Canvas):
    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size
        self.sources = list[str]()

    def show_formula(self, source: str) -> None:
        self.sources = lines_of(source)
        self.message = ""
        try:
            for line in self.sources:
                outline_of(line)
        except InputError:
            self.message = source
        self.setAccessibleName(source)
        self.setVisible(bool(self.sources))
        self.restyle()

    def restyle(self) -> None:
        self.setFixedHeight(px(1.75 * self._size) * len(self.sources))
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self.sources:
            lines = [[latex(source)] for source in self.sources]
            draw_lines(painter, QRectF(self.rect()), lines, px(self._size))


class Card(QWidget):
    """The sidebar puts `top` above it and `onward` below, outside its scrolling part."""

    guessed = Signal(object)
    checked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title = label("", "title", True)
        self.text = label("", "prose", True)
        self.formula = StepFormula(18)
        self.note = label("", "aside", True)
        self.watch = label("", "", True)
        self.suggestion = label("", "", True)
        self.question = styled(QFrame(), "question")
        self.ask = label("", "heading", True)
        self.answer = label("", "answer", True)
        self.guess = NumberBox()
        self.check = QPushButton("Check")
        explain(self.guess, "Your prediction", "Type a number, then Check.")
        self.guess.entered.connect(self._enter)
        self.check.clicked.connect(self.checked)
        self.choices = [QRadioButton() for _ in range(_MOST_CHOICES)]
        self._group = QButtonGroup(self)
        for place, choice in enumerate(self.choices):
            self._group.addButton(choice, place)
        self._texts: list[str] = []
        self._group.idClicked.connect(lambda place: self.guessed.emit(self._texts[place]))
        entry = row(self.guess, self.check, None)
        self._asking = column(self.ask, *self.choices, entry, self.answer, gap=4)
        self.question.setLayout(self._asking)
        parts = self.title, self.text, self.formula, self.question, self.watch, self.suggestion
        self.setLayout(column(*parts, self.note, gap=8))
        self.steps = Choice()
        self.onward = styled(QPushButton(), "play")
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
        self._shown: LessonProgress | None = None

    def restyle(self) -> None:
        # Qt leaves a style sheet's padding out of the height for wrapped text.
        self._asking.setContentsMargins(*[px(7)] * 4)

    def _enter(self, value: object) -> None:
        if isinstance(value, float):
            self.guessed.emit(value)

    def show_progress(self, progress: LessonProgress) -> None:
        step = progress.step
        question = progress.step.question
        old = self._shown
        self._shown = progress
        if old is None or old.lesson is not progress.lesson:
            self.steps.clear()
            steps = enumerate(progress.lesson.steps, 1)
            self.steps.addItems([f"{s.topic or k}   {s.title}" for k, s in steps])
        self.steps.view().setMinimumWidth(px(380))
        self.steps.setPlaceholderText(progress.position)  # the title is right below
        self.steps.setCurrentIndex(-1)
        self.steps.update()
        self.title.setText(step.title)
        _put(self.text, step.text)
        _put(self.watch, step.watch, "Watch: ")
        _put(self.suggestion, step.try_, "Try: ")
        _put(self.note, step.note if progress.revealed or not question else "")
        self.formula.show_formula(step.formula)
        self.onward.setText(f"{progress.coming}  ›".replace("&", "&&"))
        self.question.setVisible(question is not None)
        if question is None:
            return
        self.ask.setText(question.ask)
        self._texts = list(question.choices)
        self._group.setExclusive(False)
        for place, choice in enumerate(self.choices):
            text = "".join(self._texts[place : place + 1])
            choice.setText(text.replace("&", "&&"))
            choice.setChecked(text == progress.guess)
            choice.setVisible(bool(text) and not progress.revealed)
        self._group.setExclusive(True)
        self.guess.set_value(progress.guess if isinstance(progress.guess, float) else None)
        self.guess.setVisible(not question.choices and not progress.revealed)
        self.check.setVisible(not progress.revealed)
        _put(self.answer, progress.answer)


class Banner(QFrame):
    """A step's text, formula and question across the top, when presenting."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.text = label("", "lead", True)
        self.formula = StepFormula(21)
        self.prompt = label("", "prompt", True)
        self.outcome = label("", "answer", True)
        upper = row(self.text, self.formula, gap=24)
        upper.setStretch(0, 62)
        upper.setStretch(1, 38)
        self._layout = column(upper, self.prompt, self.outcome, gap=3)
        self.setLayout(self._layout)
        self.hide()

    def restyle(self) -> None:
        self._layout.setContentsMargins(px(12), px(6), px(12), px(6))

    def show_progress(self, progress: LessonProgress) -> None:
        """A note takes the place of the hint or the question, once it is due."""
        step = progress.step
        question = progress.step.question
        _put(self.text, step.text)
        self.formula.show_formula(step.formula)
        done = progress.clicks == step.clicks
        hint = f"Watch: {step.watch}" if step.watch else ""
        if done and step.note:
            hint = step.note
        if question and not progress.revealed:
            hint = f"{question.ask}   {'  /  '.join(question.choices)}"
        elif question and not step.note:
            hint = question.ask
        _put(self.prompt, hint)
        _put(self.outcome, progress.answer)
