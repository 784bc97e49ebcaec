"""What moves over a graph while a step is acted out: pulses, locks and falling products."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.graph import drawing
from gui.graph.act import Act, in_turn
from gui.graph.geometry import GraphGeometry, square_around
from gui.graph.tags import kept_within
from gui.graph.tally import PHASES, TallyBand
from gui.theme import px
from gui.widgets.canvas import CENTRE, text_width, write
from gui.widgets.motion import eased
from gui.widgets.numbers import signed_number, state_value
from simulator.boltzmann.network import OFF_VALUE

_MOST_NUMBERED_PULSES = 5


class MovingPart(NamedTuple):
    box: QRectF  # all that it covers, so that little else is painted again
    opacity: float
    paint: Callable[[QPainter], None]


def _token(
    geometry: GraphGeometry, centre: QPointF, text: str, colour_role: str, opacity: float
) -> MovingPart:
    size = 1.3 if theme.look.hall else 1
    font = theme.font(size, bold=True)
    box = QRectF(0, 0, text_width(text, font) + px(12), px(18 * size))
    box.moveCenter(centre)
    box = kept_within(box, geometry.room)

    def paint(painter: QPainter) -> None:
        painter.setPen(theme.pen("card"))
        painter.setBrush(theme.colour(colour_role))
        painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
        write(painter, box, text, CENTRE, "card", font)

    return MovingPart(box, opacity, paint)


def _paint_dot(painter: QPainter, box: QRectF, term: float) -> None:
    painter.setPen(theme.pen("card") if term > 0 else theme.pen("negative", 2))
    painter.setBrush(theme.colour("positive" if term > 0 else "card"))
    painter.drawEllipse(box)


def _pulses(act: Act, geometry: GraphGeometry) -> Iterator[MovingPart]:
    """A few carry their numbers. In a crowd, size shows the term and a ring its minus sign."""
    share = act.motion.share("travel")
    numbered = act.motion.readable and len(act.pulses) <= _MOST_NUMBERED_PULSES
    largest = max((abs(pulse.term) for pulse in act.pulses), default=1)
    for source, unit, term, turn in act.pulses:
        if not 0 < (way := in_turn(share, turn)) < 1:
            continue
        opacity = geometry.opacity_of(source, unit)
        at = geometry.between_rims(source, unit).pointAt(eased(way))
        if numbered:
            yield _token(geometry, at, signed_number(term, 3), theme.signed(term), opacity)
        else:
            radius = px(3) + min(px(5), geometry.radius / 3) * math.sqrt(abs(term) / largest)
            box = square_around(at, radius)
            yield MovingPart(box, opacity, partial(_paint_dot, box=box, term=term))


def _locks(act: Act, geometry: GraphGeometry) -> Iterator[MovingPart]:
    """A lock comes down open and snaps shut; or springs open, and lifts away."""
    share = act.motion.share("locks")
    radius = geometry.radius
    for unit in np.flatnonzero(act.old.clamped != act.new.clamped).tolist():
        shut = share if act.new.clamped[unit] else 1 - share
        away = 1 - eased(shut / 0.8)
        centre = geometry.centre(unit) + QPointF(0.8 + 0.3 * away, 0.8 - 0.9 * away) * radius
        paint = partial(
            drawing.paint_moving_lock,
            centre=centre,
            radius=radius,
            zoom=1 + 0.5 * away,
            closed=shut > 0.75,
        )
        opacity = geometry.opacity_of(unit, unit) * min(1, 4 * shut)
        yield MovingPart(square_around(centre, 0.7 * radius + 6), opacity, paint)


def _meeting(act: Act, geometry: GraphGeometry) -> Iterator[MovingPart]:
    assert act.new.pair
    off = OFF_VALUE[act.new.network.states]
    opacity = geometry.opacity_of(*act.new.pair)
    for unit, other in (act.new.pair, act.new.pair[::-1]):
        at = geometry.between_rims(unit, other).pointAt(eased(act.motion.share("meet")) / 2)
        text = state_value(1 if act.new.activity[unit] else off, off)
        yield _token(geometry, at, text if act.motion.readable else "  ", "ink", opacity)


def _middle(geometry: GraphGeometry, first: int, second: int) -> QPointF:
    return QLineF(geometry.centre(first), geometry.centre(second)).center()


def _drops(act: Act, geometry: GraphGeometry, band: TallyBand) -> Iterator[MovingPart]:
    start = _middle(geometry, *band.tally.units)
    for drop, way in zip(act.drops, act.falls(), strict=True):
        if 0 < way < 1:
            fallen = min(1, way / 0.75)
            gap = band.place(drop.phase, drop.product) - start
            at = start + QPointF(gap.x() * eased(fallen), gap.y() * fallen**2)
            text = drop.text(band.tally.off)
            yield _token(geometry, at, text, PHASES[drop.phase], min(1, 4 * (1 - way)))


def _change(act: Act, geometry: GraphGeometry) -> Iterator[MovingPart]:
    """Of the weight that is being followed, just above its tag."""
    units = act.new.pair or (act.new.tally.units if act.new.tally else None)
    if units and (change := act.changes[units]) and act.motion.readable:
        share = act.motion.share("grow")
        at = _middle(geometry, *units) - QPointF(0, px(24) * eased(3 * share))
        text = f"Δ{'b' if units[0] == units[1] else 'w'} = {signed_number(change, 3)}"
        opacity = min(1, 6 * (1 - share)) * geometry.opacity_of(*units)
        yield _token(geometry, at, text, theme.signed(change), opacity)


def moving_parts(act: Act, geometry: GraphGeometry, band: TallyBand | None) -> Iterator[MovingPart]:
    share = act.motion.share
    if share("locks") < 1:
        yield from _locks(act, geometry)
    if 0 < share("travel") < 1:
        yield from _pulses(act, geometry)
    if 0 < share("meet") < 1:
        yield from _meeting(act, geometry)
    if band:
        yield from _drops(act, geometry, band)
    if 0 < share("grow") < 1:
        yield from _change(act, geometry)
