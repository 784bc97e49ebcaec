"""The lecturer's own zoom, on any part of the stage or the panels."""

import time

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QTransform

from gui import theme
from gui.tabs.tab import ExperimentTab
from gui.teaching.pen.surfaces import Surface
from gui.teaching.stage.magnifier import Lens, Magnifier, window_on

_BY_CLICK = 2.5  # magnifications
_MOST = 8.0
_LEAST_DRAG = 12  # pixels
_SHARE_OF_TIME = 0.5  # the most that following a run may take, so that the pen stays smooth


class Zoom:
    def __init__(self) -> None:
        self.magnifier = Magnifier(None, self._paint)
        self.choosing = False  # the part has yet to be picked
        self._surface: Surface | None = None
        self._subject = QRectF()  # as shares of the surface, which may change its size
        self._most = _MOST
        self._drawn: object = None
        self._frame_drawn: object = None
        self._due = 0.0

    @property
    def on(self) -> bool:
        return self.choosing or self._surface is not None

    def zoom_in(self, surface: Surface, box: QRectF) -> None:
        if not self.choosing:
            return
        self.choosing = False
        self._surface = surface
        self._most = _BY_CLICK if max(box.width(), box.height()) < _LEAST_DRAG else _MOST
        self._subject = _onto(QRectF(surface.room())).inverted()[0].mapRect(box)

    def end(self) -> None:
        self.choosing = False
        self._surface = None
        self._drawn = None
        self.magnifier.hide()

    def follow(self, tab: ExperimentTab) -> None:
        """Draw it again if the picture beneath may have changed."""
        if (surface := self._surface) is None:
            return
        room = surface.room()
        window = self._window_in(QRectF(room))
        drawn = surface.appearance(), surface.lens(), room, window, theme.look.key
        frame = tab.shown, tab.settled
        acted_out = not (tab.settled or tab.playing)
        has_moved = (frame != self._frame_drawn or acted_out) and surface.shows_run_in(window)
        began = time.perf_counter()
        if drawn != self._drawn or (has_moved and (tab.settled or began >= self._due)):
            self._drawn = drawn
            self._frame_drawn = frame
            self.magnifier.magnify(window, room)
            self._due = began + (time.perf_counter() - began) / _SHARE_OF_TIME

    def _window_in(self, room: QRectF) -> QRectF:
        subject = _onto(room).mapRect(self._subject)
        return window_on(subject, room, self._most, filled=1)

    def _paint(self, painter: QPainter) -> None:
        if self._surface:
            self._surface.paint(painter)


def _onto(room: QRectF) -> QTransform:
    """From shares of `room`."""
    return Lens(QRectF(0, 0, 1, 1), room).transform
