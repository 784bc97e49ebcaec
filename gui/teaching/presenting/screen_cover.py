"""What lies over the projected window: a blank, a spotlight, or a frozen picture of it."""

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSizeF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QCursor,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPixmap,
)
from PySide6.QtWidgets import QLabel, QWidget

from gui.theme import px
from gui.widgets.motion import Motion


def fitted(size: QSizeF, room: QRectF) -> QRectF:
    """The largest box of that shape in the middle of `room`."""
    box = QRectF(room.topLeft(), size.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    box.moveCenter(room.center())
    return box


class ScreenCover(QWidget):
    """Covers the window: wholly, or but for a circle at the pointer. Either may lie over a frozen
    picture, under which the window goes on working."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.mode = ""
        self.pointer: QPointF | None = None  # in the window, while the real one is in its mirror
        self._frozen: QPixmap | None = None
        self._lifted = False
        self._centre = QPointF()
        self._timer = QTimer(self, interval=25)
        self._timer.timeout.connect(self._follow_pointer)
        self.hide()

    @property
    def frozen(self) -> bool:
        return self._frozen is not None

    def switch(self, mode: str) -> None:
        """Go to the mode "blank" or "spotlight"; or away, if it is that already or ""."""
        self.mode = "" if mode == self.mode else mode
        self._show()

    def set_frozen(self, frozen: bool) -> None:
        if frozen and (hover_label := self._window.findChild(QLabel, "hover")):
            hover_label.hide()
        with Motion.still():
            self._frozen = self.picture_beneath(spotlit=False) if frozen else None
        self._show()

    def picture_beneath(self, spotlit: bool = True) -> QPixmap:
        """The window as it is, were it neither blank nor frozen."""
        mode = self.mode
        self.mode = mode if spotlit and mode == "spotlight" else ""
        self._lifted = True
        try:
            return self._window.grab()
        finally:
            self.mode = mode
            self._lifted = False

    def _show(self) -> None:
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, self.mode != "blank")
        self.setGeometry(self._window.rect())
        self.setVisible(bool(self.mode) or self.frozen)
        if self.isHidden():
            self._window.removeEventFilter(self)
        else:
            self._window.installEventFilter(self)
        if self.mode == "spotlight":
            self._timer.start()
            self._follow_pointer()
        else:
            self._timer.stop()
        self.raise_()
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._window.rect())
        elif event.type() == QEvent.Type.UpdateRequest and (self.frozen or self.mode == "blank"):
            self.raise_()  # before each painting, since hover labels and rings raise themselves
        return False

    def _follow_pointer(self) -> None:
        centre = self.pointer or QPointF(self.mapFromGlobal(QCursor.pos()))
        if centre != self._centre:
            self._centre = centre
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        room = QRectF(self.rect())
        shape = QPainterPath()
        shape.addRect(room)
        if self.mode == "spotlight":
            shape.addEllipse(self._centre, px(110), px(110))
        with QPainter(self) as painter:
            if self._frozen is not None and not self._lifted:
                painter.fillRect(room, Qt.GlobalColor.black)
                painter.drawPixmap(fitted(QSizeF(self._frozen.size()), room).toRect(), self._frozen)
            if self.mode:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.fillPath(shape, QColor(0, 0, 0, 255 if self.mode == "blank" else 150))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.switch("")
