"""Hidden activity and the confusion matrix."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.experiments.stack.focus import Focus, layer_name
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, Canvas, text_width, write, write_upwards
from gui.widgets.numbers import number
from gui.widgets.pictures import Pictures, draw_footer
from gui.widgets.sheets import Sheet, matrix_sheet
from simulator.deep.classifier import ClassifierTrainer
from simulator.experiments.stack.monitors import ClassifierMonitor
from simulator.experiments.stack.snapshot import StackSnapshot

_EXAMPLES = 30
_MOST_NAMED_CLASSES = 20


class HiddenActivity(Canvas):
    """P(h = 1 | v) by example and unit. A dark column is always on; a blank one is never used."""

    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self._focus = focus
        self._remark = ""
        self.means: Pictures | None = None

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        trainer, monitor = snapshot.layer(self._focus.layer)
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


class ConfusionMatrix(Canvas):
    """Counts of labels against predictions: correct ones in green, mistakes in red."""

    def __init__(self) -> None:
        super().__init__()
        self.counts = np.zeros((0, 0), int)
        self._classes: tuple[str, ...] = ()
        self._classifier_name = ""

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        monitor = snapshot.monitors[-1]
        trainer = snapshot.active
        if isinstance(monitor, ClassifierMonitor) and isinstance(trainer, ClassifierTrainer):
            self._classes = trainer.examples.classes
            self.counts = monitor.confusion(monitor.leader, len(self._classes))
            several = len(trainer.classifiers) > 1
            self._classifier_name = (
                f" ({trainer.classifiers[monitor.leader].name})" if several else ""
            )
            self.refresh()

    def sheet(self) -> Sheet:
        return matrix_sheet(self.counts, self._classes, "label, and how it was read")

    def _box(self) -> QRectF:
        widest = max(text_width(name, theme.font(0.85)) for name in self._classes)
        return QRectF(self.rect()).adjusted(px(22) + min(widest, px(52)), 0, -2, -px(30))

    def draw(self, painter: QPainter) -> None:
        if not (count := len(self.counts)):
            return
        box = self._box()
        right = np.eye(count, dtype=bool)
        width, height = box.width() / count, box.height() / count
        font = theme.font_of_height(min(px(20), round(min(0.82 * height, 0.42 * width))))
        tops = np.where(right, self.counts.max(), max(8, self.counts[~right].max()))
        painter.fillRect(box, theme.colour("field"))
        for truth, prediction in np.argwhere(self.counts):
            cell = QRectF(
                box.left() + prediction * width, box.top() + truth * height, width, height
            )
            share = self.counts[truth, prediction] / tops[truth, prediction]
            colour = theme.colour("clamped" if truth == prediction else "heat", 0.1 + 0.45 * share)
            painter.fillRect(cell.adjusted(0.5, 0.5, -0.5, -0.5), colour)
            if count <= _MOST_NAMED_CLASSES:
                write(painter, cell, str(self.counts[truth, prediction]), CENTRE, "ink", font)
        small = theme.font_of_height(min(px(11), round(height)))
        for k, name in enumerate(self._classes if count <= _MOST_NAMED_CLASSES else ()):
            side = QRectF(px(17), box.top() + k * height, box.left() - px(21), height)
            write(painter, side, name, RIGHT, "muted", small)
            under = QRectF(box.left() + k * width, box.bottom(), width, px(14))
            fits = text_width(name, small) <= width
            write(
                painter, under, name if fits else name[:3], CENTRE if fits else LEFT, "muted", small
            )
        write_upwards(painter, QRectF(0, box.top(), px(16), box.height()), "label")
        line = QRectF(box.left(), self.height() - px(16), box.width(), px(16))
        write(painter, line, f"read as{self._classifier_name}", CENTRE, "muted", theme.font(0.92))

    def describe(self, point: QPointF) -> str | None:
        if not len(self.counts):
            return None
        count = len(self.counts)
        cell = Pictures(self.counts.reshape(1, -1), (count, count)).cell_at(self._box(), point)
        if cell is None:
            return None
        truth, prediction = (self._classes[k][:40] for k in divmod(cell, count))
        return f"{self.counts.flat[cell]:,} labelled {truth} and read as {prediction}"
