"""Nearest neighbours on a line or in a plane, where trying all pairs beats building a tree."""

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.kernels.jit import kernel
from simulator.kernels.simd import use_widest_vectors


@kernel
def nearest_in_plane(points: Floats, others: Floats, squares: Floats, nearest: Ints) -> None:
    """For each column of `points` (2, n), the first of the nearest columns of `others` (2, m),
    and its squared distance. `squares` must begin at infinity."""
    use_widest_vectors()
    xs, ys = points[0], points[1]
    for other in range(others.shape[1]):
        x, y = others[0, other], others[1, other]
        for k in range(len(squares)):
            square = (xs[k] - x) * (xs[k] - x) + (ys[k] - y) * (ys[k] - y)
            nearer = square < squares[k]
            nearest[k] = other if nearer else nearest[k]
            squares[k] = square if nearer else squares[k]


def neighbours(points: Floats, others: Floats) -> tuple[Floats, Ints]:
    """The distance from each of `points` (n, 1 or 2) to the nearest of `others`, and its row."""
    planes = np.zeros((2, len(points))), np.zeros((2, len(others)))
    for plane, rows in zip(planes, (points, others), strict=True):
        plane[: rows.shape[1]] = rows.T
    squares = np.full(len(points), np.inf)
    nearest = np.zeros(len(points), np.int64)
    nearest_in_plane(*planes, squares, nearest)
    return np.sqrt(squares), nearest
