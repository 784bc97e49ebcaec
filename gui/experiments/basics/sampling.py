"""Draws direct sampling beside Gibbs sampling, on a 2 × 2 table."""

import numpy as np

from gui.experiments.basics.intervals import UnitLine
from gui.experiments.basics.table_exhibit import TableExhibit
from gui.experiments.basics.tables import Wording
from gui.plots.curve import Curve
from gui.plots.plot import Plot
from gui.plots.state_bars import StateBars
from gui.tabs.exhibits import ExhibitTab
from gui.tabs.workspace import SideView
from gui.widgets.formula import Line, Piece, words
from gui.widgets.legend import Key
from gui.widgets.step_strip import StripStep
from simulator.arrays import Floats
from simulator.basics.tables import DIRECT_ORDER, conditional, in_direct_order
from simulator.experiments.basics.tables import SamplingSnapshot

_STEPS = (
    StripStep(
        "direct: draw (X, Y)", "clamped", "One uniform number picks a cell of the whole table."
    ),
    StripStep("Gibbs: X given Y", "free", "Only the conditional is needed, never the whole table."),
    StripStep("Gibbs: Y given the new X", "free", "Each draw uses the newest value of the other."),
)


def _derivation(joint: Floats, given: int, value: int, worded: Wording, lit: bool) -> Line:
    off, on = joint[:, value] if given else joint[value]
    asked = "YX"[given]
    known = "XY"[given]
    above = f"({worded(on)})" if "/" in worded(on) else worded(on)
    start = f"P({asked} = 1 | {known} = {value}) = {above} / ({worded(on)} + {worded(off)})"
    if not on + off:
        return [Piece(start), words(f"    undefined: {known} = {value} never occurs")]
    result = Piece(worded(on / (on + off)), colour_role="accent")
    return [Piece(start + " = "), result, Piece("    in use" * lit, "words", "free")]


class SamplingExhibit(TableExhibit[SamplingSnapshot]):
    grains = ("draw", "sample")
    titles = ("Joint P(X, Y)", "P(X | Y)", "P(Y | X)")
    labels = ("X = 0", "X = 1", "Y = 0", "Y = 1")
    margins = ("P(X)", "P(Y)")

    def __init__(self, tab: ExhibitTab) -> None:
        super().__init__(tab)
        direct = StateBars()
        gibbs = StateBars()
        self._trace = Plot("sample", "X", True)
        self.views = {
            "direct": SideView(
                "Direct samples",
                direct,
                lambda now: self.show_counts(direct, now, now.direct, DIRECT_ORDER, "clamped"),
            ),
            "gibbs": SideView(
                "Gibbs samples",
                gibbs,
                lambda now: self.show_counts(gibbs, now, now.gibbs, DIRECT_ORDER, "free"),
            ),
            "errors": SideView(
                "Distance from the table",
                self.errors,
                lambda now: self.show_errors(now, [("direct", "clamped"), ("Gibbs", "free")]),
            ),
            "trace": SideView("X, sample by sample", self._trace, self._show_trace),
        }
        self._trace.axes.set_ticks("left", [(0, "0"), (1, "1"), (1.6, "0"), (2.6, "1")])

    def show(self, snapshot: SamplingSnapshot) -> None:
        joint = snapshot.joint
        drawn = snapshot.drawn
        (x, y) = snapshot.chain_before
        draws = [float(draw) if k < drawn else None for k, draw in enumerate(snapshot.draws)]
        outcomes = [f"({a}, {b})" for a, b in DIRECT_ORDER]
        direct = UnitLine("Direct", "clamped", outcomes, in_direct_order(joint), draws[0])
        probabilities = conditional(joint, 1)[::-1, y]
        first = UnitLine(
            f"Gibbs: X, given Y = {y}", "free", ("X = 1", "X = 0"), probabilities, draws[1]
        )
        new_x = x if draws[1] is None else 1 - first.hit(draws[1])
        probabilities = conditional(joint, 0)[new_x, ::-1]
        title = f"Gibbs: Y, given X = {new_x}"
        second = UnitLine(title, "free", ("Y = 1", "Y = 0"), probabilities, draws[2])
        new_y = y if draws[2] is None else 1 - second.hit(draws[2])
        self.intervals.show_lines([direct, first, second])
        column, row = [(0, y), (1, y)] * (drawn == 2), [(new_x, 0), (new_x, 1)] * (drawn == 3)
        picked = [DIRECT_ORDER[direct.hit(snapshot.draws[0])]] * (drawn == 1)
        worded = self.show_tables(snapshot, (picked + column + row, column, row))
        in_use = {2: (1, y), 3: (0, new_x)}.get(drawn)
        cases = [(given, value) for given in (1, 0) for value in (1, 0)]
        self.lines.show_lines([_derivation(joint, *case, worded, case == in_use) for case in cases])
        self.tab.formula.title.setText("The conditionals, by Bayes' rule")
        steps = [step._replace(current=k + 1 == drawn) for k, step in enumerate(_STEPS)]
        story = f"The Gibbs chain is at ({new_x}, {new_y})."
        if np.count_nonzero(joint) == 2 and (joint.diagonal().all() or not joint.trace()):
            story += " It can never cross: that would take both variables changing at once."
        self.tab.steps.show_steps(steps, story)

    def _show_trace(self, snapshot: SamplingSnapshot) -> None:
        done = snapshot.tick // 3
        recent = snapshot.recent[len(snapshot.recent) - min(done, len(snapshot.recent)) :]
        along = np.repeat(np.arange(done - len(recent), done + 1), 2)[1:-1]
        curves = [
            Curve("", "clamped", along, 1.6 + np.repeat(recent[:, 0], 2), size=1.5),
            Curve("", "free", along, np.repeat(recent[:, 2], 2), size=1.5),
        ]
        keys = [Key("direct", "clamped", "line"), Key("Gibbs", "free", "line")]
        self._trace.show_curves(curves, (max(0, done - 100), max(100, done)), (-0.3, 2.9), keys)
