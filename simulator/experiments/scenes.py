"""Scenes: an experiment, its settings and its caption, bundled as TOML or made from a file."""

import difflib
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib import resources
from typing import Any, Literal

from simulator.errors import InputError
from simulator.experiments.base import Experiment
from simulator.experiments.subjects import Subject, build_subject, experiment_on
from simulator.parameters import Parameters

Tab = Literal["search", "learning", "memory", "stack", "gan", "basics"]
OPENING_SCENE = "necker-cube"
_EDITED = " (edited)"


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    name: str
    tab: Tab
    title: str
    subject: Callable[[], Subject]  # built on demand, so that listing scenes is quick
    caption: str
    suggestion: str = ""
    note: str = ""  # where the student's lecture notes may differ, and why
    seed: int = 0
    grain: str
    speed: float = 10  # steps a second; inf is flat out
    parameters: Mapping[str, Any] = field(default_factory=dict)
    start: Mapping[str, float] = field(default_factory=dict)
    controls: tuple[str, ...] = ()  # the parameters on show; the rest are under "Advanced"
    panels: tuple[str, ...] = ()

    def experiment(self) -> Experiment:
        return experiment_on(self.subject(), self.parameters, self.seed, self.start)

    def varied(self, changes: Mapping[str, Any], seed: int | None = None) -> "Scene":
        parameters = {**self.parameters, **changes}
        return replace(self, parameters=parameters, seed=self.seed if seed is None else seed)

    def edited(self, subject: Subject, parameters: Parameters) -> "Scene":
        """This scene with the user's own network or data, under a name of its own."""
        return replace(
            self,
            name=self.name.removesuffix(_EDITED) + _EDITED,
            title=self.title.removesuffix(_EDITED) + _EDITED,
            subject=lambda: subject,
            parameters=parameters.model_dump(),
            start={},
        )


@cache
def bundled_scenes() -> dict[str, Scene]:
    """By name, in teaching order. A file is named "<place in the order>-<name>.toml"."""
    scenes = {}
    for file in sorted((resources.files("assets") / "scenes").iterdir(), key=lambda f: f.name):
        fields = tomllib.loads(file.read_text(encoding="utf-8"))
        name = file.name.removesuffix(".toml").partition("-")[2]
        fields |= {key: tuple(fields[key]) for key in ("controls", "panels")}
        fields["subject"] = partial(build_subject, fields["subject"])
        scenes[name] = Scene(name=name, **fields)
    return scenes


def bundled_scene(name: str) -> Scene:
    if name not in bundled_scenes():
        close = difflib.get_close_matches(name, bundled_scenes(), n=1)
        hint = f"did you mean {close[0]!r}?" if close else "'boltzmann-studio scenes' lists them"
        raise InputError(f"no scene is named {name!r}; {hint}")
    return bundled_scenes()[name]
