"""A weight matrix in print: named rows and columns, coloured cells, and numbers where they fit."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from scipy import sparse

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, text_width, write
from gui.widgets.colour_maps import as_image, draw_colour_key, signed_colours
from gui.widgets.numbers import number, signed_number
from simulator.arrays import Array, Floats
from simulator.boltzmann.network import Network

_TEXT_SIZES = (1.0, 0.9, 0.8, 0.7, 0.6)  # relative to ordinary text, tried in turn
_LINE_HEIGHT = 14  # of ordinary text, before `px`
_NAME_SHARE = 0.25  # of the room, at most
_PALE = 0.5  # the strength of the colours under numbers
_MOST_SHAPES = 30_000  # beyond this the cells are an image
_LARGEST_IMAGE = 2000


def print_weights(painter: QPainter, room: QRectF, network: Network) -> None:
    """W, with the biases on its diagonal."""
    if not (count := network.size):
        return
    names = network.names
    cells = sparse.coo_array(network.sparse_weights + sparse.diags_array(network.biases))
    largest = float(np.abs(cells.data).max(initial=0)) or 1.0
    box, upright = _grid_box(room.adjusted(0, 0, -1, -px(24)), names)
    texts, size = _fitting_numbers(cells, box)
    strength = _PALE if texts else 1.0
    _fill_cells(painter, box, cells, signed_colours(strength * cells.data / largest))
    painter.setPen(theme.pen("border", 0.8))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box)
    for (row, column), text in zip(np.ndindex(count, count) if texts else (), texts, strict=True):
        place = _cell_box(box, count, row, column)
        painter.setPen(theme.pen("border", 0.8))
        painter.drawRect(place)
        write(painter, place, text, CENTRE, "ink", theme.font(size, bold=row == column))
    _write_names(painter, room, box, names, upright)
    key = QRectF(box.left(), box.bottom() + px(6), min(px(190), room.right() - box.left()), px(16))
    if not texts:  # which are their own key
        draw_colour_key(painter, key, number(-largest, 3), signed_number(largest, 3))


def _cell_box(box: QRectF, count: int, row: int, column: int) -> QRectF:
    width, height = box.width() / count, box.height() / count
    return QRectF(box.left() + column * width, box.top() + row * height, width, height)


def _grid_box(room: QRectF, names: Sequence[str]) -> tuple[QRectF, bool]:
    """Where the cells go, and whether the columns' names fit across them without turning."""
    count = len(names)
    font, stride = _name_style(room.height() / count)
    longest = max(text_width(name, font) for name in names[::stride]) + px(8)
    left = min(longest, _NAME_SHARE * room.width())
    width = min(room.width() - left, 2 * room.height())
    upright = longest - px(6) <= stride * width / count
    top = px(20) if upright else min(longest, _NAME_SHARE * room.height())
    height = min(room.height() - top, width)
    if height < count * px(_LINE_HEIGHT) * _TEXT_SIZES[-1]:  # no numbers, so cells can be square
        width = height = min(width, height)
    left += (room.width() - left - width) / 2
    return QRectF(room.left() + left, room.top() + top, max(width, 1), max(height, 1)), upright


def _name_style(pitch: float) -> tuple[QFont, int]:
    """The font for names that are `pitch` apart, and the stride that keeps them from colliding."""
    line = px(_LINE_HEIGHT)
    size = next((size for size in _TEXT_SIZES if size * line <= pitch), _TEXT_SIZES[-2])
    return theme.font(size), math.ceil(size * line / max(pitch, 1e-3))


def _fitting_numbers(cells: "sparse.coo_array[np.float64]", box: QRectF) -> tuple[list[str], float]:
    """The cells' numbers, row by row, and the size of text at which all fit; or none."""
    count = cells.shape[0]
    sizes = [size for size in _TEXT_SIZES if size * px(_LINE_HEIGHT) * count <= box.height()]
    if not sizes:
        return [], 0
    values: Floats = cells.toarray().ravel()
    for digits in (3, 2):
        texts = [number(value, digits) for value in values.tolist()]
        for size in sizes:
            font = theme.font(size, bold=True)
            if (max(text_width(text, font) for text in set(texts)) + 1) * count <= box.width():
                return texts, size
    return [], 0


def _fill_cells(
    painter: QPainter, box: QRectF, cells: "sparse.coo_array[np.float64]", colours: Array
) -> None:
    count = cells.shape[0]
    if len(colours) <= _MOST_SHAPES:
        for row, column, colour in np.column_stack([cells.row, cells.col, colours]).tolist():
            painter.fillRect(_cell_box(box, count, row, column), QColor(colour))
        return
    side = min(count, _LARGEST_IMAGE)
    pixels = np.full((side, side), theme.colour("card").rgb(), np.uint32)
    order = np.argsort(np.abs(cells.data))  # where cells share a pixel, the strongest shows
    rows, columns = (part[order].astype(int) * side // count for part in (cells.row, cells.col))
    pixels[rows, columns] = colours[order]
    painter.drawImage(box, as_image(pixels))


def _write_names(
    painter: QPainter, room: QRectF, box: QRectF, names: Sequence[str], upright: bool
) -> None:
    count = len(names)
    width, height = box.width() / count, box.height() / count
    font, stride = _name_style(min(width, height))
    if upright:  # square cells may have left less room than was planned
        longest = max(text_width(name, font) for name in names[::stride])
        stride = max(stride, math.ceil(longest / width))
    for unit in range(0, count, stride):
        cell = _cell_box(box, count, unit, unit)
        beside = QRectF(room.left(), cell.top(), box.left() - room.left() - px(5), height)
        write(painter, beside, names[unit], RIGHT, "muted", font)
        if upright:
            above = QRectF(0, 0, stride * width, px(18))
            above.moveTo(cell.center().x() - above.width() / 2, box.top() - px(19))
            write(painter, above, names[unit], CENTRE, "muted", font)
        else:
            painter.save()
            painter.translate(cell.left(), box.top() - px(5))
            painter.rotate(-90)
            along = QRectF(0, 0, box.top() - room.top() - px(5), width)
            write(painter, along, names[unit], LEFT, "muted", font)
            painter.restore()
