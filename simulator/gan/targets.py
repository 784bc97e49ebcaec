"""What a GAN is asked to imitate."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Array, Floats, Ints, Singles, frozen
from simulator.deep.examples import MOST_CLASSES, Examples, class_numbers
from simulator.errors import InputError

_COUNT = 50_000
MOST_COLUMNS = 100
_LARGEST = 1e150  # so that squares stay finite


@dataclass(frozen=True, eq=False)
class Target:
    """The players see `data` (N, d), which is (x − centre) / scale for x in the user's units.

    `modes` (m, d) and their `spread`, in those units, serve only to measure the result.
    Pictures have a `shape`, and keep their scale from 0 to 1. They may have `labels` (N,), which
    are places in `classes`.
    """

    title: str
    data: Singles
    centre: Floats
    scale: Floats
    names: tuple[str, ...] = ()
    modes: Floats | None = None
    spread: float = 0.0
    shape: tuple[int, int] | None = None
    window: Floats | None = None  # a fixed view, as (2, d) corners
    labels: Ints | None = None
    classes: tuple[str, ...] = ()
    digits: bool = False  # MNIST's, which the bundled classifier can read

    @property
    def width(self) -> int:
        return int(self.data.shape[1])

    def in_own_units(self, scaled: Array) -> Floats:
        return np.asarray(scaled * self.scale + self.centre)

    def scaled(self, points: Floats) -> Singles:
        return ((points - self.centre) / np.where(self.scale, self.scale, 1)).astype(np.float32)

    @cached_property
    def class_shares(self) -> Floats:
        if self.labels is None:
            return np.zeros(0)
        return np.bincount(self.labels, minlength=len(self.classes)) / len(self.labels)

    @cached_property
    def square_lengths(self) -> Singles:
        return np.asarray(np.einsum("nk,nk->n", self.data, self.data))


def points_target(title: str, points: ArrayLike, names: tuple[str, ...] | None = None) -> Target:
    """Each column is scaled to mean 0 and standard deviation 1; a constant one stays constant."""
    try:
        table = np.array(points, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("points must hold numbers only, in rows of equal length") from None
    table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2 or not table.size or table.shape[1] > MOST_COLUMNS:
        limits = f"one a row, of 1 to {MOST_COLUMNS} numbers"
        raise InputError(f"expected points, {limits}; got shape {table.shape}")
    if not (sound := np.abs(table) <= _LARGEST).all():
        row, column = np.argwhere(~sound)[0] + 1
        raise InputError(
            f"row {row}, column {column}: expected a finite number within ±{_LARGEST:g}"
        )
    if not (ranges := np.ptp(table, axis=0)).any():
        raise InputError("every point is the same, so there is no distribution to learn")
    centre = np.where(ranges, table.mean(axis=0), table[0])
    unit = np.where(ranges, ranges, 1)
    scale = ((table - centre) / unit).std(axis=0) * unit
    data = ((table - centre) / np.where(ranges, scale, 1)).astype(np.float32)
    usual = (
        ("x", "y")[: len(centre)] if len(centre) < 3 else (f"x{k + 1}" for k in range(len(centre)))
    )
    return Target(title, frozen(data), centre, scale, names or tuple(usual))


def pictures_target(title: str, examples: Examples) -> Target:
    """With the examples' labels, if they are of two classes or more."""
    if (count := len(examples.classes)) > MOST_CLASSES:
        raise InputError(f"there are {count:,} different labels; a GAN takes up to {MOST_CLASSES}")
    if not np.ptp(examples.levels, axis=0).any():
        raise InputError("every picture is the same, so there is no distribution to learn")
    data = frozen(examples.probabilities(slice(None)))
    zeros = np.zeros(examples.width)
    target = Target(title, data, zeros, zeros + 1, shape=examples.shape)
    if count < 2:
        return target
    labels = frozen(class_numbers(examples, examples.classes).astype(np.int64))
    return replace(target, labels=labels, classes=examples.classes)


def _circle(angles: Array, radius: Array | float = 1.0) -> Floats:
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def _moons(along: Floats) -> Floats:
    points = _circle(2 * np.pi * along)
    return np.where(along[:, None] < 0.5, points, points + np.array([1, 0.5]))


_STEPS = np.arange(-4.0, 5, 2)
# Gaussians of equal weight: a title, their centres and their standard deviation.
_MIXTURES: dict[str, tuple[str, ArrayLike, float]] = {
    "bell": ("A bell curve", [[0]], 1),
    "humps": ("Two humps", [[-1.5], [1.5]], 0.6),
    "blob": ("One blob", [[0, 0]], 1),
    "blobs": ("Two blobs", [[-1, -0.6], [1, 0.6]], 0.25),
    "blobs8": ("Eight blobs", _circle(2 * np.pi * np.arange(8) / 8), 0.06),
    "ring8": ("Eight modes (ring8)", _circle(2 * np.pi * np.arange(8) / 8), 0.01),
    "grid25": ("25 modes (grid25)", [[x, y] for x in _STEPS for y in _STEPS], 0.05),
}
# Curves: a title, the point at each share of the way along, and the scatter about it.
_CURVES: dict[str, tuple[str, Callable[[Floats], Floats], float]] = {
    "line": ("A line", lambda along: np.outer(2 * along - 1, [1, 0.6]), 0.03),
    "ring": ("A ring", lambda along: _circle(2 * np.pi * along), 0.05),
    "moons": ("Two moons", _moons, 0.06),
    "spiral": ("A spiral", lambda t: _circle(3.5 * np.pi * t**0.6, 0.15 + t**0.6), 0.03),
}
TITLES = {name: entry[0] for table in (_MIXTURES, _CURVES) for name, entry in table.items()}


@cache
def bundled_target(name: str) -> Target:
    noise = np.random.default_rng(0)
    if name in _CURVES:
        title, curve, spread = _CURVES[name]
        return points_target(title, noise.normal(curve(noise.random(_COUNT)), spread))
    title, centres, spread = _MIXTURES[name]
    modes = np.array(centres, dtype=float)
    points = noise.normal(modes[noise.integers(len(modes), size=_COUNT)], spread)
    return replace(points_target(title, points), modes=modes, spread=float(spread))
