"""Brings the projected window's dialogs and menus to the lecturer's screen."""

from PySide6.QtCore import QChildEvent, QEvent, QObject, QRect, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QWidget

from gui.teaching.presenting.laptop_look import LaptopLook
from gui.theme.styling import restyle_all

_OWN_DIALOGS = Qt.ApplicationAttribute.AA_DontUseNativeDialogs


class DialogMover(QObject):
    """Each is moved as it is about to be shown, so the hall never has a glimpse of it."""

    def __init__(self, projected: QWidget, laptop: QWidget, look: LaptopLook) -> None:
        super().__init__(laptop)
        self._projected = projected
        self._laptop = laptop
        self._look = look
        self._room = QRect()
        self._had_own_dialogs = QApplication.testAttribute(_OWN_DIALOGS)

    def _windows(self) -> list[QWidget]:
        projected = self._projected
        return [*projected.findChildren(QDialog), *projected.findChildren(QMenu)]

    def start(self, room: QRect) -> None:
        """`room` is the laptop's screen."""
        self._room = room
        QApplication.setAttribute(_OWN_DIALOGS)  # the system's open on their parent's screen
        self._projected.installEventFilter(self)
        for window in self._windows():
            window.installEventFilter(self)
            if window.isVisible():
                self._fetch(window)

    def watch_menus(self, owner: QWidget) -> None:
        """Those of a view, which is built only when it is first needed."""
        for menu in owner.findChildren(QMenu):
            menu.installEventFilter(self)

    def stop(self) -> None:
        self._room = QRect()
        QApplication.setAttribute(_OWN_DIALOGS, self._had_own_dialogs)
        self._projected.removeEventFilter(self)
        for window in self._windows():
            window.removeEventFilter(self)
            if window.property("fetched"):
                window.setProperty("fetched", False)
                window.setStyleSheet("")
                self._put_over(self._projected, window)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_opening = event.type() == QEvent.Type.Show and not event.spontaneous()
        if isinstance(event, QChildEvent) and event.polished():
            if isinstance(child := event.child(), QDialog | QMenu):
                child.installEventFilter(self)
        elif is_opening and isinstance(watched, QDialog | QMenu) and self._room.isValid():
            self._fetch(watched)
        return False

    def _fetch(self, window: QWidget) -> None:
        room = self._room
        window.setProperty("fetched", True)
        window.setStyleSheet(self._laptop.styleSheet())
        with self._look.applied():
            restyle_all(window)
        is_menu = isinstance(window, QMenu)
        size = window.sizeHint() if is_menu else window.size()
        box = QRect(QCursor.pos(), size.boundedTo(room.size() * 0.92))
        if not (is_menu and room.contains(box)):
            box.moveCenter(room.center())
        window.setGeometry(box)
        self._put_over(self._laptop, window)

    def _put_over(self, parent: QWidget, window: QWidget) -> None:
        if (handle := window.windowHandle()) and window.parentWidget() is self._projected:
            handle.setTransientParent(parent.windowHandle())
