"""The view of the two-phase learning rule: the network, its patterns, and one weight's update."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui import theme
from gui.experiments import state_table
from gui.experiments.host import Host, Pace
from gui.experiments.learning import curves
from gui.experiments.learning.edge_tally import tally_of
from gui.experiments.learning.formulas import rule_lines
from gui.experiments.learning.landscape import LandscapeView
from gui.experiments.learning.ledger import LedgerView
from gui.experiments.learning.narration import narration, steps_of
from gui.experiments.learning.pattern_editor import PatternEditor
from gui.experiments.learning.pattern_gallery import PatternGallery
from gui.experiments.learning.rho_matrices import RhoMatricesView
from gui.experiments.speed_per_mode import ModePaces
from gui.experiments.step_timing import timing_of
from gui.experiments.view import ExperimentView, SideView
from gui.experiments.weight_inspector import GraphFooter, WeightInspector
from gui.experiments.weight_table import WeightTable
from gui.graph import layouts
from gui.graph.buttons_and_legend import graph_keys, graph_tools
from gui.graph.graph_state import GraphState, target_of
from gui.graph.tally import Tally, wants_tally
from gui.graph.view import GraphView
from gui.plots import sigmoid_view
from gui.plots.neuron_update_view import NeuronUpdateView
from gui.widgets.controls import ActionButton, action, column, row
from gui.widgets.formula import FormulaView, standing_for
from gui.widgets.legend import Legend
from gui.widgets.mode_buttons import ModeButtons
from gui.widgets.numbers import shortened
from simulator.arrays import Floats
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import OFF, ON, UNKNOWN
from simulator.experiments.learning.events import SetCue, SetLearningMode
from simulator.experiments.learning.experiment import LearningExperiment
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
_HALL_TITLES = {"fit": "KL divergence", "ledger": "One weight, state by state"}
_PACES = {"learn": Pace("epoch", 20), "complete": Pace("sweep", 50), "dream": Pace("sweep", 50)}


class LearningView(ExperimentView[LearningSnapshot]):
    experiment = LearningExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.graph = GraphView()
        self.gallery = PatternGallery()
        self.key = Legend()
        self.inspector = WeightInspector(self.graph, host)
        # A learned weight has more digits than a typed one, and would push its sign out of sight.
        self.inspector.bar.setStretchFactor(self.inspector.value, 1)
        self.graph.selection_changed.connect(self._follow_selection)
        self.gallery.pixel_clicked.connect(self._click_pixel)
        self._paces = ModePaces(host, "learn", _PACES)
        self._arranged_for: tuple[tuple[int, int], str] | None = None
        self._build_stage()
        self.rule = FormulaView()
        self.update_view = NeuronUpdateView(self.graph.motion)
        self._formulas = QStackedWidget()
        self._formulas.addWidget(self.rule)
        self._formulas.addWidget(self.update_view)
        self.formula = self._formulas
        self.matrices = RhoMatricesView()
        self.edge = curves.EdgePlot()
        self.ledger = LedgerView()
        self.landscape = LandscapeView()
        self.matrices.entry_clicked.connect(self._select_entry)
        widgets: dict[str, tuple[str, Any]] = {
            "matrices": ("Correlations and weight changes", self.matrices),
            "ledger": ("Ledger of the selected weight", self.ledger),
            "landscape": ("Energy of each visible state", self.landscape),
            "fit": ("KL and log-likelihood", curves.FitPlot()),
            "distribution": ("Data and model", curves.DataBars()),
            "scatter": ("ρ⁺ against ρ⁻", curves.ScatterPlot()),
            "energy": ("Energy by phase", curves.EnergyPlot()),
            "runs": ("Energy within this epoch", curves.RunEnergyPlot()),
            "edge": ("The selected edge", self.edge),
            "accuracy": ("Shifter accuracy", curves.ShifterAccuracyPlot()),
        }
        self.side_views = {
            name: SideView(title, view, view.show_snapshot, _HALL_TITLES.get(name, ""))
            for name, (title, view) in widgets.items()
        }
        self.matrix = WeightTable()
        self.matrix.model.edited.connect(self.inspector.set_weight)
        self.side_views["matrix"] = SideView(
            "Weight matrix", self.matrix, lambda now: self.matrix.show_network(now.network)
        )
        self.states = state_table.StateTableView()
        self.side_views["states"] = SideView(state_table.TITLE, self.states, self._show_states)
        self.sigmoid = sigmoid_view.SigmoidView(self.graph.motion)
        self.side_views["sigmoid"] = SideView(sigmoid_view.TITLE, self.sigmoid, self._show_sigmoid)

    def _show_sigmoid(self, snapshot: LearningSnapshot) -> None:
        moment = snapshot.moment
        self.sigmoid.show_update(moment.details, snapshot.network, "gibbs", moment.temperature)

    def _show_states(self, snapshot: LearningSnapshot) -> None:
        """The free-running distribution, with the state of any run under way marked."""
        moment = snapshot.moment
        on = moment.activity > 0 if moment.runs and moment.stage != Stage.UPDATE else None
        self.states.show_network(snapshot.network, snapshot.parameters.temperature, on)

    def _build_stage(self) -> None:
        pair = row(self.graph, self.gallery)
        pair.setStretch(0, 66)
        pair.setStretch(1, 34)
        self.stage = QWidget()
        self.stage.setLayout(column(pair, GraphFooter(self.graph, self.key, self.inspector), gap=0))
        self.parts = {"graph": self.graph, "patterns": self.gallery}
        self.modes = ModeButtons(_MODES, self.set_mode)
        edit = action(
            self.stage, "Edit &patterns…", self._edit_patterns, "E", "Type or draw the patterns"
        )
        self.actions = [edit, *self.inspector.menu_actions, *self.modes.shortcuts]
        self.tools = [
            self.modes,
            ActionButton(edit, "pencil-outline", "Edit"),
            *graph_tools(self.graph, self._scene_layout),
        ]

    def set_mode(self, mode: LearningMode) -> None:
        self.host.pause()
        self.host.send(SetLearningMode(mode))
        self._paces.expect(mode)
        if mode != "learn":
            self.host.play()

    def _scene_layout(self) -> Callable[[Network], Floats]:
        snapshot = self.snapshot
        if snapshot.parameters.connections == "encoder" and snapshot.network.visible % 2 == 0:
            return layouts.two_groups
        if snapshot.parameters.connections == "restricted" or snapshot.network.size > 130:
            return partial(layouts.layers, columns=snapshot.task.columns)
        return layouts.circle

    def begin(self, scene: Scene, snapshot: LearningSnapshot) -> None:
        self._arranged_for = None
        self._paces.begin(snapshot.mode)
        # Not on coming back to it by Undo, say, when the dialog would be in the way.
        if snapshot.task.data.is_blank and scene.recording is None:
            QTimer.singleShot(0, self.stage, self._ask_for_patterns)

    def _ask_for_patterns(self) -> None:
        """Once, though a twin's view begins the same scene."""
        asking = any(
            editor.isVisible() for editor in self.stage.window().findChildren(PatternEditor)
        )
        if self.snapshot.task.data.is_blank and not asking:
            self._edit_patterns()

    def _entry(self, snapshot: LearningSnapshot) -> tuple[int, int]:
        """The weight or bias on show: the selected one, or else the first that exists."""
        names = snapshot.network.names
        chosen = self.graph.selection
        if chosen and set(chosen) <= set(names):
            return names.index(chosen[0]), names.index(chosen[1])
        linked = np.flatnonzero(snapshot.mask[0, 1:])
        return 0, int(linked[0]) + 1 if len(linked) else 0

    def _select_entry(self, j: int, i: int) -> None:
        names = self.snapshot.network.names
        self.graph.select((names[j], names[i]))

    def _follow_selection(self) -> None:
        if self.graph.state is None:
            return
        # Not in the place of a panel that the user may be editing or reading the selection in.
        if self.graph.selection and not {"ledger", "matrix"} & set(self.host.shown_panels):
            self.host.reveal_panel("edge")
        self.host.redraw()

    def _click_pixel(self, role: str, pattern: int, pixel: int) -> None:
        if role == "cue":
            cue = self.snapshot.cue.tolist()
            cue[pixel] = _NEXT_CUE[cue[pixel]]
            self.host.send(SetCue(tuple(cue)))
        elif role == "pattern":
            self._edit_patterns()

    def _edit_patterns(self) -> None:
        editor = PatternEditor(self.stage.window(), self.snapshot.task, self.snapshot.network)
        editor.task_chosen.connect(self.host.send)
        editor.open()

    def _arrange(self, snapshot: LearningSnapshot) -> None:
        """Lay the graph out afresh for other units or connections. The user's own network keeps its
        places, since drawing a link in it may change the connections too."""
        shape = snapshot.network.size, snapshot.network.visible
        connections = snapshot.parameters.connections
        old = self._arranged_for
        self._arranged_for = shape, connections
        if old is None or old[0] != shape or (old[1] != connections and not snapshot.task.start):
            self.graph.clear(self._scene_layout())

    def show_stage(self, snapshot: LearningSnapshot) -> None:
        moment = snapshot.moment
        network = snapshot.network
        self._paces.follow(snapshot.mode)
        self._arrange(snapshot)
        changed = snapshot.update if moment.stage == Stage.UPDATE and self.host.watchable else None
        grain = self.host.pace.grain
        details = moment.details if grain == "neuron" else None
        entry = self._entry(snapshot)
        state = GraphState(
            network,
            moment.activity,
            moment.clamped,
            active=details.unit if details else None,
            spotlight=self.host.watchable,
            mask=snapshot.mask,
            least_scale=snapshot.parameters.temperature,
            changes=changed.step if changed else None,
            updates=(details,) if details and self.host.watchable else (),
            keeps_input=True,
            tally=self._tally(snapshot, entry),
        )
        reach = network.size if grain in ("neuron", "sweep") else snapshot.learner.epoch_length
        self.graph.set_state(state, timing_of(self.host, snapshot.tick, reach))
        self.key.set_keys(graph_keys(state))
        self.gallery.show_snapshot(snapshot)
        self.inspector.show_network(network)
        self.modes.show_mode(snapshot.mode)
        self.edge.entry = entry
        self.ledger.entry = entry
        self.matrices.entry = entry

    def _tally(self, snapshot: LearningSnapshot, entry: tuple[int, int]) -> Tally | None:
        if snapshot.mode != "learn" or not wants_tally(self.host.pace.grain != "epoch"):
            return None
        return tally_of(snapshot, entry, itemised=theme.look.motion and self.host.watchable)

    def show_strip(self, snapshot: LearningSnapshot) -> None:
        self.steps.show_steps(steps_of(snapshot), narration(snapshot))

    def show_formula(self, snapshot: LearningSnapshot) -> str:
        moment = snapshot.moment
        network = snapshot.network
        entry = self._entry(snapshot)
        by_neuron = self.host.pace.grain == "neuron" and moment.details is not None
        if by_neuron or snapshot.mode != "learn":
            self._formulas.setCurrentWidget(self.update_view)
            self.update_view.set_details(moment.details, network, "gibbs")
            return self.update_view.heading
        self._formulas.setCurrentWidget(self.rule)
        target = target_of([network.names[unit] for unit in entry])
        self.rule.show_lines(standing_for(rule_lines(snapshot, entry), target))
        first, second = (shortened(network.names[unit]) for unit in entry)
        if entry[0] == entry[1]:
            return f"Learning the bias of j = {first}"
        return f"Learning the weight between j = {first} and i = {second}"
