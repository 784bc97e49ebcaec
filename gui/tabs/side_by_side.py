"""A part of a view beside the same part of its twin, each under a heading."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, Canvas, write
from gui.widgets.controls import column, row
from gui.widgets.copyable_numbers import Sheet, tabulated_in


class _Heading(Canvas):
    def __init__(self, subject: QWidget) -> None:
        super().__init__()
        self.text = ""
        self._subject = subject

    def restyle(self) -> None:
        self.setFixedHeight(px(22))

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.setAccessibleName(text)
            self.update()

    def describe(self, point: object) -> str:
        return self.text

    def sheet(self) -> Sheet:
        return [[self.text]] if tabulated_in(self._subject) else []

    def draw(self, painter: QPainter) -> None:
        box = QRectF(self.rect())
        painter.fillRect(box, theme.colour("field"))
        write(
            painter, box.adjusted(px(4), 0, -px(4), 0), self.text, CENTRE, font=theme.font(1, True)
        )


class SideBySide(QWidget):
    """It only borrows `original`, which is shown alone whenever there is no twin."""

    def __init__(self, original: QWidget, twin: QWidget) -> None:
        super().__init__()
        self.original = original
        self.twin = twin
        self.headings = _Heading(original), _Heading(twin)
        self._halves = QWidget(), QWidget()
        self._columns = [column(heading, gap=2) for heading in self.headings]
        for half, layout in zip(self._halves, self._columns, strict=True):
            half.setLayout(layout)
            half.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._columns[1].addWidget(twin, 1)
        self._pair = row(*self._halves, gap=10)
        self.setLayout(self._pair)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def borrow(self) -> None:
        if self.original.parent() is not self._halves[0]:
            self._columns[0].addWidget(self.original, 1)
        self.original.show()

    def show_labels(self, own: str, twin: str, with_twin: bool = True) -> None:
        for heading, text in zip(self.headings, (own, twin), strict=True):
            heading.set_text(text)
        self._halves[1].setVisible(with_twin)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """One goes above the other only where they would not fit across."""
        needed = 2 * max(part.minimumSizeHint().width() for part in (self.original, self.twin))
        across = self.width() >= max(needed, self.height())
        direction = QBoxLayout.Direction
        self._pair.setDirection(direction.LeftToRight if across else direction.TopToBottom)
        for layout in (self._pair, *self._columns):  # some views go by their size as they draw
            layout.activate()
