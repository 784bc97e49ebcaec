"""A search's set-up, which edits change, and the state of its chain."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from simulator.arrays import Floats, Ints
from simulator.boltzmann.gibbs_sampler import Chain
from simulator.boltzmann.network import Network, resolve_clamp
from simulator.experiments.search import state_histogram
from simulator.experiments.search.edits import EditableNetwork
from simulator.experiments.search.puzzles import Puzzle
from simulator.experiments.search.state_histogram import StateSpace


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
