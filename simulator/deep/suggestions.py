"""The settings that suit the size of the data and of the model, where the user gives none."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from simulator.deep.base_trainer import batches_in
from simulator.deep.examples import Examples
from simulator.deep.parameters import SUPERVISED, StackParameters

LAYER_SETTINGS = ("method", "rate", "epochs", "decay", "spread")
TUNING_SETTINGS = ("tuning_epochs", "tuning_rate", "tuning_decay", "dropout")

_WIDEST_TABLE = 32
_MOST_TABLE_UNITS = 64  # in a hidden layer; with more, tempering takes too long
_MOST_PATTERNS = 128
_LEAST_REPEATS = 10
_LEAST_UPDATES = 5000
_MOST_HURRIED_WEIGHTS = 400_000
_PLAIN = StackParameters.model_fields


def is_pattern_list(distinct: int, rows: int) -> bool:
    """Whether a table's own frequencies are the thing to learn: it lists a few patterns, or
    repeats each many times. Otherwise it is a thin sample, and matching it is overfitting."""
    return distinct <= max(_MOST_PATTERNS, rows / _LEAST_REPEATS)


def is_small_table(examples: Examples) -> bool:
    """Whether the examples are a list of short patterns of bits."""
    if examples.width > _WIDEST_TABLE:
        return False
    known = examples.levels if examples.gaps is None else examples.levels * ~examples.gaps
    if (known % 255).any():
        return False
    codes = (known > 0) @ (1 << np.arange(examples.width))
    return is_pattern_list(len(np.unique(codes)), len(examples))


def _plain(names: tuple[str, ...]) -> dict[str, Any]:
    return {name: _PLAIN[name].default for name in names}


def _table_settings(examples: Examples, parameters: StackParameters) -> dict[str, Any]:
    """Patterns such as parity's have no pairwise correlations, so small weights sit on a plateau.
    Large first weights and steps leave it, and only tempered chains keep up with those."""
    units = max(examples.width, *parameters.sizes)
    return {
        "method": "pt",
        "rate": round(min(4.0, 32 / units), 2),
        "epochs": math.ceil(_LEAST_UPDATES / batches_in(examples, parameters.batch)),
        "decay": 0.0,
        "spread": round(min(2.0, 4 / math.sqrt(units)), 2),
    }


def layer_settings(
    examples: Examples, given: Mapping[str, Any], fresh: bool, haste: int = 1
) -> dict[str, Any]:
    """The `LAYER_SETTINGS` that go with the `given` ones. `fresh` layers begin at random weights.
    `haste` divides the epochs of all but small tables, for someone who is watching."""
    parameters = StackParameters.checked(given)
    density = parameters.then == "stop"
    # Larger steps would be too rough for trained weights, small batches or momentum.
    bold = fresh and not parameters.momentum and parameters.batch >= _PLAIN["batch"].default
    small = max(parameters.sizes) <= _MOST_TABLE_UNITS and is_small_table(examples)
    if bold and density and small and given.get("method", "pt") == "pt":
        return _table_settings(examples, parameters)
    batches = batches_in(examples, parameters.batch)
    # A start for backpropagation needs far fewer updates than a good density does.
    updates = 60_000 if density else 12_000
    epochs = min(math.ceil(updates / batches), max(150, math.ceil(_LEAST_UPDATES / batches)))
    chosen = _plain(LAYER_SETTINGS) | {"epochs": max(min(epochs, 10), epochs // haste)}
    modest = examples.width * max(parameters.sizes) <= _MOST_HURRIED_WEIGHTS
    if bold and modest and not small and chosen["epochs"] * batches < _LEAST_UPDATES:
        chosen["rate"] = 0.3  # at the usual rate, so short a run barely leaves its first plateau
    if density and examples.width >= 100:
        # Few pictures would be learned by heart; a short list of patterns is meant to be.
        chosen["decay"] = min(0.02, max(chosen["decay"], 12 / len(examples)))
    return chosen


def tuning_settings(examples: Examples, parameters: StackParameters) -> dict[str, Any]:
    """The `TUNING_SETTINGS` for what follows the layers. It needs a number of updates, however
    few the examples are."""
    chosen = _plain(TUNING_SETTINGS)
    updates = 2000
    if parameters.then == "features":
        # The usual penalty gives logistic regression one optimum, and these steps reach it.
        updates = 4000
        chosen |= {"tuning_rate": 0.03, "tuning_decay": float(f"{1 / len(examples):.2g}")}
    elif parameters.then in SUPERVISED and examples.width <= _WIDEST_TABLE:
        # Unlike a pixel, a column of a table has no neighbours to stand in for it.
        chosen |= {"tuning_rate": 0.02, "dropout": 0.0}
    if parameters.then in ("tune", "race") and parameters.optimiser == "sgd":
        chosen["tuning_rate"] = round(10 * chosen["tuning_rate"], 2)  # Adam rescales; SGD cannot
    epochs = math.ceil(updates / batches_in(examples, parameters.batch))
    return chosen | {"tuning_epochs": max(chosen["tuning_epochs"], epochs)}


def suggested_parameters(
    examples: Examples, settings: dict[str, Any], fresh: bool = True
) -> StackParameters:
    """`settings`, with the missing ones chosen to suit the data and the layers."""
    joined = settings.get("labels") == "joined"
    tunable = len(examples.classes) > 1 and examples.gaps is None
    given = {"then": "tune" if tunable and not joined else "stop", **settings}
    tuning = tuning_settings(examples, StackParameters.checked(given))
    return StackParameters.checked(layer_settings(examples, given, fresh) | tuning | given)
