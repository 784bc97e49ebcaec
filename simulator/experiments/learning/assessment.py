"""How good a learning machine's weights are, now and over the run."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from simulator.arrays import Array, Floats, Ints
from simulator.boltzmann.exact import ClampedPhase, ExactFit
from simulator.boltzmann.learner import (
    MOST_EXACT_UNITS,
    WeightUpdate,
    codes_affordable,
    parameter_matrix,
)
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import OFF_VALUE, Network
from simulator.experiments.learning.tasks import LearningSetup, shifter_accuracy
from simulator.kernels.random import Stream, stream_key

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


class Assessor:
    """Judges weights under one recipe, and remembers its latest answers, which are dear."""

    def __init__(self, task: LearningSetup, parameters: LearningParameters, seed: int) -> None:
        self.subject = task, parameters, seed
        self._task = task
        self._parameters = parameters
        self._key = ~stream_key(seed, Stream.PROBE)
        self._fits: dict[Network, ExactFit] = {}
        self._assessment: Assessment | None = None
        self._shift_test: ShiftTest | None = None

    def fit(self, network: Network) -> ExactFit | None:
        """The exact fit, or None above 20 units."""
        if network.size > MOST_EXACT_UNITS:
            return None
        fit = self._fits.pop(network, None)
        fit = fit or ExactFit(network, self._task.data, self._parameters.temperature)
        # Two are kept, since snapshots ask for the weights before and after an update.
        self._fits = dict([*self._fits.items(), (network, fit)][-2:])
        return fit

    def assessment(self, network: Network) -> Assessment:
        if self._assessment is None or self._assessment.network is not network:
            self._assessment = Assessment(network, self.fit(network), self._codes(network))
        return self._assessment

    def _codes(self, network: Network) -> Codes | None:
        if not codes_affordable(self._task.data, self._parameters.hidden):
            return None
        clamped = ClampedPhase(network, self._task.data, self._parameters.temperature)
        off = OFF_VALUE[network.states]
        return Codes((clamped.hidden_means - off) / (1 - off), clamped.likeliest)

    def shift_test(self, network: Network, epoch: int, patience: float = 0) -> ShiftTest | None:
        """The shifter's test. It costs some 25 epochs, so one `patience` epochs old will do."""
        test = self._shift_test
        if self._task.kind == "shifter" and not (test and epoch - test.epoch <= patience):
            accuracy = shifter_accuracy(network, self._parameters, self._task.data, self._key)
            self._shift_test = ShiftTest(epoch, accuracy)
        return self._shift_test


@dataclass(frozen=True, eq=False)
class EpochRecord:
    """The weights after `epoch` updates, and what the next epoch measured with them.

    `matrices` stacks the parameters, ρ⁺, ρ⁻ and, where affordable, the exact ρ⁺ and ρ⁻.
    """

    epoch: int
    kl: float
    log_likelihood: float
    clamped_energy: float
    free_energy: float
    matrices: Array


def record_of(epoch: int, update: WeightUpdate, fit: ExactFit | None) -> EpochRecord:
    parameters = parameter_matrix(update.before)
    matrices = [parameters, update.rho_plus, update.rho_minus]
    matrices += [fit.rho_plus, fit.rho_minus] if fit else []
    # ⟨E⟩ = −Σ_{j<i} w_ji ρ_ji − Σ b_j ⟨x_j⟩
    clamped, free = (-float(np.triu(parameters * rho).sum()) for rho in matrices[1:3])
    kl, log_likelihood = (fit.kl, fit.log_likelihood) if fit else (np.nan, np.nan)
    return EpochRecord(epoch, kl, log_likelihood, clamped, free, np.array(matrices, np.float32))


@dataclass(frozen=True, eq=False)
class History:
    """Records of every `stride`-th epoch; when full, the stride doubles. Immutable, so that
    checkpoints and snapshots share the records."""

    records: tuple[EpochRecord, ...] = ()
    stride: int = 1

    def extended(self, record: EpochRecord) -> "History":
        records = (*self.records, record)
        if len(records) <= max(4, min(_MOST_RECORDS, _HISTORY_BYTES // record.matrices.nbytes)):
            return replace(self, records=records)
        return History(records[::2], 2 * self.stride)

    def column(self, name: str) -> Floats:
        return np.array([getattr(record, name) for record in self.records], dtype=float)

    def entry(self, j: int, i: int) -> Floats:
        """(records, 3 or 5): one entry of each of the matrices over time."""
        return np.array([record.matrices[:, j, i] for record in self.records], dtype=float)
