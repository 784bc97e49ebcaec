"""One curve or set of points in a plot: its data, its style, and how it is drawn."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gui import theme
from gui.plots.dots import DotStyle, draw_styled_dots
from gui.plots.lines import draw_curves, polygon
from gui.plots.pixel_map import PixelMap
from gui.theme import px
from gui.widgets.canvas import VectorPainter
from gui.widgets.legend import Mark
from simulator.arrays import Array, Bools, Floats

DOT_MARKS = ("dot", "ring", "outline")
_MOST_POINTS = 500
_HALL_LINE = 1.6  # the thinnest line and the smallest dot that the back row can see
_HALL_DOT = 7
_CLOUD = 150  # more dots than this would merge if they grew


class Curve:
    """Points (x, y), where a NaN leaves a gap. The mark "bar" fills the area down to zero.

    A curve with a `label` is data: it has hover text, is exported, and can be pinned. One without
    is a guide or a marker. `describe` gives the hover text of point k, in place of the usual one.
    `values` are exported in place of `y`, where that is only a way of drawing them. A curve that
    is `on_right` is read against the right-hand axis. `key` is the name of its key in the
    legend, where neither its label nor its look tells.
    """

    def __init__(
        self,
        label: str,
        colour_role: str,
        x: ArrayLike,
        y: ArrayLike,
        mark: Mark = "line",
        size: float = 2,
        opacity: float = 1,
        *,
        describe: Callable[[int], str] | None = None,
        values: Array | None = None,
        on_right: bool = False,
        key: str = "",
    ) -> None:
        self.label = label
        self.colour_role = colour_role
        self.x: Floats = np.asarray(x, dtype=float)
        self.y: Floats = np.asarray(y, dtype=float)
        self.mark = mark
        self.size = size
        self.opacity = opacity
        self.describe = describe
        self.values = values
        self.on_right = on_right
        self.key = key

    @property
    def drawn_size(self) -> float:
        if not theme.look.hall:
            return self.size
        if self.mark in DOT_MARKS:
            return self.size if len(self.x) > _CLOUD else max(self.size, _HALL_DOT)
        return max(self.size, _HALL_LINE)

    def end_dot(self, size: float) -> "Curve":
        """A marker on the last point."""
        last = self.x[-1:], self.y[-1:]
        return Curve("", self.colour_role, *last, "dot", size, key=self.key)

    def appearance(self) -> tuple[object, ...]:
        """Equal for two curves that are drawn alike."""
        style = (self.colour_role, self.mark, self.size, self.opacity, self.on_right)
        return (*style, self.x.tobytes(), self.y.tobytes())

    def draw(self, painter: QPainter, pixel_map: PixelMap) -> None:
        finite = np.isfinite(self.x + self.y)
        if not finite.any():
            return
        points = np.column_stack([self.x, self.y])
        pixels = pixel_map.to_screen(np.where(finite[:, None], points, np.nan))
        if self.mark in DOT_MARKS:
            size = self.drawn_size
            style = DotStyle(
                self.colour_role,
                px(size),
                square=self.mark == "outline",
                hollow=self.mark != "dot",
            )
            draw_styled_dots(painter, pixels[finite], style, px(size + 4), self.opacity)
            return
        if self.mark == "bar":
            floor = pixel_map.to_screen(points[finite][[-1, 0]] * (1, 0))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(self.colour_role, 0.3))
            painter.drawPolygon(polygon(np.vstack([pixels[finite], floor])))
        self._draw_line(painter, pixels, finite)

    def _draw_line(self, painter: QPainter, pixels: Floats, finite: Bools) -> None:
        dashed = self.mark == "dashed"
        pen = theme.pen(self.colour_role, self.drawn_size, self.opacity, dashed)
        if dashed or isinstance(painter, VectorPainter):
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            for stretch in np.split(pixels, np.flatnonzero(np.diff(finite)) + 1):
                if np.isfinite(stretch).all():
                    painter.drawPolyline(polygon(stretch))
        else:
            if self.opacity == 1:  # closes the seams between segments
                pen.setCapStyle(Qt.PenCapStyle.SquareCap)
            painter.setPen(pen)
            draw_curves(painter, pixels)


def thinned(x: Array, y: Array) -> tuple[Floats, Floats]:
    """The lowest and highest of each stretch, so that a long series keeps its envelope."""
    if len(y) <= _MOST_POINTS:
        return x, y
    starts = np.linspace(0, len(y), _MOST_POINTS // 2, endpoint=False).astype(int)
    ends = np.column_stack([np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts)])
    return np.repeat(x[starts], 2), ends.ravel()


def error_bars(colour_role: str, x: Array, y: Array, reach: Array) -> Curve:
    """Upright lines from y − reach to y + reach."""
    ends = np.column_stack([y - reach, y + reach, y * np.nan]).ravel()
    return Curve("", colour_role, np.repeat(x, 3), ends, size=1.6, opacity=0.6)
