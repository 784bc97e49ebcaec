"""Sampled state frequencies beside the exact distribution, for small networks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.boltzmann.exact import Exact, boltzmann_weights, decode
from simulator.boltzmann.landscape import Landscape, landscape_of
from simulator.boltzmann.network import Network

MOST_UNITS = 16


class StateSpace:
    """Every state of the free units, with its energy. Worked out only when first asked for."""

    def __init__(self, network: Network, state: Floats, clamped: Bools) -> None:
        self._network = network
        self._clamp = {int(unit): state[unit] for unit in np.flatnonzero(clamped)}
        self.names = [network.names[unit] for unit in np.flatnonzero(~clamped)]

    @cached_property
    def energies(self) -> Floats:
        return Exact(self._network, clamp=self._clamp).energies

    @cached_property
    def landscape(self) -> Landscape:
        return landscape_of(self.energies)

    @cached_property
    def by_energy(self) -> Ints:
        return np.argsort(self.energies, kind="stable")

    def label(self, state: int) -> str:
        return state_label(decode(state, len(self.names)) > 0, self._network.states)


def state_label(on: Bools, states: str) -> str:
    return "".join(("−+" if states == "pm1" else "01")[int(bit)] for bit in on)


@dataclass(frozen=True, eq=False)
class StateHistogram:
    """How often each state was visited.

    `counts` has one sample for each sweep since the network or temperature last changed.
    """

    space: StateSpace
    counts: Ints
    temperature: float
    current: int

    @cached_property
    def exact(self) -> Floats:
        return np.asarray(boltzmann_weights(self.space.energies[None], self.temperature)[0][0])

    @property
    def samples(self) -> int:
        return int(self.counts.sum())

    @property
    def frequencies(self) -> Floats:
        return self.counts / max(self.samples, 1)

    @property
    def total_variation(self) -> float:
        """½ Σ |sampled − exact|; 1 before the first sample."""
        return float(np.abs(self.frequencies - self.exact).sum() / 2) if self.samples else 1.0
