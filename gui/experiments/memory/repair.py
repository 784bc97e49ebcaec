"""Draws the repair of a damaged picture, and lets the user damage it."""

from functools import partial

import numpy as np

from gui import theme
from gui.experiments.host import Host
from gui.experiments.memory.full_sheets import ExcerptGrid
from gui.experiments.memory.pattern_canvas import LabelledPicture, PatternCanvas
from gui.experiments.view import ExperimentView, SideView
from gui.plots.curve import Curve
from gui.plots.plot import Plot, epoch_range
from gui.widgets.colour_maps import overlay_of
from gui.widgets.controls import ActionButton, MenuButton, action
from gui.widgets.formula import FormulaView, Line, Piece, latex, words
from gui.widgets.legend import Key
from gui.widgets.mode_buttons import ModeButtons
from gui.widgets.numbers import number, round_up
from gui.widgets.shaded_images import Pictures, own_scales
from gui.widgets.step_strip import StripStep
from simulator.arrays import Array
from simulator.core.events import Event
from simulator.deep.completion import COOLING, STEPS
from simulator.experiments.memory.repair import RepairExperiment
from simulator.experiments.memory.repair_state import (
    Brush,
    RepairSnapshot,
    ShowPicture,
    Tool,
    TrainAgain,
)

_STEPS = {
    "train": StripStep("train", "accent", "Persistent contrastive divergence, on whole pictures."),
    "clamp": StripStep("clamp what is known", "clamped", "Noisy pixels are evidence instead."),
    "anneal": StripStep("anneal", "heat", "The hidden units cool from T = 2 to 1."),
    "average": StripStep("average", "free", "The mean over all chains is the best guess."),
}
_TOOLS = {
    "erase": ("E", "Drag over the damaged picture to make pixels unknown"),
    "scribble": ("S", "Cover pixels with ink, which makes them unknown"),
    "draw": ("D", "Add ink that the machine takes as true; the right button rubs it out"),
}
_MOST_IN_HALL = 12  # completions
_UP = latex(r"P(h_j=1)=\sigma((b_j+\Sigma_i\,w_{ij}\,v_i)\,/\,T)")
_DOWN = latex(r"P(v_i=1)=\sigma(a_i+\Sigma_j\,w_{ij}\,h_j+e_i)")


def _lines(snapshot: RepairSnapshot) -> list[Line]:
    noise = snapshot.parameters.noise
    repair = snapshot.repair
    unknown = snapshot.cue.unknown
    evidence: Line = [
        latex(r"e_i=\text{±}\infty"),
        words(
            f"  clamps the {(~unknown).sum()} known pixels; it is 0 for the other {unknown.sum()}"
        ),
    ]
    if noise:
        weight = number(float(np.abs(repair.evidence[0]).max()))
        evidence = [
            latex(r"e_i=\text{±}\ln((1-p)/p)"),
            Piece(f" = ±ln({number(1 - noise)} / {number(noise)}) = "),
            Piece(f"±{weight}", colour_role="accent"),
            words("  for a seen pixel"),
        ]
    return [
        [_UP, words("    now at  "), Piece(f"T = {repair.temperature:.2f}", colour_role="heat")],
        [_DOWN, words("    with evidence from the picture:")],
        evidence,
    ]


def _story(snapshot: RepairSnapshot) -> tuple[str, str]:
    repair = snapshot.repair
    data = snapshot.data
    if plan := snapshot.plan:
        done = f"{plan.active.progress:.0%} done" if snapshot.tick else "press Space"
        return "train", f"Learning from {len(data.train):,} pictures: {done}."
    if repair.step == 0:
        return "clamp", f"Ready: {repair.chains} chains start from what can be seen."
    if repair.step <= COOLING:
        return "anneal", f"Cooling: Gibbs step {repair.step} of {COOLING}."
    return "average", f"The mean of {repair.measured:,} steps of {repair.chains} chains."


class RepairView(ExperimentView[RepairSnapshot]):
    experiment = RepairExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.stage = self.canvas = PatternCanvas("The damaged picture and its repair", 0.34)
        self._outcome = PatternCanvas("The damaged picture, its repair and the original")
        self.parts = {"repair": self._outcome}
        for canvas in (self.canvas, self._outcome):
            canvas.brushed.connect(partial(self._paint, canvas))
            canvas.lifted.connect(self.host.play)
        self.formula = self.lines = FormulaView()
        self._others = ExcerptGrid(76)
        self._filters = ExcerptGrid(48)
        self._errors = Plot("Gibbs step", "wrong pixels", counted=True)
        self.side_views = {
            "completions": SideView("Several completions", self._others, self._show_others),
            "errors": SideView("Errors", self._errors, self._show_errors),
            "filters": SideView("What the hidden units like", self._filters, self._show_filters),
        }
        self.brushes = ModeButtons(_TOOLS, self._choose_tool)
        self._choose_tool("erase")
        self.next = action(
            self.stage, "Next &picture", self._show_next, "P", "Another held-out picture"
        )
        self.blank = action(
            self.stage, "&Blank page", self._show_blank, "C", "A blank page, to draw on"
        )
        retrain = action(self.stage, "&Train again", lambda: self._run(TrainAgain()))
        own = action(self.stage, "Train on my images…", lambda: self.host.ask_for_file("repair"))
        self.actions = [*self.brushes.shortcuts, self.next, self.blank, retrain, own]
        training = MenuButton(
            self.stage, "Train", "Train again, or on your images", "school-outline", False
        )
        training.menu().addActions([retrain, own])
        self.tools = [
            self.brushes,
            ActionButton(self.next, "image-refresh-outline", "Next"),
            ActionButton(self.blank, "file-outline"),
            training,
        ]

    def _choose_tool(self, tool: Tool) -> None:
        self._tool = tool
        self.canvas.wide_brush = self._outcome.wide_brush = tool == "erase"
        self.brushes.show_mode(tool)

    def _paint(self, canvas: PatternCanvas, _picture: int, pixels: tuple[int, ...]) -> None:
        self.host.send(Brush(pixels, "rub" if canvas.right_button else self._tool))

    def _run(self, event: Event) -> None:
        self.host.send(event)
        self.host.play()

    def _show_next(self) -> None:
        self._show_picture((self.snapshot.index or 0) + 1)
        self.host.play()

    def _show_blank(self) -> None:
        self._choose_tool("draw")
        self.host.pause()
        self._show_picture(None)

    def _show_picture(self, index: int | None) -> None:
        if self.snapshot.index is None:  # the page holds a drawing, not just damage to a picture
            self.host.send_replacement(ShowPicture(index))
        else:
            self.host.send(ShowPicture(index))

    def show_stage(self, snapshot: RepairSnapshot) -> None:
        cue = snapshot.cue
        repair = snapshot.repair
        shape = snapshot.data.train.shape
        mean = repair.means[0]
        known = cue.original is not None

        def guess(title: str, values: Array) -> LabelledPicture:
            caption = f"{snapshot.wrong(values)} pixels wrong" if known else ""
            return LabelledPicture(title, Pictures(values[None], shape), caption)

        hidden = overlay_of(cue.unknown & ~cue.seen, "accent", 0.3)
        hidden |= overlay_of(cue.unknown & cue.seen, "heat")
        seen = Pictures(cue.seen[None].astype(float), shape, overlay=hidden[None])
        large = [
            LabelledPicture("Damaged", seen, theme.hint(f"Drag to {self._tool}"), paintable=True),
            guess("Live sample", repair.visible[0].astype(float)),
            guess("Running mean", mean),
        ]
        small = [guess("Plain guess", snapshot.plain_guess)]
        keys = [Key("unknown", "accent", "outline"), Key("scribbled", "heat", "bar")]
        if cue.original is not None:
            error = Pictures((mean - cue.original)[None], shape, np.ones(1))
            source = "held out" if snapshot.data.test else "seen in training"
            small.insert(
                0, LabelledPicture("Original", Pictures(cue.original[None] * 1.0, shape), source)
            )
            small.append(LabelledPicture("Error", error, "mean − original"))
            keys += [Key("too much ink", "positive", "bar"), Key("too little", "negative", "bar")]
        # Until the run, the mean is only the plain guess; and the original would give it away.
        outcome = [
            large[0],
            LabelledPicture("Repaired", large[-1].picture, waiting=not repair.step),
        ]
        if known:
            outcome.append(
                small[0]._replace(caption="", follows=False, waiting=repair.step < STEPS)
            )
        self._outcome.show_frames(outcome, (), ())
        if theme.look.hall:
            self.canvas.show_frames(outcome, (), ())
        else:
            self.canvas.show_frames(large, small, keys)

    def show_strip(self, snapshot: RepairSnapshot) -> None:
        current, story = _story(snapshot)
        steps = {name: step._replace(current=name == current) for name, step in _STEPS.items()}
        if snapshot.parameters.noise:
            steps["clamp"] = steps["clamp"]._replace(name="weigh the evidence")
        self.steps.show_steps(list(steps.values()), story)

    def show_formula(self, snapshot: RepairSnapshot) -> str:
        self.lines.show_lines(_lines(snapshot))
        return "One Gibbs step: up, then down"

    def _show_others(self, snapshot: RepairSnapshot) -> None:
        shape = snapshot.data.train.shape
        count = _MOST_IN_HALL if theme.look.hall else self._others.capacity(shape)
        probabilities = snapshot.repair.probabilities[:count]
        self._others.everything = snapshot.repair.probabilities
        self._others.name_of = lambda chain: f"Chain {chain + 1}"
        remark = "" if theme.look.hall else "P(v | h) in separate chains"
        self._others.show_pictures(Pictures(probabilities, shape), remark)

    def _show_filters(self, snapshot: RepairSnapshot) -> None:
        shape = snapshot.data.train.shape
        filters = snapshot.rbm.weights.T[: self._filters.capacity(shape)]
        self._filters.everything = snapshot.rbm.weights.T
        self._filters.name_of = lambda unit: f"Hidden unit {unit + 1}"
        remark = f"{len(filters)} of {snapshot.rbm.hidden} units' weights"
        self._filters.show_pictures(own_scales(filters, shape), remark)

    def _show_errors(self, snapshot: RepairSnapshot) -> None:
        if snapshot.cue.original is None:
            self._errors.set_message("Your own drawing has no original to compare with.")
            return
        steps, sample, mean = snapshot.errors.rows.reshape(-1, 3).T
        span = epoch_range(snapshot.repair.step, STEPS, STEPS)
        plain = snapshot.wrong(snapshot.plain_guess)
        curves = [
            Curve("sample", "faint", steps, sample, size=1.3),
            Curve("mean", theme.category(0), steps, mean, size=2.5),
            Curve("plain guess, no machine", "heat", span, [plain] * 2, "dashed"),
        ]
        self._errors.show_curves(curves, span, (0, round_up(max(10, 1.6 * plain, *mean[-1:]))))
