"""How strokes look: their colours, their smooth shapes, and the cursors of the tools."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Self

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QCursor,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPen,
    QPixmap,
)

from gui import theme
from gui.teaching.pen.anchors import Anchor
from simulator.lessons.ink import parse_stroke

# Of middle brightness, so that each shows on white and on the dark theme, whose choice it outlasts.
_INKS = {"red": "#ec2d3a", "blue": "#1b82f5", "green": "#10a552", "yellow": "#e39400"}
_HIGHLIGHTS = _INKS | {"yellow": "#ffd400"}
OPACITIES = {"pen": 1.0, "highlighter": 0.36}
ICONS = {
    "pen": "pencil",
    "highlighter": "marker",
    "eraser": "eraser",
    "zoom": "magnify-plus-outline",
}
_ICON_PIXELS = 24


class Sample(NamedTuple):
    """A point of a stroke on screen, and the width there."""

    at: QPointF
    width: float


def colour_of(tool: str, name: str) -> QColor:
    return QColor((_HIGHLIGHTS if tool == "highlighter" else _INKS)[name])


def round_pen(colour: QColor, width: float) -> QPen:
    pen = QPen(colour, width)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return pen


def curve_around(samples: Sequence[Sample], places: Iterable[int]) -> QPainterPath:
    """A quadratic B-spline: the piece of each sample runs from halfway to the sample before, to
    halfway to the next. It evens out the steps of a pointer that moves in whole pixels."""
    path = QPainterPath()
    for place in places:
        at = samples[place].at
        if not path.elementCount():
            path.moveTo((samples[max(place - 1, 0)].at + at) / 2)
        path.quadTo(at, (at + samples[min(place + 1, len(samples) - 1)].at) / 2)
    if path.elementCount() == 1:  # a dot, which Qt draws only if it has some length
        path.lineTo(path.currentPosition() + QPointF(0.01, 0))
    return path


class Mark:
    """A stroke where it now lies, before any zoom."""

    def __init__(self, tool: str, colour: str, samples: Sequence[Sample]) -> None:
        self.tool = tool
        self._colour = colour_of(tool, colour)
        self._colour.setAlphaF(OPACITIES[tool])
        runs = groupby(range(len(samples)), lambda place: samples[place].width)
        self._pieces = [(curve_around(samples, places), width) for width, places in runs]
        self._path = curve_around(samples, range(len(samples)))
        self._widest = margin = max(sample.width for sample in samples)
        self.bounds = self._path.controlPointRect().adjusted(-margin, -margin, margin, margin)

    @classmethod
    def of(cls, line: str, anchor: Anchor) -> Self:
        stroke = parse_stroke(line)
        width = stroke.width * anchor.unit_of_width
        samples = [Sample(anchor.place_of(x, y), width * w / 100) for x, y, w in stroke.points]
        return cls(stroke.tool, stroke.colour, samples)

    def paint(self, painter: QPainter) -> None:
        for path, width in self._pieces:
            painter.strokePath(path, round_pen(self._colour, width))

    @cached_property
    def _outline(self) -> QPainterPath:
        return outline_around(self._path, self._widest)

    def touches(self, shape: QPainterPath) -> bool:
        return self.bounds.intersects(shape.boundingRect()) and self._outline.intersects(shape)


def outline_around(path: QPainterPath, width: float) -> QPainterPath:
    return QPainterPathStroker(round_pen(QColor(), width)).createStroke(path)


def cursor_of(tool: str, colour: str, width: float, ratio: float) -> QCursor:
    """A disc as wide as the tool's trace, with the tool's picture beside it."""
    radius = min(max(width / 2, 3), 30)
    centre = QPointF(round(radius) + 2, round(radius) + 2 + _ICON_PIXELS)
    side = round(2 * radius) + _ICON_PIXELS + 6
    picture = QPixmap(round(side * ratio), round(side * ratio))
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    fill = colour_of(tool, colour) if tool in OPACITIES else QColor(Qt.GlobalColor.gray)
    fill.setAlphaF(OPACITIES.get(tool, 0.25))
    badge = QRectF(0, 0, _ICON_PIXELS, _ICON_PIXELS)
    badge.moveBottomLeft(centre + QPointF(radius, -radius) * 0.7)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(Qt.GlobalColor.gray), 1))
        painter.setBrush(fill)
        painter.drawEllipse(centre, radius, radius)
        painter.setBrush(theme.colour("card"))
        painter.drawEllipse(badge)
        theme.icon(ICONS[tool], "ink").paint(painter, badge.adjusted(4, 4, -4, -4).toRect())
    return QCursor(picture, round(centre.x()), round(centre.y()))
