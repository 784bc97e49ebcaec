"""Small pictures that are drawn once and copied many times: dots, neurons, chess pieces."""

from collections.abc import Callable, Hashable
from typing import Any

from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPixmap

from gui import theme
from gui.widgets.canvas import VectorPainter, sharpness
from simulator.arrays import Array

# Each zoom and size of window has sprites of its own, so the cache starts afresh at this size.
MOST_PIXELS = 3_000_000
_sprites: dict[Hashable, QPixmap] = {}
_pixels_held = 0


def sprite(draw: Callable[..., None], side: float, ratio: float, *arguments: Hashable) -> QPixmap:
    """What `draw(painter, centre, *arguments)` paints on a clear square, in the present theme.

    The square is `side` long, with `ratio` pixels to a unit of length. `draw` is part of the
    cache's key, so it should be a module's function and not a closure.
    """
    global _pixels_held
    key = draw, side, ratio, arguments, theme.look.key
    picture = _sprites.get(key)
    if picture is None:
        if _pixels_held > MOST_PIXELS:
            _sprites.clear()
            _pixels_held = 0
        picture = _sprites[key] = _drawn(draw, side, ratio, arguments)
        _pixels_held += picture.width() ** 2
    return picture


def draw_sprite(
    painter: QPainter, draw: Callable[..., None], centre: QPointF, side: int, *arguments: Hashable
) -> None:
    """What `draw` paints around `centre`: shapes in print, and on screen a sprite `side` wide."""
    if isinstance(painter, VectorPainter):
        painter.save()
        draw(painter, centre, *arguments)
        painter.restore()
    else:
        corner = (centre - QPointF(side, side) / 2).toPoint()
        painter.drawPixmap(corner, sprite(draw, side, sharpness(painter), *arguments))


def _drawn(
    draw: Callable[..., None], side: float, ratio: float, arguments: tuple[Hashable, ...]
) -> QPixmap:
    pixels = max(1, round(side * ratio))
    picture = QPixmap(pixels, pixels)
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw(painter, QPointF(pixels, pixels) / (2 * ratio), *arguments)
    return picture


def stamp(painter: QPainter, picture: QPixmap, centres: Array, opacity: Array | float) -> None:
    """Copy `picture` to each of `centres`, (n, 2), in one call into Qt."""
    fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
    scale = 1 / picture.devicePixelRatio()
    fragments.resize(len(centres))
    table = fragments.ndarray()
    table[:, :2] = centres
    table[:, 2:] = (0, 0, picture.width(), picture.height(), scale, scale, 0, 1)
    table[:, -1] = opacity
    painter.save()
    painter.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform, False
    )
    arguments: Any = (*fragments.drawargs(), picture)
    painter.drawPixmapFragments(*arguments)
    painter.restore()
