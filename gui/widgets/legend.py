"""A one-line key, kept outside the plot so that it never covers data."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent

from gui import theme
from gui.theme import px
from gui.widgets.canvas import LEFT, Canvas, text_width, write

Mark = Literal[
    "line", "dashed", "dot", "ring", "bar", "outline", "arc", "halo", "lock", "arrow", "none"
]


class Key(NamedTuple):
    label: str
    colour_role: str = "ink"
    mark: Mark = "none"
    opacity: float = 1  # of the mark


def _width(key: Key, size: float) -> float:
    return text_width(key.label, theme.font(size)) + px(20 if key.mark != "none" else 0)


def wrapped(keys: Sequence[Key], width: float) -> list[list[Key]]:
    """The keys in as many lines as it takes for `draw_keys` to leave none off."""
    lines: list[list[Key]] = []
    for key in keys:
        if lines and sum(_width(k, 0.85) + px(10) for k in lines[-1]) + _width(key, 0.85) <= width:
            lines[-1].append(key)
        else:
            lines.append([key])
    return lines


def draw_key_lines(painter: QPainter, width: float, lines: Sequence[Sequence[Key]]) -> None:
    for place, keys in enumerate(lines):
        draw_keys(painter, QRectF(0, place * px(20), width, px(20)), keys)


def draw_keys(painter: QPainter, box: QRectF, keys: Sequence[Key]) -> None:
    """Text shrinks a little to fit; keys that still do not fit are left off the end, except
    that the first is cut short."""
    gap = px(10)
    needed = sum(_width(key, 0.95) + gap for key in keys) - gap
    size = 0.95 if needed <= box.width() else 0.85
    if theme.look.printing:  # a figure cannot be widened to see the rest
        fits = (
            s
            for s in (0.95, 0.85, 0.75, 0.65)
            if sum(_width(k, s) + gap for k in keys) - gap <= box.width()
        )
        size = next(fits, 0.55)
    x = box.left()
    for key in keys:
        if x > box.left() and x + _width(key, size) > box.right() + 1:
            break
        indent = px(20 if key.mark != "none" else 0)
        opacity = painter.opacity()
        painter.setOpacity(opacity * key.opacity)
        _draw_mark(painter, QPointF(x + px(8), box.center().y()), key)
        painter.setOpacity(opacity)
        place = QRectF(x + indent, box.top(), box.right() - x - indent, box.height())
        write(
            painter, place, key.label, LEFT, "ink" if indent else key.colour_role, theme.font(size)
        )
        x += _width(key, size) + gap


def _draw_mark(painter: QPainter, centre: QPointF, key: Key) -> None:
    radius = px(5)
    box = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
    painter.setPen(theme.pen(key.colour_role, 1.5))
    painter.setBrush(
        theme.colour(key.colour_role) if key.mark in ("dot", "bar") else Qt.BrushStyle.NoBrush
    )
    if key.mark in ("line", "dashed"):
        painter.setPen(theme.pen(key.colour_role, 2, dashed=key.mark == "dashed"))
        painter.drawLine(QLineF(centre - QPointF(px(8), 0), centre + QPointF(px(8), 0)))
    elif key.mark in ("dot", "ring"):
        painter.drawEllipse(box)
    elif key.mark in ("bar", "outline"):
        painter.drawRect(box)
    elif key.mark == "halo":
        painter.setPen(theme.pen(key.colour_role, 3.5))
        painter.drawEllipse(box)
    elif key.mark == "arc":
        painter.setPen(theme.pen(key.colour_role, 2.5))
        painter.drawArc(box, 90 * 16, -200 * 16)
    elif key.mark == "arrow":
        tip = centre + QPointF(px(7), 0)
        tails = (centre - QPointF(px(7), 0), *(tip - QPointF(px(5), px(y)) for y in (-3, 3)))
        painter.drawLines([QLineF(tail, tip) for tail in tails])
    elif key.mark == "lock":
        theme.icon("lock", key.colour_role).paint(painter, box.adjusted(-2, -2, 2, 2).toRect())


class Legend(Canvas):
    def __init__(self, keys: Sequence[Key] = ()) -> None:
        super().__init__()
        self.keys = tuple(keys)

    def restyle(self) -> None:
        self.setFixedHeight(px(20))

    def set_keys(self, keys: Sequence[Key]) -> None:
        if tuple(keys) != self.keys:
            self.keys = tuple(keys)
            self.update()

    def draw(self, painter: QPainter) -> None:
        draw_keys(painter, QRectF(self.rect()), self.keys)


class RunLegend(Legend):
    """Says which curves are which run's. It takes as many lines as that needs, or none."""

    def restyle(self) -> None:
        self.setFixedHeight(px(20) * len(wrapped(self.keys, self.width())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def set_keys(self, keys: Sequence[Key]) -> None:
        if tuple(keys) != self.keys:
            super().set_keys(keys)
            self.restyle()

    def draw(self, painter: QPainter) -> None:
        draw_key_lines(painter, self.width(), wrapped(self.keys, self.width()))
