"""Frame pacing: every decision on when to compute, publish and draw, and every constant in them.

    worker thread                                  window thread
    compute a slice ─▶ publish a frame   ···▶      poll ─▶ draw the stage ─▶ draw the parts due
    └────────── WorkScheduler ─────────┘           └ PollTimer ─┘ └──── RedrawScheduler ────┘

There is one class for each thread, so that they share no state. Views see none of this.
"""

import math
import time
from collections import deque
from collections.abc import Sequence
from typing import TypeVar

from gui.runtime.frame import Frame
from simulator.core.timeline import SLICE_SECONDS

_Part = TypeVar("_Part")

WATCHABLE_SPEED = 10  # steps a second at which the eye can still follow single steps

# Computing.
ENDLESS_STEPS = 2**50
COMPILER_WAIT_SECONDS = 0.02  # between looks at whether the kernels are ready
# Flat out, a slice lasts a frame, so the worker stays in one kernel call while the window draws.
_FLAT_OUT_SLICE_SECONDS = 1 / 68  # with its snapshot, just under a frame of the display
_MOST_LAG_SECONDS = 0.1  # play that falls behind its pace does not race to catch up

# Publishing.
_PUBLISH_SECONDS = 1 / 160  # so that the window never looks in vain, even after a costly slice
_FLAT_OUT_PUBLISH_SECONDS = 0.4 * _FLAT_OUT_SLICE_SECONDS  # a slice on the short side counts too
# A step that takes longer than this is shown while under way: when watched, and in fast play.
_MID_STEP_SECONDS = 0.1
_FAST_MID_STEP_SECONDS = 1 / 45
_WORK_PER_PUBLISHING = 3  # so that snapshots take at most a quarter of the worker's time
_MOST_PUBLISH_COST_SECONDS = 0.1  # however slow a snapshot was, the next is not put off for long

# Polling.
POLL_MILLISECONDS = 15  # just under a frame of a 60 Hz display
SECOND_LOOK_MILLISECONDS = POLL_MILLISECONDS // 3  # after a poll that came just too early
RESTING_POLL_MILLISECONDS = 500  # so that an idle window uses next to no processor time
RESTS_AFTER_SECONDS = 1.5
_HEAD_START_SECONDS = 0.001  # flat out: from publishing until the worker is in its next kernel call
_GLANCE_SECONDS = 0.002  # between looks for a frame that is due
_MOST_UNPOLLED_SECONDS = 0.05

# Drawing.
_DISPLAY_RATE = 60  # frames a second
_DRAWING_DUTY = 0.55  # the share of a frame's time that the window may spend
_FLAT_OUT_DRAWING_DUTY = 0.2  # flat out, drawing would hold the engine up
_LEAST_TURNS = 5  # a second, for each part, however slow the machine
_FLAT_OUT_LEAST_TURNS = 3
_ADAPTATION = 0.1  # turns to a frame that are added after a frame that cost nothing


def is_watchable(playing: bool, speed: float) -> bool:
    """Whether steps come slowly enough to follow one by one."""
    return not playing or speed <= WATCHABLE_SPEED


class WorkScheduler:
    """Tells a worker how many steps are due, how long to work at a time, and when to publish."""

    def __init__(self) -> None:
        self.speed = 1.0  # steps a second; inf is flat out
        self._step_due_at = 0.0
        self._published_at = 0.0
        self._publish_costs = deque([0.0], maxlen=2)

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._step_due_at = min(self._step_due_at, time.perf_counter() + 1 / speed)

    def start_play(self) -> None:
        """The first step is due at once."""
        self._step_due_at = time.perf_counter()

    def seconds_until_step(self) -> float:
        return max(0.0, self._step_due_at - time.perf_counter())

    def take_due_steps(self) -> int:
        """The steps to make now: those that are due, or will be within half a frame."""
        if math.isinf(self.speed):
            return ENDLESS_STEPS
        now = time.perf_counter()
        self._step_due_at = max(self._step_due_at, now - _MOST_LAG_SECONDS)
        steps = 1 + int((now - self._step_due_at + _PUBLISH_SECONDS / 2) * self.speed)
        self._step_due_at += steps / self.speed
        return steps

    def slice_seconds(self, playing: bool) -> float:
        """How long to compute before looking for commands again."""
        return _FLAT_OUT_SLICE_SECONDS if playing and math.isinf(self.speed) else SLICE_SECONDS

    def seconds_until_publishing(self, playing: bool, mid_step: bool) -> float:
        if playing and math.isinf(self.speed):
            interval = _FLAT_OUT_PUBLISH_SECONDS
        elif not mid_step:
            interval = _PUBLISH_SECONDS
        elif is_watchable(playing, self.speed):
            interval = _MID_STEP_SECONDS
        else:
            interval = _FAST_MID_STEP_SECONDS
        cost = min(self._publish_costs)  # a rare costly snapshot does not count
        interval = max(interval, _WORK_PER_PUBLISHING * cost)
        return max(0.0, self._published_at + interval - time.perf_counter())

    def note_published(self, began: float) -> None:
        """A frame is out. Making it `began` at this time on the performance counter."""
        self._published_at = time.perf_counter()
        self._publish_costs.append(min(self._published_at - began, _MOST_PUBLISH_COST_SECONDS))


class RedrawScheduler:
    """Tells a tab which parts of a frame to draw.

    The stage is drawn in every frame. When steps come too fast to read, the other parts take
    turns, as many to a frame as the machine has time for, which on a fast one is all.
    """

    def __init__(self) -> None:
        self.deferred: Sequence[object] = ()  # the parts that sit this frame out
        self.missed_frame = False  # whether the last poll found no new step where one was due
        self._polled_at = 0.0
        self._turns_per_frame = 1.0
        self._turns_taken = 0.0
        self._clock = time.perf_counter()
        self._thread_clock = time.thread_time()

    def note_poll(self, frame: Frame | None, previous: Frame | None, speed: float) -> None:
        step_every_frame = _DISPLAY_RATE <= speed < math.inf
        unchanged = frame is not None and frame is previous and frame.playing
        self.missed_frame = step_every_frame and unchanged
        self._polled_at = time.perf_counter()

    def seconds_until_poll(
        self, latest: Frame | None, shown: Frame | None, speed: float
    ) -> float | None:
        """Flat out, the window keeps in step with the worker: it draws each frame just after the
        worker has gone on to the next, and has no need of the GIL. Otherwise this is None."""
        if not (latest and latest.playing and math.isinf(speed)):
            return None
        now = time.perf_counter()
        if latest is not shown:
            return max(0.0, latest.made_at + _HEAD_START_SECONDS - now)
        if now - self._polled_at > _MOST_UNPOLLED_SECONDS:
            return 0.0
        earliest = latest.made_at + _FLAT_OUT_PUBLISH_SECONDS
        return max(_GLANCE_SECONDS, earliest - now)

    def is_due(self, part: object) -> bool:
        return part not in self.deferred

    def plan_everything(self) -> None:
        self.deferred = ()

    def plan(
        self, parts: Sequence[object], frame: Frame, previous: Frame | None, speed: float
    ) -> None:
        """Decide which of `parts` are due in a new `frame`. In the first of a play, all are."""
        if is_watchable(frame.playing, speed) or not (previous and previous.playing):
            self.plan_everything()
        else:
            due = self.take_turns(parts, speed)
            self.deferred = [part for part in parts if part not in due]

    def take_turns(self, parts: Sequence[_Part], speed: float) -> list[_Part]:
        """The next parts in rotation: more while this thread has time to spare, else fewer."""
        elapsed, spent = self._seconds_since_last_turn()
        flat_out = math.isinf(speed)
        duty = _FLAT_OUT_DRAWING_DUTY if flat_out else _DRAWING_DUTY
        allowed = duty / min(_DISPLAY_RATE, speed)
        spare = max(1 - spent / allowed, -2)  # bounded, so that one hiccup does not stop them all
        turns = self._turns_per_frame + _ADAPTATION * spare
        self._turns_per_frame = min(max(turns, 0), len(parts))
        least = len(parts) * elapsed * (_FLAT_OUT_LEAST_TURNS if flat_out else _LEAST_TURNS)
        first = int(self._turns_taken)
        self._turns_taken += min(max(self._turns_per_frame, least), len(parts))
        return [parts[turn % len(parts)] for turn in range(first, int(self._turns_taken))]

    def _seconds_since_last_turn(self) -> tuple[float, float]:
        """The time that has passed, and how much of it this thread has worked."""
        clock = time.perf_counter()
        thread_clock = time.thread_time()
        seconds = (clock - self._clock, thread_clock - self._thread_clock)
        self._clock = clock
        self._thread_clock = thread_clock
        return seconds
