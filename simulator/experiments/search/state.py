"""A search's set-up, which edits change, and the state of its chain."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.boltzmann.gibbs_sampler import Chain
from simulator.boltzmann.network import Network, resolve_clamp
from simulator.experiments.search import state_histogram
from simulator.experiments.search.edits import EditableNetwork
from simulator.experiments.search.puzzles import Puzzle
from simulator.experiments.search.state_histogram import StateSpace

_CONVERSION_DUST = 1e-12


class UndoEntry(NamedTuple):
    """A design to go back to. A change of weight leaves the units' states as they then are."""

    design: EditableNetwork
    with_states: bool


@dataclass(frozen=True, eq=False)
class SearchSetup:
    """The `puzzle` as it was posed, and its `network` as it has been edited since.

    Units start at random, but for those named in `start_on`. The undo stack is part of the set-up,
    so it rewinds with everything else.
    """

    puzzle: Puzzle
    network: Network
    start_on: Mapping[str, bool] = field(default_factory=dict)
    start_clamped: frozenset[str] = frozenset()
    undo: tuple[UndoEntry, ...] = ()
    redo: tuple[UndoEntry, ...] = ()

    @cached_property
    def is_edited(self) -> bool:
        """Whether the network differs from the puzzle's in more than its notation."""
        posed = self.puzzle.problem.network
        if self.network is posed:
            return False
        if self.network.names != posed.names or (self.network.is_hidden != posed.is_hidden).any():
            return True
        posed = posed.converted(self.network.states)
        weights = self.network.sparse_weights - posed.sparse_weights
        changes = np.append(weights.data, self.network.biases - posed.biases)
        return not np.allclose(changes, 0, atol=_CONVERSION_DUST)


def search_setup(puzzle: Puzzle, start: Mapping[str, float] | None = None) -> SearchSetup:
    """`start` gives the first values of some units, by name."""
    network = puzzle.problem.network
    resolve_clamp(network, start)
    return SearchSetup(puzzle, network, {name: value > 0 for name, value in (start or {}).items()})


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchState:
    """The chain, its schedule, and what has been measured along it."""

    chain: Chain
    origin: int  # the sweep at which the schedule began
    held: float | None  # the temperature, if it is set by hand
    trace: Floats  # rows of (time in sweeps, energy, temperature)
    counts: Ints  # visits to each state of the free units since anything last changed
    steady: Floats  # the energy after each recent sweep since then

    # Worked out from the rest, and never saved.
    default_range: tuple[float, float]
    schedule: Floats  # one temperature a sweep, from sweep `origin` on
    space: StateSpace | None


def state_space_of(chain: Chain) -> StateSpace | None:
    """Every state of the free units, or None if there are too many to list."""
    if len(chain.free) > state_histogram.MOST_UNITS:
        return None
    return StateSpace(chain.network, chain.state, chain.clamped)


def state_count(chain: Chain) -> int:
    """The length of `counts`."""
    return 1 << len(chain.free) if len(chain.free) <= state_histogram.MOST_UNITS else 0
