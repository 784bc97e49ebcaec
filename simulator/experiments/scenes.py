"""Scenes: an experiment, its settings and its caption, bundled as TOML or made from a file."""

import difflib
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib import resources
from pathlib import Path
from typing import Any, Literal

import numpy as np

from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.boltzmann.training import suggested_settings
from simulator.errors import InputError
from simulator.experiments import census
from simulator.experiments.base import Experiment
from simulator.experiments.learning import LearningExperiment
from simulator.experiments.puzzles import PUZZLES, Puzzle, puzzle_of
from simulator.experiments.search import SearchExperiment
from simulator.experiments.tasks import TASKS, Task, plain_task
from simulator.files.network_json import network_from_fields
from simulator.files.networks import read_any
from simulator.files.text import naming
from simulator.parameters import Parameters

Tab = Literal["search", "learning"]
OPENING_SCENE = "necker-cube"
_EDITED = " (edited)"


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    name: str
    tab: Tab
    title: str
    subject: Callable[[], Puzzle | Task]  # built on demand, so that listing scenes is quick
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
        subject = self.subject()
        if isinstance(subject, Task):
            return LearningExperiment(subject, self.parameters, self.seed)
        return SearchExperiment(subject, self.parameters, self.seed, self.start)

    def varied(self, changes: Mapping[str, Any], seed: int | None = None) -> "Scene":
        parameters = {**self.parameters, **changes}
        return replace(self, parameters=parameters, seed=self.seed if seed is None else seed)

    def edited(self, subject: Puzzle | Task, parameters: Parameters) -> "Scene":
        """This scene with the user's own network or patterns, under a name of its own."""
        return replace(
            self,
            name=self.name.removesuffix(_EDITED) + _EDITED,
            title=self.title.removesuffix(_EDITED) + _EDITED,
            subject=lambda: subject,
            parameters=parameters.model_dump(),
            start={},
        )


def _build_subject(fields: Mapping[str, Any]) -> Puzzle | Task:
    arguments = dict(fields)
    if kind := arguments.pop("build", None):
        builders: dict[str, Callable[..., Puzzle | Task]] = {**PUZZLES, **TASKS}
        return builders[kind](**arguments)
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


def find_scene(name_or_path: str) -> Scene:
    path = Path(name_or_path)
    looks_like_file = bool(path.suffix) or len(path.parts) > 1 or path.is_file()
    if looks_like_file and name_or_path not in bundled_scenes():
        return scene_from_file(path)
    return bundled_scene(name_or_path)


def scene_from_file(path: Path) -> Scene:
    scene = scene_of(read_any(path), path)
    with naming(path):
        scene.experiment()  # refuse a file that is too large now, before any work is replaced
    return scene


def scene_of(content: Problem | Patterns, path: Path) -> Scene:
    if isinstance(content, Patterns):
        return Scene(
            name=str(path),
            tab="learning",
            title=path.name,
            subject=partial(plain_task, content),
            caption=f"{len(content.on):,} distinct patterns of {content.width:,} bits.",
            suggestion="Play to learn them, then try Complete or Dream.",
            grain="epoch",
            speed=200,
            parameters=suggested_settings(content, min(max(2, content.width // 2 + 2), 32)),
            controls=("hidden", "estimator", "rate", "epochs"),
            panels=("matrices", "fit", "distribution")
            if content.width <= 12
            else ("matrices", "scatter", "energy"),
        )
    network = content.network
    small = network.size <= census.MOST_UNITS
    edges = network.sparse_weights.nnz // 2
    goal = {"energy": "Low energy is good.", "cut": "The lower the energy, the larger the cut."}
    return Scene(
        name=str(path),
        tab="search",
        title=path.name,
        subject=partial(puzzle_of, content),
        caption=f"{network.size:,} units and {edges:,} weights. {goal[content.kind]}",
        suggestion="Play to anneal it. More sweeps find lower states.",
        grain="sweep",
        speed=20 if small else 200,
        parameters={"sweeps": 200 if small else 2000, "runs": 200 if network.size < 200 else 32},
        controls=("schedule", "temperature", "start", "end", "sweeps", "stages"),
        panels=("trace", "landscape" if small else "race"),
    )
