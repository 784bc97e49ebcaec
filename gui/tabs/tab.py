"""A tab of the window: it runs one scene at a time, and hosts that experiment's view."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import cached_property
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from gui.experiments.view import AnyView
from gui.graph.view import GraphView
from gui.runtime import compiler
from gui.runtime.frame import Frame
from gui.runtime.frame_scheduler import RedrawScheduler
from gui.runtime.runner import Captured, Runner
from gui.tabs.panel_layout import PanelLayout
from gui.tabs.pins import Pins
from gui.tabs.sidebar import Sidebar
from gui.tabs.tab_host import TabHost, TwinHost
from gui.tabs.twin_view import TwinView
from gui.tabs.view_frame import ViewFrame
from gui.tabs.view_lookup import view_class_of
from gui.theme.restyling import restyle_all, restyle_on_show
from gui.widgets.controls import NumberBox, row
from gui.widgets.notice_bar import Notice
from simulator.core.events import SetParameters
from simulator.core.experiment import AnyExperiment
from simulator.core.snapshot import Snapshot
from simulator.files.tables.decimal_marks import ambiguity_of
from simulator.runs.run_facts import RunFacts, checksums_of, facts_of
from simulator.runs.scenes import Scene, bundled_scenes


class ExperimentTab(QWidget):
    """Takes frames from its runner, and has the view draw whichever parts are due."""

    open_requested = Signal(str)  # what the file is for; see `ReadOptions.use`
    data_requested = Signal(str, object)  # the same, and what takes the content
    cues_requested = Signal(int, object)  # their width, and what takes them
    built = Signal()  # the sidebar and the panels
    undo_actions: tuple[QAction, QAction]  # the window's, from `offer_undo`

    def __init__(self, name: str, title: str) -> None:
        super().__init__()
        self.name = name
        self.title = title
        self.runner = Runner(name, compiler.ready_for_tab(name))
        self.scheduler = RedrawScheduler()
        self.shown: Frame | None = None
        self.view: AnyView | None = None
        self.twin: TwinView | None = None  # while the run on show has one
        self.grain = ""
        self.speed = 1.0
        self.edit_actions: list[QAction] = []
        self._wanted: Scene | None = None
        self._views: dict[type[AnyView], AnyView] = {}
        self._twin_views: dict[AnyView, TwinView] = {}
        self._checksums: tuple[object, dict[str, int]] = (object(), {})  # and of which set-up
        self._shown_parameters: object = None
        self.scenes = [scene for scene in bundled_scenes().values() if scene.tab == name]
        self._panels: PanelLayout | None = None

    @property
    def is_built(self) -> bool:
        return self._panels is not None

    def build(self) -> PanelLayout:
        """Make the sidebar and the panels, unless they exist. They wait for the tab's first use,
        since those of all tabs would hold up the first picture."""
        if self._panels is None:
            sidebar = Sidebar(self.scenes)
            sidebar.scene_chosen.connect(self.load)
            sidebar.parameter_edited.connect(self._set_parameter)
            self._panels = PanelLayout(sidebar, self)
            self._panels.rearranged.connect(self.redraw)
            self.setLayout(row(self._panels))
            self.built.emit()
            restyle_all(self._panels)
            self._panels.show()
        return self._panels

    @property
    def panels(self) -> PanelLayout:
        return self.build()

    @property
    def sidebar(self) -> Sidebar:
        return self.panels.sidebar

    @cached_property
    def _pins(self) -> Pins:
        return Pins(self.panels)

    def restyle(self) -> None:
        if self._panels:
            self._panels.restyle()
        self.redraw()

    def offer_undo(self, undo: QAction, redo: QAction) -> None:
        self.undo_actions = (undo, redo)

    @property
    def snapshot(self) -> Snapshot | None:
        return self.shown.snapshot if self.shown else None

    @property
    def grains(self) -> tuple[str, ...]:
        """The step sizes on offer just now."""
        return self.view.offered_grains(self.view.snapshot) if self.view else ()

    @property
    def playing(self) -> bool:
        return self.shown is not None and self.shown.playing

    @property
    def requested(self) -> Scene | None:
        """The scene that was last asked for."""
        return self._wanted

    @property
    def settled(self) -> bool:
        """Whether nothing more will change on screen by itself."""
        view_busy = any(view.busy for view in self._views_on_show)
        return self.runner.idle and self.shown is self.runner.frame and not view_busy

    @property
    def _views_on_show(self) -> list[AnyView]:
        return [view for view in (self.view, self.twin.view if self.twin else None) if view]

    @property
    def arrived(self) -> bool:
        """Whether the scene last asked for is on show, or could not be opened."""
        return self.settled or (self.shown is not None and self.shown.scene is self._wanted)

    @property
    def transport_due(self) -> bool:
        """Whether the window's transport bar is due to be drawn. It takes the strip's turn."""
        return self.scheduler.is_due(self.panels.strip)

    def load(self, scene: Scene, purpose: object = None) -> None:
        """`purpose` comes back in the runner's journal, along with the run that was replaced."""
        self._wanted = replace(scene)  # a fresh object, so that loading it again is noticed
        shown = self.shown.scene if self.shown else None
        self.runner.load(self._wanted, shown, self.arrangement(), purpose)

    def show_title(self, title: str) -> None:
        self.panels.stage.title.setText(title)

    def capture(self) -> "Future[Captured]":
        """The run so far, with its pace and layout. There must be a scene on show."""
        assert self.shown
        return self.runner.capture(self.shown.scene, self.arrangement())

    def arrangement(self) -> dict[str, Any]:
        """The fields of the scene on show that only the window's thread knows."""
        if self.view is None or self.shown is None:
            return {}
        pins = self._pins.to_save(self.view, self.shown.scene.title)
        # Each view is handed every saved curve, so the longest of a trainer's is the latest.
        curves = (curve for view in self._views_on_show for curve in view.likelihoods())
        longest = {c.trainer: c for c in sorted(curves, key=lambda curve: len(curve.points))}
        places = {}
        for graph in self.panels.widgets_on_show(GraphView):
            if graph.rearranged:
                places.update(graph.places)
        return {
            "grain": self.grain,
            "speed": self.speed,
            "panels": self.panels.shown_names,
            "places": places,
            "results": replace(pins, likelihoods=tuple(longest.values())),
        }

    def pin(self) -> int:
        """Keep the curves on show under those of later runs; returns how many there are."""
        self.unpin()
        count = self._pins.pin(self._facts(self.shown.snapshot)) if self.shown else 0
        self.redraw()
        return count

    def _facts(self, snapshot: Snapshot, with_edits: bool = True) -> RunFacts:
        frame = self.shown
        assert frame
        if with_edits and self._checksums[0] is not frame.setup:
            packed = frame.experiment.codec.pack_setup(frame.setup)
            self._checksums = frame.setup, checksums_of(packed)
        return facts_of(snapshot, frame.scene.title, self._checksums[1])

    def unpin(self) -> None:
        self._pins.clear()
        self.redraw()

    def set_pace(self, grain: str, speed: float, redraw: bool = True) -> None:
        """A control may still offer another scene's `grain`, which could not even be saved."""
        if self.shown is None or grain in self.shown.experiment.grains:
            self.grain = grain
        self.speed = speed
        if self.shown:
            self.runner.set_pace(self.shown.scene, self.grain, speed)
        if redraw:
            self.redraw()

    def _set_parameter(self, name: str, value: object) -> None:
        self._shown_parameters = None  # if it is refused, the form must show the old value again
        is_box = isinstance(self.sidebar.form.editors[name], NumberBox)
        if is_box and (doubt := ambiguity_of(str(value))):
            self.runner.notices.append(Notice(doubt, is_error=True))
        else:
            self.runner.apply(SetParameters({name: value}))

    def seconds_until_poll(self) -> float | None:
        """None unless the window is to keep in step with the runner."""
        return self.scheduler.seconds_until_poll(self.runner.frame, self.shown, self.speed)

    def poll(self) -> None:
        """Draw the runner's latest frame, if it is new."""
        frame = self.runner.frame
        previous = self.shown
        self.scheduler.note_poll(frame, previous, self.speed)
        if frame is not None and frame is not previous:
            self.shown = frame
            if previous is None or previous.scene is not frame.scene:
                self._begin(frame)
            elif (frame.twin is None) != (self.twin is None):
                offered, names = list(self.panels.offered), self.panels.shown_names
                self.panels.release_frames()
                self._follow_twin(frame)
                self.arrange_panels(offered, names)
                previous = None  # so that every part is drawn
            if previous is None or _describes_otherwise(frame, previous):
                self.sidebar.describe(frame.scene, frame.snapshot)
            panels = self.panels
            if panels.maximised:
                self.scheduler.plan_everything()
            else:
                parts: list[object] = [panels.strip, panels.formula, *panels.slots]
                if panels.cover:
                    parts = [panels.strip, panels.formula, *panels.frames]
                self.scheduler.plan(parts, frame, previous, self.speed)
            self._draw()
        if self.view:
            self.view.poll()
        if self.twin:
            self.twin.poll()

    def _begin(self, frame: Frame) -> None:
        scene = frame.scene
        self.panels.show_frames({})
        self.grain = scene.grain
        self.speed = scene.speed
        self._shown_parameters = None
        self.sidebar.show_scene(scene, type(frame.snapshot.parameters))
        self.show_title(scene.title)
        view = self._switch_view(frame)
        view.begin(scene, frame.snapshot)
        self._follow_twin(frame)
        self._offer(view.offered_panels(frame.snapshot))
        self.panels.begin(scene.panels, scene.show_formula, restore=scene.staged)
        if scene.results.pinned or scene.results.pinned_bars:
            self._pins.restore(view, scene.results, scene.title)
        if scene.places:
            self.redraw()
            for graph in self.panels.widgets_on_show(GraphView):
                graph.restore(scene.places)

    def _follow_twin(self, frame: Frame) -> None:
        """Put the twin's stage beside the original's, or take it away."""
        self._end_twin()
        if (view := self.view) is None:
            return
        if frame.twin:
            if view not in self._twin_views:
                self._twin_views[view] = TwinView(view, type(view)(TwinHost(self)), self.panels)
            self.twin = self._twin_views[view]
            self.panels.offer({})  # the slots let go of the side views that it borrows
            self.twin.begin(frame.scene, frame.twin)
        self.panels.stage.set_view(self.twin.stage if self.twin else view.stage)

    def _end_twin(self) -> None:
        if self.twin:
            self.twin.end()
        self.twin = None

    def _offer(self, names: Sequence[str]) -> None:
        if source := self.twin or self.view:
            self.panels.offer({name: source.side_views[name] for name in names})

    def arrange_panels(self, offered: Sequence[str], shown: Sequence[str]) -> None:
        """Change which side views the panels' menus list, and which are on show."""
        if self.view:
            self._offer(offered)
            self.panels.fill_slots(shown)

    @property
    def view_titles(self) -> dict[str, str]:
        """All that a lesson's stage can show of the run, by name. Only side views have titles."""
        if self.view is None:
            return {}
        untitled = dict.fromkeys(("stage", "formula", "strip", *self.view.parts), "")
        return untitled | {name: side.shown_title for name, side in self.panels.offered.items()}

    def cover_with(self, cover: QWidget | None) -> None:
        """Show a lesson's stage in place of the panels; None brings those back."""
        if cover is self.panels.cover:
            return
        self.panels.cover_with(cover)
        if cover is None and self.view:
            self.panels.show_view(self.view)
            self.panels.stage.set_view(self.twin.stage if self.twin else self.view.stage)
            self.panels.fill_slots(self.panels.shown_names)
            restyle_on_show(self)

    def show_in(self, frames: Mapping[str, ViewFrame]) -> None:
        """Show the views of these names in frames on the cover, until the next scene."""
        self.panels.show_frames(frames)
        self.redraw()

    def _fill_frames(self, view: AnyView) -> None:
        """Before each drawing, since the panels take views back whenever they are rearranged."""
        stage = self.twin.stage if self.twin else view.stage
        wholes = {name: side.widget for name, side in self.panels.offered.items()}
        wholes |= {"stage": stage, "formula": view.formula, "strip": view.strip}
        for name, frame in self.panels.frames.items():
            if name in view.parts:
                frame.hold(stage if self.twin else view.parts[name], is_part=not self.twin)
            elif name in wholes:
                frame.hold(wholes[name], is_part=False)
            if layout := frame.layout():
                layout.activate()

    def view_for(self, experiment: type[AnyExperiment]) -> AnyView:
        """It is built when it is first asked for."""
        kind = view_class_of(experiment)
        if kind not in self._views:
            self._views[kind] = kind(TabHost(self))
            self.panels.adopt(self._views[kind])
        return self._views[kind]

    def _switch_view(self, frame: Frame) -> AnyView:
        self._end_twin()
        if self.view:
            self.view.rest()
        self.view = None  # the old view cannot draw this frame, even if the new one fails to build
        view = self.view_for(frame.experiment)
        view.snapshot = frame.snapshot
        self.panels.show_view(view)
        self.edit_actions = view.actions
        self.view = view
        return view

    def redraw(self) -> None:
        """Draw every part of the frame on show."""
        self.scheduler.plan_everything()
        self._draw()

    def _draw(self) -> None:
        view = self.view
        snapshot = self.snapshot
        if view is None or snapshot is None:
            return
        panels = self.panels
        is_due = self.scheduler.is_due
        values = (snapshot.parameters, view.automatic_values(snapshot))
        if values != self._shown_parameters:
            self._shown_parameters = values
            self.sidebar.form.show_values(*values)
        view.snapshot = snapshot
        self._fill_frames(view)
        self._pins.show_run(lambda: self._facts(snapshot))
        twin = self.twin
        if twin and self.shown and (theirs := self.shown.twin):
            twin.take(theirs, [self._facts(each, with_edits=False) for each in (snapshot, theirs)])
        view.show_stage(snapshot)
        if twin:
            twin.show_stage()
        if is_due(panels.strip) and (not panels.cover or "strip" in panels.frames):
            view.show_strip(snapshot)
        if is_due(panels.formula) and (not panels.cover or "formula" in panels.frames):
            whose = f" ({twin.labels[0]})" if twin else ""
            panels.formula.title.setText(view.show_formula(snapshot) + whose)
        if panels.cover:
            names = [name for name in panels.frames if is_due(name) and name in panels.offered]
        else:
            names = [s.name for s in panels.slots if is_due(s) and panels.maximised in (None, s)]
        for name in names:
            panels.offered[name].show(snapshot)

    def leave(self) -> None:
        """A hidden tab neither computes nor draws."""
        self.runner.put_aside()
        for view in self._views_on_show:
            view.rest()

    def shut_down(self) -> None:
        self.runner.close()
        for view in (*self._views.values(), *(twin.view for twin in self._twin_views.values())):
            view.close()


def _describes_otherwise(frame: Frame, previous: Frame) -> bool:
    return (
        frame.scene is not previous.scene
        or frame.setup is not previous.setup
        or (frame.snapshot.altered != previous.snapshot.altered)
    )
