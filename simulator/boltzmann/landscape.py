"""Lays the states of a small network out along a line, as valleys."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Landscape:
    """States are numbered as in `Exact`. `order` lists them from left to right, `places` is its
    inverse, and `minima` are the states that no single flip improves."""

    energies: Floats
    order: Ints
    places: Ints
    minima: Ints

    def neighbours(self, state: int) -> Ints:
        """The states one flip away."""
        return state ^ (1 << np.arange(len(self.energies).bit_length() - 1))


def landscape_of(energies: Floats) -> Landscape:
    """Group the states by the minimum that steepest descent takes them to, and fan each group out
    on both sides of its minimum by rising energy.

    Any fixed order of the states would show dips that one flip escapes. Here each valley's floor
    is a true local minimum; the ridges, though, are a basin's highest states, not the passes.
    """
    states = np.arange(len(energies))
    flips = np.zeros_like(states)
    lowest = energies - 1e-12 * np.abs(energies).max()
    for bit in range(len(energies).bit_length() - 1):
        flipped = energies.reshape(-1, 2, 1 << bit)[:, ::-1].ravel()
        np.putmask(flips, flipped < lowest, 1 << bit)
        np.minimum(lowest, flipped, out=lowest)
    downhill = states ^ flips
    basins = downhill
    while not np.array_equal(deeper := basins[basins], basins):
        basins = deeper
    by_depth = np.lexsort((energies, basins))
    sizes = np.bincount(basins)
    first = (sizes.cumsum() - sizes)[basins[by_depth]]
    rank = states - first
    floor = first + sizes[basins[by_depth]] // 2
    order, places = np.empty_like(states), np.empty_like(states)
    places[by_depth] = floor + np.where(rank & 1, -rank, rank) // 2
    order[places] = states
    return Landscape(energies, order, places, np.flatnonzero(flips == 0))
