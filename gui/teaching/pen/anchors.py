"""The things that ink holds on to, so that it moves and grows with them."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, QSizeF
from PySide6.QtWidgets import QWidget

from gui.graph.view import GraphView
from gui.plots.axes import Axes
from gui.widgets.canvas import advance
from gui.widgets.typeset import Placed, PlacedMaths, PlacedText
from simulator.lessons.ink import FARTHEST, WHOLE_SIDE

SCREEN = "screen"
_WRITING_BOX = 20  # font sizes: the side of the box of a word or a formula
_WRITING_REACH = 0.15  # of that side: ink as near as this goes with the writing
_LONGEST_WORD = 24


class Anchor(NamedTuple):
    box: QRectF  # what the ink's lengths are shares of
    region: QRectF  # ink that is centred in here goes with it
    reach: float = 0  # and so does ink as near as this, if it is on nothing else

    @property
    def unit_of_width(self) -> float:
        return math.sqrt(self.box.width() * self.box.height()) / WHOLE_SIDE

    def place_of(self, x: int, y: int) -> QPointF:
        box = self.box
        return box.topLeft() + QPointF(x * box.width(), y * box.height()) / WHOLE_SIDE

    def shares_of(self, place: QPointF) -> tuple[int, int]:
        offset = (place - self.box.topLeft()) * WHOLE_SIDE
        shares = offset.x() / self.box.width(), offset.y() / self.box.height()
        x, y = (round(min(max(share, -FARTHEST), FARTHEST)) for share in shares)
        return x, y


Named = Iterator[tuple[str, Anchor]]


def numbered(anchors: Iterable[tuple[str, Anchor]]) -> dict[str, Anchor]:
    """The second of one name is `name 2`. What has no size can hold no ink."""
    counts = Counter[str]()
    found = {}
    for name, anchor in anchors:
        counts[name] += 1
        if anchor.box.width() >= 1 and anchor.box.height() >= 1:
            found[name if counts[name] == 1 else f"{name} {counts[name]}"] = anchor
    return found


def anchors_of_views(host: QWidget, views: Mapping[str, QWidget]) -> Named:
    """Each view and, since their margins change with the type, the networks and plots in it."""
    seen: set[QWidget] = set()
    for name, view in views.items():
        if not (host.isAncestorOf(view) and view.isVisibleTo(host)):
            continue
        region = _box_in(host, view)
        yield f"view {name}", Anchor(region, region)
        parts: list[QWidget] = [view, *view.findChildren(GraphView), *view.findChildren(Axes)]
        for part in parts:
            if part in seen or not part.isVisibleTo(host):
                continue
            region = _box_in(host, part)
            if isinstance(part, GraphView) and (square := _unit_square_of(part)):
                seen.add(part)
                yield "network", Anchor(square.translated(region.topLeft()), region)
            elif isinstance(part, Axes):
                seen.add(part)
                inside = part.view_box.sceneBoundingRect().translated(region.topLeft())
                yield f"plot {name}", Anchor(inside, region)


def _box_in(host: QWidget, widget: QWidget) -> QRectF:
    return QRectF(QPointF(widget.mapTo(host, QPoint())), QSizeF(widget.size()))


def _unit_square_of(graph: GraphView) -> QRectF | None:
    """Where the square in which the neurons have their places lies on screen."""
    if graph.state is None or graph.state.network.size < 2:
        return None
    places = np.array([graph.places[name] for name in graph.state.network.names])
    points = graph.points()
    spread = np.ptp(places, axis=0)
    sides = np.ptp(points, axis=0) / np.maximum(spread, 1e-9)
    sides[spread < 1e-6] = sides.max()  # neurons in a row say nothing of the other direction
    left, top = points[0] - places[0] * sides
    return QRectF(left, top, sides[0], sides[1])


def anchors_of_writing(items: Sequence[Placed]) -> Named:
    """Each word by itself, since lines break elsewhere on another screen."""
    for item in items:
        if isinstance(item, PlacedText):
            yield from _anchors_of_words(item)
        elif isinstance(item, PlacedMaths):
            drawings = tuple(symbols.svg for symbols in item.formula.layout.symbols)
            spans = enumerate(item.formula.spans, start=1)
            live = {group for group, span in spans if span.command == "val"}
            words = (each.text for each in item.formula.layout.words if each.group not in live)
            name = f"formula {_digest_of(drawings, ''.join(words))}"
            yield name, _anchor_of_writing(item.at, item.size, item.box)


def _anchors_of_words(item: PlacedText) -> Named:
    line = item.box
    for word in re.finditer(r"\w+", item.text):
        start = item.at + QPointF(advance(item.text[: word.start()], item.font), 0)
        region = QRectF(start.x(), line.top(), advance(word[0], item.font), line.height())
        anchor = _anchor_of_writing(start, item.font.pixelSize(), region)
        yield f"word {word[0][:_LONGEST_WORD]}", anchor


def _anchor_of_writing(start: QPointF, size: float, region: QRectF) -> Anchor:
    side = _WRITING_BOX * size
    return Anchor(QRectF(start, QSizeF(side, side)), region, _WRITING_REACH * side)


@lru_cache(maxsize=256)
def _digest_of(drawings: tuple[str, ...], words: str) -> str:
    """Of the outlines without their coordinates, which shift with a live number's length."""
    outlines = re.sub(r"[^A-Za-z]|e(?=-\d)", "", "".join(drawings))
    return hashlib.sha256((outlines + words).encode(errors="replace")).hexdigest()[:6]


def gap_between(first: QRectF, second: QRectF) -> float:
    across = max(first.left() - second.right(), second.left() - first.right(), 0)
    down = max(first.top() - second.bottom(), second.top() - first.bottom(), 0)
    return math.hypot(across, down)


def anchor_for(bounds: QRectF, anchors: Mapping[str, Anchor], neighbour: str = "") -> str:
    """What a stroke within `bounds` marks. `neighbour` is the anchor of a stroke just beside it,
    with which it stays unless it is right on some writing: handwriting must not come apart."""
    centre = QRectF(bounds.center(), QSizeF())
    gaps = {name: gap_between(centre, anchor.region) for name, anchor in anchors.items()}
    under = [name for name in reversed(gaps) if not gaps[name] and name != SCREEN]
    under.sort(key=lambda name: anchors[name].region.width() * anchors[name].region.height())
    near = [
        name
        for name, anchor in anchors.items()
        if gap_between(bounds, anchor.region) < anchor.reach
    ]
    if under and (anchors[under[0]].reach or under[0] == "slide"):
        return under[0]
    if neighbour in anchors:
        return neighbour
    return under[0] if under else min(near, key=gaps.__getitem__, default=SCREEN)
