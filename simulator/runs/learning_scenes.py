"""The Learning tab's scenes for the user's own patterns and networks."""

from functools import partial

from simulator.boltzmann.learn_to_end import suggested_settings
from simulator.boltzmann.patterns import Patterns
from simulator.experiments.learning.training_sets import plain_task
from simulator.runs.scenes import Scene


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
        parameters=suggested_settings(patterns, min(max(2, patterns.width // 2 + 2), 32)),
        controls=("hidden", "estimator", "rate", "epochs"),
        panels=("matrices", "fit", "distribution")
        if patterns.width <= 12
        else ("matrices", "scatter", "energy"),
    )
