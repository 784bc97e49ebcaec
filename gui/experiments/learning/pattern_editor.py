"""A dialog for typing or drawing training patterns. The text and the pictures follow each other."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QWidget

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, Canvas, write
from gui.widgets.colour_maps import cell_at, draw_pattern, picture_shape
from gui.widgets.controls import Choice, NumberBox, column, explain, label, row
from gui.widgets.dialogs import size_dialog
from simulator.arrays import Ints
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import OFF, ON, UNKNOWN, Patterns, as_patterns, values_of
from simulator.boltzmann.starting_network import matched_to
from simulator.errors import InputError
from simulator.experiments.learning.events import SetTask, WeightsFrom
from simulator.experiments.learning.training_sets import LearningSetup, plain_task
from simulator.files.tables.patterns import parse_table

_SYMBOLS = {OFF: "0", ON: "1", UNKNOWN: "?"}
_WEIGHTS: dict[WeightsFrom, str] = {
    "present": "the present weights",
    "start": "the given weights",
    "fresh": "fresh weights",
}


def _rows_of(data: Patterns) -> Ints:
    """Each pattern, repeated in proportion to its share as far as that stays short."""
    return data.marks.repeat(1 if data.counts is None else data.counts, axis=0)


class _PatternGrid(Canvas):
    """Drag to paint: the first pixel touched decides whether the stroke turns pixels on or off.
    The right button makes them unknown. Under each row is its pattern's share of the data."""

    painted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: Ints = np.zeros((1, 1), np.int64)
        self.columns = 1
        self._ink = ON

    def tiles(self) -> tuple[float, list[QPointF]]:
        rows, columns = picture_shape(self.rows.shape[1], self.columns)
        count = min(len(self.rows), 60)
        below = px(16)

        def cell_for(across: int) -> float:
            down = math.ceil(count / across)
            tallest = (self.height() / down - below) / (rows + 0.6)
            return min(self.width() / across / (columns + 1), tallest, px(34))

        most_across = max(1, min(count, self.width() // px(44)))
        across = max(range(most_across, 0, -1), key=cell_for)
        cell = max(cell_for(across), 1)
        pitch = QPointF(max((columns + 1) * cell, px(44)), (rows + 0.6) * cell + below)
        margin = QPointF((pitch.x() - columns * cell) / 2, 0.5 * cell)
        places = (divmod(k, across) for k in range(count))
        return cell, [margin + QPointF(c * pitch.x(), r * pitch.y()) for r, c in places]

    def shares(self) -> list[str]:
        """For each row on show, how many of all the rows are that pattern: "3/7"."""
        shown = self.rows[: len(self.tiles()[1])]
        return [f"{(self.rows == row).all(axis=1).sum()}/{len(self.rows)}" for row in shown]

    def draw(self, painter: QPainter) -> None:
        painter.fillRect(QRectF(self.rect()), theme.colour("card"))
        cell, corners = self.tiles()
        rows, columns = picture_shape(self.rows.shape[1], self.columns)
        for corner, values, share in zip(corners, self.rows, self.shares(), strict=False):
            draw_pattern(painter, corner, cell, values, self.columns)
            line = QRectF(corner.x(), corner.y() + rows * cell + 1, columns * cell, px(16))
            line.adjust(-px(22), 0, px(22), 0)
            write(painter, line, share, CENTRE, "muted", theme.font(0.88))

    def _paint(self, event: QMouseEvent, starting: bool) -> None:
        cell, corners = self.tiles()
        for values, corner in zip(self.rows, corners, strict=False):
            pixel = cell_at(event.position(), corner, cell, len(values), self.columns)
            if pixel is not None:
                if starting:
                    self._ink = OFF if values[pixel] == ON else ON
                erasing = event.buttons() & Qt.MouseButton.RightButton
                values[pixel] = UNKNOWN if erasing else self._ink
                self.painted.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._paint(event, starting=True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self._paint(event, starting=False)


class PatternEditor(QDialog):
    task_chosen = Signal(object)  # a SetTask

    def __init__(self, parent: QWidget, task: LearningSetup, network: Network) -> None:
        super().__init__(parent)
        self.setWindowTitle("Training patterns")
        self._task = task
        self._network = network
        self._first_rows = _rows_of(task.data)
        self._typed_names: tuple[str, ...] | None = None
        self._fault = ""
        self.text = QPlainTextEdit()
        self.canvas = _PatternGrid()
        self.problem = label(wrap=True)
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        explain(
            self.text,
            "Patterns",
            "One pattern a line, such as 0110, or 01?0 with a gap. Repeat a line to stress it.",
        )
        self.weights = Choice()
        explain(self.weights, "Learn from", "The weights with which these patterns are begun.")
        for choice, words in _WEIGHTS.items():
            if choice != "start" or task.start:
                self.weights.addItem(words, choice)
        self.weights.setCurrentText(_WEIGHTS["present" if task.start else "fresh"])
        self.width_box = NumberBox(whole=True, least=1)
        explain(self.width_box, "Picture width", "How many pixels make one row of a picture.")
        self.add = QPushButton("Add a pattern")
        self.use = QPushButton("Learn these")
        cancel = QPushButton("Cancel")
        for button in (self.add, self.use, cancel):
            button.setAutoDefault(False)
        sides = row(
            column(label("Type one pattern a line; ? is unknown", "heading"), self.text), gap=12
        )
        drawing = column(label("or draw; the right button makes gaps", "heading"))
        drawing.addWidget(self.canvas, 1)
        sides.addLayout(drawing, 2)
        sides.setStretch(0, 1)
        buttons = row(
            self.add,
            label("Picture width", "muted"),
            self.width_box,
            None,
            label("Learn from", "muted"),
            self.weights,
            cancel,
            self.use,
        )
        layout = column(sides, self.problem, buttons, gap=8)
        layout.setContentsMargins(14, 14, 14, 14)
        self.setLayout(layout)
        size_dialog(self, 780, 420)
        self.canvas.rows = self._first_rows.copy()
        self._set_width(task.columns)
        self._write_text()
        if task.data.is_blank:
            self.text.selectAll()
        self._check()
        self.text.setFocus()
        self.weights.currentIndexChanged.connect(self._check)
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
        lines = ("".join(_SYMBOLS[mark] for mark in marks) for marks in self.canvas.rows.tolist())
        self.text.setPlainText("\n".join([*self._header, *lines]))

    def _read_text(self) -> None:
        self._fault = ""
        try:
            table, names = parse_table(self.text.toPlainText())
        except InputError as error:
            self._fault = str(error)
        else:
            resized = table.shape[1] != self.canvas.rows.shape[1]
            self.canvas.rows = np.where(np.isnan(table), UNKNOWN, table > 0)
            self._typed_names = names
            self._set_width(plain_task(as_patterns(table)).columns if resized else None)
        for drawing_tool in (self.canvas, self.add):  # they would overwrite half-typed text
            drawing_tool.setEnabled(not self._fault)
        self._check()

    @property
    def _header(self) -> list[str]:
        """The line of names that the user typed, if any."""
        quoted = ('"' + name.replace('"', '""') + '"' for name in self._typed_names or ())
        return [" ".join(quoted)] if self._typed_names else []

    def _patterns(self) -> Patterns:
        rows = self.canvas.rows
        old = self._task.data
        names = self._typed_names or (old.names if old.width == rows.shape[1] else None)
        if np.array_equal(rows, self._first_rows):  # its shares may be more than lines can say
            return replace(old, names=names)
        return as_patterns(values_of(rows), names)

    def _check(self) -> None:
        """Say what is wrong, or worth knowing, before anything changes."""
        fault = self._fault
        remark = ""
        if not fault and (data := self._patterns()).is_blank:
            fault = f"Type patterns of {data.width} bits, one for each of {self._visible_names()}."
        elif not fault and self.weights.currentData() != "fresh":
            try:
                _, remark = matched_to(self._network, data)
            except InputError as error:
                fault = f"{error}. Only fresh weights can learn these."
        text = fault or remark
        self.problem.setText(text[:1].upper() + text[1:])
        self.use.setEnabled(not fault)

    def _visible_names(self) -> str:
        names = [name[:12] for name in self._network.names[: self._network.visible]]
        return ", ".join(names if len(names) <= 8 else [*names[:3], "…", names[-1]])

    def _add_pattern(self) -> None:
        blank = np.full_like(self.canvas.rows[:1], OFF)
        has_none = (self.canvas.rows == UNKNOWN).all()
        self.canvas.rows = blank if has_none else np.vstack([self.canvas.rows, blank])
        self._write_text()

    def _finish(self) -> None:
        task = LearningSetup(self._patterns(), self.canvas.columns)
        self.task_chosen.emit(SetTask(task, self.weights.currentData()))
        self.accept()
