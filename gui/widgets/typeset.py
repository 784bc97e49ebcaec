"""A lesson's words and mathematics, set in blocks that can be placed, painted and pointed at."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

from PySide6.QtCore import QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPen
from PySide6.QtSvg import QSvgRenderer

from gui import theme
from gui.widgets.canvas import advance
from gui.widgets.formula import maths_family
from gui.widgets.numbers import number, signed_number
from simulator.errors import InputError
from simulator.files.export.typesetting import SIZE, Box, Symbols, Words
from simulator.lessons.markup import Formula, Span, Value, rows_of, split_text, typeset
from simulator.lessons.targets import ScreenTarget

_INLINE_ZOOM = 1.12  # the maths font looks smaller than the text's at the same size
_ASCENT = 0.98  # these are shares of a font's size
_DESCENT = 0.3
_BEFORE_RELATION = 0.04
_BETWEEN_ROWS = 0.5
Values = Mapping[str, float] | None  # None stands in wide numbers, to find the room that is needed
_FrozenValues = tuple[tuple[str, float], ...] | None


@dataclass(frozen=True)
class TermStyles:
    """How the terms of formulas look just now."""

    colour_of: Callable[[ScreenTarget], str] = lambda _: ""
    opacities: Mapping[ScreenTarget, float] = field(default_factory=dict)


@dataclass(frozen=True)
class PlacedText:
    text: str
    font: QFont
    colour_role: str
    at: QPointF  # the start of the baseline
    opacity: float = 1

    @property
    def box(self) -> QRectF:
        size = self.font.pixelSize()
        height = (_ASCENT + _DESCENT) * size
        return QRectF(0, -_ASCENT * size, advance(self.text, self.font), height).translated(self.at)

    def terms(self) -> Iterator[tuple[ScreenTarget, QRectF]]:
        return iter(())

    def paint(self, painter: QPainter, styles: TermStyles) -> None:
        painter.setOpacity(self.opacity)
        painter.setFont(self.font)
        painter.setPen(theme.colour(self.colour_role))
        write_from(painter, self.at, self.text)


@dataclass(frozen=True)
class PlacedMaths:
    formula: Formula
    size: float
    colour_role: str
    at: QPointF
    opacity: float = 1  # marks show only at 1, which is on the newest line

    @property
    def box(self) -> QRectF:
        return self._on_page(self.formula.layout.box)

    def _on_page(self, box: Box) -> QRectF:
        left, top, right, bottom = (side * self.size / SIZE for side in box)
        return QRectF(left, top, right - left, bottom - top).translated(self.at)

    def _lineage(self, group: int) -> Iterator[tuple[int, Span]]:
        """The group and those around it, from the inside."""
        while 0 < group <= len(self.formula.spans):
            span = self.formula.spans[group - 1]
            yield group, span
            group = span.parent

    def _span_boxes(self) -> Iterator[tuple[int, Span, QRectF]]:
        layout = self.formula.layout
        boxes: dict[int, QRectF] = {}
        parts: list[Symbols | Words] = [*layout.symbols, *layout.words]
        for part in parts:
            for group, _ in self._lineage(part.group):
                boxes[group] = boxes.get(group, QRectF()).united(self._on_page(part.box))
        room = 0.11 * self.size
        for group, box in boxes.items():
            yield group, self.formula.spans[group - 1], box.adjusted(-room, -room, room, room)

    def terms(self) -> Iterator[tuple[ScreenTarget, QRectF]]:
        return ((span.target, box) for _, span, box in self._span_boxes() if span.target)

    def _look(self, group: int, styles: TermStyles) -> tuple[str, float]:
        """The colour and the opacity of a group."""
        colour_role = ""
        opacity = self.opacity
        for _, span in self._lineage(group):
            if span.target:
                colour_role = colour_role or span.colour or styles.colour_of(span.target)
                opacity *= styles.opacities.get(span.target, 1)
        return colour_role or self.colour_role, opacity

    def paint(self, painter: QPainter, styles: TermStyles) -> None:
        for group, span, box in self._span_boxes():
            if span.command == "mark" and self.opacity == 1:
                painter.setOpacity(self._look(group, styles)[1])
                self._paint_mark(painter, box)
        for symbols in self.formula.layout.symbols:
            colour_role, opacity = self._look(symbols.group, styles)
            if opacity:
                painter.setOpacity(1)  # with any other, Qt would make pixels of the outlines
                colour = theme.blend("card", colour_role, opacity).name()
                renderer, view = _renderer(symbols.svg, _around(symbols), colour)
                renderer.render(painter, self._on_page(view))
        for words in self.formula.layout.words:
            colour_role, opacity = self._look(words.group, styles)
            live = [span.text for _, span in self._lineage(words.group) if span.command == "val"]
            if opacity:
                at = self.at + QPointF(words.x, words.y) * (self.size / SIZE)
                font = _maths_font(round(words.size * self.size / SIZE))
                PlacedText(live[0] if live else words.text, font, colour_role, at, opacity).paint(
                    painter, styles
                )
        for group, span, box in self._span_boxes():
            if span.command == "cancel":
                painter.setOpacity(self._look(group, styles)[1])
                painter.setPen(QPen(theme.colour("heat"), 0.07 * self.size))
                painter.drawLine(box.bottomLeft(), box.topRight())

    def _paint_mark(self, painter: QPainter, box: QRectF) -> None:
        """With a rim, which also shows in grey."""
        painter.setPen(QPen(theme.colour("halo"), 0.05 * self.size))
        painter.setBrush(theme.colour("halo", 0.22))
        painter.drawRoundedRect(box, 0.15 * self.size, 0.15 * self.size)


Placed = PlacedText | PlacedMaths


def write_from(painter: QPainter, at: QPointF, text: str) -> None:
    """A file's painter makes outlines of text at a point, but these words are to stay text."""
    QPainter.drawText(painter, at, text)


def _around(symbols: Symbols) -> Box:
    left, top, right, bottom = symbols.box
    return left - 10, top - 10, right + 10, bottom + 10


@lru_cache(maxsize=512)
def _renderer(svg: str, view: Box, colour: str) -> tuple[QSvgRenderer, Box]:
    left, top, right, bottom = view
    document = (
        f'<svg xmlns="http://www.w3.org/2000/svg" color="{colour}" '
        f'viewBox="{left} {top} {right - left} {bottom - top}">{svg}</svg>'
    )
    return QSvgRenderer(QByteArray(document.encode())), view


@cache
def _maths_font(pixels: int) -> QFont:
    font = QFont(maths_family())
    font.setPixelSize(max(pixels, 1))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


@dataclass(frozen=True)
class Block:
    """Its top left corner is at the origin until it is `moved`."""

    items: tuple[Placed, ...] = ()
    width: float = 0
    height: float = 0

    def moved(self, right: float, down: float, opacity: float = 1) -> list[Placed]:
        shift = QPointF(right, down)
        return [replace(item, at=item.at + shift, opacity=opacity) for item in self.items]


def stacked(blocks: Sequence[Block], gap: float) -> Block:
    items: list[Placed] = []
    top = 0.0
    for block in blocks:
        if block.items:
            items += block.moved(0, top)
            top += block.height + gap
    return Block(tuple(items), max((b.width for b in blocks), default=0), max(top - gap, 0))


def formula_of(latex: str, inline: bool, values: Values) -> Formula:
    return _formula_of(latex, inline, _frozen(values, latex))


@lru_cache(maxsize=512)
def _formula_of(latex: str, inline: bool, frozen: _FrozenValues) -> Formula:
    def write(value: Value) -> str:
        if frozen is None:
            return "0." + "0" * value.digits
        if (found := dict(frozen).get(value.quantity)) is None:
            return "?"
        return (signed_number if value.signed else number)(found, value.digits)

    return typeset(latex, inline, write)


def _pieces(text: str, font: QFont, colour_role: str, values: Values) -> list[list[Placed] | None]:
    """The runs that no line break may split, each with any space after it; None ends a line."""
    runs: list[list[Placed] | None] = [[]]

    def add(item: Placed, ends_run: bool) -> None:
        assert runs[-1] is not None
        runs[-1].append(item)
        if ends_run:
            runs.append([])

    for place, part in enumerate(split_text(text)):
        if place % 2:
            try:
                formula = formula_of(part, True, values)
            except InputError:  # then it may never have been meant as mathematics
                part = f"${part}$"
            else:
                size = _INLINE_ZOOM * font.pixelSize()
                add(PlacedMaths(formula, size, colour_role, QPointF()), ends_run=False)
                continue
        for word in re.findall(r"\n|[^ \t\n]*[ \t]+|[^ \t\n]+", part):
            if word == "\n":
                runs += [None, []]
            else:
                add(PlacedText(word, font, colour_role, QPointF()), ends_run=word[-1] in " \t")
    return runs


def _fitted(item: Placed, width: float) -> Iterator[Placed]:
    """A word that is wider than a line is broken, and a formula is made smaller."""
    if item.box.width() <= width:
        yield item
    elif isinstance(item, PlacedMaths):
        yield replace(item, size=item.size * width / item.box.right())
    else:
        part = ""
        for letter in item.text:
            if part and advance(part + letter, item.font) > width:
                yield replace(item, text=part)
                part = ""
            part += letter
        yield replace(item, text=part)


def _lines(runs: list[list[Placed] | None], width: float) -> list[list[Placed]]:
    lines: list[list[Placed]] = [[]]
    x = 0.0
    for run in runs:
        if run is None or (lines[-1] and x + sum(item.box.right() for item in run) > width):
            lines.append([])
            x = 0
        for item in (part for whole in run or () for part in _fitted(whole, width)):
            if lines[-1] and x + item.box.right() > width:
                lines.append([])
                x = 0
            last = lines[-1][-1] if lines[-1] else None
            if isinstance(last, PlacedText) and isinstance(item, PlacedText):
                lines[-1][-1] = replace(last, text=last.text + item.text)
            else:
                lines[-1].append(replace(item, at=QPointF(x, 0)))
            x = lines[-1][-1].box.right()
    return lines


def paragraph(
    text: str,
    size: int,
    width: float,
    values: Values = None,
    colour_role: str = "ink",
    bold: bool = False,
    centred: bool = False,
) -> Block:
    """Words with any mathematics between dollar signs, broken into lines."""
    if not text.strip():
        return Block()
    return _paragraph(text, size, width, _frozen(values, text), colour_role, bold, centred)


def _frozen(values: Values, source: str) -> _FrozenValues:
    """As the key of a cache. The stage sets every click's words again to find their room."""
    return None if values is None or "\\val" not in source else tuple(values.items())


@lru_cache(maxsize=256)
def _paragraph(
    text: str,
    size: int,
    width: float,
    frozen: _FrozenValues,
    colour_role: str,
    bold: bool,
    centred: bool,
) -> Block:
    values = None if frozen is None else dict(frozen)
    font = theme.font_of_height(size, bold)
    items: list[Placed] = []
    top = 0.0
    widest = 0.0
    for line in _lines(_pieces(text.strip(), font, colour_role, values), max(width, size)):
        baseline = top + max([_ASCENT * size, *(-item.box.top() for item in line)])
        used = line[-1].box.right() if line else 0
        items += Block(tuple(line)).moved((width - used) / 2 if centred else 0, round(baseline))
        top = baseline + max([_DESCENT * size, *(item.box.bottom() for item in line)])
        widest = max(widest, used)
    return Block(tuple(items), widest, top)


@dataclass(frozen=True)
class Equations:
    """A way to set lines of mathematics at one size, aligned at their & signs."""

    size: float
    indent: float  # of the & signs
    width: float

    @classmethod
    def fitting(cls, formulas: Sequence[str], size: float, room: float) -> "Equations":
        """The largest, up to `size`, in which each of these lines is no wider than `room`."""
        sides = []
        for row in (row for formula in formulas for row in rows_of(formula)):
            try:
                sides.append(_widths([formula_of(part, False, None) for part in row]))
            except InputError:
                sides.append((0, room / size))
        indent = max((left for left, _ in sides), default=0)
        widest = max((left + right for left, right in sides), default=0)
        size = min(size, room / max(widest, 1))
        aligned = max((indent * bool(left) + right for left, right in sides), default=0)
        return cls(size, indent * size, min(aligned * size, room))

    def set(self, formula: str, values: Values, room: float) -> Block:
        rows = [self._row(row, values, room) for row in rows_of(formula)]
        return stacked(rows, _BETWEEN_ROWS * self.size)

    @property
    def gap(self) -> float:
        return _BETWEEN_ROWS * self.size

    def _row(self, row: tuple[str, ...], values: Values, room: float) -> Block:
        try:
            parts = [formula_of(part, False, values) for part in row]
        except InputError as error:
            report = str(error)[0].upper() + str(error)[1:].replace("$", r"\$")
            return paragraph(f"{report}.", round(0.7 * self.size), room, colour_role="heat")
        left, right = _widths(parts)
        size = min(self.size, room / max(left + right, 1))
        boxes = [part.layout.box for part in parts]
        above = max(0.75 * SIZE, *(-box[1] for box in boxes)) * size / SIZE
        below = max(0.25 * SIZE, *(box[3] for box in boxes)) * size / SIZE
        sign = min(max(self.indent, left * size), room - right * size) if left else 0
        starts = [sign - left * size, sign][-len(parts) :]
        items = tuple(
            PlacedMaths(part, size, "ink", QPointF(x, round(above)))
            for part, x in zip(parts, starts, strict=True)
        )
        return Block(items, sign + right * size, above + below)


def _widths(parts: Sequence[Formula]) -> tuple[float, float]:
    """To the left and right of the &, in font sizes. Without an &, all is to the right."""
    widths = [part.layout.box[2] / SIZE for part in parts]
    return widths[0] + _BEFORE_RELATION if len(parts) > 1 else 0, widths[-1]


def paint_items(
    painter: QPainter, items: Sequence[Placed], styles: TermStyles, exposed: QRectF
) -> None:
    painter.save()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for item in items:
        if item.box.adjusted(-9, -9, 9, 9).intersects(exposed):
            item.paint(painter, styles)
    painter.restore()
