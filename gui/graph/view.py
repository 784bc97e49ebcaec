"""The graph widget: places neurons, and lets the user point, select, drag, zoom and pan."""

import math
from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QWheelEvent

from gui import theme
from gui.graph import drawing, edge_raster, layouts
from gui.graph.geometry import GraphGeometry
from gui.graph.graph_state import GraphState, Selection
from gui.graph.placement import Layout, Placement
from gui.graph.tags import has_tags, paint_tag
from gui.theme import px
from gui.widgets.canvas import LEFT, Canvas, VectorPainter, sharpness, write
from gui.widgets.copyable_numbers import Sheet, network_sheet
from gui.widgets.numbers import SteadyScale, number, signed_number
from simulator.arrays import Floats
from simulator.boltzmann.network import Edges
from simulator.lessons.targets import ScreenTarget

_MOST_STRETCH = 1.6
_MOST_GLOWING = 6
_DRAG_FROM = 4  # pixels


class GraphView(Canvas):
    selection_changed = Signal()
    unit_double_clicked = Signal(str)
    space_double_clicked = Signal(QPointF)
    units_linked = Signal(str, str)  # by Shift-dragging from one to the other

    def __init__(self) -> None:
        super().__init__()
        self.state: GraphState | None = None
        self.selection: Selection | None = None
        self._placement = Placement(layouts.automatic)
        self.rearranged = False  # by the user
        self._edges = Edges(np.zeros(0, int), np.zeros(0, int), np.zeros(0))
        self._weight_scale = SteadyScale()
        self._bias_scale = SteadyScale()
        self._zoom = 1.0
        self._pan = np.zeros(2)  # in sides of the unit square, so that it holds at any size
        self._edge_image: tuple[object, QImage] | None = None
        self._opacities: Mapping[ScreenTarget, float] = {}
        self._pressed: QPointF | None = None
        self._held_unit: str | None = None
        self._dragging = False
        self._linking = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Network graph")

    @property
    def places(self) -> dict[str, tuple[float, float]]:
        """Each neuron's place in the unit square, by its name."""
        return self._placement.places

    def set_state(self, state: GraphState) -> None:
        old = self.state
        self.state = state
        if old is None or old.network is not state.network or old.mask is not state.mask:
            self._edges = state.edges()
            self._edge_image = None
            self._weight_scale.fit(
                float(np.abs(self._edges.weights).max(initial=state.least_scale))
            )
            self._bias_scale.fit(np.abs(state.network.biases).max(initial=self._weight_scale.top))
        if old is None or old.network.names != state.network.names:
            self._place_units()
            if self.selection and not set(self.selection) <= set(state.network.names):
                self.select(None)
        self.refresh()

    def clear(self, layout: Layout) -> None:
        """Get ready for an unrelated network."""
        self.state = None
        self._weight_scale = SteadyScale()
        self._bias_scale = SteadyScale()
        self.select(None)
        self.arrange(layout)
        self.rearranged = False

    def arrange(self, layout: Layout) -> None:
        self._placement = Placement(layout)
        self.rearranged = True
        self._place_units()
        self.fit()

    def restore(self, places: Mapping[str, tuple[float, float]]) -> None:
        self._placement = Placement(self._placement.layout, places)
        self.rearranged = True
        self._place_units()
        self.update()

    def sheet(self) -> Sheet:
        return network_sheet(self.state.network) if self.state else []

    def fit(self) -> None:
        self._zoom = 1.0
        self._pan = np.zeros(2)
        self.update()

    def select(self, selection: Selection | None) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()
            self.update()

    def reserve_place(self, name: str, point: QPointF | None) -> None:
        """Say where a neuron that is about to be added goes; by default, the emptiest spot."""
        self.rearranged = True
        if point is None and not len(self._placement.positions):
            place = np.array([0.5, 0.0])
        elif point is None:
            place = self._placement.emptiest_spot()
        else:
            origin, extent = self._frame()
            place = (np.array(point.toTuple()) - origin) / extent
        self._placement.places[name] = tuple(place.tolist())

    def _place_units(self) -> None:
        self._edge_image = None
        if self.state is None:
            return
        if self.state.network.size:
            self._placement.follow(self.state.network)
        else:
            self._placement = Placement(self._placement.layout, self.places)

    @property
    def _tagged(self) -> bool:
        """Whether the network is small enough for its weights and biases to be written out."""
        return has_tags(len(self._placement.positions), len(self._edges.weights))

    def _radius_at(self, zoom: float) -> float:
        room = min(self.width(), self.height()) * 0.85 * zoom
        largest = min(px(32), room / 9.5) if theme.look.hall else min(px(24), max(room / 13, 3))
        return min(max(0.34 * self._placement.spacing * room, 1.2), largest)

    def _frame(self) -> tuple[Floats, Floats]:
        """Where the unit square lies on screen: its corner and its size."""
        radius = self._radius_at(1.0)
        size = np.array([self.width(), self.height()], dtype=float)
        margin = 1.3 * radius + np.array([px(14), px(23)] if self._tagged else [px(7), px(7)])
        extent = np.maximum(size - 2 * margin, 10)
        extent = np.minimum(extent, _MOST_STRETCH * extent[::-1]) * self._zoom
        return (size - extent) / 2 + self._pan * extent, extent

    def points(self) -> Floats:
        """Each neuron's centre on screen, (n, 2)."""
        origin, extent = self._frame()
        return origin + self._placement.positions * extent

    def geometry_of(self, state: GraphState) -> GraphGeometry:
        radius = self._radius_at(self._zoom)
        room = QRectF(self.rect())
        return GraphGeometry(
            state.network, self._edges, self.points(), radius, room, self._opacities
        )

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        if self.state is None or not self.state.network.size:
            return None
        return self.geometry_of(self.state).shape_of(target)

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        if self._dragging or (item := self.item_at(point)) is None:
            return None
        if item[0] == item[1]:
            target = ScreenTarget.of("neuron", item[0])
        else:
            target = ScreenTarget.of("edge", *item)
        return target if not self._opacities or self.shape_of(target) else None

    def fade(self, opacities: Mapping[ScreenTarget, float]) -> None:
        if opacities != self._opacities:
            self._opacities = opacities
            self._edge_image = None
            self.update()

    def unit_at(self, point: QPointF) -> int | None:
        if self.state is None or not self.state.network.size:
            return None
        distances = np.linalg.norm(self.points() - point.toTuple(), axis=1)
        unit = int(distances.argmin())
        return unit if distances[unit] <= self._radius_at(self._zoom) + 3 else None

    def edge_at(self, point: QPointF) -> int | None:
        if self.state is None or not 0 < len(self._edges.weights) <= drawing.MOST_EDGES:
            return None
        points = self.points() @ np.array([1, 1j])
        start = points[self._edges.first]
        along = points[self._edges.second] - start
        offset = complex(point.x(), point.y()) - start
        fraction = (offset * along.conj()).real / np.maximum(np.abs(along) ** 2, 1e-9)
        # Of edges that lie along one line, the shortest is the one meant.
        distances = np.abs(offset - fraction.clip(0, 1) * along) + 1e-4 * np.abs(along)
        edge = int(distances.argmin())
        return edge if distances[edge] <= px(7) else None

    def item_at(self, point: QPointF) -> Selection | None:
        names = self.state.network.names if self.state else ()
        if (unit := self.unit_at(point)) is not None:
            return names[unit], names[unit]
        if (edge := self.edge_at(point)) is not None:
            return names[self._edges.first[edge]], names[self._edges.second[edge]]
        return None

    def describe(self, point: QPointF) -> str | None:
        if self.state is None or self._dragging:
            return None
        if (unit := self.unit_at(point)) is not None:
            return self.state.describe_unit(unit)
        if (edge := self.edge_at(point)) is None:
            return None
        first, second, weight = (part[edge] for part in self._edges)
        names = self.state.network.names
        changes = self.state.changes
        text = f"Weight {names[first]} – {names[second]}\nw = {number(weight)}"
        return text if changes is None else f"{text}\nΔw = {signed_number(changes[first, second])}"

    def draw(self, painter: QPainter) -> None:
        if (state := self.state) is None or not state.network.size:
            return
        geometry = self.geometry_of(state)
        names = state.network.names
        chosen = [names.index(name) for name in self.selection or () if name in names]
        self._draw_edges(painter, state, geometry, chosen)
        if self._linking and self._held_unit in names and self.hover.point:
            painter.setPen(theme.pen("accent", 2.5, dashed=True))
            painter.drawLine(geometry.centre(names.index(self._held_unit)), self.hover.point)
        self._draw_units(painter, state, geometry, chosen)
        for tag in geometry.tags:
            painter.setOpacity(geometry.opacity_of_tag(tag))
            paint_tag(painter, tag.box, tag.text, tag.colour_role)
        painter.setOpacity(1.0)
        if (count := len(self._edges.weights)) > drawing.MOST_EDGES:
            note = f"Showing the strongest {drawing.MOST_EDGES:,} of {count:,} weights"
            write(painter, QRectF(0, 0, self.width(), px(16)), note, LEFT, "muted")

    def _draw_units(
        self, painter: QPainter, state: GraphState, geometry: GraphGeometry, chosen: list[int]
    ) -> None:
        points, radius, opacities = geometry.points, geometry.radius, geometry.unit_opacities
        halos = [(unit, "accent") for unit in set(chosen) if len(set(chosen)) == 1]
        updated = state.layer if state.active is None else [state.active]
        for unit, colour_role in halos + [(unit, "halo") for unit in updated]:
            painter.setOpacity(opacities[unit])
            hidden = bool(state.network.is_hidden[unit])
            drawing.paint_halo(painter, geometry.centre(unit), radius, hidden, colour_role)
        painter.setOpacity(1.0)
        inside = (points > -radius) & (points < np.array([self.width(), self.height()]) + radius)
        units = np.flatnonzero(inside.all(axis=1) & (opacities > 0))
        few = len(units) <= drawing.MOST_PAINTED_UNITS
        if not (few or opacities.min() < 1 or isinstance(painter, VectorPainter)):
            layer = drawing.unit_layer(state, points, radius, self.size(), sharpness(painter))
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

    def _draw_edges(
        self, painter: QPainter, state: GraphState, geometry: GraphGeometry, chosen: list[int]
    ) -> None:
        edges, points = geometry.edges, geometry.points
        scale = self._weight_scale.top
        widest = drawing.widest_edge(len(edges.weights))
        if state.changes is not None:
            steps = np.abs(state.changes[edges.first, edges.second]) * geometry.edge_opacities
            for edge in np.argsort(steps, kind="stable")[-_MOST_GLOWING:]:
                line = QLineF(*points[edges.first[edge]], *points[edges.second[edge]])
                share = steps[edge] / (steps.max() or 1)
                drawing.paint_glow(painter, line, "halo", widest + 8 * share, 0.4 * share)
        if len(set(chosen)) == 2:
            line = QLineF(*points[chosen[0]], *points[chosen[1]])
            opacity = 0.4 * geometry.opacity_of(*chosen)
            drawing.paint_glow(painter, line, "accent", widest + 9, opacity)
        if self._opacities:
            opacities = geometry.edge_opacities
            for opacity in np.unique(opacities[(opacities > 0) & (opacities < 1)]):
                painter.setOpacity(opacity)
                dimmed = drawing.subset(edges, opacities == opacity)
                drawing.paint_edges(painter, drawing.strongest(dimmed), points, scale, widest)
            edges = drawing.subset(edges, opacities == 1)
        focus = self.unit_at(self.hover.point) if self.hover.point and not self._dragging else None
        focus = state.active if focus is None and state.spotlight else focus
        painter.setOpacity(1.0 if focus is None else 0.35)
        if isinstance(painter, VectorPainter):
            drawing.print_edges(painter, edges, points, scale, widest, self.size())
        else:
            painter.drawImage(0, 0, self._edge_layer(edges, points, widest, sharpness(painter)))
        painter.setOpacity(1.0)
        if focus is not None:
            own = drawing.subset(edges, (edges.first == focus) | (edges.second == focus))
            drawing.paint_edges(painter, drawing.strongest(own), points, scale, widest, False)

    def _edge_layer(self, edges: Edges, points: Floats, widest: float, ratio: float) -> QImage:
        look = (theme.look.key, ratio, edge_raster.compiled.is_set())
        key = (self.size(), self._zoom, tuple(self._pan), look)
        if self._edge_image is None or self._edge_image[0] != key:
            scale = self._weight_scale.top
            layer = drawing.edge_layer(edges, points, scale, widest, self.size(), ratio)
            self._edge_image = key, layer
        return self._edge_image[1]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.select(self.item_at(event.position()))
            return
        self._pressed = event.position()
        unit = self.unit_at(event.position())
        self._held_unit = (
            self.state.network.names[unit] if self.state and unit is not None else None
        )
        self._linking = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            move = event.position() - self._pressed
            self._dragging |= move.manhattanLength() > _DRAG_FROM
            if self._dragging:
                self._pressed = event.position()
                self._drag(np.array(move.toTuple()))
        self.update()

    def _drag(self, move: Floats) -> None:
        names = self.state.network.names if self.state else ()
        if self._held_unit is None:
            self._pan = self._pan + move / self._frame()[1]
        elif not self._linking and self._held_unit in names:
            unit = names.index(self._held_unit)
            self.rearranged = True
            self._placement.move(unit, self._held_unit, move / self._frame()[1])
            self._edge_image = None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        item = self.item_at(event.position())
        if self._pressed is not None and not self._dragging:
            self.select(item)
        elif self._linking and self._held_unit and item and item[0] == item[1] != self._held_unit:
            self.units_linked.emit(self._held_unit, item[0])
        self._pressed = None
        self._held_unit = None
        self._dragging = False
        self._linking = False
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        item = self.item_at(event.position())
        if item is None:
            self.space_double_clicked.emit(event.position())
        elif item[0] == item[1]:
            self.unit_double_clicked.emit(item[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        stride = {Qt.Key.Key_Down.value: 1, Qt.Key.Key_Up.value: -1}.get(event.key())
        if stride is None or self.state is None or not self.state.network.size:
            super().keyPressEvent(event)
            return
        names = self.state.network.names
        place = names.index(self.selection[0]) + stride if self.selection else min(0, stride)
        self.select((names[place % len(names)],) * 2)

    def wheelEvent(self, event: QWheelEvent) -> None:
        zoom = float(np.clip(self._zoom * 1.0015 ** event.angleDelta().y(), 0.4, 100))
        from_centre = np.array((event.position() - QRectF(self.rect()).center()).toTuple())
        self._pan = self._pan + from_centre / self._frame()[1] * (self._zoom / zoom - 1)
        self._zoom = zoom
        self.refresh()
