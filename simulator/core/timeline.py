"""Stepping and rewinding any experiment: sparse checkpoints, plus replay of ticks and events."""

import bisect
import contextlib
import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from typing import NamedTuple, Self

from simulator.core import twins
from simulator.core.checkpoints import USUAL_BUDGET, Checkpoints, worth_recording
from simulator.core.events import Event
from simulator.core.experiment import AnyExperiment
from simulator.core.recording import Move, Origin, Recording, Restart, prelude_after
from simulator.errors import InputError
from simulator.files.saved.comparing import agree

SLICE_SECONDS = 0.005
_CHECKPOINT_SECONDS = 0.05  # of computing, so also the wait for a short rewind
_FIRST_SLICE = 5  # ticks; also after an event or a jump, when ticks may have grown far dearer
_COPIED_A_SECOND = 5e9  # bytes


class WorkCounts(NamedTuple):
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
    effort: WorkCounts  # that had gone into `before`
    restarted: bool


def _same_state(first: AnyExperiment, second: AnyExperiment) -> bool:
    if (first.twin or second.twin) and not (
        first.twin and second.twin and _same_state(first.twin, second.twin)
    ):
        return False
    pack = first.codec.pack_state
    return first.parameters == second.parameters and agree(pack(first.state), pack(second.state))


class Timeline:
    """Long operations are generators that yield every few milliseconds, so that the caller can
    draw, or drop them. The state at a tick includes every event recorded at that tick.

    A run from a file may not replay here as it went there. So a replay is checked against the
    file's checkpoints, and never takes the place of one, even if it differs only by rounding.
    """

    def __init__(self, experiment: AnyExperiment, memory_budget: int = USUAL_BUDGET) -> None:
        self._memory_budget = memory_budget
        self._prelude: tuple[Move, ...] | None = ()
        self.effort = WorkCounts()
        self.slice_seconds = SLICE_SECONDS
        self.on_change: Callable[[Change], None] = lambda _: None
        self.notes: deque[str] = deque()  # for the user; whoever shows one takes it out
        self._begin(experiment)

    def _begin(self, experiment: AnyExperiment) -> None:
        self.experiment = experiment
        self.stepped_to = experiment  # as the last step left it, before any events there
        self.end = experiment.tick  # the furthest tick reached
        self._slice = _FIRST_SLICE
        self._set_events({})
        self._checkpoints = Checkpoints({experiment.tick: experiment.copy()}, self._memory_budget)
        self._unsaved_seconds = 0.0
        self._origin: Origin | None = None
        self._warned = False

    def _set_events(self, events: Mapping[int, tuple[Event, ...]]) -> None:
        self._events = events
        self._event_ticks = sorted(events)

    @classmethod
    def resuming(cls, recording: Recording, memory_budget: int = USUAL_BUDGET) -> Self:
        timeline = cls(recording.now.copy(), memory_budget)
        states = {**recording.checkpoints, recording.now.tick: recording.now}
        timeline._checkpoints = Checkpoints(states, memory_budget, recording.saved)
        timeline._set_events(recording.events)
        timeline.end = recording.end
        timeline._prelude = recording.prelude
        timeline._origin = recording.origin
        return timeline

    def recording(self) -> Recording:
        """The run, independent of this timeline, so that another thread can save or replay it."""
        return Recording(
            self._main_checkpoints(),
            self._events,
            self.experiment.copy(),
            self.end,
            self._prelude,
            self._origin,
            dict(self._checkpoints.saved),
        )

    def _main_checkpoints(self) -> dict[int, AnyExperiment]:
        states = self._checkpoints.states
        kept = worth_recording(states, self.experiment) | self._checkpoints.saved.keys()
        return {tick: states[tick] for tick in kept}

    def thin_out(self) -> None:
        """Keep only the checkpoints that a file would have, for a run that is put aside."""
        now = self.experiment.tick
        present = {tick: state for tick, state in self._checkpoints.states.items() if tick == now}
        self._checkpoints.states = self._main_checkpoints() | present

    @property
    def begin(self) -> int:
        """The earliest tick: 0, unless a file's history could not be replayed."""
        return self._checkpoints.first

    def reset(self, seed: int | None = None) -> None:
        experiment = self.experiment.copy()
        twins.restart(experiment, experiment.seed if seed is None else seed)
        change = Change(Restart(experiment.seed), self.recording(), self.effort, restarted=True)
        self._start_over(experiment, change)
        self.on_change(change)

    def apply(self, event: Event) -> None:
        """Carry out `event` now, in place of any recorded future. A refusal changes nothing."""
        changed = self.experiment.copy()
        twins.apply(changed, event)
        change = Change(event, self.recording(), self.effort, restarted=changed.tick == 0)
        events, handmade, seconds = self.effort
        self.effort = WorkCounts(events + 1, handmade + event.handmade, seconds)
        if change.restarted:  # still at the start, or sent back there by the event
            self._start_over(changed, change)
        else:
            self._record(changed, event)
        self.on_change(change)

    def _start_over(self, experiment: AnyExperiment, change: Change) -> None:
        self._prelude = prelude_after(change.before, change.move)
        self._begin(experiment)

    def _record(self, changed: AnyExperiment, event: Event) -> None:
        now = changed.tick
        self.experiment = changed
        self.end = now
        self._slice = _FIRST_SLICE
        past = {tick: events for tick, events in self._events.items() if tick <= now}
        self._set_events(past | {now: (*past.get(now, ()), event)})
        self._checkpoints.keep_between(self.begin, now)
        self._save_checkpoint()

    def stepping(self, grain: str, steps: int, until_finished: bool = False) -> Iterator[int]:
        """Advance by `steps` of `grain`, yielding the steps that each slice completed.

        With `until_finished`, stop early where the experiment's planned work is done.
        """
        if grain not in self.experiment.grains:
            raise InputError(f"a step is one of {', '.join(self.experiment.grains)}, not {grain!r}")
        while steps > 0:
            schedule = self.experiment.step_schedule
            offset = self.experiment.offset
            # Slices end with a step where one fits, so that what is drawn is a whole step.
            whole = min(steps, schedule.steps_within(grain, offset, self._slice))
            wanted = schedule.ticks_to(grain, offset, whole) if whole else self._slice
            finish = twins.ticks_to_finish(self.experiment) if until_finished else None
            ticks = self._advance(min(wanted, finish or wanted))
            done = schedule.steps_within(grain, offset, ticks)
            steps = 0 if ticks == finish else steps - done
            yield done

    def seeking(self, tick: int) -> Iterator[int]:
        """Go to `tick`, within the recorded run."""
        tick = min(max(tick, self.begin), self.end)
        for goal in self._to_check(tick):
            if not (self._checkpoints.saved.get(goal, True) or (yield from self._checking(goal))):
                self._give_up_replaying_to(goal)
                return
        yield from self._replaying_to(tick)

    def stepping_back(self, grain: str) -> Iterator[int]:
        """Go to the previous end of a step of `grain`."""
        distance = self.ticks_into_step(grain) or 1
        # Once more if need be: before an event, steps may have had another length.
        while distance and self.experiment.tick > self.begin:
            wanted = self.experiment.tick - distance
            yield from self.seeking(wanted)
            distance = self.ticks_into_step(grain) if self.experiment.tick == wanted else 0

    def rewind(self) -> None:
        """Go to the start, for a script that means to replay all of the run."""
        self._jump_to(self.begin)

    def ticks_into_step(self, grain: str) -> int:
        return self.experiment.step_schedule.ticks_since(grain, self.experiment.offset)

    def _jump_to(self, checkpoint: int) -> None:
        state = self._checkpoints.states[checkpoint]
        if self.experiment.tick == self.end:  # the furthest state must never have to be replayed
            self._save_checkpoint()
        self.experiment = self.stepped_to = state.copy()
        self._slice = _FIRST_SLICE

    def _replaying_to(self, tick: int) -> Iterator[int]:
        nearest = self._checkpoints.at_or_before(tick)
        if not nearest <= self.experiment.tick <= tick:
            self._jump_to(nearest)
        while self.experiment.tick < tick:
            self._advance(min(self._slice, tick - self.experiment.tick))
            yield 0

    def _to_check(self, tick: int) -> list[int]:
        """The checkpoints that a replay must arrive at, before the state at `tick` is shown."""
        goals = []
        if self._origin and tick < self._origin.tick:
            goals.append(self._origin.tick)
        following = self._checkpoints.at_or_after(tick)
        if following is not None and following > tick:
            goals.append(following)
        return goals

    def _checking(self, goal: int) -> Generator[int, None, bool]:
        """Whether a replay from the checkpoint before `goal` arrives at it. It runs on a timeline
        of its own, so that nothing here changes unless it does."""
        states = self._checkpoints.states
        start = states[self._checkpoints.at_or_before(goal - 1)]
        trial = Timeline(start.copy(), self._memory_budget)
        trial._set_events(self._events)
        try:
            yield from trial._replaying_to(goal)
        except Exception:  # such as an event that no longer fits the state that it meets
            return False
        if not _same_state(trial.experiment, states[goal]):
            return False
        self._checkpoints.saved[goal] = True
        self._checkpoints.states = trial._checkpoints.states | states
        return True

    def _give_up_replaying_to(self, goal: int) -> None:
        self._jump_to(goal)
        if self._origin and goal > self._origin.tick:
            self._note_difference("so the timeline skips to the next state that was saved")
            return
        self._checkpoints.keep_between(goal, math.inf)
        self._set_events({tick: events for tick, events in self._events.items() if tick > goal})
        self._prelude = None
        self._note_difference("so the timeline starts at the saved state")

    def _note_difference(self, consequence: str) -> None:
        other_engine = self._origin and self._origin.other_engine
        where = "by another version" if other_engine else "elsewhere"
        self.notes.append(
            f"This run was saved {where} and would replay differently, {consequence}."
        )

    def _arrive_at_saved(self) -> None:
        """Stepping has reached a state that the file has too, and the file's is the true one."""
        tick = self.experiment.tick
        saved = self._checkpoints.states[tick]
        if not (self._warned or _same_state(self.experiment, saved)):
            self._note_difference("so it is put back to each saved state that it reaches")
            self._warned = True
        self.experiment = saved.copy()
        if tick not in self._events:
            self.stepped_to = self.experiment

    def _advance(self, ticks: int) -> int:
        """Advance by up to `ticks`, stopping to replay the next recorded events."""
        experiment = self.experiment
        start = experiment.tick
        upcoming = bisect.bisect_right(self._event_ticks, start)
        for stop in (*self._event_ticks[upcoming : upcoming + 1], *self._checkpoints.saved):
            if stop > start:
                ticks = min(ticks, stop - start)
        began = time.perf_counter()
        try:
            twins.advance(experiment, ticks)
        except InputError:
            raise
        except Exception:
            self._rebuild(start)
            raise
        finally:
            self.end = max(self.end, self.experiment.tick)
        seconds = time.perf_counter() - began
        self._fit_slice(ticks, seconds)
        self.stepped_to = experiment.copy() if experiment.tick in self._events else experiment
        for event in self._events.get(experiment.tick, ()):
            twins.apply(experiment, event)
            self._slice = _FIRST_SLICE
        if experiment.tick in self._checkpoints.saved:
            self._arrive_at_saved()
        self.effort = self.effort._replace(seconds=self.effort.seconds + seconds)
        self._unsaved_seconds += seconds
        if self._unsaved_seconds > _CHECKPOINT_SECONDS:
            self._save_checkpoint()
        return ticks

    def _fit_slice(self, ticks: int, seconds: float) -> None:
        # A slice begins by copying what it changes, so that of a huge state must last longer.
        allowed = max(self.slice_seconds, twins.nbytes(self.experiment) / _COPIED_A_SECOND)
        fitting = int(ticks * allowed / max(seconds, 1e-9))
        if seconds > allowed:
            self._slice = max(1, min(fitting, self._slice))
        elif 2 * ticks > self._slice:
            self._slice = max(self._slice, min(fitting, 2 * self._slice))

    def _rebuild(self, tick: int) -> None:
        """An unforeseen error may have left the state half changed, so it is replayed afresh."""
        nearest = self._checkpoints.at_or_before(tick)
        self.experiment = self.stepped_to = self._checkpoints.states[nearest].copy()
        with contextlib.suppress(Exception):
            deque(self._replaying_to(tick), maxlen=0)

    def _save_checkpoint(self) -> None:
        self._checkpoints.add(self.experiment)
        self._unsaved_seconds = 0.0
