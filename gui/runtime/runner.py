"""Runs one experiment in a worker thread.

The window puts commands on a queue and polls `frame`, so neither side ever waits for the other,
and nothing of Qt's is touched from the worker. Whatever replaces or changes the run is noted in
the `journal`, for the owner of the documents.
"""

import logging
import math
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from gui.runtime.activity import Activity, is_learning
from gui.runtime.journal import Cause, Changed, Entry, Loaded, Reached
from gui.widgets.notice_bar import Notice
from simulator.core.events import Event
from simulator.core.recording import Recording
from simulator.core.snapshot import Snapshot
from simulator.core.timeline import SLICE_SECONDS, Change, Effort, Timeline
from simulator.errors import DivergedError, InputError
from simulator.runs.scenes import Scene

_Answer = TypeVar("_Answer")
WATCHABLE_SPEED = 10  # steps a second at which the eye can still follow single steps
_FRAME_SECONDS = 1 / 160  # so that the window never looks in vain, even after a dear slice
# Flat out, a slice lasts a frame: the worker then stays in one kernel call while the window draws,
# and drawing any more often would only slow it down.
_FLAT_OUT_SECONDS = 1 / 38
# A step that takes longer than this is shown while under way: when watched, and in fast play.
_MID_STEP_SECONDS = 0.1
_HURRIED_MID_STEP_SECONDS = 1 / 45
_MOST_LAG_SECONDS = 0.1  # play that falls behind its pace does not race to catch up
_ENDLESS = 2**50
_LONGEST_SLICE_SECONDS = 1.5  # more than this went on compiling, or on a sleeping computer


@dataclass(frozen=True, eq=False)
class Frame:
    scene: Scene
    snapshot: Snapshot
    begin: int  # the ticks that the timeline spans
    end: int
    playing: bool
    verdict: str  # set in the frames after play has reached the experiment's end


class Captured(NamedTuple):
    """A scene with the recording of its run."""

    scene: Scene
    effort: Effort


def with_recording(scene: Scene, recording: Recording) -> Scene:
    return replace(scene, recording=recording, steps=0, preparation=None)


class Runner:
    def __init__(self, name: str, compiled: threading.Event) -> None:
        self.frame: Frame | None = None
        self.notices: deque[Notice] = deque()
        self.journal: deque[Entry] = deque()
        self.activity = Activity()  # in all scenes so far
        self.compiled = compiled
        self._commands: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._sent = self._received = self._settled = 0
        self._thread = threading.Thread(target=self._serve, name=f"{name} runner", daemon=True)
        # From here down, the worker's own.
        self._scene: Scene | None = None
        self._timeline: Timeline
        self._jobs: deque[Iterator[int]] = deque()
        self._play: Iterator[int] | None = None
        self._playing = self._stale = False
        self._steps_left: int | None = None  # of "run N steps"
        self._grain = ""
        self._speed = 1.0
        self._due = 0.0
        self._verdict = ""
        self._cause = Cause.USER
        self._worked_at = 0.0
        self._published = 0.0
        self._publish_costs = deque([0.0], maxlen=2)
        self._thread.start()

    @property
    def idle(self) -> bool:
        """Whether every command so far is carried out and on show, and nothing is playing."""
        return self._settled == self._sent

    def load(
        self, scene: Scene, shown: Scene | None, layout: dict[str, Any], purpose: object
    ) -> None:
        """The journal gets the run that this replaces, with the `layout` of the `shown` scene."""
        self._send(lambda: self._load(scene, shown, layout, purpose), needs_scene=False)

    def restore(self, shown: Scene, run: Scene, layout: dict[str, Any], purpose: object) -> None:
        """Like loading `run`, but within the `shown` scene, whose pace and panels stay."""

        def restore() -> None:
            if self._scene is shown:
                self._replace_timeline(run.timeline(), shown, shown, layout, purpose)

        self._send(restore)

    def apply(self, event: Event) -> None:
        self._send(lambda: self._timeline.apply(event))

    def replace_with(self, event: Event) -> None:
        """Apply an event that puts something else in the place of what the user may have drawn."""

        def apply() -> None:
            with self._caused_by(Cause.REPLACEMENT):
                self._timeline.apply(event)

        self._send(apply)

    def revise(self, event: Event) -> None:
        """Apply an experiment's own Undo or Redo. That is done at the end of the timeline, where
        every edit has been made and no recorded future is dropped."""

        def apply() -> None:
            with self._caused_by(Cause.UNDO):
                self._timeline.apply(event)

        def seek_and_apply() -> Iterator[int]:
            yield from self._timeline.seeking(self._timeline.end)
            apply()

        def revise() -> None:
            if self._timeline.experiment.tick == self._timeline.end:
                apply()
            else:
                self._enqueue(seek_and_apply())

        self._send(revise)

    def play(self) -> None:
        self._send(lambda: None if self._playing else self._start(None))

    def reset(self, seed: int | None = None) -> None:
        self._interrupt(lambda: self._timeline.reset(seed))

    def pause(self) -> None:
        self._interrupt(lambda: None)

    def toggle(self) -> None:
        self._send(lambda: self._halt() if self._playing or self._jobs else self._start(None))

    def run_steps(self, steps: int) -> None:
        self._interrupt(lambda: self._start(steps))

    def step(self, steps: int = 1) -> None:
        self._send(lambda: self._enqueue(self._timeline.stepping(self._grain, steps)))

    def step_after(self, event: Event, grain: str) -> None:
        """Once any steps under way are done, carry out `event` and make one step of `grain`."""

        def job() -> Iterator[int]:
            self._timeline.apply(event)
            yield from self._timeline.stepping(grain, 1)

        self._send(lambda: self._enqueue(job()))

    def back(self) -> None:
        self._send(lambda: self._enqueue(self._timeline.stepping_back(self._grain)))

    def seek(self, tick: int) -> None:
        self._interrupt(lambda: self._enqueue(self._timeline.seeking(tick)))

    def set_pace(self, scene: Scene, grain: str, speed: float) -> None:
        """Ignored if another scene has been loaded meanwhile, which may have other grains."""

        def change() -> None:
            if self._scene is scene:
                self._grain = grain
                self._speed = speed
                self._play = None
                self._due = min(self._due, time.perf_counter() + 1 / speed)

        self._send(change)

    def capture(self, shown: Scene, layout: dict[str, Any]) -> "Future[Captured]":
        """The run once earlier commands are done. `layout` is for the `shown` scene."""

        def record(timeline: Timeline) -> Captured:
            return Captured(self._recorded(shown, layout) or shown, timeline.effort)

        return self.ask(record)

    def report(
        self, shown: Scene | None, layout: dict[str, Any], then: Callable[[Scene | None], object]
    ) -> None:
        """Like `capture`, but through the journal, and so in order with the changes."""

        def record() -> None:
            run = None
            try:
                run = self._recorded(shown, layout)
            finally:
                self.journal.append(Reached(self.activity, run, then))

        self._send(record, needs_scene=False, redraws=False)

    def wait(self) -> None:
        """Block until the worker has taken every command so far."""
        taken = threading.Event()
        self._send(taken.set, needs_scene=False, redraws=False)
        taken.wait()

    def ask(self, question: Callable[[Timeline], _Answer]) -> "Future[_Answer]":
        future = Future[_Answer]()

        def answer() -> None:
            try:
                future.set_result(question(self._timeline))
            except Exception as error:
                future.set_exception(error)

        self._send(answer, needs_scene=False)
        return future

    def perform(
        self, job: Callable[[Timeline], Iterator[int]], plays: bool, steps: int | None
    ) -> None:
        """Once any steps under way are done, do a lesson's `job`; then, if it `plays`, run
        `steps` or play."""

        def whole() -> Iterator[int]:
            slices = job(self._timeline)
            while True:
                with self._caused_by(Cause.LESSON):  # the user may act between two slices
                    done = next(slices, None)
                if done is None:
                    break
                yield done
            if plays:
                self._start(steps)

        self._send(lambda: self._enqueue(whole()))

    def close(self) -> None:
        self._commands.put(None)
        self._thread.join()

    def _send(
        self, command: Callable[[], object], needs_scene: bool = True, redraws: bool = True
    ) -> None:
        def carry_out() -> None:
            self._stale |= redraws
            if self._scene or not needs_scene:
                command()

        self._sent += 1
        self._commands.put(carry_out)

    def _interrupt(self, command: Callable[[], object]) -> None:
        def halt_first() -> None:
            self._halt()
            command()

        self._send(halt_first)

    def _load(
        self, scene: Scene, shown: Scene | None, layout: dict[str, Any], purpose: object
    ) -> None:
        timeline = scene.timeline()  # if this fails, the present work stays
        self._replace_timeline(timeline, scene, shown, layout, purpose)
        self._grain = scene.grain
        self._speed = scene.speed

    def _replace_timeline(
        self,
        timeline: Timeline,
        scene: Scene,
        shown: Scene | None,
        layout: dict[str, Any],
        purpose: object,
    ) -> None:
        left = self._recorded(shown, layout)
        self._halt()
        self._scene = scene
        self._timeline = timeline
        timeline.on_change = self._note_change
        self.journal.append(Loaded(self.activity, scene, left, purpose))

    def _recorded(self, shown: Scene | None, layout: dict[str, Any]) -> Scene | None:
        if self._scene is None:
            return None
        scene = replace(self._scene, **layout) if self._scene is shown else self._scene
        return with_recording(scene, self._timeline.recording())

    def _note_change(self, change: Change) -> None:
        assert self._scene
        now = time.perf_counter()
        self.journal.append(Changed(self.activity, change, self._cause, self._scene, now))

    @contextmanager
    def _caused_by(self, cause: Cause) -> Iterator[None]:
        self._cause = cause
        try:
            yield
        finally:
            self._cause = Cause.USER

    def _halt(self) -> None:
        self._playing = False
        self._play = None
        self._jobs.clear()

    def _start(self, steps: int | None) -> None:
        self._playing = True
        self._steps_left = steps
        self._due = time.perf_counter()
        self._verdict = ""
        self._worked_at = time.perf_counter()

    def _enqueue(self, job: Iterator[int]) -> None:
        self._playing = False
        self._play = None
        self._jobs.append(job)

    def _serve(self) -> None:
        while True:
            try:
                command = self._commands.get(timeout=self._patience())
            except queue.Empty:
                self._guarded(self._work, halts=True)
            else:
                if command is None:
                    return
                self._guarded(command)
                self._received += 1
            resting = not (self._playing or self._jobs) and self._commands.empty()
            if self._stale and (resting or self._until_publishing() <= 0):
                self._guarded(self._publish, halts=True)
            while self._scene and self._timeline.notes:
                self.notices.append(Notice(self._timeline.notes.popleft(), lasting=True))
            if resting:
                self._settled = self._received

    def _patience(self) -> float | None:
        """How long to wait for a command before doing the next slice of work."""
        if not (self._playing or self._jobs):
            return None
        if not self.compiled.is_set():
            return 0.02
        wait = 0.0 if self._jobs or self._play else max(0.0, self._due - time.perf_counter())
        return min(wait, max(0.0, self._until_publishing())) if self._stale else wait

    def _guarded(self, work: Callable[[], object], halts: bool = False) -> None:
        """Play goes on after a refused command, but not after work that would be refused again."""
        try:
            work()
        except InputError as error:
            if halts or isinstance(error, DivergedError):
                self._halt()
            self.notices.append(Notice(str(error), is_error=True))
        except Exception as error:
            logging.getLogger(__name__).exception("The experiment failed")
            self._halt()
            text = f"Paused by an unexpected error ({error!r}). Your work is kept."
            self.notices.append(Notice(text, is_error=True))

    def _work(self) -> None:
        if not self.compiled.is_set():
            return
        self._timeline.slice_seconds = _FLAT_OUT_SECONDS if self._flat_out else SLICE_SECONDS
        end = self._timeline.end
        began = time.perf_counter()
        steps = None
        if self._jobs:
            self._stale = True
            if (steps := next(self._jobs[0], None)) is None:
                self._jobs.popleft()
        elif self._play or began >= self._due:
            self._stale = True
            steps = self._play_on()
        if self._timeline.end > end:
            self._note_activity(steps or 0, began)

    def _note_activity(self, steps: int, began: float) -> None:
        now = time.perf_counter()
        computing = min(now - began, _LONGEST_SLICE_SECONDS)
        learning = 0.0
        if self.frame and is_learning(self.frame.snapshot):
            learning = computing
            # The waits of paced play count too, unless it is slow enough to follow single updates.
            whole_rounds = self._grain == self._timeline.experiment.grains[-1]
            if self._playing and (whole_rounds or self._speed > WATCHABLE_SPEED):
                learning = min(now - self._worked_at, _LONGEST_SLICE_SECONDS)
        self._worked_at = now
        self.activity = self.activity.plus(Activity(steps, computing, learning))

    def _play_on(self) -> int | None:
        """Returns the steps that this slice has completed."""
        experiment = self._timeline.experiment
        counted = self._steps_left is not None
        if self._play is None:
            steps = min(self._steps_due(), self._steps_left or _ENDLESS)
            self._play = self._timeline.stepping(self._grain, steps, until_finished=not counted)
        to_finish = experiment.ticks_to_finish()
        finish = None if to_finish is None else experiment.tick + to_finish
        done = next(self._play, None)
        if done is None:
            self._play = None
        elif self._steps_left is not None:
            self._steps_left -= done
            if self._steps_left <= 0:
                self._halt()
        elif self._timeline.experiment.tick == finish:
            self._halt()
            self._verdict = self._timeline.experiment.verdict()
        return done

    @property
    def _flat_out(self) -> bool:
        return self._playing and math.isinf(self._speed)

    def _steps_due(self) -> int:
        if math.isinf(self._speed):
            return _ENDLESS
        now = time.perf_counter()
        self._due = max(self._due, now - _MOST_LAG_SECONDS)
        steps = 1 + int((now - self._due + _FRAME_SECONDS / 2) * self._speed)
        self._due += steps / self._speed
        return steps

    def _until_publishing(self) -> float:
        """Often enough for the display, but never for more than a quarter of the worker's time."""
        mid_step = (
            self._scene
            and (self._play or self._jobs)
            and self._timeline.ticks_into_step(self._grain)
        )
        hurried = self._playing and self._speed > WATCHABLE_SPEED
        interval = _FRAME_SECONDS
        if mid_step:
            interval = _HURRIED_MID_STEP_SECONDS if hurried else _MID_STEP_SECONDS
        if self._flat_out:
            interval = 0.6 * _FLAT_OUT_SECONDS  # so that a slice on the short side counts too
        rest = max(interval, 3 * min(self._publish_costs))  # a rare dear snapshot does not count
        return self._published + rest - time.perf_counter()

    def _publish(self) -> None:
        self._stale = False
        began = time.perf_counter()
        if self._scene:
            snapshot = self._timeline.experiment.snapshot()
            self.frame = Frame(
                self._scene,
                snapshot,
                self._timeline.begin,
                self._timeline.end,
                self._playing,
                self._verdict,
            )
        self._published = time.perf_counter()
        self._publish_costs.append(min(self._published - began, 0.1))
