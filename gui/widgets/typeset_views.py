"""Widgets of typeset text, whose terms can be pointed at."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from gui.theme import px
from gui.widgets.canvas import Canvas
from gui.widgets.typeset import (
    Block,
    Equations,
    Placed,
    TermStyles,
    Values,
    paint_items,
    paragraph,
)
from simulator.lessons.targets import ScreenTarget


class TypesetCanvas(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.items: Sequence[Placed] = ()
        self.styles = TermStyles()

    def draw(self, painter: QPainter) -> None:
        paint_items(painter, self.items, self.styles, QRectF(self.exposed))

    def _terms(self) -> list[tuple[ScreenTarget, QRectF]]:
        terms = (term for item in self.items for term in item.terms())
        return [term for term in terms if self.styles.opacities.get(term[0], 1)]

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        shape = QPainterPath()
        shape.setFillRule(Qt.FillRule.WindingFill)
        for each, box in self._terms():
            if each == target:
                shape.addRoundedRect(box, box.height() / 6, box.height() / 6)
        return None if shape.isEmpty() else shape

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        """The innermost term there."""
        under = [term for term in self._terms() if term[1].contains(point)]
        return min(under, key=lambda term: term[1].width())[0] if under else None


class TextView(TypesetCanvas):
    """A paragraph, as high as its width makes it, and hidden while it is empty. `size` is before
    `px`."""

    def __init__(self, size: int = 13, colour_role: str = "ink", bold: bool = False) -> None:
        super().__init__()
        self._size = size
        self._colour_role = colour_role
        self._bold = bold
        self._text = ""
        self._values: Values = None
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def set_text(self, text: str, values: Values = None) -> None:
        self.setVisible(bool(text.strip()))
        if (text, values) != (self._text, self._values):
            self._text = text
            self._values = values
            self.setAccessibleName(text)
            self.restyle()

    def _block(self) -> Block:
        size = px(self._size)
        return paragraph(
            self._text, size, self.width(), self._values, self._colour_role, self._bold
        )

    def restyle(self) -> None:
        block = self._block()
        self.items = block.moved(0, 1)
        self.setFixedHeight(round(block.height) + 2)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.restyle()


class EquationView(TextView):
    """The same for the lines of a formula."""

    def _block(self) -> Block:
        room = max(self.width() - 2, 20)
        equations = Equations.fitting([self._text], px(self._size), room)
        return equations.set(self._text, self._values, room)
