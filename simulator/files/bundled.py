"""The digits and trained models that come with the program."""

from functools import cache
from importlib import resources
from pathlib import Path

import numpy as np

from simulator.arrays import frozen
from simulator.deep.examples import Dataset, Examples
from simulator.deep.stack import Stack
from simulator.files.arrays.examples import examples_from_arrays
from simulator.files.arrays.npy_and_idx import read_arrays
from simulator.files.arrays.stack_npz import stack_from_arrays

ASSETS = Path(str(resources.files("assets")))
DIGITS = ASSETS / "digits" / "digits.npz"


def bundled_digits(small: bool = False) -> tuple[Examples, Examples]:
    """10,000 training and 2,000 test digits of MNIST: 28 × 28, or 14 × 14 if `small`."""
    return _digits(bool(small))


@cache
def _digits(small: bool) -> tuple[Examples, Examples]:
    if small:
        train, test = _digits(False)
        return _downsampled(train), _downsampled(test)
    arrays = read_arrays(DIGITS)
    return examples_from_arrays(arrays, "train"), examples_from_arrays(arrays, "test")


def _downsampled(examples: Examples) -> Examples:
    """The pictures at half their width and height: the rounded mean of each 2 × 2 block."""
    rows, columns = (side // 2 for side in examples.shape)
    blocks = examples.levels.reshape(-1, rows, 2, columns, 2).astype(np.uint16)
    sums = (
        blocks[:, :, 0, :, 0]
        + blocks[:, :, 0, :, 1]
        + blocks[:, :, 1, :, 0]
        + blocks[:, :, 1, :, 1]
    )
    levels = ((sums + 2) // 4).astype(np.uint8).reshape(len(examples), -1)
    return Examples(frozen(levels), (rows, columns), examples.labels)


def digit_set(small: bool = False) -> Dataset:
    """The bundled digits as one data set."""
    return Dataset("Digits, 14 × 14" if small else "Digits, 28 × 28", *bundled_digits(small))


def model_names() -> list[str]:
    return sorted(path.stem for path in (ASSETS / "models").glob("*.npz"))


def model_path(name: str) -> Path:
    return ASSETS / "models" / f"{name}.npz"


@cache
def bundled_model(name: str) -> Stack:
    """The trained stack of this name in assets/models."""
    return stack_from_arrays(read_arrays(model_path(name)))
