"""Moves a timeline on, a slice at a time. Only a runner's worker thread touches it."""

import time
from collections import deque
from collections.abc import Iterator

from gui.runtime.frame_scheduler import ENDLESS_STEPS, WATCHABLE_SPEED, WorkScheduler
from gui.runtime.running_time import Activity
from simulator.core import twins
from simulator.core.timeline import Timeline

_LONGEST_SLICE_SECONDS = 1.5  # more than this went on compiling, or on a sleeping computer

# A long command, such as a seek. It yields after each slice the steps that the slice completed.
SlicedCommand = Iterator[int]


class Playback:
    """Either plays at the scheduler's pace, or works through a queue of sliced commands."""

    timeline: Timeline  # from the first scene on

    def __init__(self, scheduler: WorkScheduler) -> None:
        self.grain = ""
        self.playing = False
        self.verdict = ""  # once play has reached the experiment's end
        self.activity = Activity()  # in all scenes so far
        self._scheduler = scheduler
        self._queued: deque[SlicedCommand] = deque()
        self._due_steps: SlicedCommand | None = None  # those of play that are being made
        self._steps_left: int | None = None  # of "run N steps"
        self._worked_at = 0.0

    @property
    def active(self) -> bool:
        return self.playing or bool(self._queued)

    @property
    def _under_way(self) -> bool:
        return bool(self._queued or self._due_steps)

    @property
    def mid_step(self) -> bool:
        return self._under_way and bool(self.timeline.ticks_into_step(self.grain))

    def seconds_until_work(self) -> float:
        return 0.0 if self._under_way else self._scheduler.seconds_until_step()

    def set_pace(self, grain: str, speed: float) -> None:
        self.grain = grain
        self._due_steps = None
        self._scheduler.set_speed(speed)

    def start(self, steps: int | None = None) -> None:
        """Play this many steps, or else until the experiment's end."""
        self.playing = True
        self.verdict = ""
        self._steps_left = steps
        self._worked_at = time.perf_counter()
        self._scheduler.start_play()

    def halt(self) -> None:
        self.playing = False
        self._due_steps = None
        self._queued.clear()

    def enqueue(self, command: SlicedCommand) -> None:
        """Stop playing, and do `command` after those already queued."""
        self.playing = False
        self._due_steps = None
        self._queued.append(command)

    def work(self, learning: bool) -> None:
        """Do one slice. `learning` is whether the experiment is training a model."""
        self.timeline.slice_seconds = self._scheduler.slice_seconds(self.playing)
        end = self.timeline.end
        began = time.perf_counter()
        if self._queued:
            steps = next(self._queued[0], None)
            if steps is None:
                self._queued.popleft()
        else:
            steps = self._play_slice()
        if self.timeline.end > end:
            self._note_activity(steps or 0, began, learning)

    def _play_slice(self) -> int | None:
        """The steps that this slice completes, or None once those that were due are all made."""
        experiment = self.timeline.experiment
        if self._due_steps is None:
            steps = min(self._scheduler.take_due_steps(), self._steps_left or ENDLESS_STEPS)
            until_finished = self._steps_left is None
            self._due_steps = self.timeline.stepping(self.grain, steps, until_finished)
        to_finish = twins.ticks_to_finish(experiment)
        finish = None if to_finish is None else experiment.tick + to_finish
        done = next(self._due_steps, None)
        if done is None:
            self._due_steps = None
        elif self._steps_left is not None:
            self._steps_left -= done
            if self._steps_left <= 0:
                self.halt()
        elif self.timeline.experiment.tick == finish:
            self.halt()
            self.verdict = twins.verdict(self.timeline.experiment)
        return done

    def _note_activity(self, steps: int, began: float, learning: bool) -> None:
        now = time.perf_counter()
        computing_seconds = min(now - began, _LONGEST_SLICE_SECONDS)
        learning_seconds = 0.0
        if learning:
            learning_seconds = computing_seconds
            # The waits of paced play count too, unless it is slow enough to follow single updates.
            whole_rounds = self.grain == self.timeline.experiment.grains[-1]
            if self.playing and (whole_rounds or self._scheduler.speed > WATCHABLE_SPEED):
                learning_seconds = min(now - self._worked_at, _LONGEST_SLICE_SECONDS)
        self._worked_at = now
        self.activity = self.activity.plus(Activity(steps, computing_seconds, learning_seconds))
