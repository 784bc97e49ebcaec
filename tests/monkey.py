"""A seeded user who clicks, types, drags, resizes and closes the window at random."""

import contextlib
import gc
import logging
import random
import re
import sys
import threading
import time
import traceback
from collections import Counter, deque
from unittest import mock

import shiboken6
from PySide6.QtCore import (
    QEvent,
    QEventLoop,
    QObject,
    QPoint,
    QPointF,
    Qt,
    QTimer,
    qInstallMessageHandler,
)
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMainWindow,
    QMessageBox,
    QSlider,
    QWidget,
)

from gui import theme
from gui.preferences import Preferences
from gui.runtime import poll_timer
from gui.widgets.canvas import Canvas
from gui.window.main_window import MainWindow
from simulator.files import download
from simulator.runs.scenes import TABS, bundled_scenes
from tests.draft_oracle import DraftOracle
from tests.work_oracle import WorkOracle

SMALL_LAPTOP = (1090, 560)
ACTIONS_TO_A_FRAME = 5  # in haste
HASTY_PLAY_SECONDS = 0.3
TEXTS = "|0|1|2|3|7|40|999|-1|0.5|1e-9|1e-300|1e9|1e300|100000|nan|inf|<b>x|9,9,9"
PLAIN_KEYS = "Space Space Right Right Left Escape Return Tab Up Down Delete PageDown PageUp"
# These restyle or film the whole window, and would take up most of a run.
DEAR = re.compile("theme|Present|controls|er text|film|Handout")
MOVES = {
    "key": 22,
    "command": 16,
    "control": 14,
    "click": 14,
    "drag": 9,
    "value": 10,
    "point": 4,
    "wheel": 2,
    "rewind": 4,
    "undo": 3,
    "scene": 3,
    "kill": 1,
    "resize": 0.2,
    "close": 0.1,
}
IN_DIALOGS = ("key", "control", "click", "drag", "value", "wheel")
# Each kill reads back every document so far, and a window that never closes gathers ever more.
ONE_WINDOW = {"close": 0, "kill": 0.1}


class _HeldFrames(QObject):
    """Keeps a window from painting until it is told to."""

    is_held = True

    def eventFilter(self, watched, event):  # noqa: N802 (Qt's name)
        return self.is_held and event.type() == QEvent.UpdateRequest

    def paint(self, window):
        window.installEventFilter(self)
        self.is_held = False
        QApplication.sendEvent(window, QEvent(QEvent.UpdateRequest))
        self.is_held = True


class Monkey(logging.Handler):
    """It acts from a timer, so that it goes on inside a menu's own event loop. Its files stay in
    `home`, and it is offered no downloads. `reached` counts the actions made in each state.

    A `hasty` one makes several actions to a frame, and soon pauses any run.
    """

    moves = MOVES

    def __init__(self, seed, home, pause=0.002, closes=True, size=(1280, 720), hasty=False):
        super().__init__(logging.ERROR)
        self.rng, self.home, self._pause = random.Random(seed), home, pause
        self.faults, self.made, self.trail = [], Counter(), deque(maxlen=12)
        self.longest_stall, self._acting = (0.0, ""), False
        self.oracle = WorkOracle()
        self._printed = set()
        self._plan = deque()  # moves that come next, where chance would seldom string them together
        self.drafts = DraftOracle()
        self.reached = Counter()
        self.window = None
        self._size = size
        self._hasty = hasty
        self._frames = _HeldFrames()
        self._last_rest = 0.0  # when the run on show was last seen not to play
        self._moves = self.moves | ({} if closes else ONE_WINDOW)

    def emit(self, record):
        self._note(self.format(record))

    def _note(self, text):
        self.faults.append(f"{text}\nafter {list(self.trail)}")
        if text not in self._printed:  # a fault in a poll would come in every frame
            self._printed.add(text)
            print(self.faults[-1], flush=True)  # at once, in case the run never ends

    def run(self, actions):
        def hook(_kind, error, _trace):
            self._note("".join(traceback.format_exception(error)))

        def overhear(_level, _context, message):
            if message.startswith(("QPainter::begin", "QObject", "QThread")):
                self._note("".join([message, "\n", *traceback.format_stack(limit=6)]))

        usual, distance = qInstallMessageHandler(overhear), QApplication.startDragDistance()
        # Dragged text would wait, in a loop of Qt's own, for a real button to rise.
        QApplication.setStartDragDistance(10**6)
        threads, self._loop = set(threading.enumerate()), QEventLoop()
        logging.getLogger("gui").addHandler(self)
        with mock.patch.object(sys, "excepthook", hook), self._surroundings():
            self._left, self._beat = actions, time.perf_counter()
            QTimer.singleShot(0, self._act)
            self._loop.exec()
            if self.window and self.window.isVisible():
                self._kill(self.window)
            self._discard_window()
        logging.getLogger("gui").removeHandler(self)
        qInstallMessageHandler(usual)
        QApplication.setStartDragDistance(distance)
        for thread in set(threading.enumerate()) - threads:
            self._note(f"leaked {thread}")

    @contextlib.contextmanager
    def _surroundings(self):
        frame = 1000 if self._hasty else poll_timer.POLL_MILLISECONDS
        with (
            mock.patch.dict(download.SOURCES, clear=True),
            mock.patch.object(theme.look, "motion", True),
            self.oracle.watching(),
            self.drafts.watching(),
            mock.patch.object(poll_timer, "POLL_MILLISECONDS", frame),
        ):
            yield

    def _discard_window(self):
        if self.window:
            self.window.close()
            self.window.deleteLater()
            QApplication.sendPostedEvents(self.window, QEvent.DeferredDelete)
            self.window = None
            gc.unfreeze()  # a user's process never holds two windows
            gc.collect()
            gc.freeze()

    def _act(self):
        now, popup = time.perf_counter(), QApplication.activePopupWidget()
        self.longest_stall = max(self.longest_stall, (now - self._beat, str(list(self.trail)[-3:])))
        self._beat = now
        if self._left <= 0 and not (popup or self._acting):
            self._loop.quit()
            return
        QTimer.singleShot(0 if self._hasty else round(1000 * self._pause), self._act)
        if popup:
            self._choose_from(popup)
        elif self._acting and isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            if isinstance(box.parent(), QFileDialog):  # Qt's own question, in a loop of its own
                box.reject()
        elif not self._acting:
            self._acting, self._left = True, self._left - 1
            try:
                self._move()
            finally:
                self._acting = False

    def _move(self):
        if not (self.window and self.window.isVisible()):
            self._discard_window()
            self.oracle.pieces.clear()  # the monkey may have answered "Discard"
            preferences = Preferences(self.home / "state")
            preferences.values.folder = str(self.home)
            self.window = MainWindow(TABS, self._any_scene(), "light", self._size, preferences)
            self.window.show()
        if self._hasty:
            self._hurry()
        top = QApplication.activeModalWidget() or self._any_window()
        if not top.isActiveWindow():
            top.activateWindow()
        move = self.rng.choices(list(self._moves), list(self._moves.values()))[0]
        if self._plan:
            move = self._plan.popleft()
        if isinstance(top, QFileDialog):
            move = "file"
        elif isinstance(top, QDialog) and move not in IN_DIALOGS:
            move = "control" if self.rng.random() < 0.5 else "dismiss"
        self.made[move] += 1
        self.reached.update({state: int(bool(holds)) for state, holds in self._states(top).items()})
        self.trail.append(f"{move} in {self.window.tab.shown and self.window.tab.shown.scene.name}")
        getattr(self, f"_{move}")(top)

    def _hurry(self):
        if self._left % ACTIONS_TO_A_FRAME == 0:
            self.window.poll()
            self._frames.paint(self.window)
        runner = self.window.tab.runner
        now = time.perf_counter()
        if runner.idle:
            self._last_rest = now
        elif now - self._last_rest > HASTY_PLAY_SECONDS:
            self._last_rest = now
            runner.pause()

    def _states(self, top):
        return {"small laptop": self.window.size().toTuple() == SMALL_LAPTOP}

    def _any_window(self):
        windows = [each for each in QApplication.topLevelWindows() if each.isVisible()]
        widgets = (QWidget.find(window.winId()) for window in windows)
        shown = [each for each in widgets if isinstance(each, QDialog | QMainWindow)]
        return self.rng.choice(shown or [self.window])

    def _any_scene(self):
        return self.rng.choice(list(bundled_scenes().values()))

    def _any(self, top, *kinds):
        parts = [top]
        if top is self.window:  # most of its widgets are in the other tabs
            parts = [top.header, top.tab, top.transport]
            parts += [top.author.editor.bar, top.author.editor.pane] if top.author.editing else []
        found = (w for part in parts for kind in kinds for w in part.findChildren(kind))
        shown = filter(QWidget.isVisible, found)
        return self.rng.choice([w for w in shown if w.window() is top.window()] or [top])

    def _press(self, widget):
        if widget.isVisible():
            QTest.mouseClick(widget.window().windowHandle(), Qt.LeftButton, pos=self._spot(widget))

    def _spot(self, widget):
        inside = (self.rng.randrange(max(1, side)) for side in widget.size().toTuple())
        return widget.mapTo(widget.window(), QPoint(*inside))

    def _choose_from(self, popup):
        for _ in range(self.rng.randrange(6)):
            QTest.keyClick(popup.focusWidget() or popup, self.rng.choice([Qt.Key_Down, Qt.Key_Up]))
        closing = self._left <= 0 or self.rng.random() < 0.2
        QTest.keyClick(popup.focusWidget() or popup, Qt.Key_Escape if closing else Qt.Key_Return)

    def _key(self, top):
        name = self.rng.choice(PLAIN_KEYS.split())
        self.trail[-1] += f" {name}"
        QTest.keyClick(top.focusWidget() or top, Qt.Key[f"Key_{name}"])

    def _command(self, top):
        items = [item for item in self.window.menus.all() if item.text() and not item.menu()]
        (item,) = self.rng.choices(items, [0.15 if DEAR.search(i.text()) else 1 for i in items])
        self.trail[-1] += f" {item.text()}"
        if item.isEnabled() and (self._moves["close"] or "Quit" not in item.text()):
            item.trigger()

    def _control(self, top):
        control = self._any(top, QAbstractButton, QComboBox, QSlider)
        if DEAR.search(control.accessibleName()) and self.rng.random() > 0.15:
            control = self._any(top, QAbstractButton)
        self.trail[-1] += f" {control.accessibleName()}"
        self._press(control)

    def _click(self, top):
        click = self.rng.choice([QTest.mouseClick, QTest.mouseClick, QTest.mouseDClick])
        button = self.rng.choice([Qt.LeftButton] * 4 + [Qt.RightButton])
        click(
            top.windowHandle(),
            button,
            pos=self._spot(self.rng.choice([self._any(top, Canvas), top])),
        )

    def _drag(self, top):
        view, window = self._any(top, Canvas), top.windowHandle()
        held = self.rng.choice([Qt.NoModifier, Qt.NoModifier, Qt.ShiftModifier])
        spots = [self._spot(view), self._spot(view), self._spot(self.rng.choice([view, top]))]
        QTest.mousePress(window, Qt.LeftButton, held, spots[0])
        for spot in spots[1:]:
            if shiboken6.isValid(window):
                QTest.mouseMove(window, spot)
        if shiboken6.isValid(window):
            QTest.mouseRelease(window, Qt.LeftButton, held, spots[-1])

    def _point(self, top):
        QTest.mouseMove(top.windowHandle(), self._spot(self._any(top, Canvas)))

    def _wheel(self, top):
        under = top.childAt(self._spot(self._any(top, Canvas))) or top
        at = QPointF(under.rect().center())
        turn = QPoint(0, self.rng.choice([-360, -120, -7, 7, 120]))
        rest = Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False
        QApplication.sendEvent(under, QWheelEvent(at, under.mapToGlobal(at), QPoint(), turn, *rest))

    def _value(self, top):
        if (box := self._any(top, QAbstractSpinBox, QLineEdit)) is not top:
            self._enter(box)

    def _enter(self, box):
        text = self.rng.choice(TEXTS.split("|"))
        self.trail[-1] += f" {box.accessibleName() or box.parent().accessibleName()} = {text}"
        box.setFocus()
        box.selectAll()
        QTest.keyClick(box, Qt.Key_Backspace)
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key_Return)

    def _rewind(self, top):
        self._press(self.window.transport.timeline)

    def _undo(self, top):
        held = Qt.ControlModifier | self.rng.choice([Qt.NoModifier, Qt.ShiftModifier])
        QTest.keyClick(top, Qt.Key_Z, held)

    def _scene(self, top):
        self.window.load(self._any_scene())

    def _resize(self, top):
        anyhow = self.rng.randint(900, 1920), self.rng.randint(500, 1080)
        self.window.resize(*self.rng.choice([anyhow, self._size]))

    def _close(self, top):
        self.window.tab.runner.play()
        self.window.close()
        self._check_drafts()

    def _kill(self, top):
        """Checks what a kill just after an autosave would leave. The window itself lives on."""
        top = self.window
        for tab in top.tabs.values():
            tab.runner.pause()
        self._finish_writing(top)  # an Undo under way must not land behind the autosave
        top.autosaver.timer.timeout.emit()
        if top.author.keeper._autosave.isActive():
            top.author.keeper.keep()
        self._finish_writing(top)
        if top.isVisible():
            self._check_drafts()
            for description in self.oracle.lost(self.home / "state", self.home.glob("*.bms")):
                self._note(f"lost {description}")
        self._beat = time.perf_counter()  # this wait is the monkey's, not a stall of the window

    def _check_drafts(self):
        for description in self.drafts.lost(self.home / "state"):
            self._note(f"lost the draft {description}")

    def _finish_writing(self, top):
        parts = top.autosaver, top.documents, top.saver
        while top.isVisible() and (top.jobs.pending or any(part.busy for part in parts)):
            top.documents.poll()
            top.autosaver.poll()
            top.jobs.poll()
            time.sleep(0.001)

    def _dismiss(self, top):
        QTest.keyClick(top, Qt.Key_Escape)

    def _file(self, dialog):
        saving = dialog.acceptMode() == QFileDialog.AcceptSave
        files = sorted(path for path in self.home.iterdir() if path.is_file())
        if dialog.fileMode() == QFileDialog.Directory or not (saving or files):
            dialog.reject()
            return
        fresh = self.home / f"{self.made['file']}.{dialog.defaultSuffix()}"
        path = fresh if saving else self.rng.choice(files)
        self.trail[-1] += f" {path.name}"
        for view in dialog.findChildren(QAbstractItemView):
            view.clearSelection()
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
