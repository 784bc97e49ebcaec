"""The tallies of ρ⁺ and ρ⁻ for one weight or bias, in a band below the graph."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gui import theme
from gui.theme import px
from gui.widgets.canvas import LEFT, RIGHT, text_width, write
from gui.widgets.formula import digits
from gui.widgets.numbers import number, shortened, state_value

PHASES = ("clamped", "free")  # also the names of their colours
_SYMBOLS = ("ρ⁺", "ρ⁻")
_ROW = 19
_MOST_WIDTH = 440
_MOST_DROPS = 4  # of a phase in one step


class PhaseCount(NamedTuple):
    """ρ as measured so far, and how often each product was seen. An exact sum is one product."""

    rho: float | None
    products: Counter[float]


class Drop(NamedTuple):
    """Equal products that one step has added to a phase's tally."""

    phase: int
    product: float
    times: int

    def text(self, off: float) -> str:
        whole = self.product in (off, 1)
        value = state_value(self.product, off) if whole else number(self.product, 2)
        return value if self.times == 1 else f"{value} × {self.times:,}"


@dataclass(frozen=True)
class Tally:
    units: tuple[int, int]  # the ends of the weight, or the same neuron twice for its bias
    off: float  # the least that a product can be
    phases: tuple[PhaseCount, PhaseCount]
    applied: bool  # the weights have taken their step, so the next count starts afresh

    def carried_from(self, earlier: "Tally | None") -> tuple[PhaseCount, ...]:
        """What of this count was there already in the `earlier` one."""
        nothing = (PhaseCount(None, Counter()),) * 2
        if earlier is None or earlier.applied or earlier.units != self.units:
            return nothing
        pairs = zip(earlier.phases, self.phases, strict=True)
        goes_on = all(old.products <= new.products for old, new in pairs)
        return earlier.phases if goes_on else nothing

    def drops_since(self, earlier: "Tally | None") -> list[Drop]:
        carried = self.carried_from(earlier)
        return [
            Drop(phase, *added)
            for phase, (old, new) in enumerate(zip(carried, self.phases, strict=True))
            for added in (new.products - old.products).most_common(_MOST_DROPS)
        ]


def wants_tally(within_update: bool) -> bool:
    """The desk has it with motion; the hall only while steps go `within_update` of the weights."""
    return within_update if theme.look.hall else theme.look.motion


def band_height() -> int:
    return px(2 * _ROW + 6)


class TallyBand:
    """A row for each phase: its name, a bar from 0 to ρ on a track of all its values, and ρ."""

    def __init__(self, tally: Tally, names: tuple[str, ...], room: QRectF) -> None:
        self.tally = tally
        width = min(room.width() - px(8), px(_MOST_WIDTH))
        height = px(2 * _ROW)
        self.box = QRectF(room.center().x() - width / 2, room.bottom() - height - 2, width, height)
        self._subject = " – ".join(shortened(names[unit], 8) for unit in dict.fromkeys(tally.units))
        if text_width(self._subject) > 0.25 * width:
            self._subject = ""
        self._left = self.box.left() + text_width(self._subject) + px(8)

    def row(self, phase: int) -> QRectF:
        top = self.box.top() + phase * px(_ROW)
        return QRectF(self._left, top, self.box.right() - self._left, px(_ROW))

    def _track(self, phase: int) -> QRectF:
        name = text_width("ρ⁺ clamped", theme.font(bold=True)) + px(8)
        return self.row(phase).adjusted(name, px(4), -px(58), -px(4))

    def place(self, phase: int, value: float) -> QPointF:
        track = self._track(phase)
        share = (value - self.tally.off) / (1 - self.tally.off)
        return QPointF(track.left() + share * track.width(), track.center().y())

    def paint(self, painter: QPainter, bars: list[float], values: list[float | None]) -> None:
        write(painter, self.box, self._subject, LEFT, "muted")
        font = theme.font(bold=True)
        for phase, (name, bar, value) in enumerate(zip(PHASES, bars, values, strict=True)):
            row, track = self.row(phase), self._track(phase)
            write(painter, row, f"{_SYMBOLS[phase]} {name}", LEFT, name, font)
            if value is not None:
                write(painter, row, number(round(value, 6), digits()), RIGHT, name, font)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.fillRect(track, theme.colour(name, 0.14))
            zero, end = self.place(phase, 0).x(), self.place(phase, bar).x()
            filled = QRectF(min(zero, end), track.top(), abs(end - zero), track.height())
            painter.fillRect(filled, theme.colour(name))
            painter.setPen(theme.pen("muted"))
            painter.drawLine(QLineF(zero, track.top() - px(2), zero, track.bottom() + px(2)))
