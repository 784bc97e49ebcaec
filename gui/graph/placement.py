"""Where each neuron of a graph lies in the unit square: by a layout, or where the user put it."""

import math
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from gui.graph import layouts
from simulator.arrays import Floats
from simulator.boltzmann.network import Network

Layout = Callable[[Network], Floats]
_MOST_PROBES = 60  # neurons whose nearest neighbour is looked for
_MOST_DISTANCES = 2_000_000  # over all of those


class Placement:
    def __init__(
        self, layout: Layout, places: Mapping[str, tuple[float, float]] | None = None
    ) -> None:
        self.layout = layout
        self._places: dict[str, tuple[float, float]] | None = dict(places) if places else None
        self.positions = np.zeros((0, 2))  # (n, 2), in the network's order; replaced, never changed
        self._names: tuple[str, ...] = ()
        self.spacing = 1.0  # a typical distance from a neuron to its nearest neighbour

    @property
    def places(self) -> dict[str, tuple[float, float]]:
        """By name, so that a neuron keeps its place as others come and go. They are listed only
        when asked for, since a million take a second."""
        if self._places is None:
            pairs = zip(*self.positions.T.tolist(), strict=True)
            self._places = dict(zip(self._names, pairs, strict=True))
        return self._places

    def follow(self, network: Network) -> None:
        """Find the positions of `network`'s neurons. If one has no place, all are laid out."""
        names = network.names
        self._follow_renaming(names)
        if self.places and self.places.keys() >= set(names):
            self.positions = np.array([self.places[name] for name in names])
        else:
            planned = self.layout(network)
            self.positions = planned if len(planned) == len(names) else layouts.automatic(network)
            self._places = None
        self._names = names
        probes = min(_MOST_PROBES, max(2, _MOST_DISTANCES // len(names)))
        gaps = []
        for place in self.positions[:: max(1, len(names) // probes)]:
            squares = squared_distances(self.positions, place)
            gaps.append(math.sqrt(squares.min(where=squares > 0, initial=1)))
        self.spacing = float(np.quantile(gaps, 0.25))

    def _follow_renaming(self, names: tuple[str, ...]) -> None:
        """If just one name differs from the last network's, that neuron stays where it is."""
        if len(names) == len(self._names):
            renamed = [pair for pair in zip(self._names, names, strict=True) if pair[0] != pair[1]]
            if len(renamed) == 1:
                old, new = renamed[0]
                self.places[new] = self.places[old]

    def emptiest_spot(self) -> Floats:
        steps = np.linspace(0, 1, 9)
        spots = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        gaps = np.linalg.norm(spots[:, None] - self.positions[:500], axis=2).min(axis=1)
        return np.asarray(spots[gaps.argmax()])

    def move(self, unit: int, name: str, offset: Floats) -> None:
        self.positions = self.positions.copy(order="K")
        self.positions[unit] += offset
        if self._places is not None:
            self._places[name] = tuple(self.positions[unit])


def squared_distances(points: Floats, point: ArrayLike) -> Floats:
    """From each of `points` (n, 2) to one more."""
    x, y = np.asarray(point)
    return np.asarray((points[:, 0] - x) ** 2 + (points[:, 1] - y) ** 2)
