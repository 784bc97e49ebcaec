"""The monkey as a lecturer: lessons, slides, the editor, the pen and two screens."""

import contextlib
from itertools import islice
from unittest import mock

from PIL import Image
from PySide6.QtCore import QEvent, QMimeData, QPointF, QProcess, QRect, Qt, QUrl
from PySide6.QtGui import (
    QDragEnterEvent,
    QDropEvent,
    QInputDevice,
    QPointingDevice,
    QTabletEvent,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QScrollArea,
)

from gui.teaching.handout_dialog import HandoutDialog
from gui.teaching.presenting.screens import Display, Screens
from gui.teaching.ready_steps import ReadySteps
from gui.widgets.motion import Motion
from simulator.lessons.lesson_files import BUNDLED, bundled_lesson
from tests.decks import pdf_of
from tests.gui import two_screens
from tests.monkey import MOVES, SMALL_LAPTOP, Monkey

WORDS = (
    *("Energy", "", " ", "W" * 200, "<b>x</b> & y", "two\nlines", "שלום 你好 🙂", "'''\"\\"),
    *(r"$\sum_i w_{ij} s_j$", r"$\frac{1}{$", r"$\val{energy}$", r"$\val{nothing}$", "a &= b"),
    *(r"$\term{neuron 1}{s_1}$", r"\mark{x} \cancel{y}", "$", "neuron 1", "0.5", "1e300"),
)
LAPTOPS = two_screens.LAPTOP, Display("small laptop", QRect(0, 0, *SMALL_LAPTOP))
PROJECTORS = two_screens.PROJECTOR, Display("old projector", QRect(1366, 0, 1024, 768))
TEACHING = {
    "page": 9,
    "lesson": 1.5,
    "guess": 4,
    "edit": 9,
    "type": 4,
    "record": 1.5,
    "drop": 0.7,
    "pen": 4,
    "stylus": 1,
    "fold": 0.3,
    "overview": 0.3,
    "handout": 0.15,
    "present": 0.25,
    "screens": 0.8,
}


class _NoHandout(QProcess):
    """Each real one would play a whole lesson, in a window of its own."""

    def start(self, program, arguments):
        super().start(program, ["-S", "-c", f"raise SystemExit({len(arguments) % 2})"])


class LecturingMonkey(Monkey):
    moves = MOVES | TEACHING

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self._room = two_screens.Room()
        kinds = QInputDevice.DeviceType.Stylus, QPointingDevice.PointerType.Pen
        self._device = QPointingDevice("stylus", 7, *kinds, QInputDevice.Capability.Position, 1, 3)
        (self.home / "wide.pdf").write_bytes(pdf_of(["Energy", "Annealing", "Summary"]))
        (self.home / "tall.pdf").write_bytes(pdf_of(["Energy", "Learning"], (400, 600), 90))
        (self.home / "cut.pdf").write_bytes(pdf_of(["Energy"])[:200])
        Image.radial_gradient("L").save(self.home / "picture.png")

    @contextlib.contextmanager
    def _surroundings(self):
        readying = ReadySteps._readying

        def ready_a_few(*arguments):
            """A whole lecture takes seconds, and the monkey begins one about as often."""
            return islice(readying(*arguments), 15 if self._hasty else None)

        with (
            super()._surroundings(),
            mock.patch.object(ReadySteps, "_readying", ready_a_few),
            mock.patch.object(Screens, "connected", self._connected),
            mock.patch.object(Screens, "put", two_screens._put),
            mock.patch("gui.teaching.handout_dialog.QProcess", _NoHandout),
        ):
            yield

    def _connected(self):
        return self._room.displays

    def _states(self, top):
        window = self.window
        player = window.lesson_player
        progress = player.progress
        return super()._states(top) | {
            "stage": player.on_stage,
            "hint": progress and progress.hint,
            "end page": progress and progress.ended,
            "own slide": progress and progress.step.slide,
            "editor": window.author.editing,
            "recording": window.author.editing and window.author.editor.recording.on,
            "pen": window.pen.actions.draw.isChecked(),
            "zoom": window.pen.actions.zoom.isChecked(),
            "folded": not window.menus.sidebar.action.isChecked(),
            "presenting": window.presenter.on,
            "two screens": window.presenter.laptop,
            "frozen": window.presenter.cover.frozen,
            "overview": window.overview.isVisible(),
            "handout": isinstance(top, HandoutDialog),
            "motion": any(each.running for each in window.tab.findChildren(Motion)),
        }

    def _page(self, top):
        QTest.keyClick(top, self.rng.choice([Qt.Key_PageDown] * 5 + [Qt.Key_PageUp]))

    def _lesson(self, top):
        """At any step, but more often at a question or the last."""
        player = self.window.lesson_player
        if player.progress and self.rng.random() < 0.25:
            player.card.leave.trigger()
            return
        if not player.progress or self.rng.random() < 0.3:
            player.begin(bundled_lesson(self.rng.choice(BUNDLED)))
        steps = player.progress.lesson.steps
        places = range(len(steps))
        asking = [place for place in places if steps[place].question] or places
        place = self.rng.choice(self.rng.choice([places, places, asking, places[-1:]]))
        self.trail[-1] += f" {player.progress.lesson.title[:20]}, step {place + 1}"
        player.card.steps.activated.emit(place)

    def _guess(self, top):
        player = self.window.lesson_player
        card = player.card
        if not (card.check.isVisible() and player.progress):
            if self.rng.random() < 0.05 and not self.window.author.editing:
                self._go_to_a_hint()
            return
        self.window.tab.sidebar.findChild(QScrollArea).ensureWidgetVisible(card.check)
        if card.guess.isVisible():
            self._enter(card.guess)
        if (choice := self._any(card, QRadioButton)) is not card:
            self._press(choice)
        self._press(card.check)

    def _go_to_a_hint(self):
        lesson = bundled_lesson(self.rng.choice(BUNDLED))
        places = [k for k, step in enumerate(lesson.steps) if step.question and step.question.hint]
        self.window.lesson_player.begin(lesson, self.rng.choice(places or [0]))
        self._plan += ["point"] * 6 + ["guess"] + ["point"] * 10

    def _edit(self, top):
        author = self.window.author
        if not author.editing:
            if self.rng.random() < 0.05:
                self.rng.choice([author.edit, author.add_view, author.add_view])()
            return
        if self.rng.random() < 0.06:
            author.close()
            return
        editor = author.editor
        part = self.rng.choice([editor.bar, editor.pane, editor.pane])
        control = self._any(part, QAbstractButton, QComboBox)
        control = self.rng.choice([control] * 4 + [editor.pane.tabs, editor.bar.strip])
        self.trail[-1] += f" {control.accessibleName()}"
        self._press(control)

    def _type(self, top):
        if not self.window.author.editing:
            return
        box = self._any(self.window.author.editor.pane, QLineEdit, QPlainTextEdit)
        if isinstance(box, QLineEdit | QPlainTextEdit) and box.isEnabled():
            words = self.rng.choice(WORDS)
            self.trail[-1] += f" {box.accessibleName()} = {words[:30]!r}"
            box.setFocus()
            if self.rng.random() < 0.7:
                box.selectAll()
            QApplication.clipboard().setText(words)
            box.paste()

    def _record(self, top):
        if self.window.author.editing:
            pane = self.window.author.editor.pane
            pane.turn_to(pane.clicks)
            self._press(pane.clicks.record)

    def _drop(self, top):
        author = self.window.author
        target = author.editor.bar if author.editing else self.window
        files = [p for p in sorted(self.home.iterdir()) if p.suffix in (".pdf", ".png", ".toml")]
        path = self.rng.choice(files)
        self.trail[-1] += f" {path.name}"
        offered = QMimeData()
        offered.setUrls([QUrl.fromLocalFile(str(path))])
        rest = Qt.CopyAction, offered, Qt.LeftButton, Qt.NoModifier
        QApplication.sendEvent(target, QDragEnterEvent(QPointF(5, 5), *rest))
        QApplication.sendEvent(target, QDropEvent(QPointF(5, 5), *rest))

    def _pen(self, top):
        actions = self.window.pen.actions
        tools = actions.draw, actions.highlight, actions.erase, actions.zoom
        tool = self.rng.choice(tools)
        self.trail[-1] += f" {tool.text()}"
        if self.rng.random() < 0.3:
            tool.trigger()
        self._drag(top)
        if self.window.pen.in_use and self.rng.random() < 0.5:  # or it would get every click
            self.window.pen.escape()

    def _stylus(self, top):
        under = top.childAt(self._spot(top)) or top
        for kind in (QEvent.TabletPress, QEvent.TabletMove, QEvent.TabletRelease):
            at = QPointF(under.mapFrom(top, self._spot(under)))
            held = Qt.NoButton if kind == QEvent.TabletRelease else Qt.LeftButton
            axes = self.rng.random(), 0, 0, 0, 0, 0
            event = QTabletEvent(
                kind,
                self._device,
                at,
                under.mapToGlobal(at),
                *axes,
                Qt.NoModifier,
                Qt.LeftButton,
                held,
            )
            QApplication.sendEvent(under, event)

    def _fold(self, top):
        self._press(self.window.header.fold)

    def _overview(self, top):
        self.window.menus.overview.trigger()

    def _handout(self, top):
        self.window.commands.make_handout()

    def _present(self, top):
        self.window.menus.present.trigger()
        if self.window.presenter.on:
            self._plan += self.rng.choices(
                ["screens", "page", "pen", "overview"], [3, 3, 2, 1], k=6
            )

    def _screens(self, top):
        """Plug, unplug, swap or freeze."""
        menus = self.window.menus
        if not self.window.presenter.on and self.rng.random() < 0.7:
            return
        laptop = self.rng.choice(LAPTOPS)
        both = [laptop, self.rng.choice(PROJECTORS)]
        change = self.rng.choice([both, both, [laptop], menus.swap, menus.freeze, menus.freeze])
        self.trail[-1] += f" {change}"
        if isinstance(change, list):
            self._room.displays = change
            self.window.presenter.screens.changed.emit()
        else:
            change.trigger()
