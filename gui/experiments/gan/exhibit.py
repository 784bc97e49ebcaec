"""Puts the GAN's views and controls together."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from gui.experiments.gan import curves, galleries
from gui.experiments.gan.flow import FlowView, strip_for
from gui.experiments.gan.plane import BLANK_SHEET, GanPlaneView
from gui.experiments.gan.profile import ProfileView
from gui.tabs.exhibits import Exhibit, ExhibitTab
from gui.tabs.workspace import SideView
from gui.widgets.controls import ActionButton, MenuButton, action
from gui.widgets.time_left import TimeLeft
from simulator.arrays import Floats
from simulator.experiments.gan.events import ExtraTurn, SetTarget
from simulator.experiments.gan.experiment import GanExperiment
from simulator.experiments.gan.snapshot import GanSnapshot
from simulator.gan.targets import TITLES, Target, bundled_target, points_target
from simulator.runs.scenes import Scene

_OF_ALL = ("losses", "verdicts", "gradients", "divergences", "coverage")
_DRAWING = "Your drawing"
_LAYERS = {"heat": "D's &heat map", "arrows": "Gradient &arrows", "grid": "G's warped &grid"}


class GanExhibit(Exhibit[GanSnapshot]):
    def __init__(self, tab: ExhibitTab) -> None:
        super().__init__(tab)
        self.plane = GanPlaneView()
        self.profile = ProfileView()
        self.samples = galleries.Samples()
        self.stage = self._pages = QStackedWidget()
        for page in (self.plane, self.profile, self.samples):
            self._pages.addWidget(page)
        self.formula = self.flow = FlowView()
        self.plane.sprayed.connect(self._add_points)
        self.neighbours = galleries.Neighbours()
        widgets: dict[str, tuple[str, Any]] = {
            "losses": ("Losses", curves.LossPlot()),
            "verdicts": ("D's mean output", curves.VerdictPlot()),
            "gradients": ("Gradient sizes", curves.PlayerGradientPlot()),
            "divergences": ("KL and Jensen-Shannon", curves.DivergencePlot()),
            "coverage": ("Modes and good samples", curves.CoveragePlot()),
            "mean": ("Where the samples are", curves.MeanPlot()),
            "classes": ("Digits made", curves.ClassPlot()),
            "neighbours": ("GAN and RBM samples", self.neighbours),
        }
        self.views = {
            name: SideView(title, view, view.show_snapshot)
            for name, (title, view) in widgets.items()
        }
        self._build_tools()
        self._time_left = TimeLeft()
        self._drawn = np.zeros((0, 2))

    def _build_tools(self) -> None:
        tab = self.tab
        turns = [
            action(
                tab,
                f"A turn for &{player}",
                partial(self._extra_turn, player == "G"),
                key,
                f"Let {player} alone take a turn",
            )
            for player, key in (("D", "Shift+D"), ("G", "Shift+G"))
        ]
        self.turn_buttons = [
            ActionButton(turn, "step-forward", player)
            for turn, player in zip(turns, "DG", strict=True)
        ]
        self.targets = MenuButton(tab, "Target", "Choose what G should imitate", "target")
        self.targets.menu().addActions(
            [action(tab, title, partial(self._choose, name)) for name, title in TITLES.items()]
        )
        self.targets.menu().addSeparator()
        self.draw = action(tab, "&Draw points with the mouse", self._start_drawing, "W")
        self.targets.menu().addActions(
            [self.draw, action(tab, "Open a file of points…", lambda: tab.open_requested.emit(""))]
        )
        self.layers = MenuButton(tab, "Layers", "Choose what is drawn", "layers-outline", False)
        toggles = [action(tab, text, partial(self._toggle, name)) for name, text in _LAYERS.items()]
        for toggle in toggles:
            toggle.setCheckable(True)
            toggle.setChecked(True)
        self.layers.menu().addActions(toggles)
        self.tools = [*self.turn_buttons, self.targets, self.layers]
        self.actions = [*turns, self.draw, *toggles]

    def _extra_turn(self, of_generator: bool) -> None:
        self.tab.runner.step_after(ExtraTurn(of_generator), "turn")

    def _toggle(self, layer: str) -> None:
        self.plane.layers[layer] ^= True
        self.plane.update()

    def _set_target(self, target: Target, replaces: bool = True) -> None:
        self.tab.runner.pause()
        if replaces:
            self.tab.runner.replace_with(SetTarget(target))
        else:
            self.tab.runner.apply(SetTarget(target))

    def _choose(self, name: str) -> None:
        self._stop_drawing()
        self._set_target(bundled_target(name))

    def _start_drawing(self) -> None:
        self.tab.runner.pause()
        if self._pages.currentWidget() is not self.plane:
            self._set_target(bundled_target("blob"))
        self.plane.drawing = self.plane.blank = True
        self._drawn = np.zeros((0, 2))
        self.tab.redraw()

    def _stop_drawing(self) -> None:
        self.plane.drawing = self.plane.blank = False

    def _add_points(self, points: Floats) -> None:
        first = self.plane.blank
        self._drawn = np.vstack([self._drawn, points])
        self.plane.blank = False
        drawing = replace(points_target(_DRAWING, self._drawn), window=BLANK_SHEET)
        self._set_target(drawing, replaces=first)

    def _follow_undo(self, target: Target) -> None:
        """Points that Undo has taken back must not return with the next stroke."""
        if self.plane.drawing and not self.plane.blank and self.tab.settled:
            drawn = target.title == _DRAWING
            self._drawn = target.in_own_units(target.data) if drawn else np.zeros((0, 2))

    def begin(self, scene: Scene, snapshot: GanSnapshot) -> None:
        self._stop_drawing()
        self.tab.grains = GanExperiment.grains
        pictures = snapshot.setup.target.shape is not None
        offered = (*_OF_ALL, *(("classes", "neighbours") if pictures else ("mean",)))
        self.tab.offer_views({name: self.views[name] for name in offered})
        self.targets.setVisible(not pictures)
        self.draw.setEnabled(not pictures)

    def show(self, snapshot: GanSnapshot) -> None:
        tab = self.tab
        target = snapshot.setup.target
        self.neighbours.playing = playing = bool(tab.shown and tab.shown.playing)
        if playing:
            self._stop_drawing()
        self._follow_undo(target)
        page = self.samples if target.shape else self.plane if target.width == 2 else self.profile
        self._pages.setCurrentWidget(page)
        self.layers.setVisible(page is self.plane)
        for part in (tab.stage, self._pages, page):  # the grid chooses by its size
            if layout := part.layout():
                layout.activate()
        page.show_snapshot(snapshot)
        lit = tab.watchable and (tab.grain != "round" or not playing)
        self.flow.show_snapshot(snapshot, lit)
        steps, narration = strip_for(snapshot, lit)
        if self.plane.drawing:
            narration = "Drag on the plane to add points, then play."
        left = self._time_left.text(snapshot.rounds_left, playing and snapshot.rounds_left > 0)
        tab.steps.show_steps(
            steps, narration, left or ("" if lit and snapshot.sub_step else target.title)
        )
        name = snapshot.matches[0].name
        tab.formula.title.setText(f"The game{f' on the left: {name}' if name else ''}")
