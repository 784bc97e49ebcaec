"""The keys and drops that the editor takes before the window does."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget


class EditorKeys(QObject):
    """Keys that mean something else while one of `widgets` has the focus."""

    def __init__(
        self, widgets: Sequence[QWidget], commands: Mapping[str, Callable[[], object]]
    ) -> None:
        super().__init__(widgets[0])
        self._commands = commands
        for widget in widgets:
            if widget.focusPolicy() != Qt.FocusPolicy.NoFocus:
                widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        keys = QKeySequence(event.keyCombination()).toString().replace("Num+", "")
        if keys not in self._commands:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self._commands[keys]()
        return True


class EditorDrops(QObject):
    """Files that are dropped anywhere on `parts` go to `take`."""

    def __init__(self, parts: Sequence[QWidget], take: Callable[[list[Path]], object]) -> None:
        super().__init__(parts[0])
        self._take = take
        for part in parts:
            for child in part.findChildren(QWidget):
                child.setAcceptDrops(False)  # or a field would take the file's name as text
            part.setAcceptDrops(True)
            part.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            if event.type() == QEvent.Type.Drop:
                self._take(paths)
        return bool(paths)
