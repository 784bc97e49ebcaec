"""Making a scene of a user's file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.boltzmann.training import suggested_settings
from simulator.deep.dreams import WARMING_STEPS, Dreams
from simulator.deep.examples import Dataset, as_examples
from simulator.deep.rbm import visible_inputs
from simulator.deep.stack import Stack, shape_of
from simulator.deep.training import suggested_parameters
from simulator.deep.units import Draws, sigmoid
from simulator.errors import InputError
from simulator.experiments.basics.mixture import scatter_of
from simulator.experiments.gan.state import GanSetup
from simulator.experiments.learning.tasks import plain_task
from simulator.experiments.memory.memories import memories_of
from simulator.experiments.memory.recall import RecallSetup
from simulator.experiments.memory.repair import RepairSetup
from simulator.experiments.search import state_histogram
from simulator.experiments.search.puzzles import puzzle_of
from simulator.experiments.search.state import search_setup
from simulator.experiments.stack.state import StackSetup
from simulator.files.bundled import digit_set
from simulator.files.data_source import Source
from simulator.files.error_messages import naming
from simulator.files.formats.reader import Content, Reader
from simulator.files.formats.registry import reader_for
from simulator.files.held_out import with_held_out
from simulator.files.read_options import ReadOptions
from simulator.gan import training as gan_training
from simulator.gan.targets import Target
from simulator.runs.saving import read_saved
from simulator.runs.scenes import Scene, bundled_scene, bundled_scenes

_DREAMT = 100


class Opened(NamedTuple):
    """`content` is what the source was understood to hold, unless it is a saved experiment."""

    scene: Scene
    content: Content | None


def find_scene(name_or_path: str | Path, options: ReadOptions | None = None) -> Scene:
    path = Path(name_or_path)
    name = str(name_or_path)
    looks_like_file = bool(path.suffix) or len(path.parts) > 1 or path.exists()
    if looks_like_file and name not in bundled_scenes():
        return open_source(Source(path, options)).scene
    return bundled_scene(name)


def open_source(source: Source) -> Opened:
    with naming(source.name):
        reader = reader_for(source)
        if saved := reader.saved_run():
            return Opened(replace(read_saved(saved), title=source.title), None)
        scene, content = _USES[source.options.use](reader)
        scene.experiment()  # refuse a file that is too large now, before any work is replaced
    plain = len(source.paths) == 1 and source.options == ReadOptions()
    origin = str(source.paths[0].resolve()) if plain else ""
    unsaved = source.pasted is not None
    scene = replace(scene, name=source.name, title=source.title, origin=origin, unsaved=unsaved)
    return Opened(scene, content)


def _usual(content: Content, reader: Reader) -> Opened:
    path = Path(reader.source.title)
    match content:
        case Dataset() | Stack():
            return Opened(_stack_scene(content, path), content)
        case Target():
            return Opened(_gan_scene(content, path), content)
        case _:
            return Opened(scene_of(content, path, reader.options.width), content)


def _like(name: str, subject: object, caption: str) -> Scene:
    """A bundled scene, with the user's data in it."""
    scene = bundled_scene(name)
    controls = tuple(control for control in scene.controls if control != "digit")
    return replace(scene, subject=lambda: subject, caption=caption, controls=controls)


def _for_recall(reader: Reader) -> Opened:
    memories = memories_of(examples := reader.examples(bits=True))
    caption = f"{len(memories)} patterns, stored in a Hopfield net of {memories.size:,} neurons."
    scene = _like("hopfield", RecallSetup(memories, memories.on[0]), caption)
    return Opened(scene.varied({"noise": 0.1}), Dataset(reader.source.title, examples))


def _for_repair(reader: Reader) -> Opened:
    pictures = replace(reader.examples(bits=True), labels=None)
    data = with_held_out(reader.source.title, pictures, least=12)
    caption = f"An RBM learns from {len(data.train):,} of these pictures, and then repairs one."
    scene = _like("repair-a-three", RepairSetup(data), caption)
    return Opened(replace(scene, suggestion="Play to train it. Then erase part of it."), data)


def _for_mixture(reader: Reader) -> Opened:
    points = reader.points()
    caption = f"A mixture of Gaussians for {len(points.data):,} points."
    return Opened(_like("em", scatter_of(points), caption), points)


def _for_gan(reader: Reader) -> Opened:
    if (points := reader.points()).width > 2:
        raise InputError(
            f"the window shows points of one or two columns; these have {points.width}"
        )
    return _usual(points, reader)


_USES: dict[str, Callable[[Reader], Opened]] = {
    "auto": lambda reader: _usual(reader.guess_content(), reader),
    "search": lambda reader: _usual(reader.problem(), reader),
    "learning": lambda reader: _usual(reader.patterns(), reader),
    "stack": lambda reader: _usual(reader.dataset(), reader),
    "recall": _for_recall,
    "repair": _for_repair,
    "gan": _for_gan,
    "mixture": _for_mixture,
}


def scene_of(content: Problem | Patterns, path: Path, columns: int | None = None) -> Scene:
    if isinstance(content, Patterns):
        return Scene(
            name=str(path),
            tab="learning",
            title=path.name,
            subject=partial(plain_task, content, columns and min(columns, content.width)),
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
    small = network.size <= state_histogram.MOST_UNITS
    edges = network.sparse_weights.nnz // 2
    goal = {"energy": "Low energy is good.", "cut": "The lower the energy, the larger the cut."}
    return Scene(
        name=str(path),
        tab="search",
        title=path.name,
        subject=partial(search_setup, puzzle_of(content)),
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
        subject=partial(GanSetup, target),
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
        study = StackSetup(content)
        train = content.train
        held = len(content.test or ())
        settings = suggested_parameters(
            train, {"hidden": str(min(200, train.width)), "then": "stop"}
        )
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
        study = StackSetup(data, content)
        reads = data.train.classes == content.classes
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
    top = stack.layers[-1]
    key = np.uint64(0)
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
