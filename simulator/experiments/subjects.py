"""What experiments work on, how a scene file names that, and which experiment each one gets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from simulator.boltzmann.problem import Problem
from simulator.experiments.base import Experiment
from simulator.experiments.basics.classifiers import ClassifierExperiment
from simulator.experiments.basics.divergence import DivergenceExperiment
from simulator.experiments.basics.ising import IsingExperiment
from simulator.experiments.basics.mixture import MixtureExperiment, Scatter, bundled_scatter
from simulator.experiments.basics.tables import BayesExperiment, SamplingExperiment
from simulator.experiments.basics.walk import WalkExperiment
from simulator.experiments.gan.digits import bundled_players, digits_target
from simulator.experiments.gan.experiment import Contest, GanExperiment
from simulator.experiments.learning import LearningExperiment
from simulator.experiments.memory.capacity import CapacityExperiment
from simulator.experiments.memory.hebb import HebbExperiment, Imprint
from simulator.experiments.memory.memories import drawn
from simulator.experiments.memory.recall import RecallExperiment, Recollection, glyph_recollection
from simulator.experiments.memory.repair import Album, repair_of
from simulator.experiments.puzzles import PUZZLES, Puzzle
from simulator.experiments.search import SearchExperiment
from simulator.experiments.stack.experiment import StackExperiment, Study
from simulator.experiments.stack.restriction import RestrictionExperiment
from simulator.experiments.stack.snapshot import Mode
from simulator.experiments.tasks import TASKS, Task
from simulator.files.bundled import bundled_model, digit_set
from simulator.files.network_json import network_from_fields
from simulator.gan.targets import bundled_target

_PLAIN: dict[str, Callable[[Mapping[str, Any], int], Experiment]] = {
    "random-machine": RestrictionExperiment,
    "capacity": CapacityExperiment,
    "sampling-table": SamplingExperiment,
    "bayes-table": BayesExperiment,
    "walk": WalkExperiment,
    "ising": IsingExperiment,
    "classifiers": ClassifierExperiment,
    "divergence": DivergenceExperiment,
}


@dataclass(frozen=True)
class Plain:
    """The subject of an experiment that its parameters and seed describe in full."""

    kind: str


Subject = Puzzle | Task | Study | Contest | Imprint | Recollection | Album | Scatter | Plain
_EXPERIMENTS: dict[type, Callable[[Any, Mapping[str, Any], int], Experiment]] = {
    Task: LearningExperiment,
    Study: StackExperiment,
    Contest: GanExperiment,
    Imprint: HebbExperiment,
    Recollection: RecallExperiment,
    Album: repair_of,
    Scatter: MixtureExperiment,
}


def experiment_on(
    subject: Subject, parameters: Mapping[str, Any], seed: int, start: Mapping[str, float]
) -> Experiment:
    if isinstance(subject, Puzzle):
        return SearchExperiment(subject, parameters, seed, start)
    if isinstance(subject, Plain):
        return _PLAIN[subject.kind](parameters, seed)
    return _EXPERIMENTS[type(subject)](subject, parameters, seed)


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
    **{kind: partial(Plain, kind) for kind in _PLAIN},
    "imprint": lambda **pictures: Imprint(drawn(pictures)),
    "glyphs": glyph_recollection,
    "threes": lambda: Album(rbm=bundled_model("threes").layers[0]),
    "scatter": bundled_scatter,
}


def build_subject(fields: Mapping[str, Any]) -> Subject:
    arguments = dict(fields)
    if kind := arguments.pop("build", None):
        return _BUILDERS[kind](**arguments)
    layout = np.array(arguments.pop("layout"), dtype=float)
    return Puzzle(Problem(network_from_fields(arguments)), layout)
