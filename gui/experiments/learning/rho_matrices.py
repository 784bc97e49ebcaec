"""ρ⁺, ρ⁻ and Δw as coloured matrices."""

import math
import re

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, RIGHT, Canvas, text_width, write, write_paragraph
from gui.widgets.colour_maps import as_image, cell_at, draw_colour_key, signed_colours
from gui.widgets.copyable_numbers import Sheet, matrix_sheet
from gui.widgets.numbers import SteadyScale, number
from simulator.arrays import Floats
from simulator.experiments.learning.snapshot import LearningSnapshot

_NUMBERED_CELL = 24
_TITLES = {"ρ⁺ clamped": "clamped", "ρ⁻ free": "free", "Δw": "ink"}
_CURVE = 0.65  # lifts small values, such as the ρ of sparse patterns


class RhoMatricesView(Canvas):
    entry_clicked = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.snapshot: LearningSnapshot | None = None
        self.entry: tuple[int, int] | None = None
        self._step_scale = SteadyScale()

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        self.snapshot = snapshot
        self.refresh()

    def _matrices(self, snapshot: LearningSnapshot) -> list[Floats | None]:
        return [
            snapshot.rho_plus,
            snapshot.rho_minus,
            snapshot.update.step if snapshot.update else None,
        ]

    def sheet(self) -> Sheet:
        if (snapshot := self.snapshot) is None:
            return []
        pairs = zip(_TITLES, self._matrices(snapshot), strict=True)
        names = snapshot.network.names
        return [row for title, m in pairs if m is not None for row in matrix_sheet(m, names, title)]

    def boxes(self) -> list[QRectF]:
        gap = px(8)
        large = self.height() > px(330)
        margin = px(30) if large else 0  # for the units' names
        side = min((self.width() - 2 * gap - px(4)) / 3 - margin, self.height() - px(40) - margin)
        pitch = min((self.width() - gap - px(4)) / 2, self.height() / 2 - px(44))
        if pitch - margin > side:  # in a tall panel, Δw goes under the other two
            side = int(pitch - margin)
            down = pitch + px(44)
            left = (self.width() - px(4) - gap) / 2 - side
            top = self.height() / 2 - down + margin + px(19)
            corners = (0, 0), (pitch + gap, 0), ((pitch + gap) / 2, down)
            return [QRectF(round(left + x), round(top + y), side, side) for x, y in corners]
        left = (self.width() - px(4) - 3 * (side + margin) - 2 * gap) / 2 + margin
        top = (self.height() - side - px(40) + margin) / 2 + px(19)
        return [
            QRectF(round(left + k * (side + gap + margin)), round(top), int(side), int(side))
            for k in range(3)
        ]

    def draw(self, painter: QPainter) -> None:
        if (snapshot := self.snapshot) is None:
            return
        boxes = self.boxes()
        matrices = self._matrices(snapshot)
        step = matrices[2]
        reach = (
            self._step_scale.top or 1
            if step is None
            else self._step_scale.fit(float(np.abs(step).max()))
        )
        # Small steps are written in thousandths, say, since a cell has room for two digits.
        numbered = boxes[0].width() / snapshot.network.size >= px(_NUMBERED_CELL)
        zoom = 10 ** max(0, math.floor(-math.log10(reach))) if numbered else 1
        matrices[2] = None if step is None else zoom * step
        reach = zoom * reach
        named = self.height() > px(330) and boxes[0].width() / snapshot.network.size >= px(15)
        for box, matrix, limit, title in zip(boxes, matrices, (1, 1, reach), _TITLES, strict=True):
            heading = QRectF(box.left(), box.top() - px(19), box.width(), px(18))
            if named:
                heading.translate(0, -px(20))
            name = f"Δw × {zoom:,}" if title == "Δw" and zoom > 1 else title
            write(painter, heading, name, CENTRE, _TITLES[title], theme.font(bold=True))
            if matrix is None:
                painter.fillRect(box, theme.colour("field"))
                write_paragraph(painter, box.adjusted(4, 4, -4, -4), "not measured yet")
            else:
                self._draw_cells(painter, box, matrix, limit, snapshot)
                self._draw_frame(painter, box, snapshot)
            if named:
                self._draw_names(painter, box, snapshot.network.names)
        self._draw_key(painter, boxes[0].united(boxes[1]), 1, "diagonal: means")
        self._draw_key(painter, boxes[2], reach, "")

    def _draw_cells(
        self,
        painter: QPainter,
        box: QRectF,
        matrix: Floats,
        limit: float,
        snapshot: LearningSnapshot,
    ) -> None:
        stride = max(1, int(len(matrix) / box.width()))  # no more cells than pixels
        fractions = (matrix[::stride, ::stride] / limit).clip(-1, 1)
        colours = signed_colours(fractions, _CURVE)
        colours[~snapshot.mask[::stride, ::stride]] = theme.colour("border").rgb()
        painter.drawImage(box, as_image(colours))
        cell = box.width() / len(matrix)
        if cell < px(_NUMBERED_CELL):
            return
        font = theme.font_of_height(round(min(cell * 0.37, px(18))))
        for (j, i), value in np.ndenumerate(matrix):
            text = re.sub(r"\b0\.", ".", f"{value:z.2f}").replace("-", "−")
            text = "0" if text == ".00" else text.removesuffix(".00")
            spot = QRectF(box.left() + i * cell, box.top() + j * cell, cell, cell)
            if snapshot.mask[j, i] and text_width(text, font) <= cell + 2:
                strong = abs(value) > 0.6 * limit
                write(
                    painter,
                    spot.adjusted(-2, 0, 2, 0),
                    text,
                    CENTRE,
                    "card" if strong else "ink",
                    font,
                )

    def _draw_names(self, painter: QPainter, box: QRectF, names: tuple[str, ...]) -> None:
        cell = box.width() / len(names)
        small = theme.font(0.8)
        for k, name in enumerate(names):
            above = QRectF(box.left() + k * cell, box.top() - px(18), cell, px(18))
            write(painter, above, name, CENTRE, "muted", small)
            beside = QRectF(box.left() - px(32), box.top() + k * cell, px(29), cell)
            write(painter, beside, name, RIGHT, "muted", small)

    def _draw_frame(self, painter: QPainter, box: QRectF, snapshot: LearningSnapshot) -> None:
        """The outline, a rule between visible and hidden units, and the chosen entry."""
        network = snapshot.network
        cell = box.width() / network.size
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(theme.pen("faint"))
        painter.drawRect(box)
        if snapshot.rho_plus is None:
            return
        split = network.visible * cell
        painter.drawLine(
            QPointF(box.left() + split, box.top()), QPointF(box.left() + split, box.bottom())
        )
        painter.drawLine(
            QPointF(box.left(), box.top() + split), QPointF(box.right(), box.top() + split)
        )
        if self.entry:
            painter.setPen(theme.pen("ink", 1.6))
            j, i = self.entry
            painter.drawRect(QRectF(box.left() + i * cell, box.top() + j * cell, cell, cell))

    def _draw_key(self, painter: QPainter, above: QRectF, limit: float, remark: str) -> None:
        small = theme.font(0.85)
        line = QRectF(above.left(), above.bottom() + px(3), above.width(), px(16))
        if remark:
            write(painter, line, remark, RIGHT, "muted", small)
            line.setWidth(line.width() - text_width(remark, small) - px(12))
        draw_colour_key(painter, line, number(-limit, 2), number(limit, 2), _CURVE)

    def _entry_at(self, point: QPointF) -> tuple[int, int] | None:
        size = self.snapshot.network.size if self.snapshot else 0
        for box in self.boxes() if size else ():
            if (
                cell := cell_at(point, box.topLeft(), box.width() / size, size**2, size)
            ) is not None:
                return divmod(cell, size)
        return None

    def describe(self, point: QPointF) -> str | None:
        if self.snapshot is None or (entry := self._entry_at(point)) is None:
            return None
        first, second = (self.snapshot.network.names[unit] for unit in entry)
        if not self.snapshot.mask[entry]:
            return f"{first} and {second} are not connected"
        lines = [f"Bias of {first}" if entry[0] == entry[1] else f"Weight {first} – {second}"]
        for name, matrix in zip(("ρ⁺", "ρ⁻", "Δ"), self._matrices(self.snapshot), strict=True):
            if matrix is not None:
                lines.append(f"{name} = {number(matrix[entry])}")
        return "\n".join(lines)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        entry = self._entry_at(event.position())
        if entry and self.snapshot and self.snapshot.mask[entry]:
            self.entry_clicked.emit(*entry)
