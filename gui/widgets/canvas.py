"""The base of hand-drawn views, and ways of writing text on them."""

from functools import lru_cache

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.widgets.hover import Hover

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ONE_LINE = int(Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip)


class VectorPainter(QPainter):
    """A painter that paints into an SVG or PDF file."""


def sharpness(painter: QPainter) -> float:
    """Pixels to a unit of length, for the parts that are drawn as small pictures."""
    return 4.0 if isinstance(painter, VectorPainter) else painter.device().devicePixelRatioF()


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    align: Qt.AlignmentFlag = CENTRE,
    colour_role: str = "ink",
    font: QFont | None = None,
) -> None:
    """One line of plain text, cut short with an ellipsis if it does not fit."""
    font = font or theme.font()
    painter.setFont(font)
    painter.setPen(theme.colour(colour_role))
    if text_width(text, font) > box.width() + 1:
        text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(box, int(align) | _ONE_LINE, text)


def write_upwards(painter: QPainter, box: QRectF, text: str) -> None:
    painter.save()
    painter.translate(box.bottomLeft())
    painter.rotate(-90)
    write(painter, QRectF(0, 0, box.height(), box.width()), text, CENTRE, "muted", theme.font(0.92))
    painter.restore()


def write_paragraph(painter: QPainter, box: QRectF, text: str, colour_role: str = "muted") -> None:
    painter.setFont(theme.font())
    painter.setPen(theme.colour(colour_role))
    painter.drawText(box, CENTRE | Qt.TextFlag.TextWordWrap, text)


def text_width(text: str, font: QFont | None = None) -> float:
    return advance(text, font or theme.font()) + 1


@lru_cache(maxsize=4096)
def advance(text: str, font: QFont) -> float:
    """The width of `text`. It is cached, since most calls into Qt must wait to regain the GIL."""
    return QFontMetricsF(font).horizontalAdvance(text)


class Canvas(QWidget):
    """Subclasses give `draw`, and `describe` for what lies under the pointer."""

    def __init__(self) -> None:
        super().__init__()
        self.message = ""  # shown in place of the drawing
        self.exposed = QRect()  # the part that is being drawn
        self.hover = Hover(self, lambda point: None if self.message else self.describe(point))

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def describe(self, point: QPointF) -> str | None:
        return None

    def refresh(self, part: QRect | None = None) -> None:
        self.update(part or self.rect())
        self.hover.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter, event.rect())

    def paint(self, painter: QPainter, exposed: QRect | None = None) -> None:
        self.exposed = exposed or self.rect()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.message:
            write_paragraph(painter, QRectF(self.rect()).adjusted(8, 0, -8, 0), self.message)
        else:
            self.draw(painter)
