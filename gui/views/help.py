"""A list of the keys, taken from the menus themselves, and of what the mouse does."""

from collections.abc import Sequence

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from gui.views.controls import label, row

_MOUSE = {
    "Point": "Read the live value of anything",
    "Click": "Select a neuron or an edge",
    "Drag": "Move a neuron, or pan the graph",
    "Wheel": "Zoom the graph",
    "Double-click": "Search: flip a neuron, or add one",
    "Shift+drag": "Search: connect two neurons",
    "Right-click": "Search: a menu of edits",
}


def show_help(window: QWidget, actions: Sequence[QAction]) -> None:
    keys = [
        (
            item.shortcut().toString(QKeySequence.SequenceFormat.NativeText),
            item.text().replace("&", ""),
        )
        for item in actions
        if not item.shortcut().isEmpty()
    ]
    entries = [*keys, *_MOUSE.items()]
    halves = QFormLayout(), QFormLayout()
    for place, (gesture, meaning) in enumerate(entries):
        halves[2 * place >= len(entries)].addRow(label(gesture, "heading"), label(meaning))
    dialog, layout = QDialog(window), row(*halves, gap=14)
    dialog.setWindowTitle("Keys and mouse")
    layout.setContentsMargins(20, 16, 20, 16)
    dialog.setLayout(layout)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
