"""Points and arrows, drawn by the hundred."""

import numpy as np
from PySide6.QtGui import QPainter, QPen

from gui import theme
from gui.plots.dots import draw_dots
from gui.plots.lines import draw_segments
from gui.theme import px
from simulator.arrays import Array, Floats

_LONGEST_ARROW = 20


def draw_points(painter: QPainter, pixels: Array, real: bool) -> None:
    """Real points are squares and generated ones discs, so that colour is not all there is."""
    draw_dots(painter, pixels, "clamped" if real else "free", square=real)


def hairline(colour_role: str, opacity: float) -> QPen:
    """One pixel wide, which Qt draws far faster than anything wider."""
    return QPen(theme.colour(colour_role, opacity), 0)


def draw_pulls(painter: QPainter, starts: Floats, pulls: Floats) -> None:
    """A pull of 1 or more gets the longest arrow."""
    lengths = np.linalg.norm(pulls, axis=1, keepdims=True)
    shown = px(_LONGEST_ARROW) * np.minimum(1, lengths)
    along = pulls / np.where(lengths, lengths, 1)
    tips = starts + along * shown
    across = along[:, ::-1] * (1, -1)
    barb = np.minimum(shown / 3, px(4))
    painter.setPen(hairline("ink", 0.42))
    barbs = [tips - barb * (along + side * across) for side in (-0.6, 0.6)]
    draw_segments(painter, np.vstack([starts, *barbs]), np.vstack([tips] * 3))
