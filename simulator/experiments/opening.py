"""Making a scene of a user's file."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.boltzmann.training import suggested_settings
from simulator.deep.dreams import WARMING_STEPS, Dreams
from simulator.deep.examples import Dataset, as_examples
from simulator.deep.rbm import visible_inputs
from simulator.deep.stack import Stack, shape_of
from simulator.deep.training import suggested_recipe
from simulator.deep.units import Draws, sigmoid
from simulator.experiments import census
from simulator.experiments.basics.mixture import scatter_of
from simulator.experiments.gan.experiment import Contest
from simulator.experiments.memory.memories import memories_of
from simulator.experiments.memory.recall import Recollection
from simulator.experiments.memory.repair import Album, in_black_and_white
from simulator.experiments.puzzles import puzzle_of
from simulator.experiments.scenes import Scene, bundled_scene, bundled_scenes
from simulator.experiments.stack.experiment import Study
from simulator.experiments.subjects import Subject
from simulator.experiments.tasks import plain_task
from simulator.files.anything import read_anything
from simulator.files.bundled import digit_set
from simulator.files.examples import read_examples, with_held_out
from simulator.files.points import read_points
from simulator.files.text import naming
from simulator.gan import training as gan_training
from simulator.gan.targets import Target

_DREAMT = 100


def find_scene(name_or_path: str) -> Scene:
    path = Path(name_or_path)
    looks_like_file = bool(path.suffix) or len(path.parts) > 1 or path.is_file()
    if looks_like_file and name_or_path not in bundled_scenes():
        return scene_from_file(path)
    return bundled_scene(name_or_path)


def _any_scene(path: Path) -> Scene:
    match content := read_anything(path):
        case Dataset() | Stack():
            return _stack_scene(content, path)
        case Target():
            return _gan_scene(content, path)
        case _:
            return scene_of(content, path)


def _like(name: str, path: Path, subject: Subject, caption: str) -> Scene:
    """A bundled scene, with the user's data in it."""
    scene = bundled_scene(name)
    controls = tuple(control for control in scene.controls if control != "digit")
    scene = replace(scene, name=str(path), title=path.name, controls=controls)
    return replace(scene, subject=lambda: subject, caption=caption)


def _recall_scene(path: Path) -> Scene:
    examples = read_examples(path)
    with naming(path):
        memories = memories_of(examples)
    caption = f"{len(memories)} patterns, stored in a Hopfield net of {memories.size:,} neurons."
    scene = _like("hopfield", path, Recollection(memories, memories.on[0]), caption)
    return scene.varied({"noise": 0.1})


def _repair_scene(path: Path) -> Scene:
    data = with_held_out(path.name, in_black_and_white(read_examples(path)), least=12)
    caption = f"An RBM learns from {len(data.train):,} of these pictures, and then repairs one."
    scene = _like("repair-a-three", path, Album(data), caption)
    return replace(scene, suggestion="Play to train it. Then erase part of the picture.")


def _mixture_scene(path: Path) -> Scene:
    points = read_points(path)
    with naming(path):
        scatter = scatter_of(points)
    return _like("em", path, scatter, f"A mixture of Gaussians for {len(points.data):,} points.")


USES = {"": _any_scene, "recall": _recall_scene, "repair": _repair_scene, "mixture": _mixture_scene}


def scene_from_file(path: Path, use: str = "") -> Scene:
    scene = USES[use](path)
    with naming(path):
        scene.experiment()  # refuse a file that is too large now, before any work is replaced
    return scene


def scene_of(content: Problem | Patterns, path: Path) -> Scene:
    if isinstance(content, Patterns):
        return Scene(
            name=str(path),
            tab="learning",
            title=path.name,
            subject=partial(plain_task, content),
            caption=f"{len(content.on):,} distinct patterns of {content.width:,} bits.",
            suggestion="Play to learn them, then try Complete or Dream.",
            grain="epoch",
            speed=200,
            parameters=suggested_settings(content, min(max(2, content.width // 2 + 2), 32)),
            controls=("hidden", "estimator", "rate", "epochs"),
            panels=("matrices", "fit", "distribution")
            if content.width <= 12
            else ("matrices", "scatter", "energy"),
        )
    network = content.network
    small = network.size <= census.MOST_UNITS
    edges = network.sparse_weights.nnz // 2
    goal = {"energy": "Low energy is good.", "cut": "The lower the energy, the larger the cut."}
    return Scene(
        name=str(path),
        tab="search",
        title=path.name,
        subject=partial(puzzle_of, content),
        caption=f"{network.size:,} units and {edges:,} weights. {goal[content.kind]}",
        suggestion="Play to anneal it. More sweeps find lower states.",
        grain="sweep",
        speed=20 if small else 200,
        parameters={"sweeps": 200 if small else 2000, "runs": 200 if network.size < 200 else 32},
        controls=("schedule", "temperature", "start", "end", "sweeps", "stages"),
        panels=("trace", "landscape" if small else "race"),
    )


def _gan_scene(target: Target, path: Path) -> Scene:
    return Scene(
        name=str(path),
        tab="gan",
        title=path.name,
        subject=partial(Contest, target),
        caption=f"{len(target.data):,} points in {' and '.join(n[:30] for n in target.names)}.",
        suggestion="Play to train a GAN on them.",
        grain="round",
        speed=float("inf"),
        parameters=gan_training.suggested_settings(target.width),
        controls=("loss", "frozen", "rounds"),
        panels=("verdicts", "divergences", "coverage"),
    )


def _stack_scene(content: Dataset | Stack, path: Path) -> Scene:
    if isinstance(content, Dataset):
        study, train, held = Study(content), content.train, len(content.test or ())
        settings = suggested_recipe(train, {"hidden": str(min(200, train.width)), "then": "stop"})
        parameters = {
            "hidden": settings.hidden,
            "epochs": max(10, settings.epochs // 5),
            "decay": settings.decay,
        }
        labels = f" in {len(train.classes):,} classes" if train.classes else ""
        caption = f"{len(train):,} examples of {train.width:,} values{labels} to learn from"
        caption += f", and {held:,} held out." if held else "."
        suggestion = "Play to train an RBM on them, then add layers."
    else:
        data, source = _data_for(content)
        study, reads = Study(data, content), data.train.classes == content.classes
        then = "tune" if content.classifier and reads else "machine" if content.machine else "stop"
        hidden = ", ".join(map(str, content.sizes[1:]))
        parameters = {"hidden": hidden, "then": "stop" if content.joined else then}
        parameters["labels"] = "joined" if content.joined else "apart"
        caption = f"A trained stack, {content.sizes[0]}, {hidden}, shown with {source}."
        suggestion = "Try Draw or Dream."
    return Scene(
        name=str(path),
        tab="stack",
        title=path.name,
        subject=lambda: study,
        caption=caption,
        suggestion=suggestion,
        grain="batch",
        speed=float("inf"),
        parameters=parameters,
        controls=("method", "rate", "epochs", "then"),
        panels=("reconstructions", "fantasies", "error"),
    )


def _data_for(stack: Stack) -> tuple[Dataset, str]:
    """A saved stack has no data in it: the bundled digits stand in if they fit, else its dreams."""
    for small in (False, True):
        data = digit_set(small)
        if data.train.width == stack.sizes[0] and stack.classes in ((), data.train.classes):
            return data, "the bundled digits"
    top, key = stack.layers[-1], np.uint64(0)
    base = visible_inputs(top, sigmoid(top.hidden_biases)[None])[0]
    dreams = Dreams.begin(stack, base, _DREAMT, Draws(key))
    for step in range(1, 2 * WARMING_STEPS):
        dreams = dreams.stepped(Draws(key, step))
    examples = replace(as_examples(dreams.pixels()), shape=shape_of(stack))
    if dreams.asked is not None:
        examples = as_examples(examples, np.array(stack.classes)[dreams.asked])
    elif stack.classifier:
        examples = as_examples(examples, stack.classify(examples))
    return Dataset(
        "Its own dreams", examples
    ), "its own dreams, as it labels them" if examples.classes else "its own dreams"
