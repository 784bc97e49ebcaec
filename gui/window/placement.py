"""Keeps the window, with its frame, on the free part of its screen."""

from PySide6.QtCore import QMargins, QRect
from PySide6.QtWidgets import QWidget

# 1366×768 at 125% leaves 1093×535 inside the frame, above the taskbar of Windows 11.
LEAST_SIZE = (1024, 520)
# Most systems tell a frame's size only once the window is up. This is the largest in common use.
_FRAME = QMargins(1, 38, 1, 1)


def within(box: QRect, room: QRect) -> QRect:
    """`box`, shrunk and moved no more than it takes to lie in `room`."""
    size = box.size().boundedTo(room.size())
    left = max(room.left(), min(box.left(), room.right() + 1 - size.width()))
    top = max(room.top(), min(box.top(), room.bottom() + 1 - size.height()))
    return QRect(left, top, size.width(), size.height())


def place_on_screen(window: QWidget, room: QRect, is_restored: bool) -> None:
    """Before it is shown. A window that has no place of its own yet is centred."""
    if window.isMaximized():
        return
    inside = room.marginsRemoved(_FRAME)
    box = QRect(window.geometry())
    if not is_restored:
        box.moveCenter(inside.center())
    window.setGeometry(within(box, inside))
