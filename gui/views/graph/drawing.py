"""Paints edges and neurons: with QPainter while they are few, with kernels when many."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from gui import theme
from gui.theme import px
from gui.views.canvas import CENTRE, text_width, write
from gui.views.graph import raster
from gui.views.graph.model import GraphState
from gui.views.numbers import number, signed_number
from simulator.arrays import Array, Floats, Ints
from simulator.boltzmann.network import Edges

MOST_PAINTED_EDGES = 130
MOST_PAINTED_UNITS = 130
MOST_LABELLED_EDGES = 12
MOST_EDGES = 30_000  # beyond this only the strongest are drawn


def _blank(size: QSize, ratio: float) -> tuple[Array, QImage]:
    """An image and its pixels, which it owns."""
    image = QImage(size * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    image.setDevicePixelRatio(ratio)
    pixels = np.frombuffer(image.bits(), np.uint32).reshape(image.height(), image.width())
    return pixels, image


def subset(edges: Edges, chosen: Array) -> Edges:
    return Edges(edges.first[chosen], edges.second[chosen], edges.weights[chosen])


def edge_widths(edges: Edges, scale: float, widest: float) -> Floats:
    return np.asarray(0.7 + (widest - 0.7) * np.minimum(np.abs(edges.weights) / scale, 1))


def widest_edge(count: int) -> float:
    return float(np.interp(count, [6, 30, 130, 2000], [7, 4.5, 3, 1.5]))


def paint_edges(
    painter: QPainter, edges: Edges, points: Floats, scale: float, widest: float, fade: bool = True
) -> None:
    """Sign by colour and dash, size by width."""
    widths = edge_widths(edges, scale, widest)
    for first, second, weight, width in zip(*edges, widths.tolist(), strict=True):
        opacity = 0.35 + 0.55 * min(abs(weight) / scale, 1) if fade else 1
        tint = theme.signed(weight) if weight else "faint"
        pen = theme.pen(tint, width, opacity if weight else 0.8)
        if weight < 0:
            pen.setDashPattern([9 / width + 1, 3 / width])
        painter.setPen(pen)
        painter.drawLine(QLineF(*points[first], *points[second]))


def edge_layer(edges: Edges, points: Floats, scale: float, size: QSize, ratio: float) -> QImage:
    """All edges, the strongest on top, fainter the more they crowd the picture."""
    pixels, image = _blank(size, ratio)
    edges = subset(edges, np.argsort(np.abs(edges.weights), kind="stable")[-MOST_EDGES:])
    count, widest = len(edges.weights), widest_edge(len(edges.weights))
    if count <= MOST_PAINTED_EDGES or not raster.compiled.is_set():
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_edges(
                painter,
                subset(edges, np.arange(count)[-MOST_PAINTED_EDGES:]),
                points,
                scale,
                widest,
            )
        return image
    ends = np.hstack([points[edges.first], points[edges.second]])
    widths = edge_widths(edges, scale, widest) * theme.look.scale
    strengths = np.minimum(np.abs(edges.weights) / scale, 1)
    opacities = 0.06 + 0.94 * strengths**1.5
    lengths = np.hypot(*(ends[:, :2] - ends[:, 2:]).T)
    crowding = (lengths * widths) @ opacities / max(1.0, float(np.prod(np.ptp(points, axis=0))))
    opacities = np.maximum(opacities * min(0.9, 0.42 / max(crowding, 1e-9)), 0.012)
    tints = [theme.colour(name).rgb() for name in ("negative", "faint", "positive")]
    colours = np.array(tints, np.uint32)[np.sign(edges.weights).astype(int) + 1]
    raster.draw_lines(pixels, ends * ratio, widths * ratio, opacities, colours)
    return image


def paint_glow(painter: QPainter, line: QLineF, tint: str, width: float, opacity: float) -> None:
    painter.setPen(theme.pen(tint, width, opacity))
    painter.drawLine(line)


def paint_tag(painter: QPainter, centre: QPointF, text: str, tint: str) -> None:
    font = theme.font(0.95, bold=True)
    box = QRectF(0, 0, text_width(text, font) + px(8), px(18))
    box.moveCenter(centre)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("card", 0.92))
    painter.drawRoundedRect(box, px(5), px(5))
    write(painter, box, text, CENTRE, tint, font)


def paint_weight_tags(painter: QPainter, edges: Edges, points: Floats, radius: float) -> None:
    """Each tag slides along its edge to where it is clearest of neurons, edges and tags."""
    taken, stops = points, np.array([0.5, 0.38, 0.62, 0.28, 0.72])[:, None]
    lines = (
        points[edges.first, None]
        + np.linspace(0, 1, 40)[:, None] * (points[edges.second] - points[edges.first])[:, None]
    )
    for edge, (first, second, weight) in enumerate(zip(*edges, strict=True)):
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
        tint = theme.signed(weight) if weight else "muted"
        paint_tag(
            painter, QPointF(*place), signed_number(weight, 3 if abs(weight) > 1 else 2), tint
        )


def _outline(painter: QPainter, centre: QPointF, radius: float, hidden: bool) -> None:
    if hidden:
        half = 0.9 * radius
        box = QRectF(centre.x() - half, centre.y() - half, 2 * half, 2 * half)
        painter.drawRoundedRect(box, 0.3 * radius, 0.3 * radius)
    else:
        painter.drawEllipse(centre, radius, radius)


def paint_halo(painter: QPainter, centre: QPointF, radius: float, hidden: bool, tint: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(tint, 0.75 if tint == "halo" else 0.4))
    _outline(painter, centre, radius * 1.3 + px(5), hidden)


def paint_units(
    painter: QPainter, state: GraphState, points: Floats, units: Ints, radius: float, scale: float
) -> None:
    """State by fill, hidden by shape, bias by an arc (a half turn at `scale`), clamp by a lock."""
    network = state.network
    font = theme.font_of_height(round(min(radius * 0.92, px(17))), bold=True)
    rim, lock = QPen(theme.colour("muted"), min(radius / 5, 1.5 * theme.look.scale)), None
    held_rim = QPen(theme.colour("clamped"), max(2.0, radius / 6))
    fills = theme.colour("off"), theme.colour("on")
    for unit in units.tolist():
        centre, activity = QPointF(*points[unit]), float(state.activity[unit])
        hidden, bias = unit >= network.visible, float(network.biases[unit])
        painter.setPen(held_rim if state.clamped[unit] else rim)
        whole = activity in (0, 1)
        painter.setBrush(fills[int(activity)] if whole else theme.blend("off", "on", activity))
        _outline(painter, centre, radius, hidden)
        box = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        if bias and radius >= 6:
            thickness = max(1.5, radius / 7)
            reach = thickness + radius * (0.16 if hidden else 0.04)
            painter.setPen(theme.pen(theme.signed(bias), thickness / theme.look.scale))
            sweep = -np.sign(bias) * 180 * 16 * min(abs(bias) / scale, 1)
            painter.drawArc(box.adjusted(-reach, -reach, reach, reach), 90 * 16, int(sweep))
        if radius >= 9:
            name = network.names[unit]
            fits = text_width(name, font) <= 1.9 * radius
            smaller = theme.font_of_height(round(font.pixelSize() * 0.75), bold=True)
            write(
                painter,
                box,
                name,
                CENTRE,
                "off" if activity > 0.5 else "on",
                font if fits else smaller,
            )
        if state.clamped[unit] and radius >= 7:
            lock = lock or theme.icon("lock", "card")
            badge = QRectF(0, 0, *(max(0.85 * radius, 10.0),) * 2)
            badge.moveCenter(centre + QPointF(0.8 * radius, 0.8 * radius))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("clamped"))
            painter.drawEllipse(badge)
            lock.paint(painter, badge.adjusted(1.5, 1.5, -1.5, -1.5).toRect())


def paint_bias_tags(painter: QPainter, state: GraphState, points: Floats, radius: float) -> None:
    """Above the upper neurons and below the lower ones, where few edges run."""
    middle = points[:, 1].mean()
    for (x, y), bias in zip(points, state.network.biases, strict=True):
        offset = (radius + px(20)) * (1 if y > middle + 1 else -1)
        tint = theme.signed(bias) if bias else "muted"
        paint_tag(
            painter, QPointF(x, y + offset), f"b = {number(bias, 3 if abs(bias) > 1 else 2)}", tint
        )


def unit_layer(
    state: GraphState, points: Floats, radius: float, size: QSize, ratio: float
) -> QImage:
    pixels, image = _blank(size, ratio)
    if raster.compiled.is_set():
        shades = np.array([theme.blend("off", "on", k / 8).rgb() for k in range(9)], np.uint32)
        rims = np.array([theme.colour(name).rgb() for name in ("muted", "clamped")], np.uint32)
        raster.draw_marks(
            pixels,
            points * ratio,
            radius * ratio,
            np.arange(len(points)) >= state.network.visible,
            shades[np.rint(8 * state.activity).astype(int)],
            rims[state.clamped.astype(int)],
        )
    return image
