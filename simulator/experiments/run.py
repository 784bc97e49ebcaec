"""Any scene, driven from a script."""

from collections import deque
from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from simulator.boltzmann.network import Network
from simulator.deep.stack import Stack
from simulator.errors import InputError, require_choice, require_count
from simulator.experiments.base import Event, Experiment, SetParameters
from simulator.experiments.opening import find_scene
from simulator.experiments.saving import write_saved
from simulator.parameters import explain


def event_of(experiment: Experiment, verb: str, arguments: Sequence[Any]) -> Event:
    kinds = {kind.verb: kind for kind in experiment.edits}
    if not kinds:
        raise InputError("this scene takes no edits")
    require_choice("an edit", verb, kinds)
    hints = get_type_hints(kind := kinds[verb])
    names: list[str] = [field.name for field in fields(kind)] if is_dataclass(kind) else []
    try:
        pairs = zip(names, arguments, strict=True)
        return kind(*(TypeAdapter(hints[name]).validate_python(value) for name, value in pairs))
    except ValidationError as error:
        raise InputError(f"the edit {verb!r}: {explain(error)}") from None
    except ValueError:
        raise InputError(f"the edit {verb!r} takes {', '.join(names) or 'nothing more'}") from None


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
        self._timeline.apply(event_of(self._timeline.experiment, verb, arguments))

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
