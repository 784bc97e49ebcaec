"""The layers of the GAN's plane: D's heat map, the grid, the points and their gradient arrows."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPen

from gui import theme
from gui.plots.dots import draw_dots
from gui.plots.lines import draw_curves, draw_segments
from gui.theme import px
from gui.widgets.canvas import LEFT, RIGHT, write
from gui.widgets.colour_maps import as_image, draw_colour_bar, ramp
from gui.widgets.numbers import number
from simulator.arrays import Array, Floats

_HEAT_COLOURS = ("free", "card", "clamped")
_HEAT_STRENGTH = 0.42  # pale, so that the points stand out on it
_LONGEST_ARROW = 20
HALL_REAL_OPACITY = 0.22


def _heat_image(fractions: Array) -> QImage:
    return as_image(ramp(_HEAT_COLOURS, 0.5 + _HEAT_STRENGTH * (fractions - 0.5)))


def draw_heat_map(painter: QPainter, box: QRectF, heat: Array, low: float, high: float) -> None:
    """D's output over `box`, (rows, columns), on a scale from `low` to `high`."""
    fractions = ((heat - low) / ((high - low) or 1)).clip(0, 1)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(box, _heat_image(fractions))
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)


def draw_heat_key(painter: QPainter, line: QRectF, low: float, high: float) -> None:
    """The heat map's scale, at the right end of `line`."""
    small = theme.font(0.88)
    bar = QRectF(line.right() - px(88), line.top() + px(4), px(46), px(10))
    draw_colour_bar(painter, bar, _heat_image(np.linspace(0, 1, 32)[None]))
    before = QRectF(line.left(), line.top(), bar.left() - line.left() - px(4), line.height())
    write(painter, before, f"D: {number(low, 2)}", RIGHT, "muted", small)
    after = QRectF(bar.right() + px(4), line.top(), px(38), line.height())
    write(painter, after, number(high, 2), LEFT, "muted", small)


def draw_points(painter: QPainter, pixels: Array, real: bool) -> None:
    """Real points are squares and generated ones discs, so that colour is not all there is.
    From the back row shapes look alike, so there the squares are also large and pale."""
    if real and theme.look.hall:
        draw_dots(painter, pixels, "clamped", True, 15, HALL_REAL_OPACITY)
    else:
        opacity = 1 if theme.look.hall else 0.8
        draw_dots(painter, pixels, "clamped" if real else "free", real, opacity=opacity)


def _hairline(colour_role: str, opacity: float) -> QPen:
    """A pen one pixel wide, which Qt draws far faster; in print that would all but vanish,
    and in the hall it must be darker."""
    if theme.look.hall:
        opacity = min(1, 1.6 * opacity)
    return QPen(theme.colour(colour_role, opacity), 0.7 if theme.look.printing else 0)


def draw_grid(painter: QPainter, pixels: Array) -> None:
    """The lines of the noise's grid, or of its image under G: (lines, points, 2)."""
    painter.setPen(_hairline("muted", 0.55))
    draw_curves(painter, pixels)


def draw_gradient_arrows(painter: QPainter, starts: Floats, gradients: Floats) -> None:
    """An arrow from each of `starts`, (n, 2). A gradient of length 1 or more gets the longest."""
    lengths = np.linalg.norm(gradients, axis=1, keepdims=True)
    shown = px(_LONGEST_ARROW) * np.minimum(1, lengths)
    along = gradients / np.where(lengths, lengths, 1)
    tips = starts + along * shown
    across = along[:, ::-1] * (1, -1)
    barb = np.minimum(shown / 3, px(4))
    painter.setPen(_hairline("ink", 0.42))
    barbs = [tips - barb * (along + side * across) for side in (-0.6, 0.6)]
    draw_segments(painter, np.vstack([starts, *barbs]), np.vstack([tips] * 3))
