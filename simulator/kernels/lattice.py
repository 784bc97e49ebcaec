"""Gibbs sweeps of a square lattice of ±1 spins that wraps around."""

import numpy as np

from simulator.arrays import Array, Floats, Singles
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.random import fast_uniform, halves, random_bits


@inlined
def _neighbour_sums(spins: Array, row: int, sums: Array) -> None:
    side = len(spins)
    above = spins[row - 1]
    here = spins[row]
    below = spins[(row + 1) % side]
    left = here[:-2]
    right = here[2:]
    inner = sums[1:-1]
    for k in range(side - 2):
        inner[k] = left[k] + right[k]
    sums[0] = here[-1] + here[1]
    sums[-1] = here[-2] + here[0]
    for k in range(side):
        sums[k] += above[k] + below[k]


@kernel
def sweep_lattice(
    spins: Array, probabilities: Singles, key: np.uint64, first: int, totals: Floats
) -> None:
    """One sweep for each row of `totals`, which receives Σ x_i x_j over the bonds, and Σ x_i.

    `probabilities` are P(up) for the neighbours' sums −4, −2, … 4. Squares of one colour on a
    chessboard share no bond, so they are drawn together; the side must be even.
    """
    side = len(spins)
    sums = np.empty(side, np.int8)
    c0 = probabilities[0]
    c1 = probabilities[1]
    c2 = probabilities[2]
    c3 = probabilities[3]
    c4 = probabilities[4]
    for sweep in range(len(totals)):
        low, high = halves(random_bits(key, first + sweep))
        for colour in range(2):
            for row in range(side):
                _neighbour_sums(spins, row, sums)
                here = spins[row]
                start = row * side
                parity = (row + colour) & 1
                for k in range(side):  # both colours, since an unbroken loop vectorises
                    total = sums[k]
                    below = c0 if total < -2 else c1
                    probability = (
                        below if total < 0 else c2 if total == 0 else c3 if total == 2 else c4
                    )
                    drawn = np.int8(1 if fast_uniform(low, high, start + k) < probability else -1)
                    here[k] = drawn if (k & 1) == parity else here[k]
        bonds = spin = 0
        for row in range(side):
            _neighbour_sums(spins, row, sums)
            here = spins[row]
            for k in range(side):
                bonds += here[k] * sums[k]
                spin += here[k]
        totals[sweep, 0] = bonds / 2
        totals[sweep, 1] = spin
