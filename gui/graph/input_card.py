"""The card beside a neuron that is being updated: its input z, and its point and draw."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from gui import theme
from gui.graph.geometry import GraphGeometry
from gui.graph.tags import bias_place, kept_within
from gui.theme import px
from gui.widgets.canvas import CENTRE, text_width, write
from gui.widgets.formula import digits
from gui.widgets.motion import Motion
from gui.widgets.numbers import number
from gui.widgets.sigmoid import SigmoidBox, argument_of
from simulator.arrays import Floats
from simulator.boltzmann.update_details import UpdateDetails

_MOST_CARDS = 6
_HEADING = 21
_CURVE = 44
_DIRECTIONS = np.exp(2j * np.pi * np.arange(16) / 16)


class InputCard(NamedTuple):
    details: UpdateDetails
    box: QRectF

    def paint(self, painter: QPainter, total: float, motion: Motion) -> None:
        """`total` is the sum of the bias and of the inputs that have arrived."""
        details, box = self
        painter.setPen(theme.pen("accent"))
        painter.setBrush(theme.colour("card"))
        painter.drawRoundedRect(box, px(5), px(5))
        heading = QRectF(box.left(), box.top(), box.width(), px(_HEADING))
        text = _heading(total if total == details.field else round(total, 2))
        write(painter, heading, text, CENTRE, "accent", theme.font(bold=True))
        if box.height() < px(_CURVE):
            return
        reach = max(1.3 * abs(argument_of(details)), 3 * details.temperature) or 1
        curve = box.adjusted(px(7), px(_HEADING + 3), -px(7), -px(6))
        sigmoid = SigmoidBox(curve, reach, details, 0.85)
        sigmoid.paint_curve(painter)
        if (draw := sigmoid.falling_draw(motion)) is not None:
            sigmoid.paint_draw(painter, draw)
        if motion.share("slide"):
            sigmoid.paint_point(painter, sigmoid.sliding_point(motion))


def _heading(total: float) -> str:
    return f"z = {number(total, digits())}"


def _corners(boxes: Sequence[QRectF]) -> Floats:
    return np.reshape([box.getCoords() for box in boxes], (-1, 4))


def _covered(boxes: Floats, others: Floats) -> Floats:
    """The area of `others` (m, 4) under each of `boxes` (k, 4), all given by their corners."""
    near = np.maximum(boxes[:, None, :2], others[:, :2])
    far = np.minimum(boxes[:, None, 2:], others[:, 2:])
    return np.asarray((far - near).clip(0).prod(axis=2).sum(axis=1))


def _best_place(
    geometry: GraphGeometry, unit: int, size: QSizeF, taken: Sequence[QRectF]
) -> tuple[QRectF, bool]:
    """Around the neuron, where least is covered; and whether all neurons and tags are clear."""
    options = []
    gap = 1.3 * geometry.radius + px(8)
    for way in _DIRECTIONS:
        box = QRectF(QPointF(), size)
        outwards = np.clip([1.5 * way.real, 1.5 * way.imag], -1, 1) * size.toTuple() / 2
        offset = QPointF(gap * way.real + outwards[0], gap * way.imag + outwards[1])
        box.moveCenter(geometry.centre(unit) + offset)
        options.append(kept_within(box, geometry.room.adjusted(2, 2, -2, -2)))
    boxes, points = _corners(options), geometry.points
    units = np.hstack([points - geometry.radius, points + geometry.radius])
    tags = _corners([tag.box for tag in geometry.tags])
    covered = 3 * _covered(boxes, np.vstack([units, _corners(taken)])) + _covered(boxes, tags)
    own = (geometry.edges.first == unit) | (geometry.edges.second == unit)
    starts, ends = points[geometry.edges.first[own]], points[geometry.edges.second[own]]
    along = (starts + np.linspace(0, 1, 30)[:, None, None] * (ends - starts)).reshape(-1, 2)
    crossing = _covered(boxes, np.hstack([along - px(2), along + px(2)]))
    best = int(np.argmin(10 * covered + crossing))
    return options[best], not covered[best]


def cards_for(updates: Sequence[UpdateDetails], geometry: GraphGeometry) -> list[InputCard]:
    """A lone update also gets its curve, where there is room for that."""
    cards: list[InputCard] = []
    for details in updates if len(updates) <= _MOST_CARDS else ():
        unit = details.unit
        if not (geometry.opacity_of(unit, unit) and geometry.room.contains(geometry.centre(unit))):
            continue
        texts = _heading(details.field), "z = −8.88"
        width = max(text_width(text, theme.font(bold=True)) for text in texts) + px(8)
        taken = [card.box for card in cards]
        box, clear = _best_place(geometry, unit, QSizeF(width, px(_HEADING + _CURVE)), taken)
        if len(updates) > 1 and geometry.tags:  # each sum starts from the bias, in its place
            box.setHeight(px(_HEADING))
            box.moveCenter(bias_place(geometry.points, unit, geometry.radius))
            box = kept_within(box, geometry.room)
        elif len(updates) > 1 or not clear:
            box, _ = _best_place(geometry, unit, QSizeF(width, px(_HEADING)), taken)
        if not any(box.intersects(other) for other in taken):
            cards.append(InputCard(details, box))
    return cards
