"""One batch of RBM learning opened up: v⁰ → h⁰ → v¹ → h¹, and ρ⁺, ρ⁻ and Δw for one unit."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from gui import theme
from gui.experiments.stack.unit_selection import UnitSelection, unit_sheet, visible_shape
from gui.theme import px
from gui.widgets.canvas import CENTRE, write, write_paragraph
from gui.widgets.colour_maps import draw_colour_key
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.numbers import number
from gui.widgets.parted_canvas import PartedCanvas, part
from gui.widgets.shaded_images import Pictures, Shape, draw_arrow, fitted
from simulator.arrays import Array
from simulator.deep.base_trainer import PASSES
from simulator.deep.contrastive_divergence import correlations
from simulator.deep.examples import guessed_shape
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.experiments.stack.snapshot import StackSnapshot
from simulator.lessons.targets import ScreenTarget

_LEAST_SCALE = 0.01  # of ρ, so that a unit which is all but off looks blank


class PassTile(NamedTuple):
    title: str
    colour_role: str
    shape: Shape
    values: Array | None  # None until that pass is made
    hidden: bool = False
    limit: float | None = None  # for signed values
    current: bool = False
    name: str = ""  # of its part, in a lesson

    @property
    def picture(self) -> Pictures | None:
        limits = None if self.limit is None else np.array([self.limit])
        return None if self.values is None else Pictures(self.values[None], self.shape, limits)


def free_superscript(trainer: RbmTrainer) -> str:
    """The superscript of the free phase's states, which are k Gibbs steps from the data."""
    return "¹" if trainer.parameters.k == 1 else "ᵏ"


def state_tiles(trainer: RbmTrainer) -> list[PassTile]:
    """v⁰, h⁰, v¹ and h¹, for the batch's first example and the first chain."""
    batch = trainer.contrast
    mark = free_superscript(trainer)
    done = (trainer.ticks - 1) % PASSES
    below = visible_shape(trainer)
    above = guessed_shape(trainer.rbm.hidden)
    layers = (
        batch.data if batch else None,
        batch.clamped_states if batch else None,
        batch.fantasy.states if batch and batch.fantasy else None,
        batch.free.hidden if batch and batch.free else None,
    )
    origin = "rebuilt" if trainer.parameters.method == "cd" else "chain"
    titles = ("v⁰ data", "h⁰ drawn", f"v{mark} {origin}", f"P(h{mark} = 1)")
    return [
        PassTile(
            title,
            "clamped" if k < 2 else "free",
            above if k % 2 else below,
            None if layer is None else layer[0],
            hidden=bool(k % 2),
            current=k == done,
            name=("v0", "h0", "v1", "h1")[k],
        )
        for k, (title, layer) in enumerate(zip(titles, layers, strict=True))
    ]


def correlation_tiles(trainer: RbmTrainer, unit: int) -> list[PassTile]:
    batch = trainer.contrast
    shape = visible_shape(trainer)
    update = batch.update if batch else None
    offsets = update.offsets if update else trainer.offsets
    phases = (batch.clamped, batch.free) if batch else (None, None)
    plus, minus = (None if p is None else correlations(p, offsets, unit) for p in phases)
    limit = max((float(np.abs(rho).max()) for rho in (plus, minus) if rho is not None), default=0)
    step = (
        update.step_into(batch.rbm, plus - minus, unit)
        if batch and update and plus is not None and minus is not None
        else None
    )
    limit = max(limit, _LEAST_SCALE)
    least = _LEAST_SCALE * update.rate if update else 0
    return [
        PassTile("ρ⁺ clamped", "clamped", shape, plus, limit=limit, name="clamped"),
        PassTile("ρ⁻ free", "free", shape, minus, limit=limit, name="free"),
        PassTile(
            "Δw",
            "accent",
            shape,
            step,
            limit=0 if step is None else float(np.abs(step).max(initial=least)),
            name="change",
        ),
    ]


def _hollow_negatives(painter: QPainter, box: QRectF, picture: Pictures) -> None:
    """So that the sign does not rest on colour alone."""
    columns = picture.shape[1]
    side = box.width() / columns
    for cell in np.flatnonzero(picture.values[0] < 0).tolist():
        row, column = divmod(cell, columns)
        hole = QRectF(0, 0, 0.7 * side, 0.7 * side)
        hole.moveCenter(box.topLeft() + QPointF(column + 0.5, row + 0.5) * side)
        painter.fillRect(hole, theme.colour("card"))


class _Tiles(PartedCanvas):
    """Rows of titled pictures. Clicking a cell chooses that visible or hidden unit."""

    cell_clicked = Signal(bool, int)  # whether hidden, and which
    _margin = 5  # beside each picture

    def __init__(self, selection: UnitSelection) -> None:
        super().__init__()
        self._selection = selection
        self._entry = (0, 0)
        self.rows: list[list[PassTile]] = []

    def sheet(self) -> Sheet:
        tiles = itertools.chain(*self.rows)
        return unit_sheet({tile.title: tile.values for tile in tiles if tile.values is not None})

    def places(self) -> list[tuple[PassTile, QRectF]]:
        places = []
        height = self.height() / max(1, len(self.rows))
        for level, tiles in enumerate(self.rows):
            width = self.width() / len(tiles)
            for k, tile in enumerate(tiles):
                room = QRectF(k * width, level * height, width, height)
                below = px(4 if tile.limit is None else 20)
                side = px(self._margin)
                places.append(
                    (tile, fitted(room.adjusted(side, px(20), -side, -below), tile.shape))
                )
        return places

    def draw(self, painter: QPainter) -> None:
        for tile, box in self.places():
            with self.fading(painter, part(tile.name)):
                self._draw_tile(painter, tile, box)

    def _draw_tile(self, painter: QPainter, tile: PassTile, box: QRectF) -> None:
        title = QRectF(box.center().x() - px(75), box.top() - px(20), px(150), px(18))
        write(painter, title, tile.title, CENTRE, tile.colour_role, theme.font(bold=True))
        if (picture := tile.picture) is None:
            painter.setPen(theme.pen("faint", dashed=True))
            painter.setBrush(theme.colour("card"))
            painter.drawRect(box)
            write_paragraph(painter, box, "" if theme.look.hall else "not yet")
            return
        picture.draw(painter, [box], frame=tile.colour_role if tile.current else "border")
        if not theme.look.hall:  # where no formula gives that cell's numbers
            picture.mark(painter, box, self._entry[tile.hidden])
        elif tile.name == "change":
            _hollow_negatives(painter, box, picture)
        if tile.limit is not None:
            key = QRectF(0, box.bottom() + 2, max(box.width(), px(98)), px(16))
            key.moveLeft(box.center().x() - key.width() / 2)
            limit = number(tile.limit, 2)
            ends = (f"−{limit} ", f" +{limit}") if theme.look.hall else ("−", limit)
            draw_colour_key(painter, key, *ends)

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        return {
            part(tile.name): box.adjusted(0, -px(18), 0, px(0 if tile.limit is None else 18))
            for tile, box in self.places()
        }

    def _cell_at(self, point: QPointF) -> tuple[PassTile, int] | None:
        for tile, box in self.places():
            if (picture := tile.picture) and (cell := picture.cell_at(box, point)) is not None:
                return tile, cell
        return None

    def describe(self, point: QPointF) -> str | None:
        if (found := self._cell_at(point)) is None or found[0].values is None:
            return None
        tile, cell = found
        unit = f"Hidden unit j = {cell + 1}" if tile.hidden else f"Visible unit i = {cell + 1}"
        return f"{unit}\n{tile.title}: {number(float(found[0].values[cell]))}"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if found := self._cell_at(event.position()):
            self.cell_clicked.emit(found[0].hidden, found[1])


class CorrelationsView(_Tiles):
    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        trainer, _ = snapshot.layer(self._selection.layer)
        self._entry = self._selection.entry(trainer)
        plus, minus, step = correlation_tiles(trainer, self._entry[1])
        self.rows = [[plus, minus, step._replace(title=f"Δw, j = {self._entry[1] + 1}")]]
        self.refresh()


class BatchView(_Tiles):
    """Row 0 has the four states, and row 1 what they do to one unit's weights."""

    _margin = 16

    def __init__(self, selection: UnitSelection, shown_rows: Sequence[int] = (0, 1)) -> None:
        super().__init__(selection)
        self._shown_rows = shown_rows
        self._from_data = True

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        if not isinstance(trainer := snapshot.active, RbmTrainer):
            return
        self._entry = self._selection.entry(trainer)
        self._from_data = trainer.parameters.method == "cd"
        unit = self._entry[1]
        weights = trainer.rbm.weights[:, self._entry[1]]
        limit = float(np.abs(weights).max())
        own = PassTile(
            f"w, unit j = {unit + 1}",
            "ink",
            visible_shape(trainer),
            weights,
            limit=limit,
            name="weights",
        )
        rows = [state_tiles(trainer), [*correlation_tiles(trainer, unit), own]]
        self.rows = [rows[k] for k in self._shown_rows]
        self.refresh()

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        for (_, first), (tile, second) in itertools.pairwise(self.places()):
            middle = QPointF((first.right() + second.left()) / 2, first.center().y())
            reach = QPointF(px(11), 0)
            with self.fading(painter, part(tile.name)):
                if tile.name == "free":
                    corner = reach + QPointF(0, px(12))
                    place = QRectF(middle - corner, middle + corner)
                    write(painter, place, "−", CENTRE, "muted", theme.font(1.6, bold=True))
                elif tile.name != "clamped" and (tile.name != "v1" or self._from_data):
                    draw_arrow(painter, middle - reach, middle + reach)
