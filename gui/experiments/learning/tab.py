"""Puts the Learning tab together."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.experiments.learning import curves
from gui.experiments.learning.gallery import PatternGallery
from gui.experiments.learning.pattern_editor import PatternEditor
from gui.experiments.learning.rho_matrices import MatricesView
from gui.experiments.learning.rule_view import rule_lines
from gui.experiments.learning.strip import narration, steps_of
from gui.experiments.mode_paces import ModePaces
from gui.graph import layouts
from gui.graph.model import GraphState
from gui.graph.tools import graph_keys, graph_tools
from gui.graph.view import GraphView
from gui.plots.update_view import UpdateView
from gui.tabs.workspace import SideView, Workspace
from gui.widgets.controls import ActionButton, action, column, row
from gui.widgets.formula import FormulaView
from gui.widgets.legend import Legend
from gui.widgets.modes import ModeButtons
from gui.widgets.step_strip import StepStrip
from simulator.arrays import Floats
from simulator.boltzmann.network import Network
from simulator.experiments.learning.events import SetCue, SetLearningMode, SetTask
from simulator.experiments.learning.experiment import LearningExperiment
from simulator.experiments.learning.probe import OFF, ON, UNKNOWN
from simulator.experiments.learning.snapshot import LearningMode, LearningSnapshot, Stage
from simulator.runs.scenes import Scene

_MODES = {
    "learn": ("L", "Go on learning."),
    "complete": (
        "C",
        "Fix the weights, clamp part of a pattern, and let the net fill in the rest.",
    ),
    "dream": ("D", "Fix the weights and let the net run free."),
}
_NEXT_CUE = {UNKNOWN: ON, ON: OFF, OFF: UNKNOWN}
# Trying the net out is slow enough to watch each run anneal.
_PACES = {"learn": ("epoch", 20), "complete": ("sweep", 50), "dream": ("sweep", 50)}


class LearningTab(Workspace[LearningSnapshot]):
    name = "learning"
    title = "Learning"
    grains = LearningExperiment.grains

    def __init__(self) -> None:
        super().__init__()
        self.graph = GraphView()
        self.gallery = PatternGallery()
        self.key = Legend()
        self.graph.selection_changed.connect(self._follow_selection)
        self.gallery.pixel_clicked.connect(self._click_pixel)
        self._paces = ModePaces(self, "learn", _PACES)
        self._arranged_for: object = None
        self._build_stage()
        self.rule = FormulaView()
        self.update_view = UpdateView()
        self._formulas = QStackedWidget()
        self._formulas.addWidget(self.rule)
        self._formulas.addWidget(self.update_view)
        self.formula.set_view(self._formulas)
        self.phases = StepStrip()
        self.matrices = MatricesView()
        self.edge = curves.EdgePlot()
        self.matrices.entry_clicked.connect(self._select_entry)
        widgets: dict[str, tuple[str, Any]] = {
            "matrices": ("Correlations and weight changes", self.matrices),
            "fit": ("KL and log-likelihood", curves.FitPlot()),
            "distribution": ("Data and model", curves.DataBars()),
            "scatter": ("ρ⁺ against ρ⁻", curves.ScatterPlot()),
            "energy": ("Energy by phase", curves.EnergyPlot()),
            "runs": ("Energy within this epoch", curves.RunEnergyPlot()),
            "edge": ("The selected edge", self.edge),
            "accuracy": ("Shifter accuracy", curves.ShifterAccuracyPlot()),
        }
        views = {
            name: SideView(title, view, view.show_snapshot)
            for name, (title, view) in widgets.items()
        }
        self.assemble(row(self.phases), views)

    def _build_stage(self) -> None:
        pair = row(self.graph, self.gallery)
        pair.setStretch(0, 66)
        pair.setStretch(1, 34)
        stage = QWidget()
        stage.setLayout(column(pair, self.key, gap=2))
        self.stage.set_view(stage)
        self.modes = ModeButtons(_MODES, self.set_mode)
        edit = action(
            self, "Edit &patterns…", self._edit_patterns, "E", "Type or draw the patterns"
        )
        self.edit_actions = [edit, *self.modes.shortcuts]
        for tool in (
            self.modes,
            ActionButton(edit, "pencil-outline", "Edit"),
            *graph_tools(self.graph, self._scene_layout),
        ):
            self.stage.tools.addWidget(tool)

    def set_mode(self, mode: LearningMode) -> None:
        self.runner.pause()
        self.runner.apply(SetLearningMode(mode))
        self._paces.expect(mode)
        if mode != "learn":
            self.runner.play()

    def _scene_layout(self) -> Callable[[Network], Floats]:
        if (snapshot := self.snapshot) is None:
            return layouts.circle
        if snapshot.parameters.connections == "encoder" and snapshot.network.visible % 2 == 0:
            return layouts.two_groups
        if snapshot.parameters.connections == "restricted" or snapshot.network.size > 130:
            return partial(layouts.layers, columns=snapshot.task.columns)
        return layouts.circle

    def begin_scene(self, scene: Scene, snapshot: LearningSnapshot) -> None:
        self._arranged_for = None
        self._paces.begin(snapshot.mode)

    def _entry(self, snapshot: LearningSnapshot) -> tuple[int, int]:
        """The weight or bias on show: the selected one, or else the first that exists."""
        names = snapshot.network.names
        chosen = self.graph.selection
        if chosen and set(chosen) <= set(names):
            return names.index(chosen[0]), names.index(chosen[1])
        linked = np.flatnonzero(snapshot.mask[0, 1:])
        return 0, int(linked[0]) + 1 if len(linked) else 0

    def _select_entry(self, j: int, i: int) -> None:
        if self.snapshot:
            self.graph.select((self.snapshot.network.names[j], self.snapshot.network.names[i]))

    def _follow_selection(self) -> None:
        if self.graph.state is None:
            return
        if self.graph.selection and self.slots and all(slot.name != "edge" for slot in self.slots):
            self.put_view(self.slots[-1], "edge")
        self.redraw()

    def _click_pixel(self, role: str, pattern: int, pixel: int) -> None:
        if (snapshot := self.snapshot) is None:
            return
        if role == "cue":
            cue = snapshot.cue.tolist()
            cue[pixel] = _NEXT_CUE[cue[pixel]]
            self.runner.apply(SetCue(tuple(cue)))
        elif role == "pattern":
            self._edit_patterns()

    def _edit_patterns(self) -> None:
        if self.snapshot:
            editor = PatternEditor(self, self.snapshot.task)
            editor.task_chosen.connect(lambda task: self.runner.apply(SetTask(task)))
            editor.open()

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        moment = snapshot.moment
        network = snapshot.network
        self._paces.follow(snapshot.mode)
        shape = (network.names, snapshot.parameters.connections)
        if shape != self._arranged_for:
            self._arranged_for = shape
            self.graph.clear(self._scene_layout())
        changed = snapshot.update if moment.stage == Stage.UPDATE and self.watchable else None
        state = GraphState(
            network,
            moment.activity,
            moment.clamped,
            active=moment.details.unit if moment.details and self.grain == "neuron" else None,
            spotlight=self.watchable,
            mask=snapshot.mask,
            least_scale=snapshot.parameters.temperature,
            changes=changed.step if changed else None,
        )
        self.graph.set_state(state)
        self.key.set_keys(graph_keys(state))
        self.gallery.show_snapshot(snapshot)
        self.modes.show_mode(snapshot.mode)
        self.edge.entry = self.matrices.entry = self._entry(snapshot)
        if self.strip not in self.waiting:
            self.phases.show_steps(steps_of(snapshot), narration(snapshot))
        if self.formula not in self.waiting:
            self._show_formula(snapshot)

    def _show_formula(self, snapshot: LearningSnapshot) -> None:
        moment = snapshot.moment
        network = snapshot.network
        entry = self._entry(snapshot)
        by_neuron = self.grain == "neuron" or (snapshot.mode != "learn")
        if by_neuron and (moment.details or snapshot.mode != "learn"):
            self._formulas.setCurrentWidget(self.update_view)
            self.update_view.set_details(moment.details, network, "gibbs")
            self.formula.title.setText(self.update_view.heading)
        else:
            self._formulas.setCurrentWidget(self.rule)
            self.rule.show_lines(rule_lines(snapshot, entry))
            first, second = (network.names[unit][:20] for unit in entry)
            subject = (
                f"the bias of j = {first}"
                if entry[0] == entry[1]
                else f"the weight between j = {first} and i = {second}"
            )
            self.formula.title.setText(f"Learning {subject}")
