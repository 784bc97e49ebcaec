"""One phase of learning: a batch of runs, and the correlations measured in them."""

import copy
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.boltzmann.network import OFF_VALUE, Network
from simulator.kernels.epochs import rho_of
from simulator.kernels.gibbs_update import RECORD_SIZE
from simulator.kernels.phase import Runs, Tallies, advance_phase, new_tallies


@dataclass(frozen=True, eq=False)
class PhasePlan:
    """Each of `runs` runs presents a state (one tick), then sweeps the `free` units once at each
    of `temperatures`; the sweeps after the first `settling` are measured."""

    runs: int
    free: Ints
    temperatures: Floats
    settling: int
    shuffled: bool

    @property
    def sweeps(self) -> int:
        return len(self.temperatures) if len(self.free) else 0

    @property
    def run_length(self) -> int:
        return 1 + self.sweeps * len(self.free)

    @property
    def length(self) -> int:
        return self.runs * self.run_length

    @property
    def for_kernels(self) -> Runs:
        return Runs(self.free, self.temperatures, self.settling, self.shuffled)

    def sweeps_done(self, ticks_into_run: int) -> int:
        return (ticks_into_run - 1) // max(len(self.free), 1)

    def measured(self, ticks_into_run: int) -> int:
        """How many measurements a run has made after this many ticks."""
        if ticks_into_run == 0:
            return 0
        return max(0, self.sweeps_done(ticks_into_run) - self.settling) if self.sweeps else 1


class Phase:
    """A plan in progress. `states` (runs, n) holds the starting states, which each run turns
    into its final one; `shares` (runs,) weights the runs and sums to 1. `gaps` (runs, K), if set,
    marks the visible units that each run leaves free beside the hidden ones."""

    def __init__(
        self,
        plan: PhasePlan,
        network: Network,
        states: Floats,
        shares: Floats,
        key: np.uint64,
        serial: int,
        tallies: Tallies | None = None,
    ) -> None:
        self.plan = plan
        self.network = network
        self.states = states
        self.shares = np.array(shares)
        self._key = key
        self.serial = serial
        self.gaps: Bools | None = None
        self.tick = 0
        self.record = np.zeros(RECORD_SIZE)
        self.tallies = tallies or new_tallies(plan.runs, network.size, plan.sweeps)

    def copy(self) -> "Phase":
        if self.finished:
            return self
        twin = copy.copy(self)
        twin.states = self.states.copy()
        twin.record = self.record.copy()
        twin.tallies = Tallies(*(array.copy() for array in self.tallies))
        return twin

    @property
    def finished(self) -> bool:
        return self.tick == self.plan.length

    @property
    def nbytes(self) -> int:
        return self.states.nbytes + sum(array.nbytes for array in self.tallies)

    @property
    def position(self) -> tuple[int, int]:
        """The run that the latest tick belonged to, and how many of its ticks are done."""
        run, within = divmod(self.tick - 1, self.plan.run_length)
        return run, within + 1

    @property
    def energies(self) -> Floats:
        """(runs, sweeps + 1): at each run's start and after each sweep; NaN where still to come."""
        return self.tallies.energies

    def free_in(self, run: int) -> Ints:
        """The units that `run` updates."""
        if self.gaps is None:
            return self.plan.free
        hidden = np.arange(self.network.visible, self.network.size)
        return np.append(np.flatnonzero(self.gaps[run]), hidden)

    def advance(self, ticks: int) -> None:
        if self.gaps is None:
            self._sample(self.plan.for_kernels, ticks)
            return
        plan = self.plan
        end = self.tick + ticks
        # Neighbouring runs with the same gaps go through the kernel together.
        changes = np.flatnonzero((self.gaps[1:] != self.gaps[:-1]).any(axis=1)) + 1
        for boundary in np.append(changes, plan.runs).tolist():
            stride = min(end, boundary * plan.run_length) - self.tick
            if stride <= 0:
                continue
            free = self.free_in(boundary - 1)
            if len(free):  # a run with fewer free units than others goes round them again
                self._sample(
                    plan.for_kernels._replace(free=np.resize(free, len(plan.free))), stride
                )
            else:
                self._hold(stride)

    def _sample(self, runs: Runs, ticks: int) -> None:
        advance_phase(
            self.network.weights,
            self.network.biases,
            OFF_VALUE[self.network.states],
            self.states,
            self.shares,
            runs,
            self._key,
            self.serial,
            self.tick,
            ticks,
            self.tallies,
            self.record,
        )
        self.tick += ticks

    def _hold(self, ticks: int) -> None:
        """Spend `ticks` on runs that have nothing free, measuring them as often as the others."""
        plan = self.plan
        end = self.tick + ticks
        while self.tick < end:
            run, before = divmod(self.tick, plan.run_length)
            after = min(plan.run_length, before + end - self.tick)
            state = self.states[run]
            energy = -state @ (0.5 * self.network.weights @ state + self.network.biases)
            self.tallies.energies[run, : plan.sweeps_done(after) + 1] = energy
            products = np.tril(self.shares[run] * state[:, None] * state, -1)
            # One at a time, so that the rounding does not depend on how ticks were grouped.
            for _ in range(plan.measured(after) - plan.measured(before)):
                self.tallies.products[:] += products
                self.tallies.activity[run] += state
            self.tick += after - before

    def measurements(self) -> Floats:
        """How many times each run has been measured so far, (runs,)."""
        counts = np.zeros(self.plan.runs)
        run, within = self.position
        counts[:run] = self.plan.measured(self.plan.run_length)
        counts[run] = self.plan.measured(within)
        return counts

    def rho(self) -> Floats | None:
        """The mean so far of x_j x_i, with that of x_j on the diagonal; None before any."""
        counts = self.measurements()
        return rho_of(self.tallies, self.shares, counts) if self.shares @ counts else None

    def run_means(self) -> Floats:
        """Each run's mean state over its measured sweeps, (runs, n); NaN before any."""
        counts = self.measurements()
        return np.asarray(self.tallies.activity / np.where(counts > 0, counts, np.nan)[:, None])
