"""States kept along a run, from which rewinding replays."""

import bisect
from collections.abc import Iterable, Mapping

import numpy as np

from simulator.core import twins
from simulator.core.experiment import AnyExperiment

USUAL_BUDGET = 48 * 2**20  # bytes
_MOST_KEPT = 400
_RECORDED_BUDGET = 16 * 2**20
_MOST_RECORDED = 12


class Checkpoints:
    """Experiments by tick, within a memory budget, and densest near the present.

    `saved` has the ticks of those that came from a file, each with whether a replay has been seen
    to arrive there. They are never dropped for room, nor are the first and the last.
    """

    def __init__(
        self,
        states: Mapping[int, AnyExperiment],
        budget: int,
        saved: Mapping[int, bool] | None = None,
    ) -> None:
        self.states = dict(states)
        self.saved = dict(saved or {})
        self._budget = budget

    @property
    def first(self) -> int:
        return min(self.states)

    def at_or_before(self, tick: int) -> int:
        return max(kept for kept in self.states if kept <= tick)

    def at_or_after(self, tick: int) -> int | None:
        return min((kept for kept in self.states if kept >= tick), default=None)

    def add(self, experiment: AnyExperiment) -> None:
        """Keep this state. Over budget, drop the one that is most crowded for its distance."""
        now = experiment.tick
        self.states[now] = experiment.copy()
        room = max(3, min(_MOST_KEPT, self._budget // twins.nbytes(experiment)))
        while len(self.states) > room + len(self.saved):
            ticks = sorted(self.states)
            spare = min(
                (k for k in range(1, len(ticks) - 1) if ticks[k] not in self.saved),
                key=lambda k: (ticks[k + 1] - ticks[k - 1]) / (abs(ticks[k] - now) + 1),
            )
            del self.states[ticks[spare]]

    def keep_between(self, first: float, last: float) -> None:
        self.states = {tick: state for tick, state in self.states.items() if first <= tick <= last}
        self.saved = {tick: seen for tick, seen in self.saved.items() if first < tick <= last}


def worth_recording(ticks: Iterable[int], now: AnyExperiment) -> set[int]:
    """A few of `ticks`: the first, the last, and others that thin out with distance from `now`."""
    ordered = sorted(ticks)
    room = max(3, min(_MOST_RECORDED, _RECORDED_BUDGET // twins.nbytes(now)))
    past = ordered[: bisect.bisect_left(ordered, now.tick)]
    future = ordered[bisect.bisect_right(ordered, now.tick) :]
    return {ordered[0], *_thinning_out(past[::-1], room), *_thinning_out(future, room // 2 + 1)}


def _thinning_out(ticks: list[int], count: int) -> list[int]:
    if len(ticks) <= count:
        return ticks
    return [ticks[round(rank) - 1] for rank in np.geomspace(1, len(ticks), count).tolist()]
