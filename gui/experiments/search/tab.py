"""Puts the Search tab together."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from gui.experiments.search.editor import NetworkEditor
from gui.experiments.search.matrix import WeightTable
from gui.experiments.search.pictures import PictureView
from gui.experiments.search.race_view import RaceView
from gui.experiments.search.state_views import FrequencyBars, LandscapePlot
from gui.experiments.search.thermostat import TemperatureStrip
from gui.experiments.search.trace import TracePlot
from gui.graph import layouts
from gui.graph.model import GraphState
from gui.graph.tools import graph_keys, graph_tools
from gui.graph.view import GraphView
from gui.plots import equilibrium
from gui.plots.update_view import UpdateView
from gui.tabs.workspace import SideView, Workspace
from gui.theme import px
from gui.widgets.controls import ActionButton, action, column, row
from gui.widgets.legend import Legend
from simulator.arrays import Floats
from simulator.boltzmann.network import Network
from simulator.core.events import SetParameters
from simulator.experiments.search.events import AnnealAgain, HoldTemperature
from simulator.experiments.search.experiment import SearchExperiment
from simulator.experiments.search.snapshot import SearchSnapshot
from simulator.runs.scenes import Scene


class SearchTab(Workspace[SearchSnapshot]):
    name = "search"
    title = "Search"
    grains = SearchExperiment.grains

    def __init__(self) -> None:
        super().__init__()
        runner = self.runner
        self.graph = GraphView()
        self.picture = PictureView()
        self.key = Legend()
        self.editor = NetworkEditor(self.graph, runner)
        self._build_stage()
        self.update_view = UpdateView()
        self.formula.set_view(self.update_view)
        anneal = action(self, "A&nneal again", self._anneal, "A", "Run the schedule from here")
        self.edit_actions = [*self.editor.menu_actions, anneal]
        self.temperature_strip = TemperatureStrip(anneal)
        self.temperature_strip.dragged.connect(lambda value: runner.apply(HoldTemperature(value)))
        self.trace = TracePlot()
        self.race = RaceView()
        self.matrix = WeightTable()
        self.frequencies = FrequencyBars()
        self.landscape = LandscapePlot()
        self.trace.schedule_dragged.connect(
            lambda end, value: runner.apply(SetParameters({end: value}))
        )
        self.matrix.model.edited.connect(self.editor.set_weight)
        self.equilibrium = equilibrium.EquilibriumView("sweep", "the energy")
        views = {
            "trace": SideView("Energy and temperature", self.trace, self.trace.show_snapshot),
            "distribution": SideView(
                "State frequencies", self.frequencies, self.frequencies.show_snapshot
            ),
            "landscape": SideView("Energy landscape", self.landscape, self.landscape.show_snapshot),
            "race": SideView("Greedy against annealing", self.race, self.race.show_snapshot),
            "equilibrium": SideView(equilibrium.TITLE, self.equilibrium, self._show_equilibrium),
            "matrix": SideView("Weight matrix", self.matrix, self.matrix.show_snapshot),
        }
        self.assemble(self.temperature_strip.layout, views)

    def _build_stage(self) -> None:
        pair = row(self.graph, self.picture)
        pair.setStretch(0, 64)
        pair.setStretch(1, 36)
        # The key and the inspector take turns in one fixed row, so the graph never jumps.
        self._footer = QWidget()
        self._footer.setLayout(column(self.key, self.editor, gap=0))
        self.graph.selection_changed.connect(lambda: self.key.setHidden(bool(self.graph.selection)))
        stage = QWidget()
        stage.setLayout(column(pair, self._footer, gap=0))
        self.stage.set_view(stage)
        self._add_button = ActionButton(self.editor.add, "plus-circle-outline")
        self.stage.tools.addWidget(self._add_button)
        for tool in graph_tools(self.graph, self._scene_layout):
            self.stage.tools.addWidget(tool)

    def offer_undo(self, undo: QAction, redo: QAction) -> None:
        place = self.stage.tools.indexOf(self._add_button) + 1
        self.stage.tools.insertWidget(place, ActionButton(undo, "undo"))
        self.stage.tools.insertWidget(place + 1, ActionButton(redo, "redo"))

    def restyle(self) -> None:
        self._footer.setFixedHeight(px(28))
        super().restyle()

    def _anneal(self) -> None:
        self.runner.apply(AnnealAgain())
        self.runner.play()

    def _scene_layout(self) -> Callable[[Network], Floats]:
        places = self.snapshot.puzzle.layout if self.snapshot else None
        return layouts.automatic if places is None else lambda _: places

    def begin_scene(self, scene: Scene, snapshot: SearchSnapshot) -> None:
        self.graph.clear(self._scene_layout())

    def automatic_values(self, snapshot: SearchSnapshot) -> Mapping[str, float]:
        return dict(zip(("start", "end"), snapshot.default_range, strict=True))

    def show_snapshot(self, snapshot: SearchSnapshot) -> None:
        on = snapshot.state > 0
        details = snapshot.details
        state = GraphState(
            snapshot.network,
            on.astype(float),
            snapshot.clamped,
            active=details.unit if details else None,
            spotlight=self.grain == "neuron" and self.watchable and snapshot.network.size > 8,
        )
        self.graph.set_state(state)
        self.key.set_keys(graph_keys(state))
        self.picture.set_picture(snapshot.picture, snapshot.network, on)
        self.editor.show_snapshot(snapshot)
        if self.strip not in self.waiting:
            self.temperature_strip.show(snapshot)
        if self.formula not in self.waiting:
            self.update_view.set_details(details, snapshot.network, snapshot.parameters.rule)
            self.formula.title.setText(self.update_view.heading)

    def _show_equilibrium(self, snapshot: SearchSnapshot) -> None:
        if snapshot.cooling:
            self.equilibrium.set_message("Not while it cools. Hold a temperature with the slider.")
        else:
            self.equilibrium.show_mixing(snapshot.mixing)

    @property
    def settled(self) -> bool:
        return super().settled and not self.race.busy

    def poll(self) -> None:
        super().poll()
        if self.race.busy:
            self.race.poll()

    def shut_down(self) -> None:
        super().shut_down()
        self.race.background.close()
