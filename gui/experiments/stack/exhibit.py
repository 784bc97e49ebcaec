"""Puts the stack's views together, and picks those that suit what it is doing."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.experiments.mode_paces import ModePaces
from gui.experiments.stack import curves, galleries, tables
from gui.experiments.stack.comparison import ComparisonView
from gui.experiments.stack.data_menu import DataButton
from gui.experiments.stack.diagram import StackEditor
from gui.experiments.stack.focus import Focus
from gui.experiments.stack.formulas import formula_for
from gui.experiments.stack.journey import RoundTripView
from gui.experiments.stack.likelihood import LikelihoodPlot
from gui.experiments.stack.narration import strip_for
from gui.experiments.stack.passes import Correlations, Passes
from gui.tabs.exhibits import Exhibit, ExhibitTab
from gui.tabs.workspace import SideView
from gui.widgets.controls import ActionButton, action, row
from gui.widgets.formula import FormulaView
from gui.widgets.modes import ModeButtons
from gui.widgets.notice_bar import Notice
from gui.widgets.time_left import TimeLeft
from simulator.arrays import Singles
from simulator.deep.examples import Dataset
from simulator.experiments.stack.events import SetData, SetPicture, SetStackMode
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
_PACES = {"train": ("batch", float("inf")), "draw": ("pass", 5), "dream": ("pass", 100)}
_OF_LAYERS = (
    *("filters", "reconstructions", "fantasies", "activity", "correlations"),
    *("histogram", "energy", "error", "likelihood"),
)
_OF_CLASSIFIERS = ("accuracy", "confusion", "misread", "gradients", "filters")


class PanelLayout(NamedTuple):
    """What is on stage during one kind of work, and what the side panels offer and start with."""

    stage: str
    offered: tuple[str, ...]
    panels: tuple[str, ...]


_SETTINGS = {
    "layers": PanelLayout("filters", _OF_LAYERS, ("reconstructions", "fantasies", "error")),
    "tune": PanelLayout("misread", _OF_CLASSIFIERS, ("accuracy", "confusion")),
    "race": PanelLayout("gradients", _OF_CLASSIFIERS, ("accuracy", "filters")),
    "features": PanelLayout("accuracy", _OF_CLASSIFIERS, ("confusion", "filters")),
    "machine": PanelLayout(
        "comparison",
        ("mean-field", "filters", "fantasies", "histogram", "error"),
        ("mean-field", "filters"),
    ),
    "draw": PanelLayout("journey", _OF_LAYERS, ("filters", "reconstructions")),
    "dream": PanelLayout("dreams", _OF_LAYERS, ("filters", "reconstructions")),
}


def _work_of(snapshot: StackSnapshot) -> str:
    if snapshot.mode != "train":
        return snapshot.mode
    parameters = snapshot.parameters
    return "layers" if snapshot.active.place < len(parameters.sizes) else parameters.then


class StackExhibit(Exhibit[StackSnapshot]):
    def __init__(self, tab: ExhibitTab) -> None:
        super().__init__(tab)
        self.focus = Focus()
        self._time_left = TimeLeft()
        self.formula = self.lines = FormulaView()
        self._build_stage()
        self._build_views()
        self._build_tools()
        for view in (*self.on_stage.values(), *(side.widget for side in self.views.values())):
            self._connect(view)
        self._work = ""
        self._next_example = 0
        self._followed: object = None
        self._panels: dict[str, tuple[str, ...]] = {}  # as last seen, for each kind of work
        self._paces = ModePaces(tab, "train", _PACES)

    def _build_stage(self) -> None:
        self.editor = StackEditor(self.focus, self.tab.runner.apply)
        self.round_trip = RoundTripView()
        self.on_stage: dict[str, Any] = {
            "filters": galleries.Filters(self.focus),
            "passes": Passes(self.focus),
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
        self.editor.diagram.layer_clicked.connect(self._choose_layer)
        self.round_trip.drawn.connect(self._send_picture)

    def _build_views(self) -> None:
        focus = self.focus
        self.likelihood = LikelihoodPlot(focus)
        widgets: dict[str, tuple[str, Any]] = {
            "filters": ("Filters", galleries.Filters(focus)),
            "reconstructions": ("Reconstructions", galleries.Reconstructions(focus)),
            "fantasies": ("Fantasy chains", galleries.Fantasies(focus)),
            "activity": ("Hidden activity", tables.HiddenActivity(focus)),
            "correlations": ("ρ⁺ and ρ⁻ of the chosen unit", Correlations(focus)),
            "histogram": ("Weight histogram", curves.WeightHistogram(focus)),
            "energy": ("Free energy", curves.FreeEnergyPlot(focus)),
            "error": ("Reconstruction error", curves.ErrorPlot(focus)),
            "likelihood": ("Log-likelihood", self.likelihood),
            "accuracy": ("Accuracy", curves.AccuracyPlot()),
            "confusion": ("Confusion matrix", tables.ConfusionMatrix()),
            "misread": ("Misread examples", galleries.Misclassified()),
            "gradients": ("Gradient by layer", curves.LayerGradientPlot()),
            "mean-field": ("Mean field settling", curves.MeanFieldPlot()),
        }
        self.views = {
            name: SideView(title, view, view.show_snapshot)
            for name, (title, view) in widgets.items()
        }

    def _build_tools(self) -> None:
        tab = self.tab
        editor = self.editor
        self.modes = ModeButtons(_MODES, self.set_mode)
        self.data = DataButton(tab, self._take_data, lambda: tab.open_requested.emit(""))
        clear = action(tab, "&Clear the pad", self._clear_pad, "C")
        example = action(tab, "Next &example", self._send_example, "E", "Send up another example")
        self.pad_buttons = (
            ActionButton(clear, "eraser", "Clear"),
            ActionButton(example, "image-outline", "Example"),
        )
        self.tools = [*self.pad_buttons, self.modes, self.data]
        self.actions = [
            *self.modes.shortcuts,
            *(editor.add, editor.remove, editor.retrain, clear, example),
            action(tab, "Layer a&bove", partial(self._shift_layer, 1), "Ctrl+Up"),
            action(tab, "Layer be&low", partial(self._shift_layer, -1), "Ctrl+Down"),
            action(tab, "&Next hidden unit", partial(self._shift_unit, 1), "U"),
            action(tab, "&Previous hidden unit", partial(self._shift_unit, -1), "Shift+U"),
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
    def snapshot(self) -> StackSnapshot:
        assert isinstance(self.tab.snapshot, StackSnapshot)
        return self.tab.snapshot

    @property
    def busy(self) -> bool:
        return self.likelihood.busy or self.data.download is not None

    def _choose_layer(self, layer: int) -> None:
        self.focus.layer = layer
        self.focus.unit = None
        self.focus.pixel = None
        self.tab.redraw()

    def _shift_layer(self, by: int) -> None:
        self._choose_layer(max(0, self.focus.layer + by))

    def _choose_cell(self, hidden: bool, cell: int) -> None:
        if hidden:
            self.focus.unit = cell
        else:
            self.focus.pixel = cell
        self.tab.redraw()

    def _shift_unit(self, by: int) -> None:
        units = self.snapshot.stack.layers[self.focus.place(self.snapshot)].hidden
        unit = self.focus.hidden_unit(self.focus.learner(self.snapshot)[0])
        self._choose_cell(True, (unit + by) % units)

    def set_mode(self, mode: StackMode) -> None:
        self.tab.runner.pause()
        self.tab.runner.apply(SetStackMode(mode))
        self._paces.expect(mode)
        if mode != "train":
            self.tab.runner.play()

    def _send_picture(self, picture: Singles, play: bool = True, drawn: bool = True) -> None:
        self.tab.runner.pause()
        if drawn:
            self.tab.runner.apply(SetPicture(picture))
        else:
            self.tab.runner.replace_with(SetPicture(picture))
        self._paces.expect("draw")
        if play:
            self.tab.runner.play()

    def _clear_pad(self) -> None:
        blank = np.zeros(self.snapshot.data.train.width, np.float32)
        self._send_picture(blank, play=False, drawn=False)

    def _send_example(self) -> None:
        examples = watched(self.snapshot.data)
        self._next_example = (self._next_example + 1) % len(examples)
        self._send_picture(examples.probabilities(np.array([self._next_example]))[0], drawn=False)

    def _take_data(self, data: Dataset | Notice) -> None:
        if isinstance(data, Notice):
            self.tab.runner.notices.append(data)
        else:
            self.tab.runner.pause()
            self.tab.runner.replace_with(SetData(data))

    def begin(self, scene: Scene, snapshot: StackSnapshot) -> None:
        self._work = ""
        self._followed = None
        self._paces.begin(snapshot.mode)
        self.likelihood.restore(scene.results.likelihoods)
        # Other settings, from the command line say, may make a scene open on other work.
        suits = set(scene.panels) <= set(_SETTINGS[work := _work_of(snapshot)].offered)
        self._panels = {work: scene.panels} if suits else {}
        self.tab.offer_views(self.views)

    def _follow(self, snapshot: StackSnapshot) -> None:
        """Move the panels, the pace and the chosen layer on with the work."""
        if (work := _work_of(snapshot)) != self._work:
            self._panels[self._work] = tuple(slot.name for slot in self.tab.slots)
            self._work = work
            self.tab.offer_views({name: self.views[name] for name in _SETTINGS[work].offered})
            self.tab.fill_slots(self._panels.get(work, _SETTINGS[work].panels))
        self._paces.follow(snapshot.mode)
        self.tab.grains = StackExperiment.grains if snapshot.mode == "train" else ("pass",)
        depth = len(snapshot.parameters.sizes)
        if snapshot.active.token is not self._followed:
            self._followed = snapshot.active.token
            self.focus.unit = None
            self.focus.pixel = None
            self.focus.layer = snapshot.active.place if work == "layers" else 0
        self.focus.layer = min(self.focus.layer, depth - 1)
        rewound = self.tab.shown is not None and snapshot.tick < self.tab.shown.end
        self.likelihood.follow(snapshot, rewound)

    def show(self, snapshot: StackSnapshot) -> None:
        self._follow(snapshot)
        tab = self.tab
        page = _SETTINGS[self._work].stage
        by_pass = tab.grain == "pass"
        self.focus.following = by_pass and tab.watchable
        page = "passes" if by_pass and page == "filters" else page
        self.editor.setVisible(page in ("filters", "misread", "gradients", "accuracy"))
        self.editor.show_snapshot(snapshot)
        self._pages.setCurrentWidget(self.on_stage[page])
        for part in (tab.stage, self.stage, self._pages):  # some views choose by their size
            if layout := part.layout():
                layout.activate()
        self.on_stage[page].show_snapshot(snapshot)
        self.modes.show_mode(snapshot.mode)
        for button in self.pad_buttons:
            button.setVisible(snapshot.mode == "draw")
        playing = bool(tab.shown and tab.shown.playing) and snapshot.mode == "train"
        left = self._time_left.text(snapshot.work_left, playing and snapshot.planned)
        tab.steps.show_steps(*strip_for(snapshot, by_pass), left or snapshot.data.title)
        if tab.formula not in tab.waiting:
            title, lines = formula_for(snapshot, self.focus)
            tab.formula.title.setText(title)
            self.lines.show_lines(lines)

    def likelihoods(self) -> tuple[LikelihoodCurve, ...]:
        return self.likelihood.curves()

    def poll(self) -> None:
        self.likelihood.poll(bool(self.tab.shown and self.tab.shown.playing))
        self.data.poll()

    def rest(self) -> None:
        self.likelihood.background.cancel()
        self.data.cancel()

    def close(self) -> None:
        self.rest()
        self.likelihood.background.close()
