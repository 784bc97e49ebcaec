"""The parameters of the bundled models, and training them again."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from simulator.arrays import Array
from simulator.cli.rebuild.bundled_digits import read_mnist
from simulator.cli.reporting import progress_bar
from simulator.deep.parameters import StackParameters
from simulator.deep.train_stack import run_plan
from simulator.deep.training_plan import TrainingPlan
from simulator.experiments.gan.digits import arrays_of_players
from simulator.experiments.memory.repair_state import (
    RepairParameters,
    pictures_of,
    training_parameters,
)
from simulator.files import bundled
from simulator.files.arrays.stack_npz import arrays_of, save_arrays
from simulator.gan.game import Game
from simulator.gan.parameters import GanParameters
from simulator.gan.targets import pictures_target
from simulator.gan.train_gan import play_out
from simulator.runs.scenes import bundled_scene

# By name: whether it learns the small digits, the model that it starts from, and its parameters.
STACKS: dict[str, tuple[bool, str | None, dict[str, Any]]] = {
    "belief-net": (False, None, {"hidden": "500, 500, 500", "epochs": 150, "labels": "joined"}),
    "classifier": (
        False,
        "belief-net",
        {"hidden": "500, 500", "then": "tune", "tuning_rate": 0.004},
    ),
    "deep-machine": (
        False,
        "belief-net",
        {"hidden": "500, 500", "then": "machine", "tuning_epochs": 60, "tuning_rate": 0.02},
    ),
    "deep-sigmoid": (True, None, {"hidden": "100, 100, 100, 100, 100, 100", "epochs": 40}),
}


GANS = {"digit-gan": "gan-trained"}  # the scene whose settings make it
MODELS = (*STACKS, *GANS, "threes")


def _train_stack(name: str, progress: Callable[[float], object]) -> dict[str, Array]:
    small, parent, settings = STACKS[name]
    start = bundled.bundled_model(parent) if parent else None
    plan = TrainingPlan(
        bundled.bundled_digits(small)[0], StackParameters.checked(settings), 0, start
    )
    return arrays_of(run_plan(plan, progress))


def _train_gan(name: str, mnist: Path, progress: Callable[[float], object]) -> dict[str, Array]:
    scene = bundled_scene(GANS[name])
    game = Game(
        pictures_target("MNIST", read_mnist(mnist, "train")),
        GanParameters.checked(scene.parameters),
        0,
    )
    play_out(game, progress)
    return arrays_of_players(game)


def _train_threes(progress: Callable[[float], object]) -> dict[str, Array]:
    train = pictures_of("3").train
    plan = TrainingPlan(train, training_parameters(train, RepairParameters().hidden), 0)
    return arrays_of(run_plan(plan, progress))


def rebuild_model(name: str, mnist: Path | None = None) -> None:
    """Trains one of `MODELS`, and writes it to assets/models in half precision.

    A GAN learns all of the training digits in the folder `mnist`; the others, the bundled ones.
    """
    with progress_bar(name) as progress:
        if name in STACKS:
            arrays = _train_stack(name, progress)
        elif name in GANS:
            assert mnist
            arrays = _train_gan(name, mnist, progress)
        else:
            arrays = _train_threes(progress)
    save_arrays(
        {key: _half_precision(array) for key, array in arrays.items()}, bundled.model_path(name)
    )


def _half_precision(array: Array) -> Array:
    return array.astype(np.float16) if array.dtype == np.float32 else array
