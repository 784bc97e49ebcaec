"""Takes pictures of the window. This is all that the picture tests know of its insides."""

from collections import deque
from contextlib import contextmanager
from dataclasses import replace

from PIL import Image
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QFont, QImage
from PySide6.QtWidgets import QApplication, QComboBox, QFrame

from gui.app import TABS, qt_application
from gui.window.main_window import MainWindow
from gui.window.unattended import settle
from simulator.runs.scenes import bundled_scene


def scene_after(name, steps, grain=None, parameters=None):
    """A bundled scene that opens `steps` into its run.

    A plot keeps its range while the curves fit, so stepping on screen would make the axes depend
    on which frames happened to be drawn.
    """
    scene = bundled_scene(name).varied(parameters or {})
    grain = grain or scene.grain

    def advance(timeline):
        deque(timeline.stepping(grain, steps), maxlen=0)

    return replace(scene, grain=grain, preparation=advance)


@contextmanager
def _unhinted_text():
    """Hinting changes the widths of letters, and the system decides how much there is of it."""
    usual = QApplication.font()
    unhinted = QFont(usual)
    unhinted.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    QApplication.setFont(unhinted)
    try:
        yield
    finally:
        QApplication.setFont(usual)


@contextmanager
def camera_on(scene, theme="light", presenting=False):
    """A camera on a new window, so that no picture depends on the scene before it."""
    qt_application()
    with _unhinted_text():
        window = MainWindow(TABS, scene, theme, (1280, 720))
        try:
            window.setAttribute(Qt.WA_DontShowOnScreen)  # out of reach of the pointer and the focus
            window.show()
            if presenting:
                window.presenter.toggle(full_screen=False)
            yield Camera(window)
        finally:
            window.close()
            window.deleteLater()
            QApplication.sendPostedEvents(window, QEvent.DeferredDelete)


class Camera:
    """Finds the parts of the window as a user does, by where they are on screen."""

    def __init__(self, window):
        self._window = window
        self._settle()

    def window(self):
        return self._picture_of(self._window)

    def middle(self):
        """The cards between the sidebar and the side panels, by name."""
        cards = self._visible(QFrame, "card")
        lefts = sorted({self._corner(card).x() for card in cards})
        column = [card for card in cards if self._corner(card).x() == lefts[1]]
        names = ("strip", "stage", "formula")
        return {name: self._picture_of(card) for name, card in zip(names, column, strict=True)}

    def panel_names(self):
        menu = self._panel_menu()
        return [menu.itemData(index) for index in range(menu.count())]

    def panel(self, name):
        """Choose `name` in the top side panel, and take its picture."""
        menu = self._panel_menu()
        index = self.panel_names().index(name)
        menu.setCurrentIndex(index)
        menu.activated.emit(index)
        self._settle()
        return self._picture_of(menu.parentWidget())

    def _settle(self):
        for _ in range(2):  # drawing may start work in the background, such as the race
            settle(self._window)

    def _panel_menu(self):
        return self._visible(QComboBox, "heading")[0]

    def _visible(self, kind, object_name):
        """The visible widgets of that style, from top to bottom."""
        found = [part for part in self._window.findChildren(kind, object_name) if part.isVisible()]
        return sorted(found, key=lambda part: self._corner(part).y())

    def _corner(self, widget):
        return widget.mapTo(self._window, QPoint(0, 0))

    def _picture_of(self, widget):
        """An RGB picture at one pixel to the point, whatever the screen's density."""
        image = QImage(widget.size(), QImage.Format.Format_RGB32)
        widget.render(image)
        image.convertTo(QImage.Format.Format_RGB888)
        size = image.size().toTuple()
        return Image.frombytes("RGB", size, image.constBits(), "raw", "RGB", image.bytesPerLine())
