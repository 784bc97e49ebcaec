"""The hidden units' probabilities for some examples, as one picture."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.experiments.stack.unit_selection import UnitSelection, layer_name, numbered
from gui.theme import px
from gui.widgets.canvas import CENTRE, Canvas, text_width, write, write_upwards
from gui.widgets.copyable_numbers import Sheet, matrix_sheet
from gui.widgets.numbers import number
from gui.widgets.shaded_images import Pictures, draw_footer
from simulator.arrays import Singles
from simulator.experiments.stack.snapshot import StackSnapshot

_EXAMPLES = 30


class HiddenActivity(Canvas):
    """P(h = 1 | v) by example and unit. A dark column is always on; a blank one is never used."""

    def __init__(self, selection: UnitSelection) -> None:
        super().__init__()
        self._selection = selection
        self._remark = ""
        self.means: Pictures | None = None
        self._all_means: Singles | None = None

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        trainer, monitor = snapshot.layer(self._selection.layer)
        means = trainer.rbm.hidden_means(monitor.states[:_EXAMPLES])
        self._all_means = means
        shown = means[:, : max(1, self.width() // 4)]
        self.means = Pictures(shown.reshape(1, -1), (shown.shape[0], shown.shape[1]))
        self._remark = f"{layer_name(snapshot, trainer)}P(h = 1 | v); mean {means.mean():.3f}"
        self.refresh()

    def sheet(self) -> Sheet:
        if (means := self._all_means) is None:
            return []
        examples = numbered("Example ", len(means))
        return matrix_sheet(means, examples, "P(h = 1 | v)", numbered("h", means.shape[1]))

    def _box(self) -> QRectF:
        return QRectF(self.rect()).adjusted(px(18), 2, -2, -px(36))

    def draw(self, painter: QPainter) -> None:
        if self.means:
            box = self._box()
            self.means.draw(painter, [box])
            self._write_numbers(painter, box, self.means)
            write_upwards(painter, QRectF(0, box.top(), px(16), box.height()), "example")
            line = QRectF(box.left(), box.bottom() + 1, box.width(), px(16))
            units = f"hidden units 1 to {self.means.shape[1]}"
            write(painter, line, units, CENTRE, "muted", theme.font(0.92))
            footer = QRectF(0, self.height() - px(16), self.width(), px(16))
            draw_footer(painter, footer, self._remark, signed=False)

    def _write_numbers(self, painter: QPainter, box: QRectF, means: Pictures) -> None:
        """Only where they fit."""
        rows, columns = means.shape
        width, height = box.width() / columns, box.height() / rows
        font = theme.font(0.85)
        if width < text_width("0.00", font) + px(4) or height < px(14):
            return
        for cell, probability in enumerate(means.values[0].tolist()):
            row, column = divmod(cell, columns)
            spot = QRectF(box.left() + column * width, box.top() + row * height, width, height)
            ink = "card" if probability > 0.5 else "ink"
            write(painter, spot, f"{probability:.2f}", CENTRE, ink, font)

    def describe(self, point: QPointF) -> str | None:
        if not self.means or (cell := self.means.cell_at(self._box(), point)) is None:
            return None
        example, unit = divmod(cell, self.means.shape[1])
        probability = number(float(self.means.values[0, cell]))
        return f"Example {example + 1}, hidden unit {unit + 1}\nP(h = 1 | v) = {probability}"
