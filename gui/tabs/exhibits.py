"""A tab whose scenes are different experiments, each drawn by an exhibit of its own."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from gui.tabs.workspace import SideView, Workspace
from gui.theme.styling import restyle_all
from gui.widgets.controls import row
from gui.widgets.step_strip import StepStrip
from simulator.core.snapshot import Snapshot
from simulator.runs.results import LikelihoodCurve, Results
from simulator.runs.scenes import Scene

_Snapshot = TypeVar("_Snapshot", bound=Snapshot)


class Exhibit(Generic[_Snapshot]):
    """Makes `stage`, `formula` and `views`, and draws them and the tab's `steps` in `show`."""

    stage: QWidget
    formula: QWidget
    views: dict[str, SideView]
    grains: tuple[str, ...] = ("step",)
    now: _Snapshot  # on show

    def __init__(self, tab: "ExhibitTab") -> None:
        self.tab = tab
        self.tools: list[QWidget] = []  # for the stage's header
        self.actions: list[QAction] = []  # for the Edit menu

    @property
    def busy(self) -> bool:
        """Whether some work in the background will still change the picture."""
        return False

    def begin(self, scene: Scene, snapshot: _Snapshot) -> None:
        self.tab.grains = self.grains
        self.tab.offer_views(self.views)

    def show(self, snapshot: _Snapshot) -> None:
        raise NotImplementedError

    def likelihoods(self) -> tuple[LikelihoodCurve, ...]:
        """Estimates that were made beside the run, to be saved with it."""
        return ()

    def poll(self) -> None:
        """Called many times a second, whether or not there is a new frame."""

    def rest(self) -> None:
        """Stop any work in the background: the exhibit is no longer on show."""

    def close(self) -> None:
        """Join any threads."""


class ExhibitTab(Workspace[Snapshot]):
    """An exhibit is built when its first scene opens, so unused ones cost nothing at start-up."""

    grains: tuple[str, ...] = ("step",)
    kinds: ClassVar[Mapping[type[Snapshot], Callable[["ExhibitTab"], Exhibit[Any]]]]

    def __init__(self) -> None:
        super().__init__()
        self.steps = StepStrip()
        self.exhibit: Exhibit[Any] | None = None
        self._built: dict[type[Snapshot], Exhibit[Any]] = {}
        self.assemble(row(self.steps), {})
        self.steps.show_steps((), "Preparing the scene…")

    @property
    def settled(self) -> bool:
        return super().settled and not (self.exhibit and self.exhibit.busy)

    def begin_scene(self, scene: Scene, snapshot: Snapshot) -> None:
        if self.exhibit:
            self.exhibit.rest()
            for tool in self.exhibit.tools:
                tool.hide()
        if (kind := type(snapshot)) not in self._built:
            self._built[kind] = self._build(kind)
        self.exhibit = exhibit = self._built[kind]
        for tool in exhibit.tools:
            tool.show()
        self.stage.set_view(exhibit.stage)
        self.formula.set_view(exhibit.formula)
        self.edit_actions = exhibit.actions
        exhibit.now = snapshot
        exhibit.begin(scene, snapshot)

    def _build(self, kind: type[Snapshot]) -> Exhibit[Any]:
        exhibit = self.kinds[kind](self)
        for tool in exhibit.tools:
            self.stage.tools.addWidget(tool)
        for widget in (exhibit.stage, exhibit.formula, *(v.widget for v in exhibit.views.values())):
            widget.setParent(self)
            widget.hide()
            restyle_all(widget)
        restyle_all(self.stage)
        return exhibit

    def results(self) -> Results:
        likelihoods = self.exhibit.likelihoods() if self.exhibit else ()
        return replace(super().results(), likelihoods=likelihoods)

    def all_views(self) -> Mapping[str, SideView]:
        return self.exhibit.views if self.exhibit else {}

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if self.exhibit:
            self.exhibit.now = snapshot
            self.exhibit.show(snapshot)

    def poll(self) -> None:
        super().poll()
        if self.exhibit:
            self.exhibit.poll()

    def leave(self) -> None:
        super().leave()
        if self.exhibit:
            self.exhibit.rest()

    def shut_down(self) -> None:
        super().shut_down()
        for exhibit in self._built.values():
            exhibit.close()
