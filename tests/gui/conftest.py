import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLabel, QLineEdit, QMessageBox

from gui.preferences import Preferences
from gui.runtime.qt_error_shield import shield_overrides
from gui.window.main_window import MainWindow
from simulator.runs.opening import find_scene
from simulator.runs.saving import read_saved
from simulator.runs.scenes import TABS
from tests.gui.two_screens import two_screens  # noqa: F401 (a fixture)


class User:
    """Drives a window with clicks and keys, waiting each time for it to catch up."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.transport = qtbot, window, window.transport

    @property
    def tab(self):
        return self.window.tab

    @property
    def snapshot(self):
        return self.tab.snapshot

    @property
    def notice(self):
        return self.window.notices.text.text() if self.window.notices.isVisible() else ""

    @property
    def listed(self):
        """The titles below the tab's prepared scenes."""
        choice = self.tab.sidebar.choice
        return [choice.itemText(k) for k in range(len(self.tab.sidebar.scenes), choice.count())]

    @property
    def formula(self):
        return "\n".join(
            "".join(piece.source for piece in line) for line in self.tab.view.lines.lines
        )

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=180_000)  # may include compiling

    def settle(self):
        self.wait_until(lambda: self.window.settled)
        QApplication.processEvents()  # layouts

    def press(self, key, modifier=Qt.NoModifier, settle=True):
        self.qtbot.keyClick(QApplication.focusWidget() or self.window, key, modifier)
        if settle:
            self.settle()

    def click(self, widget, point=None, settle=True):
        self.qtbot.mouseClick(widget, Qt.LeftButton, pos=point or widget.rect().center())
        if settle:
            self.settle()

    def drag(self, widget, start, end, modifier=Qt.NoModifier):
        self.qtbot.mousePress(widget, Qt.LeftButton, modifier, start)
        for point in ((start + end) / 2, end):
            self.qtbot.mouseMove(widget, point)
            self.qtbot.wait(15)  # pyqtgraph drops moves that come faster than 100 a second
        self.qtbot.mouseRelease(widget, Qt.LeftButton, modifier, end)
        self.settle()

    def enter(self, box, text, settle=True):
        box.setFocus()
        box.selectAll()
        self.qtbot.keyClicks(box, text)
        self.press(Qt.Key_Return, settle=settle)

    def choose(self, choice, text):
        choice.showPopup()
        view = choice.view()
        index = choice.model().index(choice.findText(text), 0)
        assert index.isValid()
        view.setCurrentIndex(index)
        self.qtbot.keyClick(view, Qt.Key_Return)
        self.focus()
        self.settle()

    def focus(self):
        self.window.activateWindow()
        self.wait_until(self.window.isActiveWindow)

    def dialog(self, kind=QDialog):
        def found():
            return [d for d in self.window.findChildren(kind) if d.isVisible()]

        self.wait_until(found)
        return found()[-1]

    def name_file(self, path):
        name = self.dialog(QFileDialog).findChild(QLineEdit, "fileNameEdit")
        name.setText(str(path))
        self.qtbot.keyClick(name, Qt.Key_Return)
        self._resume()

    def pick_file(self, key, path):
        self.press(key, Qt.ControlModifier)
        self.name_file(path)

    def confirm(self):
        self.click(self.dialog().confirm)
        self._resume()

    def undo(self):
        self.press(Qt.Key_Z, Qt.ControlModifier)

    def redo(self):
        self.press(Qt.Key_Z, Qt.ControlModifier | Qt.ShiftModifier)

    def paste(self, cells):
        QApplication.clipboard().setText(cells)
        self.press(Qt.Key_V, Qt.ControlModifier)
        self.confirm()

    def autosave(self):
        """Let the timer fire, and return the scenes that a crash would now leave."""
        self.window.autosaver.timer.timeout.emit()
        self.settle()
        return [read_saved(path) for path in self.window.preferences.home.glob("recovery/*/*.bms")]

    def answer(self, text):
        self.click(
            next(b for b in self.dialog(QMessageBox).buttons() if b.text() == text), settle=False
        )
        self.qtbot.wait(20)
        self._resume()

    def _resume(self):
        if self.window.isVisible():
            self.settle()
        if self.window.isVisible() and not QApplication.activeModalWidget():
            self.focus()

    def unit(self, index):
        return QPoint(*self.tab.view.graph.points()[index].round().astype(int).tolist())

    def edge(self, first, second):
        return (self.unit(first) * 3 + self.unit(second) * 2) / 5

    def point_at(self, widget, point):
        for spot in (point + QPoint(1, 0), point):
            self.qtbot.wait(15)
            QTest.mouseMove(self.window.windowHandle(), widget.mapTo(self.window, spot))

    def hover(self, widget, point):
        self.point_at(widget, point)
        self.wait_until(
            lambda: (label := self.window.findChild(QLabel, "hover")) and label.isVisible()
        )
        return self.window.findChild(QLabel, "hover")


@pytest.fixture
def any_training_counts(monkeypatch):
    """So that a few steps stand for the seconds of learning that make a run worth keeping."""
    monkeypatch.setattr("gui.documents.document.TRAINED_SECONDS", 1e-9)


@pytest.fixture
def open_scene(qtbot):
    shield_overrides()  # or an error in an event handler would crash the test run
    threads, windows = set(threading.enumerate()), []

    def open_scene(name, theme="light", size=(1280, 720), home=None, **changes):
        windows.append(
            MainWindow(TABS, find_scene(str(name)).varied(changes), theme, size, Preferences(home))
        )
        user = User(qtbot, windows[-1])
        user.window.show()
        user.focus()
        user.settle()
        return user

    yield open_scene
    for window in windows:
        window.close()
        window.deleteLater()
    assert set(threading.enumerate()) <= threads
