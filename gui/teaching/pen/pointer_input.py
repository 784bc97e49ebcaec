"""Turns the mouse and a stylus into gestures."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPointingDevice, QTabletEvent

from gui.teaching.pen.gestures import Gesture
from gui.teaching.stage.magnifier import POINTER_EVENTS

_Type = QEvent.Type
_PRESSES = (_Type.MouseButtonPress, _Type.MouseButtonDblClick, _Type.TabletPress)
_RELEASES = (_Type.MouseButtonRelease, _Type.TabletRelease)


class PointerInput(QObject):
    """Filters the events of the ink layer, and of the widget that it lies over.

    The layer gets the mouse only while a tool is in hand. A stylus's events rise to the widget from
    whatever is under it, so it needs no tool. `begin` is told where, and by what: "mouse", "stylus"
    or "eraser". `moved` follows each event of a gesture.
    """

    def __init__(
        self,
        layer: QObject,
        begin: Callable[[QPointF, str], Gesture | None],
        moved: Callable[[], None],
    ) -> None:
        super().__init__(layer)
        self._layer = layer
        self._begin = begin
        self._moved = moved
        self.gesture: Gesture | None = None
        self._device = ""  # that makes the gesture
        layer.installEventFilter(self)

    def finish(self) -> None:
        gesture = self.gesture
        self.gesture = None
        if gesture:
            gesture.finish()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QTabletEvent):
            is_eraser = event.pointerType() == QPointingDevice.PointerType.Eraser
            taken = self._take(event, "eraser" if is_eraser else "stylus", event.pressure())
        elif event.type() in POINTER_EVENTS and watched is self._layer:
            taken = True  # even the wheel, since the model is not to be touched
            if isinstance(event, QMouseEvent):
                self._take(event, "mouse", None)
        else:
            return False
        event.setAccepted(taken)
        return taken

    def _take(self, event: QMouseEvent | QTabletEvent, device: str, pressure: float | None) -> bool:
        is_left = event.button() == Qt.MouseButton.LeftButton
        if event.type() in _PRESSES and is_left:
            self.finish()
            self.gesture = self._begin(event.position(), device)
            self._device = device
        if self.gesture is None or device != self._device:
            return False
        if event.type() in _RELEASES and is_left:
            if pressure is None:  # a stylus has none left as it lifts
                self.gesture.move(event.position(), None)
            self.finish()
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self.gesture.move(event.position(), pressure)
        else:  # the release went elsewhere, as to a dialog
            self.finish()
        self._moved()
        return True
