"""A laptop and a projector, which Qt's offscreen platform cannot have for one test alone."""

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from gui.teaching.presenting.screens import Display, Screens

LAPTOP = Display("laptop", QRect(0, 0, 1366, 768))
PROJECTOR = Display("projector", QRect(1366, 0, 1280, 720))


class Room:
    """The screens that every window of the test finds."""

    def __init__(self):
        self.displays = [LAPTOP, PROJECTOR]

    def connect(self, user, *displays):
        """Plug and unplug, until there are just these; the first is the primary one."""
        self.displays = list(displays)
        user.window.presenter.screens.changed.emit()
        user.settle()

    def present(self, user):
        """Press F5, and return the lecturer's screen, which then has the keys."""
        user.press(Qt.Key_F5)
        screen = user.window.second_screen.lecturer_screen
        user.wait_until(screen.isActiveWindow)
        return screen

    def name_under(self, window):
        centre = window.geometry().center()
        return next(each.name for each in self.displays if each.geometry.contains(centre))

    def words_on(self, name):
        """All the text of the widgets that are on show on that screen."""
        windows = [w for w in QApplication.topLevelWidgets() if w.isVisible()]
        return "\n".join(words_in(w) for w in windows if self.name_under(w) == name)


def words_in(window):
    words = []
    for widget in (window, *window.findChildren(QWidget)):
        if widget.isVisible() and widget.window() is window:
            words += [widget.accessibleName(), widget.accessibleDescription(), widget.toolTip()]
            words += [getattr(item, "text", "") for item in getattr(widget, "items", ())]
            words += [widget.property("text"), widget.property("plainText")]
    return "\n".join(text for text in words if isinstance(text, str))


def button(window, text):
    return next(b for b in window.findChildren(QAbstractButton) if b.text() == text)


def _put(screens, window, display, state):
    window.setGeometry(display.geometry)
    window.layout().activate()
    # A window manager would put a window that does not fit on the other screen.
    assert display.geometry.contains(window.geometry())
    window.show()
    window.overrideWindowState(state)  # the platform's own would fill its one small screen


@pytest.fixture
def two_screens(monkeypatch):
    room = Room()
    monkeypatch.setattr(Screens, "connected", lambda screens: room.displays)
    monkeypatch.setattr(Screens, "put", _put)
    monkeypatch.setattr("gui.teaching.presenting.early_answer._REST_SECONDS", 0)
    monkeypatch.setattr("gui.teaching.presenting.presenter._SETTLING_MILLISECONDS", 30)
    return room
