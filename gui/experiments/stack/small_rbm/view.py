"""The view of a small RBM: its editable graph beside its patterns, and one update's numbers."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.experiments import state_table
from gui.experiments.host import Host
from gui.experiments.stack.small_rbm.chains import ChainTable
from gui.experiments.stack.small_rbm.formulas import Entry, rule_lines, rule_title
from gui.experiments.stack.small_rbm.graph_steps import tally_of, updates_of
from gui.experiments.stack.small_rbm.narration import narration, steps_of
from gui.experiments.stack.small_rbm.pattern_dialog import PatternDialog
from gui.experiments.stack.small_rbm.plots import KlPlot, PatternBars
from gui.experiments.stack.small_rbm.step_tables import ChangeTable, DrawTable
from gui.experiments.stack.small_rbm.weight_matrix import RbmWeightTable
from gui.experiments.step_timing import timing_of
from gui.experiments.view import ExperimentView, SideView
from gui.experiments.weight_inspector import GraphFooter, WeightInspector
from gui.graph import layouts
from gui.graph.buttons_and_legend import graph_keys, graph_tools
from gui.graph.graph_state import GraphState, target_of
from gui.graph.tally import wants_tally
from gui.graph.view import GraphView
from gui.plots.neuron_update_view import NeuronUpdateView
from gui.widgets.controls import MenuButton, action, column, row
from gui.widgets.formula import FormulaView, standing_for
from gui.widgets.legend import Legend
from simulator.arrays import Floats
from simulator.boltzmann.network import Network
from simulator.deep.two_layers import links_between, mirrored
from simulator.experiments.stack.small_rbm.events import SetPatterns
from simulator.experiments.stack.small_rbm.experiment import SmallRbmExperiment
from simulator.experiments.stack.small_rbm.snapshot import SmallRbmSnapshot
from simulator.experiments.stack.small_rbm.state import rows_of
from simulator.runs.scenes import Scene


def _two_rows(network: Network) -> Floats:
    return layouts.layers(network, columns=16)


class SmallRbmView(ExperimentView[SmallRbmSnapshot]):
    experiment = SmallRbmExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.graph = GraphView()
        self.chains = ChainTable()
        self.key = Legend()
        self.inspector = WeightInspector(self.graph, host)
        self.graph.selection_changed.connect(self._follow_selection)
        self._hidden = 0  # units, when the graph was last arranged
        self._build_stage()
        self.lines = FormulaView()
        self.update_view = NeuronUpdateView(self.graph.motion)
        self.formula = self._formulas = QStackedWidget()
        self._formulas.addWidget(self.lines)
        self._formulas.addWidget(self.update_view)
        self._build_side_views()

    def _build_stage(self) -> None:
        pair = row(self.graph, self.chains, gap=8)
        pair.setStretch(0, 53)
        pair.setStretch(1, 47)
        self.stage = QWidget()
        self.stage.setLayout(column(pair, GraphFooter(self.graph, self.key, self.inspector), gap=0))
        self.parts = {"graph": self.graph, "chains": self.chains}
        self.data = MenuButton(
            self.stage, "Data", "Give it other patterns, and keep its weights", "database-outline"
        )
        sources = [
            action(self.stage, "Type the &patterns…", self._type_patterns, "E"),
            action(self.stage, "Patterns from a &file…", self._ask_for_patterns),
        ]
        self.data.menu().addActions(sources)
        self.tools = [self.data, *graph_tools(self.graph, lambda: _two_rows)]
        self.actions = [*sources, *self.inspector.menu_actions]

    def _build_side_views(self) -> None:
        self.matrix = RbmWeightTable()
        self.matrix.model.edited.connect(self.inspector.set_weight)
        self.states = state_table.StateTableView()
        self.draws = DrawTable()
        self.changes = ChangeTable()
        self.fit = KlPlot()
        self.bars = PatternBars()
        self.side_views = {
            "matrix": SideView(
                "Weight matrix", self.matrix, lambda now: self.matrix.show_network(now.rbm)
            ),
            "distribution": SideView("Data and model", self.bars, self.bars.show_snapshot),
            "fit": SideView(
                "KL and log-likelihood", self.fit, self.fit.show_snapshot, "KL divergence"
            ),
            "draws": SideView("Every draw of the update", self.draws, self.draws.show_snapshot),
            "changes": SideView("Every weight's change", self.changes, self.changes.show_snapshot),
            "states": SideView(
                state_table.TITLE,
                self.states,
                lambda now: self.states.show_network(now.rbm, 1.0, now.state > 0),
            ),
        }

    def _type_patterns(self) -> None:
        PatternDialog(self.stage.window(), self.snapshot.setup, self._learn_on).open()

    def _ask_for_patterns(self) -> None:
        width = self.snapshot.rbm.visible
        self.host.ask_for_cues(width, lambda cues: self._learn_on(rows_of(cues.values)))

    def _learn_on(self, rows: tuple[str, ...]) -> None:
        self.host.send(SetPatterns(rows))

    def _follow_selection(self) -> None:
        if self.graph.state is not None:
            self.host.redraw()

    def _entry(self, network: Network) -> Entry:
        """The weight or bias on show: the selected one, or else the first that exists."""
        links = links_between(network)
        chosen = self.graph.selection or ()
        units = sorted({network.names.index(name) for name in chosen if name in network.names})
        split = network.visible
        if len(units) == 1:
            return Entry(units[0], -1) if units[0] < split else Entry(-1, units[0] - split)
        if units and units[0] < split <= units[1] and links[units[0], units[1] - split]:
            return Entry(units[0], units[1] - split)
        return Entry(*np.argwhere(links)[0].tolist()) if links.any() else Entry(0, -1)

    def begin(self, scene: Scene, snapshot: SmallRbmSnapshot) -> None:
        self._hidden = 0

    def offered_grains(self, snapshot: SmallRbmSnapshot) -> tuple[str, ...]:
        exact = snapshot.parameters.method == "exact"
        return ("batch", "epoch") if exact else self.experiment.grains

    def automatic_values(self, snapshot: SmallRbmSnapshot) -> Mapping[str, float]:
        return {"batch": len(snapshot.setup.marks)}

    def show_stage(self, snapshot: SmallRbmSnapshot) -> None:
        network = snapshot.rbm
        if snapshot.parameters.hidden != self._hidden:
            self._hidden = snapshot.parameters.hidden
            self.graph.clear(_two_rows)
        details = snapshot.details
        by_neuron = self.host.pace.grain == "neuron"
        layer: list[int] = []
        if details and not by_neuron:
            own = network.is_hidden == network.is_hidden[details.unit]
            layer = np.flatnonzero(own & ~snapshot.clamped).tolist()
        step = snapshot.step if snapshot.updated and self.host.watchable else None
        watched = [details.unit] if details and by_neuron else layer
        within = self.host.pace.grain in ("neuron", "pass")
        entry = self._entry(network)
        state = GraphState(
            network,
            (snapshot.state > 0).astype(float),
            snapshot.clamped,
            active=details.unit if details and by_neuron else None,
            layer=layer,
            spotlight=self.host.watchable,
            mask=network.links,
            least_scale=1.0,
            changes=mirrored(step.step[:-1, :-1]) if step else None,
            updates=updates_of(snapshot, watched) if self.host.watchable else (),
            keeps_input=by_neuron,
            tally=tally_of(snapshot, entry) if wants_tally(within) else None,
        )
        reach = network.size if within else sum(snapshot.ticks.lengths)
        self.graph.set_state(state, timing_of(self.host, snapshot.tick, reach))
        self.key.set_keys(graph_keys(state))
        self.inspector.show_network(network)
        self.chains.show_snapshot(snapshot, entry)

    def show_strip(self, snapshot: SmallRbmSnapshot) -> None:
        self.steps.show_steps(steps_of(snapshot), narration(snapshot))

    def show_formula(self, snapshot: SmallRbmSnapshot) -> str:
        if snapshot.details:
            self._formulas.setCurrentWidget(self.update_view)
            self.update_view.set_details(snapshot.details, snapshot.rbm, "gibbs")
            return self.update_view.heading
        entry = self._entry(snapshot.rbm)
        self._formulas.setCurrentWidget(self.lines)
        target = target_of(entry.names(snapshot.rbm))
        self.lines.show_lines(standing_for(rule_lines(snapshot, entry), target))
        return rule_title(snapshot, entry)
