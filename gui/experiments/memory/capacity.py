"""Draws the capacity experiment: recall against load."""

from collections.abc import Mapping

import numpy as np

from gui.experiments.host import Host
from gui.experiments.memory.full_sheets import ExcerptPlot
from gui.experiments.view import ExperimentView, SideView
from gui.plots.curve import Curve, error_bars
from gui.plots.plot import Plot
from gui.widgets.colour_maps import overlay_of
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.formula import FormulaView, Line, Piece, latex, words
from gui.widgets.numbers import number
from gui.widgets.picture_grid import PictureGrid
from gui.widgets.shaded_images import Pictures
from gui.widgets.step_strip import StripStep
from simulator.basics.shares import share_error
from simulator.boltzmann.hopfield import HEBB_CAPACITY
from simulator.boltzmann.one_step_error import gaussian_error
from simulator.deep.examples import guessed_shape
from simulator.experiments.memory.capacity import RECALLED, CapacityExperiment, CapacitySnapshot

_LOAD = latex(r"\alpha=P/N")
_MARGIN = latex(r"z_j\,x_j\approx 1+\text{crosstalk}")
_SELF_MARGIN = latex(r"z_j\,x_j\approx 1+\alpha+\text{crosstalk}")
_SPARSE_INPUT = latex(r"z_j=\Sigma_i\,w_{ji}\,s_i-\theta")
_SPARSE_WEIGHT = latex(r"w_{ji}=\Sigma\,(s_j-\rho)(s_i-\rho)")
_EDGES = np.linspace(-1, 3, 41)


def _lines(snapshot: CapacitySnapshot) -> list[Line]:
    parameters = snapshot.parameters
    size = parameters.neurons
    own = parameters.has_self_weights
    hebb = parameters.storage == "hebb"
    margin = [
        _SELF_MARGIN if own and hebb else _MARGIN,
        words("    the others add noise, of variance α under Hebb's rule"),
    ]
    if parameters.is_sparse:
        margin = [_SPARSE_INPUT, words("    with 0/1 states, and  "), _SPARSE_WEIGHT]
    if (trial := snapshot.trial) is None:
        return [[_LOAD, words("    patterns for each neuron")], margin]
    load = trial.count / size
    share_of_ties = 0 if parameters.ties == "keep" else 0.5
    tied = trial.margins == 0
    if parameters.ties in ("plus", "minus"):
        tied &= trial.stored.ravel() != (parameters.ties == "plus")
        share_of_ties = 1
    unstable = (trial.margins < 0).mean() + share_of_ties * tied.mean()
    expected = f";  Hebb's theory says {gaussian_error(load, own):.2%}" if hebb else ""
    return [
        [_LOAD, Piece(f" = {trial.count} / {size} = "), Piece(number(load), colour_role="accent")],
        margin,
        [
            words("Bits that flip at once:  "),
            Piece(f"{unstable:.2%}", colour_role="heat"),
            words(expected),
        ],
        [words("Final overlaps:  "), Piece(",  ".join(number(m, 3) for m in snapshot.overlaps))],
    ]


class CapacityView(ExperimentView[CapacitySnapshot]):
    experiment = CapacityExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.stage = self.chart = Plot("load α: patterns for each neuron", "recall")
        self.formula = self.lines = FormulaView()
        self._margins = ExcerptPlot("input × stored bit", "density", self._margin_rows)
        self._pictures = PictureGrid()
        self.side_views = {
            "margins": SideView("Signal and crosstalk", self._margins, self._show_margins),
            "example": SideView("One recall", self._pictures, self._show_example),
        }

    def automatic_values(self, snapshot: CapacitySnapshot) -> Mapping[str, float]:
        parameters = snapshot.parameters
        activity = parameters.random_activity
        threshold = parameters.threshold_at(activity, parameters.neurons)
        return {"load": parameters.heaviest, "activity": activity, "threshold": threshold}

    def _margin_rows(self) -> Sheet:
        """Each bit's own margin, some of which may lie beyond the histogram's ends."""
        trial = self.snapshot.trial
        return [["one bit", margin, ""] for margin in trial.margins.tolist()] if trial else []

    def show_stage(self, snapshot: CapacitySnapshot) -> None:
        tried = snapshot.tally[:, 0] > 0
        loads = snapshot.loads[tried]
        recall = snapshot.recall[tried]
        errors = [share_error(recalled, count) for count, recalled in snapshot.tally[tried, :2]]
        lowest = -1 if snapshot.probes[:, 1].min(initial=0) < -0.05 else 0
        limit = [HEBB_CAPACITY] * 2
        curves = [
            Curve(
                "final overlap",
                "muted",
                snapshot.probes[:, 0],
                snapshot.probes[:, 1],
                "dot",
                6,
                0.35,
            ),
            Curve(f"share recalled (overlap ≥ {RECALLED})", "accent", loads, recall, size=3),
            error_bars("accent", loads, recall, np.array(errors)),
            Curve("", "accent", loads, recall, "dot", 9),
            Curve(f"Hebb's limit, {HEBB_CAPACITY}", "heat", limit, [-1, 2], "dashed"),
        ]
        self.chart.show_curves(curves, (0, 1.03 * snapshot.loads[-1]), (lowest - 0.05, 1.05))

    def show_strip(self, snapshot: CapacitySnapshot) -> None:
        trial = snapshot.trial
        recalled = bool(trial and (snapshot.overlaps >= RECALLED).all())
        steps = [
            StripStep("all recalled", "clamped", "Each probe stayed near its pattern.", recalled),
            StripStep(
                "some lost", "heat", "Crosstalk set off an avalanche.", bool(trial) and not recalled
            ),
        ]
        story = "Each step stores fresh random patterns, and lets a few of them settle."
        aside = ""
        if trial:
            story = f"{trial.count} random patterns in {snapshot.parameters.neurons} neurons."
        if snapshot.breakdown:
            aside = f"half lost at α = {snapshot.breakdown:.3f}"
        self.steps.show_steps(steps, story, aside, in_turn=False)

    def show_formula(self, snapshot: CapacitySnapshot) -> str:
        self.lines.show_lines(_lines(snapshot))
        return "Why memories crowd each other out"

    def _show_margins(self, snapshot: CapacitySnapshot) -> None:
        scale = ", in Nρ(1 − ρ)/2" if snapshot.parameters.is_sparse else ""
        self._margins.axes.set_label("bottom", f"input × stored bit{scale}")
        if snapshot.trial is None:
            self._margins.set_message("Play, or step, to build the first net.")
            return
        margins = snapshot.trial.margins
        heights = np.histogram(margins, _EDGES)[0] / len(margins) / np.diff(_EDGES)
        x, y = np.repeat(_EDGES, 2)[1:-1], np.repeat(heights, 2)
        curves = [
            Curve("the bit holds", "accent", x[19:], np.append(0, y[20:]), "bar"),
            Curve("it flips", "heat", x[:20], y[:20], "bar"),
            Curve("", "heat", [0, 0], [0, 20], "dashed", 1.5),
        ]
        self._margins.show_curves(curves, (-1, 3), (0, max(2, np.ceil(heights.max()))))

    def _show_example(self, snapshot: CapacitySnapshot) -> None:
        if (trial := snapshot.trial) is None:
            self._pictures.set_message("A stored pattern will appear here, beside its recall.")
            return
        pair = np.array([trial.stored[0], trial.ends[0]])
        wrong = pair != pair[0]
        pictures = Pictures(
            pair.astype(float), guessed_shape(pair.shape[1]), overlay=overlay_of(wrong, "heat")
        )
        captions = ["stored", f"{wrong.sum()} bits wrong"]
        self._pictures.name_of = captions.__getitem__
        self._pictures.show_pictures(pictures, "Wrong bits are red", captions)
