"""Lines of mathematics. The symbols are typeset once by ziamath; live numbers follow as text."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from PySide6.QtCore import QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QImage, QPainter, QPainterPath
from PySide6.QtSvg import QSvgRenderer

from gui import theme
from gui.widgets.canvas import Canvas, VectorPainter, advance, sharpness
from gui.widgets.colour_maps import blank_image
from simulator.files.export.typesetting import maths_font, outline_of
from simulator.lessons.targets import ScreenTarget

_HALL_SIZE = 18.2  # 39 px at 1080 lines, where subscripts have 28
_HALL_SIZE_ALONE = 23
_HALL_PITCH = 1.35  # the closest that its lines come, in sizes
_ASIDE = "    "  # words that begin so explain a formula, and are the first to go
_INDENT = "      "


class Piece(NamedTuple):
    """LaTeX is for our own fixed formulas only; anything live or typed by a user is text."""

    source: str
    kind: Literal["latex", "text", "italic", "subscript", "words"] = "text"
    colour_role: str = "ink"
    target: ScreenTarget | None = None  # the neuron or edge that it stands for


class PlacedPiece(NamedTuple):
    piece: Piece
    at: QPointF  # the start of its baseline
    size: int

    @property
    def box(self) -> QRectF:
        width = _width(self.piece, self.size)
        return QRectF(self.at.x(), self.at.y() - 0.9 * self.size, width, 1.25 * self.size)


Line = Sequence[Piece]
STATE_LETTER = {-1.0: "x", 0.0: "s"}  # by the value of off


def latex(source: str) -> Piece:
    return Piece(source, "latex")


def words(text: str) -> Piece:
    return Piece(text, "words", "muted")


def symbol(letter: str, subscript: str) -> tuple[Piece, Piece]:
    return Piece(letter, "italic"), Piece(subscript[:12], "subscript")


def digits() -> int:
    """The significant digits of a formula's numbers."""
    return 3 if theme.look.hall else 4


def standing_for(lines: Sequence[Line], target: ScreenTarget) -> list[Line]:
    """`lines`, with their results, which are the coloured numbers, standing for `target`."""
    return [
        [p if p.colour_role in ("ink", "muted") else p._replace(target=target) for p in line]
        for line in lines
    ]


@cache
def maths_family() -> str:
    """ziamath's own font, so that our numbers match its symbols."""
    data = maths_font()
    handle = QFontDatabase.addApplicationFontFromData(QByteArray(data))
    return QFontDatabase.applicationFontFamilies(handle)[0]


@cache
def _font(kind: str, size: int) -> QFont:
    if kind == "words":
        return theme.font_of_height(round(0.78 * size))
    font = QFont(maths_family())
    font.setPixelSize(round(0.72 * size) if kind == "subscript" else size)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _outline(source: str, size: int, colour: int) -> tuple[QSvgRenderer, QRectF]:
    """The symbols, and their box relative to the start of the baseline."""
    coloured = outline_of(source).replace(b'"black"', f'"{QColor(colour).name()}"'.encode())
    renderer = QSvgRenderer(QByteArray(coloured))
    view = renderer.viewBoxF()
    scale = size / 100
    return renderer, QRectF(0, view.top() * scale, view.width() * scale, view.height() * scale)


@lru_cache(maxsize=512)
def _typeset(source: str, size: int, colour: int, ratio: float) -> tuple[QImage, int]:
    """The symbols as a picture, and its top relative to the baseline."""
    renderer, box = _outline(source, size, colour)
    image = blank_image((box.size() * ratio).toSize(), 1)
    with QPainter(image) as painter:
        renderer.render(painter)
    image.setDevicePixelRatio(ratio)
    return image, round(box.top())


def _draw_symbols(painter: QPainter, at: QPointF, piece: Piece, size: int) -> None:
    colour = theme.colour(piece.colour_role).rgb()
    if isinstance(painter, VectorPainter):
        renderer, box = _outline(piece.source, size, colour)
        renderer.render(painter, box.translated(at))
    else:
        image, top = _typeset(piece.source, size, colour, sharpness(painter))
        painter.drawImage(at + QPointF(0, top), image)


def _shown(piece: Piece) -> str:
    """The maths font keeps its italics at their own code points."""
    if piece.kind != "italic":
        return piece.source
    return "".join(chr(0x1D44E + ord(letter) - ord("a")) for letter in piece.source)


def _width(piece: Piece, size: int) -> float:
    if piece.kind == "latex":
        return _view_box(piece.source).width() * size / 100
    return advance(_shown(piece), _font(piece.kind, size))


@cache
def _view_box(source: str) -> QRectF:
    """At size 100, relative to the start of the baseline."""
    return QSvgRenderer(QByteArray(outline_of(source))).viewBoxF()


def _reach(line: Line) -> tuple[float, float]:
    """How far a line goes above and below its baseline, in sizes."""
    boxes = [_view_box(piece.source) for piece in line if piece.kind == "latex"]
    above = max((-box.top() / 100 for box in boxes), default=0)
    below = max((box.bottom() / 100 for box in boxes), default=0)
    return max(above, 0.75), max(below, 0.25)


def line_width(line: Line, size: int) -> float:
    return sum(_width(piece, size) for piece in line)


def wrap(parts: Sequence[Line], width: float, size: int) -> list[Line]:
    """Fill lines with `parts`, indenting all but the first."""
    lines = [list(parts[0])]
    used = line_width(parts[0], size)
    for part in parts[1:]:
        needed = line_width(part, size)
        if used + needed > width:
            lines.append([Piece(_INDENT)])
            used = line_width(lines[-1], size)
        lines[-1] += part
        used += needed
    return list(lines)


def _unbreakable(line: Line) -> list[Line]:
    """A line may break between words, and before a relation or a plus."""
    parts: list[list[Piece]] = [[]]
    for piece in line:
        pattern = r"(?<=[^ ])(?= +[^ ])" if piece.kind == "words" else r"(?<=[^ ])(?= [=+≈] | {2})"
        whole = piece.kind == "latex" or piece.target
        for source in [piece.source] if whole else re.split(pattern, piece.source):
            after_space = parts[-1] and parts[-1][-1].source.endswith("  ")
            if parts[-1] and (source.startswith(" ") or after_space):
                parts.append([])
            parts[-1].append(piece._replace(source=source))
    return list(parts)


def _broken(line: Line, width: float, size: int) -> list[Line]:
    """Prose goes on at the margin, and mathematics is indented."""
    if line_width(line, size) <= width:
        return [line]
    first, *later = wrap(_unbreakable(line), width, size)
    lines = [first]
    for indent, start, *rest in later:
        if start.kind == "words":
            lines.append([start._replace(source=start.source.lstrip()), *rest])
        else:
            lines.append([indent, start, *rest])
    return lines


def _as_paragraphs(lines: Sequence[Line]) -> list[Line]:
    """Without blank lines, and with a sentence that runs over two lines on one."""
    joined: list[Line] = []
    for line in filter(None, lines):
        last = joined[-1] if joined else ()
        is_prose = last and all(piece.kind == "words" for piece in (*last, line[0]))
        if is_prose and last[-1].source[-1:].isalpha() and line[0].source[:1].islower():
            joined[-1] = [*last, line[0]._replace(source=f" {line[0].source}"), *line[1:]]
        else:
            joined.append(line)
    return joined


def _without_asides(lines: Sequence[Line]) -> list[Line]:
    def is_aside(piece: Piece) -> bool:
        return piece.kind == "words" and piece.source.startswith(_ASIDE)

    return [line[:-1] if len(line) > 1 and is_aside(line[-1]) else line for line in lines]


def _set_for_hall(box: QRectF, lines: Sequence[Line], size: int) -> tuple[list[Line], int]:
    """Wrapped, then without asides, and only then smaller."""
    lines = _as_paragraphs(lines)
    bare = _without_asides(lines)
    smaller = [(bare, each) for each in range(min(size, theme.px(_HALL_SIZE)), 7, -2)]
    for attempt, fitted in [(lines, size), (lines, theme.px(_HALL_SIZE)), *smaller]:
        rows = [row for line in attempt for row in _broken(line, box.width(), fitted)]
        if len(rows) * _HALL_PITCH * fitted <= box.height():
            return rows, fitted
    return bare, 8


def place_lines(box: QRectF, lines: Sequence[Line], size: int) -> list[PlacedPiece]:
    """Evenly spaced down `box`. At the desk, a line that is too long is set smaller."""
    if theme.look.hall:
        lines, size = _set_for_hall(box, lines, size)
    if not lines:
        return []
    pitch = min(box.height() / len(lines), (1.9 if theme.look.hall else 2.2) * size)
    size = max(8, min(size, int(pitch / 1.15)))
    spread = pitch * (len(lines) - 1) / 2
    # Limits and subscripts stay within the box, however little room the lines have.
    first = max(box.center().y() - spread + 0.3 * size, box.top() + _reach(lines[0])[0] * size)
    last = min(box.center().y() + spread + 0.3 * size, box.bottom() - _reach(lines[-1])[1] * size)
    placed = []
    for row, line in enumerate(lines):
        fitted = max(8, min(size, int(size * box.width() / max(line_width(line, size), 1))))
        baseline = round(last - (last - first) * (1 - row / (len(lines) - 1)) if spread else last)
        left = box.left()
        for piece in line:
            placed.append(PlacedPiece(piece, QPointF(left, baseline), fitted))
            left += _width(piece, fitted)
    return placed


def draw_placed(painter: QPainter, placed: Sequence[PlacedPiece]) -> None:
    for piece, at, size in placed:
        if piece.kind == "latex":
            _draw_symbols(painter, at, piece, size)
        else:
            painter.setFont(_font(piece.kind, size))
            painter.setPen(theme.colour(piece.colour_role))
            drop = 0.22 * size if piece.kind == "subscript" else 0
            painter.drawText(at + QPointF(0, drop), _shown(piece))


def draw_lines(painter: QPainter, box: QRectF, lines: Sequence[Line], size: int) -> None:
    draw_placed(painter, place_lines(box, lines, size))


def size_for(box: QRectF, lines: int) -> int:
    """A text size that suits the room, from ordinary up to large when maximised."""
    if theme.look.hall:
        return theme.px(_HALL_SIZE_ALONE if box.width() > theme.px(600) else _HALL_SIZE)
    return round(max(theme.px(13), min(box.height() / lines / 1.65, box.width() / 28)))


class TermCanvas(Canvas):
    """Subclasses give `lay_out`. Pieces that have a target light it up, and are lit by it."""

    def __init__(self) -> None:
        super().__init__()
        self._placed: tuple[object, list[PlacedPiece]] | None = None

    def lay_out(self) -> list[PlacedPiece]:
        raise NotImplementedError

    def lines_changed(self) -> None:
        self._placed = None
        self.refresh()

    @property
    def placed(self) -> list[PlacedPiece]:
        key = (self.size(), theme.look.key, theme.look.printing)
        if self._placed is None or self._placed[0] != key:
            self._placed = key, self.lay_out()
        return self._placed[1]

    def draw(self, painter: QPainter) -> None:
        draw_placed(painter, self.placed)

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        shape = QPainterPath()
        shape.setFillRule(Qt.FillRule.WindingFill)
        for each in self.placed:
            if each.piece.target == target:
                shape.addRoundedRect(each.box.adjusted(-1, 0, 1, 0), each.size / 5, each.size / 5)
        return None if shape.isEmpty() else shape.simplified()

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        return next((each.piece.target for each in self.placed if each.box.contains(point)), None)


class FormulaView(TermCanvas):
    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[Line] = []

    def show_lines(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.lines_changed()

    def lay_out(self) -> list[PlacedPiece]:
        box = QRectF(self.rect())
        return place_lines(box, self.lines, size_for(box, 4))
