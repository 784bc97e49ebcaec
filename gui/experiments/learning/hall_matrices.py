"""ρ⁺, ρ⁻ and Δw as the hall sees them: each pair once, and only a few numbers."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.plots.hall_matrix import BIAS, HallMatrix, with_bias_column
from gui.plots.targets import Opacities, faded
from gui.theme import px
from gui.widgets.canvas import CENTRE, write
from gui.widgets.colour_maps import draw_colour_key
from gui.widgets.numbers import number
from simulator.arrays import Bools, Floats
from simulator.lessons.targets import ScreenTarget

PARTS = tuple(ScreenTarget.of("part", name) for name in ("plus", "minus", "change"))
TITLES = {"ρ⁺ clamped": "clamped", "ρ⁻ free": "free", "Δw": "ink"}
_MOST_NUMBERED = 4  # units
_HEADING = 22  # these two are the room above and below a matrix, before `px`
_FOOT = 40


def hall_grids(width: float, height: float, names: Sequence[str]) -> list[HallMatrix]:
    """Side by side, or with Δw underneath, whichever gives the larger cells."""

    def arranged(across: int, down: int) -> list[HallMatrix]:
        room = QRectF(0, 0, width / across, height / down)
        foot = px(_FOOT if len(names) > _MOST_NUMBERED else 4)
        inner = room.adjusted(px(2), px(_HEADING), -px(2), -foot)
        spare = inner.bottom() - HallMatrix(inner, names, triangle=True).box.bottom()
        return [
            HallMatrix(
                inner.translated(x * room.width(), y * room.height() + spare / 3), names, True
            )
            for x, y in ((0, 0), (1, 0), (2, 0) if down == 1 else (0.5, 1))
        ]

    def area(grids: list[HallMatrix]) -> float:
        return grids[0].box.width() * grids[0].box.height()

    return max(arranged(3, 1), arranged(2, 2), key=area)


def outline_of(grid: HallMatrix) -> QRectF:
    """Around a matrix, with its heading and its names."""
    room = grid.room
    return QRectF(room.topLeft(), room.topRight()).adjusted(
        0, -px(_HEADING), 0, grid.box.bottom() - room.top() + px(4)
    )


def _written(value: float) -> str:
    """Two decimals, without the zero before the point."""
    text = f"{value:z.2f}".replace("0.", ".", abs(value) < 1).replace("-", "−")
    return "0" if text == ".00" else text.removesuffix(".00")


def draw_hall_matrices(
    painter: QPainter,
    grids: Sequence[HallMatrix],
    matrices: Sequence[Floats | None],
    reach: float,
    mask: Bools,
    entry: tuple[int, int] | None,
    opacities: Opacities,
) -> None:
    """`reach` is the end of Δw's scale. Where the cells have no numbers, `entry` has its own."""
    count = len(mask)
    present = np.column_stack([mask, mask.diagonal()])
    zoom = 10 ** max(0, int(np.floor(-np.log10(reach)))) if count <= _MOST_NUMBERED else 1
    for grid, matrix, part, title in zip(grids, matrices, PARTS, TITLES, strict=True):
        if not (opacity := opacities.get(part, 1)):
            continue
        is_step = part == PARTS[2]
        factor = zoom if is_step and matrix is not None else 1
        heading = outline_of(grid)
        heading.setHeight(px(_HEADING))
        name = f"{title} × {factor:,}" if factor > 1 else title
        with faded(painter, opacity):
            write(painter, heading, name, CENTRE, TITLES[title], theme.font(1.2, bold=True))
            if matrix is None:
                grid.draw_grid(painter, [at for at in grid.entries() if present[at]])
                continue
            limit = factor * reach if is_step else 1
            values = factor * with_bias_column(matrix)
            written = _written if count <= _MOST_NUMBERED else None
            if not grid.draw(painter, values, limit, opacities, written, present):
                _draw_foot(painter, grid, values, limit, entry, opacities)


def _draw_foot(
    painter: QPainter,
    grid: HallMatrix,
    values: Floats,
    limit: float,
    entry: tuple[int, int] | None,
    opacities: Opacities,
) -> None:
    """The key to the colours, and the chosen entry's number."""
    line = QRectF(grid.room.left(), grid.box.bottom() + px(2), grid.room.width(), px(16))
    if line.bottom() + px(20) > grid.room.bottom() + px(_FOOT) or len(values) <= _MOST_NUMBERED:
        return
    inset = max(px(6), (line.width() - px(150)) / 2)
    key = line.adjusted(inset, 0, -inset, 0)
    draw_colour_key(painter, key, number(-limit, 2), number(limit, 2), 0.8)
    if entry is None:
        return
    j, i = sorted(entry)
    at = j, len(values) if i == j else i
    painter.setPen(theme.pen("ink", 1.6))
    painter.drawRect(grid.cell_box(*at))
    with faded(painter, min(opacities.get(target, 1) for target in grid.targets(*at))):
        pair = f"{grid.names[j][:4]}, {BIAS if i == j else grid.names[i][:4]}"
        text = f"{pair}: {number(float(values[at]), 2)}"
        write(painter, line.translated(0, px(19)), text, font=theme.font(1.2, bold=True))
