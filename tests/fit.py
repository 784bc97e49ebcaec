"""Finds what does not fit: widgets that stick out or are squeezed, and dialogs too large."""

from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QLabel,
    QSizePolicy,
    QTabBar,
    QWidget,
)

_SLACK = 2  # pixels


def _name(widget):
    words = widget.accessibleName() or widget.property("text") or ""
    return f"{type(widget).__name__} {words[:30]!r} in {type(widget.parentWidget()).__name__}"


def _sticks_out(widget):
    parent = widget.parentWidget()
    box = widget.geometry()
    area = parent.parentWidget()
    if isinstance(area, QAbstractScrollArea) and parent is area.viewport():
        return box.width() > parent.width() and not area.horizontalScrollBar().isVisible()
    if not (parent.layout() or parent.isWindow()):  # a drawing's parts may lose an empty margin
        return not (box.isEmpty() or parent.rect().contains(box.center()))
    return not box.isEmpty() and not parent.rect().adjusted(0, 0, _SLACK, _SLACK).contains(box)


def _is_cut(widget):
    """Whether its words need more room than it has. One that asks to be ignored may be cut."""
    if not isinstance(widget, QLabel | QAbstractButton | QTabBar):
        return False
    if widget.hasHeightForWidth():
        return widget.heightForWidth(widget.width()) > widget.height() + _SLACK
    wanted = widget.sizeHint()
    may_be_cut = widget.sizePolicy().horizontalPolicy() == QSizePolicy.Ignored
    too_narrow = wanted.width() > widget.width() + _SLACK and not may_be_cut
    return too_narrow or wanted.height() > widget.height() + _SLACK


def _overlapping(layout):
    boxes = {}
    for item in map(layout.itemAt, range(layout.count())):
        if item.layout():
            yield from _overlapping(item.layout())
        elif (widget := item.widget()) and widget.isVisible():
            box = widget.geometry().adjusted(0, 0, -_SLACK, -_SLACK)
            if any(box.intersects(other) for other in boxes.values()):
                yield widget
            boxes[widget] = box


def misfits(window, room):
    """A line for each fault of a window or dialog, on a screen that has `room` for it."""
    for _ in range(4):  # a change of layout rises one level at a time
        QApplication.processEvents()
    faults = []
    if not QRect(QPoint(), room).contains(window.rect()):
        faults.append(f"{_name(window)} is {window.width()}×{window.height()}")
    for widget in (window, *window.findChildren(QWidget)):
        if widget.window() is not window:
            continue
        if not widget.isVisible() or _is_backstage(widget):
            continue
        if widget is not window and _sticks_out(widget):
            faults.append(f"{_name(widget)} at {widget.geometry().getRect()} sticks out")
        if _is_cut(widget):
            faults.append(f"{_name(widget)} is cut")
        if widget.layout():
            faults += [f"{_name(each)} overlaps" for each in _overlapping(widget.layout())]
    return faults


def _is_backstage(widget):
    """A twin's view is drawn inside a widget of no size."""
    while widget := widget.parentWidget():
        if widget.maximumSize().isNull():
            return True
    return False
