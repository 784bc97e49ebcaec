"""Runs one experiment in a worker thread.

The window puts commands on a queue and polls `frame`, so neither side ever waits for the other,
and nothing of Qt's is touched from the worker.
"""

import logging
import math
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from simulator.errors import DivergedError, InputError
from simulator.experiments.base import Event, Snapshot
from simulator.experiments.scenes import Scene
from simulator.experiments.timeline import SLICE_SECONDS, Effort, Timeline

_Answer = TypeVar("_Answer")
WATCHABLE_SPEED = 10  # steps a second at which the eye can still follow single steps
_FRAME_SECONDS = 1 / 160  # so that the window never looks in vain, even after a dear slice
# Flat out, a slice lasts a frame: the worker then stays in one kernel call while the window draws,
# and drawing any more often would only slow it down.
_FLAT_OUT_SECONDS = 1 / 38
# A step that takes longer than this is shown while under way: when watched, and in fast play.
_MID_STEP_SECONDS, _HURRIED_MID_STEP_SECONDS = 0.1, 1 / 45
_MOST_LAG_SECONDS = 0.1  # play that falls behind its pace does not race to catch up
_ENDLESS = 2**50


@dataclass(frozen=True, eq=False)
class Frame:
    scene: Scene
    snapshot: Snapshot
    end: int
    playing: bool
    effort: Effort
    verdict: str  # set in the frames after play has reached the experiment's end


class Captured(NamedTuple):
    """A scene with the recording of its run."""

    scene: Scene
    effort: Effort


class Notice(NamedTuple):
    text: str
    is_error: bool = False


class Runner:
    def __init__(self, name: str, compiled: threading.Event) -> None:
        self.frame: Frame | None = None
        self.notices: deque[Notice] = deque()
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
        self._grain, self._speed, self._due = "", 1.0, 0.0
        self._verdict = ""
        self._published, self._publish_costs = 0.0, deque([0.0], maxlen=2)
        self._thread.start()

    @property
    def idle(self) -> bool:
        """Whether every command so far is carried out and on show, and nothing is playing."""
        return self._settled == self._sent

    def load(self, scene: Scene) -> None:
        self._send(lambda: self._load(scene), needs_scene=False)

    def apply(self, event: Event) -> None:
        self._send(lambda: self._timeline.apply(event))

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

        def job(timeline: Timeline) -> Iterator[int]:
            timeline.apply(event)
            yield from timeline.stepping(grain, 1)

        self.perform(job, plays=False, steps=None)

    def back(self) -> None:
        self._send(lambda: self._enqueue(self._timeline.stepping_back(self._grain)))

    def seek(self, tick: int) -> None:
        self._interrupt(lambda: self._enqueue(self._timeline.seeking(tick)))

    def set_pace(self, scene: Scene, grain: str, speed: float) -> None:
        """Ignored if another scene has been loaded meanwhile, which may have other grains."""

        def change() -> None:
            if self._scene is scene:
                self._grain, self._speed, self._play = grain, speed, None
                self._due = min(self._due, time.perf_counter() + 1 / speed)

        self._send(change)

    def capture(self, shown: Scene, layout: dict[str, Any]) -> "Future[Captured]":
        """The run once earlier commands are done. `layout` is for the `shown` scene."""

        def record(timeline: Timeline) -> Captured:
            scene = replace(shown, **layout) if self._scene is shown else self._scene or shown
            recorded = replace(scene, recording=timeline.recording(), steps=0, preparation=None)
            return Captured(recorded, timeline.effort)

        return self.ask(record)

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
        """Once any steps under way are done, do `job`; then, if it `plays`, run `steps` or play."""

        def whole() -> Iterator[int]:
            yield from job(self._timeline)
            if plays:
                self._start(steps)

        self._send(lambda: self._enqueue(whole()))

    def close(self) -> None:
        self._commands.put(None)
        self._thread.join()

    def _send(self, command: Callable[[], object], needs_scene: bool = True) -> None:
        self._sent += 1
        self._commands.put(lambda: command() if self._scene or not needs_scene else None)

    def _interrupt(self, command: Callable[[], object]) -> None:
        def halt_first() -> None:
            self._halt()
            command()

        self._send(halt_first)

    def _load(self, scene: Scene) -> None:
        timeline = scene.timeline()  # if this fails, the present work stays
        self._halt()
        self._scene, self._timeline = scene, timeline
        self._grain, self._speed = scene.grain, scene.speed

    def _halt(self) -> None:
        self._playing, self._play = False, None
        self._jobs.clear()

    def _start(self, steps: int | None) -> None:
        self._playing, self._steps_left, self._due = True, steps, time.perf_counter()
        self._verdict = ""

    def _enqueue(self, job: Iterator[int]) -> None:
        self._playing, self._play = False, None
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
                self._received, self._stale = self._received + 1, True
            resting = not (self._playing or self._jobs) and self._commands.empty()
            if self._stale and (resting or self._until_publishing() <= 0):
                self._guarded(self._publish, halts=True)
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
        if self._jobs:
            self._stale = True
            if next(self._jobs[0], None) is None:
                self._jobs.popleft()
        elif self._play or time.perf_counter() >= self._due:
            self._stale = True
            self._play_on()

    def _play_on(self) -> None:
        experiment, counted = self._timeline.experiment, self._steps_left is not None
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
        self._stale, began = False, time.perf_counter()
        if self._scene:
            snapshot = self._timeline.experiment.snapshot()
            self.frame = Frame(
                self._scene,
                snapshot,
                self._timeline.end,
                self._playing,
                self._timeline.effort,
                self._verdict,
            )
        self._published = time.perf_counter()
        self._publish_costs.append(min(self._published - began, 0.1))
