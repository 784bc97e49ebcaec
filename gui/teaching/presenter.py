"""Full screen for a projector, with a blank and a spotlight."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.preferences import USUAL_TEXT_SCALE, Preferences
from gui.theme import px

_SMALLEST = 1.0
_LARGEST = 1.6
_NOTCH = 0.05


class ScreenCover(QWidget):
    """Covers the window: wholly, or but for a circle at the pointer."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.mode = ""
        self._centre = QPointF()
        self._timer = QTimer(self, interval=25)
        self._timer.timeout.connect(self._follow)
        self.hide()

    def switch(self, mode: str) -> None:
        """Go to the mode "blank" or "spotlight"; or away, if it is that already or ""."""
        self.mode = "" if mode == self.mode else mode
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, self.mode != "blank")
        self.setVisible(bool(self.mode))
        if self.mode:
            self._timer.start()
        else:
            self._timer.stop()
        self.raise_()
        self._follow()
        self.update()

    def _follow(self) -> None:
        self.setGeometry(self._window.rect())
        centre = QPointF(self.mapFromGlobal(QCursor.pos()))
        if self.mode == "spotlight" and centre != self._centre:
            self._centre = centre
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        shape = QPainterPath()
        shape.addRect(QRectF(self.rect()))
        if self.mode == "spotlight":
            shape.addEllipse(self._centre, px(110), px(110))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(shape, QColor(0, 0, 0, 255 if self.mode == "blank" else 150))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.switch("")


class Presenter:
    """Takes the window into presenting and out again.

    `rearrange` is called whenever the window must look different.
    """

    def __init__(
        self, window: QWidget, preferences: Preferences, rearrange: Callable[[], None]
    ) -> None:
        self._window = window
        self._preferences = preferences
        self._rearrange = rearrange
        self.on = self._controls = False
        self.cover = ScreenCover(window)

    @property
    def bare(self) -> bool:
        """Whether the controls are tucked away."""
        return self.on and not self._controls

    @property
    def magnification(self) -> float:
        return self._preferences.values.text_scale if self.bare else 1.0

    @property
    def magnification_of_lessons(self) -> float:
        """Their stage is made for the hall, and so starts from 1."""
        return self.magnification / USUAL_TEXT_SCALE if self.bare else 1.0

    def toggle(self, full_screen: bool = True) -> None:
        self.on = not self.on
        self._controls = False
        if full_screen:
            others = self._window.windowState() & ~Qt.WindowState.WindowFullScreen
            self._window.setWindowState(
                others | Qt.WindowState.WindowFullScreen if self.on else others
            )
        self.cover.switch("")
        self._rearrange()

    def toggle_controls(self) -> None:
        self._controls = not self._controls
        self._rearrange()

    def magnify(self, notches: int) -> None:
        scale = self._preferences.values.text_scale + _NOTCH * notches
        self._preferences.values.text_scale = round(min(max(scale, _SMALLEST), _LARGEST), 2)
        self._rearrange()
