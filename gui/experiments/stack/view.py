"""Puts the stack's views together, and picks those that suit what it is doing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.experiments.host import Host, Pace
from gui.experiments.speed_per_mode import ModePaces
from gui.experiments.stack import curves, galleries
from gui.experiments.stack.batch_view import BatchView, CorrelationsView
from gui.experiments.stack.confusion_matrix import ConfusionMatrix
from gui.experiments.stack.data_menu import DataButton
from gui.experiments.stack.dbn_and_dbm import ComparisonView
from gui.experiments.stack.formulas import formula_for
from gui.experiments.stack.hidden_activity import HiddenActivity
from gui.experiments.stack.layer_diagram import LayerDiagram, StackEditor
from gui.experiments.stack.likelihood import LikelihoodPlot
from gui.experiments.stack.narration import strip_for
from gui.experiments.stack.round_trip_view import RoundTripView
from gui.experiments.stack.unit_selection import UnitSelection
from gui.experiments.view import ExperimentView, SideView
from gui.widgets.controls import ActionButton, action, row
from gui.widgets.formula import FormulaView
from gui.widgets.mode_buttons import ModeButtons
from gui.widgets.notice_bar import Notice
from gui.widgets.time_left import TimeLeft
from simulator.arrays import Singles
from simulator.deep.examples import Dataset
from simulator.experiments.stack.events import LearnOn, SetData, SetPicture, SetStackMode
from simulator.experiments.stack.experiment import StackExperiment
from simulator.experiments.stack.monitors import watched
from simulator.experiments.stack.snapshot import StackMode, StackSnapshot
from simulator.runs.results import LikelihoodCurve
from simulator.runs.scenes import Scene

_MODES = {
    "train": ("T", "Go on training."),
    "draw": ("W", "Draw a picture, and watch it go up the stack and come back down."),
    "dream": ("D", "Let the top RBM run free, and see what comes down."),
}
_PACES = {"train": Pace("batch", float("inf")), "draw": Pace("pass", 5), "dream": Pace("pass", 100)}
_LAYER_PANELS = (
    *("filters", "reconstructions", "fantasies", "activity", "correlations"),
    *("histogram", "energy", "error", "likelihood"),
)
_CLASSIFIER_PANELS = ("accuracy", "confusion", "misread", "gradients", "filters")


class _WorkLayout(NamedTuple):
    """What is on stage during one kind of work, and what the side panels offer and start with."""

    stage: str
    offered: tuple[str, ...]
    panels: tuple[str, ...]


_LAYOUTS = {
    "layers": _WorkLayout("filters", _LAYER_PANELS, ("reconstructions", "fantasies", "error")),
    "joined": _WorkLayout(
        "filters", (*_LAYER_PANELS, "accuracy"), ("reconstructions", "fantasies", "accuracy")
    ),
    "tune": _WorkLayout("misread", _CLASSIFIER_PANELS, ("accuracy", "confusion")),
    "race": _WorkLayout("gradients", _CLASSIFIER_PANELS, ("accuracy", "filters")),
    "features": _WorkLayout("accuracy", _CLASSIFIER_PANELS, ("confusion", "filters")),
    "machine": _WorkLayout(
        "comparison",
        ("mean-field", "filters", "fantasies", "histogram", "error"),
        ("mean-field", "filters"),
    ),
    "draw": _WorkLayout("journey", _LAYER_PANELS, ("filters", "reconstructions")),
    "dream": _WorkLayout("dreams", _LAYER_PANELS, ("filters", "reconstructions")),
}


def _work_of(snapshot: StackSnapshot) -> str:
    """What the stack is doing, as a key of `_LAYOUTS`."""
    if snapshot.mode != "train":
        return snapshot.mode
    if snapshot.stack.joined:
        return "joined"
    parameters = snapshot.parameters
    return "layers" if snapshot.active.place < len(parameters.sizes) else parameters.then


class StackView(ExperimentView[StackSnapshot]):
    experiment = StackExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.selection = UnitSelection()
        self._shared: UnitSelection | None = None  # with the original, if this draws a twin
        self._time_left = TimeLeft()
        self.formula = self.lines = FormulaView()
        self._build_stage()
        self._build_views()
        self._build_tools()
        sides = (side.widget for side in self.side_views.values())
        for view in (*self.on_stage.values(), *self.parts.values(), *sides):
            self._connect(view)
        self._work = ""
        self._next_example = 0
        self._followed: object = None
        self._panels: dict[str, tuple[str, ...]] = {}  # as last seen, for each kind of work
        self._paces = ModePaces(host, "train", _PACES)

    def _build_stage(self) -> None:
        self.editor = StackEditor(self.selection, self.host.send)
        self.round_trip = RoundTripView()
        self.on_stage: dict[str, Any] = {
            "filters": galleries.Filters(self.selection),
            "passes": BatchView(self.selection),
            "misread": galleries.Misclassified(),
            "gradients": curves.LayerGradientPlot(),
            "accuracy": curves.AccuracyPlot(),
            "comparison": ComparisonView(),
            "journey": self.round_trip,
            "dreams": galleries.DreamGrid(),
        }
        self._pages = QStackedWidget()
        self.stage = QWidget()
        for view in self.on_stage.values():
            self._pages.addWidget(view)
        self.stage.setLayout(row(self.editor, self._pages, gap=12))
        self._excerpts: dict[str, LayerDiagram | BatchView] = {
            "layers": LayerDiagram(self.selection),
            "chain": BatchView(self.selection, shown_rows=[0]),
            "update": BatchView(self.selection, shown_rows=[1]),
        }
        self.parts = dict(self._excerpts)
        self.editor.diagram.layer_clicked.connect(self._choose_layer)
        self.round_trip.drawn.connect(self._send_picture)

    def _build_views(self) -> None:
        selection = self.selection
        self.likelihood = LikelihoodPlot(selection)
        widgets: dict[str, tuple[str, Any]] = {
            "filters": ("Filters", galleries.Filters(selection)),
            "reconstructions": ("Reconstructions", galleries.Reconstructions(selection)),
            "fantasies": ("Fantasy chains", galleries.Fantasies(selection)),
            "activity": ("Hidden activity", HiddenActivity(selection)),
            "correlations": ("ρ⁺ and ρ⁻ of the chosen unit", CorrelationsView(selection)),
            "histogram": ("Weight histogram", curves.WeightHistogram(selection)),
            "energy": ("Free energy", curves.FreeEnergyPlot(selection)),
            "error": ("Reconstruction error", curves.ErrorPlot(selection)),
            "likelihood": ("Log-likelihood", self.likelihood),
            "accuracy": ("Accuracy", curves.AccuracyPlot()),
            "confusion": ("Confusion matrix", ConfusionMatrix()),
            "misread": ("Misread examples", galleries.Misclassified()),
            "gradients": ("Gradient by layer", curves.LayerGradientPlot()),
            "mean-field": ("Mean field settling", curves.MeanFieldPlot()),
        }
        self.side_views = {
            name: SideView(title, view, view.show_snapshot)
            for name, (title, view) in widgets.items()
        }

    def _build_tools(self) -> None:
        editor = self.editor
        self.modes = ModeButtons(_MODES, self.set_mode)
        self.data = DataButton(self.stage, self._take_data, self._ask_for_file)
        clear = action(self.stage, "&Clear the pad", self._clear_pad, "C")
        example = action(
            self.stage, "Next &example", self._send_example, "E", "Send up another example"
        )
        self.pad_buttons = (
            ActionButton(clear, "eraser", "Clear"),
            ActionButton(example, "image-outline", "Example"),
        )
        self.tools = [*self.pad_buttons, self.modes, self.data]
        self.actions = [
            *self.modes.shortcuts,
            *(editor.add, editor.remove, editor.retrain, clear, example),
            action(self.stage, "Layer a&bove", partial(self._shift_layer, 1), "Ctrl+Up"),
            action(self.stage, "Layer be&low", partial(self._shift_layer, -1), "Ctrl+Down"),
            action(self.stage, "&Next hidden unit", partial(self._shift_unit, 1), "U"),
            action(self.stage, "&Previous hidden unit", partial(self._shift_unit, -1), "Shift+U"),
        ]

    def _connect(self, view: QWidget) -> None:
        slots: dict[str, Callable[..., None]] = {
            "unit_chosen": partial(self._choose_cell, True),
            "cell_clicked": self._choose_cell,
            "layer_clicked": self._choose_layer,
        }
        for name, slot in slots.items():
            if signal := getattr(view, name, None):
                signal.connect(slot)

    @property
    def busy(self) -> bool:
        return self.likelihood.busy or self.data.download is not None

    def _choose_layer(self, layer: int) -> None:
        self.selection.layer = layer
        self.selection.unit = None
        self.selection.pixel = None
        self.host.redraw()

    def _shift_layer(self, by: int) -> None:
        self._choose_layer(max(0, self.selection.layer + by))

    def _choose_cell(self, hidden: bool, cell: int) -> None:
        if hidden:
            self.selection.unit = cell
        else:
            self.selection.pixel = cell
        self.host.redraw()

    def _shift_unit(self, by: int) -> None:
        units = self.snapshot.stack.layers[self.selection.place(self.snapshot)].hidden
        unit = self.selection.hidden_unit(self.selection.learner(self.snapshot)[0])
        self._choose_cell(True, (unit + by) % units)

    def set_mode(self, mode: StackMode) -> None:
        self.host.pause()
        self.host.send(SetStackMode(mode))
        self._paces.expect(mode)
        if mode != "train":
            self.host.play()

    def _send_picture(self, picture: Singles, play: bool = True, drawn: bool = True) -> None:
        self.host.pause()
        if drawn:
            self.host.send(SetPicture(picture))
        else:
            self.host.send_replacement(SetPicture(picture))
        self._paces.expect("draw")
        if play:
            self.host.play()

    def _clear_pad(self) -> None:
        blank = np.zeros(self.snapshot.data.train.width, np.float32)
        self._send_picture(blank, play=False, drawn=False)

    def _send_example(self) -> None:
        examples = watched(self.snapshot.data)
        self._next_example = (self._next_example + 1) % len(examples)
        self._send_picture(examples.probabilities(np.array([self._next_example]))[0], drawn=False)

    def _take_data(self, data: Dataset | Notice, keep: bool) -> None:
        if isinstance(data, Notice):
            self.host.say(data)
        else:
            self.host.pause()
            self.host.send_replacement(LearnOn(data) if keep else SetData(data))

    def _ask_for_file(self, keep: bool) -> None:
        if keep:
            self.host.ask_for_data("stack", partial(self._take_data, keep=True))
        else:
            self.host.ask_for_file("stack")

    def begin(self, scene: Scene, snapshot: StackSnapshot) -> None:
        self._work = ""
        self._followed = None
        self._paces.begin(snapshot.mode)
        self.likelihood.restore(scene.results.likelihoods)
        # Other settings, from the command line say, may make a scene open on other work.
        work = _work_of(snapshot)
        suits = set(scene.panels) <= set(_LAYOUTS[work].offered)
        if work == "joined" and scene.recording is None:
            suits = suits and "accuracy" in scene.panels
        self._panels = {work: scene.panels} if suits else {}

    def share_choices(self, original: Self) -> None:
        """Whichever of the two has changed its selection since the last time has its way."""
        source = self.selection if original.selection == self._shared else original.selection
        self._shared = replace(source)
        for view in (self, original):
            vars(view.selection).update(vars(self._shared))

    def offered_grains(self, snapshot: StackSnapshot) -> tuple[str, ...]:
        return self.experiment.grains if snapshot.mode == "train" else ("pass",)

    def _follow(self, snapshot: StackSnapshot) -> None:
        """Move the panels, the pace and the chosen layer on with the work."""
        if (work := _work_of(snapshot)) != self._work:
            self._panels[self._work] = self.host.slot_panels
            self._work = work
            layout = _LAYOUTS[work]
            self.host.arrange_panels(layout.offered, self._panels.get(work, layout.panels))
        self._paces.follow(snapshot.mode)
        depth = len(snapshot.parameters.sizes)
        if snapshot.active.token is not self._followed:
            self._followed = snapshot.active.token
            self.selection.unit = None
            self.selection.pixel = None
            self.selection.layer = snapshot.active.place if work in ("layers", "joined") else 0
        self.selection.layer = min(self.selection.layer, depth - 1)
        self.likelihood.follow(snapshot, self.host.rewound)

    def show_stage(self, snapshot: StackSnapshot) -> None:
        self._follow(snapshot)
        page = _LAYOUTS[self._work].stage
        by_pass = self.host.pace.grain == "pass"
        self.selection.following = by_pass and self.host.watchable
        if by_pass and page == "filters":
            page = "passes"
        self.editor.setVisible(page in ("filters", "misread", "gradients", "accuracy"))
        self.editor.show_snapshot(snapshot)
        self._pages.setCurrentWidget(self.on_stage[page])
        self.lay_out_stage(self._pages)
        self.on_stage[page].show_snapshot(snapshot)
        for excerpt in self._excerpts.values():
            if not excerpt.isHidden():
                excerpt.show_snapshot(snapshot)
        self.modes.show_mode(snapshot.mode)
        for button in self.pad_buttons:
            button.setVisible(snapshot.mode == "draw")

    def show_strip(self, snapshot: StackSnapshot) -> None:
        training = self.host.playing and snapshot.mode == "train" and snapshot.planned
        time_left = self._time_left.text(snapshot.work_left, training)
        steps, narration = strip_for(snapshot, self.host.pace.grain == "pass")
        self.steps.show_steps(steps, narration, time_left or snapshot.data.title)

    def show_formula(self, snapshot: StackSnapshot) -> str:
        title, lines = formula_for(snapshot, self.selection)
        self.lines.show_lines(lines)
        return title

    def likelihoods(self) -> tuple[LikelihoodCurve, ...]:
        return self.likelihood.curves()

    def poll(self) -> None:
        self.likelihood.poll(self.host.playing)
        self.data.poll()

    def rest(self) -> None:
        self.likelihood.background.cancel()
        self.data.cancel()

    def close(self) -> None:
        self.rest()
        self.likelihood.background.close()
