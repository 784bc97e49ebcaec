"""What the Search tab draws."""

from dataclasses import dataclass
from functools import cached_property

from simulator.arrays import Bools, Floats
from simulator.basics.chain_mixing import Mixing, mixing_of
from simulator.boltzmann.editing import visible_first
from simulator.boltzmann.network import Network, strongest_edges_of
from simulator.boltzmann.update_details import UpdateDetails
from simulator.core.snapshot import NeuronUpdate, Snapshot
from simulator.experiments.search.parameters import SearchParameters
from simulator.experiments.search.puzzles import Cut, Interpretation, Puzzle, edges_cut
from simulator.experiments.search.state_histogram import StateHistogram


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchSnapshot(Snapshot):
    parameters: SearchParameters
    network: Network
    state: Floats
    clamped: Bools
    energy: float
    temperature: float
    default_range: tuple[float, float]
    schedule: Floats  # one temperature a sweep, from sweep `origin` on
    origin: int
    held: bool
    trace: Floats  # rows of (time in sweeps, energy, temperature)
    span: int  # sweeps worth showing
    steady: Floats  # the energy after each recent sweep since anything last changed
    details: UpdateDetails | None
    histogram: StateHistogram | None
    puzzle: Puzzle
    picture: Interpretation | None
    can_undo: bool
    can_redo: bool

    @property
    def cooling(self) -> bool:
        return not self.held and self.trace[-1, 0] < self.origin + len(self.schedule) - 1

    @property
    def mixing(self) -> Mixing:
        """The energy's mixing, with the first tenth left out as burn-in."""
        return mixing_of(self.steady[len(self.steady) // 10 :])

    @cached_property
    def meaning(self) -> str:
        """The state in the words of its `picture`."""
        return self.picture.describe(self.network, self.state > 0) if self.picture else ""

    @cached_property
    def cut_share(self) -> float:
        """Of all edges, those between an on and an off unit."""
        return 2 * edges_cut(self.network, self.state > 0) / max(self.network.sparse_weights.nnz, 1)

    def work_ahead(self) -> None:
        """Do in this thread what takes a pass over every weight, so that drawing need not."""
        strongest_edges_of(self.network)
        if isinstance(self.picture, Cut):
            _ = self.meaning, self.cut_share

    def machine(self) -> Network:
        return visible_first(self.network)

    def last_update(self) -> NeuronUpdate | None:
        if (details := self.details) is None:
            return None
        return NeuronUpdate(details, self.network.names[details.unit], self.energy)
