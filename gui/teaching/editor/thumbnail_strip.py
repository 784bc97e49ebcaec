"""The row of a lesson's steps, in which they are selected and dragged into order."""

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from gui import theme
from gui.teaching.cards import label_of
from gui.teaching.editor.history import LessonHistory
from gui.teaching.editor.thumbnails import StepThumbnails
from gui.theme import px
from gui.widgets.controls import explain
from simulator.lessons.schema import Step

_LEAST_DRAG = 8  # pixels
_EMPTY = "Drop a PDF or pictures here, or set up any scene and add its view (Ctrl+L)."


def _marks_of(step: Step) -> str:
    clicks = len(step.script)
    counted = "" if not clicks else "1 click" if clicks == 1 else f"{clicks} clicks"
    return " · ".join(filter(None, (counted, "?" if step.question else "")))


class ThumbnailStrip(QAbstractScrollArea):
    """Only the steps in view are painted, so its cost does not grow with the lesson."""

    chosen = Signal(int)
    moved = Signal(int, int)  # from one place to another

    def __init__(self, history: LessonHistory) -> None:
        super().__init__()
        self._history = history
        self.thumbnails = StepThumbnails()
        self._pressed: tuple[int, QPoint] | None = None
        self._dragged_to: QPoint | None = None
        self._followed = (-1, -1)
        self._edge_scroller = QTimer(self, interval=30)
        self._edge_scroller.timeout.connect(self._scroll_at_edge)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        explain(self, "Steps", "Drag a step to move it, or press Ctrl+← and Ctrl+→.")
        history.changed.connect(self._follow)

    @property
    def _cell(self) -> QSize:
        return QSize(px(112), px(78))

    def restyle(self) -> None:
        self.setFixedHeight(self._cell.height() + px(8))
        self._followed = (-1, -1)
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._followed = (-1, -1)
        self._follow()

    def box_of(self, place: int) -> QRect:
        left = place * self._cell.width() - self.horizontalScrollBar().value()
        return QRect(QPoint(left, 0), self._cell)

    def _position_of(self, point: QPoint) -> float:
        """In steps, from the left of the first."""
        return (point.x() + self.horizontalScrollBar().value()) / self._cell.width()

    def _follow(self) -> None:
        count = len(self._history.lesson.steps)
        bar = self.horizontalScrollBar()
        room = self.viewport().width()
        bar.setRange(0, max(0, count * self._cell.width() - room))
        bar.setPageStep(room)
        bar.setSingleStep(self._cell.width() // 3)
        if (self._history.place, count) != self._followed:
            self._followed = (self._history.place, count)
            box = self.box_of(self._history.place)
            bar.setValue(bar.value() + min(box.left(), 0) + max(box.right() - room, 0))
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar = self.horizontalScrollBar()
        turn = event.angleDelta() if event.pixelDelta().isNull() else event.pixelDelta()
        bar.setValue(bar.value() - max(turn.x(), turn.y(), key=abs))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        place = int(self._position_of(point))
        if event.button() == Qt.MouseButton.LeftButton and place < len(self._history.lesson.steps):
            self._pressed = (place, point)
            self.chosen.emit(place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._pressed and (point - self._pressed[1]).manhattanLength() >= _LEAST_DRAG:
            self._dragged_to = point
            self._edge_scroller.start()
            self.viewport().update()

    def _scroll_at_edge(self) -> None:
        if self._dragged_to is not None:
            x = self._dragged_to.x()
            beyond = min(x - px(40), 0) + max(x + px(40) - self.viewport().width(), 0)
            self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() + beyond)

    def _gap_under(self, point: QPoint) -> int:
        return max(0, min(round(self._position_of(point)), len(self._history.lesson.steps)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed and self._dragged_to is not None:
            source = self._pressed[0]
            gap = self._gap_under(event.position().toPoint())
            self.moved.emit(source, gap - 1 if gap > source else gap)
        self._pressed = None
        self._dragged_to = None
        self._edge_scroller.stop()
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        steps = self._history.lesson.steps
        room = self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if not steps:
                painter.setPen(theme.colour("muted"))
                painter.setFont(theme.font())
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter, _EMPTY)
            first = int(self._position_of(room.topLeft()))
            last = int(self._position_of(room.topRight()))
            for place in reversed(range(first, min(last + 1, len(steps)))):
                self._paint_step(painter, place, steps[place])
            if self._dragged_to is not None:
                x = max(self.box_of(self._gap_under(self._dragged_to)).left(), 1)
                painter.fillRect(x - 1, 0, 3, self._cell.height(), theme.colour("accent"))

    def _paint_step(self, painter: QPainter, place: int, step: Step) -> None:
        cell = QRectF(self.box_of(place))
        frame = cell.adjusted(px(4), px(3), -px(4), -px(17))
        name = label_of(step)
        painter.fillRect(frame, theme.colour("field"))
        painter.setFont(theme.font(0.85))
        image = self.thumbnails.image_of(self._history.lesson, step)
        if not image.isNull():
            size = image.size().toSizeF().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio)
            box = QRectF(frame.topLeft(), size)
            box.moveCenter(frame.center())
            painter.drawImage(box, image)
        elif not step.slide:
            painter.setPen(theme.colour("ink"))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(frame.adjusted(3, 2, -3, -2), flags, name[:45])
        if marks := _marks_of(step):
            width = painter.fontMetrics().horizontalAdvance(marks) + px(8)
            badge = QRectF(frame.right() - width, frame.bottom() - px(14), width, px(14))
            painter.fillRect(badge, theme.colour("accent"))
            painter.setPen(theme.colour("card"))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, marks)
        selected = place == self._history.place
        painter.setPen(theme.pen("accent", 2.5) if selected else theme.pen("border"))
        painter.drawRect(frame)
        painter.setPen(theme.colour("ink" if selected else "muted"))
        line = QRectF(frame.left(), frame.bottom() + px(2), frame.width(), px(15))
        words = painter.fontMetrics().elidedText(
            f"{place + 1}  {name}", Qt.TextElideMode.ElideRight, round(line.width())
        )
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, words)
