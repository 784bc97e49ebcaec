"""The table that homework asks for: every state with its energy, weight and probability."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.boltzmann.exact import Exact, boltzmann_weights, decode
from simulator.boltzmann.network import Clamp, Network, as_values, resolve_clamp
from simulator.special import logsumexp

_ROWS_AT_ONCE = 1 << 14
_LARGEST_LOG = 700  # e to this is near the end of double precision


@dataclass(frozen=True, eq=False)
class StateTable:
    """A row for each state of the `free` units among `units`, in binary order.

    A state's weight is e^(−E/T), Z is the sum of the weights, and P = e^(−E/T) / Z. At T = 0 the
    lowest states share the probability, and the weights and Z are undefined (NaN).
    """

    network: Network
    units: Ints  # those that have a column
    free: Ints
    held: Floats  # (n,): the values of the clamped units
    energies: Floats
    temperature: float
    energy_name: str = "energy"

    @cached_property
    def _normalised(self) -> tuple[Floats, Floats]:
        return boltzmann_weights(self.energies[None], self.temperature)

    @property
    def probabilities(self) -> Floats:
        return np.asarray(self._normalised[0][0])

    @property
    def log_z(self) -> float:
        return float(self._normalised[1][0])

    @cached_property
    def log_weights(self) -> Floats:
        """−E/T. The weights themselves often lie beyond floating point."""
        if self.temperature == 0:
            return np.full(len(self.energies), np.nan)
        with np.errstate(over="ignore"):
            return -self.energies / self.temperature

    @property
    def names(self) -> list[str]:
        return [self.network.names[unit] for unit in self.units]

    def states(self, rows: Ints) -> Floats:
        """The values of `units` in these rows, (rows, units)."""
        states = np.tile(self.held, (len(rows), 1))
        states[:, self.free] = as_values(decode(rows, len(self.free)), self.network.states)
        return states[:, self.units]

    @cached_property
    def visible(self) -> "StateTable":
        """The table of the visible units, with the hidden ones summed out. Its energies are the
        free energies F(v) = −T ln Σ_h e^(−E(v, h)/T), so Z is the same."""
        is_hidden = self.network.is_hidden
        hidden_free = is_hidden[self.free]
        cube = self.energies.reshape((2,) * len(self.free))
        grouped = cube.transpose(np.argsort(hidden_free, kind="stable"))
        grouped = grouped.reshape(1 << int(np.sum(~hidden_free)), -1)
        free_energies = grouped.min(axis=1)
        if self.temperature > 0:
            with np.errstate(over="ignore"):
                gaps = (free_energies[:, None] - grouped) / self.temperature
            free_energies = free_energies - self.temperature * logsumexp(gaps, axis=1)
        table = StateTable(
            self.network,
            np.flatnonzero(~is_hidden),
            self.free[~hidden_free],
            self.held,
            free_energies,
            self.temperature,
            "free energy",
        )
        # At T = 0 a visible state counts once for each lowest state that it is part of.
        shares = self.probabilities.reshape(cube.shape).sum(axis=tuple(np.flatnonzero(hidden_free)))
        vars(table)["_normalised"] = (shares.reshape(1, -1), self._normalised[1])
        return table

    def header(self) -> list[str]:
        return [*self.names, self.energy_name, "weight", "probability"]

    def blocks(self) -> Iterator[list[list[object]]]:
        """The rows under `header`, some thousands at a time."""
        for first in range(0, len(self.energies), _ROWS_AT_ONCE):
            rows = np.arange(first, min(first + _ROWS_AT_ONCE, len(self.energies)))
            columns = zip(
                self.states(rows).astype(int).tolist(),
                (self.energies[rows] + 0.0).tolist(),
                map(exponential, self.log_weights[rows].tolist()),
                self.probabilities[rows].tolist(),
                strict=True,
            )
            yield [[*state, *numbers] for state, *numbers in columns]


def state_table(network: Network, temperature: float, clamp: Clamp | None = None) -> StateTable:
    clamped, held = resolve_clamp(network, clamp)
    energies = Exact(network, temperature, clamp=clamp).energies
    units = np.arange(network.size)
    return StateTable(network, units, units[~clamped], held, energies, temperature)


def exponential(power: float, digits: int = 12) -> float | str:
    """e to `power`; as text such as "1.97e+434" where a float cannot hold it."""
    if math.isinf(power):
        return math.inf if power > 0 else 0.0
    if not abs(power) > _LARGEST_LOG:
        return math.exp(power)
    exponent, fraction = divmod(power / math.log(10), 1)
    return f"{10**fraction:.{digits}g}e{exponent:+.0f}"
