"""Every experiment, registered once. Scenes and saved files find theirs here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from simulator.core.experiment import AnyExperiment

# Each is imported only when a search reaches it, so the opening scene's comes first.
_PLACES = [
    "search.experiment:SearchExperiment",
    "learning.experiment:LearningExperiment",
    "memory.hebb:HebbExperiment",
    "memory.recall:RecallExperiment",
    "memory.capacity:CapacityExperiment",
    "memory.one_step:OneStepExperiment",
    "memory.repair:RepairExperiment",
    "memory.repair:DigitRepairExperiment",
    "stack.experiment:StackExperiment",
    "stack.small_rbm.experiment:SmallRbmExperiment",
    "stack.why_restricted:RestrictionExperiment",
    "gan.experiment:GanExperiment",
    "gan.samples:GeneratorExperiment",
    "basics.sampling:SamplingExperiment",
    "basics.bayes:BayesExperiment",
    "basics.walk:WalkExperiment",
    "basics.ising:IsingExperiment",
    "basics.classifiers:ClassifierExperiment",
    "basics.divergence:DivergenceExperiment",
    "basics.mixture:MixtureExperiment",
]


@dataclass(frozen=True)
class NoSetup:
    """Stands for the set-up of the experiment `name`, which its parameters describe in full."""

    name: str


def experiments() -> Iterator[type[AnyExperiment]]:
    return (resolve_name(f"{__package__}.{place}") for place in _PLACES)


def experiments_by_name() -> dict[str, type[AnyExperiment]]:
    return {kind.name: kind for kind in experiments()}


def build_setup(fields: Mapping[str, Any]) -> object:
    """The set-up in a scene's table, whose `build` names a builder or else an experiment."""
    arguments = dict(fields)
    name = arguments.pop("build")
    for kind in experiments():
        if name in kind.builders:
            return kind.builders[name](**arguments)
    return NoSetup(name)


def experiment_on(setup: object, parameters: Mapping[str, Any], seed: int) -> AnyExperiment:
    if isinstance(setup, NoSetup):
        return experiments_by_name()[setup.name](None, parameters, seed)
    kind = next(kind for kind in experiments() if kind.setup_type is type(setup))
    return kind(setup, parameters, seed)
