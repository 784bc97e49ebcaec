"""ρ⁺, ρ⁻ and Δw as coloured matrices."""

import math
import re
from itertools import compress

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPainterPath

from gui import theme
from gui.experiments.learning.hall_matrices import (
    PARTS,
    TITLES,
    draw_hall_matrices,
    hall_grids,
    outline_of,
)
from gui.plots.hall_matrix import BIAS, MOST_UNITS, HallMatrix
from gui.plots.targets import Opacities
from gui.theme import px
from gui.widgets.canvas import (
    CENTRE,
    LEFT,
    RIGHT,
    Canvas,
    VectorPainter,
    text_width,
    write,
    write_paragraph,
)
from gui.widgets.colour_maps import as_image, cell_at, draw_colour_key, signed_colours
from gui.widgets.copyable_numbers import Sheet, matrix_sheet
from gui.widgets.hall_table import shape_of_boxes
from gui.widgets.numbers import SteadyScale, number
from simulator.arrays import Floats
from simulator.experiments.learning.snapshot import LearningSnapshot
from simulator.lessons.targets import ScreenTarget

_MOST_VECTOR_UNITS = 64
_CURVE = 0.65  # lifts small values, such as the ρ of sparse patterns


def _smallest_text(painter: QPainter) -> float:
    """In pixels. A vector figure can be enlarged, so it may have finer print than the screen."""
    return px(4 if isinstance(painter, VectorPainter) else 8)


def _number_font(painter: QPainter, cell: float) -> QFont | None:
    """The font in which "−.43" fits a cell, unless that is too small to read."""
    smallest = _smallest_text(painter)
    if cell * 0.43 < smallest:
        return None
    return theme.font_of_height(round(min(max(cell * 0.37, smallest), px(18))))


class RhoMatricesView(Canvas):
    """An entry is the target `cell a b` or `edge a b`, in all three. The matrices are `part plus`,
    `part minus` and `part change`."""

    entry_clicked = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.snapshot: LearningSnapshot | None = None
        self.entry: tuple[int, int] | None = None
        self._step_scale = SteadyScale()
        self._opacities: Opacities = {}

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
        pairs = zip(TITLES, self._matrices(snapshot), strict=True)
        names = snapshot.network.names
        return [row for title, m in pairs if m is not None for row in matrix_sheet(m, names, title)]

    def _grids(self) -> list[HallMatrix]:
        """The matrices' places in the hall; elsewhere, none."""
        if self.snapshot is None or not theme.look.hall:
            return []
        return hall_grids(self.width(), self.height(), self.snapshot.network.names[:MOST_UNITS])

    def fade(self, opacities: Opacities) -> None:
        self._opacities = opacities
        self.update()

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        if self.snapshot is None:
            return None
        shown = [self._opacities.get(part, 1) > 0 for part in PARTS]
        if grids := self._grids():
            if target in PARTS:
                return shape_of_boxes([outline_of(grids[PARTS.index(target)])])
            return shape_of_boxes(b for g in compress(grids, shown) for b in g.boxes_of(target))
        boxes = self.boxes()
        if target in PARTS:
            above = self._name_height(boxes[0].width()) + px(17)
            return shape_of_boxes([boxes[PARTS.index(target)].adjusted(0, -above, 0, 0)])
        names = self.snapshot.network.names
        ends = [target.names[0] if name == BIAS else name for name in target.names]
        if target.kind not in ("cell", "edge") or not set(ends) <= set(names):
            return None
        j, i = map(names.index, ends)
        cell = boxes[0].width() / len(names)
        spot = QRectF(i * cell, j * cell, cell, cell)
        return shape_of_boxes(spot.translated(box.topLeft()) for box in compress(boxes, shown))

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        """A weight's entry is its edge, so that the graph lights up with it."""
        if self.snapshot is None or (entry := self._entry_at(point)) is None:
            return None
        first, second = (self.snapshot.network.names[unit] for unit in entry)
        if first == second:
            return ScreenTarget("cell", (first, BIAS))
        return ScreenTarget.of("edge", first, second)

    def _name_font(self) -> QFont:
        return theme.font(0.8 if self.height() > px(330) else 0.72)

    def _name_width(self) -> float:
        """The room for the units' names beside a matrix."""
        names = self.snapshot.network.names[:64] if self.snapshot else ("",)
        longest = max(text_width(name[:20], self._name_font()) for name in names)
        return min(longest, px(60 if self.height() > px(330) else 26)) + px(3)

    def _name_height(self, side: float) -> float:
        """The room for them above one. Names that are wider than their column run upwards."""
        size = self.snapshot.network.size if self.snapshot else 1
        return px(12) if self._name_width() - px(2) <= side / size else self._name_width()

    def boxes(self) -> list[QRectF]:
        """Side by side, with the rows' names on the left of the first; or with Δw underneath."""
        gap = px(6)
        beside = self._name_width()
        width = self.width() - px(2) - beside
        arrangements = []
        for across, down in ((3, 1), (2, 2)):
            side = (width - (across - 1) * gap) / across
            above = self._name_height(min(side, self.height() / down - px(48)))
            side = max(1, int(min(side, self.height() / down - px(36) - above)))
            pitch = side + above + px(36) + (gap if down > 1 else 0)
            left = beside + (width - across * side - (across - 1) * gap) / 2
            top = max(0, (self.height() - down * pitch) / 2) + px(17) + above
            third = (2, 0) if down == 1 else (0.5, 1)
            arrangements.append(
                [
                    QRectF(round(left + x * (side + gap)), round(top + y * pitch), side, side)
                    for x, y in ((0, 0), (1, 0), third)
                ]
            )
        return max(arrangements, key=lambda boxes: boxes[0].width())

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
        if grids := self._grids():
            first = slice(MOST_UNITS), slice(MOST_UNITS)
            parts = [None if matrix is None else matrix[first] for matrix in matrices]
            entry = self.entry if self.entry and max(self.entry) < MOST_UNITS else None
            mask = snapshot.mask[first]
            draw_hall_matrices(painter, grids, parts, reach, mask, entry, self._opacities)
            if (size := snapshot.network.size) > MOST_UNITS:
                corner = QRectF(0, self.height() - px(18), self.width() / 4, px(18))
                write(painter, corner, f"{MOST_UNITS} of {size:,}", LEFT, "muted")
            return
        # Small steps are written in thousandths, say, since a cell has room for two digits.
        numbered = _number_font(painter, boxes[0].width() / snapshot.network.size) is not None
        zoom = 10 ** max(0, math.floor(-math.log10(reach))) if numbered else 1
        matrices[2] = None if step is None else zoom * step
        reach = zoom * reach
        above = self._name_height(boxes[0].width())
        for box, matrix, limit, title in zip(boxes, matrices, (1, 1, reach), TITLES, strict=True):
            heading = QRectF(box.left(), box.top() - above - px(17), box.width(), px(17))
            heading.adjust(-px(4), 0, px(4), 0)
            name = f"Δw × {zoom:,}" if title == "Δw" and zoom > 1 else title
            write(painter, heading, name, CENTRE, TITLES[title], theme.font(bold=True))
            if matrix is None:
                painter.fillRect(box, theme.colour("field"))
                write_paragraph(painter, box.adjusted(4, 4, -4, -4), "not measured yet")
            else:
                self._draw_cells(painter, box, matrix, limit, snapshot)
                self._draw_frame(painter, box, snapshot)
            starts_row = box is boxes[0] or box.top() > boxes[0].top()
            self._draw_names(painter, box, snapshot.network.names, starts_row)
        self._draw_key(painter, boxes[0].united(boxes[1]), 1, "diagonal: means")
        self._draw_key(painter, boxes[2], reach, "")
        for target, opacity in self._opacities.items():
            if shape := self.shape_of(target):
                painter.fillPath(shape, theme.colour("card", 1 - opacity))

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
        cell = box.width() / len(matrix)
        if isinstance(painter, VectorPainter) and len(matrix) <= _MOST_VECTOR_UNITS:
            for (j, i), colour in np.ndenumerate(colours):
                spot = QRectF(box.left() + i * cell, box.top() + j * cell, cell, cell)
                painter.fillRect(spot, QColor.fromRgb(int(colour)))
        else:
            painter.drawImage(box, as_image(colours))
        if (font := _number_font(painter, cell)) is None:
            return
        for (j, i), value in np.ndenumerate(matrix):
            text = re.sub(r"\b0\.", ".", f"{value:z.2f}").replace("-", "−")
            text = "0" if text == ".00" else text.removesuffix(".00")
            if text_width(text, font) > cell + 2:
                text = f"{value:z.1f}".replace("-", "−")
            spot = QRectF(box.left() + i * cell - 2, box.top() + j * cell, cell + 4, cell)
            if snapshot.mask[j, i]:
                write(
                    painter, spot, text, CENTRE, "card" if abs(value) > 0.6 * limit else "ink", font
                )

    def _draw_names(
        self, painter: QPainter, box: QRectF, names: tuple[str, ...], rows_too: bool
    ) -> None:
        """Where there is no room for all, every second or third, and so on."""
        cell = box.width() / len(names)
        font = self._name_font()
        if cell >= _smallest_text(painter):
            font = theme.font_of_height(min(font.pixelSize(), int(cell)))
        beside = self._name_width()
        above = self._name_height(box.width())
        for k in range(0, len(names), math.ceil(font.pixelSize() / max(cell, 1e-3))):
            name = names[k]
            line = QRectF(box.left() - beside, box.top() + k * cell, beside - px(2), cell)
            if rows_too:
                write(painter, line, name, RIGHT, "muted", font)
            if above != beside:
                line = QRectF(box.left() + k * cell - 1, box.top() - above, cell + 2, above)
                write(painter, line, name, CENTRE, "muted", font)
                continue
            painter.save()
            painter.translate(box.left() + k * cell, box.top() - px(2))
            painter.rotate(-90)
            write(painter, QRectF(0, 0, above - px(2), cell), name, LEFT, "muted", font)
            painter.restore()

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
            line.setWidth(line.width() - px(8))
            write(painter, line, remark, RIGHT, "muted", small)
            line.setWidth(line.width() - text_width(remark, small) - px(12))
        draw_colour_key(painter, line, number(-limit, 2), number(limit, 2), _CURVE)

    def _entry_at(self, point: QPointF) -> tuple[int, int] | None:
        size = self.snapshot.network.size if self.snapshot else 0
        if grids := self._grids():
            for j, i in filter(None, (grid.entry_at(point) for grid in grids)):
                return j, j if i == len(grids[0].names) else i
            return None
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
