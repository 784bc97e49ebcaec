"""What the graph is asked to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gui.graph.tally import Tally
from gui.widgets.numbers import number, state_value
from simulator.arrays import Bools, Floats
from simulator.boltzmann.network import OFF_VALUE, Edges, Network, couplings_of, strongest_edges_of
from simulator.boltzmann.update_details import UpdateDetails
from simulator.lessons.targets import ScreenTarget

# A neuron is (name, name), like its bias on a matrix's diagonal; an edge is its two ends.
Selection = tuple[str, str]


def target_of(names: Sequence[str]) -> ScreenTarget:
    """The edge between two neurons, or a neuron that is named once or twice."""
    ends = set(names)
    return ScreenTarget.of("edge" if len(ends) == 2 else "neuron", *ends)


@dataclass(frozen=True, eq=False)
class GraphState:
    network: Network
    activity: Floats  # 1 on, 0 off, between for a mean
    clamped: Bools
    active: int | None = None  # the neuron just updated
    layer: Sequence[int] = ()  # neurons that were just updated together
    spotlight: bool = False  # bring out the active neuron's edges
    mask: Bools | None = None  # weights that exist even while they are zero
    least_scale: float = 0.0  # weights this large or more are needed to look thick
    changes: Floats | None = None  # (n, n): the step that the weights have just taken
    updates: tuple[UpdateDetails, ...] = ()  # of the neurons that a step is seen to update
    keeps_input: bool = False  # their z stays beside them after the step
    pair: tuple[int, int] | None = None  # neurons whose states have just changed their weight
    tally: Tally | None = None

    def edges(self) -> Edges:
        """Those to draw, which of very many may be only the strongest."""
        if self.mask is None:
            return strongest_edges_of(self.network)
        first, second = np.nonzero(np.triu(self.mask, 1))
        return Edges(first, second, self.network.weights[first, second])

    @cached_property
    def edge_count(self) -> int:
        if self.mask is None:
            return int(self.network.sparse_weights.nnz) // 2
        return int(np.count_nonzero(np.triu(self.mask, 1)))

    def edges_at(self, unit: int) -> Edges:
        """All the weights of one neuron, be they among `edges` or not."""
        starts, neighbours, weights, _ = couplings_of(self.network)
        links = slice(starts[unit], starts[unit + 1])
        others = neighbours[links].astype(np.int64)
        return Edges(np.minimum(others, unit), np.maximum(others, unit), weights[links])

    def describe_unit(self, unit: int) -> str:
        network = self.network
        off = OFF_VALUE[self.network.states]
        values = off + (1 - off) * self.activity
        starts, neighbours, weights, biases = couplings_of(network)
        links = slice(starts[unit], starts[unit + 1])
        field = weights[links] @ values[neighbours[links]] + biases[unit]
        kind = "Hidden" if network.is_hidden[unit] else "Visible"
        state = (
            f"state {state_value(values[unit], off)}"
            if self.activity[unit] in (0, 1)
            else f"mean state {number(values[unit])}"
        )
        return (
            f"{kind} neuron {network.names[unit]}{', clamped' if self.clamped[unit] else ''}\n"
            f"{state}\nbias {number(biases[unit])}\ninput z = {number(field)}"
        )
