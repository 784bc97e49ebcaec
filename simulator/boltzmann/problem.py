"""A network together with the quantity that its author wants optimised."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from numpy.typing import ArrayLike

from simulator.boltzmann.network import Network, as_values

Objective = Literal["energy", "negated energy", "cut"]


@dataclass(frozen=True)
class Problem:
    """Low energy of `network` is a good objective. By `kind`, the objective is

    "energy": E itself, minimised;
    "negated energy": −E, maximised;
    "cut": the weight of the graph's edges between on and off units, maximised. An edge of
    weight c is the coupling w = −c of ±1 units, so the cut is (Σc − E) / 2.

    `offset` is a constant that is added to either kind of energy.
    """

    network: Network
    kind: Objective = "energy"
    offset: float = 0.0

    @property
    def maximized(self) -> bool:
        return self.kind != "energy"

    def objective(self, state: ArrayLike) -> Any:
        """The objective of one state (n,), or of each row of (m, n), in either notation."""
        if self.kind == "cut":
            spins = self.network.converted("pm1")
            x = as_values(state, "pm1")
            pair_energy = spins.energy(x) + x @ spins.biases
            return (-spins.sparse_weights.sum() / 2 - pair_energy) / 2 + 0.0
        energy = self.network.energy(as_values(state, self.network.states))
        return self.offset - energy if self.maximized else self.offset + energy

    def as_maximization(self) -> "Problem":
        """The problem of making the same objective as large as possible."""
        if self.maximized:
            return self
        old = self.network
        upturned = Network(
            -old.sparse_weights,
            -old.biases,
            states=old.states,
            visible=old.visible,
            names=old.names,
        )
        return replace(self, network=upturned, kind="negated energy")
