"""What plots share so that their curves and states can be pointed at, dimmed and hidden."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np
from PySide6.QtGui import QPainter, QPainterPath

from gui.plots.lines import polygon
from simulator.arrays import Array, Floats
from simulator.lessons.targets import ScreenTarget

Opacities = Mapping[ScreenTarget, float]
NOW = ScreenTarget.of("part", "now")  # the mark on the present state
_BAND_POINTS = 120


def state_name(on: Array) -> str:
    """A state's name in a target: its units in order, as 0 or 1, in either notation."""
    return "".join("1" if value > 0 else "0" for value in on.tolist())


def state_target(on: Array) -> ScreenTarget:
    return ScreenTarget.of("bar", state_name(on))


def opacity_of(opacities: Opacities, kind: str, names: Iterable[str]) -> float:
    """That of a thing which goes by all these `names`."""
    if not opacities:
        return 1
    return min((opacities.get(ScreenTarget(kind, (name,)), 1) for name in names), default=1)


@contextmanager
def faded(painter: QPainter, opacity: float) -> Iterator[None]:
    before = painter.opacity()
    painter.setOpacity(before * opacity)
    try:
        yield
    finally:
        painter.setOpacity(before)


def band_around(pixels: Floats, reach: float) -> QPainterPath:
    """An outline that keeps about `reach` above and below the line through `pixels`, (n, 2)."""
    x, y = pixels[np.argsort(pixels[:, 0], kind="stable")].T
    across = np.linspace(x[0] - reach, x[-1] + reach, _BAND_POINTS)
    y = np.append(y, np.interp(across, x, y))
    x = np.append(x, across)
    near = np.abs(x - across[:, None]) <= reach + 0.5
    above = np.where(near, y, np.inf).min(axis=1) - reach
    below = np.where(near, y, -np.inf).max(axis=1) + reach
    shape = QPainterPath()
    edges = np.column_stack([across, above]), np.column_stack([across, below])[::-1]
    shape.addPolygon(polygon(np.vstack(edges)))
    shape.closeSubpath()
    return shape
