"""The sigmoid as a view of its own. Its axis follows the weights alone, so cooling steepens it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QPainter, QPainterPath

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, Canvas, text_width, write, write_upwards
from gui.widgets.formula import digits
from gui.widgets.motion import Motion
from gui.widgets.numbers import SteadyScale, number, shortened, state_value
from gui.widgets.pointing import shape_of_box
from gui.widgets.sigmoid import SigmoidBox, argument_of, probability_texts
from simulator.boltzmann.gibbs_sampler import Rule
from simulator.boltzmann.network import OFF_VALUE, Network
from simulator.boltzmann.update_details import UpdateDetails
from simulator.lessons.targets import ScreenTarget

TITLE = "The sigmoid and the draw"
_POINT, _DRAW, _TEMPERATURE = (ScreenTarget.of("part", name) for name in ("point", "draw", "T"))


def _bare_curve(rule: Rule, off: float, temperature: float) -> UpdateDetails:
    """The update of a neuron without input, which serves for its curve."""
    none = np.zeros(0)
    return UpdateDetails(
        0, rule, off, none.astype(np.int64), none, none, 0, 0, temperature, 0.5, 0, off, off
    )


class SigmoidView(Canvas):
    def __init__(self, motion: Motion) -> None:
        super().__init__()
        self.setAccessibleName(TITLE)
        self._motion = motion
        motion.moved.connect(self._show_motion)
        self.curve = _bare_curve("gibbs", -1, 1)
        self.details: UpdateDetails | None = None
        self._network: Network | None = None
        self._largest_input = 0.0
        self._reach = SteadyScale()
        self._opacities: Mapping[ScreenTarget, float] = {}

    def show_update(
        self, details: UpdateDetails | None, network: Network, rule: Rule, temperature: float
    ) -> None:
        """An update that was made at another temperature keeps its input, but not its draw."""
        if network is not self._network:
            self._network = network
            inputs = abs(network.sparse_weights) @ np.ones(network.size) + np.abs(network.biases)
            self._largest_input = float(inputs.max(initial=0))
        self.details = details if details and details.rule == rule else None
        self.curve = _bare_curve(rule, OFF_VALUE[network.states], temperature)
        if self.details and self.details.temperature == temperature:
            self.curve = self.details
        span = 1 if rule == "gibbs" else 1 - self.curve.off
        self._reach.fit(span * self._largest_input or 1)
        self.refresh()

    @property
    def sigmoid(self) -> SigmoidBox:
        box = QRectF(self.rect()).adjusted(px(46), px(38), -px(14), -px(40))
        weight = 1.6 if theme.look.hall else float(np.clip(box.height() / px(180), 1, 2))
        return SigmoidBox(box, self._reach.top or 1, self.curve, weight)

    @property
    def point(self) -> tuple[float, float] | None:
        if self.details is None or not self._motion.share("slide"):
            return None
        if self.details is self.curve:
            return self.sigmoid.sliding_point(self._motion)
        return self.sigmoid.on_curve(argument_of(self.details))

    @property
    def draw_height(self) -> float | None:
        return self.sigmoid.falling_draw(self._motion) if self.details is self.curve else None

    def _readings(self) -> dict[ScreenTarget, tuple[str, str]]:
        """The words above the curve and their colours, as far as the motion has come."""
        readings = {_TEMPERATURE: (f"T = {number(self.curve.temperature, 3)}", "ink")}
        if (point := self.point) and self._motion.share("slide") == 1:
            probability = probability_texts(replace(self.curve, probability=point[1]))[0]
            letter = "z" if self.curve.rule == "gibbs" else "ΔE"
            text = f"{letter} = {number(point[0], digits())},  P = {probability}"
            readings[_POINT] = text, "accent"
        if self.draw_height is not None and self._motion.share("draw") == 1:
            side = "<" if self.curve.draw < self.curve.probability else "≥"
            readings[_DRAW] = f"u = {probability_texts(self.curve)[1]} {side} P", "heat"
        return readings

    def _reading_boxes(self) -> dict[ScreenTarget, QRectF]:
        """T and the point share the top line. The draw is by its own line, off the curve."""
        sigmoid = self.sigmoid
        boxes = {}
        for target, (text, _) in self._readings().items():
            width = text_width(text, theme.font(bold=True))
            box = boxes[target] = QRectF(px(4), px(2), width, px(20))
            if target == _POINT:
                box.moveRight(self.width() - px(4))
            elif target == _DRAW:
                high = self.curve.draw > 0.5
                level = sigmoid.place(0, self.curve.draw).y()
                box.moveTop(level + px(3) if high else level - px(23))
                box.moveLeft(sigmoid.box.left() + px(6))
                if high != (self.curve.rule == "gibbs"):
                    box.moveRight(sigmoid.box.right())
        if _POINT in boxes and boxes[_POINT].intersects(boxes[_TEMPERATURE]):
            del boxes[_POINT]
        return boxes

    def _show_motion(self) -> None:
        if self._motion.moves("slide", "draw"):
            self.update()

    def paint(self, painter: QPainter, exposed: QRect | None = None) -> None:
        with Motion.still(exposed is None):  # only the screen exposes a part
            super().paint(painter, exposed)

    def draw(self, painter: QPainter) -> None:
        sigmoid = self.sigmoid
        self._draw_axes(painter, sigmoid)
        sigmoid.paint_curve(painter)
        if (draw := self.draw_height) is not None:
            painter.setOpacity(self._opacities.get(_DRAW, 1))
            sigmoid.paint_draw(painter, draw)
        if point := self.point:
            painter.setOpacity(self._opacities.get(_POINT, 1))
            sigmoid.paint_point(painter, point)
        readings = self._readings()
        for target, box in self._reading_boxes().items():
            painter.setOpacity(self._opacities.get(target, 1))
            text, colour_role = readings[target]
            painter.fillRect(box, theme.colour("card"))  # the point's stem may pass behind
            write(painter, box, text, LEFT, colour_role, theme.font(bold=True))
        painter.setOpacity(1)

    def _draw_axes(self, painter: QPainter, sigmoid: SigmoidBox) -> None:
        box, reach = sigmoid.box, sigmoid.reach
        font = theme.font(0.92)
        for level, label in ((0, "0"), (0.5, "½"), (1, "1")):
            height = sigmoid.place(0, level).y()
            painter.setPen(theme.pen("border" if level else "muted"))
            painter.drawLine(QPointF(box.left(), height), QPointF(box.right(), height))
            spot = QRectF(px(20), height - px(9), px(20), px(18))
            write(painter, spot, label, RIGHT, "muted", font)
        ticks = QRectF(box.left(), box.bottom() + px(4), box.width(), px(17))
        for tick, side in ((-reach, LEFT), (0, CENTRE), (reach, RIGHT)):
            write(painter, ticks, number(tick, 2), side, "muted", font)
        gibbs = self.curve.rule == "gibbs"
        across = "input z" if gibbs else "ΔE of a flip"
        if self.details and self._network and not theme.look.hall:
            across += f" of neuron {shortened(self._network.names[self.details.unit], 14)}"
        write(painter, ticks.translated(0, px(17)), across, CENTRE, "muted", font)
        upwards = f"P({state_value(1, self.curve.off)})" if gibbs else "P(flip)"
        write_upwards(painter, QRectF(0, box.top(), px(19), box.height()), upwards)

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        sigmoid = self.sigmoid
        if not self._opacities.get(target, 1):
            return None
        if target == _POINT and self.details:
            shape = QPainterPath()
            centre = sigmoid.place(*sigmoid.on_curve(argument_of(self.details)))
            shape.addEllipse(centre, px(14), px(14))
            return shape
        if target == _DRAW and self.details is self.curve and not self.curve.is_decided:
            start = sigmoid.place(-sigmoid.reach, self.curve.draw)
            return shape_of_box(QRectF(start.x(), start.y() - px(4), sigmoid.box.width(), px(8)))
        if target == _TEMPERATURE:
            return shape_of_box(self._reading_boxes()[target].adjusted(-px(3), 0, px(3), 0))
        return None

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        shape = self.shape_of(_POINT)
        if shape and shape.contains(point) and self.details and self._network:
            return ScreenTarget.of("neuron", self._network.names[self.details.unit])
        return None

    def fade(self, opacities: Mapping[ScreenTarget, float]) -> None:
        self._opacities = opacities
        self.update()

    def describe(self, point: QPointF) -> str | None:
        sigmoid = self.sigmoid
        if not sigmoid.box.contains(point):
            return None
        share = 2 * (point.x() - sigmoid.box.center().x()) / sigmoid.box.width()
        argument, probability = sigmoid.on_curve(round(share * sigmoid.reach, 2))
        letter = "z" if self.curve.rule == "gibbs" else "ΔE"
        return f"{letter} = {number(argument)}\nP = {number(probability)}"
