"""The form for a step's derivation."""

from gui.teaching.editor.fields import StepForm, TextField, latex_fault
from gui.teaching.editor.history import LessonHistory
from gui.widgets.controls import column, label
from gui.widgets.typeset_views import EquationView
from simulator.lessons.revising import reworded, text_of
from simulator.lessons.schema import LONGEST_IN_STEP, Line, Step

_MOST_PREVIEWED = 30
_HELP = (
    r"& lines up the rows. \mark{…} highlights, \cancel{…} strikes out, and "
    r"\val{weight a b} is a number from the model."
)


class DerivationForm(StepForm):
    def __init__(self, history: LessonHistory) -> None:
        super().__init__(history)
        self.lines = TextField("A line of LaTeX for each click", "E &= -w x_1 x_2", 7, "lines")
        self.lines.edited.connect(self._reword)
        self.typeset = EquationView(16)
        self._lines: list[Line] = []  # the blank ones too, so that one can be typed afresh
        self._earlier: list[Line] = []
        self.setLayout(column(self.lines, self.typeset, label(_HELP, "muted", wrap=True), None))

    def _reword(self, text: str) -> None:
        self._lines = reworded(self._lines, text.split("\n"), self._earlier)
        self._earlier = [
            *(line for line in self._earlier if line not in self._lines),
            *(line for line in self._lines if line != Line(line=line.line)),
        ]
        self.change(self.lines, derivation=[line for line in self._lines if line.line.strip()])
        self._show_typeset()

    def fill(self, step: Step) -> None:
        self._lines = list(step.derivation)
        self._earlier = list(step.derivation)
        self.lines.set_text("\n".join(map(text_of, step.derivation)))
        self._show_typeset()

    def _show_typeset(self) -> None:
        rows = [line.line for line in self._lines[:_MOST_PREVIEWED]]
        short = [row for row in rows if len(row) <= LONGEST_IN_STEP["formula"]]
        sound = [row for row in short if row.strip() and not latex_fault(row, "formula")]
        self.typeset.set_text(r" \\ ".join(sound))

    def clicks_to_show(self, step: Step) -> int:
        return len(step.script) - len(step.actions)
