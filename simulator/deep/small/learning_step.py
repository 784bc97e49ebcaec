"""One update of a small RBM, with every input, probability and draw that went into it.

Δw = η (ρ⁺ − ρ⁻ − λw) + m Δw′, where ρ is the mean of v_i h_j in the network's own notation.
That follows the likelihood's gradient in that notation's weights, so 0/1 and ±1 take other paths.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.boltzmann.patterns import ON, UNKNOWN, as_patterns, values_of
from simulator.deep.base_trainer import RUNAWAY
from simulator.deep.small.exact_sums import SmallFit, as_states, on_probabilities
from simulator.deep.small.parameters import SmallRbmParameters
from simulator.deep.small.weight_table import with_ones
from simulator.errors import DivergedError
from simulator.kernels.random import uniforms


class PassRole(NamedTuple):
    """A pass's place in the chain. `trip` is the n of vⁿ or hⁿ, or counts the trips for gaps."""

    phase: Literal["gaps", "clamped", "free"]
    hidden: bool  # which layer it draws
    trip: int


def pass_roles(parameters: SmallRbmParameters, gaps: bool) -> Iterator[PassRole]:
    for trip in range(1, parameters.settling + 1) if gaps else ():
        yield PassRole("gaps", True, trip)
        yield PassRole("gaps", False, trip)
    yield PassRole("clamped", True, 0)
    for trip in range(1, parameters.k + 1):
        yield PassRole("free", False, trip)
        yield PassRole("free", True, trip)


class DrawnLayer(NamedTuple):
    """A layer drawn for each pattern of the batch, given the other layer; each array is (B, ·).

    A unit comes on if its draw is below its probability.
    """

    role: PassRole
    given: Floats
    inputs: Floats
    probabilities: Floats
    draws: Floats
    before: Floats
    after: Floats


class Counted(NamedTuple):
    """The two factors of one phase's products: (B, V) and (B, H)."""

    visible: Floats
    hidden: Floats

    @property
    def rho(self) -> Floats:
        return with_ones(self.visible).T @ with_ones(self.hidden) / len(self.visible)


class Carried(NamedTuple):
    """What an update leaves for the next: its step, and the persistent chains' hidden states."""

    step: Floats | None = None
    chains: Bools | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class LearningStep:
    """The tables are laid out as in `weight_table`. The exact method has no passes or counts."""

    marks: Ints  # the batch, (B, V)
    before: Floats
    passes: tuple[DrawnLayer, ...]
    counted: tuple[Counted, ...]  # in the clamped phase and the free one
    rho_plus: Floats
    rho_minus: Floats
    rate: float
    previous: Floats  # the step before, which momentum carries on
    step: Floats
    chains: Bools | None
    resumed: bool  # whether the free phase went on from persistent chains

    @property
    def carried(self) -> Carried:
        return Carried(self.step, self.chains)

    def after(self) -> Floats:
        table = self.before + self.step
        if not np.abs(table).max() <= max(RUNAWAY, np.abs(self.before).max()):
            raise DivergedError(
                f"Learning diverged: the next update would take a weight beyond ±{RUNAWAY:,.0f}. "
                "The last good weights are kept; lower the rate to go on."
            )
        return table


@dataclass(frozen=True, eq=False)
class LearningRule:
    """What stays the same from one update to the next."""

    parameters: SmallRbmParameters
    off: float
    entries: Bools  # of the table, that may change
    key: np.uint64

    def step(
        self, table: Floats, carried: Carried, marks: Ints, rate: float, number: int
    ) -> LearningStep:
        """Update `number` of the run, on the batch `marks` (B, V) of OFF, ON and UNKNOWN."""
        parameters = self.parameters
        passes: tuple[DrawnLayer, ...] = ()
        counted: tuple[Counted, ...] = ()
        chains = None
        if parameters.method == "exact":
            fit = SmallFit(table, self.off, as_patterns(values_of(marks)))
            rho_plus = fit.clamped.rho
            rho_minus = fit.free.rho
        else:
            passes = self._chain(table, marks, carried.chains, number)
            counted = self._counted(passes[-1 - 2 * parameters.k]), self._counted(passes[-1])
            rho_plus = counted[0].rho
            rho_minus = counted[1].rho
            chains = passes[-1].after > 0 if parameters.method == "pcd" else None
        pull = rho_plus - rho_minus
        pull[:-1, :-1] -= parameters.decay * table[:-1, :-1]
        previous = np.zeros_like(table) if carried.step is None else carried.step
        return LearningStep(
            marks=marks,
            before=table,
            passes=passes,
            counted=counted,
            rho_plus=rho_plus,
            rho_minus=rho_minus,
            rate=rate,
            previous=previous,
            step=(rate * pull + parameters.momentum * previous) * self.entries,
            chains=chains,
            resumed=chains is not None and carried.chains is not None,
        )

    def _counted(self, upward: DrawnLayer) -> Counted:
        if self.parameters.products == "means":
            return Counted(upward.given, as_states(upward.probabilities, self.off))
        return Counted(upward.given, upward.after)

    def _chain(
        self, table: Floats, marks: Ints, chains: Bools | None, number: int
    ) -> tuple[DrawnLayer, ...]:
        """Hidden units and unknown visible ones begin off."""
        off = self.off
        gaps = marks == UNKNOWN
        roles = list(pass_roles(self.parameters, bool(gaps.any())))
        weights = table[:-1, :-1]
        shape = (len(roles), len(marks), max(weights.shape))
        randoms = uniforms(self.key, number, shape[0] * shape[1] * shape[2]).reshape(shape)
        visible = np.where(marks == ON, 1.0, off)
        hidden = np.full((len(marks), weights.shape[1]), off)
        passes = []
        for role, row in zip(roles, randoms, strict=True):
            if role == ("free", False, 1) and self.parameters.method == "pcd":
                hidden = (
                    hidden if chains is None else as_states(np.resize(chains, hidden.shape), off)
                )
            if role.hidden:
                given, before = visible, hidden
                inputs = visible @ weights + table[-1, :-1]
            else:
                given, before = hidden, visible
                inputs = hidden @ weights.T + table[:-1, -1]
            probabilities = on_probabilities(inputs, off)
            draws = row[:, : inputs.shape[1]]
            after = np.where(draws < probabilities, 1.0, off)
            if role.phase == "gaps":
                free = gaps.any(axis=1, keepdims=True) if role.hidden else gaps
                after = np.where(free, after, before)
            if role.hidden:
                hidden = after
            else:
                visible = after
            passes.append(DrawnLayer(role, given, inputs, probabilities, draws, before, after))
        return tuple(passes)
