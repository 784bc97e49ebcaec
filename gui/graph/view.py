"""The graph widget: places neurons, and lets the user point, select, drag, zoom and pan."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPainterPath, QWheelEvent

from gui import theme
from gui.graph import layouts
from gui.graph.act import Timing
from gui.graph.geometry import GraphGeometry
from gui.graph.graph_state import GraphState, Selection, target_of
from gui.graph.performer import Performer
from gui.graph.picture import GraphPicture
from gui.graph.placement import Layout, Placement, squared_distances
from gui.graph.tags import has_tags
from gui.graph.tally import band_height
from gui.theme import px
from gui.widgets.canvas import LEFT, Canvas, write
from gui.widgets.copyable_numbers import Sheet, network_sheet
from gui.widgets.motion import Motion
from gui.widgets.numbers import number, signed_number
from simulator.arrays import Floats
from simulator.boltzmann.network import MOST_DRAWN_EDGES, Edges
from simulator.lessons.targets import ScreenTarget

_MOST_STRETCH = 1.6
_DRAG_FROM = 4  # pixels
_MOST_UNITS_AT_ONCE = (
    100_000  # more are laid out in one turn of the event loop, and drawn in another
)


def _what_is_left_out(state: GraphState, geometry: GraphGeometry) -> str:
    shown = []
    if state.edge_count > MOST_DRAWN_EDGES:
        shown.append(f"the strongest {MOST_DRAWN_EDGES:,} of {state.edge_count:,} weights")
    drawn, in_view = len(geometry.drawn_units), len(geometry.units_in_view)
    if drawn < in_view:
        shown.append(f"{drawn:,} of {in_view:,} neurons")
    return f"Showing {', and '.join(shown)}" if shown else ""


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
        self._picture = GraphPicture()
        self.performer = Performer(self)
        self.motion = self.performer.motion
        self.motion.moved.connect(self._show_motion)
        self._awaiting_edges = QTimer(self, interval=20)
        self._awaiting_edges.timeout.connect(self._look_for_edges)
        self._just_placed = False
        self._zoom = 1.0
        self._pan = np.zeros(2)  # in sides of the unit square, so that it holds at any size
        self._points: tuple[Floats, object, Floats] | None = None
        self._geometry: tuple[object, GraphGeometry] | None = None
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

    def set_state(self, state: GraphState, timing: Timing | None = None) -> None:
        """With its `timing`, the step that led to `state` is acted out."""
        old = self.state
        self.state = state
        self.performer.follow(old, state, timing)
        if old is None or old.network is not state.network or old.mask is not state.mask:
            self._edges = state.edges()
            self._geometry = None
            self._picture.fit(state, self._edges)
        if old is None or old.network.names != state.network.names:
            self._place_units()
            if self.selection and not set(self.selection) <= set(state.network.names):
                self.select(None)
        self.refresh()

    def clear(self, layout: Layout) -> None:
        """Get ready for an unrelated network."""
        self.state = None
        self._picture = GraphPicture()
        self.motion.stop()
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
        if self.state is None:
            return
        if self.state.network.size:
            self._placement.follow(self.state.network)
            if self.state.network.size > _MOST_UNITS_AT_ONCE:
                self._just_placed = True
                self._awaiting_edges.start()
        else:
            self._placement = Placement(self._placement.layout, self.places)

    @property
    def _tagged(self) -> bool:
        """Whether the network is small enough for its weights and biases to be written out."""
        return has_tags(len(self._placement.positions), len(self._edges.weights))

    def _room(self) -> tuple[int, int]:
        """The width and height that the neurons have, above any tally."""
        shown = self._opacities.get(ScreenTarget.of("part", "tally"), 1)
        band = band_height() if self.state and self.state.tally and shown else 0
        return self.width(), max(self.height() - band, 1)

    def _radius_at(self, zoom: float) -> float:
        room = min(self._room()) * 0.85 * zoom
        largest = min(px(32), room / 9.5) if theme.look.hall else min(px(24), max(room / 13, 3))
        return min(max(0.34 * self._placement.spacing * room, 1.2), largest)

    def _frame(self) -> tuple[Floats, Floats]:
        """Where the unit square lies on screen: its corner and its size."""
        radius = self._radius_at(1.0)
        size = np.array(self._room(), dtype=float)
        margin = 1.3 * radius + np.array([px(14), px(23)] if self._tagged else [px(7), px(7)])
        if self.state and self.state.edge_count > MOST_DRAWN_EDGES:
            margin[1] += px(12)  # for the note on what is left out
        extent = np.maximum(size - 2 * margin, 10)
        extent = np.minimum(extent, _MOST_STRETCH * extent[::-1]) * self._zoom
        return (size - extent) / 2 + self._pan * extent, extent

    def points(self) -> Floats:
        """Each neuron's centre on screen, (n, 2)."""
        origin, extent = self._frame()
        positions = self._placement.positions
        frame = (*origin, *extent)
        if self._points is None or self._points[0] is not positions or self._points[1] != frame:
            self._points = positions, frame, origin + positions * extent
            self._geometry = None
        return self._points[2]

    def _geometry_of(self, state: GraphState) -> GraphGeometry:
        points, room = self.points(), QRectF(self.rect())
        key = (room, self._opacities, theme.look.key)
        if self._geometry is None or self._geometry[0] != key:
            network, radius = state.network, self._radius_at(self._zoom)
            geometry = GraphGeometry(
                network, self._edges, network.biases, points, radius, room, self._opacities
            )
            self._geometry = key, geometry
        return self._geometry[1]

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        if (state := self.state) is None or not state.network.size:
            return None
        geometry = self._geometry_of(state)
        return geometry.shape_of(target) or self.performer.shape_of(target, state, geometry)

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        if self._dragging or (item := self.item_at(point)) is None:
            return None
        target = target_of(item)
        return target if not self._opacities or self.shape_of(target) else None

    def fade(self, opacities: Mapping[ScreenTarget, float]) -> None:
        if opacities != self._opacities:
            self._opacities = opacities
            self.update()

    def unit_at(self, point: QPointF) -> int | None:
        if self.state is None or not self.state.network.size:
            return None
        squares = squared_distances(self.points(), point.toTuple())
        unit = int(squares.argmin())
        return unit if squares[unit] ** 0.5 <= self._radius_at(self._zoom) + 3 else None

    def edge_at(self, point: QPointF) -> int | None:
        if self.state is None or not 0 < self.state.edge_count <= MOST_DRAWN_EDGES:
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

    def _show_motion(self) -> None:
        if self.state and self.motion.running:
            self.update(self.performer.stale_region(self.state, self._geometry_of(self.state)))
        else:
            self.update()

    def paint(self, painter: QPainter, exposed: QRect | None = None) -> None:
        self._picture.on_screen = exposed is not None  # only the screen exposes a part
        with Motion.still(exposed is None):
            super().paint(painter, exposed)
        if self._picture.edge_layer.is_draft:
            self._awaiting_edges.start()

    @property
    def busy(self) -> bool:
        """Whether the screen has yet to show all of the edges."""
        return self._awaiting_edges.isActive()

    def _look_for_edges(self) -> None:
        if not self._picture.edge_layer.is_filling:
            self._awaiting_edges.stop()
            self._just_placed = False
            self.update()

    def draw(self, painter: QPainter) -> None:
        if (state := self.state) is None or not state.network.size:
            return
        if self._just_placed and self._picture.on_screen:
            return
        geometry = self._geometry_of(state)
        names = state.network.names
        chosen = [names.index(name) for name in self.selection or () if name in names]
        if self._linking and self._held_unit in names and self.hover.point:
            painter.setPen(theme.pen("accent", 2.5, dashed=True))
            painter.drawLine(geometry.centre(names.index(self._held_unit)), self.hover.point)
        focus = self.unit_at(self.hover.point) if self.hover.point and not self._dragging else None
        if focus is None and state.spotlight:
            focus = state.active
        units = list(dict.fromkeys(chosen))
        self.performer.paint(painter, self._picture, state, geometry, units, focus)
        if note := _what_is_left_out(state, geometry):
            write(painter, QRectF(0, 0, self.width(), px(16)), note, LEFT, "muted")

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
        from_centre = np.array(event.position().toTuple()) - np.array(self._room()) / 2
        self._pan = self._pan + from_centre / self._frame()[1] * (self._zoom / zoom - 1)
        self._zoom = zoom
        self.refresh()
