"""Turning steps of a grain, such as sweeps or epochs, into ticks."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Ints


@dataclass(frozen=True, eq=False)
class StepSchedule:
    """A cycle of `length` ticks that repeats: a sweep, say, or an epoch.

    `ends` gives, for each grain, the rising offsets at which its steps end; the last is `length`.
    A grain that is not listed is one tick. `offset` is always the ticks done in the current cycle.
    """

    length: int
    ends: Mapping[str, Ints]

    def _ended(self, grain: str, offset: int) -> int:
        cycles, within = divmod(offset, self.length)
        ends = self.ends[grain]
        return cycles * len(ends) + int(np.searchsorted(ends, within, side="right"))

    def _end_of(self, grain: str, step: int) -> int:
        cycles, place = divmod(step - 1, len(self.ends[grain]))
        return cycles * self.length + int(self.ends[grain][place])

    def ticks_to(self, grain: str, offset: int, steps: int) -> int:
        """Ticks until `steps` more steps have ended; a step under way counts as the first."""
        if grain not in self.ends:
            return steps
        return self._end_of(grain, self._ended(grain, offset) + steps) - offset

    def steps_within(self, grain: str, offset: int, ticks: int) -> int:
        if grain not in self.ends:
            return ticks
        return self._ended(grain, offset + ticks) - self._ended(grain, offset)

    def ticks_since(self, grain: str, offset: int) -> int:
        """Ticks since a step last ended; 0 exactly at the end of one."""
        return -self.ticks_to(grain, offset, 0)


EVERY_TICK = StepSchedule(1, {})


def in_cycles_of(length: int, grain: str) -> StepSchedule:
    """The schedule in which one step of `grain` is `length` ticks."""
    return StepSchedule(length, {grain: np.array([length])})
