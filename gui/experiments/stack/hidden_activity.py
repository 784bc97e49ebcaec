"""The hidden units' probabilities for some examples, as one picture."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.experiments.stack.unit_selection import UnitSelection, layer_name
from gui.theme import px
from gui.widgets.canvas import CENTRE, Canvas, write, write_upwards
from gui.widgets.numbers import number
from gui.widgets.shaded_images import Pictures, draw_footer
from simulator.experiments.stack.snapshot import StackSnapshot

_EXAMPLES = 30


class HiddenActivity(Canvas):
    """P(h = 1 | v) by example and unit. A dark column is always on; a blank one is never used."""

    def __init__(self, selection: UnitSelection) -> None:
        super().__init__()
        self._selection = selection
        self._remark = ""
        self.means: Pictures | None = None

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        trainer, monitor = snapshot.layer(self._selection.layer)
        means = trainer.rbm.hidden_means(monitor.states[:_EXAMPLES])
        shown = means[:, : max(1, self.width() // 4)]
        self.means = Pictures(shown.reshape(1, -1), (shown.shape[0], shown.shape[1]))
        self._remark = f"{layer_name(snapshot, trainer)}P(h = 1 | v); mean {means.mean():.3f}"
        self.refresh()

    def _box(self) -> QRectF:
        return QRectF(self.rect()).adjusted(px(18), 2, -2, -px(36))

    def draw(self, painter: QPainter) -> None:
        if self.means:
            box = self._box()
            self.means.draw(painter, [box])
            write_upwards(painter, QRectF(0, box.top(), px(16), box.height()), "example")
            line = QRectF(box.left(), box.bottom() + 1, box.width(), px(16))
            units = f"hidden units 1 to {self.means.shape[1]}"
            write(painter, line, units, CENTRE, "muted", theme.font(0.92))
            footer = QRectF(0, self.height() - px(16), self.width(), px(16))
            draw_footer(painter, footer, self._remark, signed=False)

    def describe(self, point: QPointF) -> str | None:
        if not self.means or (cell := self.means.cell_at(self._box(), point)) is None:
            return None
        example, unit = divmod(cell, self.means.shape[1])
        probability = number(float(self.means.values[0, cell]))
        return f"Example {example + 1}, hidden unit {unit + 1}\nP(h = 1 | v) = {probability}"
