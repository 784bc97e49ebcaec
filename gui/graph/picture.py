"""Paints a graph's edges, neurons and tags, with scales that hold still from state to state."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSize
from PySide6.QtGui import QPainter

from gui import theme
from gui.graph import drawing
from gui.graph.edge_layer import EdgeLayer
from gui.graph.geometry import GraphGeometry
from gui.graph.graph_state import GraphState
from gui.graph.tags import paint_tag
from gui.widgets.canvas import VectorPainter, sharpness
from gui.widgets.numbers import SteadyScale
from simulator.boltzmann.network import MOST_DRAWN_EDGES, Edges

_MOST_GLOWING = 6


class GraphPicture:
    def __init__(self) -> None:
        self._weight_scale = SteadyScale()
        self._bias_scale = SteadyScale()
        self.edge_layer = EdgeLayer()
        self.on_screen = False  # as against in a figure, which needs everything at once

    def fit(self, state: GraphState, edges: Edges) -> None:
        self._weight_scale.fit(float(np.abs(edges.weights).max(initial=state.least_scale)))
        self._bias_scale.fit(np.abs(state.network.biases).max(initial=self._weight_scale.top))

    def paint_glow(
        self, painter: QPainter, geometry: GraphGeometry, ends: Sequence[int], colour_role: str
    ) -> None:
        """Behind an edge that is singled out."""
        line = QLineF(*map(geometry.centre, ends))
        width = drawing.widest_edge(len(geometry.edges.weights)) + 9
        drawing.paint_glow(painter, line, colour_role, width, 0.4 * geometry.opacity_of(*ends))

    def paint_some_edges(self, painter: QPainter, geometry: GraphGeometry, edges: Edges) -> None:
        widest = drawing.widest_edge(len(geometry.edges.weights))
        scale = self._weight_scale.top or 1
        drawing.paint_edges(painter, drawing.strongest(edges), geometry.points, scale, widest)

    def paint_edges(
        self, painter: QPainter, state: GraphState, geometry: GraphGeometry, focus: int | None
    ) -> None:
        """The edges of the neuron `focus` stand out."""
        edges, points = geometry.edges, geometry.points
        scale = self._weight_scale.top
        widest = drawing.widest_edge(len(edges.weights))
        if state.changes is not None:
            steps = np.abs(state.changes[edges.first, edges.second]) * geometry.edge_opacities
            for edge in np.argsort(steps, kind="stable")[-_MOST_GLOWING:]:
                line = QLineF(*points[edges.first[edge]], *points[edges.second[edge]])
                share = steps[edge] / (steps.max() or 1)
                drawing.paint_glow(painter, line, "halo", widest + 8 * share, 0.4 * share)
        if geometry.opacities:
            opacities = geometry.edge_opacities
            for opacity in np.unique(opacities[(opacities > 0) & (opacities < 1)]):
                painter.setOpacity(opacity)
                dimmed = drawing.subset(edges, opacities == opacity)
                self.paint_some_edges(painter, geometry, dimmed)
            edges = drawing.subset(edges, opacities == 1)
        painter.setOpacity(1.0 if focus is None else 0.35)
        if isinstance(painter, VectorPainter):
            drawing.print_edges(painter, edges, points, scale, widest, _size_of(geometry))
        else:
            may_draft = (
                self.on_screen and state.mask is None and state.edge_count > MOST_DRAWN_EDGES
            )
            layer = self.edge_layer.image(edges, geometry, scale, sharpness(painter), may_draft)
            painter.drawImage(0, 0, layer)
        painter.setOpacity(1.0)
        if focus is not None:
            own = drawing.subset(edges, (edges.first == focus) | (edges.second == focus))
            if state.edge_count > MOST_DRAWN_EDGES:
                own = state.edges_at(focus)
            drawing.paint_edges(painter, drawing.strongest(own), points, scale, widest, False)

    def paint_units(
        self, painter: QPainter, state: GraphState, geometry: GraphGeometry, chosen: int | None
    ) -> None:
        points, radius, opacities = geometry.points, geometry.radius, geometry.unit_opacities
        size = _size_of(geometry)
        halos = [] if chosen is None else [(chosen, "accent")]
        updated = state.layer if state.active is None else [state.active]
        for unit, colour_role in halos + [(unit, "halo") for unit in updated]:
            painter.setOpacity(opacities[unit])
            hidden = bool(state.network.is_hidden[unit])
            drawing.paint_halo(painter, geometry.centre(unit), radius, hidden, colour_role)
        painter.setOpacity(1.0)
        units = geometry.drawn_units
        few = len(units) <= drawing.MOST_PAINTED_UNITS
        if not (few or opacities.min() < 1 or isinstance(painter, VectorPainter)):
            layer = drawing.unit_layer(state, points, units, radius, size, sharpness(painter))
            painter.drawImage(0, 0, layer)
            return
        scale = self._bias_scale.top
        if theme.look.hall or not geometry.opacity_of_part("biases"):
            scale = math.inf
        for unit in units[opacities[units] < 1]:  # or its edges would show through it
            hidden = bool(state.network.is_hidden[unit])
            outline = drawing.unit_outline(geometry.centre(unit), radius, hidden)
            painter.fillPath(outline, theme.colour("card"))
        for opacity in np.unique(opacities[units]):
            painter.setOpacity(opacity)
            alike = units[opacities[units] == opacity]
            drawing.paint_units(painter, state, points, alike, radius, scale)
        painter.setOpacity(1.0)

    def paint_tags(self, painter: QPainter, geometry: GraphGeometry, cards: list[QRectF]) -> None:
        """But for those that lie under `cards`."""
        for tag in geometry.tags:
            if not any(tag.box.intersects(card) for card in cards):
                painter.setOpacity(geometry.opacity_of_tag(tag))
                paint_tag(painter, tag.box, tag.text, tag.colour_role)
        painter.setOpacity(1.0)


def _size_of(geometry: GraphGeometry) -> QSize:
    return geometry.room.size().toSize()
