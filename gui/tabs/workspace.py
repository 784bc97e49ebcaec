"""What every tab shares: a runner, a sidebar, a stage with a strip and a formula, and panels."""

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QSizePolicy, QWidget

from gui.graph.view import GraphView
from gui.plots.plot import Plot
from gui.runtime import compiler
from gui.runtime.redraw_budget import RedrawBudget
from gui.runtime.runner import WATCHABLE_SPEED, Captured, Frame, Runner
from gui.tabs.panel import ChoicePanel, Panel
from gui.tabs.sidebar import Sidebar
from gui.theme import px
from gui.widgets.canvas import Canvas
from gui.widgets.controls import column, row, styled
from simulator.core.events import SetParameters
from simulator.core.snapshot import Snapshot
from simulator.runs.results import PinnedPlot, Results
from simulator.runs.scenes import Scene, bundled_scenes

_Snapshot = TypeVar("_Snapshot", bound=Snapshot)
_Widget = TypeVar("_Widget", bound=QWidget)
_MOST_SLOTS = 3
_STEP_EVERY_FRAME = 60  # steps a second


class SideView(NamedTuple):
    title: str
    widget: QWidget
    show: Callable[[Any], None]  # takes the tab's snapshot


class Workspace(QWidget, Generic[_Snapshot]):
    """A subclass builds its views, calls `assemble`, and draws them in `show_snapshot`."""

    name: ClassVar[str]
    title: ClassVar[str]
    grains: tuple[str, ...]  # those on offer now
    open_requested = Signal(str)  # what the file is for; see `ReadOptions.use`

    def __init__(self) -> None:
        super().__init__()
        self.runner = Runner(self.name, compiler.ready[self.name])
        self.shown: Frame | None = None
        self._wanted: Scene | None = None
        self._formula_shown = True
        self._bare = False
        self.grain = self.grains[0]
        self.speed = 1.0
        self.edit_actions: list[QAction] = []
        scenes = [scene for scene in bundled_scenes().values() if scene.tab == self.name]
        self.sidebar = Sidebar(scenes)
        self.sidebar.scene_chosen.connect(self.load)
        self.sidebar.parameter_edited.connect(self._set_parameter)
        self.strip = styled(QFrame(), "card")
        self.stage = Panel()
        self.formula = Panel()
        self.views: Mapping[str, SideView] = {}
        self.maximised: Panel | None = None
        self._shown_parameters: object = None
        self.missed_frame = False  # whether the last poll found no new step where one was due
        self._turns = RedrawBudget()
        self._held = list[Canvas]()
        self.waiting: list[QWidget] = []  # the parts that sit this frame out

    def assemble(self, strip: QLayout, views: Mapping[str, SideView]) -> None:
        self._strip_layout = strip
        self.strip.setLayout(strip)
        self._all_slots = [ChoicePanel() for _ in range(_MOST_SLOTS)]
        self.slots = self._all_slots[:]  # those in use
        self.offer_views(views)
        self._middle = QWidget()
        self._side = QWidget()
        self._pair = column(self.stage, self.formula)
        self._middle.setLayout(column(self.strip, self._pair))
        self._side.setLayout(column(*self.slots))
        for slot in self.slots:
            slot.chosen.connect(partial(self.put_view, slot))
            slot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for panel in (self.stage, self.formula):
            panel.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        for panel in (self.stage, self.formula, *self.slots):
            panel.maximise_requested.connect(partial(self.toggle_maximised, panel))
        layout = row(self.sidebar, self._middle, self._side)
        for place, share in ((1, 64), (2, 36)):
            layout.setStretch(place, share)
        for part in (self._middle, self._side):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setLayout(layout)

    def offer_views(self, views: Mapping[str, SideView]) -> None:
        """What the side panels can show from now on; `fill_slots` must follow."""
        if views == self.views:
            return
        self.views = views
        for slot in self._all_slots:
            slot.set_view(None)
            slot.offer({name: view.title for name, view in views.items()})
        for view in views.values():
            if view.widget.parent() is None:
                view.widget.setParent(self)
            view.widget.hide()

    def restyle(self) -> None:
        self._strip_layout.setContentsMargins(px(10), px(5), px(8), px(5))
        self._size_formula()
        self.redraw()

    def _size_formula(self) -> None:
        """On a projector with no side panels, the working goes beside the stage."""
        beside = self._bare and not self.slots
        way = QBoxLayout.Direction
        self._pair.setDirection(way.LeftToRight if beside else way.TopToBottom)
        for place, share in enumerate((2, 3) if beside else (0, 0)):
            self._pair.setStretch(place, share)
        if beside or self.maximised is self.formula:
            self.formula.setMaximumHeight(1 << 20)
        else:
            self.formula.setFixedHeight(px(162))

    def begin_scene(self, scene: Scene, snapshot: _Snapshot) -> None:
        raise NotImplementedError

    def show_snapshot(self, snapshot: _Snapshot) -> None:
        raise NotImplementedError

    def automatic_values(self, snapshot: _Snapshot) -> Mapping[str, float]:
        """What the parameters that are left blank come to."""
        return {}

    @property
    def snapshot(self) -> _Snapshot | None:
        return cast("_Snapshot", self.shown.snapshot) if self.shown else None

    @property
    def watchable(self) -> bool:
        """Whether steps come slowly enough for highlights to help rather than flicker."""
        return not (self.shown and self.shown.playing) or self.speed <= WATCHABLE_SPEED

    @property
    def settled(self) -> bool:
        """Whether nothing more will change on screen by itself."""
        return self.runner.idle and self.shown is self.runner.frame

    @property
    def arrived(self) -> bool:
        """Whether the scene last asked for is on show, or could not be opened."""
        return self.settled or (self.shown is not None and self.shown.scene is self._wanted)

    def load(self, scene: Scene, purpose: object = None) -> None:
        """`purpose` comes back in the runner's journal, along with the run that was replaced."""
        self._wanted = replace(scene)  # a fresh object, so that loading it again is noticed
        shown = self.shown.scene if self.shown else None
        self.runner.load(self._wanted, shown, self.arrangement(), purpose)

    def show_title(self, title: str) -> None:
        self.stage.title.setText(title)

    def offer_undo(self, undo: QAction, redo: QAction) -> None:
        """Takes the window's Undo and Redo, for a tab that has buttons for them."""

    @property
    def requested(self) -> bool:
        return self._wanted is not None

    def capture(self) -> "Future[Captured]":
        """The run so far, with its pace and layout. There must be a scene on show."""
        assert self.shown
        return self.runner.capture(self.shown.scene, self.arrangement())

    def arrangement(self) -> dict[str, Any]:
        """The fields of the scene on show that only the window's thread knows."""
        if self.shown is None:
            return {}
        return {
            "grain": self.grain,
            "speed": self.speed,
            "panels": tuple(slot.name for slot in self.slots),
            "places": {
                k: v
                for graph in self._on_show(GraphView)
                if graph.rearranged
                for k, v in graph.places.items()
            },
            "results": self.results(),
        }

    def results(self) -> Results:
        """What the views hold that the run does not."""
        plots = self._plots().items()
        return Results(
            tuple(plot.pinned._replace(plot=name) for name, plot in plots if plot.pinned)
        )

    def all_views(self) -> Mapping[str, SideView]:
        """The side views of this scene, whether or not they are on offer just now."""
        return self.views

    def _plots(self) -> dict[str, Plot]:
        """Each plot under the name that files know it by: its view's, and its place in that."""
        views = {name: view.widget for name, view in self.all_views().items()}
        if self.stage.view:
            views["stage"] = self.stage.view
        return {
            f"{name}/{place}": plot
            for name, view in views.items()
            for place, plot in enumerate(
                [view] if isinstance(view, Plot) else view.findChildren(Plot)
            )
        }

    def _restore_pins(self, pinned: Sequence[PinnedPlot]) -> None:
        self.unpin()
        plots = self._plots()
        for curves in pinned:
            if curves.plot in plots:
                plots[curves.plot].show_pinned(curves)

    def _on_show(self, kind: type[_Widget]) -> list[_Widget]:
        views = (panel.view for panel in (self.stage, *self.slots) if panel.view)
        return [
            w
            for v in views
            for w in (v, *v.findChildren(kind))
            if isinstance(w, kind) and (w is v or w.isVisibleTo(v))
        ]

    def pin(self) -> int:
        """Keep the curves on show under those of later runs; returns how many there are."""
        self.unpin()
        return sum(plot.pin() for plot in self._on_show(Plot))

    def unpin(self) -> None:
        for plot in self.findChildren(Plot):
            plot.unpin()
        self.redraw()

    def set_pace(self, grain: str, speed: float, redraw: bool = True) -> None:
        self.grain = grain
        self.speed = speed
        if self.shown:
            self.runner.set_pace(self.shown.scene, grain, speed)
        if redraw:
            self.redraw()

    def _set_parameter(self, name: str, value: object) -> None:
        self._shown_parameters = None  # if it is refused, the form must show the old value again
        self.runner.apply(SetParameters({name: value}))

    def poll(self) -> None:
        frame = self.runner.frame
        previous = self.shown
        steady = _STEP_EVERY_FRAME <= self.speed < math.inf
        self.missed_frame = bool(steady and frame and frame is previous and frame.playing)
        if frame is None or frame is previous:
            return
        self.shown = frame
        if previous is None or previous.scene is not frame.scene:
            self._begin(frame)
        if self.watchable or self.maximised or not (previous and previous.playing):
            self.redraw()
        else:
            self.redraw(self._turns.next([self.strip, self.formula, *self.slots], self.speed))

    def _begin(self, frame: Frame) -> None:
        scene = frame.scene
        self.grain = scene.grain
        self.speed = scene.speed
        self._shown_parameters = None
        self.sidebar.show_scene(scene, type(frame.snapshot.parameters))
        self.stage.title.setText(scene.title)
        self.begin_scene(scene, cast("_Snapshot", frame.snapshot))
        self._formula_shown = scene.show_formula
        self.maximised = None if scene.staged else self.maximised
        offered = [name for name in dict.fromkeys(scene.panels) if name in self.views]
        self.fill_slots(offered if offered or not scene.panels else list(self.views)[:2])
        if scene.results.pinned:
            self._restore_pins(scene.results.pinned)
        if scene.places:
            self.redraw()
            for graph in self._on_show(GraphView):
                graph.restore(scene.places)

    def redraw(self, parts: Sequence[QWidget] | None = None) -> None:
        """The stage, and of the strip, the formula and the side panels either all or `parts`."""
        if (snapshot := self.snapshot) is None:
            return
        others = () if parts is None else (self.strip, self.formula, *self.slots)
        self.waiting = [part for part in others if part not in (parts or ())]
        held = [view for part in self.waiting for view in part.findChildren(Canvas)]
        for view in {*self._held, *held}:
            view.hold(view in held)
        self._held = held
        values = (snapshot.parameters, self.automatic_values(snapshot))
        if values != self._shown_parameters:
            self._shown_parameters = values
            self.sidebar.form.show_values(*values)
        self.show_snapshot(snapshot)
        for slot in self.slots:
            if slot not in self.waiting and self.maximised in (None, slot):
                self.views[slot.name].show(snapshot)

    def fill_slots(self, names: Sequence[str]) -> None:
        self.slots = self._all_slots[: len(names)]
        for slot, name in zip_longest(self._all_slots, names):
            if name is None or slot.view is not self.views[name].widget:
                slot.set_view(None)
        for slot, name in zip(self.slots, names, strict=True):
            slot.show_view(name, self.views[name].widget)
        self._arrange(None if self.maximised in self._all_slots[len(names) :] else self.maximised)

    def put_view(self, slot: ChoicePanel, name: str) -> None:
        """A view that is already in another slot swaps places."""
        if not self.shown or slot not in self.slots or name not in self.views:
            return  # the first scene is still on its way, or another came while the menu was open
        swapped = [slot.name if other.name == name else other.name for other in self.slots]
        swapped[self.slots.index(slot)] = name
        self.fill_slots(swapped)
        self.redraw()

    def toggle_maximised(self, panel: Panel | None) -> None:
        self._arrange(None if panel is self.maximised else panel)
        self.redraw()

    def maximise_slot(self, place: int) -> None:
        if place < len(self.slots):
            self.toggle_maximised(self.slots[place])

    def set_bare(self, bare: bool) -> None:
        """Without the sidebar and the panels' buttons."""
        self._bare = bare
        self._arrange(self.maximised)

    def _arrange(self, chosen: Panel | None) -> None:
        self.maximised = chosen
        usual = (self.stage, *[self.formula] * self._formula_shown, *self.slots)
        for other in (self.stage, self.formula, *self._all_slots):
            other.setVisible(other is chosen if chosen else other in usual)
            other.buttons.setVisible(not self._bare)
            other.maximise.set_icon("arrow-collapse" if other is chosen else "arrow-expand")
        self.sidebar.setVisible(chosen is None and not self._bare)
        self._middle.setVisible(chosen not in self.slots)
        self._side.setVisible(chosen in self.slots if chosen else bool(self.slots))
        self._size_formula()
        self._activate_layouts()

    def _activate_layouts(self) -> None:
        """Some views decide how much to show by their size."""
        for part in (self, self._middle, self._side, *self.slots):
            if layout := part.layout():
                layout.activate()

    def leave(self) -> None:
        """A hidden tab neither computes nor draws."""
        self.runner.pause()

    def shut_down(self) -> None:
        self.runner.close()
