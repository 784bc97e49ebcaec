"""Says why the program cannot go on, when there is no window to say it in."""

from importlib import resources

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox


def show_failure(title: str, message: str, details: str) -> None:
    """It needs nothing but Qt, since the failure may be in any other import."""
    if not QApplication.instance():
        QApplication([title])
    if QApplication.platformName() == "offscreen":  # nobody could close it
        return
    box = QMessageBox(QMessageBox.Icon.Critical, title, message)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    box.setWindowIcon(QIcon(str(resources.files("assets") / "icon.svg")))
    box.exec()
