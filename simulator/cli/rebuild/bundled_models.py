"""Makes the bundled digits and models again: python -m simulator.cli.rebuild [--mnist FOLDER]."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from simulator.arrays import Array
from simulator.cli.reporting import progress_bar
from simulator.deep.parameters import StackParameters
from simulator.deep.training import run_plan
from simulator.deep.training_plan import TrainingPlan
from simulator.experiments.gan.digits import arrays_of_players, digits_target
from simulator.experiments.memory.repair import RepairParameters, pictures_of, training_parameters
from simulator.files import bundled
from simulator.files.arrays.stack_npz import arrays_of, save_arrays
from simulator.files.download import FILES
from simulator.files.read_functions import read_examples
from simulator.gan.game import Game
from simulator.gan.parameters import GanParameters
from simulator.gan.training import play_out
from simulator.runs.scenes import bundled_scene

# By name: whether it learns the small digits, the model that it starts from, and its recipe.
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


def rebuild_digits(folder: Path) -> None:
    """A seeded choice of 1,000 training and 200 test digits of each class, shuffled."""
    chooser = np.random.default_rng(0)
    arrays = {}
    for part, names, count in (("train", FILES[:2], 1000), ("test", FILES[2:], 200)):
        images, labels = (next(folder.glob(name.removesuffix(".gz") + "*")) for name in names)
        examples = read_examples(images, labels)
        assert examples.labels is not None
        members = (np.flatnonzero(examples.labels == name) for name in examples.classes)
        rows = chooser.permutation(np.hstack([chooser.permutation(m)[:count] for m in members]))
        arrays[f"{part}_images"] = examples.levels[rows].reshape(-1, *examples.shape)
        arrays[f"{part}_labels"] = examples.labels[rows].astype(np.uint8)
    save_arrays(arrays, bundled.DIGITS)


def _train_stack(name: str, progress: Callable[[float], object]) -> dict[str, Array]:
    small, parent, settings = STACKS[name]
    start = bundled.bundled_model(parent) if parent else None
    plan = TrainingPlan(
        bundled.bundled_digits(small)[0], StackParameters.checked(settings), 0, start
    )
    return arrays_of(run_plan(plan, progress))


def _train_gan(name: str, progress: Callable[[float], object]) -> dict[str, Array]:
    scene = bundled_scene(GANS[name])
    game = Game(digits_target(), GanParameters.checked(scene.parameters), scene.seed)
    play_out(game, progress)
    return arrays_of_players(game)


def _train_threes(_name: str, progress: Callable[[float], object]) -> dict[str, Array]:
    train = pictures_of("3").train
    plan = TrainingPlan(train, training_parameters(train, RepairParameters().hidden), 0)
    return arrays_of(run_plan(plan, progress))


def rebuild_model(name: str) -> None:
    train = _train_stack if name in STACKS else _train_gan if name in GANS else _train_threes
    with progress_bar(name) as progress:
        arrays = train(name, progress)
    save_arrays({key: _halved(array) for key, array in arrays.items()}, bundled.model_path(name))


def _halved(array: Array) -> Array:
    return array.astype(np.float16) if array.dtype == np.float32 else array


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m simulator.cli.rebuild", description=__doc__)
    parser.add_argument("--mnist", type=Path, metavar="FOLDER", help="the four IDX files of MNIST")
    parser.add_argument("--only", nargs="*", choices=MODELS, default=list(MODELS), metavar="MODEL")
    options = parser.parse_args()
    if options.mnist:
        rebuild_digits(options.mnist)
    with threadpool_limits(1, user_api="blas"):
        for name in options.only:
            rebuild_model(name)


if __name__ == "__main__":
    main()
