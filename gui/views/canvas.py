"""The base of hand-drawn views, and the live label that follows the pointer."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QHideEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from gui import theme

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def show_hover(owner: QWidget, point: QPointF | None, text: str | None) -> None:
    """Unlike a tooltip, this appears at once, updates live, and never reads its text as HTML."""
    window = owner.window()
    label = window.findChild(QLabel, "hover", Qt.FindChildOption.FindDirectChildrenOnly)
    if point is None or not text:
        if label:
            label.hide()
        return
    if label is None:
        label = QLabel(window, textFormat=Qt.TextFormat.PlainText)
        label.setObjectName("hover")
        label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    label.setText(text)
    label.adjustSize()
    at = owner.mapTo(window, point.toPoint()) + QPoint(16, 18)
    if at.y() + label.height() > window.height():
        at.setY(max(0, at.y() - label.height() - 30))
    label.move(max(0, min(at.x(), window.width() - label.width() - 4)), at.y())
    label.show()
    label.raise_()


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    align: Qt.AlignmentFlag = CENTRE,
    tint: str = "ink",
    font: QFont | None = None,
) -> None:
    """One line of plain text, cut short with an ellipsis if it does not fit."""
    painter.setFont(font or theme.font())
    painter.setPen(theme.colour(tint))
    fitted = QFontMetricsF(painter.font()).elidedText(
        text, Qt.TextElideMode.ElideRight, box.width()
    )
    painter.drawText(box, align | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip, fitted)


def write_paragraph(painter: QPainter, box: QRectF, text: str, tint: str = "muted") -> None:
    painter.setFont(theme.font())
    painter.setPen(theme.colour(tint))
    painter.drawText(box, CENTRE | Qt.TextFlag.TextWordWrap, text)


def text_width(text: str, font: QFont | None = None) -> float:
    return QFontMetricsF(font or theme.font()).horizontalAdvance(text) + 1


class Canvas(QWidget):
    """Subclasses give `draw`, and `describe` for what lies under the pointer."""

    def __init__(self) -> None:
        super().__init__()
        self.pointer: QPointF | None = None
        self.message = ""  # shown in place of the drawing
        self.setMouseTracking(True)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def describe(self, point: QPointF) -> str | None:
        return None

    def refresh(self) -> None:
        self.update()
        if self.pointer is not None:
            self._update_hover()

    def _update_hover(self) -> None:
        text = None if self.pointer is None or self.message else self.describe(self.pointer)
        show_hover(self, self.pointer, text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.message:
                write_paragraph(painter, QRectF(self.rect()).adjusted(8, 0, -8, 0), self.message)
            else:
                self.draw(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position()
        self._update_hover()

    def leaveEvent(self, event: QEvent) -> None:
        self._forget_pointer()

    def hideEvent(self, event: QHideEvent) -> None:
        self._forget_pointer()

    def _forget_pointer(self) -> None:
        if self.pointer is not None:
            self.pointer = None
            self._update_hover()
            self.update()
