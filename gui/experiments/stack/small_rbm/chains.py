"""The patterns, each with the chain that it led to and the products that were counted."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.experiments.stack.small_rbm.formulas import Entry
from gui.experiments.stack.small_rbm.narration import layer_name
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, Canvas, text_width, write, write_paragraph
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.numbers import number
from simulator.boltzmann.patterns import OFF, ON, UNKNOWN
from simulator.experiments.stack.small_rbm.snapshot import SmallRbmSnapshot

_PENDING = "·"
_COLOUR_ROLES = ("muted", "clamped", "clamped", "free", "free", "clamped", "free")
_LEAST_SCALE = 0.8


def written(marks: list[int], off: float) -> str:
    """Such as 01? or −+?."""
    letters = {ON: "+" if off else "1", OFF: "−" if off else "0", UNKNOWN: "?"}
    return "".join(letters[mark] for mark in marks)


def _headings(snapshot: SmallRbmSnapshot, entry: Entry) -> list[str]:
    if snapshot.parameters.method == "exact":
        return ["", "pattern"]
    trips = (0, snapshot.parameters.k)
    layers = [layer_name(hidden, trip) for trip in trips for hidden in (False, True)]
    counted = [hidden for hidden, unit in zip((False, True), entry, strict=True) if unit >= 0]
    products = [
        "×".join(layer_name(hidden, trip) + "ᵢⱼ"[hidden] for hidden in counted) for trip in trips
    ]
    if snapshot.parameters.products == "means":
        products = [product.replace("h", "h̄") for product in products]
    return ["", *layers, *products]


def _cells(snapshot: SmallRbmSnapshot, entry: Entry, listed: int) -> list[str]:
    """The line of pattern `listed`, as far as the run has got with it."""
    cells = [str(listed + 1), written(snapshot.setup.marks[listed].tolist(), snapshot.off)]
    step = snapshot.step
    row = listed - snapshot.first_row
    if step is None or not step.passes or not 0 <= row < len(step.marks):
        return cells
    first = len(step.passes) - 1 - 2 * snapshot.parameters.k  # h⁰
    counts = [snapshot.drawn_so_far(row, place) for place in (first, -2, -1)]
    if counts[0]:  # any gaps have been filled
        cells[1] = written((step.passes[first].given[row] > 0).tolist(), snapshot.off)
    for place, count in zip((first, -2, -1), counts, strict=True):
        states = written((step.passes[place].after[row] > 0).tolist(), snapshot.off)
        cells.append(states[:count].ljust(len(states), _PENDING))
    for counted, count in zip(step.counted, counts[::2], strict=True):
        done = count > max(entry.hidden, 0)
        cells.append(number(entry.products(counted)[row]) if done else _PENDING)
    return cells


class ChainTable(Canvas):
    """The chosen weight's two neurons are marked in each state, and filled gaps are underlined."""

    def __init__(self) -> None:
        super().__init__()
        self.snapshot: SmallRbmSnapshot | None = None
        self.entry = Entry(0, 0)

    def show_snapshot(self, snapshot: SmallRbmSnapshot, entry: Entry) -> None:
        self.snapshot = snapshot
        self.entry = entry
        self.refresh()

    def sheet(self) -> Sheet:
        if (snapshot := self.snapshot) is None:
            return []
        lines = (_cells(snapshot, self.entry, k) for k in range(len(snapshot.setup.rows)))
        # Spaces keep a spreadsheet from reading 011 as eleven.
        spaced: Sheet = [[line[0], *map(" ".join, line[1:5]), *line[5:]] for line in lines]
        return [[*_headings(snapshot, self.entry)], *spaced]

    def describe(self, point: QPointF) -> str | None:
        if self.snapshot is None or self.snapshot.parameters.method == "exact":
            return None
        names = " and ".join(name[:20] for name in self.entry.names(self.snapshot.rbm))
        return (
            f"Each pattern's chain, and what is counted for {names}.\nClick a weight for its own."
        )

    def _columns(self, snapshot: SmallRbmSnapshot) -> dict[int, float]:
        """The columns that fit, with the widths that they need. Long states give way first."""
        headings = _headings(snapshot, self.entry)
        visible = snapshot.rbm.visible
        letters = [0, visible, snapshot.parameters.hidden, visible, snapshot.parameters.hidden]
        product = "−0.0000" if snapshot.parameters.products == "means" else "−1"
        texts = [str(len(snapshot.setup.rows)), *("+" * count for count in letters[1:])]
        needs = {
            k: max(text_width(heading), text_width(text)) + px(10)
            for k, (heading, text) in enumerate(zip(headings, texts + [product] * 2, strict=False))
        }
        for dropped in ((), (2, 4), (2, 3, 4), (1, 2, 3, 4)):
            kept = {k: need for k, need in needs.items() if k not in dropped}
            if len(needs) == 2 or sum(kept.values()) * _LEAST_SCALE <= self.width():
                break
        return kept

    def draw(self, painter: QPainter) -> None:
        if (snapshot := self.snapshot) is None:
            return
        if not (count := len(snapshot.setup.rows)):
            write_paragraph(painter, QRectF(self.rect()), "No patterns yet.\nPress E to type some.")
            return
        columns = self._columns(snapshot)
        scale = min(self.width() / sum(columns.values()), 1.6)
        pitch = float(np.clip(self.height() / (count + 2), px(19), px(24) * max(scale, 1)))
        size = min(scale, pitch / px(19))
        room = max(1, min(count, int(self.height() / pitch + 1e-6) - 2))
        current = snapshot.first_row + (snapshot.place.row if snapshot.place else 0)
        first = min(current // room * room, count - room)
        width = scale * sum(columns.values())
        line = QRectF(0, 0, width, pitch)
        line.translate((self.width() - width) / 2, (self.height() - (room + 2) * pitch) / 2)
        headings = _headings(snapshot, self.entry)
        for k, box in _boxes(line, columns):
            write(painter, box, headings[k], CENTRE, _COLOUR_ROLES[k], theme.font(size))
        self._rule_under(painter, line)
        for listed in range(first, first + room):
            line.translate(0, pitch)
            if snapshot.place and listed == current:
                painter.fillRect(line, theme.colour("halo", 0.25))
            self._draw_line(painter, listed, line, columns, size)
        self._rule_under(painter, line)
        line.translate(0, pitch)
        if room < count:
            write(painter, line, f"of {count:,}", LEFT, "muted")
        if snapshot.updated and (step := snapshot.step) and step.passes:
            (_, plus), (_, minus) = _boxes(line, columns)[-2:]
            font = theme.font(size)
            write(painter, plus, number(step.rho_plus[self.entry]), CENTRE, "clamped", font)
            write(painter, minus, number(step.rho_minus[self.entry]), CENTRE, "free", font)
            if plus.left() - line.left() > px(120):
                beside = QRectF(plus.left() - px(70), line.top(), px(70), pitch)
                write(painter, beside, "mean ρ", CENTRE, "muted", font)

    def _rule_under(self, painter: QPainter, line: QRectF, colour_role: str = "border") -> None:
        painter.setPen(theme.pen(colour_role))
        painter.drawLine(line.bottomLeft(), line.bottomRight())

    def _draw_line(
        self,
        painter: QPainter,
        listed: int,
        line: QRectF,
        columns: dict[int, float],
        size: float,
    ) -> None:
        assert self.snapshot is not None
        cells = _cells(self.snapshot, self.entry, listed)
        gaps = self.snapshot.setup.marks[listed] == UNKNOWN
        font = theme.font(size)
        pitch = text_width("+", font)
        for k, box in _boxes(line, columns):
            if k >= len(cells):
                return
            if not 1 <= k <= 4:
                write(painter, box, cells[k], CENTRE, _COLOUR_ROLES[k], font)
                continue
            left = box.center().x() - pitch * len(cells[k]) / 2
            for unit, letter in enumerate(cells[k]):
                spot = QRectF(left + unit * pitch, box.top(), pitch, box.height())
                if unit == self.entry[1 - k % 2] and len(cells) > 2:
                    mark = spot.adjusted(0, px(2), 0, -px(2))
                    painter.fillRect(mark, theme.colour(_COLOUR_ROLES[k], 0.22))
                write(painter, spot.adjusted(-2, 0, 2, 0), letter, CENTRE, "ink", font)
                if k == 1 and gaps[unit] and letter != "?":
                    self._rule_under(painter, spot.adjusted(1, 0, -1, -px(3)), "ink")


def _boxes(line: QRectF, columns: dict[int, float]) -> list[tuple[int, QRectF]]:
    scale = line.width() / sum(columns.values())
    left = line.left()
    boxes = []
    for k, need in columns.items():
        boxes.append((k, QRectF(left, line.top(), need * scale, line.height())))
        left += need * scale
    return boxes
