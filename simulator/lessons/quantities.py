"""The numbers of a running model that a lesson can write into its texts, by name."""

import math
from collections.abc import Iterable

from simulator.core.experiment import AnyExperiment
from simulator.errors import InputError, require_choice


def quantity(experiment: AnyExperiment, name: str) -> float:
    """A reading or a numeric parameter; NaN while it has no value."""
    parameters = experiment.parameters.model_dump()
    numbers = {key: value for key, value in parameters.items() if isinstance(value, int | float)}
    numbers |= experiment.readings()
    require_choice("the quantity", name, numbers)
    return float(numbers[name])


def values_of(experiment: AnyExperiment, names: Iterable[str]) -> dict[str, float]:
    """A quantity that an edit has taken away, such as a deleted neuron's bias, is NaN."""
    values = {}
    for name in names:
        try:
            values[name] = quantity(experiment, name)
        except InputError:
            values[name] = math.nan
    return values
