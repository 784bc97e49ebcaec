"""Follows a graph's states, and draws what explains each step: in motion, and at its end."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, QRectF
from PySide6.QtGui import QPainter, QPainterPath, QRegion

from gui import theme
from gui.graph.act import Act, Timing, is_alike, is_step
from gui.graph.geometry import GraphGeometry, square_around
from gui.graph.graph_state import GraphState
from gui.graph.input_card import InputCard, cards_for
from gui.graph.moving_parts import moving_parts
from gui.graph.picture import GraphPicture
from gui.graph.tally import PHASES, TallyBand
from gui.theme import px
from gui.widgets.motion import Beat, Motion
from gui.widgets.pointing import shape_of_box
from simulator.lessons.targets import ScreenTarget

_MOST_RECTANGLES = 40  # clipping to more costs what it saves


class Performer:
    def __init__(self, owner: QObject) -> None:
        self.motion = Motion(owner)
        self._act: Act | None = None
        self._timing: Timing | None = None
        self._moved: tuple[Beat | None, list[QRectF]] = None, []  # in the last frame
        self._cards: tuple[GraphState, GraphGeometry, list[InputCard]] | None = None

    @property
    def act(self) -> Act | None:
        """The step that is being acted out."""
        return self._act if self.motion.running else None

    def follow(self, old: GraphState | None, new: GraphState, timing: Timing | None) -> None:
        before, self._timing = self._timing, timing
        if old and before and timing and theme.look.motion:
            if self._act and self.act and before.tick == timing.tick and is_alike(old, new):
                self._act = Act(self._act.old, new, self.motion)
                return
            if is_step(old, new, before, timing):
                self._act = Act(old, new, self.motion)
                if beats := self._act.beats:
                    self._moved = None, []
                    self.motion.start(beats, timing.seconds)
                    return
        self.motion.stop()

    def cards(self, state: GraphState, geometry: GraphGeometry) -> list[InputCard]:
        """They stay after a neuron's step, where there is time to read them."""
        stays = state.keeps_input and (theme.look.motion or theme.look.hall)
        moves = self.act and self.motion.readable
        if not (state.updates and (stays or moves) and geometry.opacity_of_part("input")):
            return []
        if self._cards is None or self._cards[:2] != (state, geometry):
            self._cards = state, geometry, cards_for(state.updates, geometry)
        return self._cards[2]

    def band(self, state: GraphState, geometry: GraphGeometry) -> TallyBand | None:
        if state.tally is None or not geometry.opacity_of_part("tally"):
            return None
        return TallyBand(state.tally, state.network.names, geometry.room)

    def stale_region(self, state: GraphState, geometry: GraphGeometry) -> QRegion:
        """What has changed since the last frame of the motion. A new beat may change anything."""
        act, share = self.act, self.motion.share
        beat = next((each for each in self.motion.spans if share(each) < 1), None)
        last_beat, last_boxes = self._moved
        band = self.band(state, geometry)
        boxes = [part.box for part in moving_parts(act, geometry, band)] if act else []
        self._moved = beat, boxes
        if act is None or beat != last_beat or beat == "grow":
            return QRegion(geometry.room.toRect())
        changing = [card.box for card in self.cards(state, geometry)]
        if band and beat == "drop":
            changing.append(band.box)
        if beat in ("settle", "flip"):
            units = np.flatnonzero(act.changing_units).tolist()
            changing += [square_around(geometry.centre(unit), geometry.radius) for unit in units]
        region, rim = QRegion(), px(4)
        for box in (*boxes, *last_boxes, *changing):
            region += box.toAlignedRect().adjusted(-rim, -rim, rim, rim)
        return region if region.rectCount() <= _MOST_RECTANGLES else QRegion(region.boundingRect())

    def shape_of(
        self, target: ScreenTarget, state: GraphState, geometry: GraphGeometry
    ) -> QPainterPath | None:
        boxes: list[QRectF] = []
        if target == ScreenTarget.of("part", "input"):
            boxes = [card.box for card in self.cards(state, geometry)]
        elif target == ScreenTarget.of("part", "tally") and (band := self.band(state, geometry)):
            boxes = [band.box]
        return shape_of_box(boxes[0].adjusted(-4, -2, 4, 2)) if boxes else None

    def paint(
        self,
        painter: QPainter,
        picture: GraphPicture,
        state: GraphState,
        geometry: GraphGeometry,
        chosen: list[int],
        focus: int | None,
    ) -> None:
        """The whole graph. `chosen` is the selected neuron, or the ends of the selected edge."""
        act = self.act
        cards, band = self.cards(state, geometry), self.band(state, geometry)
        phase = _counting(state)
        if act:
            state = act.state()
        if act and act.to_grow:
            picture.paint_some_edges(painter, geometry, act.vanishing())
            edges, biases = act.grown(geometry.edges)
            geometry = replace(geometry, edges=edges, biases=biases)
        if len(chosen) == 2:
            picture.paint_glow(painter, geometry, chosen, "accent")
        elif band and len(set(band.tally.units)) == 2 and phase:
            picture.paint_glow(painter, geometry, band.tally.units, phase)
        picture.paint_edges(painter, state, geometry, focus)
        picture.paint_units(painter, state, geometry, chosen[0] if len(chosen) == 1 else None)
        picture.paint_tags(painter, geometry, [card.box for card in cards])
        if band:
            rhos = [phase.rho for phase in band.tally.phases]
            painter.setOpacity(geometry.opacity_of_part("tally"))
            band.paint(painter, *(act.rhos() if act else ([rho or 0 for rho in rhos], rhos)))
        for card in cards:
            painter.setOpacity(geometry.opacity_of_part("input"))
            card.paint(painter, act.total(card.details) if act else card.details.field, self.motion)
        for part in moving_parts(act, geometry, band) if act else ():
            painter.setOpacity(part.opacity)
            part.paint(painter)
        painter.setOpacity(1)


def _counting(state: GraphState) -> str:
    """The phase whose products are being counted, if any."""
    tally = state.tally
    if tally is None or tally.applied:
        return ""
    if state.clamped.any():
        return PHASES[0]
    return PHASES[1] if tally.phases[0].rho is not None else ""
