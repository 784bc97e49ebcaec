"""The window's handle on an experiment that runs in a worker thread.

The window puts commands on a queue and polls `frame`, so neither side ever waits for the other,
and nothing of Qt's is touched from the worker. Whatever replaces or changes the run is noted in
the `journal`, for the owner of the documents.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple, TypeVar

from gui.runtime.frame import Frame
from gui.runtime.playback import SlicedCommand
from gui.runtime.run_changes import ChangeCause, CommandsDone
from gui.runtime.runner_thread import Command, Worker
from gui.runtime.running_time import Activity
from simulator.core.events import Event
from simulator.core.timeline import Timeline, WorkCounts
from simulator.runs.scenes import Scene

_Answer = TypeVar("_Answer")


class Captured(NamedTuple):
    """A scene with the recording of its run."""

    scene: Scene
    effort: WorkCounts


class Runner:
    """Each method is called in the window's thread, and sends a function to run in the worker's."""

    def __init__(self, name: str, compiled: threading.Event) -> None:
        self.compiled = compiled  # steps wait for this
        self._worker = Worker(name, compiled)
        self._send = self._worker.send
        self._playback = self._worker.playback
        self._run = self._worker.run
        self.notices = self._worker.notices
        self.journal = self._run.journal

    @property
    def frame(self) -> Frame | None:
        """The latest frame that the worker has published."""
        return self._worker.frame

    @property
    def activity(self) -> Activity:
        """The running done in all scenes so far."""
        return self._playback.activity

    @property
    def idle(self) -> bool:
        """Whether every command so far is carried out and published, and nothing is playing."""
        return self._worker.idle

    def load(
        self, scene: Scene, shown: Scene | None, layout: dict[str, Any], purpose: object
    ) -> None:
        """The journal gets the run that this replaces, with the `layout` of the `shown` scene."""

        def load() -> None:
            timeline = scene.timeline()  # if this fails, the present work stays
            self._run.replace_timeline(timeline, scene, shown, layout, purpose)
            self._playback.set_pace(scene.grain, scene.speed)

        self._send(load, needs_scene=False)

    def restore(self, shown: Scene, run: Scene, layout: dict[str, Any], purpose: object) -> None:
        """Like loading `run`, but within the `shown` scene, whose pace and panels stay."""

        def restore() -> None:
            if self._run.scene is shown:
                self._run.replace_timeline(run.timeline(), shown, shown, layout, purpose)

        self._send(restore)

    def apply(self, event: Event) -> None:
        self._send(lambda: self._run.timeline.apply(event))

    def replace_with(self, event: Event) -> None:
        """Apply an event that puts something else in the place of what the user may have drawn."""

        def apply() -> None:
            with self._run.caused_by(ChangeCause.REPLACEMENT):
                self._run.timeline.apply(event)

        self._send(apply)

    def revise(self, event: Event) -> None:
        """Apply an experiment's own Undo or Redo. That is done at the end of the timeline, where
        every edit has been made and no recorded future is dropped."""
        run = self._run

        def apply() -> None:
            with run.caused_by(ChangeCause.UNDO):
                run.timeline.apply(event)

        def seek_and_apply() -> SlicedCommand:
            yield from run.timeline.seeking(run.timeline.end)
            apply()

        def revise() -> None:
            if run.timeline.experiment.tick == run.timeline.end:
                apply()
            else:
                self._playback.enqueue(seek_and_apply())

        self._send(revise)

    def play(self) -> None:
        def play() -> None:
            if not self._playback.playing:
                self._playback.start()

        self._send(play)

    def pause(self) -> None:
        self._send(self._playback.halt)

    def put_aside(self) -> None:
        """Pause, and give up memory that only makes rewinding quicker."""
        self.pause()
        self._send(lambda: self._run.timeline.thin_out(), redraws=False)

    def toggle(self) -> None:
        def toggle() -> None:
            if self._playback.active:
                self._playback.halt()
            else:
                self._playback.start()

        self._send(toggle)

    def reset(self, seed: int | None = None) -> None:
        self._interrupt(lambda: self._run.timeline.reset(seed))

    def run_steps(self, steps: int) -> None:
        self._interrupt(lambda: self._playback.start(steps))

    def step(self, steps: int = 1) -> None:
        self._enqueue(lambda timeline: timeline.stepping(self._playback.grain, steps))

    def step_after(self, event: Event, grain: str) -> None:
        """Once any steps under way are done, carry out `event` and make one step of `grain`."""

        def apply_and_step(timeline: Timeline) -> SlicedCommand:
            timeline.apply(event)
            yield from timeline.stepping(grain, 1)

        self._enqueue(apply_and_step)

    def back(self) -> None:
        self._enqueue(lambda timeline: timeline.stepping_back(self._playback.grain))

    def seek(self, tick: int) -> None:
        self._interrupt(lambda: self._playback.enqueue(self._run.timeline.seeking(tick)))

    def set_pace(self, scene: Scene, grain: str, speed: float) -> None:
        """Ignored if another scene has been loaded meanwhile, which may have other grains."""

        def set_pace() -> None:
            if self._run.scene is scene:
                self._playback.set_pace(grain, speed)

        self._send(set_pace)

    def perform(
        self, job: Callable[[Timeline], SlicedCommand], plays: bool, steps: int | None
    ) -> None:
        """Once any steps under way are done, do a lesson's `job`; then, if it `plays`, run
        `steps` or play."""

        def perform(timeline: Timeline) -> SlicedCommand:
            slices = job(timeline)
            while True:
                with self._run.caused_by(ChangeCause.LESSON):  # the user may act between two slices
                    done = next(slices, None)
                if done is None:
                    break
                yield done
            if plays:
                self._playback.start(steps)

        self._enqueue(perform)

    def ask(
        self, question: Callable[[Timeline], _Answer], redraws: bool = True
    ) -> "Future[_Answer]":
        """What `question` makes of the timeline, once earlier commands are done. Unless it
        `redraws`, no new frame follows."""
        future = Future[_Answer]()

        def answer() -> None:
            try:
                future.set_result(question(self._run.timeline))
            except Exception as error:
                future.set_exception(error)

        self._send(answer, needs_scene=False, redraws=redraws)
        return future

    def capture(self, shown: Scene, layout: dict[str, Any]) -> "Future[Captured]":
        """The run once earlier commands are done. `layout` is for the `shown` scene."""

        def record(timeline: Timeline) -> Captured:
            return Captured(self._run.recorded(shown, layout) or shown, timeline.effort)

        return self.ask(record)

    def report(
        self, shown: Scene | None, layout: dict[str, Any], then: Callable[[Scene | None], object]
    ) -> None:
        """Like `capture`, but through the journal, and so in order with the changes."""

        def record() -> None:
            run = None
            try:
                run = self._run.recorded(shown, layout)
            finally:
                self.journal.append(CommandsDone(self.activity, run, then))

        self._send(record, needs_scene=False, redraws=False)

    def wait(self) -> None:
        """Block until the worker has taken every command so far."""
        taken = threading.Event()
        self._send(taken.set, needs_scene=False, redraws=False)
        taken.wait()

    def close(self) -> None:
        self._worker.close()

    def _interrupt(self, command: Command) -> None:
        def halt_first() -> None:
            self._playback.halt()
            command()

        self._send(halt_first)

    def _enqueue(self, command: Callable[[Timeline], SlicedCommand]) -> None:
        self._send(lambda: self._playback.enqueue(command(self._run.timeline)))
