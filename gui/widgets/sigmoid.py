"""The curve that turns a neuron's input into a probability, with an update's point and draw."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF

from gui import theme
from gui.theme import px
from gui.widgets.formula import digits
from gui.widgets.motion import Motion, eased
from gui.widgets.numbers import number
from simulator.boltzmann.update_details import UpdateDetails

_SAMPLES = np.linspace(-1, 1, 61) ** 3  # densest where a cold curve is steep


def argument_of(details: UpdateDetails) -> float:
    """Where the update lies along its curve: z for Gibbs, ΔE for Metropolis."""
    return details.field if details.rule == "gibbs" else details.flip_cost


def probability_texts(details: UpdateDetails) -> tuple[str, str]:
    """The probability and the draw. The hall's fewer digits must still tell them apart."""
    probability, draw = details.probability, details.draw
    places = digits() if abs(probability - draw) > 1e-3 else 4
    text = number(probability, 2) if probability < 1e-3 else f"{probability:.{places}f}"
    return text, f"{draw:.{places}f}"


@dataclass(frozen=True)
class SigmoidBox:
    """The curve of `details` in `box`, from −`reach` to `reach`, with marks of this `weight`."""

    box: QRectF
    reach: float
    details: UpdateDetails
    weight: float = 1.0

    def place(self, argument: float, probability: float) -> QPointF:
        box = self.box
        across = box.center().x() + argument / self.reach * box.width() / 2
        return QPointF(across, box.bottom() - probability * box.height())

    def on_curve(self, argument: float) -> tuple[float, float]:
        return argument, float(self.details.response(np.array([argument]))[0])

    def sliding_point(self, motion: Motion) -> tuple[float, float]:
        argument = argument_of(self.details)
        if (share := motion.share("slide")) == 1:
            return argument, self.details.probability
        return self.on_curve(eased(share) * argument)

    def falling_draw(self, motion: Motion) -> float | None:
        """Its height; None until it is drawn, or if it plays no part."""
        if self.details.is_decided or not (share := motion.share("draw")):
            return None
        return 1 - (1 - self.details.draw) * share**2

    def paint_curve(self, painter: QPainter) -> None:
        painter.setPen(theme.pen("border"))
        painter.drawLine(self.place(0, 0), self.place(0, 1))
        arguments = self.reach * _SAMPLES
        points = map(self.place, arguments.tolist(), self.details.response(arguments).tolist())
        painter.setPen(theme.pen("ink", 1.8 * self.weight))
        painter.drawPolyline(QPolygonF(list(points)))

    def paint_draw(self, painter: QPainter, draw: float) -> None:
        painter.setPen(theme.pen("heat", 1.5 * self.weight, dashed=True))
        painter.drawLine(QLineF(self.place(-self.reach, draw), self.place(self.reach, draw)))

    def paint_point(self, painter: QPainter, point: tuple[float, float]) -> None:
        painter.setPen(theme.pen("accent", 1.2 * self.weight))
        painter.drawLine(self.place(point[0], 0), self.place(*point))
        painter.setBrush(theme.colour("accent"))
        painter.drawEllipse(self.place(*point), px(4 * self.weight), px(4 * self.weight))
