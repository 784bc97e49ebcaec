"""The Learning tab's scenes for the user's own patterns and networks."""

from dataclasses import replace
from functools import partial

import numpy as np

from simulator.boltzmann.editing import visible_first
from simulator.boltzmann.learn_to_end import PLAIN_RULE, settings_of
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns, as_patterns
from simulator.boltzmann.starting_network import matched_to, require_learnable
from simulator.boltzmann.suggested_settings import suggested_settings
from simulator.experiments.learning.training_sets import plain_task
from simulator.runs.scenes import Scene

_MOST_UNITS_BY_HAND = 16  # for which an exact epoch is over at once


def learning_scene(patterns: Patterns, title: str, columns: int | None) -> Scene:
    """`columns` is the width at which a pattern is drawn, if the user gave one."""
    return Scene(
        name=title,
        tab="learning",
        title=title,
        make_setup=partial(plain_task, patterns, columns and min(columns, patterns.width)),
        caption=f"{len(patterns.on):,} distinct patterns of {patterns.width:,} bits.",
        suggestion="Play to learn them, then try Complete or Dream.",
        grain="epoch",
        speed=200,
        parameters={"hidden": min(max(2, patterns.width // 2 + 2), 32)},
        controls=("hidden", "estimator", "rate", "epochs"),
        panels=("matrices", "fit", "distribution")
        if patterns.width <= 12
        else ("matrices", "scatter", "energy"),
    )


def scene_for_network(network: Network, title: str, patterns: Patterns | None = None) -> Scene:
    """Learning on from `network`, by the plain rule, so that each step can be checked by hand.

    Without `patterns` the data is one row of gaps, and the view asks for some.
    """
    require_learnable(network)
    network = visible_first(network)
    hidden = network.size - network.visible
    caption = f"Your network of {network.visible:,} visible and {hidden:,} hidden neurons"
    if patterns is None:
        data = as_patterns(np.full((1, network.visible), np.nan))
        caption += " learns on from its own weights. Edit gives it patterns."
    else:
        data, remark = matched_to(network, patterns)
        caption = f"{caption} learns on from its own weights. {remark}".strip()
    suggestion = "Step by phase, and click an edge to check its update. Reset restores the weights."
    if hidden and not network.weights[network.visible :].any():
        suggestion += " Hidden neurons whose weights are all 0 can stay so: raise Starting weights."
    parameters = (
        suggested_settings(data, hidden, network.states) | settings_of(network) | PLAIN_RULE
    )
    if network.size <= _MOST_UNITS_BY_HAND:
        parameters |= {"estimator": "exact", "rate": 0.1}
    if patterns is None:  # the suggested runs would all go to the one row, and then to each pattern
        parameters["repeats"] = 8
    setup = replace(plain_task(data), start=network)
    scene = Scene(
        name=title,
        tab="learning",
        title=title,
        make_setup=lambda: setup,
        caption=caption,
        suggestion=suggestion,
        grain="phase",
        speed=2,
        parameters=parameters,
        controls=("estimator", "rate", "epochs", "temperature", "spread"),
        panels=("matrices", "ledger", "fit")
        if network.size <= _MOST_UNITS_BY_HAND
        else ("matrices", "scatter", "energy"),
    )
    scene.experiment()  # so that any refusal comes now, before a tab has changed
    return scene
