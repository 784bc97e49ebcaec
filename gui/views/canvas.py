"""The base of hand-drawn views, and ways of writing text on them."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.views.hover import Hover

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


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
        self.message = ""  # shown in place of the drawing
        self.hover = Hover(self, lambda point: None if self.message else self.describe(point))

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def describe(self, point: QPointF) -> str | None:
        return None

    def refresh(self) -> None:
        self.update()
        self.hover.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.message:
                write_paragraph(painter, QRectF(self.rect()).adjusted(8, 0, -8, 0), self.message)
            else:
                self.draw(painter)
