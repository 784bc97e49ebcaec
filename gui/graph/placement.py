"""Where each neuron of a graph lies in the unit square: by a layout, or where the user put it."""

from collections.abc import Callable, Mapping

import numpy as np

from gui.graph import layouts
from simulator.arrays import Floats
from simulator.boltzmann.network import Network

Layout = Callable[[Network], Floats]


class Placement:
    def __init__(
        self, layout: Layout, places: Mapping[str, tuple[float, float]] | None = None
    ) -> None:
        self.layout = layout
        # By name, so that a neuron keeps its place as others come and go.
        self.places = dict(places or {})
        self.positions = np.zeros((0, 2))  # (n, 2), in the network's order
        self._names: tuple[str, ...] = ()
        self.spacing = 1.0  # a typical distance from a neuron to its nearest neighbour

    def follow(self, network: Network) -> None:
        """Find the positions of `network`'s neurons. If one has no place, all are laid out."""
        names = network.names
        self._follow_renaming(names)
        if not self.places.keys() >= set(names):
            planned = self.layout(network)
            if len(planned) != len(names):
                planned = layouts.automatic(network)
            self.places = dict(zip(names, map(tuple, planned.tolist()), strict=True))
        self.positions = np.array([self.places[name] for name in names])
        sample = self.positions[:: max(1, len(names) // 60)]
        gaps = np.linalg.norm(sample[:, None] - self.positions, axis=2)
        self.spacing = float(np.quantile(np.where(gaps > 0, gaps, 1).min(axis=1), 0.25))

    def _follow_renaming(self, names: tuple[str, ...]) -> None:
        """If just one name differs from the last network's, that neuron stays where it is."""
        if len(names) == len(self._names):
            renamed = [pair for pair in zip(self._names, names, strict=True) if pair[0] != pair[1]]
            if len(renamed) == 1:
                old, new = renamed[0]
                self.places[new] = self.places[old]
        self._names = names

    def emptiest_spot(self) -> Floats:
        steps = np.linspace(0, 1, 9)
        spots = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        gaps = np.linalg.norm(spots[:, None] - self.positions[:500], axis=2).min(axis=1)
        return np.asarray(spots[gaps.argmax()])

    def move(self, unit: int, name: str, offset: Floats) -> None:
        self.positions[unit] += offset
        self.places[name] = tuple(self.positions[unit])
