"""The base of every experiment's view."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.experiments.host import Host
from gui.widgets.step_strip import StepStrip
from simulator.core.experiment import AnyExperiment
from simulator.core.snapshot import Snapshot
from simulator.runs.results import LikelihoodCurve
from simulator.runs.scenes import Scene

_SnapshotT = TypeVar("_SnapshotT", bound=Snapshot)


class SideView(NamedTuple):
    """Something that a side panel can show."""

    title: str
    widget: QWidget
    show: Callable[[Any], None]  # takes the experiment's snapshot
    hall_title: str = ""  # if the hall sees less than `title` says

    @property
    def shown_title(self) -> str:
        return self.hall_title if theme.look.hall and self.hall_title else self.title


class ExperimentView(ABC, Generic[_SnapshotT]):
    """Draws one experiment's snapshots, and turns the user's input into its events.

        ┌───────── strip ─────────┬────────────┐
        ├───────── stage ─ tools ─┤ side views │
        ├──────── formula ────────┤            │
        └─────────────────────────┴────────────┘

    A subclass names its `experiment`, makes `stage`, `formula` and `side_views` in its
    constructor, and draws them in the `show_` methods. `show_stage` is called first, for every
    snapshot that is shown. The other parts may miss snapshots, so nothing may depend on them.

    The view of `simulator.experiments.a.b` is found in `gui.experiments.a.b`, and that of
    `simulator.experiments.a.experiment` in `gui.experiments.a.view`. It is built when its first
    scene opens, and serves all later ones. A second one draws any twin, so views share no state.
    """

    experiment: ClassVar[type[AnyExperiment]]
    stage: QWidget
    formula: QWidget
    snapshot: _SnapshotT  # the one on show; the host sets it before `begin`

    def __init__(self, host: Host) -> None:
        self.host = host
        self.steps = StepStrip()
        self.strip: QWidget = self.steps  # unless the view has a strip of another kind
        # By the names that scenes, lessons and saved pins know them by.
        self.side_views: dict[str, SideView] = {}
        # What a lesson can show alone, by name: widgets of the stage, or ones made for that.
        self.parts: dict[str, QWidget] = {}
        self.tools: list[QWidget] = []  # for the stage's header
        self.actions: list[QAction] = []  # for the Edit menu

    @abstractmethod
    def show_stage(self, snapshot: _SnapshotT) -> None: ...

    @abstractmethod
    def show_strip(self, snapshot: _SnapshotT) -> None: ...

    @abstractmethod
    def show_formula(self, snapshot: _SnapshotT) -> str:
        """Draw the formula, and return its title."""

    def begin(self, scene: Scene, snapshot: _SnapshotT) -> None:
        """Forget the last scene: `scene` is about to be shown."""

    def share_choices(self, original: Self) -> None:
        """This view draws a twin: agree with `original` on what the user has chosen to look at.
        The selection in a graph is shared without this."""

    def offered_panels(self, snapshot: _SnapshotT) -> Sequence[str]:
        """The side views that suit a scene which opens on `snapshot`."""
        return tuple(self.side_views)

    def offered_grains(self, snapshot: _SnapshotT) -> tuple[str, ...]:
        """Those of the experiment's grains that make sense just now."""
        return self.experiment.grains

    def automatic_values(self, snapshot: _SnapshotT) -> Mapping[str, float]:
        """What the parameters that are left blank come to."""
        return {}

    def likelihoods(self) -> tuple[LikelihoodCurve, ...]:
        """Estimates that were made beside the run, to be saved with it."""
        return ()

    @property
    def busy(self) -> bool:
        """Whether some work in the background will still change the picture."""
        return False

    def poll(self) -> None:
        """Collect the results of background work. Called many times a second while on show."""

    def rest(self) -> None:
        """Stop any work in the background: the view is no longer on show."""

    def close(self) -> None:
        """Join any threads."""

    def lay_out_stage(self, *parts: QWidget) -> None:
        """Give the stage and these `parts` of it their sizes now, rather than before the next
        paint, for widgets that decide how much to show by their size."""
        for widget in (self.stage.parentWidget(), self.stage, *parts):
            if widget and (layout := widget.layout()):
                layout.activate()


AnyView = ExperimentView[Any]
