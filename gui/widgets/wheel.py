"""Turns the wheel's events into whole steps, for views that turn pages."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent

NOTCH = 120  # Qt's angle for one notch of a mouse's wheel
_ANGLE_PER_PIXEL = 2  # where a system reports no angle


class WheelSteps:
    """A trackpad sends dozens of small events for a swipe that a mouse would make in one notch."""

    def __init__(self) -> None:
        self._angle = 0  # since the last step

    def take(self, event: QWheelEvent) -> int:
        """The steps that this event completes. They are positive towards the end of a list."""
        if event.phase() == Qt.ScrollPhase.ScrollMomentum:  # the fingers have already lifted
            return 0
        turn = -(event.angleDelta().y() or _ANGLE_PER_PIXEL * event.pixelDelta().y())
        if event.phase() == Qt.ScrollPhase.ScrollBegin or turn * self._angle < 0:
            self._angle = 0
        self._angle += turn
        steps = int(self._angle / NOTCH)
        self._angle -= steps * NOTCH
        return steps
