"""Any scene, driven from a script."""

from collections import deque
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, get_type_hints

from simulator.boltzmann.network import Network
from simulator.deep.stack import Stack
from simulator.errors import InputError, require_choice, require_count
from simulator.experiments import edits
from simulator.experiments.base import Event, SetParameters
from simulator.experiments.opening import find_scene
from simulator.experiments.saving import write_saved
from simulator.experiments.search import AnnealAgain, HoldTemperature

_EDITS: tuple[type[Event], ...] = (
    *(edits.Flip, edits.ToggleClamp, edits.ToggleHidden, edits.SetWeight),
    *(edits.AddUnit, edits.RemoveUnit, edits.Undo, edits.Redo, HoldTemperature, AnnealAgain),
)
_VERBS = {kind.verb: kind for kind in _EDITS}


class Run:
    """What the window runs, without the window. `scene` is a bundled scene's name, or the path
    of a network, a model, data or a saved experiment."""

    def __init__(self, scene: str | Path, /, *, seed: int | None = None, **parameters: Any) -> None:
        self._scene = find_scene(scene).varied(parameters, seed)
        self._timeline = self._scene.timeline(memory_budget=0)

    def step(self, count: int = 1, grain: str | None = None) -> None:
        """By default, of the scene's own grain."""
        require_count("count", count, 0)
        deque(self._timeline.stepping(grain or self._scene.grain, count), maxlen=0)

    def set(self, **parameters: Any) -> None:
        self._timeline.apply(SetParameters(parameters))

    def edit(self, verb: str, *arguments: Any) -> None:
        require_choice("an edit", verb, _VERBS)
        wanted = get_type_hints(_VERBS[verb]).items()
        kinds = [Real if kind is float else str for _, kind in wanted if kind in (str, float)]
        if len(arguments) != len(kinds) or not all(map(isinstance, arguments, kinds)):
            takes = ", ".join("a name" if kind is str else "a number" for kind in kinds)
            raise InputError(f"the edit {verb!r} takes {takes or 'nothing more'}")
        plain = (str(value) if isinstance(value, str) else float(value) for value in arguments)
        self._timeline.apply(_VERBS[verb](*plain))

    def reset(self, seed: int | None = None) -> None:
        """Back to the start, keeping the settings and the edited network or data."""
        self._timeline.reset(seed)

    def rewind(self) -> None:
        """Back to the start as it was; stepping on replays every later edit and setting."""
        deque(self._timeline.seeking(0), maxlen=0)

    def save(self, path: str | Path) -> None:
        write_saved(replace(self._scene, recording=self._timeline.recording()), path)

    @property
    def metrics(self) -> dict[str, float]:
        return self._timeline.experiment.metrics()

    @property
    def model(self) -> Network | Stack | None:
        return self._timeline.experiment.snapshot().machine()
