"""Draws a joint table as a generative model, beside the posterior that a classifier needs."""

import numpy as np

from gui.experiments.basics.intervals import UnitLine
from gui.experiments.basics.joint_table import JointTableView, draws_so_far
from gui.experiments.basics.probability_tables import Wording, wording_for
from gui.experiments.host import Host
from gui.experiments.view import SideView
from gui.plots.state_bars import StateBars
from gui.widgets.formula import Line, Piece, latex, words
from gui.widgets.step_strip import StripStep
from simulator.arrays import Floats
from simulator.basics.tables import conditional
from simulator.experiments.basics.bayes import BayesExperiment, BayesSnapshot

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
_LABELS = ("x = 1", "x = 2", "y = 0", "y = 1")
_CELLS = ((0, 0), (0, 1), (1, 0), (1, 1))


def _posterior(joint: Floats, x: int, wording: Wording) -> Line:
    """Bayes' rule in numbers, for the class that is likelier given `x`."""
    y = int(joint[x].argmax())
    evidence = joint[x].sum()
    if not evidence:
        return [words(f"x = {x + 1} never occurs, so it has no posterior.")]
    prior = joint[:, y].sum()
    parts = (f"({wording(part)})" for part in (joint[x, y] / prior, prior))
    equation = f"P(y = {y} | x = {x + 1}) = {' × '.join(parts)} / ({wording(evidence)}) = "
    return [Piece(equation), Piece(wording(joint[x, y] / evidence), colour_role="accent")]


def _unit_lines(snapshot: BayesSnapshot) -> tuple[UnitLine, UnitLine, int, int]:
    """The prior and the likelihood as unit lines, and the x and y that the pair's draws hit."""
    joint = snapshot.joint
    draws = draws_so_far(snapshot)
    prior = UnitLine("y", "Prior P(y)", "clamped", _LABELS[2:], joint.sum(axis=0), draws[0])
    y = prior.hit(snapshot.draws[0])
    probabilities = np.asarray(conditional(joint, 1)[:, y])
    title = f"Likelihood P(x | y = {y})"
    likelihood = UnitLine("x", title, "free", _LABELS[:2], probabilities, draws[1])
    return prior, likelihood, likelihood.hit(snapshot.draws[1]), y


class BayesView(JointTableView[BayesSnapshot]):
    experiment = BayesExperiment
    titles = ("Generative: joint P(x, y)", "Likelihood P(x | y)", "Posterior P(y | x)")
    labels = _LABELS
    margins = ("evidence", "prior")
    conditional_names = ("likelihood", "posterior")

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        pairs = StateBars()
        self.side_views = {
            "pairs": SideView(
                "Generated pairs",
                pairs,
                lambda snapshot: self.show_counts(pairs, snapshot, snapshot.counts, _CELLS, "free"),
            ),
            "errors": SideView(
                "Distance from the table",
                self.errors,
                lambda snapshot: self.show_errors(snapshot, [("generated", "free")]),
            ),
        }

    def show_stage(self, snapshot: BayesSnapshot) -> None:
        prior, likelihood, x, y = _unit_lines(snapshot)
        self.intervals.show_lines([prior, likelihood])
        lit = [(), [(0, y), (1, y)], [(x, y)]][snapshot.drawn]
        self.show_tables(snapshot, (lit, lit, ()))

    def show_strip(self, snapshot: BayesSnapshot) -> None:
        _, _, x, y = _unit_lines(snapshot)
        story = (
            "The joint can make up pairs. The posterior alone, a discriminative model, cannot.",
            f"The class is y = {y}.",
            f"A new pair: x = {x + 1}, y = {y}.",
        )[snapshot.drawn]
        steps = [step._replace(current=k + 1 == snapshot.drawn) for k, step in enumerate(_STEPS)]
        self.steps.show_steps(steps, story)

    def show_formula(self, snapshot: BayesSnapshot) -> str:
        joint = snapshot.joint
        wording = wording_for(joint)
        self.lines.show_lines([_RULE, *(_posterior(joint, x, wording) for x in range(2))])
        return "Bayes' rule"
