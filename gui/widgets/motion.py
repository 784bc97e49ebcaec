"""The clock of a step that is acted out. It only tells drawings how far along they are."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Literal

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from gui import theme

Beat = Literal["locks", "settle", "travel", "slide", "draw", "flip", "meet", "drop", "grow"]
_LENGTHS: dict[Beat, float] = {  # in their order, and relative to one another
    "locks": 2.0,  # close or open
    "settle": 0.8,  # neurons that are not being watched take their new states
    "travel": 4.0,  # the inputs run along the edges and add up
    "slide": 1.4,  # the point goes along the sigmoid to z
    "draw": 1.8,  # the random number falls
    "flip": 1.2,
    "meet": 3.0,  # two neurons' states meet on their edge
    "drop": 3.5,  # products fall into their tally
    "grow": 3.0,  # the weights change
}
_FRAME_MILLISECONDS = 16
_LEAST_READING_SECONDS = 0.4


def eased(share: float) -> float:
    """From 0 to 1, setting off and arriving gently."""
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)


class Motion(QObject):
    """At rest, and in a still, every beat is over. Its timer runs only during a step."""

    moved = Signal()
    _still = False
    _live = False

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.clock: Callable[[], float] = time.perf_counter
        self.seconds = 0.0
        self.spans: dict[Beat, tuple[float, float]] = {}  # as shares of `seconds`
        self._began = 0.0
        self._progress = 1.0
        self._earlier = 1.0  # the progress a frame ago
        self._timer = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.advance)

    @property
    def running(self) -> bool:
        return self._timer.isActive() and (self._live or not (self._still or theme.look.printing))

    @property
    def readable(self) -> bool:
        """Whether there is time to read numbers that move."""
        return self.seconds >= _LEAST_READING_SECONDS

    @classmethod
    @contextmanager
    def still(cls, wanted: bool = True) -> Iterator[None]:
        """Whatever is painted meanwhile, as for a page or a film, shows the step's end."""
        before = cls._still
        cls._still = before or wanted
        try:
            yield
        finally:
            cls._still = before

    @classmethod
    @contextmanager
    def live(cls) -> Iterator[None]:
        """Whatever is painted meanwhile moves, even off the screen: for a zoom, which is shown."""
        before = cls._live
        cls._live = True
        try:
            yield
        finally:
            cls._live = before

    def start(self, beats: Collection[Beat], seconds: float) -> None:
        total = sum(_LENGTHS[beat] for beat in beats)
        self.spans = {}
        done = 0.0
        for beat in filter(beats.__contains__, _LENGTHS):
            self.spans[beat] = done / total, (done + _LENGTHS[beat]) / total
            done += _LENGTHS[beat]
        self.seconds = seconds
        self._began = self.clock()
        self._progress = 0.0
        self._timer.start()

    def stop(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self.moved.emit()

    def advance(self) -> None:
        """The clock is read once a frame, so that all drawings agree."""
        self._earlier = self._progress
        self._progress = (self.clock() - self._began) / self.seconds
        if self._progress >= 1 or not theme.look.motion:
            self.stop()
        else:
            self.moved.emit()

    def moves(self, *beats: Beat) -> bool:
        """Whether any of `beats` has got further in the latest frame, or the step is over."""
        spans = (self.spans[beat] for beat in beats if beat in self.spans)
        under_way = any(start < self._progress and self._earlier < end for start, end in spans)
        return under_way or not self.running

    def share(self, beat: Beat) -> float:
        """How much of `beat` is done: 0 before it, and 1 after it or if this step has none."""
        if not self.running or beat not in self.spans:
            return 1.0
        start, end = self.spans[beat]
        return min(max((self._progress - start) / (end - start), 0.0), 1.0)
