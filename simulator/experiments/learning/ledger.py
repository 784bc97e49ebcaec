"""How one entry of ρ⁺ and of ρ⁻ adds up, pattern by pattern."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.boltzmann.exact import ClampedPhase, ExactFit, decode
from simulator.boltzmann.learner import Learner
from simulator.boltzmann.network import OFF_VALUE
from simulator.boltzmann.patterns import UNKNOWN, Patterns
from simulator.boltzmann.phase_correlations import Phase
from simulator.kernels.epochs import STREAMS

_MOST_LISTED_UNITS = 5  # visible ones, whose every state gets a row in the free phase
_MOST_REPLAYED_TERMS = 50_000_000  # some 50 ms


@dataclass(frozen=True, eq=False)
class Account:
    """One phase's ρ = Σ `weights` × `means`, over m rows. A product is x_j x_i, or x_j for a bias;
    it is either 1 or `low`.

    `marks` (m, K) are the rows' visible states, and are None where one row stands for all.
    `shares` are the rows' shares of the data or of the model. `weights` differ from them only
    while some runs are still to come, or where a batch was drawn. `counts` are how many products
    were measured, and are None for exact sums.
    """

    marks: Ints | None
    shares: Floats
    weights: Floats
    means: Floats
    counts: Floats | None
    low: float

    @property
    def terms(self) -> Floats:
        return np.where(self.weights > 0, self.weights * self.means, 0.0)

    @property
    def outcomes(self) -> Floats:
        """(m, 2): how often the product was 1 and how often `low`; or those probabilities."""
        high = ((self.means - self.low) / (1 - self.low)).clip(0, 1)
        both = np.column_stack([high, 1 - high])
        return both if self.counts is None else np.nan_to_num(np.rint(both * self.counts[:, None]))


def ledger(
    learner: Learner, fit: ExactFit | None, j: int, i: int
) -> tuple[Account | None, Account | None]:
    """The accounts of the clamped and the free phase, as far as they are measured. `fit` is of
    the weights that they were measured with."""
    plus, minus = learner.rho()
    low = OFF_VALUE[learner.network.states]
    clamped = None
    free = None
    if learner.exact_rho:
        assert fit is not None
        data = learner.data
        clamped = Account(
            data.marks, data.shares, data.shares, fit.clamped.products(j, i), None, low
        )
        if minus is not None:
            free = _exact_free(fit, j, i) or _pooled(minus[j, i], None, low)
        return clamped, free
    if learner.positive and plus is not None:
        clamped = _sampled_clamped(learner, learner.positive, j, i)
        clamped = clamped or _pooled(plus[j, i], None, low)
    if learner.negative and minus is not None:
        free = _pooled(minus[j, i], learner.negative.measurements().sum(), low)
    return clamped, free


def _pooled(rho: float, count: float | None, low: float) -> Account:
    counts = None if count is None else np.array([count])
    return Account(None, np.ones(1), np.ones(1), np.array([rho]), counts, low)


def _exact_free(fit: ExactFit, j: int, i: int) -> Account | None:
    """ρ⁻ is the ρ⁺ of the model's own distribution, so it adds up in the same way."""
    network = fit.network
    if network.visible > _MOST_LISTED_UNITS:
        return None
    shares = fit.visible_probabilities
    dreams = Patterns(decode(np.arange(len(shares)), network.visible) > 0, shares)
    means = ClampedPhase(network, dreams, fit.temperature).products(j, i)
    return Account(dreams.marks, shares, shares, means, None, OFF_VALUE[network.states])


def _sampled_clamped(learner: Learner, phase: Phase, j: int, i: int) -> Account | None:
    data = learner.data
    sums = _sums_by_presentation(learner, phase, j, i)
    if sums is None:
        return None
    repeats = learner.parameters.repeats
    present, rows = np.unique(learner.batch[::repeats], return_inverse=True)
    measurements = phase.measurements()
    counts = np.bincount(rows.repeat(repeats), measurements).astype(float)
    weights = np.bincount(rows.repeat(repeats), phase.shares * measurements)
    means = np.bincount(rows, sums) / np.where(counts > 0, counts, np.nan)
    low = OFF_VALUE[phase.network.states]
    return Account(
        data.marks[present], data.shares[present], weights / weights.sum(), means, counts, low
    )


def _sums_by_presentation(learner: Learner, phase: Phase, j: int, i: int) -> Floats | None:
    """The sum of the products over each pattern's consecutive runs; None if that is too costly.

    A phase keeps each run's Σ x_j, which is enough where the other unit is clamped. Otherwise it
    is run again, with the same random numbers.
    """
    repeats = learner.parameters.repeats
    activity = phase.tallies.activity
    free = np.ones(phase.states.shape, bool)
    free[:, : learner.data.width] = learner.data.marks[learner.batch] == UNKNOWN
    if i == j:
        sums = activity[:, j]
    elif not (free[:, j] & free[:, i]).any():
        states = phase.states
        sums = np.where(free[:, j], activity[:, j] * states[:, i], activity[:, i] * states[:, j])
    elif phase.tick * learner.size > _MOST_REPLAYED_TERMS:
        return None
    else:
        _, again = learner.clamped_phase(phase.network, phase.serial // STREAMS)
        again.shares[:] = 1
        totals = []
        for _ in range(phase.plan.runs // repeats):
            again.advance(min(repeats * phase.plan.run_length, phase.tick - again.tick))
            totals.append(again.tallies.products[max(j, i), min(j, i)])
        return np.diff(totals, prepend=0)
    return np.asarray(sums.reshape(-1, repeats).sum(axis=1))
