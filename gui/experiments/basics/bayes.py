"""Draws a joint table as a generative model, beside the posterior that a classifier needs."""

import numpy as np

from gui.experiments.basics.intervals import UnitLine
from gui.experiments.basics.table_exhibit import TableExhibit
from gui.experiments.basics.tables import Wording
from gui.plots.state_bars import StateBars
from gui.tabs.exhibits import ExhibitTab
from gui.tabs.workspace import SideView
from gui.widgets.formula import Line, Piece, latex, words
from gui.widgets.step_strip import StripStep
from simulator.arrays import Floats
from simulator.basics.tables import conditional
from simulator.experiments.basics.tables import BayesSnapshot

_STEPS = (
    StripStep("draw a class y from the prior", "clamped", "The prior P(y) is a column's sum."),
    StripStep(
        "draw x from its likelihood", "free", "The likelihood P(x | y) is a column, rescaled."
    ),
)
_RULE = [
    latex(r"P(y\,|\,x)=P(x\,|\,y)\,P(y)\,/\,P(x)"),
    words("    likelihood × prior / evidence"),
]
_CELLS = ((0, 0), (0, 1), (1, 0), (1, 1))


def _posterior(joint: Floats, x: int, worded: Wording) -> Line:
    """Of the likelier class."""
    y = int(joint[x].argmax())
    evidence = joint[x].sum()
    if not evidence:
        return [words(f"x = {x + 1} never occurs, so it has no posterior.")]
    prior = joint[:, y].sum()
    parts = (f"({worded(part)})" for part in (joint[x, y] / prior, prior))
    sum_ = f"P(y = {y} | x = {x + 1}) = {' × '.join(parts)} / ({worded(evidence)}) = "
    return [Piece(sum_), Piece(worded(joint[x, y] / evidence), colour_role="accent")]


class BayesExhibit(TableExhibit[BayesSnapshot]):
    grains = ("draw", "pair")
    titles = ("Generative: joint P(x, y)", "Likelihood P(x | y)", "Posterior P(y | x)")
    labels = ("x = 1", "x = 2", "y = 0", "y = 1")
    margins = ("evidence", "prior")

    def __init__(self, tab: ExhibitTab) -> None:
        super().__init__(tab)
        pairs = StateBars()
        self.views = {
            "pairs": SideView(
                "Generated pairs",
                pairs,
                lambda now: self.show_counts(pairs, now, now.counts, _CELLS, "free"),
            ),
            "errors": SideView(
                "Distance from the table",
                self.errors,
                lambda now: self.show_errors(now, [("generated", "free")]),
            ),
        }

    def show(self, snapshot: BayesSnapshot) -> None:
        joint = snapshot.joint
        drawn = snapshot.drawn
        draws = [float(draw) if k < drawn else None for k, draw in enumerate(snapshot.draws)]
        prior = UnitLine("Prior P(y)", "clamped", self.labels[2:], joint.sum(axis=0), draws[0])
        y = prior.hit(snapshot.draws[0])
        probabilities = np.asarray(conditional(joint, 1)[:, y])
        given = UnitLine(
            f"Likelihood P(x | y = {y})", "free", self.labels[:2], probabilities, draws[1]
        )
        x = given.hit(snapshot.draws[1])
        self.intervals.show_lines([prior, given])
        lit = [(), [(0, y), (1, y)], [(x, y)]][drawn]
        worded = self.show_tables(snapshot, (lit, lit, ()))
        self.lines.show_lines([_RULE, *(_posterior(joint, x, worded) for x in range(2))])
        self.tab.formula.title.setText("Bayes' rule")
        story = (
            "The joint can make up pairs. The posterior alone, a discriminative model, cannot.",
            f"The class is y = {y}.",
            f"A new pair: x = {x + 1}, y = {y}.",
        )[drawn]
        steps = [step._replace(current=k + 1 == drawn) for k, step in enumerate(_STEPS)]
        self.tab.steps.show_steps(steps, story)
