"""Any scene, driven from a script."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import ArrayLike
from pydantic import ValidationError
from threadpoolctl import threadpool_limits

from simulator.arrays import Array
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns, as_patterns
from simulator.boltzmann.problem import Problem
from simulator.core.events import Event, SetParameters, SetTwin, adapter_for, argument_types
from simulator.core.experiment import AnyExperiment
from simulator.deep.examples import Dataset, Examples, with_gaps
from simulator.deep.rbm import Rbm
from simulator.deep.stack import Stack, as_stack
from simulator.errors import InputError, require_choice, require_count, warn_caller
from simulator.files.read_functions import warn_of_notes
from simulator.parameters import explain
from simulator.runs import transfers
from simulator.runs.data_scenes import scene_of
from simulator.runs.history import history_of
from simulator.runs.opening import find_scene
from simulator.runs.picture import PanelPicture
from simulator.runs.saving import write_saved
from simulator.runs.scenes import Scene
from simulator.runs.small_rbm_scenes import SmallRbmScene


def event_of(experiment: AnyExperiment, verb: str, arguments: Sequence[Any]) -> Event:
    """The event that a script or a lesson names."""
    kinds = {kind.verb: kind for kind in experiment.events if kind.scriptable}
    if not kinds:
        raise InputError("this scene takes no edits")
    require_choice("an edit", verb, kinds)
    types = argument_types(kinds[verb])
    if len(arguments) != len(types):
        raise InputError(f"the edit {verb!r} takes {', '.join(types) or 'nothing more'}")
    try:
        pairs = zip(types.values(), arguments, strict=True)
        return kinds[verb](*(adapter_for(hint).validate_python(value) for hint, value in pairs))
    except ValidationError as error:
        raise InputError(f"the edit {verb!r}: {explain(error)}") from None


def scene_for(subject: str | Path | Network | Rbm | Stack | Scene) -> Scene:
    match subject:
        case Scene():
            return subject
        case Network():
            return scene_of(Problem(subject), "A network")
        case Rbm() | Stack():
            return scene_of(as_stack(subject), "A stack")
    return find_scene(subject, report=lambda source, _content: warn_of_notes(source))


class TwinResults(NamedTuple):
    """Where a run's twin stands."""

    metrics: dict[str, float]
    model: Network | Stack | None


class Run:
    """What the window runs, without the window. `scene` is a bundled scene's name, or the path
    of a network, a model, data or a saved experiment; or a network or a model itself."""

    def __init__(
        self,
        scene: str | Path | Network | Rbm | Stack | Scene,
        /,
        *,
        seed: int | None = None,
        **parameters: Any,
    ) -> None:
        self._scene = scene_for(scene).varied(parameters, seed)
        self._timeline = self._scene.timeline()
        self._last_grain = self._scene.grain
        self._history: dict[str, Array] | None = None  # until the run next changes

    def step(self, count: int = 1, grain: str | None = None) -> None:
        """Make `count` steps of `grain`, which by default is the scene's own."""
        require_count("count", count, 0)
        grain = grain or self._scene.grain
        self._history = None
        deque(self._timeline.stepping(grain, count), maxlen=0)
        self._last_grain = grain
        while self._timeline.notes:
            warn_caller(self._timeline.notes.popleft())

    def set(self, **parameters: Any) -> None:
        self._apply(lambda _: SetParameters(parameters))

    def set_twin(self, **parameters: Any) -> None:
        """Start over beside a twin with the same seed and these settings; with none, drop it."""
        self._history = None
        self._timeline.apply(SetTwin(parameters))

    @property
    def twin(self) -> TwinResults | None:
        twin = self._timeline.experiment.twin
        return TwinResults(twin.metrics(), twin.snapshot().machine()) if twin else None

    def edit(self, verb: str, *arguments: Any) -> None:
        self._apply(lambda experiment: event_of(experiment, verb, arguments))

    def _apply(self, event_for: Callable[[AnyExperiment], Event]) -> None:
        """A small RBM from a file goes on as a stack once it is asked for what only stacks do."""
        self._history = None
        try:
            self._timeline.apply(event_for(self._timeline.experiment))
        except InputError as refusal:
            if not isinstance(self._scene, SmallRbmScene):
                raise
            try:
                layered = self.send_to("stack")
                layered._apply(event_for)
            except InputError:
                raise refusal from None
            self._scene = layered._scene
            self._timeline = layered._timeline
            self._last_grain = layered._last_grain

    def reset(self, seed: int | None = None) -> None:
        """Back to the start, keeping the settings and the edited network or data."""
        self._history = None
        self._timeline.reset(seed)

    def rewind(self) -> None:
        """Back to the start as it was; stepping on replays every later edit and setting."""
        self._history = None
        self._timeline.rewind()

    def send_to(self, tab: str, **parameters: Any) -> "Run":
        """A new run of this machine in "search", "learning" or "stack". This one stays as it is."""
        return Run(transfers.sent_to(tab, self._as_it_stands()), **parameters)

    def train_on(self, data: ArrayLike | Patterns | Examples, **parameters: Any) -> "Run":
        """A new run in which this machine learns on from its present weights, with other data."""
        content: Patterns | Dataset
        if isinstance(data, Patterns):
            content = data
        elif isinstance(data, Examples) or self._learns_in_stack:
            content = Dataset("New data", with_gaps(data))
        else:
            content = as_patterns(data)
        return Run(transfers.with_data(content, self._as_it_stands()), **parameters)

    @property
    def _learns_in_stack(self) -> bool:
        snapshot = self._timeline.experiment.snapshot()
        return transfers.tab_for_new_data(self._scene, snapshot) == "stack"

    def save(self, path: str | Path) -> None:
        write_saved(self._as_it_stands(), path)

    def picture(self, panel: str | None = None) -> PanelPicture:
        """The stage, the "formula" or a side panel, as the window would draw it now."""
        return PanelPicture(self._as_it_stands(), "stage" if panel is None else panel)

    def _as_it_stands(self) -> Scene:
        return replace(self._scene, recording=self._timeline.recording())

    @property
    def metrics(self) -> dict[str, float]:
        return self._timeline.experiment.metrics()

    @property
    def history(self) -> dict[str, Array]:
        """Each metric from the start until now, and "step", in the grain last stepped by."""
        if self._history is None:
            with threadpool_limits(1, user_api="blas"):  # as when it was stepped
                self._history = history_of(self._timeline.recording(), self._last_grain)
        return dict(self._history)

    @property
    def model(self) -> Network | Stack | None:
        return self._timeline.experiment.snapshot().machine()
