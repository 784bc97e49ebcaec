"""Markov chains on a 2 × 2 table, and on equally weighted Gaussians in the plane.

The Gaussians have unit variances, one `correlation`, and `means` (K, 2).
"""

import math

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.kernels.jit import inlined, kernel


@kernel
def walk_table(x_given: Floats, y_given: Floats, y: int, draws: Floats) -> Ints:
    """Rows of (x, y). Each draws X = 1 with probability x_given[y], then Y = 1 with y_given[x]."""
    path = np.empty((len(draws), 2), np.int64)
    for step in range(len(draws)):
        x = 1 if draws[step, 0] < x_given[y] else 0
        y = 1 if draws[step, 1] < y_given[x] else 0
        path[step, 0] = x
        path[step, 1] = y
    return path


@inlined
def _log_height(means: Floats, correlation: float, x: float, y: float) -> float:
    total = -math.inf
    for k in range(len(means)):
        a, b = x - means[k, 0], y - means[k, 1]
        exponent = (2 * correlation * a * b - a * a - b * b) / (2 - 2 * correlation**2)
        total = max(total, exponent) + math.log1p(math.exp(-abs(total - exponent)))
    return total


@kernel
def walk_metropolis(
    means: Floats, correlation: float, jumps: Floats, draws: Floats, path: Floats
) -> None:
    """Fill `path` from its first row: take each jump if its draw is below p(new) / p(old)."""
    x, y = path[0, 0], path[0, 1]
    height = _log_height(means, correlation, x, y)
    for step in range(len(draws)):
        proposed = _log_height(means, correlation, x + jumps[step, 0], y + jumps[step, 1])
        if draws[step] < math.exp(min(0.0, proposed - height)):
            x = x + jumps[step, 0]
            y = y + jumps[step, 1]
            height = proposed
        path[step + 1, 0] = x
        path[step + 1, 1] = y


@kernel
def walk_gibbs(
    means: Floats, correlation: float, first: int, normals: Floats, draws: Floats, path: Floats
) -> None:
    """Fill `path` from its first row. Even moves redraw x and odd ones y: the draw picks one of
    the first and last Gaussians, given the other coordinate, and the normal a point in it."""
    for step in range(len(draws)):
        axis = (first + step) % 2
        known = path[step, 1 - axis]
        odds = ((known - means[0, 1 - axis]) ** 2 - (known - means[-1, 1 - axis]) ** 2) / 2
        mean = means[0] if draws[step] < 1 / (1 + math.exp(odds)) else means[-1]
        centre = mean[axis] + correlation * (known - mean[1 - axis])
        path[step + 1, axis] = centre + math.sqrt(1 - correlation**2) * normals[step]
        path[step + 1, 1 - axis] = known
