"""The stack tab's scenes for the user's own examples and models."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from simulator.boltzmann.network import Network
from simulator.deep.dreams import WARMING_STEPS, Dreams
from simulator.deep.examples import Dataset, as_examples
from simulator.deep.rbm import visible_inputs
from simulator.deep.stack import Stack, as_stack, shape_of
from simulator.deep.suggestions import LAYER_SETTINGS, TUNING_SETTINGS, is_small_table
from simulator.deep.train_stack import settings_to_learn_on
from simulator.deep.units import Draws, sigmoid
from simulator.experiments.stack.state import StackSetup
from simulator.files.bundled import digit_set
from simulator.runs.scenes import Scene
from simulator.runs.small_rbm_scenes import small_model_scene, small_table_scene

_SAMPLES_SHOWN = 100
_SUITED = LAYER_SETTINGS + TUNING_SETTINGS


def scene_for_model(model: Network | Stack, title: str, data: Dataset | None = None) -> Scene:
    """The stack tab's scene for a model, which learns on from its weights if there is `data`.

    Raises InputError if a network has a weight within a layer, or if the data does not fit.
    """
    layered = partial(layered_scene, model, title, data)
    return small_model_scene(model, title, data, layered) or layered()


def layered_scene(model: Network | Stack, title: str, data: Dataset | None) -> Scene:
    """The same as a stack of layers, however small the model is."""
    stack = as_stack(model)
    return _learning_on(stack, title, data) if data else _on_show(stack, title)


def trained_stack_scene(stack: Stack, title: str) -> Scene:
    return scene_for_model(stack, title)


def untrained_stack_scene(data: Dataset, title: str) -> Scene:
    large = partial(_untrained, data, title)
    return small_table_scene(data, title, large) or large()


def _learning_on(stack: Stack, title: str, data: Dataset) -> Scene:
    parameters = settings_to_learn_on(stack, data.train)
    if stack.classifier and len(data.train.classes) > 1 and data.train.gaps is None:
        parameters["then"] = "tune"
    sizes = ", ".join(map(str, stack.sizes))
    caption = f"A stack, {sizes}, with {len(data.train):,} new examples."
    suggestion = "Play to let each layer in turn learn on from its weights."
    setup = StackSetup(data, stack, learns_on=True, suited=_SUITED)
    return _stack_scene(setup, title, parameters, caption, suggestion)


def _untrained(data: Dataset, title: str) -> Scene:
    train = data.train
    hidden = 2 * train.width if is_small_table(train) else min(200, train.width)
    labels = f" in {len(train.classes):,} classes" if train.classes else ""
    held_out = f", and {len(data.test):,} held out" if data.test else ""
    caption = f"{len(train):,} examples of {train.width:,} values{labels} to learn from{held_out}."
    suggestion = "Play to train an RBM on them, then add layers."
    setup = StackSetup(data, suited=_SUITED)
    return _stack_scene(setup, title, {"hidden": str(hidden)}, caption, suggestion)


def _on_show(stack: Stack, title: str) -> Scene:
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
    for small in () if stack.coding else (False, True):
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
