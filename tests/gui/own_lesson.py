"""Building a lesson as a lecturer would, with clicks and keys in the real window."""

from typing import NamedTuple

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from gui.documents.new_network_dialog import NewNetworkDialog
from tests.decks import pdf_of
from tests.support import fingerprint

CTRL = Qt.ControlModifier
NOTE = "Ask Priya about the exam"
QUESTION = "Which energy will it end on?"


class OwnLesson(NamedTuple):
    """Its steps are page 1, the net, and pages 2 and 3."""

    path: object
    states: list  # the net's fingerprints: as it opens, after the update, and after the anneal
    energy: float  # the question's answer


def press_button(user, key):
    """One of the editor's commands, by its button or else its menu."""
    bar = user.window.author.editor.bar
    if key in bar.buttons:
        assert bar.buttons[key].isVisible()
        user.click(bar.buttons[key])
    else:
        bar.commands[key].trigger()
        user.settle()


def open_form(user, title):
    pane = user.window.author.editor.pane
    user.click(pane.tabs, pane.tabs.tabRect(list(pane.forms).index(title)).center())
    return pane.forms[title]


def click_step(user, place):
    strip = user.window.author.editor.bar.strip
    strip.setFocus()
    user.click(strip.viewport(), strip.box_of(place).center())


def type_into(user, field, text):
    """In place of what it holds."""
    assert field.isVisible()
    field.setFocus()
    user.press(Qt.Key_A, CTRL, settle=False)
    for number, line in enumerate(text.split("\n")):
        if number:
            user.press(Qt.Key_Return, settle=False)
        user.qtbot.keyClicks(QApplication.focusWidget(), line)
    user.settle()


def drop(user, widget, *paths):
    offered = QMimeData()
    offered.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    centre = QPointF(widget.rect().center())
    rest = Qt.CopyAction, offered, Qt.LeftButton, Qt.NoModifier
    QApplication.sendEvent(widget, QDragEnterEvent(centre, *rest))
    QApplication.sendEvent(widget, QDropEvent(centre, *rest))
    user.settle()


def new_net(user, neurons=4):
    user.press(Qt.Key_N, CTRL)
    user.enter(user.dialog(NewNetworkDialog).visible, str(neurons), settle=False)
    user.focus()
    user.settle()


def build_own_lesson(user, folder):
    """A three-page PDF, and after its first page a four-neuron net from File > New, with a
    recorded update and anneal, a question and a private note. The editor is closed at the end."""
    (deck := folder / "week 4.pdf").write_bytes(pdf_of(["Energy", "Annealing", "Summary"]))
    user.pick_file(Qt.Key_O, deck)
    new_net(user)
    for first, second, weight in ((0, 1, "2"), (2, 3, "-1.5")):
        user.click(user.tab.view.graph, user.edge(first, second))
        user.enter(user.tab.view.editor.value, weight)
    user.press(Qt.Key_L, CTRL)
    words = user.window.author.editor.pane.words.fields
    type_into(user, words["title"], "Four neurons")
    type_into(user, words["speaker"], NOTE)

    clicks = open_form(user, "Clicks")
    user.click(clicks.record)
    states = [fingerprint(user.snapshot)]
    user.press(Qt.Key_Right)
    states.append(fingerprint(user.snapshot))
    user.click(user.transport.speed, user.transport.speed.rect().bottomRight())
    user.press(Qt.Key_A)
    states.append(fingerprint(user.snapshot))
    user.click(clicks.record)

    question = open_form(user, "Question")
    type_into(user, question.ask, QUESTION)
    user.choose(question.measure, "energy")
    energy = user.snapshot.energy
    press_button(user, "save")
    user.name_file(path := folder / "week-4.toml")
    press_button(user, "done")
    deck.unlink()
    return OwnLesson(path, states, energy)
