"""The live label that follows the pointer."""

import re
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLabel, QWidget

from gui.widgets.highlights import Highlights

_LONG_WORD = re.compile(r"(\S{48})\S{2,}")  # such as a name, which could outgrow the window


class Hover(QObject):
    """Shows what `describe` says of the point under the pointer in `owner`.

    Unlike a tooltip, it appears at once, can be refreshed, and never reads its text as HTML. If
    the owner names a target there, the same target lights up in every other widget.
    """

    def __init__(self, owner: QWidget, describe: Callable[[QPointF], str | None]) -> None:
        super().__init__(owner)
        self._owner = owner
        self._describe = describe
        self.point: QPointF | None = None
        owner.setMouseTracking(True)
        owner.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.MouseMove and isinstance(event, QMouseEvent):
            self.point = event.position()
            self.refresh()
        elif kind in (QEvent.Type.Leave, QEvent.Type.Hide) and self.point is not None:
            self.point = None
            self._label().hide()
            self._light_up()
            self._owner.update()
        return False

    def _label(self) -> QLabel:
        """One for the whole window."""
        window = self._owner.window()
        label = window.findChild(QLabel, "hover", Qt.FindChildOption.FindDirectChildrenOnly)
        if label is None:
            label = QLabel(window, textFormat=Qt.TextFormat.PlainText)
            label.setObjectName("hover")
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        return label

    def _light_up(self) -> None:
        owner = self._owner
        target_at = getattr(owner, "target_at", None)
        if target_at is None:
            return
        window = owner.window()
        direct = Qt.FindChildOption.FindDirectChildrenOnly
        highlights = window.findChild(Highlights, options=direct) or Highlights(window)
        target = None if self.point is None else target_at(self.point)
        targets = [target] if target else []
        if targets == highlights.pointed and highlights.but_in is owner:
            highlights.follow()
        else:
            highlights.point_at(targets, but_in=owner)
            highlights.raise_()

    def refresh(self) -> None:
        if self.point is None:
            return
        self._light_up()
        label = self._label()
        text = self._describe(self.point)
        window = self._owner.window()
        label.setText(_LONG_WORD.sub(r"\1…", text or ""))
        label.adjustSize()
        at = self._owner.mapTo(window, self.point.toPoint()) + QPoint(16, 18)
        if at.y() + label.height() > window.height():
            at.setY(max(0, at.y() - label.height() - 30))
        label.move(max(0, min(at.x(), window.width() - label.width() - 4)), at.y())
        label.setVisible(bool(text))
        label.raise_()
