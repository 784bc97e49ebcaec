"""Every experiment, registered once. Scenes and saved files find theirs here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simulator.core.experiment import AnyExperiment
from simulator.experiments.basics.bayes import BayesExperiment
from simulator.experiments.basics.classifiers import ClassifierExperiment
from simulator.experiments.basics.divergence import DivergenceExperiment
from simulator.experiments.basics.ising import IsingExperiment
from simulator.experiments.basics.mixture import MixtureExperiment
from simulator.experiments.basics.sampling import SamplingExperiment
from simulator.experiments.basics.walk import WalkExperiment
from simulator.experiments.gan.experiment import GanExperiment
from simulator.experiments.gan.samples import GeneratorExperiment
from simulator.experiments.learning.experiment import LearningExperiment
from simulator.experiments.memory.capacity import CapacityExperiment
from simulator.experiments.memory.hebb import HebbExperiment
from simulator.experiments.memory.one_step import OneStepExperiment
from simulator.experiments.memory.recall import RecallExperiment
from simulator.experiments.memory.repair import DigitRepairExperiment, RepairExperiment
from simulator.experiments.search.experiment import SearchExperiment
from simulator.experiments.stack.experiment import StackExperiment
from simulator.experiments.stack.small_rbm.experiment import SmallRbmExperiment
from simulator.experiments.stack.why_restricted import RestrictionExperiment

EXPERIMENTS: list[type[AnyExperiment]] = [
    SearchExperiment,
    LearningExperiment,
    HebbExperiment,
    RecallExperiment,
    CapacityExperiment,
    OneStepExperiment,
    RepairExperiment,
    DigitRepairExperiment,
    StackExperiment,
    SmallRbmExperiment,
    RestrictionExperiment,
    GanExperiment,
    GeneratorExperiment,
    SamplingExperiment,
    BayesExperiment,
    WalkExperiment,
    IsingExperiment,
    ClassifierExperiment,
    DivergenceExperiment,
    MixtureExperiment,
]


@dataclass(frozen=True)
class NoSetup:
    """Stands for the set-up of the experiment `name`, which its parameters describe in full."""

    name: str


def experiments_by_name() -> dict[str, type[AnyExperiment]]:
    return {kind.name: kind for kind in EXPERIMENTS}


def build_setup(fields: Mapping[str, Any]) -> object:
    """The set-up in a scene's table, whose `build` names a builder or else an experiment."""
    arguments = dict(fields)
    name = arguments.pop("build")
    for kind in EXPERIMENTS:
        if name in kind.builders:
            return kind.builders[name](**arguments)
    return NoSetup(name)


def experiment_on(setup: object, parameters: Mapping[str, Any], seed: int) -> AnyExperiment:
    if isinstance(setup, NoSetup):
        return experiments_by_name()[setup.name](None, parameters, seed)
    kind = next(kind for kind in EXPERIMENTS if kind.setup_type is type(setup))
    return kind(setup, parameters, seed)
