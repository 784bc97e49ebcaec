"""What the graph's tally shows of one weight's two phases."""

from collections import Counter

from gui.graph.tally import PhaseCount, Tally
from simulator.arrays import Floats
from simulator.boltzmann.network import OFF_VALUE
from simulator.experiments.learning.ledger import Account
from simulator.experiments.learning.snapshot import LearningSnapshot


def _count(rho: Floats | None, entry: tuple[int, int], account: Account | None) -> PhaseCount:
    if rho is None:
        return PhaseCount(None, Counter())
    mean = float(rho[entry])
    if account is None or account.counts is None:
        return PhaseCount(mean, Counter([mean]))
    high, low = map(int, account.outcomes.sum(axis=0))
    return PhaseCount(mean, Counter({1.0: high, account.low: low}))


def tally_of(snapshot: LearningSnapshot, entry: tuple[int, int], itemised: bool) -> Tally:
    """Only an `itemised` one has the single products, which may have to be sampled again."""
    clamped, free = snapshot.ledger(*entry) if itemised else (None, None)
    phases = _count(snapshot.rho_plus, entry, clamped), _count(snapshot.rho_minus, entry, free)
    return Tally(entry, OFF_VALUE[snapshot.network.states], phases, snapshot.updated)
