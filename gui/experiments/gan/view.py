"""Puts the GAN's views and controls together."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from gui.experiments.gan import curves, galleries
from gui.experiments.gan.densities import DensitiesView
from gui.experiments.gan.game_diagram import GameDiagram, strip_for
from gui.experiments.gan.plane import BLANK_SHEET, GanPlaneView
from gui.experiments.host import Host
from gui.experiments.view import ExperimentView, SideView
from gui.widgets.controls import ActionButton, MenuButton, action
from gui.widgets.time_left import TimeLeft
from simulator.arrays import Floats
from simulator.experiments.gan.digits import named_target
from simulator.experiments.gan.events import ExtraTurn, SetTarget
from simulator.experiments.gan.experiment import GanExperiment
from simulator.experiments.gan.monitored_game import measured_now
from simulator.experiments.gan.snapshot import GanSnapshot
from simulator.gan.targets import TITLES, Target, bundled_target, points_target
from simulator.runs.scenes import Scene

_COMMON_PANELS = ("losses", "verdicts", "gradients", "divergences", "coverage")
_PANELS_FOR_POINTS = (*_COMMON_PANELS, "mean")
_PANELS_FOR_PICTURES = (*_COMMON_PANELS, "neighbours")
_PANELS_FOR_DIGITS = (*_COMMON_PANELS, "classes", "neighbours")
_OF_SAMPLES = ("divergences", "coverage", "mean", "classes")
_DRAWING = "Your drawing"
_LAYERS = {"heat": "D's &heat map", "arrows": "Gradient &arrows", "grid": "G's warped &grid"}


class GanView(ExperimentView[GanSnapshot]):
    experiment = GanExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.plane = GanPlaneView()
        self.profile = DensitiesView()
        self.samples = galleries.Samples()
        self.stage = self._pages = QStackedWidget()
        for page in (self.plane, self.profile, self.samples):
            self._pages.addWidget(page)
        self.formula = self.flow = GameDiagram()
        self.plane.sprayed.connect(self._add_points)
        self.samples.chosen.connect(host.redraw)
        self.neighbours = galleries.Neighbours()
        widgets: dict[str, tuple[str, Any]] = {
            "losses": ("Losses", curves.LossPlot()),
            "verdicts": ("D's mean output", curves.DiscriminatorOutputPlot()),
            "gradients": ("Gradient sizes", curves.PlayerGradientPlot()),
            "divergences": ("KL and Jensen-Shannon", curves.DivergencePlot()),
            "coverage": ("Modes and good samples", curves.CoveragePlot()),
            "mean": ("Where the samples are", curves.MeanPlot()),
            "classes": ("Digits made", curves.ClassPlot()),
            "neighbours": ("Samples and the data", self.neighbours),
        }
        self.side_views = {
            name: SideView(
                title,
                view,
                self._measuring(view.show_snapshot) if name in _OF_SAMPLES else view.show_snapshot,
            )
            for name, (title, view) in widgets.items()
        }
        self._build_tools()
        self._time_left = TimeLeft()
        self._drawn = np.zeros((0, 2))
        self._offered: tuple[str, ...] = ()

    def _measuring(self, show: Callable[[GanSnapshot], None]) -> Callable[[GanSnapshot], None]:
        """Measuring G takes too long for every frame of fast play, which shows the last reading."""

        def show_measured(snapshot: GanSnapshot) -> None:
            if self.host.watchable or not self.host.playing:
                snapshot = replace(snapshot, matches=tuple(map(measured_now, snapshot.matches)))
            show(snapshot)

        return show_measured

    def _build_tools(self) -> None:
        turns = [
            action(
                self.stage,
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
        self.targets = MenuButton(self.stage, "Target", "Choose what G should imitate", "target")
        self.targets.menu().addActions(
            [
                action(self.stage, title, partial(self._choose, name))
                for name, title in (TITLES | {"digits": "Digits"}).items()
            ]
        )
        self.targets.menu().addSeparator()
        self.draw = action(self.stage, "&Draw points with the mouse", self._start_drawing, "W")
        self.targets.menu().addActions(
            [
                self.draw,
                action(
                    self.stage, "Open points or pictures…", partial(self.host.ask_for_file, "gan")
                ),
            ]
        )
        self.layers = MenuButton(
            self.stage, "Layers", "Choose what is drawn", "layers-outline", False
        )
        toggles = [
            action(self.stage, text, partial(self._toggle, name)) for name, text in _LAYERS.items()
        ]
        for toggle in toggles:
            toggle.setCheckable(True)
            toggle.setChecked(True)
        self.layers.menu().addActions(toggles)
        self.class_menu = galleries.ClassMenu(self.stage, self.host)
        self.tools = [*self.turn_buttons, self.class_menu, self.targets, self.layers]
        self.actions = [*turns, self.draw, *toggles]

    def _extra_turn(self, of_generator: bool) -> None:
        self.host.step_after(ExtraTurn(of_generator), "turn")

    def _toggle(self, layer: str) -> None:
        self.plane.layers[layer] ^= True
        self.plane.update()

    def _set_target(self, target: Target, replaces: bool = True) -> None:
        self.host.pause()
        if replaces:
            self.host.send_replacement(SetTarget(target))
        else:
            self.host.send(SetTarget(target))

    def _choose(self, name: str) -> None:
        self._stop_drawing()
        self._set_target(named_target(name))

    def _start_drawing(self) -> None:
        self.host.pause()
        if self._pages.currentWidget() is not self.plane:
            self._set_target(bundled_target("blob"))
        self.plane.drawing = True
        self.plane.blank = True
        self._drawn = np.zeros((0, 2))
        self.host.redraw()

    def _stop_drawing(self) -> None:
        self.plane.drawing = False
        self.plane.blank = False

    def _add_points(self, points: Floats) -> None:
        first = self.plane.blank
        self._drawn = np.vstack([self._drawn, points])
        self.plane.blank = False
        drawing = replace(points_target(_DRAWING, self._drawn), window=BLANK_SHEET)
        self._set_target(drawing, replaces=first)

    def _follow_undo(self, target: Target) -> None:
        """Points that Undo has taken back must not return with the next stroke."""
        if self.plane.drawing and not self.plane.blank and self.host.settled:
            drawn = target.title == _DRAWING
            self._drawn = target.in_own_units(target.data) if drawn else np.zeros((0, 2))

    def begin(self, scene: Scene, snapshot: GanSnapshot) -> None:
        self._stop_drawing()
        self.samples.forget()
        self._offered = self.offered_panels(snapshot)

    def offered_panels(self, snapshot: GanSnapshot) -> tuple[str, ...]:
        target = snapshot.setup.target
        if target.digits:
            return _PANELS_FOR_DIGITS
        return _PANELS_FOR_PICTURES if target.shape else _PANELS_FOR_POINTS

    def _follow_kind_of_target(self, snapshot: GanSnapshot) -> None:
        self.draw.setEnabled(snapshot.setup.target.shape is None)
        if (offered := self.offered_panels(snapshot)) != self._offered:
            self._offered = offered
            kept = [name for name in self.host.slot_panels if name in offered]
            self.host.arrange_panels(offered, kept)

    @property
    def _highlighted(self) -> bool:
        """Whether the present sub-step is on show for long enough to be pointed out."""
        host = self.host
        return host.watchable and (host.pace.grain != "round" or not host.playing)

    def show_stage(self, snapshot: GanSnapshot) -> None:
        target = snapshot.setup.target
        self.neighbours.playing = self.host.playing
        if self.host.playing:
            self._stop_drawing()
        self._follow_undo(target)
        self._follow_kind_of_target(snapshot)
        page = self.samples if target.shape else self.plane if target.width == 2 else self.profile
        self._pages.setCurrentWidget(page)
        self.layers.setVisible(page is self.plane)
        self.lay_out_stage(page)
        match = snapshot.matches[0]
        self.class_menu.show_classes(match.game.classes, snapshot.setup.asked)
        if isinstance(page, galleries.Samples):
            page.show_samples(snapshot.generator(), match.noise, snapshot.setup.asked)
        elif len(snapshot.matches) > 1:  # their headings count the modes, as a legend does
            self._measuring(page.show_snapshot)(snapshot)
        else:
            page.show_snapshot(snapshot)

    def show_strip(self, snapshot: GanSnapshot) -> None:
        steps, narration = strip_for(snapshot, self._highlighted)
        if self.plane.drawing:
            narration = "Drag on the plane to add points, then play."
        training = self.host.playing and snapshot.rounds_left > 0
        aside = self._time_left.text(snapshot.rounds_left, training)
        if not aside and not (self._highlighted and snapshot.sub_step):
            aside = snapshot.setup.target.title
        self.steps.show_steps(steps, narration, aside)

    def show_formula(self, snapshot: GanSnapshot) -> str:
        self.flow.show_snapshot(snapshot, self._highlighted)
        name = snapshot.matches[0].name
        return f"The game on the left: {name}" if name else "The game"
