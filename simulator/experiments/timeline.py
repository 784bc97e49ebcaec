"""Stepping and rewinding any experiment: sparse checkpoints, plus replay of ticks and events."""

import bisect
import contextlib
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from simulator.errors import InputError
from simulator.experiments.base import Event, Experiment, SetParameters

SLICE_SECONDS = 0.005
_CHECKPOINT_SECONDS = 0.05  # of computing, so also the wait for a short rewind
_MOST_CHECKPOINTS, _USUAL_BUDGET = 400, 48 * 2**20
_FIRST_SLICE = 5  # ticks; also after an event or a jump, when ticks may have grown far dearer


_LONGEST_PRELUDE = 200


class Restart(NamedTuple):
    seed: int


Move = int | Event | Restart  # a number is that many ticks


@dataclass(frozen=True, eq=False)
class Recording:
    """A whole run: its `start`, its events by tick, and where it stands `now`.

    `prelude` leads from the scene as it opened to `start`; it is None where that is too long, or
    has events that no script can spell.
    """

    start: Experiment
    events: dict[int, tuple[Event, ...]]
    now: Experiment
    end: int
    prelude: tuple[Move, ...] | None

    def moves(self) -> list[Move]:
        """From the start to now."""
        moves: list[Move] = []
        tick = 0
        for later in sorted(when for when in self.events if when <= self.now.tick):
            moves, tick = [*moves, later - tick, *self.events[later]], later
        return moves + [self.now.tick - tick] * (self.now.tick > tick)


def is_short(moves: list[Move]) -> bool:
    """Whether a script can spell these out."""
    events = (move for move in moves if isinstance(move, Event))
    spelled = all(event.verb or isinstance(event, SetParameters) for event in events)
    return spelled and len(moves) <= _LONGEST_PRELUDE


def _supersedes(move: Move, earlier: Move) -> bool:
    """At the start, a slider's last position is all that counts, and so is the last seed."""
    if isinstance(move, SetParameters) and isinstance(earlier, SetParameters):
        numbers = all(isinstance(value, float) for value in earlier.changes.values())
        return numbers and move.changes.keys() == earlier.changes.keys()
    return isinstance(move, Restart) and isinstance(earlier, Restart)


class Effort(NamedTuple):
    """What has gone into a timeline; each count only grows."""

    events: int = 0
    handmade: int = 0
    seconds: float = 0.0


class Change(NamedTuple):
    """An event or a reset that was just carried out, with the run as it stood `before`.

    If the run was `restarted`, the timeline holds nothing of `before` any more. Otherwise it has
    lost only what was recorded ahead of the present, if anything.
    """

    move: Event | Restart
    before: Recording
    effort: Effort  # that had gone into `before`
    restarted: bool


class Timeline:
    """Long operations are generators that yield every few milliseconds, so that the caller can
    draw, or drop them. The state at a tick includes every event recorded at that tick."""

    def __init__(self, experiment: Experiment, memory_budget: int = _USUAL_BUDGET) -> None:
        self._memory_budget = memory_budget
        self._prelude: tuple[Move, ...] | None = ()
        self.effort = Effort()
        self.slice_seconds = SLICE_SECONDS
        self.on_change: Callable[[Change], None] = lambda _: None
        self.notes: deque[str] = deque()  # for the user; whoever shows one takes it out
        self._begin(experiment)

    @classmethod
    def resuming(cls, recording: Recording, memory_budget: int = _USUAL_BUDGET) -> Self:
        timeline = cls(recording.start, memory_budget)
        timeline.experiment, timeline.end = recording.now.copy(), recording.end
        timeline._events, timeline._event_ticks = dict(recording.events), sorted(recording.events)
        timeline._prelude = recording.prelude
        timeline._save_checkpoint()
        return timeline

    def recording(self) -> Recording:
        """Independent of this timeline, so another thread can save or replay it."""
        start, now = self._checkpoints[0], self.experiment.copy()
        return Recording(start, dict(self._events), now, self.end, self._prelude)

    def _start_over(self, experiment: Experiment, move: Move) -> None:
        if self._prelude is not None:
            run = self.recording().moves()
            if run and isinstance(run[-1], int) and not experiment.keeps_progress:
                run.pop()
            moves = [*self._prelude, *run]
            if moves and _supersedes(move, moves[-1]):
                moves.pop()
            self._prelude = (*moves, move) if is_short([*moves, move]) else None
        self._begin(experiment)

    def _begin(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.stepped_to = experiment  # as the last step left it, before any events there
        self._slice = _FIRST_SLICE
        self.end = 0  # the furthest tick reached
        self._events: dict[int, tuple[Event, ...]] = {}
        self._event_ticks: list[int] = []
        self._checkpoints = {0: experiment.copy()}
        self._unsaved_seconds = 0.0

    def reset(self, seed: int | None = None) -> None:
        before, experiment = self.recording(), self.experiment.copy()
        experiment.restart(experiment.seed if seed is None else seed)
        self._start_over(experiment, Restart(experiment.seed))
        self.on_change(Change(Restart(experiment.seed), before, self.effort, restarted=True))

    def apply(self, event: Event) -> None:
        """Carry out `event` now, in place of any recorded future. A refusal changes nothing."""
        changed = self.experiment.copy()
        changed.apply(event)
        change = Change(event, self.recording(), self.effort, restarted=changed.tick == 0)
        events, handmade, seconds = self.effort
        self.effort = Effort(events + 1, handmade + event.handmade, seconds)
        if change.restarted:  # still at the start, or sent back there by the event
            self._start_over(changed, event)
        else:
            self._record(changed, event)
        self.on_change(change)

    def _record(self, changed: Experiment, event: Event) -> None:
        self.experiment, now = changed, changed.tick
        self.end, self._slice = now, _FIRST_SLICE
        self._events = {tick: events for tick, events in self._events.items() if tick <= now}
        self._events[now] = (*self._events.get(now, ()), event)
        self._event_ticks = sorted(self._events)
        self._checkpoints = {tick: past for tick, past in self._checkpoints.items() if tick < now}
        self._save_checkpoint()

    def stepping(self, grain: str, steps: int, until_finished: bool = False) -> Iterator[int]:
        """Advance by `steps` of `grain`, yielding the steps that each slice completed.

        With `until_finished`, stop early where the experiment's planned work is done.
        """
        if grain not in self.experiment.grains:
            raise InputError(f"a step is one of {', '.join(self.experiment.grains)}, not {grain!r}")
        while steps > 0:
            rhythm, offset = self.experiment.rhythm, self.experiment.offset
            # Slices end with a step where one fits, so that what is drawn is a whole step.
            whole = min(steps, rhythm.steps_within(grain, offset, self._slice))
            wanted = rhythm.ticks_to(grain, offset, whole) if whole else self._slice
            finish = self.experiment.ticks_to_finish() if until_finished else None
            ticks = self._advance(min(wanted, finish or wanted))
            done = rhythm.steps_within(grain, offset, ticks)
            steps = 0 if ticks == finish else steps - done
            yield done

    def seeking(self, tick: int) -> Iterator[int]:
        """Go to `tick`, within the recorded run."""
        tick = min(max(tick, 0), self.end)
        nearest = self._checkpoint_before(tick)
        if not nearest <= self.experiment.tick <= tick:
            self.experiment, self._slice = self._checkpoints[nearest].copy(), _FIRST_SLICE
        while self.experiment.tick < tick:
            self._advance(min(self._slice, tick - self.experiment.tick))
            yield 0

    def stepping_back(self, grain: str) -> Iterator[int]:
        """Go to the previous end of a step of `grain`."""
        distance = self.ticks_into_step(grain) or 1
        # Once more if need be: before an event, steps may have had another length.
        while distance and self.experiment.tick:
            yield from self.seeking(self.experiment.tick - distance)
            distance = self.ticks_into_step(grain)

    def ticks_into_step(self, grain: str) -> int:
        return self.experiment.rhythm.ticks_since(grain, self.experiment.offset)

    def _advance(self, ticks: int) -> int:
        """Advance by up to `ticks`, stopping to replay the next recorded events."""
        experiment = self.experiment
        upcoming = bisect.bisect_right(self._event_ticks, experiment.tick)
        if upcoming < len(self._event_ticks):
            ticks = min(ticks, self._event_ticks[upcoming] - experiment.tick)
        began, start = time.perf_counter(), experiment.tick
        try:
            experiment.advance(ticks)
        except InputError:
            raise
        except Exception:
            self._rebuild(start)
            raise
        finally:
            self.end = max(self.end, self.experiment.tick)
        seconds = time.perf_counter() - began
        self.stepped_to = experiment.copy() if experiment.tick in self._events else experiment
        for event in self._events.get(experiment.tick, ()):
            experiment.apply(event)
            self._slice = _FIRST_SLICE
        fitting = int(ticks * self.slice_seconds / max(seconds, 1e-9))
        if seconds > self.slice_seconds:
            self._slice = max(1, min(fitting, self._slice))
        elif 2 * ticks > self._slice:
            self._slice = max(self._slice, min(fitting, 2 * self._slice))
        self.effort = self.effort._replace(seconds=self.effort.seconds + seconds)
        self._unsaved_seconds += seconds
        if self._unsaved_seconds > _CHECKPOINT_SECONDS:
            self._save_checkpoint()
        return ticks

    def _checkpoint_before(self, tick: int) -> int:
        return max(saved for saved in self._checkpoints if saved <= tick)

    def _rebuild(self, tick: int) -> None:
        """An unforeseen error may have left the state half changed, so it is replayed afresh."""
        nearest = self._checkpoint_before(tick)
        self.experiment = self.stepped_to = self._checkpoints[nearest].copy()
        with contextlib.suppress(Exception):
            deque(self.seeking(tick), maxlen=0)

    def _save_checkpoint(self) -> None:
        """Over budget, drop the one least missed: the most crowded, for its distance from now."""
        now = self.experiment.tick
        self._checkpoints[now] = self.experiment.copy()
        self._unsaved_seconds = 0.0
        room = max(3, min(_MOST_CHECKPOINTS, self._memory_budget // self.experiment.nbytes))
        while len(self._checkpoints) > room:
            ticks = sorted(self._checkpoints)
            spare = min(
                range(1, len(ticks) - 1),
                key=lambda k: (ticks[k + 1] - ticks[k - 1]) / (abs(ticks[k] - now) + 1),
            )
            del self._checkpoints[ticks[spare]]
