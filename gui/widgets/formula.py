"""Lines of mathematics. The symbols are typeset once by ziamath; live numbers follow as text."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from PySide6.QtCore import QByteArray, QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontDatabase, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from gui import theme
from gui.widgets.canvas import Canvas, VectorPainter, advance, sharpness
from gui.widgets.colour_maps import blank_image
from simulator.files.export.typesetting import maths_font, outline_of


class Piece(NamedTuple):
    """LaTeX is for our own fixed formulas only; anything live or typed by a user is text."""

    source: str
    kind: Literal["latex", "text", "italic", "subscript", "words"] = "text"
    colour_role: str = "ink"


Line = Sequence[Piece]
STATE_LETTER = {-1.0: "x", 0.0: "s"}  # by the value of off


def latex(source: str) -> Piece:
    return Piece(source, "latex")


def words(text: str) -> Piece:
    return Piece(text, "words", "muted")


def symbol(letter: str, subscript: str) -> tuple[Piece, Piece]:
    return Piece(letter, "italic"), Piece(subscript[:12], "subscript")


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
        return _box_width(piece.source) * size / 100
    return advance(_shown(piece), _font(piece.kind, size))


@cache
def _box_width(source: str) -> float:
    return QSvgRenderer(QByteArray(outline_of(source))).viewBoxF().width()


def line_width(line: Line, size: int) -> float:
    return sum(_width(piece, size) for piece in line)


def wrap(parts: Sequence[Line], width: float, size: int) -> list[Line]:
    """Fill lines with `parts`, indenting all but the first."""
    lines = [list(parts[0])]
    used = line_width(parts[0], size)
    for part in parts[1:]:
        needed = line_width(part, size)
        if used + needed > width:
            lines.append([Piece("      ")])
            used = line_width(lines[-1], size)
        lines[-1] += part
        used += needed
    return list(lines)


def draw_lines(painter: QPainter, box: QRectF, lines: Sequence[Line], size: int) -> None:
    """Evenly spaced down `box`. A line that is too long is set smaller."""
    pitch = min(box.height() / len(lines), 2.2 * size)
    top = box.center().y() - pitch * len(lines) / 2
    for row, line in enumerate(lines):
        fitted = max(8, min(size, int(size * box.width() / max(line_width(line, size), 1))))
        at = QPointF(box.left(), round(top + (row + 0.5) * pitch + 0.3 * size))
        for piece in line:
            if piece.kind == "latex":
                _draw_symbols(painter, at, piece, fitted)
            else:
                painter.setFont(_font(piece.kind, fitted))
                painter.setPen(theme.colour(piece.colour_role))
                drop = 0.22 * fitted if piece.kind == "subscript" else 0
                painter.drawText(at + QPointF(0, drop), _shown(piece))
            at += QPointF(_width(piece, fitted), 0)


def size_for(box: QRectF, lines: int) -> int:
    """A text size that suits the room, from ordinary up to large when maximised."""
    return round(max(theme.px(13), min(box.height() / lines / 1.65, box.width() / 28)))


class FormulaView(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[Line] = []

    def show_lines(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.refresh()

    def draw(self, painter: QPainter) -> None:
        box = QRectF(self.rect())
        if self.lines:
            draw_lines(painter, box, self.lines, size_for(box, 4))
