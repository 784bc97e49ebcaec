"""Where a graph's neurons, edges and tags lie on screen, and how strongly each is shown."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainterPath, QPainterPathStroker

from gui.graph.drawing import unit_outline
from gui.graph.tags import Tag, has_tags, tags_of
from gui.theme import px
from simulator.arrays import Floats, Ints
from simulator.boltzmann.network import Edges, Network
from simulator.lessons.targets import ScreenTarget

_MOST_DRAWN_UNITS = 30_000


def square_around(centre: QPointF, reach: float) -> QRectF:
    return QRectF(centre.x() - reach, centre.y() - reach, 2 * reach, 2 * reach)


@dataclass(frozen=True, eq=False)
class GraphGeometry:
    network: Network
    edges: Edges
    biases: Floats  # like the weights of `edges`, they may be on their way to the network's
    points: Floats  # (n, 2): the neurons' centres
    radius: float
    room: QRectF
    opacities: Mapping[ScreenTarget, float]  # of whatever a lesson dims or hides

    def centre(self, unit: int) -> QPointF:
        return QPointF(*self.points[unit])

    def between_rims(self, first: int, second: int) -> QLineF:
        line = QLineF(self.centre(first), self.centre(second))
        share = min(0.45, 1.2 * self.radius / max(line.length(), 1))
        return QLineF(line.pointAt(share), line.pointAt(1 - share))

    def units_of(self, target: ScreenTarget) -> list[int]:
        """The neuron that `target` is, or the ends of its edge; none if it is anything else."""
        names = self.network.names
        if target.kind in ("neuron", "edge") and all(name in names for name in target.names):
            return [names.index(name) for name in target.names]
        return []

    def edge_between(self, first: int, second: int) -> int | None:
        ends = self.edges.first, self.edges.second
        found = np.flatnonzero(
            (ends[0] == first) & (ends[1] == second) | (ends[0] == second) & (ends[1] == first)
        )
        return int(found[0]) if len(found) else None

    @cached_property
    def units_in_view(self) -> Ints:
        x, y = self.points.T
        room = self.room.adjusted(-self.radius, -self.radius, self.radius, self.radius)
        inside = (x > room.left()) & (x < room.right()) & (y > room.top()) & (y < room.bottom())
        return np.flatnonzero(inside & (self.unit_opacities > 0) if self.opacities else inside)

    @cached_property
    def drawn_units(self) -> Ints:
        """Those in view or, where they would bury each other, a sample that holds still."""
        units = self.units_in_view
        if len(units) <= _MOST_DRAWN_UNITS:
            return units
        return np.sort(np.random.default_rng(0).choice(units, _MOST_DRAWN_UNITS, replace=False))

    @cached_property
    def unit_opacities(self) -> Floats:
        opacities = np.ones(self.network.size)
        for target, opacity in self.opacities.items():
            if target.kind == "neuron":
                opacities[self.units_of(target)] = opacity
        return opacities

    @cached_property
    def edge_opacities(self) -> Floats:
        """An edge is no stronger than its ends."""
        ends = self.unit_opacities
        opacities = np.minimum(ends[self.edges.first], ends[self.edges.second])
        for target, opacity in self.opacities.items():
            units = self.units_of(target)
            if len(units) == 2 and (edge := self.edge_between(*units)) is not None:
                opacities[edge] = min(opacities[edge], opacity)
        return np.asarray(opacities)

    def opacity_of(self, first: int, second: int) -> float:
        """Of an edge, or of a neuron if it is given twice."""
        if not self.opacities:
            return 1.0
        if first == second:
            return float(self.unit_opacities[first])
        edge = self.edge_between(first, second)
        return 0.0 if edge is None else float(self.edge_opacities[edge])

    def opacity_of_part(self, name: str) -> float:
        return self.opacities.get(ScreenTarget.of("part", name), 1.0)

    def opacity_of_tag(self, tag: Tag) -> float:
        return min(self.opacity_of(*tag.units), self.opacity_of_part(tag.part))

    @cached_property
    def tags(self) -> list[Tag]:
        if not has_tags(self.network.size, len(self.edges.weights)):
            return []
        if not (self.edges.weights.size or self.biases.any()):
            return []
        tags = tags_of(self.edges, self.biases, self.points, self.radius, self.room)
        return [tag for tag in tags if self.opacity_of_tag(tag)]

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        units = self.units_of(target)
        if target.kind == "part":
            shape = _shape_of_tags([tag for tag in self.tags if tag.part == target.names[0]])
            return None if shape.isEmpty() else shape
        if not units or not self.opacity_of(units[0], units[-1]):
            return None
        if len(units) == 1:
            hidden = bool(self.network.is_hidden[units[0]])
            return unit_outline(self.centre(units[0]), 1.25 * self.radius + px(3), hidden)
        return None if self.edge_between(*units) is None else self._shape_of_edge(*units)

    def _shape_of_edge(self, first: int, second: int) -> QPainterPath:
        line = self.between_rims(first, second)
        path = QPainterPath(line.p1())
        path.lineTo(line.p2())
        stroker = QPainterPathStroker()
        stroker.setWidth(min(px(17), max(px(6), self.radius)))
        stroker.setCapStyle(Qt.PenCapStyle.RoundCap)
        own = [tag for tag in self.tags if set(tag.units) == {first, second}]
        return stroker.createStroke(path).united(_shape_of_tags(own)).simplified()


def _shape_of_tags(tags: list[Tag]) -> QPainterPath:
    shape = QPainterPath()
    for tag in tags:
        shape.addRoundedRect(tag.box.adjusted(-px(2), -px(1), px(2), px(1)), px(6), px(6))
    return shape
