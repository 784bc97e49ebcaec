"""Two-phase learning, resumable after any single update.

Matrices here are (n, n) with the biases' entries on the diagonal, as in `ExactFit`.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from simulator.arrays import Bools, Floats, Ints, frozen
from simulator.boltzmann.editing import links_of
from simulator.boltzmann.exact import ClampedPhase, Exact, enumeration_cost, free_phase_rho
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import OFF_VALUE, Network, as_values, changed
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.phase_correlations import Phase, PhasePlan
from simulator.boltzmann.starting_network import MOST_UNITS, starting_network
from simulator.errors import DivergedError, InputError
from simulator.kernels.epochs import (
    STREAMS,
    BatchSpec,
    StepRule,
    clamped_starts,
    free_starts,
    learn_epochs,
    step_of,
)
from simulator.kernels.random import Stream, stream_key, uniforms

MOST_EXACT_UNITS = 20  # while learning, where enumeration is repeated again and again
_MOST_CELLS = 20_000_000  # runs × (units + sweeps), the arrays of one phase
_MOST_CODED_UNITS = 12
_MOST_CODED_PATTERNS = 64
_RUNAWAY = 1e9  # |w| / T


def parameter_matrix(network: Network) -> Floats:
    return network.weights + np.diag(network.biases)


def codes_affordable(data: Patterns, hidden: int) -> bool:
    return 0 < hidden <= _MOST_CODED_UNITS - data.most_gaps and len(data.on) <= _MOST_CODED_PATTERNS


@dataclass(frozen=True, eq=False)
class WeightUpdate:
    """One epoch's update, with all that went into it."""

    before: Network
    parameters: LearningParameters
    step_size: float
    rho_plus: Floats
    rho_minus: Floats
    previous_step: Floats
    step: Floats


class EpochRecord(NamedTuple):
    """The weights that an epoch began with, and what it measured."""

    epoch: int
    network: Network
    rho_plus: Floats
    rho_minus: Floats


class Learner:
    """An epoch is the clamped phase, the free phase, and one tick that changes the weights.

    With the exact estimator each phase is a single tick. `start` is a network to learn on from,
    with its visible units first. `mask` (n, n) marks the weights and biases that may change.
    """

    def __init__(
        self,
        data: Patterns,
        parameters: LearningParameters,
        seed: int,
        mask: Bools | None = None,
        start: Network | None = None,
    ) -> None:
        self.data = data
        self.size = data.width + parameters.hidden
        if self.size > MOST_UNITS:
            raise InputError(
                f"{data.width:,} columns and {parameters.hidden} hidden units make {self.size:,} "
                f"units; a fully connected machine can learn with at most {MOST_UNITS:,}"
            )
        network = starting_network(data, parameters, seed, start)
        if mask is not None:
            links = links_of(network) & mask
            network = changed(network, weights=network.weights * links + 0.0, links=links)
        self._take(network)
        self.key = stream_key(seed, Stream.LEARNING)
        self.epoch = 0
        self.update: WeightUpdate | None = None
        self.offset = 0
        self.positive: Phase | None = None
        self.negative: Phase | None = None
        self.batch: Ints = np.zeros(0, np.int64)  # the pattern of each clamped run
        self.exact_rho: tuple[Floats, ...] = ()
        self.chains: Floats | None = None  # where persistent chains stopped
        self.parameters = parameters
        self.plans = self._plans_for(parameters)

    def copy(self) -> "Learner":
        twin = copy.copy(self)
        twin.positive = self.positive and self.positive.copy()
        twin.negative = self.negative and self.negative.copy()
        return twin

    def machine(self) -> Network:
        """The network with its links, which `network` goes without, to be quick to build."""
        return changed(self.network, links=self.mask)

    def _take(self, network: Network) -> None:
        self.mask: Bools = frozen(links_of(network) | np.eye(self.size, dtype=bool))
        self.network = changed(network, weights=network.weights, links=None)

    def edit(self, network: Network) -> None:
        """Go on from another network of the same units. If its weights differ, what has been
        measured no longer holds, and the epoch begins again."""
        if not np.array_equal(parameter_matrix(network), parameter_matrix(self.network)):
            self.offset = 0
            self._clear_phases()
        self._take(network)

    def use(self, parameters: LearningParameters) -> None:
        """Go on under other parameters. If they measure differently, the epoch begins again."""
        plans = self._plans_for(parameters)
        update_only = {"rule", "rate", "slowing", "final_rate", "momentum", "decay", "epochs"}
        ignored = update_only | {"spread", "connections"}  # an edit may change these
        if parameters.model_dump(exclude=ignored) != self.parameters.model_dump(exclude=ignored):
            self.plans = plans
            self.offset = 0
            self.chains = None
            self._clear_phases()
        self.parameters = parameters

    def _plans_for(self, parameters: LearningParameters) -> tuple[PhasePlan, PhasePlan]:
        temperatures = parameters.run_temperatures()
        shuffled = parameters.order == "random"
        settling = len(temperatures) - parameters.measure
        units = np.arange(self.size)
        if parameters.slowing == "coded" and not codes_affordable(self.data, parameters.hidden):
            raise InputError(
                f"Hidden codes are followed for 1 to {_MOST_CODED_UNITS} hidden units and up to "
                f"{_MOST_CODED_PATTERNS} patterns; let the rate fall steadily instead."
            )
        if parameters.estimator == "exact":
            if self.size > MOST_EXACT_UNITS:
                raise InputError(
                    f"The exact estimator stops at {MOST_EXACT_UNITS} units, because it enumerates "
                    f"in every epoch. {enumeration_cost(self.size)}"
                )
            single_tick = PhasePlan(1, units[:0], temperatures, 0, shuffled)
            return single_tick, single_tick
        runs = min(len(self.data.on), parameters.batch) * parameters.repeats
        if runs * (self.size + len(temperatures)) > _MOST_CELLS:
            raise InputError(f"{runs:,} runs an epoch are too many here; lower batch or repeats")
        # With gaps, each run has its own free units; the plan says how many there are at most.
        unclamped = units[self.data.width - self.data.most_gaps :]
        clamped = PhasePlan(runs, unclamped, temperatures, settling, shuffled)
        if parameters.estimator == "persistent":
            return clamped, PhasePlan(runs, units, temperatures[settling:], 0, shuffled)
        return clamped, PhasePlan(runs, units, temperatures, settling, shuffled)

    @property
    def epoch_length(self) -> int:
        return self.plans[0].length + self.plans[1].length + 1

    def advance(self, ticks: int) -> None:
        """Make `ticks` updates. One that would blow the weights up raises DivergedError instead."""
        clamped_end = self.plans[0].length
        free_end = self.epoch_length - 1
        while ticks:
            if self.offset == free_end:
                self._change_weights()
                ticks -= 1
                continue
            if self.offset == 0:
                self._clear_phases()
            clamped = self.offset < clamped_end
            stride = min(ticks, (clamped_end if clamped else free_end) - self.offset)
            if self.parameters.estimator == "exact":
                self.exact_rho += (self._enumerate(clamped),)
            elif clamped:
                self.positive = self.positive or self._begin_clamped()
                self.positive.advance(stride)
            else:
                self.negative = self.negative or self._begin_free()
                self.negative.advance(stride)
            self.offset += stride
            ticks -= stride

    def skip(
        self, most: int, stride: int = 1, record: Callable[[EpochRecord], None] | None = None
    ) -> int:
        """Make up to `most` whole epochs that nobody will look at, where that is faster, and return
        how many. `advance` must make the next, since it keeps what there is to show.
        Those whose number `stride` divides are handed to `record`."""
        parameters = self.parameters
        persistent = self.parameters.estimator == "persistent"
        plain = (
            parameters.estimator != "exact" and parameters.slowing == "steady" and not self.offset
        )
        if self.data.gaps is not None:  # the kernel frees the same units in every run
            return 0
        if most < 1 or not plain or self.update is None or (persistent and self.chains is None):
            return 0
        progress = np.minimum(1.0, (self.epoch + np.arange(most)) / parameters.epochs)
        due = range(self.epoch + -self.epoch % stride, self.epoch + most, stride)
        records = np.empty((len(due) if record else 0, 3, self.size, self.size))
        weights, biases, step, chains, made = learn_epochs(
            self.network.weights,
            self.network.biases,
            self.update.step,
            np.empty((0, 0)) if self.chains is None else self.chains,
            self._low,
            self._batch_spec,
            self.plans[0].for_kernels,
            self.plans[1].for_kernels,
            self._rule,
            parameters.step_size(progress),
            _RUNAWAY * parameters.temperature,
            self.key,
            self.epoch,
            stride,
            records,
        )
        for epoch, (matrix, plus, minus) in zip(due, records, strict=False):
            if record and epoch < self.epoch + made:
                record(EpochRecord(epoch, self._network_of(matrix), plus, minus))
        self.network = self._network_of(weights + np.diag(biases))
        self.update = replace(self.update, step=step)
        self.epoch = self.epoch + made
        self.chains = chains if persistent else None
        return made

    def rho(self) -> tuple[Floats | None, Floats | None]:
        """ρ⁺ and ρ⁻ as measured so far in this epoch, or in the one that has just ended."""
        if self.exact_rho:
            return self.exact_rho[0], (*self.exact_rho, None)[1]
        plus, minus = (phase.rho() if phase else None for phase in (self.positive, self.negative))
        return plus, minus

    def proposed_update(self, rho_plus: Floats, rho_minus: Floats) -> WeightUpdate:
        parameters = self.parameters
        weights = self.network.weights
        previous = self.update.step if self.update else np.zeros_like(weights)
        step_size = parameters.step_size(self._slowing())
        step = step_of(weights, rho_plus, rho_minus, previous, step_size, self._rule)
        return WeightUpdate(
            self.network, parameters, step_size, rho_plus, rho_minus, previous, step
        )

    def plain_step(self, gap: Floats) -> Floats:
        """The step that the rule makes of `gap` = ρ⁺ − ρ⁻, with η = 1 and no earlier step."""
        zeros = np.zeros_like(gap)
        return step_of(self.network.weights, gap, zeros, zeros, 1.0, self._rule)

    def _slowing(self) -> float:
        if self.parameters.slowing == "steady":
            return min(1.0, self.epoch / self.parameters.epochs)
        codes = ClampedPhase(self.network, self.data, self.parameters.temperature).likeliest
        return float(len(np.unique(codes)) == len(codes))

    def _clear_phases(self) -> None:
        self.positive = self.negative = None
        self.exact_rho = ()

    def _enumerate(self, clamped: bool) -> Floats:
        if clamped:
            return ClampedPhase(self.network, self.data, self.parameters.temperature).rho
        return free_phase_rho(Exact(self.network, self.parameters.temperature))

    @property
    def _low(self) -> float:
        return OFF_VALUE[self.parameters.states]

    @property
    def _rule(self) -> StepRule:
        parameters = self.parameters
        return StepRule(
            self.mask,
            parameters.rule == "sign",
            float(parameters.decay),
            float(parameters.momentum),
        )

    @property
    def _batch_spec(self) -> BatchSpec:
        parameters = self.parameters
        noises = map(float, (self.parameters.noise_on, self.parameters.noise_off))
        return BatchSpec(
            self.data.on, self.data.shares, parameters.batch, parameters.repeats, *noises
        )

    def _begin_clamped(self) -> Phase:
        self.batch, phase = self.clamped_phase(self.network, self.epoch)
        return phase

    def clamped_phase(self, network: Network, epoch: int) -> tuple[Ints, Phase]:
        """The pattern of each clamped run in `epoch`, and that phase before its first tick."""
        batch, states, shares = clamped_starts(
            self._batch_spec, self.size, self._low, self.key, epoch
        )
        phase = Phase(self.plans[0], network, states, shares, self.key, STREAMS * epoch)
        if self.data.gaps is not None:
            phase.gaps = self.data.gaps[batch]
            coins = uniforms(self.key, STREAMS * epoch + 3, states.size).reshape(states.shape) < 0.5
            unknown = np.nonzero(phase.gaps)
            states[unknown] = as_values(coins[unknown], network.states)
        return batch, phase

    def _begin_free(self) -> Phase:
        plan = self.plans[1]
        if self.chains is None:
            states = free_starts(plan.runs, self.size, self._low, self.key, self.epoch)
        else:
            states = self.chains.copy()
        shares = np.full(plan.runs, 1 / plan.runs)
        return Phase(plan, self.network, states, shares, self.key, STREAMS * self.epoch + 1)

    def _network_of(self, matrix: Floats) -> Network:
        old = self.network
        weights = matrix.copy()
        np.fill_diagonal(weights, 0)
        return Network(
            weights,
            matrix.diagonal().copy(),
            states=old.states,
            visible=old.visible,
            names=old.names,
            coding=old.coding,
        )

    def _change_weights(self) -> None:
        rho_plus, rho_minus = self.rho()
        assert rho_plus is not None
        assert rho_minus is not None
        update = self.proposed_update(rho_plus, rho_minus)
        matrix = parameter_matrix(self.network) + update.step
        if not np.abs(matrix).max() <= _RUNAWAY * self.parameters.temperature:
            raise DivergedError(
                f"Learning diverged in epoch {self.epoch + 1:,}: the next step would take a weight "
                f"to {np.abs(matrix).max():.2g}. The last good weights are kept. "
                "Lower the rate, the momentum or the weight decay."
            )
        self.network = self._network_of(matrix)
        if self.parameters.estimator == "persistent" and self.negative:
            self.chains = self.negative.states
        self.update = update
        self.epoch = self.epoch + 1
        self.offset = 0
