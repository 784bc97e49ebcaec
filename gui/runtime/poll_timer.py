"""Calls the window's `poll` for every frame while anything is going on, and seldom otherwise."""

import time
from collections.abc import Callable

from PySide6.QtCore import QAbstractEventDispatcher, QObject, Qt, QTimer

from gui.runtime.frame_scheduler import (
    POLL_MILLISECONDS,
    RESTING_POLL_MILLISECONDS,
    RESTS_AFTER_SECONDS,
    SECOND_LOOK_MILLISECONDS,
)


class PollTimer(QObject):
    """At rest it also polls after each event, so the first click or key is answered at once.
    After a poll that `missed` its frame it looks once more, rather than drop the frame. If `wait`
    gives seconds, the next poll comes after those, and not on the beat."""

    def __init__(
        self,
        parent: QObject,
        poll: Callable[[], None],
        quiet: Callable[[], bool],
        missed: Callable[[], bool],
        wait: Callable[[], float | None] = lambda: None,
    ) -> None:
        super().__init__(parent)
        self._poll = poll
        self._quiet = quiet
        self._missed = missed
        self._wait = wait
        self._second_look = QTimer(self, timerType=Qt.TimerType.PreciseTimer, singleShot=True)
        self._second_look.timeout.connect(poll)
        self.resting = False
        self._last_busy = time.perf_counter()
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start(POLL_MILLISECONDS)

    def _beat(self) -> None:
        if not self._quiet():
            self._last_busy = time.perf_counter()
        self._rest(time.perf_counter() - self._last_busy > RESTS_AFTER_SECONDS)
        seconds = self._wait()
        if seconds is not None:
            self._timer.start(max(1, round(1000 * seconds)))
        elif not self.resting and self._timer.interval() != POLL_MILLISECONDS:
            self._timer.start(POLL_MILLISECONDS)
        if seconds:
            return
        self._poll()
        if self._missed():
            self._second_look.start(SECOND_LOOK_MILLISECONDS)

    def _rest(self, resting: bool) -> None:
        if resting != self.resting:
            self.resting = resting
            about_to_block = QAbstractEventDispatcher.instance().aboutToBlock
            if resting:
                about_to_block.connect(self._beat)
            else:
                about_to_block.disconnect(self._beat)
            self._timer.start(RESTING_POLL_MILLISECONDS if resting else POLL_MILLISECONDS)

    def stop(self) -> None:
        self._rest(False)
        self._timer.stop()
        self._second_look.stop()
