"""One batch of RBM learning opened up: v⁰ → h⁰ → v¹ → h¹, and ρ⁺, ρ⁻ and Δw for one unit."""

import itertools
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from gui import theme
from gui.experiments.stack.unit_selection import UnitSelection, unit_sheet, visible_shape
from gui.theme import px
from gui.widgets.canvas import CENTRE, Canvas, write, write_paragraph
from gui.widgets.colour_maps import draw_colour_key
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.numbers import number
from gui.widgets.shaded_images import Pictures, Shape, draw_arrow, fitted
from simulator.arrays import Array
from simulator.deep.base_trainer import PASSES
from simulator.deep.contrastive_divergence import correlations
from simulator.deep.examples import guessed_shape
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.experiments.stack.snapshot import StackSnapshot

_LEAST_SCALE = 0.01  # of ρ, so that a unit which is all but off looks blank


class PassTile(NamedTuple):
    title: str
    colour_role: str
    shape: Shape
    values: Array | None  # None until that pass is made
    hidden: bool = False
    limit: float | None = None  # for signed values
    current: bool = False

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
    parts = (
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
            None if part is None else part[0],
            hidden=bool(k % 2),
            current=k == done,
        )
        for k, (title, part) in enumerate(zip(titles, parts, strict=True))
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
        PassTile("ρ⁺ clamped", "clamped", shape, plus, limit=limit),
        PassTile("ρ⁻ free", "free", shape, minus, limit=limit),
        PassTile(
            "Δw",
            "accent",
            shape,
            step,
            limit=0 if step is None else float(np.abs(step).max(initial=least)),
        ),
    ]


class _Tiles(Canvas):
    """Rows of titled pictures. Clicking a cell chooses that visible or hidden unit."""

    cell_clicked = Signal(bool, int)  # whether hidden, and which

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
                side = px(5 if len(self.rows) == 1 else 16)
                places.append(
                    (tile, fitted(room.adjusted(side, px(20), -side, -below), tile.shape))
                )
        return places

    def draw(self, painter: QPainter) -> None:
        for tile, box in self.places():
            title = QRectF(box.center().x() - px(75), box.top() - px(20), px(150), px(18))
            write(painter, title, tile.title, CENTRE, tile.colour_role, theme.font(bold=True))
            if (picture := tile.picture) is None:
                painter.setPen(theme.pen("faint", dashed=True))
                painter.setBrush(theme.colour("card"))
                painter.drawRect(box)
                write_paragraph(painter, box, "not yet")
                continue
            picture.draw(painter, [box], frame=tile.colour_role if tile.current else "border")
            picture.mark(painter, box, self._entry[tile.hidden])
            if tile.limit is not None:
                key = QRectF(0, box.bottom() + 2, max(box.width(), px(98)), px(16))
                key.moveLeft(box.center().x() - key.width() / 2)
                draw_colour_key(painter, key, "−", number(tile.limit, 2))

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
    def __init__(self, selection: UnitSelection) -> None:
        super().__init__(selection)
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
            f"w, unit j = {unit + 1}", "ink", visible_shape(trainer), weights, limit=limit
        )
        self.rows = [state_tiles(trainer), [*correlation_tiles(trainer, unit), own]]
        self.refresh()

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        boxes = [box for _, box in self.places()]
        for k, (first, second) in enumerate(itertools.pairwise(boxes)):
            middle = QPointF((first.right() + second.left()) / 2, first.center().y())
            reach = QPointF(px(11), 0)
            if k in (0, 2, 5, 6) or (k == 1 and self._from_data):
                draw_arrow(painter, middle - reach, middle + reach)
            elif k == 4:
                place = QRectF(
                    middle - reach - QPointF(0, px(12)), middle + reach + QPointF(0, px(12))
                )
                write(painter, place, "−", CENTRE, "muted", theme.font(1.6, bold=True))
