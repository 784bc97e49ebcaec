"""The numbers of a running model that a lesson can write into its texts, by name.

A name is a reading, a parameter, or a word followed by its arguments, such as `weight a b`.
It is looked up, and never evaluated.
"""

import math
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from simulator.core.experiment import AnyExperiment
from simulator.errors import InputError, require_choice
from simulator.special import expit


class _Quantities:
    """An experiment as it now stands. What several names need is worked out once."""

    def __init__(self, experiment: AnyExperiment) -> None:
        self._experiment = experiment

    @cached_property
    def _words(self) -> Mapping[str, Callable[[Sequence[str]], float]]:
        from simulator.lessons.game_quantities import game_quantities
        from simulator.lessons.network_quantities import network_quantities

        snapshot = self._experiment.snapshot()
        return network_quantities(snapshot) | game_quantities(snapshot) | {"sigmoid": self._sigmoid}

    @cached_property
    def _numbers(self) -> dict[str, float]:
        numbers = {
            key: math.nan if value is None else value
            for key, value in self._experiment.parameters.model_dump().items()
            if isinstance(value, int | float | None)
        }
        return numbers | self._experiment.readings()

    def _sigmoid(self, words: Sequence[str]) -> float:
        """σ of another quantity."""
        if "sigmoid" in words[:1]:
            raise InputError("it takes any quantity but another sigmoid")
        return float(expit(self.value(shlex.join(words))))

    def value(self, name: str) -> float:
        try:
            word, *arguments = shlex.split(name) or [""]
        except ValueError:
            raise InputError(f"a quotation mark in {name[:60]!r} is not closed") from None
        if word not in self._words:
            require_choice("the quantity", name, self._numbers | dict.fromkeys(self._words))
            return float(self._numbers[name])
        try:
            return float(self._words[word](arguments))
        except InputError as error:
            raise InputError(f"the quantity {name[:60]!r}: {error}") from None


def quantity(experiment: AnyExperiment, name: str) -> float:
    """NaN while it has no value, as a blank parameter has none."""
    return _Quantities(experiment).value(name)


def values_of(experiment: AnyExperiment, names: Iterable[str]) -> dict[str, float]:
    """A quantity that an edit has taken away, such as a deleted neuron's bias, is NaN."""
    quantities = _Quantities(experiment)
    values = {}
    for name in names:
        try:
            values[name] = quantities.value(name)
        except InputError:
            values[name] = math.nan
    return values
