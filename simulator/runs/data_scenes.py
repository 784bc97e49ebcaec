"""The scene for each kind of user's data: a network, patterns, examples, a stack or points."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from simulator.boltzmann.learn_to_end import suggested_settings
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.dreams import WARMING_STEPS, Dreams
from simulator.deep.examples import Dataset, as_examples
from simulator.deep.rbm import visible_inputs
from simulator.deep.stack import Stack, shape_of
from simulator.deep.train_stack import suggested_parameters
from simulator.deep.units import Draws, sigmoid
from simulator.errors import InputError
from simulator.experiments.basics.mixture import scatter_of
from simulator.experiments.gan.state import GanSetup
from simulator.experiments.learning.training_sets import plain_task
from simulator.experiments.memory.memories import memories_of
from simulator.experiments.memory.recall import RecallSetup
from simulator.experiments.memory.repair import RepairSetup
from simulator.experiments.search import state_histogram
from simulator.experiments.search.puzzles import puzzle_of
from simulator.experiments.search.state import search_setup
from simulator.experiments.stack.state import StackSetup
from simulator.files.bundled import digit_set
from simulator.files.formats.base import Content
from simulator.files.read_options import ReadOptions
from simulator.gan import train_gan
from simulator.gan.targets import Target
from simulator.runs.scenes import Scene, bundled_scene

_SAMPLES_SHOWN = 100


def scene_of(content: Content, title: str, options: ReadOptions | None = None) -> Scene:
    """The scene for `content`: in the tab that `options.use` names, or else in its usual one."""
    options = options or ReadOptions()
    match content:
        case Problem():
            return _search_scene(content, title)
        case Patterns():
            return _learning_scene(content, title, options.width)
        case Dataset() if options.use == "recall":
            return _recall_scene(content)
        case Dataset() if options.use == "repair":
            return _repair_scene(content)
        case Dataset():
            return _untrained_stack_scene(content, title)
        case Stack():
            return _trained_stack_scene(content, title)
        case Target() if options.use == "mixture":
            return _mixture_scene(content)
        case Target():
            return _gan_scene(content, title)


def _bundled_scene_with(name: str, setup: object, caption: str) -> Scene:
    """A bundled scene, with the user's data in it."""
    scene = bundled_scene(name)
    controls = tuple(control for control in scene.controls if control != "digit")
    return replace(scene, make_setup=lambda: setup, caption=caption, controls=controls)


def _recall_scene(data: Dataset) -> Scene:
    memories = memories_of(data.train)
    caption = f"{len(memories)} patterns, stored in a Hopfield net of {memories.size:,} neurons."
    scene = _bundled_scene_with("hopfield", RecallSetup(memories, memories.on[0]), caption)
    return scene.varied({"noise": 0.1})


def _repair_scene(data: Dataset) -> Scene:
    caption = f"An RBM learns from {len(data.train):,} of these pictures, and then repairs one."
    scene = _bundled_scene_with("repair-a-three", RepairSetup(data), caption)
    return replace(scene, suggestion="Play to train it. Then erase part of it.")


def _mixture_scene(points: Target) -> Scene:
    caption = f"A mixture of Gaussians for {len(points.data):,} points."
    return _bundled_scene_with("em", scatter_of(points), caption)


def _learning_scene(patterns: Patterns, title: str, columns: int | None) -> Scene:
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


def _search_scene(problem: Problem, title: str) -> Scene:
    network = problem.network
    small = network.size <= state_histogram.MOST_UNITS
    edges = network.sparse_weights.nnz // 2
    goal = {"energy": "Low energy is good.", "cut": "The lower the energy, the larger the cut."}
    return Scene(
        name=title,
        tab="search",
        title=title,
        make_setup=partial(search_setup, puzzle_of(problem)),
        caption=f"{network.size:,} units and {edges:,} weights. {goal[problem.kind]}",
        suggestion="Play to anneal it. More sweeps find lower states.",
        grain="sweep",
        speed=20 if small else 200,
        parameters={"sweeps": 200 if small else 2000, "runs": 200 if network.size < 200 else 32},
        controls=("schedule", "temperature", "start", "end", "sweeps", "stages"),
        panels=("trace", "landscape" if small else "race"),
    )


def _gan_scene(target: Target, title: str) -> Scene:
    if target.width > 2:
        raise InputError(
            f"the window shows points of one or two columns; these have {target.width}"
        )
    return Scene(
        name=title,
        tab="gan",
        title=title,
        make_setup=partial(GanSetup, target),
        caption=f"{len(target.data):,} points in {' and '.join(n[:30] for n in target.names)}.",
        suggestion="Play to train a GAN on them.",
        grain="round",
        speed=float("inf"),
        parameters=train_gan.suggested_settings(target.width),
        controls=("loss", "frozen", "rounds"),
        panels=("verdicts", "divergences", "coverage"),
    )


def _untrained_stack_scene(data: Dataset, title: str) -> Scene:
    train = data.train
    suggested = suggested_parameters(train, {"hidden": str(min(200, train.width)), "then": "stop"})
    parameters = {
        "hidden": suggested.hidden,
        "epochs": max(10, suggested.epochs // 5),
        "decay": suggested.decay,
    }
    labels = f" in {len(train.classes):,} classes" if train.classes else ""
    held_out = f", and {len(data.test):,} held out" if data.test else ""
    caption = f"{len(train):,} examples of {train.width:,} values{labels} to learn from{held_out}."
    suggestion = "Play to train an RBM on them, then add layers."
    return _stack_scene(StackSetup(data), title, parameters, caption, suggestion)


def _trained_stack_scene(stack: Stack, title: str) -> Scene:
    data, description = _data_for(stack)
    if stack.joined:
        then = "stop"
    elif stack.classifier and data.train.classes == stack.classes:
        then = "tune"
    else:
        then = "machine" if stack.machine else "stop"
    hidden = ", ".join(map(str, stack.sizes[1:]))
    parameters = {"hidden": hidden, "then": then, "labels": "joined" if stack.joined else "apart"}
    caption = f"A trained stack, {stack.sizes[0]}, {hidden}, shown with {description}."
    return _stack_scene(StackSetup(data, stack), title, parameters, caption, "Try Draw or Dream.")


def _stack_scene(
    setup: StackSetup, title: str, parameters: dict[str, Any], caption: str, suggestion: str
) -> Scene:
    return Scene(
        name=title,
        tab="stack",
        title=title,
        make_setup=lambda: setup,
        caption=caption,
        suggestion=suggestion,
        grain="batch",
        speed=float("inf"),
        parameters=parameters,
        controls=("method", "rate", "epochs", "then"),
        panels=("reconstructions", "fantasies", "error"),
    )


def _data_for(stack: Stack) -> tuple[Dataset, str]:
    """Data to show a saved stack with, since it holds none, and a description of them: the bundled
    digits if they fit, else the stack's own samples."""
    for small in (False, True):
        data = digit_set(small)
        if data.train.width == stack.sizes[0] and stack.classes in ((), data.train.classes):
            return data, "the bundled digits"
    top = stack.layers[-1]
    key = np.uint64(0)
    base = visible_inputs(top, sigmoid(top.hidden_biases)[None])[0]
    dreams = Dreams.begin(stack, base, _SAMPLES_SHOWN, Draws(key))
    for step in range(1, 2 * WARMING_STEPS):
        dreams = dreams.stepped(Draws(key, step))
    examples = replace(as_examples(dreams.pixels()), shape=shape_of(stack))
    if dreams.asked is not None:
        examples = as_examples(examples, np.array(stack.classes)[dreams.asked])
    elif stack.classifier:
        examples = as_examples(examples, stack.classify(examples))
    description = "its own dreams, as it labels them" if examples.classes else "its own dreams"
    return Dataset("Its own dreams", examples), description
