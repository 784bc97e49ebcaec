"""Settings of two-phase learning that work untuned, because they follow the data and the model."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from simulator.boltzmann.learner import MOST_EXACT_UNITS
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import Notation
from simulator.boltzmann.patterns import Patterns
from simulator.errors import require_count

_MOMENTUM = 0.9
_FEW_UNITS = 12
# Runs freeze into a mode before the weights' own temperature; slow cooling from well above it
# keeps the share of runs in each mode close to its true probability.
_SLOW_ANNEALING = "2@7, 3@5, 4@4, 4@3, 4@2.5, 4@2, 3@1.6, 2@1.3, 2@1"
_QUICK_ANNEALING = "1@4, 1@3, 2@2, 2@1.5, 2@1"


def suggested_settings(
    data: Patterns, hidden: int, states: Notation = "pm1", momentum: float = _MOMENTUM
) -> dict[str, Any]:
    """The likelihood curves more sharply the more units there are, so the rate falls with their
    number; so does the count of runs, to bound an epoch's cost."""
    require_count("hidden", hidden, 0)
    size = data.width + hidden
    few = size <= _FEW_UNITS
    rate = min(0.25 / size, 5 / size**2) if momentum else min(0.3, 11 / size**2)
    if size <= MOST_EXACT_UNITS and 2 * len(data.on) < data.width:
        rate /= 4  # a few wide patterns soon dig deep valleys, between which runs seldom cross
    # Parity and its like sit on a saddle at zero weights, so a small net starts well off it.
    spread = min(0.5, 4 / size) if hidden else 0.0
    if states == "01":  # the same distribution needs weights four times as large
        rate *= 8 if few else 4
        spread *= 3
    return {
        "hidden": hidden,
        "epochs": 2000 if few else 1000,
        "rate": float(f"{rate:.2g}"),
        "final_rate": 0.02,
        "momentum": momentum,
        "spread": float(f"{spread:.2g}"),
        "annealing": _SLOW_ANNEALING if size <= MOST_EXACT_UNITS else _QUICK_ANNEALING,
        "measure": 4,
        "repeats": min(100, math.ceil((128 if few else 64) / min(len(data.on), 64))),
    }


def _suggested_for(data: Patterns, parameters: LearningParameters) -> dict[str, Any]:
    return suggested_settings(data, parameters.hidden, parameters.states, parameters.momentum)


def completed(data: Patterns, settings: Mapping[str, Any]) -> dict[str, Any]:
    """`settings`, and the suggested value of each that they leave out."""
    given = LearningParameters.checked({"momentum": _MOMENTUM, **settings})
    return {**_suggested_for(data, given), **settings}


def followed(
    old_data: Patterns,
    old: LearningParameters,
    data: Patterns,
    new: LearningParameters,
    kept: Collection[str],
) -> LearningParameters:
    """`new`, where each setting that had its suggested value takes the one that is suggested now.
    Any other value was chosen by someone, and stays, as do those named in `kept`."""
    before = _suggested_for(old_data, old)
    changes = {
        name: value
        for name, value in _suggested_for(data, new).items()
        if name not in kept and getattr(old, name) == getattr(new, name) == before[name]
    }
    return new.changed(changes)
