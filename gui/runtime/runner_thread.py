"""A runner's thread: it takes commands, computes between them, and publishes frames."""

import logging
import queue
import threading
import time
from collections import deque
from collections.abc import Callable

from gui.runtime.frame import Frame
from gui.runtime.frame_scheduler import COMPILER_WAIT_SECONDS, WorkScheduler
from gui.runtime.live_run import LiveRun
from gui.runtime.playback import Playback
from gui.widgets.notice_bar import Notice
from simulator.errors import DivergedError, InputError

Command = Callable[[], object]


class Worker:
    """`playback` and `run` are the thread's own, so only commands may touch them."""

    def __init__(self, name: str, compiled: threading.Event) -> None:
        self.frame: Frame | None = None
        self.notices: deque[Notice] = deque()
        self._scheduler = WorkScheduler()
        self.playback = Playback(self._scheduler)
        self.run = LiveRun(self.playback)
        self._compiled = compiled
        self._commands: queue.SimpleQueue[Command | None] = queue.SimpleQueue()
        self._sent = 0  # commands
        self._received = 0
        self._settled = 0
        self._stale = False  # whether `frame` is behind the run
        self._thread = threading.Thread(target=self._serve, name=f"{name} runner", daemon=True)
        self._thread.start()

    @property
    def idle(self) -> bool:
        return self._settled == self._sent

    def send(self, command: Command, needs_scene: bool = True, redraws: bool = True) -> None:
        """Queue `command` for the thread. If it `needs_scene` and there is none, it is dropped."""

        def carry_out() -> None:
            self._stale |= redraws
            if self.run.scene or not needs_scene:
                command()

        self._sent += 1
        self._commands.put(carry_out)

    def close(self) -> None:
        self._commands.put(None)
        self._thread.join()

    def _serve(self) -> None:
        while True:
            try:
                command = self._commands.get(timeout=self._seconds_to_wait())
            except queue.Empty:
                self._guarded(self._work, halts=True)
            else:
                if command is None:
                    return
                self._guarded(command)
                self._received += 1
            resting = not self.playback.active and self._commands.empty()
            if self._stale and (resting or self._seconds_until_publishing() == 0):
                self._guarded(self._publish, halts=True)
            while self.run.scene and self.run.timeline.notes:
                self.notices.append(Notice(self.run.timeline.notes.popleft(), lasting=True))
            if resting:
                self._settled = self._received

    def _seconds_to_wait(self) -> float | None:
        """How long to wait for a command before the next slice of work; None is for ever."""
        if not self.playback.active:
            return None
        if not self._compiled.is_set():
            return COMPILER_WAIT_SECONDS
        seconds = self.playback.seconds_until_work()
        return min(seconds, self._seconds_until_publishing()) if self._stale else seconds

    def _seconds_until_publishing(self) -> float:
        playback = self.playback
        return self._scheduler.seconds_until_publishing(playback.playing, playback.mid_step)

    def _guarded(self, work: Command, halts: bool = False) -> None:
        """Play goes on after a refused command, but not after work that would be refused again."""
        try:
            work()
        except InputError as error:
            if halts or isinstance(error, DivergedError):
                self.playback.halt()
            self.notices.append(Notice(str(error), is_error=True))
        except Exception as error:
            logging.getLogger(__name__).exception("The experiment failed")
            self.playback.halt()
            text = f"Paused by an unexpected error ({error!r}). Your work is kept."
            self.notices.append(Notice(text, is_error=True))

    def _work(self) -> None:
        if self._compiled.is_set() and self.playback.seconds_until_work() == 0:
            self._stale = True
            self.playback.work(self.frame is not None and self.frame.snapshot.is_learning())

    def _publish(self) -> None:
        self._stale = False
        began = time.perf_counter()
        self.frame = self.run.frame()
        self._scheduler.note_published(began)
