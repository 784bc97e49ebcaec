"""The computer's screens, and putting a window on one. Tests stand in for this class."""

from typing import NamedTuple

from PySide6.QtCore import QObject, QRect, Qt, Signal
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

_UNFILLED = 0.9  # the most of a screen that a window takes while it is being moved


class Display(NamedTuple):
    """A screen as it was when asked for. Qt deletes a `QScreen` as soon as it is unplugged."""

    name: str
    geometry: QRect


class Screens(QObject):
    changed = Signal()  # one was plugged in, unplugged, moved or resized

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenAdded.connect(self._watch)
        application.screenRemoved.connect(self.changed)
        application.primaryScreenChanged.connect(self.changed)
        for screen in application.screens():
            self._watch(screen)

    def _watch(self, screen: QScreen) -> None:
        screen.geometryChanged.connect(self.changed)
        self.changed.emit()

    def connected(self) -> list[Display]:
        """The primary one first."""
        primary = QGuiApplication.primaryScreen()
        screens = sorted(QGuiApplication.screens(), key=lambda screen: screen is not primary)
        return [Display(screen.name(), screen.geometry()) for screen in screens]

    def distinct(self) -> list[Display]:
        """Without any that repeats another's picture, where notes would not be private."""
        displays: list[Display] = []
        for display in self.connected():
            if not any(display.geometry.intersects(other.geometry) for other in displays):
                displays.append(display)
        return displays

    def put(self, window: QWidget, display: Display, state: Qt.WindowState) -> None:
        """Show `window` there, maximised or in full screen."""
        room = display.geometry
        if not (window.isVisible() and room.contains(window.geometry().center())):
            box = QRect(room.topLeft(), window.size().boundedTo(room.size() * _UNFILLED))
            box.moveCenter(room.center())
            self.move(window, box)
        elif window.isFullScreen() and window.height() <= _UNFILLED * room.height():
            # A busy window manager can miss the request, which Qt would not make again.
            window.setWindowState(Qt.WindowState.WindowNoState)
        window.setWindowState(state)
        window.show()

    def move(self, window: QWidget, box: QRect) -> None:
        """To `box` or, if its screen has gone, to the primary one. The window is left hidden,
        since window managers do not let one that fills a screen move."""
        rooms = [display.geometry for display in self.connected()]
        if rooms and not any(room.contains(box.center()) for room in rooms):
            box = QRect(box.topLeft(), box.size().boundedTo(rooms[0].size() * _UNFILLED))
            box.moveCenter(rooms[0].center())
        window.hide()
        window.setWindowState(Qt.WindowState.WindowNoState)
        if screen := QGuiApplication.screenAt(box.center()):
            window.setScreen(screen)
        window.setGeometry(box)
