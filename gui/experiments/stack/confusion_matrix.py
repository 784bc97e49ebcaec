"""The confusion matrix of the best classifier."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, Canvas, text_width, write, write_upwards
from gui.widgets.copyable_numbers import Sheet, matrix_sheet
from gui.widgets.shaded_images import Pictures
from simulator.deep.classifier import ClassifierTrainer
from simulator.experiments.stack.monitors import ClassifierMonitor
from simulator.experiments.stack.snapshot import StackSnapshot

_LEAST_TEXT = 7  # pixels high; smaller names and numbers are left to the hover text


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
        digits = len(str(self.counts.max()))
        size = min(px(20), round(min(0.82 * height, 1.26 * width / max(digits, 3))))
        font = theme.font_of_height(max(size, 1))
        tops = np.where(right, self.counts.max(), max(8, self.counts[~right].max()))
        painter.fillRect(box, theme.colour("field"))
        for truth, prediction in np.argwhere(self.counts):
            cell = QRectF(
                box.left() + prediction * width, box.top() + truth * height, width, height
            )
            share = self.counts[truth, prediction] / tops[truth, prediction]
            colour = theme.colour("clamped" if truth == prediction else "heat", 0.1 + 0.45 * share)
            painter.fillRect(cell.adjusted(0.5, 0.5, -0.5, -0.5), colour)
            if size >= _LEAST_TEXT:
                write(painter, cell, str(self.counts[truth, prediction]), CENTRE, "ink", font)
        small = theme.font_of_height(max(min(px(11), round(height)), 1))
        for k, name in enumerate(self._classes if height >= _LEAST_TEXT else ()):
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
