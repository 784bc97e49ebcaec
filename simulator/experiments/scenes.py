"""Scenes: an experiment, its settings and its caption, bundled as TOML or made from a file."""

import difflib
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib import resources
from typing import Any, Literal

import numpy as np

from simulator.boltzmann.problem import Problem
from simulator.errors import InputError
from simulator.experiments.base import Experiment
from simulator.experiments.gan.digits import bundled_players, digits_target
from simulator.experiments.gan.experiment import Contest, GanExperiment
from simulator.experiments.learning import LearningExperiment
from simulator.experiments.puzzles import PUZZLES, Puzzle
from simulator.experiments.search import SearchExperiment
from simulator.experiments.stack.experiment import StackExperiment, Study
from simulator.experiments.stack.restriction import RandomMachine, RestrictionExperiment
from simulator.experiments.stack.snapshot import Mode
from simulator.experiments.tasks import TASKS, Task
from simulator.files.bundled import bundled_model, digit_set
from simulator.files.network_json import network_from_fields
from simulator.gan.targets import bundled_target
from simulator.parameters import Parameters

Tab = Literal["search", "learning", "stack", "gan"]
Subject = Puzzle | Task | Study | RandomMachine | Contest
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
        match subject := self.subject():
            case Puzzle():
                return SearchExperiment(subject, self.parameters, self.seed, self.start)
            case Task():
                return LearningExperiment(subject, self.parameters, self.seed)
            case Study():
                return StackExperiment(subject, self.parameters, self.seed)
            case Contest():
                return GanExperiment(subject, self.parameters, self.seed)
            case RandomMachine():
                return RestrictionExperiment(self.parameters, self.seed)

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


def _digit_study(small: bool = False, model: str = "", mode: Mode = "train") -> Study:
    return Study(digit_set(small), bundled_model(model) if model else None, mode)


def _contest(
    target: str,
    model: str = "",
    twin: Mapping[str, Any] | None = None,
    names: Sequence[str] = ("",),
    view: Sequence[float] = (),
) -> Contest:
    chosen = digits_target() if target == "digits" else bundled_target(target)
    if view:
        chosen = replace(chosen, window=np.outer(view, np.ones(chosen.width)))
    return Contest(chosen, bundled_players(model) if model else None, twin or {}, tuple(names))


_BUILDERS: dict[str, Callable[..., Subject]] = {
    **PUZZLES,
    **TASKS,
    "digits": _digit_study,
    "contest": _contest,
    "random-machine": RandomMachine,
}


def _build_subject(fields: Mapping[str, Any]) -> Subject:
    arguments = dict(fields)
    if kind := arguments.pop("build", None):
        return _BUILDERS[kind](**arguments)
    layout = np.array(arguments.pop("layout"), dtype=float)
    return Puzzle(Problem(network_from_fields(arguments)), layout)


@cache
def bundled_scenes() -> dict[str, Scene]:
    """By name, in teaching order. A file is named "<place in the order>-<name>.toml"."""
    scenes = {}
    for file in sorted((resources.files("assets") / "scenes").iterdir(), key=lambda f: f.name):
        fields = tomllib.loads(file.read_text(encoding="utf-8"))
        name = file.name.removesuffix(".toml").partition("-")[2]
        fields |= {key: tuple(fields[key]) for key in ("controls", "panels")}
        fields["subject"] = partial(_build_subject, fields["subject"])
        scenes[name] = Scene(name=name, **fields)
    return scenes


def bundled_scene(name: str) -> Scene:
    if name not in bundled_scenes():
        close = difflib.get_close_matches(name, bundled_scenes(), n=1)
        hint = f"did you mean {close[0]!r}?" if close else "'boltzmann-studio scenes' lists them"
        raise InputError(f"no scene is named {name!r}; {hint}")
    return bundled_scenes()[name]
