"""The scene for each kind of user's data: a network, patterns, examples, a model or points."""

from dataclasses import replace
from functools import partial

from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Dataset
from simulator.deep.stack import Stack
from simulator.errors import InputError
from simulator.experiments.basics.mixture import scatter_of
from simulator.experiments.gan.samples import GeneratorSetup
from simulator.experiments.gan.state import GanSetup
from simulator.experiments.memory.memories import memories_of
from simulator.experiments.memory.recall_setup import RecallSetup
from simulator.experiments.memory.repair_state import RepairSetup
from simulator.files.formats.base import Content
from simulator.files.read_options import ReadOptions
from simulator.gan import train_gan
from simulator.gan.generator import Generator
from simulator.gan.targets import Target
from simulator.runs.learning_scenes import learning_scene
from simulator.runs.scenes import Scene, bundled_scene
from simulator.runs.search_scenes import search_scene
from simulator.runs.stack_scenes import trained_stack_scene, untrained_stack_scene


def scene_of(content: Content, title: str, options: ReadOptions | None = None) -> Scene:
    """The scene for `content`: in the tab that `options.use` names, or else in its usual one."""
    options = options or ReadOptions()
    match content:
        case Problem():
            return search_scene(content, title)
        case Patterns():
            return learning_scene(content, title, options.width)
        case Dataset() if options.use == "recall":
            return _recall_scene(content)
        case Dataset() if options.use == "repair":
            return _repair_scene(content)
        case Dataset():
            return untrained_stack_scene(content, title)
        case Stack():
            return trained_stack_scene(content, title)
        case Target() if options.use == "mixture":
            return _mixture_scene(content)
        case Generator():
            return _generator_scene(content, title)
        case Target() if content.shape:
            return _picture_gan_scene(content, title)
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
    controls = ("cue", "noise", "mask", "storage", "activity", "threshold", "self_weights", "ties")
    suggestion = "Click a memory to cue from it, or open a file of cues under Patterns."
    return replace(scene, controls=controls, suggestion=suggestion).varied({"noise": 0.1})


def _repair_scene(data: Dataset) -> Scene:
    caption = f"An RBM learns from {len(data.train):,} of these pictures, and then repairs one."
    scene = _bundled_scene_with("repair-a-three", RepairSetup(data), caption)
    return replace(scene, suggestion="Play to train it. Then erase part of it.")


def _mixture_scene(points: Target) -> Scene:
    caption = f"A mixture of Gaussians for {len(points.data):,} points."
    return _bundled_scene_with("em", scatter_of(points), caption)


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


def _picture_gan_scene(target: Target, title: str) -> Scene:
    classes = f"in {len(target.classes)} classes" if target.classes else "without labels"
    return Scene(
        name=title,
        tab="gan",
        title=title,
        make_setup=partial(GanSetup, target),
        caption=f"{len(target.data):,} pictures, {classes}.",
        suggestion="Play to train a GAN on them. File > Export keeps its generator.",
        grain="round",
        speed=float("inf"),
        parameters=train_gan.settings_for(target),
        controls=(*(["conditional"] if target.classes else []), "rounds", "dropout"),
        panels=("neighbours", "coverage", "verdicts"),
    )


def _generator_scene(generator: Generator, title: str) -> Scene:
    return Scene(
        name=title,
        tab="gan",
        title=title,
        make_setup=partial(GeneratorSetup, generator),
        caption=f"A GAN's generator of {generator.description}. "
        "Its file has no data, so it only samples.",
        suggestion="Step for new samples.",
        grain="draw",
        speed=1,
        panels=("inputs",),
    )
