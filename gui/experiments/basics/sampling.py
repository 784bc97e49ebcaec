"""Draws direct sampling beside Gibbs sampling, on a 2 × 2 table."""

import numpy as np

from gui.experiments.basics.intervals import UnitLine
from gui.experiments.basics.joint_table import JointTableView, draws_so_far
from gui.experiments.basics.probability_tables import Wording, wording_for
from gui.experiments.host import Host
from gui.experiments.view import SideView
from gui.plots.curve import Curve
from gui.plots.plot import Plot
from gui.plots.state_bars import StateBars
from gui.widgets.formula import Line, Piece, words
from gui.widgets.legend import Key
from gui.widgets.step_strip import StripStep
from simulator.arrays import Floats
from simulator.basics.tables import DIRECT_ORDER, conditional, in_direct_order
from simulator.experiments.basics.sampling import SamplingExperiment, SamplingSnapshot

_STEPS = (
    StripStep(
        "direct: draw (X, Y)", "clamped", "One uniform number picks a cell of the whole table."
    ),
    StripStep("Gibbs: X given Y", "free", "Only the conditional is needed, never the whole table."),
    StripStep("Gibbs: Y given the new X", "free", "Each draw uses the newest value of the other."),
)


def _derivation(joint: Floats, given: int, value: int, wording: Wording, lit: bool) -> Line:
    off, on = joint[:, value] if given else joint[value]
    asked = "YX"[given]
    known = "XY"[given]
    above = f"({wording(on)})" if "/" in wording(on) else wording(on)
    start = f"P({asked} = 1 | {known} = {value}) = {above} / ({wording(on)} + {wording(off)})"
    if not on + off:
        return [Piece(start), words(f"    undefined: {known} = {value} never occurs")]
    result = Piece(wording(on / (on + off)), colour_role="accent")
    return [Piece(start + " = "), result, Piece("    in use" if lit else "", "words", "free")]


def _unit_lines(snapshot: SamplingSnapshot) -> tuple[UnitLine, UnitLine, UnitLine]:
    """The lines that a sample's three draws fall on: direct, X given Y, and Y given the new X."""
    joint = snapshot.joint
    x, y = snapshot.chain_before
    draws = draws_so_far(snapshot)
    outcomes = [f"({a}, {b})" for a, b in DIRECT_ORDER]
    direct = UnitLine("direct", "Direct", "clamped", outcomes, in_direct_order(joint), draws[0])
    title = f"Gibbs: X, given Y = {y}"
    first = UnitLine(
        "X", title, "free", ("X = 1", "X = 0"), conditional(joint, 1)[::-1, y], draws[1]
    )
    if draws[1] is not None:
        x = 1 - first.hit(draws[1])
    title = f"Gibbs: Y, given X = {x}"
    second = UnitLine(
        "Y", title, "free", ("Y = 1", "Y = 0"), conditional(joint, 0)[x, ::-1], draws[2]
    )
    return direct, first, second


def _chain_state(snapshot: SamplingSnapshot) -> tuple[int, int]:
    """The Gibbs chain's (X, Y) after the draws made so far."""
    x, y = snapshot.chain_before
    _, x_given_y, y_given_x = _unit_lines(snapshot)
    if snapshot.drawn >= 2:
        x = 1 - x_given_y.hit(snapshot.draws[1])
    if snapshot.drawn == 3:
        y = 1 - y_given_x.hit(snapshot.draws[2])
    return x, y


class SamplingView(JointTableView[SamplingSnapshot]):
    experiment = SamplingExperiment
    titles = ("Joint P(X, Y)", "P(X | Y)", "P(Y | X)")
    labels = ("X = 0", "X = 1", "Y = 0", "Y = 1")
    margins = ("P(X)", "P(Y)")
    conditional_names = ("x-given-y", "y-given-x")

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        direct = StateBars()
        gibbs = StateBars()
        self._trace = Plot("sample", "X", True)
        self.side_views = {
            "direct": SideView(
                "Direct samples",
                direct,
                lambda snapshot: self.show_counts(
                    direct, snapshot, snapshot.direct, DIRECT_ORDER, "clamped"
                ),
            ),
            "gibbs": SideView(
                "Gibbs samples",
                gibbs,
                lambda snapshot: self.show_counts(
                    gibbs, snapshot, snapshot.gibbs, DIRECT_ORDER, "free"
                ),
            ),
            "errors": SideView(
                "Distance from the table",
                self.errors,
                lambda snapshot: self.show_errors(
                    snapshot, [("direct", "clamped"), ("Gibbs", "free")]
                ),
            ),
            "trace": SideView("X, sample by sample", self._trace, self._show_trace),
        }
        self._trace.axes.set_ticks("left", [(0, "0"), (1, "1"), (1.6, "0"), (2.6, "1")])

    def show_stage(self, snapshot: SamplingSnapshot) -> None:
        direct, x_given_y, y_given_x = _unit_lines(snapshot)
        self.intervals.show_lines([direct, x_given_y, y_given_x])
        x, y = _chain_state(snapshot)
        picked = [DIRECT_ORDER[direct.hit(snapshot.draws[0])]] if snapshot.drawn == 1 else []
        column = [(0, y), (1, y)] if snapshot.drawn == 2 else []
        row = [(x, 0), (x, 1)] if snapshot.drawn == 3 else []
        self.show_tables(snapshot, (picked + column + row, column, row))

    def show_strip(self, snapshot: SamplingSnapshot) -> None:
        joint = snapshot.joint
        x, y = _chain_state(snapshot)
        steps = [step._replace(current=k + 1 == snapshot.drawn) for k, step in enumerate(_STEPS)]
        story = f"The Gibbs chain is at ({x}, {y})."
        if np.count_nonzero(joint) == 2 and (joint.diagonal().all() or not joint.trace()):
            story += " It can never cross: that would take both variables changing at once."
        self.steps.show_steps(steps, story)

    def show_formula(self, snapshot: SamplingSnapshot) -> str:
        joint = snapshot.joint
        wording = wording_for(joint)
        x, y = _chain_state(snapshot)
        in_use = {2: (1, y), 3: (0, x)}.get(snapshot.drawn)
        cases = [(given, value) for given in (1, 0) for value in (1, 0)]
        lines = [_derivation(joint, *case, wording, case == in_use) for case in cases]
        self.lines.show_lines(lines)
        return "The conditionals, by Bayes' rule"

    def _show_trace(self, snapshot: SamplingSnapshot) -> None:
        done = snapshot.tick // 3
        recent = snapshot.recent[len(snapshot.recent) - min(done, len(snapshot.recent)) :]
        along = np.repeat(np.arange(done - len(recent), done + 1), 2)[1:-1]
        direct, gibbs = np.repeat(recent[:, [0, 2]], 2, axis=0).T
        curves = [
            Curve("direct", "clamped", along, 1.6 + direct, size=1.5, values=direct),
            Curve("Gibbs", "free", along, gibbs, size=1.5, values=gibbs),
        ]
        keys = [Key("direct", "clamped", "line"), Key("Gibbs", "free", "line")]
        self._trace.show_curves(curves, (max(0, done - 100), max(100, done)), (-0.3, 2.9), keys)
