"""The weights and biases of a small network, written out where they cover nothing else."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, text_width, write
from gui.widgets.numbers import number, signed_number
from simulator.arrays import Floats
from simulator.boltzmann.network import Edges

_MOST_EDGES = 12
_MOST_UNITS = 8


class Tag(NamedTuple):
    units: tuple[int, int]  # the ends of a weight, or the same neuron twice for its bias
    box: QRectF
    text: str
    colour_role: str

    @property
    def part(self) -> str:
        """The name by which a lesson knows all tags of this kind."""
        return "biases" if self.units[0] == self.units[1] else "weights"


def has_tags(units: int, edges: int) -> bool:
    return edges <= _MOST_EDGES and units <= _MOST_UNITS


def _tag_box(centre: QPointF, text: str) -> QRectF:
    box = QRectF(0, 0, text_width(text, theme.font(0.95, bold=True)) + px(8), px(18))
    box.moveCenter(centre)
    return box


def kept_within(box: QRectF, room: QRectF) -> QRectF:
    across = max(0, room.left() - box.left()) + min(0, room.right() - box.right())
    down = max(0, room.top() - box.top()) + min(0, room.bottom() - box.bottom())
    return box.translated(across, down)


def paint_tag(painter: QPainter, box: QRectF, text: str, colour_role: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("card", 0.92))
    painter.drawRoundedRect(box, px(5), px(5))
    write(painter, box, text, CENTRE, colour_role, theme.font(0.95, bold=True))


def _tag_digits(value: float) -> int:
    return 3 if abs(value) > 1 else 2


def _written(value: float) -> float:
    """The hall has no room for the leading zeros of a small number."""
    return round(value, 2) if theme.look.hall else value


def _colour_of(value: float) -> str:
    return theme.signed(value) if value else "muted"


@lru_cache(maxsize=8)
def _weight_places(
    pairs: tuple[tuple[int, int], ...], centres: tuple[float, ...], radius: float, _look: object
) -> dict[int, QPointF]:
    """Each tag slides along its edge to where it is clearest of neurons, edges and tags."""
    points = np.reshape(centres, (-1, 2))
    places = {}
    starts, ends = points[np.array(pairs, int).reshape(-1, 2).T, None]
    taken = points
    stops = np.array([0.5, 0.38, 0.62, 0.28, 0.72])[:, None]
    lines = starts + np.linspace(0, 1, 40)[:, None] * (ends - starts)
    for edge, (first, second) in enumerate(pairs):
        options = points[first] + stops * (points[second] - points[first])
        others = np.delete(lines, edge, axis=0).reshape(-1, 2)
        crossing = np.linalg.norm(options[:, None] - others, axis=2).min(axis=1, initial=px(20))
        gaps = np.linalg.norm((options[:, None] - taken) * np.array([0.55, 1]), axis=2)
        gaps[:, : len(points)] -= 0.6 * radius
        clearance = np.minimum(gaps.min(axis=1), px(24)) - 0.3 * (px(20) - crossing)
        if clearance.max() < px(7):
            continue
        place = options[clearance.argmax()]
        taken = np.vstack([taken, place])
        places[edge] = QPointF(*place)
    return places


def _weight_tags(edges: Edges, points: Floats, radius: float) -> list[Tag]:
    pairs = tuple(zip(edges.first.tolist(), edges.second.tolist(), strict=True))
    tags = []
    for edge, place in _weight_places(pairs, tuple(points.flat), radius, theme.look.key).items():
        weight = _written(edges.weights[edge])
        text = signed_number(weight, _tag_digits(weight))
        tags.append(Tag(pairs[edge], _tag_box(place, text), text, _colour_of(weight)))
    return tags


def bias_place(points: Floats, unit: int, radius: float) -> QPointF:
    """Above the upper neurons and below the lower ones, where few edges run."""
    x, y = points[unit]
    return QPointF(x, y + (radius + px(20)) * (1 if y > points[:, 1].mean() + 1 else -1))


def _bias_tags(biases: Floats, points: Floats, radius: float, room: QRectF) -> list[Tag]:
    if theme.look.hall and not biases.any():
        return []
    tags = []
    for unit, bias in enumerate(map(_written, biases)):
        text = f"bias {number(bias, _tag_digits(bias))}"
        box = _tag_box(bias_place(points, unit, radius), text)
        if room.contains(*points[unit]):
            box = kept_within(box, room)
        tags.append(Tag((unit, unit), box, text, _colour_of(bias)))
    return tags


def tags_of(edges: Edges, biases: Floats, points: Floats, radius: float, room: QRectF) -> list[Tag]:
    """A tag that would run into an earlier one is left out."""
    tags: list[Tag] = []
    for tag in (*_weight_tags(edges, points, radius), *_bias_tags(biases, points, radius, room)):
        ink = tag.box.adjusted(px(3), px(3), -px(3), -px(3))
        if not any(ink.intersects(other.box) for other in tags):
            tags.append(tag)
    return tags
