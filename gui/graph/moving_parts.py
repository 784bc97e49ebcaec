"""Paints what moves over a graph while a step is acted out: pulses, locks and falling products."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter

from gui import theme
from gui.graph import drawing
from gui.graph.act import Act, in_turn
from gui.graph.geometry import GraphGeometry
from gui.graph.tags import kept_within, tag_box
from gui.graph.tally import PHASES, TallyBand
from gui.theme import px
from gui.widgets.canvas import CENTRE, write
from gui.widgets.motion import eased
from gui.widgets.numbers import signed_number, state_value
from simulator.boltzmann.network import OFF_VALUE

_MOST_NUMBERED_PULSES = 5


def _paint_token(
    painter: QPainter, geometry: GraphGeometry, centre: QPointF, text: str, colour_role: str
) -> None:
    box = kept_within(tag_box(centre, text).adjusted(-px(2), 0, px(2), 0), geometry.room)
    painter.setPen(theme.pen("card"))
    painter.setBrush(theme.colour(colour_role))
    painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
    write(painter, box, text, CENTRE, "card", theme.font(0.95, bold=True))


def _paint_pulses(painter: QPainter, act: Act, geometry: GraphGeometry) -> None:
    """A few carry their numbers. In a crowd, size shows the term and a ring its minus sign."""
    share = act.motion.share("travel")
    numbered = act.motion.readable and len(act.pulses) <= _MOST_NUMBERED_PULSES
    largest = max((abs(pulse.term) for pulse in act.pulses), default=1)
    for source, unit, term, turn in act.pulses:
        if not 0 < (way := in_turn(share, turn)) < 1:
            continue
        painter.setOpacity(geometry.opacity_of(source, unit))
        at = geometry.between_rims(source, unit).pointAt(eased(way))
        if numbered:
            _paint_token(painter, geometry, at, signed_number(term, 3), theme.signed(term))
        else:
            radius = px(3) + min(px(5), geometry.radius / 3) * math.sqrt(abs(term) / largest)
            painter.setPen(theme.pen("card") if term > 0 else theme.pen("negative", 2))
            painter.setBrush(theme.colour("positive" if term > 0 else "card"))
            painter.drawEllipse(at, radius, radius)


def _paint_locks(painter: QPainter, act: Act, geometry: GraphGeometry) -> None:
    """A lock comes down open and snaps shut; or springs open, and lifts away."""
    share = act.motion.share("locks")
    radius = geometry.radius
    for unit in np.flatnonzero(act.old.clamped != act.new.clamped).tolist():
        shut = share if act.new.clamped[unit] else 1 - share
        away = 1 - eased(shut / 0.8)
        painter.setOpacity(geometry.opacity_of(unit, unit) * min(1, 4 * shut))
        centre = geometry.centre(unit) + QPointF(0.8 + 0.3 * away, 0.8 - 0.9 * away) * radius
        drawing.paint_moving_lock(painter, centre, radius, 1 + 0.5 * away, closed=shut > 0.75)


def _paint_meeting(painter: QPainter, act: Act, geometry: GraphGeometry) -> None:
    assert act.new.pair
    off = OFF_VALUE[act.new.network.states]
    painter.setOpacity(geometry.opacity_of(*act.new.pair))
    for unit, other in (act.new.pair, act.new.pair[::-1]):
        at = geometry.between_rims(unit, other).pointAt(eased(act.motion.share("meet")) / 2)
        text = state_value(1 if act.new.activity[unit] else off, off)
        _paint_token(painter, geometry, at, text if act.motion.readable else "  ", "ink")


def _middle(geometry: GraphGeometry, first: int, second: int) -> QPointF:
    return QLineF(geometry.centre(first), geometry.centre(second)).center()


def _paint_drops(painter: QPainter, act: Act, geometry: GraphGeometry, band: TallyBand) -> None:
    start = _middle(geometry, *band.tally.units)
    for drop, way in zip(act.drops, act.falls(), strict=True):
        if 0 < way < 1:
            fallen = min(1, way / 0.75)
            gap = band.place(drop.phase, drop.product) - start
            at = start + QPointF(gap.x() * eased(fallen), gap.y() * fallen**2)
            painter.setOpacity(min(1, 4 * (1 - way)))
            _paint_token(painter, geometry, at, drop.text(band.tally.off), PHASES[drop.phase])


def _paint_change(painter: QPainter, act: Act, geometry: GraphGeometry) -> None:
    """Of the weight that is being followed, just above its tag."""
    units = act.new.pair or (act.new.tally.units if act.new.tally else None)
    if units and (change := act.changes[units]) and act.motion.readable:
        share = act.motion.share("grow")
        painter.setOpacity(min(1, 6 * (1 - share)) * geometry.opacity_of(*units))
        at = _middle(geometry, *units) - QPointF(0, px(22) * eased(3 * share))
        text = f"Δ{'b' if units[0] == units[1] else 'w'} = {signed_number(change, 3)}"
        _paint_token(painter, geometry, at, text, theme.signed(change))


def paint_moving_parts(
    painter: QPainter, act: Act, geometry: GraphGeometry, band: TallyBand | None
) -> None:
    share = act.motion.share
    painter.setPen(Qt.PenStyle.NoPen)
    if share("locks") < 1:
        _paint_locks(painter, act, geometry)
    if 0 < share("travel") < 1:
        _paint_pulses(painter, act, geometry)
    if 0 < share("meet") < 1:
        _paint_meeting(painter, act, geometry)
    if band:
        _paint_drops(painter, act, geometry, band)
    if 0 < share("grow") < 1:
        _paint_change(painter, act, geometry)
    painter.setOpacity(1)
