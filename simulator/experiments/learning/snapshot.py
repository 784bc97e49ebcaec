"""What the Learning tab draws."""

import enum
from dataclasses import dataclass
from typing import Literal

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.boltzmann.exact import ExactFit
from simulator.boltzmann.learner import Learner, WeightUpdate
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import Network, as_values, changed
from simulator.boltzmann.phase_correlations import Phase
from simulator.boltzmann.update_details import UpdateDetails, details_of
from simulator.core.curves import Curves
from simulator.core.snapshot import NeuronUpdate, Snapshot
from simulator.experiments.learning.assessment import Assessment, ShiftTest
from simulator.experiments.learning.ledger import Account, ledger
from simulator.experiments.learning.training_sets import LearningSetup

LearningMode = Literal["learn", "complete", "dream"]


class Stage(enum.IntEnum):
    """What the latest tick did, in the order of an epoch."""

    READY = -1
    CLAMP = 0
    SETTLE_CLAMPED = 1
    MEASURE_CLAMPED = 2
    RELEASE = 3
    SETTLE_FREE = 4
    MEASURE_FREE = 5
    UPDATE = 6


@dataclass(frozen=True, eq=False)
class NetworkActivity:
    """The net just now. `activity` (n,) is 1 for on and 0 for off, or in between for a mean."""

    stage: Stage
    activity: Floats
    clamped: Bools
    temperature: float
    run: int = 0  # counted from 0, of `runs`; no runs means that nothing is being sampled
    runs: int = 0
    sweeps_done: int = 0
    sweeps: int = 0
    details: UpdateDetails | None = None


def moment_in(phase: Phase, first_stage: Stage, temperature: float) -> NetworkActivity:
    """`first_stage` is CLAMP or RELEASE; its settling and measuring stages follow it."""
    plan = phase.plan
    (run, within) = phase.position
    state = phase.states[run].copy()
    clamped = np.ones(phase.network.size, bool)
    free = phase.free_in(run)
    clamped[free] = False
    details = None
    stage = first_stage
    if within > 1:
        if len(free):
            details = details_of(phase.network, state, phase.record, "gibbs")
        stage = Stage(first_stage + (1 if plan.sweeps_done(within - 1) < plan.settling else 2))
    return NetworkActivity(
        stage,
        (state > 0).astype(float),
        clamped,
        details.temperature if details else temperature,
        run,
        plan.runs,
        plan.sweeps_done(within),
        plan.sweeps if len(free) else 0,
        details,
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class LearningSnapshot(Snapshot):
    parameters: LearningParameters
    network: Network
    learner: Learner  # the state's own, which is never advanced in place
    task: LearningSetup
    mask: Bools
    epoch: int
    mode: LearningMode
    moment: NetworkActivity
    pattern: int | None  # the training pattern that is clamped
    rho_plus: Floats | None
    rho_minus: Floats | None
    update: WeightUpdate | None  # made, if `updated`; otherwise what the statistics so far ask for
    updated: bool
    run_energies: tuple[Floats | None, Floats | None]  # each phase's (runs, sweeps + 1)
    history: Curves  # see `empty_history`
    assessment: Assessment
    exact_before: (
        ExactFit | None
    )  # for the weights that `rho_plus` and `rho_minus` were measured with
    shift_test: ShiftTest | None
    cue: Ints
    completions: tuple[Bools, ...]
    completion_mean: Floats | None

    def entry_over_time(self, j: int, i: int) -> Floats:
        """One entry of each recorded matrix, (rows of the history, 3 or 5)."""
        return np.array([matrices[:, j, i] for matrices in self.history.attachments], dtype=float)

    def ledger(self, j: int, i: int) -> tuple[Account | None, Account | None]:
        """How entry (j, i) of `rho_plus` and of `rho_minus` adds up."""
        return ledger(self.learner, self.exact_before, j, i)

    def is_learning(self) -> bool:
        return self.mode == "learn"

    def machine(self) -> Network:
        return changed(self.network, links=self.mask)

    def last_update(self) -> NeuronUpdate | None:
        if (details := self.moment.details) is None:
            return None
        energy = self.network.energy(as_values(self.moment.activity, self.network.states))
        return NeuronUpdate(details, self.network.names[details.unit], energy)
