"""What a drag does with each tool. Points are on screen, in the ink layer's coordinates."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainterPath, QPolygonF

from gui.teaching.pen.anchors import Anchor, anchor_for, gap_between
from gui.teaching.pen.ink_book import InkBook
from gui.teaching.pen.ink_layer import InkLayer
from gui.teaching.pen.ink_store import InkChange
from gui.teaching.pen.marks import OPACITIES, Sample, colour_of, curve_around, outline_around
from simulator.lessons.ink import FARTHEST, MOST_POINTS, InkPoint, Stroke, parse_stroke

_LEAST_MOVE = 2.5  # pixels between the points that are kept
_NEIGHBOURLY = 8  # widths: a stroke as near as this to the last goes with the same thing
_LIGHTEST = 30  # per cent of the usual width, at no pressure; half of full pressure gives 100


class InkPage(NamedTuple):
    book: InkBook
    place: int

    @property
    def lines(self) -> list[str]:
        return self.book.ink[self.place]


class Gesture(Protocol):
    def move(self, point: QPointF, pressure: float | None) -> None:
        """A mouse has no pressure."""

    def finish(self) -> None: ...


class Drawing:
    """What is marked is settled by how things lay as the stroke began."""

    def __init__(
        self,
        layer: InkLayer,
        page: InkPage,
        anchors: Mapping[str, Anchor],
        tool: str,
        colour: str,
        width: float,
    ) -> None:
        self._layer = layer
        self._page = page
        self._anchors = anchors
        self._views = layer.views()
        self._tool = tool
        self._colour = colour
        self._width = width
        self._samples: list[Sample] = []
        self._latest: Sample | None = None

    def move(self, point: QPointF, pressure: float | None) -> None:
        weight = 100.0
        if pressure is not None and self._tool == "pen":
            weight = _LIGHTEST + 2 * (100 - _LIGHTEST) * min(max(pressure, 0), 1)
        self._latest = sample = Sample(point, self._width * round(weight / 5) / 20)
        samples = self._samples
        if samples and QLineF(samples[-1].at, point).length() < _LEAST_MOVE:
            return
        samples.append(sample)
        place = max(len(samples) - 2, 0)
        colour = colour_of(self._tool, self._colour)
        path = curve_around(samples, [place])
        self._layer.add_wet(path, colour, samples[place].width, OPACITIES[self._tool])

    def finish(self) -> None:
        samples = self._samples
        if self._latest is None:
            return
        if self._latest.at != samples[-1].at:
            samples.append(self._latest)
        margin = 2 * self._width
        on_screen = QPolygonF([sample.at for sample in samples]).boundingRect()
        self._layer.clear_wet(on_screen.adjusted(-margin, -margin, margin, margin))
        views = self._views
        transform = next((t for shape, t in views if shape.contains(samples[0].at)), views[-1][1])
        back = transform.inverted()[0]
        name = self._anchor_for(back.mapRect(on_screen), self._width * back.m11())
        anchor = self._anchors[name]
        width = min(max(round(self._width * back.m11() / anchor.unit_of_width), 1), FARTHEST)
        points = [
            InkPoint(*anchor.shares_of(back.map(at)), round(100 * there / self._width))
            for at, there in samples
        ]
        starts = range(0, max(len(points) - 1, 1), MOST_POINTS - 1)
        parts = (tuple(points[start : start + MOST_POINTS]) for start in starts)
        lines = [str(Stroke(self._tool, self._colour, width, name, part)) for part in parts]
        book, place = self._page
        if new := [line for line in lines if line not in self._page.lines]:
            book.change(place, [InkChange(place, new)])

    def _anchor_for(self, bounds: QRectF, width: float) -> str:
        neighbour = ""
        if self._tool == "pen" and self._page.lines:
            last = self._page.lines[-1]
            mark = self._layer.marks.get(last)
            if mark and gap_between(mark.bounds, bounds) < _NEIGHBOURLY * width:
                neighbour = parse_stroke(last).anchor
        return anchor_for(bounds, self._anchors, neighbour)


class Erasing:
    """Takes away each stroke that it touches, whole. One drag is undone as one."""

    def __init__(self, layer: InkLayer, page: InkPage, width: float) -> None:
        self._layer = layer
        self._page = page
        self._width = width
        self._last: QPointF | None = None
        self._has_erased = False

    def move(self, point: QPointF, pressure: float | None) -> None:
        path = QPainterPath(point if self._last is None else self._last)
        path.lineTo(point + QPointF(0.01, 0))
        self._last = point
        swept = outline_around(path, self._width)
        views = (view for view in self._layer.views() if view[0].intersects(swept))
        beneath = [transform.inverted()[0].map(swept) for _, transform in views]
        marks = self._layer.marks
        shown = (line for line in self._page.lines if line in marks)
        if touched := [line for line in shown if any(map(marks[line].touches, beneath))]:
            book, place = self._page
            book.change(place, [InkChange(place, (), touched)], joined=self._has_erased)
            self._has_erased = True

    def finish(self) -> None:
        """Each stroke went as it was touched."""


class Choosing:
    """Drags out the box to zoom in on. A click gives an empty one."""

    def __init__(self, layer: InkLayer, chosen: Callable[[QRectF], None]) -> None:
        self._layer = layer
        self._chosen = chosen
        self._start: QPointF | None = None
        self._box = QRectF()

    def move(self, point: QPointF, pressure: float | None) -> None:
        if self._start is None:
            self._start = point
        self._box = QRectF(self._start, point).normalized()
        self._layer.show_choice(self._box)

    def finish(self) -> None:
        self._layer.show_choice(QRectF())
        self._chosen(self._box)
