"""A dialog for typing or drawing training patterns. The text and the pictures follow each other."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QWidget

from gui import theme
from gui.theme import px
from gui.widgets.canvas import Canvas
from gui.widgets.colour_maps import cell_at, draw_pattern, picture_shape
from gui.widgets.controls import NumberBox, column, explain, label, row
from simulator.arrays import Bools
from simulator.boltzmann.patterns import as_patterns
from simulator.errors import InputError
from simulator.experiments.learning.training_sets import LearningSetup, plain_task
from simulator.files.tables.patterns import parse_table

_MOST_ROWS = 2000


def _rows_of(task: LearningSetup) -> Bools:
    """Each pattern, repeated in proportion to its share as far as that stays short."""
    shares = task.data.shares
    for least in range(1, 50):
        counts = shares / shares.min() * least
        if np.allclose(counts, counts.round()) and counts.sum() <= _MOST_ROWS:
            return np.repeat(task.data.on, counts.round().astype(int), axis=0)
    return task.data.on.copy()


class _PatternGrid(Canvas):
    """Drag to paint: the first pixel touched decides whether the stroke turns pixels on or off."""

    painted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows = np.zeros((1, 1), bool)
        self.columns = 1
        self._ink = True

    def tiles(self) -> tuple[float, list[QPointF]]:
        rows, columns = picture_shape(self.rows.shape[1], self.columns)
        count = min(len(self.rows), 60)

        def cell_for(across: int) -> float:
            down = math.ceil(count / across)
            return min(
                self.width() / across / (columns + 1), self.height() / down / (rows + 1), px(34)
            )

        across = max(range(count, 0, -1), key=cell_for)
        cell = cell_for(across)
        places = (divmod(k, across) for k in range(count))
        return cell, [
            QPointF(c * (columns + 1) + 0.5, r * (rows + 1) + 0.5) * cell for r, c in places
        ]

    def draw(self, painter: QPainter) -> None:
        painter.fillRect(QRectF(self.rect()), theme.colour("card"))
        cell, corners = self.tiles()
        for corner, values in zip(corners, self.rows, strict=False):
            draw_pattern(painter, corner, cell, values, self.columns)

    def _paint(self, point: QPointF, starting: bool) -> None:
        cell, corners = self.tiles()
        for values, corner in zip(self.rows, corners, strict=False):
            if (pixel := cell_at(point, corner, cell, len(values), self.columns)) is not None:
                if starting:
                    self._ink = not values[pixel]
                values[pixel] = self._ink
                self.painted.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._paint(event.position(), starting=True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._paint(event.position(), starting=False)


class PatternEditor(QDialog):
    task_chosen = Signal(object)

    def __init__(self, parent: QWidget, task: LearningSetup) -> None:
        super().__init__(parent)
        self.setWindowTitle("Training patterns")
        self._names = task.data.names
        self.text = QPlainTextEdit()
        self.canvas = _PatternGrid()
        self.problem = label(wrap=True)
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        explain(
            self.text, "Patterns", "One pattern a line, such as 0110. Repeat a line to stress it."
        )
        self.width_box = NumberBox(whole=True, least=1)
        explain(self.width_box, "Picture width", "How many pixels make one row of a picture.")
        self.add = QPushButton("Add a pattern")
        self.use = QPushButton("Learn these")
        cancel = QPushButton("Cancel")
        for button in (self.add, self.use, cancel):
            button.setAutoDefault(False)
        sides = row(column(label("Type one pattern a line", "heading"), self.text), gap=12)
        drawing = column(label("or draw", "heading"))
        drawing.addWidget(self.canvas, 1)
        sides.addLayout(drawing, 2)
        sides.setStretch(0, 1)
        buttons = row(
            self.add, label("Picture width", "muted"), self.width_box, None, cancel, self.use
        )
        layout = column(sides, self.problem, buttons, gap=8)
        layout.setContentsMargins(14, 14, 14, 14)
        self.setLayout(layout)
        self.resize(px(720), px(420))
        self.canvas.rows = _rows_of(task)
        self._set_width(task.columns)
        self._write_text()
        self.text.textChanged.connect(self._read_text)
        self.canvas.painted.connect(self._write_text)
        self.width_box.entered.connect(self._set_width)
        self.add.clicked.connect(self._add_pattern)
        self.use.clicked.connect(self._finish)
        cancel.clicked.connect(self.reject)
        self.finished.connect(self.deleteLater)

    def _set_width(self, value: object) -> None:
        if isinstance(value, int | float):
            self.canvas.columns = max(1, min(int(value), self.canvas.rows.shape[1]))
        self.width_box.set_value(self.canvas.columns)
        self.canvas.update()

    def _write_text(self) -> None:
        self.text.setPlainText(
            "\n".join("".join(map(str, bits)) for bits in self.canvas.rows.astype(int))
        )

    def _read_text(self) -> None:
        try:
            table, _ = parse_table(self.text.toPlainText())
            problem = ""
        except InputError as error:
            problem = str(error)
        else:
            resized = table.shape[1] != self.canvas.rows.shape[1]
            self.canvas.rows = table > 0
            self._set_width(plain_task(as_patterns(table)).columns if resized else None)
        self.problem.setText(problem[:1].upper() + problem[1:])
        self.use.setEnabled(not problem)
        for drawing_tool in (self.canvas, self.add):  # they would overwrite half-typed text
            drawing_tool.setEnabled(not problem)

    def _add_pattern(self) -> None:
        self.canvas.rows = np.vstack([self.canvas.rows, np.zeros_like(self.canvas.rows[0])])
        self._write_text()

    def _finish(self) -> None:
        rows = self.canvas.rows
        names = self._names if self._names and len(self._names) == rows.shape[1] else None
        self.task_chosen.emit(LearningSetup(as_patterns(rows, names), self.canvas.columns))
        self.accept()
