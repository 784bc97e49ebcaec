"""A key, kept outside the plot so that it never covers data."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent

from gui import theme
from gui.theme import px
from gui.widgets.canvas import LEFT, Canvas, text_width, write
from simulator.lessons.targets import ScreenTarget

Mark = Literal[
    "line", "dashed", "dot", "ring", "bar", "outline", "arc", "halo", "lock", "arrow", "none"
]


class Key(NamedTuple):
    label: str
    colour_role: str = "ink"
    mark: Mark = "none"
    opacity: float = 1  # of the mark
    name: str = ""  # as a `curve` target, if the label will not serve

    @property
    def is_aside(self) -> bool:
        return self.mark == "none" and self.colour_role == "muted"

    @property
    def target(self) -> ScreenTarget:
        """A live value is no part of the name."""
        usual = "remark" if self.is_aside else self.label.partition(" = ")[0]
        return ScreenTarget.of("curve", self.name or usual)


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


def key_lines(keys: Sequence[Key], width: float) -> Sequence[Sequence[Key]]:
    """One line at the desk. In the hall text cannot shrink, so the keys wrap."""
    if not theme.look.hall:
        return [keys]
    return wrapped([k for k in keys if not k.is_aside or _width(k, 1) <= width], width)


def draw_key_lines(
    painter: QPainter,
    width: float,
    lines: Sequence[Sequence[Key]],
    opacities: Mapping[ScreenTarget, float] | None = None,
) -> None:
    for place, keys in enumerate(lines):
        draw_keys(painter, QRectF(0, place * px(20), width, px(20)), keys, opacities)


def key_boxes(width: float, lines: Sequence[Sequence[Key]]) -> list[tuple[Key, QRectF]]:
    """Where `draw_key_lines` puts each key."""
    return [
        placed
        for place, keys in enumerate(lines)
        for placed in _placed(QRectF(0, place * px(20), width, px(20)), keys)[1]
    ]


def _placed(box: QRectF, keys: Sequence[Key]) -> tuple[float, list[tuple[Key, QRectF]]]:
    """The size of the text, and the keys that fit, each with its box."""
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
    if theme.look.hall and needed > box.width():
        keys = [key for key in keys if not key.is_aside] or keys
    x = box.left()
    placed = []
    for key in keys:
        if x > box.left() and x + _width(key, size) > box.right() + 1:
            break
        placed.append((key, QRectF(x, box.top(), _width(key, size), box.height())))
        x += _width(key, size) + gap + (_spare_gap(box, keys) if theme.look.hall else 0)
    return size, placed


def _spare_gap(box: QRectF, keys: Sequence[Key]) -> float:
    spare = box.width() - sum(_width(key, 1) + px(10) for key in keys)
    return min(max(spare / len(keys), 0), px(10))


def draw_keys(
    painter: QPainter,
    box: QRectF,
    keys: Sequence[Key],
    opacities: Mapping[ScreenTarget, float] | None = None,
) -> None:
    """Text shrinks a little to fit; keys that still do not fit are left off the end, except
    that the first is cut short. A hidden key keeps its place."""
    size, placed = _placed(box, keys)
    opacity = painter.opacity()
    for key, own in placed:
        if not (share := opacities.get(key.target, 1) if opacities else 1):
            continue
        x = own.left()
        indent = px(20 if key.mark != "none" else 0)
        painter.setOpacity(opacity * share * key.opacity)
        _draw_mark(painter, QPointF(x + px(8), box.center().y()), key)
        painter.setOpacity(opacity * share)
        place = QRectF(x + indent, box.top(), box.right() - x - indent, box.height())
        write(
            painter, place, key.label, LEFT, "ink" if indent else key.colour_role, theme.font(size)
        )
    painter.setOpacity(opacity)


def _draw_mark(painter: QPainter, centre: QPointF, key: Key) -> None:
    radius = px(6 if theme.look.hall else 5)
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
        self.opacities: Mapping[ScreenTarget, float] = {}

    def lines(self) -> Sequence[Sequence[Key]]:
        return key_lines(self.keys, self.width())

    def restyle(self) -> None:
        self.setFixedHeight(px(20) * len(self.lines()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.restyle()

    def set_keys(self, keys: Sequence[Key]) -> None:
        if tuple(keys) != self.keys:
            same_count = len(keys) == len(self.keys)
            self.keys = tuple(keys)
            # It does not shrink for a shorter number, or the plot under it would jump about.
            if not same_count or px(20) * len(self.lines()) > self.height():
                self.restyle()
            self.update()

    def draw(self, painter: QPainter) -> None:
        draw_key_lines(painter, self.width(), self.lines(), self.opacities)


class RunLegend(Legend):
    """Says which curves are which run's. It takes as many lines as that needs, or none."""

    def lines(self) -> Sequence[Sequence[Key]]:
        return wrapped(self.keys, self.width())
