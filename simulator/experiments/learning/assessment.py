"""How good a learning machine's weights are, now and over the run."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats, Ints, frozen
from simulator.boltzmann.diagnosis import diagnose, guessing_kl
from simulator.boltzmann.exact import ClampedPhase, ExactFit, state_shares
from simulator.boltzmann.learner import (
    MOST_EXACT_UNITS,
    EpochRecord,
    Learner,
    codes_affordable,
    parameter_matrix,
)
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import OFF_VALUE, Network
from simulator.boltzmann.patterns import Patterns
from simulator.core.curves import Curves
from simulator.experiments.learning.training_sets import LearningSetup, shifter_accuracy
from simulator.kernels.random import Stream, stream_key
from simulator.kernels.small_fit import small_fit
from simulator.learning_outcome import Outcome

_COLUMNS = ("epoch", "kl", "log_likelihood", "clamped_energy", "free_energy")
_MOST_RECORDS = 160
_MOST_SMALL_UNITS = 13  # beyond which `ExactFit`'s matrix products are quicker than the kernel
_HISTORY_BYTES = 32 * 2**20
_SHIFTS_LEARNED = 0.7  # the mean of the accuracies published in 1986 is 0.75


@dataclass(frozen=True, eq=False)
class Codes:
    """Each pattern's hidden code: P(hidden unit on), (P, L), and its likeliest state's number."""

    activity: Floats
    likeliest: Ints

    @property
    def distinct(self) -> int:
        return len(np.unique(self.likeliest))


class FitReading(NamedTuple):
    """What the curves keep of an `ExactFit`."""

    kl: float
    log_likelihood: float
    rho_plus: Floats
    rho_minus: Floats


class ShiftTest(NamedTuple):
    """The shifter's accuracy, as it was measured at this epoch."""

    epoch: int
    accuracy: Floats  # for 1 to 7 bits on


@dataclass(frozen=True, eq=False)
class Assessment:
    """How good a network's weights are.

    Each part is None where it does not apply or cannot be afforded.
    """

    network: Network
    fit: ExactFit | None
    data: Patterns
    temperature: float

    @cached_property
    def codes(self) -> Codes | None:
        """Worked out on demand, like the fit's parts."""
        network = self.network
        if not codes_affordable(self.data, network.size - network.visible):
            return None
        if self.fit:
            clamped = self.fit.clamped
        else:
            clamped = ClampedPhase(network, self.data, self.temperature)
        off = OFF_VALUE[network.states]
        return Codes((clamped.hidden_means - off) / (1 - off), clamped.likeliest)


class Assessor:
    """Judges weights under one set of parameters, and remembers its latest, costly answers."""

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

    def reading(self, network: Network) -> FitReading | ExactFit | None:
        """The exact fit for the curves. A small net's run would be spent on these, in NumPy."""
        data = self._task.data
        if network.size > _MOST_SMALL_UNITS or data.gaps is not None:
            return self.fit(network)
        log_likelihood, rho_plus, rho_minus = small_fit(
            parameter_matrix(network),
            state_shares(data),
            OFF_VALUE[network.states],
            self._parameters.temperature,
        )
        kl = max(0.0, data.best_log_likelihood - log_likelihood)
        return FitReading(kl, log_likelihood, rho_plus, rho_minus)

    def assessment(self, network: Network) -> Assessment:
        if self._assessment is None or self._assessment.network is not network:
            self._assessment = Assessment(
                network, self.fit(network), self._task.data, self._parameters.temperature
            )
        return self._assessment

    def shift_test(self, network: Network, epoch: int, patience: float = 0) -> ShiftTest | None:
        """The shifter's test. It costs some 25 epochs, so one `patience` epochs old will do."""
        test = self._shift_test
        if self._task.kind == "shifter" and not (test and epoch - test.epoch <= patience):
            accuracy = shifter_accuracy(network, self._parameters, self._task.data, self._key)
            self._shift_test = ShiftTest(epoch, accuracy)
        return self._shift_test

    def outcome(self, learner: Learner, history: Curves) -> Outcome:
        """The shifter is judged by its test, and an encoder by its codes, since the noise that it
        is trained with keeps its KL up. Anything else is judged by its fit."""
        if test := self.shift_test(learner.network, learner.epoch):
            return _shifter_outcome(float(test.accuracy.mean()))
        kls = [float(row[_COLUMNS.index("kl")]) for row in history.rows]
        assessment = self.assessment(learner.network)
        if not (self._task.kind == "encoder" and assessment.codes and assessment.fit):
            return diagnose(learner, kls)
        patterns = len(self._task.data.on)
        codes = f"{assessment.codes.distinct} of {patterns} codes"
        kl = assessment.fit.kl
        # Random weights give distinct codes now and then, but no fit.
        if assessment.codes.distinct == patterns and kl < guessing_kl(self._task.data) / 2:
            return Outcome("learned", f"{codes}, KL = {kl:.3f}")
        outcome = diagnose(learner, kls)
        if outcome.kind == "stuck" and assessment.codes.distinct < patterns:
            enough = 2**self._parameters.hidden >= patterns
            advice = "Play on, or try another seed." if enough else "Add hidden units."
            return Outcome("stuck", f"only {codes}, KL = {kl:.3f}", advice)
        return replace(outcome, evidence=f"{codes}, {outcome.evidence}")


def _shifter_outcome(accuracy: float) -> Outcome:
    named = f"{accuracy:.0%} of shifts named (guessing gives 33%)"
    if accuracy >= _SHIFTS_LEARNED:
        return Outcome("learned", named)
    return Outcome(
        "unknown",
        f"only {named}, and the net is too large for the exact gradient to say why",
        "Try more epochs, or more hidden units.",
    )


def empty_history(size: int) -> Curves:
    """The curves of a net of `size` units, with a row for the weights after each recorded epoch.

    A row has what the next epoch measured with them. Its attachment (3 or 5, n, n) stacks the
    weights and biases, ρ⁺, ρ⁻ and, where they are affordable, the exact ρ⁺ and ρ⁻.
    """
    # Enumerating over 16 units at every epoch would take far longer than the learning.
    extra_units = max(0, size - 16) if size <= MOST_EXACT_UNITS else 0
    row_bytes = matrices_recorded(size) * size**2 * np.float32().itemsize
    most_rows = max(4, min(_MOST_RECORDS, _HISTORY_BYTES // row_bytes))
    return Curves(2**extra_units, names=_COLUMNS, most_rows=most_rows)


def matrices_recorded(size: int) -> int:
    return 5 if size <= MOST_EXACT_UNITS else 3


def with_epoch(history: Curves, record: EpochRecord, fit: FitReading | ExactFit | None) -> Curves:
    epoch, network, rho_plus, rho_minus = record
    weights = parameter_matrix(network)
    matrices = [weights, rho_plus, rho_minus]
    # ⟨E⟩ = −Σ_{j<i} w_ji ρ_ji − Σ b_j ⟨x_j⟩
    clamped, free = (-float(np.triu(weights * rho).sum()) for rho in matrices[1:])
    row = [epoch, np.nan, np.nan, clamped, free]
    if fit:
        row = [epoch, fit.kl, fit.log_likelihood, clamped, free]
        matrices += [fit.rho_plus, fit.rho_minus]
    return history.extended(row, frozen(np.array(matrices, np.float32)))
