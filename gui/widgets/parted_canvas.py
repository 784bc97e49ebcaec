"""A drawing whose named parts a lesson can point at, dim and hide."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath

from gui.theme import px
from gui.widgets.canvas import Canvas
from simulator.arrays import Array
from simulator.lessons.targets import ScreenTarget


def part(name: str) -> ScreenTarget:
    return ScreenTarget.of("part", name)


def curve(name: str) -> ScreenTarget:
    return ScreenTarget.of("curve", name)


def box_around(pixels: Array, margin: float = 0) -> QRectF:
    """Of points, (n, 2)."""
    return QRectF(QPointF(*pixels.min(axis=0) - margin), QPointF(*pixels.max(axis=0) + margin))


class PartedCanvas(Canvas):
    """A subclass gives `boxes`, and draws each part within `fading`."""

    _opacities: Mapping[ScreenTarget, float] = MappingProxyType({})

    def boxes(self) -> Mapping[ScreenTarget, QRectF]:
        raise NotImplementedError

    def opacity_of(self, *targets: ScreenTarget) -> float:
        """That of the faintest."""
        return min(self._opacities.get(target, 1.0) for target in targets)

    @contextmanager
    def fading(self, painter: QPainter, *targets: ScreenTarget) -> Iterator[None]:
        before = painter.opacity()
        painter.setOpacity(before * self.opacity_of(*targets))
        yield
        painter.setOpacity(before)

    def fade(self, opacities: Mapping[ScreenTarget, float]) -> None:
        if opacities != self._opacities:
            self._opacities = opacities
            self.rearrange()
            self.update()

    def rearrange(self) -> None:
        """Make use of the room that hidden parts leave."""

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        if not self.opacity_of(target) or (box := self.boxes().get(target)) is None:
            return None
        shape = QPainterPath()
        shape.addRoundedRect(box.adjusted(-px(3), -px(3), px(3), px(3)), px(5), px(5))
        return shape

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        """The smallest part that lies there."""
        areas = {
            target: box.width() * box.height()
            for target, box in self.boxes().items()
            if box.contains(point) and self.opacity_of(target)
        }
        return min(areas, key=areas.__getitem__, default=None)
