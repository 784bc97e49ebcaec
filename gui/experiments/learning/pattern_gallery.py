"""Beside the graph: the training patterns and their hidden codes, or the net's own pictures."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QFont, QMouseEvent, QPainter

from gui import theme
from gui.experiments.learning.pattern_labels import pattern_label, share_labels
from gui.plots.targets import state_target
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, text_width, write
from gui.widgets.colour_maps import cell_at, draw_pattern, picture_shape
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.parted_canvas import PartedCanvas, part
from simulator.arrays import Array
from simulator.boltzmann.network import OFF_VALUE
from simulator.boltzmann.patterns import ON
from simulator.experiments.learning.snapshot import LearningSnapshot
from simulator.lessons.targets import ScreenTarget

_SMALLEST_CELL = 9
_LARGEST_CELL = 24
_LARGEST_HALL_CELL = 52
_MOST_HALL_SHARES = 12  # pictures; among more, the numbers would be a crowd
_PARTS = {"pattern": "patterns", "code": "codes", "result": "results"}  # others go by their role
_CAPTION = part("caption")


class PatternTile(NamedTuple):
    """One picture. `role` is "pattern", "code", "cue", "now", "mean" or "result"."""

    role: str
    number: int
    corner: QPointF
    cell: float
    values: Array
    columns: int
    share: str = ""  # written on its left

    @property
    def box(self) -> QRectF:
        rows, columns = picture_shape(len(self.values), self.columns)
        return QRectF(self.corner.x(), self.corner.y(), columns * self.cell, rows * self.cell)

    @property
    def targets(self) -> list[ScreenTarget]:
        whole = part(_PARTS.get(self.role, self.role))
        return [state_target(self.values == ON), whole] if self.role == "pattern" else [whole]


def _share_font() -> QFont:
    return theme.font(0.88)


def _pack(
    box: QRectF, count: int, rows: float, columns: float, indent: float = 0
) -> tuple[float, list[QPointF]]:
    """The largest cell size at which `count` pictures fit in `box`, or as many as stay legible.
    Each has `indent` pixels free on its left."""
    cell = float(px(_LARGEST_HALL_CELL if theme.look.hall else _LARGEST_CELL))
    while True:
        gap = max(px(9), 0.6 * cell)
        pitch = indent + columns * cell + gap
        across = int((box.width() + gap) // pitch)
        down = int((box.height() + gap) // (rows * cell + gap))
        if across * down >= count or (cell <= px(_SMALLEST_CELL) and across * down) or cell <= 0.2:
            break
        cell = cell - 1 if cell > 1 else cell / 2
    across = max(1, min(across, count))
    left = box.center().x() - (across * pitch - gap) / 2 + indent
    places = (divmod(k, across) for k in range(min(count, across * down)))
    return cell, [QPointF(left + c * pitch, box.top() + r * (rows * cell + gap)) for r, c in places]


def _content(snapshot: LearningSnapshot) -> object:
    """All that the pictures depend on while learning, when most frames leave them as they are."""
    codes = snapshot.assessment.codes
    shades = None if codes is None else (codes.distinct, np.rint(32 * codes.activity).tobytes())
    return snapshot.mode, snapshot.task, snapshot.pattern, shades


class PatternGallery(PartedCanvas):
    """A training pattern is the target `bar 110`, and the pictures of one role are a `part`."""

    pixel_clicked = Signal(str, int, int)  # the tile's role and number, and the pixel

    def __init__(self) -> None:
        super().__init__()
        self.snapshot: LearningSnapshot | None = None

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        old = self.snapshot
        self.snapshot = snapshot
        if old is None or snapshot.mode != "learn" or _content(old) != _content(snapshot):
            self.refresh()

    def arrangement(self) -> tuple[list[PatternTile], list[tuple[QRectF, str]]]:
        """The pictures, and the captions with their boxes."""
        if (snapshot := self.snapshot) is None:
            return [], []
        box = QRectF(self.rect()).adjusted(px(4), px(22), -px(4), -px(4))
        box.adjust(0, px(8) * theme.look.hall, 0, 0)
        arrange = self._arrange_data if snapshot.mode == "learn" else self._arrange_probe
        return arrange(snapshot, box)

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        tiles, captions = self.arrangement()
        boxes = {_CAPTION: captions[0][0]} if captions else {}
        for tile in tiles:
            for target in tile.targets:
                boxes[target] = boxes.get(target, tile.box).united(tile.box)
        return boxes

    def _caption_above(self, box: QRectF, text: str) -> tuple[QRectF, str]:
        rise = px(26 if theme.look.hall else 21)
        return QRectF(box.left() - px(4), box.top() - rise, box.width() + px(8), px(18)), text

    def _arrange_data(
        self, snapshot: LearningSnapshot, box: QRectF
    ) -> tuple[list[PatternTile], list[tuple[QRectF, str]]]:
        data = snapshot.task.data
        columns = snapshot.task.columns
        codes = snapshot.assessment.codes
        rows, _ = picture_shape(data.width, columns)
        hidden = snapshot.parameters.hidden if codes else 0
        code_columns = hidden if hidden <= 4 else math.ceil(hidden / rows)
        widest = max(share_labels(data, data.shares[:: len(data.on) // 50 + 1]), key=len)
        indent = text_width(widest, _share_font()) + px(5)
        cell, corners = _pack(
            box, len(data.on), rows, columns + (code_columns + 0.8 if codes else 0), indent
        )
        # A page at a time, so that the clamped pattern is always among those shown.
        first = (snapshot.pattern or 0) // max(len(corners), 1) * len(corners)
        tiles = []
        for k, corner in zip(range(first, len(data.on)), corners, strict=False):
            (share,) = share_labels(data, data.shares[k : k + 1])
            tiles.append(PatternTile("pattern", k, corner, cell, data.marks[k], columns, share))
            if codes:
                beside = corner + QPointF((columns + 0.8) * cell, 0)
                tiles.append(PatternTile("code", k, beside, cell, codes.activity[k], code_columns))
        caption = "Shares, patterns, hidden codes" if codes else "Shares and patterns"
        if theme.look.hall:
            caption = "Data › hidden code" if codes else "Data"
        if data.is_blank:
            caption = "No patterns yet"
        elif codes and snapshot.task.kind == "encoder":
            caption = f"Hidden codes: {codes.distinct} of {len(data.on)} distinct"
        elif len(corners) < len(data.on):
            caption = f"{len(corners)} of {len(data.on):,} patterns"
        return tiles, [self._caption_above(box, caption)]

    def _arrange_probe(
        self, snapshot: LearningSnapshot, box: QRectF
    ) -> tuple[list[PatternTile], list[tuple[QRectF, str]]]:
        width = snapshot.task.data.width
        columns = snapshot.task.columns
        rows, _ = picture_shape(width, columns)
        mean = (
            np.full(width, -1.0) if snapshot.completion_mean is None else snapshot.completion_mean
        )
        leading = [("cue", "Cue", snapshot.cue), ("mean", "Mean answer", mean)]
        if snapshot.mode == "dream":
            leading = [("now", "Now", snapshot.moment.activity[:width])]
        stacked = columns > 2 * rows
        largest, gap = (px(_LARGEST_HALL_CELL), px(8)) if theme.look.hall else (px(26), 0)
        tiles = []
        captions = []
        bottom = box.top()
        for k, (role, caption, values) in enumerate(leading):
            across = box.width() / (1 if stacked else len(leading))
            top = bottom + px(26) + gap if stacked and k else box.top()
            room = QRectF(
                box.left() + (0 if stacked else k * across), top, across, 0.3 * box.height()
            )
            cell = min(
                (across - px(8)) / columns,
                room.height() * (0.7 if stacked else 1.2) / rows,
                largest,
            )
            corner = QPointF(room.center().x() - cell * columns / 2, top)
            tiles.append(PatternTile(role, 0, corner, cell, values, columns))
            captions.append(self._caption_above(room, caption))
            bottom = top + cell * rows
        box.setTop(bottom + px(28) + gap)
        cell, corners = _pack(box, 12, rows, columns)
        for k, (corner, state) in enumerate(zip(corners, snapshot.completions, strict=False)):
            tiles.append(PatternTile("result", k, corner, cell, state, columns))
        heading = "Latest dreams" if snapshot.mode == "dream" else "Latest completions"
        return tiles, [*captions, self._caption_above(box, heading)]

    def draw(self, painter: QPainter) -> None:
        tiles, captions = self.arrangement()
        painter.setOpacity(self.opacity_of(_CAPTION))
        for box, text in captions:
            write(painter, box, text, CENTRE, font=theme.font(0.95, bold=True))
        for tile in tiles:
            box = tile.box
            painter.setOpacity(self.opacity_of(*tile.targets))
            if tile.role == "pattern" and self.snapshot and tile.number == self.snapshot.pattern:
                painter.fillRect(
                    box.adjusted(-px(3), -px(3), px(4), px(4)), theme.colour("clamped")
                )
            if tile.share and (len(tiles) <= _MOST_HALL_SHARES or not theme.look.hall):
                beside = QRectF(box.left() - px(65), box.top(), px(60), box.height())
                write(painter, beside, tile.share, RIGHT, "muted", _share_font())
            if tile.role == "code" and theme.legible(tile.cell):
                arrow = QRectF(box.left() - 0.65 * tile.cell, box.top(), tile.cell, tile.cell)
                write(painter, arrow, "›", LEFT, "muted", theme.font_of_height(round(tile.cell)))
            draw_pattern(painter, tile.corner, tile.cell, tile.values, tile.columns)

    def sheet(self) -> Sheet:
        """Every training pattern with its share and any hidden code; or the latest results."""
        if (snapshot := self.snapshot) is None:
            return []
        network = snapshot.network
        data = snapshot.task.data
        symbols = np.array([int(OFF_VALUE[network.states]), 1, "?"], object)
        header: list[object] = [*network.names[: data.width]]
        if snapshot.mode != "learn":
            return [header, *(symbols[on.astype(int)].tolist() for on in snapshot.completions)]
        parts = [symbols[data.marks], data.shares]
        header.append("share")
        if codes := snapshot.assessment.codes:
            parts.append(codes.activity)
            header += [f"P({name} is on)" for name in network.names[data.width :]]
        return [header, *np.column_stack(parts).tolist()]

    def _pixel_at(self, point: QPointF) -> tuple[PatternTile, int] | None:
        for tile in self.arrangement()[0]:
            pixel = cell_at(point, tile.corner, tile.cell, len(tile.values), tile.columns)
            if pixel is not None:
                return tile, pixel
        return None

    def describe(self, point: QPointF) -> str | None:
        if self.snapshot is None or (found := self._pixel_at(point)) is None:
            return None
        tile, pixel = found
        network = self.snapshot.network
        name = network.names[network.visible + pixel if tile.role == "code" else pixel]
        value = float(tile.values[pixel])
        if tile.role in ("code", "mean"):
            return f"P({name} is on) = {value:.3f}" if value >= 0 else "No run has finished yet"
        state = "unknown" if value < 0 else "on" if value else "off"
        if tile.role == "cue":
            return f"{name} is {state}\nClick to change it"
        text = f"{name} is {state}"
        if tile.role == "pattern":
            label = pattern_label(tile.values[:40], network.states)
            share = self.snapshot.task.data.shares[tile.number]
            text = f"Pattern {label}\n{share:.2%} of the data\n{text}"
        return text

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if found := self._pixel_at(event.position()):
            self.pixel_clicked.emit(found[0].role, found[0].number, found[1])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
