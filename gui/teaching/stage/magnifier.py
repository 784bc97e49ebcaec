"""Shows a part of the stage larger, drawn afresh so that it stays sharp."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.plots.printing import raster_of

_FILLED = 0.8  # the share of the box that the subject may take
POINTER_EVENTS = {
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseButtonRelease,
    QEvent.Type.MouseButtonDblClick,
    QEvent.Type.MouseMove,
    QEvent.Type.Wheel,
    QEvent.Type.ContextMenu,
}


class Lens(NamedTuple):
    """What lies in `window` is shown in `box`."""

    window: QRectF
    box: QRectF

    @property
    def transform(self) -> QTransform:
        window, box = self
        transform = QTransform.fromTranslate(box.left(), box.top())
        transform.scale(box.width() / window.width(), box.height() / window.height())
        return transform.translate(-window.left(), -window.top())


def window_on(subject: QRectF, box: QRectF, most: float, filled: float = _FILLED) -> QRectF:
    """The part of `box`, and of its shape, that shows `subject` magnified by up to `most`."""
    share = max(subject.width() / box.width(), subject.height() / box.height()) / filled
    window = QRectF(box)
    window.setSize(box.size() * min(max(share, 1 / most), 1))
    window.moveCenter(subject.center())
    window.moveLeft(min(max(window.left(), box.left()), box.right() - window.width()))
    window.moveTop(min(max(window.top(), box.top()), box.bottom() - window.height()))
    return window


class Magnifier(QWidget):
    """`paint_stage` paints all that lies under it, in the coordinates of its parent.

    It keeps the mouse to itself, since what lies under the pointer is not what is seen there.
    """

    def __init__(self, stage: QWidget | None, paint_stage: Callable[[QPainter], None]) -> None:
        super().__init__(stage)
        self._paint_stage = paint_stage
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self._window = QRectF()
        self._image = QImage()
        self.hide()

    @property
    def lens(self) -> Lens | None:
        return None if self.isHidden() else Lens(self._window, QRectF(self.geometry()))

    def magnify(self, window: QRectF, box: QRect) -> None:
        """Fill `box` with what `window` holds just now.

        The picture is made here, since painting a plot makes it ask to be painted again.
        """
        self._window = window
        self.setGeometry(box)
        size = QSize(max(1, round(window.width())), max(1, round(window.height())))
        rounding = size.width() / max(window.width(), 1)  # or ink would be off by a few pixels

        def paint(painter: QPainter) -> None:
            painter.scale(rounding, rounding)
            painter.translate(-window.topLeft())
            self._paint_stage(painter)

        self._image = raster_of(paint, size, box.size() * self.devicePixelRatioF())
        self.show()
        self.update()

    def print_onto(self, painter: QPainter) -> None:
        """As lines and text, in the coordinates of the parent."""
        box = QRectF(self.geometry())
        painter.save()
        painter.setClipRect(box)
        painter.fillRect(box, theme.colour("card"))
        painter.setTransform(Lens(self._window, box).transform, combine=True)
        self._paint_stage(painter)
        painter.restore()

    def event(self, event: QEvent) -> bool:
        if event.type() in POINTER_EVENTS:
            event.accept()
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawImage(self.rect(), self._image)
