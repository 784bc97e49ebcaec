"""Shows a part of the stage larger, drawn afresh so that it stays sharp."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, QSize
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.plots.printing import raster_of

_FILLED = 0.8  # the share of the box that the subject may take


def window_on(subject: QRectF, box: QRectF, most: float) -> QRectF:
    """The part of `box`, and of its shape, that shows `subject` magnified by up to `most`."""
    share = max(subject.width() / box.width(), subject.height() / box.height()) / _FILLED
    window = QRectF(box)
    window.setSize(box.size() * min(max(share, 1 / most), 1))
    window.moveCenter(subject.center())
    window.moveLeft(min(max(window.left(), box.left()), box.right() - window.width()))
    window.moveTop(min(max(window.top(), box.top()), box.bottom() - window.height()))
    return window


class Magnifier(QWidget):
    """`paint_stage` paints all that lies under it, in the coordinates of its parent."""

    def __init__(self, stage: QWidget, paint_stage: Callable[[QPainter], None]) -> None:
        super().__init__(stage)
        self._paint_stage = paint_stage
        self.window_shown = QRectF()
        self._image = QImage()
        self.hide()

    def magnify(self, window: QRectF, box: QRect) -> None:
        """Fill `box` with what `window` holds just now.

        The picture is made here, since painting a plot makes it ask to be painted again.
        """
        self.window_shown = window
        self.setGeometry(box)
        size = QSize(max(1, round(window.width())), max(1, round(window.height())))

        def paint(painter: QPainter) -> None:
            painter.translate(-window.topLeft())
            self._paint_stage(painter)

        self._image = raster_of(paint, size, box.size() * self.devicePixelRatioF())
        self.show()
        self.update()

    def print_onto(self, painter: QPainter) -> None:
        """As lines and text, in the coordinates of the parent."""
        box = QRectF(self.geometry())
        window = self.window_shown
        painter.save()
        painter.setClipRect(box)
        painter.fillRect(box, theme.colour("card"))
        painter.translate(box.topLeft())
        painter.scale(box.width() / window.width(), box.height() / window.height())
        painter.translate(-window.topLeft())
        self._paint_stage(painter)
        painter.restore()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawImage(self.rect(), self._image)
