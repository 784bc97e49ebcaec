"""The lecturer's own zoom, on any part of the stage or the panels."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.tabs.tab import ExperimentTab
from gui.teaching.pen.surfaces import Surface
from gui.teaching.stage.magnifier import Magnifier, window_on

_BY_CLICK = 2.5  # magnifications
_MOST = 8.0
_LEAST_DRAG = 12  # pixels


class Zoom:
    def __init__(self) -> None:
        self.magnifier = Magnifier(None, self._paint)
        self.choosing = False  # the part has yet to be picked
        self._surface: Surface | None = None
        self._subject = QRectF()  # as shares of the surface, which may change its size
        self._most = _MOST
        self._drawn: object = None

    @property
    def on(self) -> bool:
        return self.choosing or self._surface is not None

    def zoom_in(self, surface: Surface, box: QRectF) -> None:
        if not self.choosing:
            return
        room = surface.room()
        self.choosing = False
        self._surface = surface
        self._most = _BY_CLICK if max(box.width(), box.height()) < _LEAST_DRAG else _MOST
        box = box.translated(-room.topLeft())
        across, down = room.width(), room.height()
        self._subject = QRectF(
            box.left() / across, box.top() / down, box.width() / across, box.height() / down
        )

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
        drawn = surface.appearance(), surface.lens(), room, theme.look.key, tab.shown, tab.settled
        moving = not (tab.settled or tab.playing)  # as in a step that is acted out
        if drawn == self._drawn and not moving:
            return
        self._drawn = drawn
        shares = self._subject
        across, down = room.width(), room.height()
        subject = QRectF(
            shares.left() * across,
            shares.top() * down,
            shares.width() * across,
            shares.height() * down,
        ).translated(room.topLeft())
        self.magnifier.magnify(window_on(subject, QRectF(room), self._most, filled=1), room)

    def _paint(self, painter: QPainter) -> None:
        if self._surface:
            self._surface.paint(painter)
