"""How good a learning machine's weights are, now and over the run."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from simulator.arrays import Array, Floats, Ints
from simulator.boltzmann.exact import ClampedPhase, ExactFit
from simulator.boltzmann.learner import WeightUpdate, codes_affordable, parameter_matrix
from simulator.boltzmann.network import OFF_VALUE, Network
from simulator.boltzmann.recipe import Recipe
from simulator.experiments.tasks import Task

_MOST_RECORDS = 160
_HISTORY_BYTES = 32 * 2**20


@dataclass(frozen=True, eq=False)
class Codes:
    """For each pattern: P(hidden unit on), (P, L), and the number of its likeliest hidden state."""

    activity: Floats
    likeliest: Ints

    @property
    def distinct(self) -> int:
        return len(np.unique(self.likeliest))


class ShiftTest(NamedTuple):
    epoch: int
    accuracy: Floats  # for 1 to 7 bits on


@dataclass(frozen=True, eq=False)
class Assessment:
    """Each part is None where it does not apply or cannot be afforded."""

    network: Network
    fit: ExactFit | None
    codes: Codes | None


def assess(network: Network, task: Task, recipe: Recipe, fit: ExactFit | None) -> Assessment:
    data, temperature = task.data, recipe.temperature
    codes = None
    if codes_affordable(data, recipe.hidden):
        clamped, off = ClampedPhase(network, data, temperature), OFF_VALUE[network.states]
        codes = Codes((clamped.hidden_means - off) / (1 - off), clamped.likeliest)
    return Assessment(network, fit, codes)


@dataclass(frozen=True, eq=False)
class Record:
    """The weights after `epoch` updates, and what the next epoch measured with them.

    `matrices` stacks the parameters, ρ⁺, ρ⁻ and, where affordable, the exact ρ⁺ and ρ⁻.
    """

    epoch: int
    kl: float
    log_likelihood: float
    clamped_energy: float
    free_energy: float
    matrices: Array


def record_of(epoch: int, update: WeightUpdate, fit: ExactFit | None) -> Record:
    parameters = parameter_matrix(update.before)
    matrices = [parameters, update.rho_plus, update.rho_minus]
    matrices += [fit.rho_plus, fit.rho_minus] if fit else []
    # ⟨E⟩ = −Σ_{j<i} w_ji ρ_ji − Σ b_j ⟨x_j⟩
    clamped, free = (-float(np.triu(parameters * rho).sum()) for rho in matrices[1:3])
    kl, log_likelihood = (fit.kl, fit.log_likelihood) if fit else (np.nan, np.nan)
    return Record(epoch, kl, log_likelihood, clamped, free, np.array(matrices, np.float32))


@dataclass(frozen=True, eq=False)
class History:
    """Records of every `stride`-th epoch; when full, the stride doubles. Immutable, so that
    checkpoints and snapshots share the records."""

    records: tuple[Record, ...] = ()
    stride: int = 1

    def extended(self, record: Record) -> "History":
        records = (*self.records, record)
        if len(records) <= max(4, min(_MOST_RECORDS, _HISTORY_BYTES // record.matrices.nbytes)):
            return replace(self, records=records)
        return History(records[::2], 2 * self.stride)

    def column(self, name: str) -> Floats:
        return np.array([getattr(record, name) for record in self.records], dtype=float)

    def entry(self, j: int, i: int) -> Floats:
        """(records, 3 or 5): one entry of each of the matrices over time."""
        return np.array([record.matrices[:, j, i] for record in self.records], dtype=float)
