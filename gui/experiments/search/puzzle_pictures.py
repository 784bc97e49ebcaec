"""What the state means: the cube, the cut, the chessboard or the tour."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from gui import theme
from gui.graph.drawing import paint_unit
from gui.plots.lines import draw_curves, draw_segments
from gui.theme import px
from gui.widgets.canvas import CENTRE, text_width, write
from gui.widgets.parted_canvas import PartedCanvas, part
from gui.widgets.sprites import draw_sprite
from simulator.arrays import Bools, Floats
from simulator.boltzmann.network import Network, edges_of
from simulator.experiments.search.puzzles import Board, Cube, Cut, Interpretation, Tour
from simulator.experiments.search.snapshot import SearchSnapshot
from simulator.lessons.targets import ScreenTarget

_MOST_DRAWN_CUT_EDGES = 150
_CAPTION = part("caption")


def _within(box: QRectF, places: Floats) -> list[QPointF]:
    return [box.topLeft() + QPointF(x * box.width(), y * box.height()) for x, y in places.tolist()]


def _radius(at_desk: float) -> int:
    """Of a named corner or city. In the hall it must hold a legible letter."""
    return px(15 if theme.look.hall else at_desk)


def _draw_cube(painter: QPainter, box: QRectF, cube: Cube, on: Bools) -> None:
    """A reading's faces turn solid as its units win; its hidden edges fade."""
    inset = _radius(12)
    corners = _within(box.adjusted(inset, inset, -inset, -inset), cube.corners)
    lead = float(on[:8].mean() - on[8:].mean())
    faces = (
        [(0, 1, 2, 3), (0, 1, 5, 4), (1, 2, 6, 5)]
        if lead > 0
        else [(4, 5, 6, 7), (3, 2, 6, 7), (0, 3, 7, 4)]
    )
    hidden_corner = 7 if lead > 0 else 1
    painter.setPen(Qt.PenStyle.NoPen)
    for face, shade in zip(faces, (0.55, 0.22, 0.38), strict=True):
        painter.setBrush(theme.colour("accent", shade * abs(lead)))
        painter.drawPolygon(QPolygonF([corners[k] for k in face]))
    for side in cube.sides:
        opacity = 1 - 0.88 * abs(lead) if hidden_corner in side else 1
        painter.setPen(theme.pen("ink", 2.5, opacity))
        painter.drawLine(corners[side[0]], corners[side[1]])
    for k, corner in enumerate(corners):
        painter.setOpacity(1 - 0.7 * abs(lead) if k == hidden_corner else 1)
        paint_unit(painter, corner, _radius(10), "ABCDEFGH"[k], 0)
    painter.setOpacity(1)


def _draw_cut(painter: QPainter, box: QRectF, network: Network, on: Bools) -> None:
    edges = edges_of(network)
    crossing = on[edges.first] != on[edges.second]
    radius = min(px(10), box.height() / (2.2 * max(on.sum(), (~on).sum())))
    places = np.zeros((len(on), 2))
    for side, units in enumerate((np.flatnonzero(~on), np.flatnonzero(on))):
        heights = (np.arange(len(units)) + 0.5) / max(len(units), 1)
        places[units] = np.column_stack([np.full(len(units), 0.78 if side else 0.22), heights])
    points = _within(box, places)
    pixels = np.array([point.toTuple() for point in points])
    painter.setPen(theme.pen("clamped", 1.3, 0.6))
    draw_segments(painter, pixels[edges.first[crossing]], pixels[edges.second[crossing]])
    # An edge within a side bows outwards, clear of the neurons between its ends.
    first, second = edges.first[~crossing], edges.second[~crossing]
    starts = pixels[first, None]
    ends = pixels[second, None]
    along = np.linspace(0, 1, 18)[:, None]
    outwards = np.where(on[first, None, None], 1, -1)
    bows = (0.4 * box.width() + 0.3 * np.abs(ends - starts)[..., 1:]) * outwards
    arcs = starts + along * (ends - starts) + along * (1 - along) * bows * (1, 0)
    painter.setPen(theme.pen("heat", 2.2))
    draw_curves(painter, arcs.reshape(-1, 3, 2))  # dashes, each of two segments
    painter.setPen(theme.pen("muted", 1.2))
    painter.drawLine(QLineF(box.center().x(), box.top(), box.center().x(), box.bottom()))
    for unit, point in enumerate(points):
        name = network.names[unit] if radius >= 7 else ""
        paint_unit(painter, point, radius, name, float(on[unit]))


def _draw_cut_shares(painter: QPainter, box: QRectF, on: Bools, cut_share: float) -> None:
    rows = (("neurons on", on.mean(), "on"), ("edges cut", cut_share, "clamped"))
    for place, (name, share, colour_role) in enumerate(rows):
        line = QRectF(box.left(), box.center().y() + px(64) * (place - 1), box.width(), px(24))
        write(painter, line, f"{share:.1%} of {name}")
        line.translate(0, px(26))
        painter.fillRect(line, theme.colour("border"))
        line.setWidth(line.width() * share)
        painter.fillRect(line, theme.colour(colour_role))


def _draw_queen(painter: QPainter, centre: QPointF, side: int, colour_role: str) -> None:
    painter.translate(centre - QPointF(side, side) / 2)
    theme.icon("chess-queen", colour_role).paint(painter, 0, 0, side, side)


def _draw_board(painter: QPainter, box: QRectF, board: Board, on: Bools) -> None:
    cell = box.width() / board.side
    rows, columns = np.divmod(np.arange(len(on)), board.side)
    corners = np.column_stack([columns, rows]) * cell + (box.x(), box.y())
    squares = [QRectF(x, y, cell, cell) for x, y in corners.tolist()]
    painter.fillRect(box, theme.blend("card", "accent", 0.07))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.blend("card", "accent", 0.3))
    painter.drawRects([squares[unit] for unit in np.flatnonzero((rows + columns) % 2)])
    clashes = board.clashes(on)
    painter.setPen(theme.pen("heat", 2.5, 0.8))
    for first, second in clashes[:100]:
        painter.drawLine(squares[first].center(), squares[second].center())
    side = max(1, round(cell) - 2)
    for unit in np.flatnonzero(on):
        colour_role = "heat" if unit in clashes else "ink"
        draw_sprite(painter, _draw_queen, squares[unit].center(), side, side, colour_role)


def _draw_tour(painter: QPainter, box: QRectF, tour: Tour, on: Bools) -> None:
    inset = _radius(8)
    points = _within(box.adjusted(inset, inset, -inset, -inset), tour.cities)
    whole = tour.length(on) is not None
    painter.setPen(theme.pen("accent", 3.5) if whole else theme.pen("muted", 2, dashed=True))
    for first, second in tour.legs(on):
        painter.drawLine(points[first], points[second])
    visited = on.reshape(len(points), -1).sum(axis=1) > 0
    for city, point in enumerate(points):
        paint_unit(painter, point, _radius(12), chr(65 + city), float(visited[city]))


class PuzzleView(PartedCanvas):
    def __init__(self) -> None:
        super().__init__()
        self._shown: SearchSnapshot | None = None

    def show_snapshot(self, snapshot: SearchSnapshot) -> None:
        self._shown = snapshot
        self.setVisible(snapshot.picture is not None)
        self.refresh()

    @property
    def caption(self) -> str:
        text = self._shown.meaning if self._shown else ""
        return text[:1].upper() + text[1:]

    def _box(self, picture: Interpretation) -> QRectF:
        room = self.height() - px(46)
        side = min(self.width() - px(12), room)
        box = QRectF(0, 0, side, room if isinstance(picture, Cut) else side)
        box.moveCenter(QPointF(self.width() / 2, (room + px(6)) / 2))
        return box

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        if self._shown is None or (picture := self._shown.picture) is None:
            return {}
        return {_CAPTION: QRectF(0, self._box(picture).bottom() + px(4), self.width(), px(38))}

    def draw(self, painter: QPainter) -> None:
        if self._shown is None or (picture := self._shown.picture) is None:
            return
        network = self._shown.network
        on = self._shown.state > 0
        box = self._box(picture)
        match picture:
            case Cube():
                _draw_cube(painter, box, picture, on)
            case Board():
                _draw_board(painter, box, picture, on)
            case Tour():
                _draw_tour(painter, box, picture, on)
            case Cut() if network.sparse_weights.nnz > 2 * _MOST_DRAWN_CUT_EDGES:
                _draw_cut_shares(painter, box, on, self._shown.cut_share)
            case Cut():
                _draw_cut(painter, box, network, on)
        large = theme.font(1.4, bold=True)
        fits = theme.look.hall and text_width(self.caption, large) <= self.width()
        painter.setFont(large if fits else theme.font(1.05, bold=True))
        painter.setPen(theme.colour("ink"))
        with self.fading(painter, _CAPTION):
            painter.drawText(
                self.boxes()[_CAPTION], CENTRE | Qt.TextFlag.TextWordWrap, self.caption
            )
