"""Lets the lecturer name something on the stage by clicking it, or an area by dragging."""

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.widgets.highlights import shapes_of, target_under
from simulator.lessons.targets import ScreenTarget

_LEAST_DRAG = 8  # pixels
_CLICKED_AREA = (0.2, 0.14)  # of the stage's width and height


class TargetPicker(QWidget):
    """Lies over the stage, and outlines what a click would pick."""

    picked = Signal(str)

    def __init__(self, stage: QWidget) -> None:
        super().__init__(stage, mouseTracking=True, visible=False)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._stage = stage
        self._pressed: QPoint | None = None
        self._target: ScreenTarget | None = None

    def cover(self) -> None:
        self.setGeometry(self._stage.rect())
        if self.isHidden():
            self._target = None
            self.show()
            self.raise_()

    def _target_for(self, point: QPoint) -> ScreenTarget:
        start = self._pressed
        if start is not None and (point - start).manhattanLength() >= _LEAST_DRAG:
            return self._area(QRect(start, point).normalized())
        across, down = _CLICKED_AREA
        around = QRect(0, 0, round(across * self.width()), round(down * self.height()))
        around.moveCenter(point)
        return target_under(self._stage, point) or self._area(around)

    def _area(self, box: QRect) -> ScreenTarget:
        part = QRectF(box.intersected(self.rect()))
        across, down = self.width(), self.height()
        shares = part.x() / across, part.y() / down, part.width() / across, part.height() / down
        return ScreenTarget.of("area", *(f"{share:.3f}" for share in shares))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._target = self._target_for(event.position().toPoint())
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        target = self._target_for(event.position().toPoint())
        self._pressed = None
        self.picked.emit(str(target))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._target:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                for shape in shapes_of(self._stage, self._target):
                    painter.strokePath(shape, theme.pen("accent", 1.5, dashed=True))
