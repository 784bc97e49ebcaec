"""Brings widgets up to date with the look: those on show at once, the others when they are shown.

A window holds twenty hidden widgets for each that is on show.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from weakref import WeakSet

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from gui import theme

_LAYOUT_DEPTH = 8  # a change of size climbs one layout in each round of events


class _StaleWidgets(QObject):
    """Hidden widgets that have missed a change of look. Each catches up as it is shown."""

    def __init__(self) -> None:
        super().__init__()
        self._widgets: WeakSet[QWidget] = WeakSet()
        self.look = replace(theme.look)  # that they have missed
        self.postponed: list[QWidget] | None = None  # shown while a new look is on its way

    def __contains__(self, widget: QWidget) -> bool:
        return widget in self._widgets

    def add(self, widgets: Iterable[QWidget]) -> None:
        for widget in widgets:
            if widget not in self._widgets:
                self._widgets.add(widget)
                widget.installEventFilter(self)

    def take(self, widget: QWidget) -> bool:
        """Whether it was stale. From now on it is not."""
        if widget not in self._widgets:
            return False
        self._widgets.remove(widget)
        widget.removeEventFilter(self)
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if type(event) is QShowEvent and isinstance(watched, QWidget):
            if self.postponed is None:
                watched.removeEventFilter(self)
                _catch_up(watched)
            else:
                self._widgets.add(watched)
                self.postponed.append(watched)
        return False


@cache
def _stale() -> _StaleWidgets:
    return _StaleWidgets()


@contextmanager
def main_look() -> Iterator[None]:
    """The main window's look, where the theme's may be the laptop's, the hall's or a figure's."""
    before = replace(theme.look)
    vars(theme.look).update(vars(_stale().look), motion=before.motion)
    try:
        yield
    finally:
        vars(theme.look).update(vars(before))


def _cannot_wait(widget: QWidget) -> bool:
    """A menu or a list is measured before it is shown; and a widget may hide itself in a look."""
    return widget.windowType() == Qt.WindowType.Popup or hasattr(widget, "hides_itself")


def _children(widget: QWidget) -> list[QWidget]:
    return widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)


def _on_show(root: QWidget) -> Iterator[QWidget]:
    """`root`, and all that shows when it does, with parents before their children."""
    yield root
    for child in _children(root):
        if not child.isHidden() or _cannot_wait(child):
            yield from _on_show(child)


def _polish(widget: QWidget) -> None:
    widget.style().polish(widget)
    QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))


def _call_restyle(widget: QWidget) -> None:
    if restyle := getattr(widget, "restyle", None):
        restyle()


def _catch_up(widget: QWidget) -> None:
    """Qt shows children before their parent, so each need only see to itself."""
    widgets = [widget]
    for child in filter(_cannot_wait, _children(widget)):
        widgets += _on_show(child)
    for each in widgets:
        _stale().take(each)
        _polish(each)
    with main_look():
        for each in widgets:
            _call_restyle(each)


def restyle_main_window(window: QWidget, stage: QWidget | None) -> None:
    """The theme's look is the main window's from now on."""
    _stale().look = replace(theme.look)
    restyle_on_show(window, stage)


def restyle_on_show(root: QWidget, stage: QWidget | None = None) -> None:
    """Restyle what shows of `root` now, and the rest when it is shown. A `stage` is left out."""
    spared = {stage, *stage.findChildren(QWidget)} if stage else set()
    shown = [widget for widget in _on_show(root) if widget not in spared]
    _stale().add(set(root.findChildren(QWidget)).difference(shown, spared))
    for widget in shown:
        _stale().take(widget)
        _polish(widget)
    for widget in shown:
        if not (stage and widget.isAncestorOf(stage)):
            _call_restyle(widget)


def restyle_all(root: QWidget) -> None:
    """Restyle `root` and all in it now; a widget with a `restyle` method has it called."""
    widgets = (root, *root.findChildren(QWidget))
    for widget in widgets:
        if _stale().take(widget):
            _polish(widget)
    for widget in widgets:
        _call_restyle(widget)


@contextmanager
def rearranging() -> Iterator[None]:
    """For showing widgets just before a change of look, so that they are not restyled twice."""
    stale = _stale()
    if stale.postponed is not None:
        yield
        return
    shown: list[QWidget] = []
    stale.postponed = shown
    try:
        yield
    finally:
        stale.postponed = None
        for widget in shown:
            if widget in stale and isValid(widget) and widget.isVisible():
                _catch_up(widget)
        _settle_layouts()


def _settle_layouts() -> None:
    """Finish laying out before the next paint, which would otherwise be made several times."""
    for _ in range(_LAYOUT_DEPTH):
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
