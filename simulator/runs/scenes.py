"""Scenes: an experiment, its settings and its caption, bundled as TOML or made from a file."""

import difflib
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib import resources
from typing import Any

from simulator.core import twins
from simulator.core.events import SetParameters
from simulator.core.experiment import AnyExperiment
from simulator.core.recording import Recording
from simulator.core.timeline import Timeline, WorkCounts
from simulator.errors import InputError
from simulator.experiments.registry import build_setup, experiment_on
from simulator.runs.results import Results

# The window's tabs in order: each one's name, which scenes and saved files use, and its title.
TABS = {
    "search": "Search",
    "learning": "Learning",
    "memory": "Memory",
    "stack": "RBM stack",
    "gan": "GAN",
    "basics": "Basics",
}
OPENING_SCENE = "necker-cube"


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """An experiment as it is presented: its set-up, parameters, texts, pace and panels."""

    name: str
    tab: str  # one of TABS
    title: str
    renamed: bool = False  # the user gave the title, so a file's name does not take its place
    make_setup: Callable[[], object]  # built on demand, so that listing scenes is quick
    caption: str
    suggestion: str = ""
    note: str = ""  # where the student's lecture notes may differ, and why
    seed: int = 0
    grain: str
    speed: float = 10  # steps a second; inf is flat out
    parameters: Mapping[str, Any] = field(default_factory=dict)
    twin: Mapping[str, Any] = field(default_factory=dict)  # the settings of one that it opens with
    controls: tuple[str, ...] = ()  # the parameters on show; the rest are under "Advanced"
    panels: tuple[str, ...] = ()
    origin: str = ""  # the name or path that `Run` makes this scene from, if there is one
    places: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # of dragged neurons
    recording: Recording | None = None  # a run to go on with, in place of a new one
    results: Results = field(default_factory=Results)
    steps: int = 0  # that the `run` command has made of it
    show_formula: bool = True  # whether the panel under the stage is on show
    staged: bool = False  # it belongs to a lesson
    preparation: Callable[[Timeline], None] | None = None  # what is done before it is shown
    unsaved: bool = False  # it exists nowhere but in memory

    def experiment(self) -> AnyExperiment:
        return self.timeline().experiment

    def timeline(self, **options: int) -> Timeline:
        if self.recording:
            timeline = Timeline.resuming(self.recording, **options)
        else:
            experiment = experiment_on(self.make_setup(), self.parameters, self.seed)
            twins.set_twin(experiment, self.twin)
            timeline = Timeline(experiment, **options)
        if self.preparation:
            self.preparation(timeline)
            timeline.effort = WorkCounts()
        return timeline

    def varied(self, changes: Mapping[str, Any], seed: int | None = None) -> "Scene":
        """A run under way takes the changes as it stands; a seed starts it over."""
        if self.recording is None:
            parameters = {**self.parameters, **changes}
            return replace(self, parameters=parameters, seed=self.seed if seed is None else seed)
        timeline = self.timeline()
        if changes:
            timeline.apply(SetParameters(changes))
        if seed is not None:
            timeline.reset(seed)
        steps = self.steps if timeline.end > 0 else 0
        return replace(self, recording=timeline.recording(), steps=steps)


def already_built() -> object:
    """The set-up of a scene that has a recording, whose experiments hold all that they need."""
    raise InputError("this saved experiment holds no run")


@cache
def bundled_scenes() -> dict[str, Scene]:
    """The scenes by name, in teaching order, from files named "<place>-<name>.toml"."""
    scenes = {}
    for file in sorted((resources.files("assets") / "scenes").iterdir(), key=lambda f: f.name):
        fields = tomllib.loads(file.read_text(encoding="utf-8"))
        name = file.name.removesuffix(".toml").partition("-")[2]
        fields |= {key: tuple(fields[key]) for key in ("controls", "panels")}
        fields["make_setup"] = partial(build_setup, fields.pop("setup"))
        scenes[name] = Scene(name=name, origin=name, **fields)
    return scenes


def bundled_scene(name: str) -> Scene:
    if name not in bundled_scenes():
        close = difflib.get_close_matches(name, bundled_scenes(), n=1)
        hint = f"did you mean {close[0]!r}?" if close else "'boltzmann-studio scenes' lists them"
        raise InputError(f"no scene is named {name!r}; {hint}")
    return bundled_scenes()[name]
