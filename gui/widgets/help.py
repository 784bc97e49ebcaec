"""The overlay of keys, the glossary and the About box."""

import html
import math
import tomllib
from collections.abc import Sequence
from importlib import metadata

from PySide6.QtCore import QRect
from PySide6.QtGui import QAction, QColor, QIcon, QKeySequence, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QMessageBox, QTextBrowser, QWidget

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, write
from gui.widgets.controls import column, explain
from gui.widgets.dialogs import size_dialog
from simulator.files.bundled import ASSETS

_MOUSE = {
    "Point": "Read the live value of anything",
    "Drag": "Move a neuron, or paint a picture",
    "Wheel": "Zoom the graph",
    "Double-click": "Search: flip a neuron, or add one",
    "Shift+drag": "Search: connect two neurons",
    "Tab, Return": "Move between controls; press one",
    "↑ ↓": "On the graph: select a neuron",
}
_COLUMNS = 3
_CREDITS = """A simulator that makes Boltzmann machines visible.

The digits are from MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges (CC BY-SA 3.0). \
Fashion-MNIST is by Han Xiao, Kashif Rasul and Roland Vollgraf. The bundled models were trained \
on those digits.

The fonts are Inter, by the Inter Project Authors, and STIX Two Math, both under the SIL Open \
Font License. The icons are Material Design Icons. Built with Qt for Python, pyqtgraph, NumPy, \
SciPy and Numba."""


def application_icon() -> QIcon:
    return QIcon(str(ASSETS / "icon.svg"))


class KeysOverlay(QWidget):
    """The list of keys and mouse gestures. The keys are taken from the menus themselves."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.entries: list[tuple[str, str]] = []
        self.setAccessibleName("Keys and mouse")
        self.hide()

    def toggle(self, actions: Sequence[QAction]) -> None:
        native = QKeySequence.SequenceFormat.NativeText
        keyed = (item for item in actions if not item.shortcut().isEmpty())
        keys = {a.shortcut().toString(native): a.text().replace("&", "").rstrip("…") for a in keyed}
        self.entries = [*keys.items(), *_MOUSE.items()]
        self.setAccessibleDescription("; ".join(map(": ".join, self.entries)))
        self.setGeometry(self.window().rect())
        self.setVisible(self.isHidden())
        self.raise_()

    def paintEvent(self, event: QPaintEvent) -> None:
        rows = math.ceil(len(self.entries) / _COLUMNS)
        margin = self.width() // 30
        pitch = min(px(30), (self.height() - 2 * margin) // (rows + 3))
        card = QRect(margin, 0, self.width() - 2 * margin, pitch * (rows + 3))
        card.moveCenter(self.rect().center())
        width = card.width() // _COLUMNS
        size = min(px(15), card.width() // 88, int(0.62 * pitch))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(0, 0, 0, 140))
            painter.fillRect(card, theme.colour("card"))
            heading = QRect(card.left(), card.top() + pitch // 2, card.width(), pitch).toRectF()
            title = "Keys and mouse. Esc closes this."
            write(painter, heading, title, CENTRE, "muted", theme.font_of_height(size))
            for place, (key, meaning) in enumerate(self.entries):
                across, down = divmod(place, rows)
                line = QRect(
                    card.left() + across * width, card.top() + (down + 2) * pitch, width, pitch
                )
                left = line.toRectF().adjusted(0, 0, -0.7 * width, 0)
                right = line.toRectF().adjusted(0.33 * width, 0, 0, 0)
                write(painter, left, key, RIGHT, "accent", theme.font_of_height(size, True))
                write(painter, right, meaning, LEFT, "ink", theme.font_of_height(size))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()


class Glossary(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Help and glossary")
        self._sections = tomllib.loads((ASSETS / "glossary.toml").read_text(encoding="utf-8"))
        self.search = QLineEdit(placeholderText="Search")
        self.page = QTextBrowser()
        explain(self.search, "Search", "A term, a symbol or any word.")
        self.page.setAccessibleName("Help and glossary")
        self.search.textChanged.connect(self._show)
        layout = column(self.search, self.page)
        layout.setContentsMargins(*[px(12)] * 4)
        self.setLayout(layout)
        size_dialog(self, 620, 540)
        self._show("")
        self.finished.connect(self.deleteLater)

    def _show(self, text: str) -> None:
        parts = []
        for title, entries in self._sections.items():
            found = [
                f"<p><b>{html.escape(term)}</b><br>{html.escape(meaning)}</p>"
                for term, meaning in entries.items()
                if text.strip().casefold() in f"{term} {meaning}".casefold()
            ]
            if found:
                parts += [f"<h2>{title}</h2>", *found]
        self.page.setHtml("".join(parts) or "Nothing matches.")


def show_about(window: QWidget) -> None:
    try:
        version = metadata.version("boltzmann-studio")
    except metadata.PackageNotFoundError:  # run from a checkout that is not installed
        version = ""
    box = QMessageBox(window)
    box.setWindowTitle("About Boltzmann Studio")
    box.setIconPixmap(application_icon().pixmap(px(72)))
    box.setText(f"Boltzmann Studio {version}\n\n{_CREDITS}")
    box.finished.connect(box.deleteLater)
    box.open()
