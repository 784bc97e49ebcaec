"""Arrays as images: colour ramps and their keys, and patterns as small pictures."""

import itertools
import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from gui import theme
from gui.theme import px
from gui.widgets.canvas import LEFT, RIGHT, VectorPainter, sharpness, text_width, write
from simulator.arrays import Array

_SHADES = 64
_MOST_SHAPES = 150  # in print, a pattern with more cells is an image
_FORMAT = QImage.Format.Format_ARGB32_Premultiplied  # the one that Qt draws without converting


def blank_image(size: QSize, ratio: float) -> QImage:
    """A clear image of at least one pixel, which a squeezed view may not have."""
    image = QImage((size * ratio).expandedTo(QSize(1, 1)), _FORMAT)
    image.fill(0)
    image.setDevicePixelRatio(ratio)
    return image


def as_image(colours: Array) -> QImage:
    """An image from (rows, columns) of 0xFFRRGGBB, or 0 for a clear pixel."""
    pixels = np.ascontiguousarray(colours, np.uint32)
    height, width = pixels.shape
    return QImage(pixels.data, width, height, 4 * width, _FORMAT).copy()


@cache
def _palette(stops: tuple[str, ...], _theme: str) -> Array:
    legs = [theme.blend(*leg, k / 64).rgb() for leg in itertools.pairwise(stops) for k in range(64)]
    return np.array([*legs, theme.colour(stops[-1]).rgb()], np.uint32)


def ramp(stops: tuple[str, ...], fractions: Array) -> Array:
    """Colours `fractions` of the way, from 0 to 1, through the named `stops`."""
    palette = _palette(stops, theme.look.name)
    return np.asarray(palette.take((fractions * (len(palette) - 1) + 0.5).astype(int)))


def overlay_of(flags: Array, colour_role: str, strength: float = 1) -> Array:
    """A colour where `flags` is set, and 0, which leaves a picture as it is, elsewhere."""
    return np.asarray(flags * np.uint32(theme.blend("off", colour_role, strength).rgb()))


def picture_shape(cells: int, columns: int) -> tuple[int, int]:
    return math.ceil(cells / columns), columns


def draw_pattern(
    painter: QPainter, corner: QPointF, cell: float, values: Array, columns: int
) -> None:
    """`values` run from 0 (off) to 1 (on); a negative one is unknown, and drawn as a "?"."""
    # A list, since NumPy takes longer to start on so few numbers.
    shades = [min(int(v * _SHADES + 0.5), _SHADES) if v >= 0 else -1 for v in values.tolist()]
    if isinstance(painter, VectorPainter):
        painter.save()
        painter.translate(corner)
        _paint_pattern(painter, shades, columns, cell)
        painter.restore()
    else:
        key = tuple(shades), columns, cell, sharpness(painter), theme.look.key
        painter.drawImage(round(corner.x()), round(corner.y()), _pattern_image(*key))


def _pattern_box(cells: int, columns: int, cell: float) -> QRectF:
    rows, _ = picture_shape(cells, columns)
    return QRectF(0, 0, round(cell * columns), round(cell * rows))


@lru_cache(maxsize=256)
def _pattern_image(
    shades: tuple[int, ...], columns: int, cell: float, ratio: float, _look: object
) -> QImage:
    size = _pattern_box(len(shades), columns, cell).size().toSize()
    image = blank_image(size + QSize(1, 1), ratio)
    with QPainter(image) as painter:
        _paint_pattern(painter, shades, columns, cell)
    return image


def _paint_pattern(painter: QPainter, shades: Sequence[int], columns: int, cell: float) -> None:
    levels = np.array(shades) / _SHADES
    rows, _ = picture_shape(len(levels), columns)
    colours = np.zeros(rows * columns, np.uint32)
    unknown = theme.blend("card", "accent", 0.25).rgb()
    colours[: len(levels)] = np.where(levels < 0, unknown, ramp(("off", "on"), levels.clip(0, 1)))
    box = _pattern_box(len(levels), columns, cell)
    width, height = box.width() / columns, box.height() / rows
    places = (divmod(k, columns) for k in range(len(levels)))
    cells = [QRectF(c * width, r * height, width, height) for r, c in places]
    if isinstance(painter, VectorPainter) and len(cells) <= _MOST_SHAPES:
        for place, colour in zip(cells, colours.tolist(), strict=False):
            painter.fillRect(place, QColor(colour))
    else:
        painter.drawImage(box, as_image(colours.reshape(rows, columns)))
    painter.setPen(theme.colour("faint"))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if cell < 5:
        painter.drawRect(box)
        return
    painter.drawRects(cells)
    painter.setFont(theme.font_of_height(round(0.7 * cell), bold=True))
    painter.setPen(theme.colour("accent"))
    for k in np.flatnonzero(levels < 0):
        painter.drawText(cells[k], Qt.AlignmentFlag.AlignCenter, "?")


def cell_at(point: QPointF, corner: QPointF, cell: float, cells: int, columns: int) -> int | None:
    column, row = (
        math.floor(offset / cell) for offset in (point.x() - corner.x(), point.y() - corner.y())
    )
    index = row * columns + column
    return index if 0 <= column < columns and 0 <= index < cells else None


def signed_colours(fractions: Array, curve: float = 1.0) -> Array:
    """Colours for values from −1 to 1. A `curve` under 1 lifts the small ones."""
    fractions = fractions.clip(-1, 1)
    if curve != 1:
        fractions = np.sign(fractions) * np.abs(fractions) ** curve
    return ramp(("negative", "card", "positive"), (fractions + 1) / 2)


def draw_colour_key(
    painter: QPainter, line: QRectF, low: str, high: str, curve: float | None = 1.0
) -> None:
    """A bar between two end values: signed colours or, without a `curve`, off to on."""
    small = theme.font(0.85)
    write(painter, line, low, LEFT, "muted", small)
    write(painter, line, high, RIGHT, "muted", small)
    bar = line.adjusted(text_width(low, small) + 3, px(4), -text_width(high, small) - 3, -px(4))
    draw_colour_bar(painter, bar, _key_image(curve, theme.look.name))


def draw_colour_bar(painter: QPainter, bar: QRectF, colours: QImage) -> None:
    """`colours`, one pixel high, stretched over `bar`; in print, a stripe for each."""
    if not isinstance(painter, VectorPainter):
        painter.drawImage(bar, colours)
        return
    step = bar.width() / colours.width()
    for k in range(colours.width()):
        # Each runs on under the next few, or a viewer would show the seams.
        stripe = QRectF(bar.left() + k * step, bar.top(), step + 2, bar.height())
        painter.fillRect(stripe.intersected(bar), colours.pixelColor(k, 0))


@cache
def _key_image(curve: float | None, _theme: str) -> QImage:
    fractions = np.linspace(0, 1, 129)[None]
    return as_image(
        signed_colours(2 * fractions - 1, curve) if curve else ramp(("off", "on"), fractions)
    )
