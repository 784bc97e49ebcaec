"""The part of a plot under its legend: the axes, with the curves or a message between them."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QSizePolicy

from gui import theme
from gui.plots.axes import Axes, Range, Side
from gui.plots.curve import DOT_MARKS, Curve, thinned
from gui.plots.pixel_map import PixelMap
from gui.plots.quantities import possible_values, within_reason
from gui.plots.targets import band_around, faded
from gui.theme import px
from gui.widgets.canvas import write_paragraph
from gui.widgets.hover import Hover
from gui.widgets.numbers import number
from simulator.arrays import Array, Floats

_HOVER_REACH = 24  # pixels
_MOST_DRAWN = 800  # points of a series
_MOST_RINGED = 16  # dots that are pointed at one by one
_JAGGED = 3  # heights of the plot that a curve rises and falls in all


class PlotArea(Axes):
    def __init__(self, right_axis: bool) -> None:
        super().__init__(right_axis)
        self.curves: Sequence[Curve] = ()
        self.pinned_curves: Sequence[Curve] = ()  # drawn under the others
        self.message = ""
        self.opacity_of: Callable[[Curve], float] = lambda _: 1
        self.annotate: Callable[[QPainter, PixelMap], None] | None = None  # over the curves
        self.hover = Hover(self.viewport(), self._describe)
        self._appearance: list[object] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def restyle(self) -> None:
        super().restyle()
        self.setBackground(theme.colour("card"))

    def set_label(self, side: Side, text: str) -> None:
        """The name of a known quantity also keeps the axis to its possible values."""
        self.sides[side].possible = possible_values(text)
        super().set_label(side, text)

    def set_ranges(self, x: Range, y: Range) -> None:
        super().set_ranges(x, within_reason(self.labels["left"], y))

    def set_curves(self, curves: Sequence[Curve]) -> None:
        self.curves = curves
        appearance: list[object] = [curve.appearance() for curve in curves]
        if appearance != self._appearance:
            self._appearance = appearance
            self.viewport().update()
        self.hover.refresh()

    def set_pinned_curves(self, curves: Sequence[Curve]) -> None:
        self.pinned_curves = curves
        self.viewport().update()

    def set_message(self, message: str) -> None:
        self.message = message
        self.viewport().update()

    def data_curves(self) -> list[Curve]:
        """The curves on show that hold data, as against guides and markers."""
        if self.message:
            return []
        return [curve for curve in (*self.curves, *self.pinned_curves) if curve.label]

    def values_of(self, curve: Curve) -> Array:
        """The numbers that the curve's heights stand for."""
        if curve.values is not None:
            return curve.values
        return 10**curve.y if self.sides["left"].powers_of_ten else curve.y

    def pixel_map(self, on_right: bool = False) -> PixelMap | None:
        """The mapping for one of the y axes, or None while one of its ranges is empty."""
        y_range = self.ranges["right" if on_right else "left"]
        low, high = np.array([self.ranges["bottom"], y_range], float).T
        return None if (low == high).any() else PixelMap(self.view_box.geometry(), low, high)

    def _draw_curves(self, painter: QPainter) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(self.view_box.geometry().toRect())
        for curve in (*self.pinned_curves, *self.curves):
            opacity = self.opacity_of(curve)
            if opacity and len(curve.x) and (pixel_map := self.pixel_map(curve.on_right)):
                with faded(painter, opacity):
                    _as_drawn(curve, self.ranges["bottom"]).draw(painter, pixel_map)
        painter.restore()
        if self.annotate and (pixel_map := self.pixel_map()):
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.annotate(painter, pixel_map)
            painter.restore()

    def pixels_of(self, curve: Curve) -> Floats:
        """The points of `curve` as they are drawn, (n, 2), held within the box."""
        if self.message or (pixel_map := self.pixel_map(curve.on_right)) is None:
            return np.zeros((0, 2))
        curve = _as_drawn(curve, self.ranges["bottom"])
        points = np.column_stack([curve.x, curve.y])
        pixels = pixel_map.to_screen(points[np.isfinite(curve.x + curve.y)])
        box = pixel_map.box
        return pixels.clip(box.topLeft().toTuple(), box.bottomRight().toTuple())

    def shape_around(self, curves: Sequence[Curve]) -> QPainterPath:
        """Rings around a few dots, or else a band along all the curves. A band would smother a
        jagged curve, which gets nothing."""
        shape = QPainterPath()
        pixels = np.vstack([np.zeros((0, 2)), *map(self.pixels_of, curves)])
        if len(pixels) <= _MOST_RINGED and all(curve.mark in DOT_MARKS for curve in curves):
            for x, y in np.unique(pixels, axis=0).tolist():
                shape.addEllipse(QPointF(x, y), px(12), px(12))
        elif len(pixels) and np.abs(np.diff(pixels[:, 1])).sum() < _JAGGED * self.height():
            shape = band_around(pixels, px(7))
        return shape

    def drawBackground(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, theme.colour("card"))
        if not (self.printing or self.message):
            self._draw_curves(painter)

    def drawForeground(self, painter: QPainter, area: QRectF) -> None:
        if self.message:
            painter.fillRect(area, theme.colour("card"))
            write_paragraph(painter, QRectF(self.rect()).adjusted(8, 0, -8, 0), self.message)

    def print_onto(self, painter: QPainter) -> None:
        super().print_onto(painter)
        if self.message:
            return
        box = self.view_box.geometry()
        painter.setClipRect(self.rect())
        painter.setPen(theme.pen("faint"))  # pyqtgraph's own lines do not survive in SVG
        painter.drawPolyline([box.topLeft(), box.bottomLeft(), box.bottomRight()])
        self._draw_curves(painter)

    def _describe(self, point: QPointF) -> str | None:
        found = self.nearest(point, self.data_curves())
        return self._describe_point(*found) if found else None

    def nearest(self, point: QPointF, curves: Sequence[Curve]) -> tuple[Curve, int] | None:
        """The curve and the index of the point on show that is nearest to `point`, if in reach."""
        nearest = float(px(_HOVER_REACH))
        found = None
        for curve in filter(self.opacity_of, curves):
            pixel_map = self.pixel_map(curve.on_right)
            if pixel_map is None or not np.isfinite(curve.x + curve.y).any():
                continue
            pixels = pixel_map.to_screen(np.column_stack([curve.x, curve.y]))
            distances = np.linalg.norm(pixels - point.toTuple(), axis=1)
            index = int(np.nanargmin(distances))
            if distances[index] <= nearest:
                nearest = float(distances[index])
                found = curve, index
        return found

    def _describe_point(self, curve: Curve, index: int) -> str:
        if curve.describe:
            return curve.describe(index)
        value = number(self.values_of(curve)[index])
        return f"{curve.label} = {value}\n{self.labels['bottom']} {number(curve.x[index])}"


def _as_drawn(curve: Curve, x_range: Range) -> Curve:
    """A long series is cut to the range and thinned. It keeps all its points for export."""
    if len(curve.x) <= _MOST_DRAWN or curve.mark in DOT_MARKS:
        return curve
    if not ((np.diff(curve.x) >= 0).all() and np.isfinite(curve.y).all()):
        return curve
    first, last = np.searchsorted(curve.x, x_range)
    shown = slice(max(first - 1, 0), last + 1)
    x, y = curve.x[shown], curve.y[shown]
    if len(x) > _MOST_DRAWN:
        x, y = thinned(x, y)
    return Curve(curve.label, curve.colour_role, x, y, curve.mark, curve.size, curve.opacity)
