"""Choosing the bundled digits from MNIST."""

from pathlib import Path

import numpy as np

from simulator.deep.examples import Examples
from simulator.files import bundled
from simulator.files.arrays.stack_npz import save_arrays
from simulator.files.download import FILES
from simulator.files.read_functions import read_examples


def read_mnist(folder: Path, part: str) -> Examples:
    """MNIST's "train" or "test" digits, from its IDX files."""
    names = FILES[:2] if part == "train" else FILES[2:]
    images, labels = (next(folder.glob(name.removesuffix(".gz") + "*")) for name in names)
    return read_examples(images, labels)


def rebuild_digits(folder: Path) -> None:
    """Writes a seeded choice of 1,000 training and 200 test digits of each class, shuffled."""
    rng = np.random.default_rng(0)
    arrays = {}
    for part, count in (("train", 1000), ("test", 200)):
        examples = read_mnist(folder, part)
        assert examples.labels is not None
        members = (np.flatnonzero(examples.labels == name) for name in examples.classes)
        rows = rng.permutation(np.hstack([rng.permutation(m)[:count] for m in members]))
        arrays[f"{part}_images"] = examples.levels[rows].reshape(-1, *examples.shape)
        arrays[f"{part}_labels"] = examples.labels[rows].astype(np.uint8)
    save_arrays(arrays, bundled.DIGITS)
