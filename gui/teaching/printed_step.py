"""A step as it is printed for students: its picture, words, derivation and question."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.teaching.progress import LessonProgress, letter_of
from gui.widgets.typeset import Block, Equations, TermStyles, paint_items, paragraph, stacked
from simulator.lessons.schema import Line
from simulator.lessons.stage_contents import contents_of

_TITLE = 30  # in units of which a page is 1240 wide
_TEXT = 21
_FORMULA = 25
_GAP = 12


@dataclass(frozen=True)
class Band:
    """A part of a page that is never split. `paint` draws it from the origin."""

    height: float
    paint: Callable[[QPainter], None]
    stays_with_next: bool = False


def _paint_block(block: Block, styles: TermStyles, painter: QPainter) -> None:
    paint_items(painter, block.items, styles, QRectF(-1e4, -1e4, 2e4, 2e4))


def band_of(block: Block, styles: TermStyles | None = None, stays_with_next: bool = False) -> Band:
    paint = partial(_paint_block, block, styles or TermStyles())
    return Band(block.height + _GAP, paint, stays_with_next)


def heading(text: str, width: float, size: int = _TITLE) -> Band:
    return band_of(paragraph(text, size, width, bold=True), stays_with_next=True)


@dataclass
class PrintedStep:
    """Takes a step's clicks in order. Each line keeps the numbers that it had when it came."""

    width: float
    with_answer: bool
    title: list[Band] = field(default_factory=list)
    words: list[Band] = field(default_factory=list)
    question: list[Band] = field(default_factory=list)
    _said: set[str] = field(default_factory=set)

    def _add_text(
        self,
        text: str,
        values: Mapping[str, float],
        colour_role: str = "ink",
        stays_with_next: bool = False,
    ) -> None:
        block = paragraph(text, _TEXT, self.width, values, colour_role)
        if block.items and text not in self._said:
            self.words.append(band_of(block, stays_with_next=stays_with_next))
        self._said.add(text)

    def take(
        self, progress: LessonProgress, values: Mapping[str, float], styles: TermStyles
    ) -> None:
        step = progress.step
        if progress.clicks == 0:
            self.title = [heading(f"{progress.place + 1}  {step.title}", self.width)]
            self._add_question(progress, values)
        if step.question and step.question.measure and progress.clicks and not self.with_answer:
            values = {}  # any of its numbers could be the answer, and is left to be worked out
        contents = contents_of(step, progress.clicks)
        click = step.script[progress.clicks - 1 : progress.clicks] if progress.clicks else []
        line = click[0].line if click and isinstance(click[0], Line) else ""
        if line or self.with_answer or not step.question or progress.clicks == 0:
            self._add_text(contents.text, values, stays_with_next=bool(line))
            self._add_mathematics(progress, contents.formula, line, values, styles)
        for point in contents.points:
            self._add_text(f"•  {point}", values)
        if progress.clicks == step.clicks:
            self._add_ending(progress, values)

    def _add_mathematics(
        self,
        progress: LessonProgress,
        formula: str,
        line: str,
        values: Mapping[str, float],
        styles: TermStyles,
    ) -> None:
        room = self.width - 2 * _TEXT
        lines = [each.line for each in progress.step.derivation]
        equations = Equations.fitting([formula, *lines], _FORMULA, room)
        for latex in ("" if formula in self._said else formula, line):
            if latex:
                block = equations.set(latex, values, room)
                indented = Block(tuple(block.moved(2 * _TEXT, 0)), self.width, block.height)
                self.words.append(band_of(indented, styles))
        self._said.add(formula)

    def _add_ending(self, progress: LessonProgress, values: Mapping[str, float]) -> None:
        step = progress.step
        self._add_text(step.watch and f"Watch: {step.watch}", values)
        if self.with_answer or not step.question:
            self._add_text(step.note, values, "accent")
        self._add_text(step.try_ and f"Try: {step.try_}", values, "muted")
        if self.with_answer and step.question:
            answer = paragraph(progress.answer, _TEXT, self.width, values, "accent", bold=True)
            self.question.append(band_of(answer))

    def _add_question(self, progress: LessonProgress, values: Mapping[str, float]) -> None:
        if question := progress.step.question:
            ask = paragraph(f"Question. {question.ask}", _TEXT, self.width, values, bold=True)
            choices = [
                paragraph(f"{letter_of(place)}   {text}", _TEXT, self.width, values)
                for place, text in enumerate(question.offered)
            ]
            blank = [] if choices or self.with_answer else ["Answer: ______________"]
            choices += [paragraph(text, _TEXT, self.width, colour_role="muted") for text in blank]
            whole = stacked([ask, *choices], _GAP / 2)
            self.question.append(band_of(whole, stays_with_next=self.with_answer))


def paint_rule(width: float, painter: QPainter) -> None:
    painter.fillRect(QRectF(0, _GAP, width, 1), theme.colour("border"))
