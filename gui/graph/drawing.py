"""Paints edges and neurons: with QPainter while they are few, with kernels when many."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QImage, QPainter, QPainterPath, QPen

from gui import theme
from gui.graph import edge_raster
from gui.graph.graph_state import GraphState
from gui.theme import px
from gui.widgets.canvas import CENTRE, VectorPainter, text_width, write
from gui.widgets.colour_maps import blank_image, ramp
from gui.widgets.sprites import draw_sprite
from simulator.arrays import Array, Floats, Ints
from simulator.boltzmann.network import MOST_DRAWN_EDGES, Edges

MOST_PAINTED_EDGES = 130
MOST_PAINTED_UNITS = 130
_MOST_WIDENED = 60
_SHADES = 16  # steps from off to on, so that few sprites are needed
_MEAN_INK = 0.25  # over the whole graph, however many edges there are
_HAIRLINE = 0.5  # the width of a crowd's edges in print
_CROWD_PENS = 300


def _blank(size: QSize, ratio: float) -> tuple[Array, QImage]:
    """An image and its pixels, which it owns."""
    image = blank_image(size, ratio)
    pixels = np.frombuffer(image.bits(), np.uint32).reshape(image.height(), image.width())
    return pixels, image


def subset(edges: Edges, chosen: Array | slice) -> Edges:
    return Edges(edges.first[chosen], edges.second[chosen], edges.weights[chosen])


def strongest(edges: Edges) -> Edges:
    """As many as QPainter can draw in a frame, from the weakest up."""
    return subset(edges, np.argsort(np.abs(edges.weights), kind="stable")[-MOST_PAINTED_EDGES:])


def edge_widths(edges: Edges, scale: float, widest: float) -> Floats:
    return np.asarray(0.7 + (widest - 0.7) * np.minimum(np.abs(edges.weights) / scale, 1))


def widest_edge(count: int) -> float:
    return float(np.interp(count, [6, 30, 130, 2000], [7, 4.5, 3, 2.5]))


def _strokes(
    edges: Edges, scale: float, widest: float, fade: bool = True
) -> tuple[list[str], Floats, Floats, Floats]:
    """The colour roles, widths, opacities and dashes: sign by colour and dash, size by width."""
    widths = edge_widths(edges, scale, widest)
    weights = edges.weights
    opacities = 0.35 + 0.55 * np.minimum(np.abs(weights) / scale, 1) if fade else 1
    colour_roles = [theme.signed(weight) if weight else "faint" for weight in weights.tolist()]
    dashes = np.column_stack([9 + widths, np.where(weights < 0, 3, 0)])
    return colour_roles, widths, np.where(weights, opacities, 0.8), dashes


def paint_edges(
    painter: QPainter, edges: Edges, points: Floats, scale: float, widest: float, fade: bool = True
) -> None:
    strokes = _strokes(edges, scale, widest, fade)
    for first, second, colour_role, width, opacity, dash in zip(*edges[:2], *strokes, strict=True):
        pen = theme.pen(colour_role, width, opacity)
        if dash[1]:
            pen.setDashPattern((dash / width).tolist())
        painter.setPen(pen)
        painter.drawLine(QLineF(*points[first], *points[second]))


def _drawn_edges(edges: Edges, points: Floats, size: QSize) -> Edges:
    """Those worth drawing, from the weakest to the strongest."""
    edges = subset(edges, np.argsort(np.abs(edges.weights), kind="stable")[-MOST_DRAWN_EDGES:])
    if len(edges.weights) <= MOST_PAINTED_EDGES:
        return edges
    # Zoomed into a crowd, edges that merely pass through the view would fill it.
    ends = np.stack([points[edges.first], points[edges.second]])
    in_view = ((ends >= 0) & (ends <= size.toTuple())).all(axis=2)
    return subset(edges, np.asarray(in_view.any(axis=0)))


def _crowd_inks(
    edges: Edges, points: Floats, strengths: Floats, size: QSize, zoom: float
) -> Floats:
    """The ink of each edge of a crowd, drawn 1 / `zoom` wide in a view of that `size`."""
    view = np.array(size.toTuple()) * zoom
    extent = np.array([np.ptp(coordinates) for coordinates in points.T]) * zoom
    offsets = (points[edges.first] - points[edges.second]) * zoom
    inks = 0.04 + strengths**1.5
    area = max(1.0, float(np.prod(np.minimum(extent, view))))
    lengths = np.minimum(np.hypot(*offsets.T), view.min())
    crowding = lengths @ inks / area
    return np.asarray(np.maximum(inks * min(1.5, _MEAN_INK / max(crowding, 1e-9)), 0.01))


def _standing_out(strengths: Floats) -> tuple[Ints, Floats]:
    """The few edges of a crowd that also get their width, and their opacities."""
    strong = np.flatnonzero(strengths > 1.001 * strengths[-_MOST_WIDENED - 1])
    return strong, 0.8 * strengths[strong] ** 0.5


def print_edges(
    painter: QPainter, edges: Edges, points: Floats, scale: float, widest: float, size: QSize
) -> None:
    """What `edge_layer` shows, as a line for each edge."""
    edges = _drawn_edges(edges, points, size)
    if len(edges.weights) <= MOST_PAINTED_EDGES:
        paint_edges(painter, edges, points, scale, widest)
        return
    strengths = np.minimum(np.abs(edges.weights) / scale, 1)
    inks = _crowd_inks(edges, points, strengths, size, 1 / _HAIRLINE)
    lines = [QLineF(*ends) for ends in np.hstack([points[edges.first], points[edges.second]])]
    signs = np.sign(edges.weights)
    # Neighbours in strength share a pen, since SVG spells out every change of pen at length.
    for run in np.array_split(np.arange(len(lines)), min(len(lines), _CROWD_PENS)):
        ink = float(inks[run].mean())
        for sign, colour_role in ((0, "faint"), (1, "positive"), (-1, "negative")):
            painter.setPen(QPen(theme.colour(colour_role, ink / (ink + 0.5)), _HAIRLINE))
            for edge in run[signs[run] == sign]:
                painter.drawLine(lines[edge])
    strong, opacities = _standing_out(strengths)
    widths = edge_widths(subset(edges, strong), scale, widest)
    for edge, width, opacity in zip(strong, widths, opacities, strict=True):
        paint_glow(painter, lines[edge], theme.signed(edges.weights[edge]), width, opacity)


def edge_layer(
    edges: Edges,
    points: Floats,
    scale: float,
    widest: float,
    size: QSize,
    ratio: float,
    delegate: Callable[[Callable[[], None]], None] | None = None,
) -> QImage:
    """All edges, the strongest on top, fainter the more they crowd the picture. The slow part of
    a crowd, which fills in the image and needs no Qt, goes to any `delegate`."""
    pixels, image = _blank(size, ratio)
    edges = _drawn_edges(edges, points, size)
    count = len(edges.weights)
    if not edge_raster.compiled.is_set():
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_edges(painter, strongest(edges), points, scale, widest)
        return image
    ends = np.hstack([points[edges.first], points[edges.second]]) * ratio
    unit = theme.pen("ink").widthF() * ratio
    if count <= MOST_PAINTED_EDGES:
        names, widths, opacities, dashes = _strokes(edges, scale, widest)
        codes = {name: theme.colour(name).rgb() for name in set(names)}
        colours = np.array([codes[name] for name in names], np.uint32)
        edge_raster.draw_lines(pixels, ends, widths * unit, opacities, colours, dashes * unit)
        return image
    strengths = np.minimum(np.abs(edges.weights) / scale, 1)
    signs = np.sign(edges.weights)
    inks = _crowd_inks(edges, points, strengths, size, ratio)
    sign_colours = np.array(
        [theme.colour(name).rgb() for name in ("positive", "negative")], np.uint32
    )
    strong, opacities = _standing_out(strengths)
    widths = edge_widths(subset(edges, strong), scale, widest) * unit
    colours = sign_colours[(signs[strong] < 0).astype(int)]
    solid = np.zeros((len(strong), 2))

    def fill(_owner: QImage = image) -> None:  # the pixels must outlive a layer that is dropped
        edge_raster.draw_hairlines(pixels, ends, inks, signs, sign_colours)
        edge_raster.draw_lines(pixels, ends[strong], widths, opacities, colours, solid)

    if delegate:
        delegate(fill)
    else:
        fill()
    return image


def paint_glow(
    painter: QPainter, line: QLineF, colour_role: str, width: float, opacity: float
) -> None:
    painter.setPen(theme.pen(colour_role, width, opacity))
    painter.drawLine(line)


def unit_outline(centre: QPointF, radius: float, hidden: bool) -> QPainterPath:
    shape = QPainterPath()
    if hidden:
        half = 0.9 * radius
        box = QRectF(centre.x() - half, centre.y() - half, 2 * half, 2 * half)
        shape.addRoundedRect(box, 0.3 * radius, 0.3 * radius)
    else:
        shape.addEllipse(centre, radius, radius)
    return shape


def _paint_outline(painter: QPainter, centre: QPointF, radius: float, hidden: bool) -> None:
    """A circle stays one in SVG, for whoever edits the figure."""
    if hidden:
        painter.drawPath(unit_outline(centre, radius, hidden))
    else:
        painter.drawEllipse(centre, radius, radius)


def paint_halo(
    painter: QPainter, centre: QPointF, radius: float, hidden: bool, colour_role: str
) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(colour_role, 0.75 if colour_role == "halo" else 0.4))
    rim = min(0.3 * radius, px(5)) if theme.look.hall else 0.3 * radius  # clear of the bias tag
    _paint_outline(painter, centre, radius + rim + px(5), hidden)


def _name_font(name: str, radius: float) -> QFont | None:
    """None if the name is left out: in the hall, where it would be small or cut short."""
    hall = theme.look.hall
    tallest = min(radius * (1.1 if hall else 0.92), px(24 if hall else 17))
    heights = [tallest, 0.75 * tallest, *([min(tallest, px(13))] if hall else [])]
    fonts = [theme.font_of_height(round(h), bold=True) for h in heights if theme.legible(h)]
    fitting = (font for font in fonts if text_width(name, font) <= 1.9 * radius)
    return next(fitting, None if hall else fonts[-1]) if name else None


def _draw_unit(
    painter: QPainter,
    centre: QPointF,
    radius: float,
    name: str,
    shade: int,
    hidden: bool,
    clamped: bool,
) -> None:
    box = QRectF(0, 0, 2 * radius, 2 * radius)
    box.moveCenter(centre)
    rim = max(2.0, radius / 6) if clamped else min(radius / 5, 1.5 * theme.look.scale)
    painter.setPen(QPen(theme.colour("clamped" if clamped else "muted"), rim))
    painter.setBrush(theme.blend("off", "on", shade / _SHADES))
    _paint_outline(painter, centre, radius, hidden)
    if font := _name_font(name, radius):
        write(painter, box, name, CENTRE, "off" if shade > _SHADES / 2 else "on", font)
    if clamped and radius >= 7:
        paint_lock(painter, centre + QPointF(0.8 * radius, 0.8 * radius), radius)


def paint_lock(painter: QPainter, centre: QPointF, radius: float, closed: bool = True) -> None:
    """The badge of a clamped neuron of that `radius`."""
    side = max(0.85 * radius, 10.0)
    badge = QRectF(0, 0, side, side)
    badge.moveCenter(centre)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("clamped"))
    painter.drawEllipse(badge)
    icon = theme.icon("lock" if closed else "lock-open-variant", "card")
    icon.paint(painter, badge.adjusted(1.5, 1.5, -1.5, -1.5).toRect())


def paint_moving_lock(
    painter: QPainter, centre: QPointF, radius: float, zoom: float, closed: bool
) -> None:
    """One sprite serves every `zoom` from 1 to 1.5, since an icon is slow to draw."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.translate(centre)
    painter.scale(zoom / 1.5, zoom / 1.5)
    side = 2 * math.ceil(0.7 * radius + 6)
    draw_sprite(painter, paint_lock, QPointF(), side, 1.5 * radius, closed)
    painter.restore()


def paint_unit(
    painter: QPainter,
    centre: QPointF,
    radius: float,
    name: str,
    activity: float,
    hidden: bool = False,
    clamped: bool = False,
) -> None:
    """A neuron: its activity, from 0 to 1, by fill; hidden by shape; clamped by a lock."""
    side = 2 * math.ceil(1.3 * radius + 5)
    shade = round(_SHADES * activity)
    draw_sprite(painter, _draw_unit, centre, side, radius, name, shade, hidden, clamped)


def paint_units(
    painter: QPainter, state: GraphState, points: Floats, units: Ints, radius: float, scale: float
) -> None:
    """A bias is an arc from the neuron's top: half a turn at `scale`, clockwise if positive.
    An infinite scale leaves the arcs out."""
    network = state.network
    thickness = max(1.5, radius / 7)
    pens = {sign: theme.pen(theme.signed(sign), thickness / theme.look.scale) for sign in (-1, 1)}
    turns = (network.biases[units] / scale).clip(-1, 1).tolist()
    centres = points[units] if isinstance(painter, VectorPainter) else points[units].round()
    for unit, (x, y), turn in zip(units.tolist(), centres.tolist(), turns, strict=True):
        hidden = bool(network.is_hidden[unit])
        name = network.names[unit] if radius >= 9 else ""
        reach = thickness + radius * (1.16 if hidden else 1.04)
        if abs(turn) * math.pi * reach >= 2 and radius >= 5:
            painter.setPen(pens[1 if turn > 0 else -1])
            arc = QRectF(x - reach, y - reach, 2 * reach, 2 * reach)
            painter.drawArc(arc, 90 * 16, int(-turn * 180 * 16))
        activity = float(state.activity[unit])
        clamped = bool(state.clamped[unit])
        paint_unit(painter, QPointF(x, y), radius, name, activity, hidden, clamped)


def unit_layer(
    state: GraphState, points: Floats, units: Ints, radius: float, size: QSize, ratio: float
) -> QImage:
    pixels, image = _blank(size, ratio)
    if edge_raster.compiled.is_set():
        rims = np.array([theme.colour(name).rgb() for name in ("muted", "clamped")], np.uint32)
        edge_raster.draw_marks(
            pixels,
            points[units] * ratio,
            radius * ratio,
            state.network.is_hidden[units],
            ramp(("off", "on"), state.activity[units]),
            rims[state.clamped[units].astype(int)],
        )
    return image
