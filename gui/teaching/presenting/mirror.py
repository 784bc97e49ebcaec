"""A live picture of the projected window, through which the mouse and a stylus work it."""

import time

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSizeF, Qt, QTimer
from PySide6.QtGui import (
    QContextMenuEvent,
    QEnterEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QShowEvent,
    QTabletEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget
from shiboken6 import isValid

from gui import theme
from gui.teaching.presenting.laptop_look import LaptopLook
from gui.teaching.presenting.screen_cover import ScreenCover, fitted
from gui.widgets.canvas import CENTRE, write

_LEAST_SECONDS_APART = 1 / 30
_SHARE_OF_TIME = 0.25  # the most that taking pictures may cost the projector
_FOCUS_KEYS = (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)


def _focus_by_click(widget: QWidget | None) -> None:
    """As Qt does, though only for the system's own clicks."""
    while widget and not widget.focusPolicy() & Qt.FocusPolicy.ClickFocus:
        widget = widget.parentWidget()
    if widget:
        widget.setFocus(Qt.FocusReason.MouseFocusReason)


class Mirror(QWidget):
    """It takes a picture only after the window has been painted, and so costs nothing at rest."""

    def __init__(self, source: QWidget, cover: ScreenCover, look: LaptopLook) -> None:
        super().__init__()
        self._source = source
        self._cover = cover
        self._look = look
        self.picture = QPixmap()
        self.warning = ""  # that the hall sees something else
        self._pressed: QWidget | None = None  # it has the pointer until the release
        self._under: QWidget | None = None
        self._due = 0.0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._take_picture)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMouseTracking(True)
        self.setTabletTracking(True)
        self.setAccessibleName("The projector's picture")

    @property
    def box(self) -> QRectF:
        """Where the picture is."""
        room = QRectF(self.rect()).adjusted(2, 2 + self._band_height, -2, -2)
        return QRectF(fitted(QSizeF(self._source.size()), room).toRect())

    @property
    def _band_height(self) -> int:
        """The warning goes above the picture, where it hides nothing."""
        return round(24 * self._look.scale) if self.warning else 0

    def warn(self, warning: str) -> None:
        if warning != self.warning:
            self.warning = warning
            self.setAccessibleDescription(warning)
            self._ask_for_picture()

    def showEvent(self, event: QShowEvent) -> None:
        self._source.installEventFilter(self)
        self._ask_for_picture()

    def hideEvent(self, event: QHideEvent) -> None:
        self._source.removeEventFilter(self)
        self._timer.stop()
        self._pressed = None
        self.leaveEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._ask_for_picture()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.UpdateRequest, QEvent.Type.Resize, QEvent.Type.Show):
            self._ask_for_picture()
        return False

    def _ask_for_picture(self) -> None:
        if not self._timer.isActive():
            self._timer.start(max(0, round(1000 * (self._due - time.perf_counter()))))

    def _take_picture(self) -> None:
        began = time.perf_counter()
        self.picture = self._cover.picture_beneath().scaled(
            (self.box.size() * self.devicePixelRatioF()).toSize(),
            mode=Qt.TransformationMode.SmoothTransformation,
        )
        cost = time.perf_counter() - began
        self._due = began + max(_LEAST_SECONDS_APART, cost / _SHARE_OF_TIME)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.box
        with self._look.applied(), QPainter(self) as painter:
            edge = 2 if self.warning else 1
            colour = theme.colour("heat" if self.warning else "border")
            painter.fillRect(box.adjusted(-edge, -edge, edge, edge), colour)
            painter.drawPixmap(box.toRect(), self.picture)
            if self.warning:
                band = QRectF(0, 0, box.width() + 2 * edge, self._band_height)
                band.moveBottomLeft(box.topLeft() - QPointF(edge, edge))
                painter.fillRect(band, colour)
                write(painter, band, self.warning, CENTRE, "card", theme.font(1.1, bold=True))

    def _aim(self, point: QPointF) -> tuple[QWidget, QPointF, QPointF]:
        """The widget that a point here stands for, and the point in it and on the screen."""
        source = self._source
        box = self.box
        spot = (point - box.topLeft()) * (source.width() / max(box.width(), 1))
        self._cover.pointer = spot
        target = self._pressed or source.childAt(spot.toPoint()) or source
        on_screen = source.mapToGlobal(spot)
        local = target.mapFromGlobal(on_screen)
        if target is not self._under:
            self._leave()
            self._under = target
            QApplication.sendEvent(target, QEnterEvent(local, spot, on_screen))
        return target, local, on_screen

    def _leave(self) -> None:
        if self._under and isValid(self._under):
            QApplication.sendEvent(self._under, QEvent(QEvent.Type.Leave))
        self._under = None

    def leaveEvent(self, event: QEvent) -> None:
        self._cover.pointer = None
        self._leave()

    def _pass_on_mouse(self, event: QMouseEvent) -> None:
        is_release = event.type() == QEvent.Type.MouseButtonRelease
        if event.buttons() == event.button() and not is_release:
            self._pressed = None  # a menu may have swallowed the release
        target, local, on_screen = self._aim(event.position())
        self._pressed = target if event.buttons() else None
        if event.type() == QEvent.Type.MouseButtonPress:
            self.setFocus()
            _focus_by_click(target)
        held = event.button(), event.buttons(), event.modifiers(), event.pointingDevice()
        QApplication.sendEvent(target, QMouseEvent(event.type(), local, on_screen, *held))
        self.setCursor(target.cursor())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            self._pass_on_mouse(event)
            return True
        if isinstance(event, QKeyEvent) and event.key() not in _FOCUS_KEYS:
            self._pass_on_key(event)
            return True
        return super().event(event)

    def _pass_on_key(self, event: QKeyEvent) -> None:
        """To what was last clicked. A field may then claim digits that would be shortcuts."""
        focused = self._source.focusWidget()
        QApplication.sendEvent(focused if focused and focused.isVisible() else self._source, event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        target, _, on_screen = self._aim(event.position())
        turn = event.pixelDelta(), event.angleDelta()
        held = event.buttons(), event.modifiers()
        # Qt hands only the system's own wheel events on to parents.
        widget: QWidget | None = target
        while widget:
            local = widget.mapFromGlobal(on_screen)
            copy = QWheelEvent(local, on_screen, *turn, *held, event.phase(), event.inverted())
            is_taken = QApplication.sendEvent(widget, copy) and copy.isAccepted()
            widget = None if is_taken else widget.parentWidget()

    def tabletEvent(self, event: QTabletEvent) -> None:
        """If nothing there takes a stylus, Qt sends the same again as the mouse."""
        target, local, on_screen = self._aim(event.position())
        copy = QTabletEvent(
            event.type(),
            event.pointingDevice(),
            local,
            on_screen,
            event.pressure(),
            event.xTilt(),
            event.yTilt(),
            event.tangentialPressure(),
            event.rotation(),
            event.z(),
            event.modifiers(),
            event.button(),
            event.buttons(),
        )
        copy.ignore()
        QApplication.sendEvent(target, copy)
        event.setAccepted(copy.isAccepted())
        if copy.isAccepted():
            self._pressed = target if event.buttons() else None

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        target, local, _ = self._aim(QPointF(event.pos()))
        copy = QContextMenuEvent(event.reason(), local.toPoint(), event.globalPos())
        QApplication.sendEvent(target, copy)
