"""The order of a small RBM's ticks. Each pattern of a batch is clamped, and then its chain is
drawn a neuron at a time; the batch's last tick updates the weights."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from simulator.arrays import Ints
from simulator.boltzmann.patterns import UNKNOWN
from simulator.core.step_schedule import StepSchedule
from simulator.deep.small.learning_step import PassRole, pass_roles
from simulator.deep.small.parameters import SmallRbmParameters


class TickPlace(NamedTuple):
    """What a tick did: it clamped pattern `row` of the batch or, in the pass `role`, it drew
    `unit`, numbered within its layer."""

    row: int
    role: PassRole | None = None
    unit: int = 0


class EpochTicks:
    def __init__(self, marks: Ints, parameters: SmallRbmParameters) -> None:
        self.marks = marks
        self.parameters = parameters
        self.size = min(parameters.batch or len(marks), len(marks))  # of a batch
        self.batches = [marks[k : k + self.size] for k in range(0, len(marks), self.size)]

    def passes(self, pattern: Ints) -> list[tuple[PassRole, list[int]]]:
        """The passes that follow the clamping of `pattern` (V,), and the units that each draws."""
        gaps = np.flatnonzero(pattern == UNKNOWN).tolist()
        hidden = list(range(self.parameters.hidden))
        visible = list(range(len(pattern)))
        return [
            (role, hidden if role.hidden else gaps if role.phase == "gaps" else visible)
            for role in pass_roles(self.parameters, bool(gaps))
        ]

    @cached_property
    def _pass_lengths(self) -> list[list[Ints]]:
        """For each pattern of each batch, the ticks of its clamping and of each of its passes."""
        if self.parameters.method == "exact":
            return [[] for _ in self.batches]
        by_gaps = {int((row == UNKNOWN).sum()): row for row in self.marks}
        lengths = {
            gaps: np.array([1, *(len(units) for _, units in self.passes(row))])
            for gaps, row in by_gaps.items()
        }
        return [
            [lengths[gaps] for gaps in (batch == UNKNOWN).sum(axis=1)] for batch in self.batches
        ]

    @cached_property
    def lengths(self) -> list[int]:
        """The ticks of each batch."""
        return [1 + sum(int(each.sum()) for each in batch) for batch in self._pass_lengths]

    @cached_property
    def schedule(self) -> StepSchedule:
        passes = [np.concatenate([*batch, [1]]) for batch in self._pass_lengths]
        batch_ends = np.cumsum(self.lengths)
        ends = {"pass": np.concatenate(passes).cumsum(), "batch": batch_ends}
        return StepSchedule(int(batch_ends[-1]), ends | {"epoch": batch_ends[-1:]})

    def place(self, batch: int, within: int) -> TickPlace:
        """What the latest tick did, when `within` of that batch's are done, but not all."""
        row = 0
        while within > (length := int(self._pass_lengths[batch][row].sum())):
            within -= length
            row += 1
        draws = [
            TickPlace(row, role, unit)
            for role, units in self.passes(self.batches[batch][row])
            for unit in units
        ]
        return [TickPlace(row), *draws][within - 1]
