"""Dialogs that answer through a function, so that the window never waits in a loop of their own."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QInputDialog,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QWidget,
)

from gui.preferences import Preferences
from gui.theme import px
from gui.theme.styling import restyle_all
from gui.widgets.controls import column, styled
from gui.widgets.wrapping_label import breakable

_INSET = QSize(30, 30)


def button(text: str, perform: Callable[[], object]) -> QPushButton:
    """A button that Return in a field never presses: that only enters the field's value."""
    made = QPushButton(text, autoDefault=False)
    made.clicked.connect(lambda: perform())
    return made


def scrolling(*parts: QWidget) -> QScrollArea:
    """A column of parts that could outgrow a small screen."""
    content = styled(QWidget(), "plain")
    content.setLayout(column(*parts, None))
    scroller = QScrollArea(widgetResizable=True)
    scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setWidget(content)
    return scroller


def size_dialog(dialog: QDialog, width: int, height: int) -> None:
    """The lengths are before `px`. A dialog is smaller than its window, and so fits the screen."""
    size = QSize(px(width), px(height))
    if parent := dialog.parentWidget():
        size = size.boundedTo(parent.window().size() - _INSET)
    dialog.resize(size)


def lay_out_dialog(dialog: QDialog, title: str, layout: QLayout) -> None:
    dialog.setWindowTitle(title)
    layout.setContentsMargins(px(16), px(14), px(16), px(12))
    dialog.setLayout(layout)
    restyle_all(dialog)


def ask(window: QWidget, question: str, answers: Mapping[str, Callable[[], object]]) -> QMessageBox:
    """A question, with a button for each answer. The first is the usual one; Esc, the last."""
    box = QMessageBox(window)
    box.setWindowTitle("Boltzmann Studio")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(breakable(question, longest=70))
    buttons = {box.addButton(text, QMessageBox.ButtonRole.ActionRole): text for text in answers}
    box.setDefaultButton(next(iter(buttons)))
    box.setEscapeButton(list(buttons)[-1])
    box.buttonClicked.connect(
        lambda chosen: answers[buttons[chosen]](), Qt.ConnectionType.QueuedConnection
    )
    box.finished.connect(box.deleteLater)
    box.open()
    return box


def ask_for_text(window: QWidget, title: str, text: str, then: Callable[[str], object]) -> None:
    """Ask for a name in place of `text`. `then` is called only with another one."""
    dialog = QInputDialog(window)
    dialog.setWindowTitle(title)
    dialog.setLabelText("Name")
    dialog.setTextValue(text)

    def entered(new_text: str) -> None:
        if new_text.strip() not in (text, ""):
            then(new_text.strip())

    dialog.textValueSelected.connect(entered)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def choose_files(
    window: QWidget,
    preferences: Preferences,
    folder: bool,
    then: Callable[[list[Path]], None],
    title: str = "",
) -> None:
    title = title or (
        "Open a folder of images" if folder else "Open an experiment, a network, a model or data"
    )
    dialog = QFileDialog(window, title, str(preferences.folder))
    dialog.setFileMode(dialog.FileMode.Directory if folder else dialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda names: then([Path(name) for name in names]))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def choose_target(
    window: QWidget, preferences: Preferences, name: str, suffix: str, then: Callable[[Path], None]
) -> QFileDialog:
    """A dialog that asks where to write a file, and suggests a name made from `name`."""
    dialog = QFileDialog(window, f"Save as {suffix[1:].upper()}", str(preferences.folder))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilter(f"{suffix[1:].upper()} files (*{suffix})")
    dialog.setDefaultSuffix(suffix[1:])
    dialog.selectFile("-".join(re.findall(r"\w+", name.lower().removesuffix(suffix)))[:60] + suffix)

    def chosen(text: str) -> None:
        preferences.used(Path(text), recent=False)
        then(Path(text))

    dialog.fileSelected.connect(chosen)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
    return dialog
