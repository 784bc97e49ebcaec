"""The view of sampling and annealing with fixed weights: an editable network, and its energy."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gui.experiments import state_table
from gui.experiments.host import Host
from gui.experiments.search.editor import NetworkEditor
from gui.experiments.search.energy_trace import TracePlot
from gui.experiments.search.puzzle_pictures import PuzzleView
from gui.experiments.search.race_view import RaceView
from gui.experiments.search.state_views import FrequencyBars, LandscapePlot
from gui.experiments.search.temperature_strip import TemperatureStrip
from gui.experiments.step_timing import timing_of
from gui.experiments.view import ExperimentView, SideView
from gui.experiments.weight_inspector import GraphFooter
from gui.experiments.weight_table import WeightTable
from gui.graph import layouts
from gui.graph.buttons_and_legend import graph_keys, graph_tools
from gui.graph.graph_state import GraphState
from gui.graph.view import GraphView
from gui.plots import equilibrium, sigmoid_view
from gui.plots.neuron_update_view import NeuronUpdateView
from gui.widgets.controls import ActionButton, action, column, label, row
from gui.widgets.legend import Legend
from simulator.arrays import Bools, Floats
from simulator.boltzmann.exact import encode
from simulator.boltzmann.network import Network
from simulator.core.events import SetParameters
from simulator.experiments.search.edits import SetFreeUnits
from simulator.experiments.search.events import AnnealAgain, HoldTemperature
from simulator.experiments.search.experiment import SearchExperiment
from simulator.experiments.search.snapshot import SearchSnapshot
from simulator.runs.scenes import Scene


class SearchView(ExperimentView[SearchSnapshot]):
    experiment = SearchExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.graph = GraphView()
        self.invitation = label("Double-click here to add a neuron.", "muted")
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.invitation.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.graph.setLayout(column(self.invitation))
        self.picture = PuzzleView()
        self.key = Legend()
        self.editor = NetworkEditor(self.graph, host)
        self._build_stage()
        self.update_view = NeuronUpdateView(self.graph.motion)
        self.formula = self.update_view
        anneal = action(
            self.stage, "A&nneal again", self._anneal, "A", "Run the schedule from here"
        )
        self.actions = [*self.editor.menu_actions, anneal]
        self.strip = self.temperature_strip = TemperatureStrip(anneal)
        self.temperature_strip.dragged.connect(lambda value: host.send(HoldTemperature(value)))
        self.trace = TracePlot()
        self.race = RaceView()
        self.matrix = WeightTable()
        self.states = state_table.StateTableView()
        self.states.state_clicked.connect(self._set_state)
        self.frequencies = FrequencyBars()
        self.landscape = LandscapePlot()
        self.trace.schedule_dragged.connect(
            lambda end, value: host.send(SetParameters({end: value}))
        )
        self.matrix.model.edited.connect(self.editor.set_weight)
        self.equilibrium = equilibrium.EquilibriumView("sweep", "the energy")
        self.sigmoid = sigmoid_view.SigmoidView(self.graph.motion)
        self.side_views = {
            "trace": SideView("Energy and temperature", self.trace, self.trace.show_snapshot),
            "distribution": SideView(
                "State frequencies", self.frequencies, self.frequencies.show_snapshot
            ),
            "states": SideView(state_table.TITLE, self.states, self._show_states),
            "landscape": SideView("Energy landscape", self.landscape, self.landscape.show_snapshot),
            "race": SideView("Greedy against annealing", self.race, self.race.show_snapshot),
            "equilibrium": SideView(equilibrium.TITLE, self.equilibrium, self._show_equilibrium),
            "matrix": SideView(
                "Weight matrix", self.matrix, lambda now: self.matrix.show_network(now.network)
            ),
            "sigmoid": SideView(sigmoid_view.TITLE, self.sigmoid, self._show_sigmoid),
        }

    def _build_stage(self) -> None:
        pair = row(self.graph, self.picture)
        pair.setStretch(0, 64)
        pair.setStretch(1, 36)
        footer = GraphFooter(self.graph, self.key, self.editor)
        self.stage = QWidget()
        self.stage.setLayout(column(pair, footer, gap=0))
        self.parts = {"graph": self.graph, "picture": self.picture}
        undo, redo = self.host.undo_actions
        self.tools = [
            ActionButton(self.editor.add, "plus-circle-outline"),
            ActionButton(undo, "undo"),
            ActionButton(redo, "redo"),
            *graph_tools(self.graph, self._scene_layout),
        ]

    def _anneal(self) -> None:
        self.host.send(AnnealAgain())
        self.host.play()

    def _scene_layout(self) -> Callable[[Network], Floats]:
        places = self.snapshot.puzzle.layout
        return layouts.automatic if places is None else lambda _: places

    def begin(self, scene: Scene, snapshot: SearchSnapshot) -> None:
        self.graph.clear(self._scene_layout())

    def automatic_values(self, snapshot: SearchSnapshot) -> Mapping[str, float]:
        return dict(zip(("start", "end"), snapshot.default_range, strict=True))

    def show_stage(self, snapshot: SearchSnapshot) -> None:
        on = snapshot.state > 0
        details = snapshot.details
        by_neuron = self.host.pace.grain == "neuron"
        state = GraphState(
            snapshot.network,
            on.astype(float),
            snapshot.clamped,
            active=details.unit if details else None,
            spotlight=by_neuron and self.host.watchable and snapshot.network.size > 8,
            mask=snapshot.network.links,
            updates=(details,) if details and self.host.watchable else (),
            keeps_input=by_neuron,
        )
        self.graph.set_state(state, timing_of(self.host, snapshot.tick, snapshot.network.size))
        self.invitation.setVisible(not snapshot.network.size)
        self.key.set_keys(graph_keys(state))
        self.picture.show_snapshot(snapshot)
        self.editor.show_network(snapshot.network)

    def show_strip(self, snapshot: SearchSnapshot) -> None:
        self.temperature_strip.show_snapshot(snapshot)

    def show_formula(self, snapshot: SearchSnapshot) -> str:
        self.update_view.set_details(snapshot.details, snapshot.network, snapshot.parameters.rule)
        details = snapshot.details
        if details and details.temperature != snapshot.temperature:
            return f"{self.update_view.heading}, made before T was changed"
        return self.update_view.heading

    def _show_sigmoid(self, snapshot: SearchSnapshot) -> None:
        rule = snapshot.parameters.rule
        self.sigmoid.show_update(snapshot.details, snapshot.network, rule, snapshot.temperature)

    def _show_states(self, snapshot: SearchSnapshot) -> None:
        on = snapshot.state > 0
        self.states.show_network(snapshot.network, snapshot.temperature, on, snapshot.clamped)

    def _set_state(self, on: Bools) -> None:
        self.host.send(SetFreeUnits(int(encode(on[~self.snapshot.clamped]))))

    def _show_equilibrium(self, snapshot: SearchSnapshot) -> None:
        if snapshot.cooling:
            self.equilibrium.set_message("Not while it cools. Hold a temperature with the slider.")
        else:
            self.equilibrium.show_mixing(snapshot.mixing)

    @property
    def busy(self) -> bool:
        return self.race.busy or self.graph.busy

    def poll(self) -> None:
        if self.race.busy:
            self.race.poll()

    def close(self) -> None:
        self.race.background.close()
