"""Rings around the things that are pointed at, in whichever widgets show them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.widgets.pointing import Fading, Pointable, shape_of_box
from simulator.lessons.targets import ScreenTarget


def _on_show(root: QWidget, method: str) -> list[QWidget]:
    """By `method`, since asking a protocol of every widget would take longer than a frame."""
    widgets = (root, *root.findChildren(QWidget))
    return [widget for widget in widgets if hasattr(widget, method) and widget.isVisibleTo(root)]


def _shapes(
    root: QWidget, widgets: Sequence[QWidget], target: ScreenTarget
) -> Iterator[QPainterPath]:
    if target.kind == "area":
        left, top, width, height = map(float, target.names)
        across, down = root.width(), root.height()
        yield shape_of_box(QRectF(left * across, top * down, width * across, height * down))
    for widget in widgets:
        if (shape := cast("Pointable", widget).shape_of(target)) is not None:
            yield shape.translated(widget.mapTo(root, QPoint()))


def shapes_of(root: QWidget, target: ScreenTarget) -> list[QPainterPath]:
    """Wherever `target` is shown within `root`, in its coordinates."""
    return list(_shapes(root, _on_show(root, "shape_of"), target))


def target_under(root: QWidget, point: QPoint) -> ScreenTarget | None:
    for widget in reversed(_on_show(root, "target_at")):
        within = widget.mapFrom(root, point)
        if not widget.rect().contains(within):
            continue
        if target := cast("Pointable", widget).target_at(within.toPointF()):
            return target
    return None


class Highlights(QWidget):
    """Lies over all of its parent, and lets the mouse through."""

    def __init__(self, root: QWidget) -> None:
        super().__init__(root)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._root = root
        self.pointed: Sequence[ScreenTarget] = ()
        self.but_in: QWidget | None = None  # the widget in which nothing is ringed
        self._opacities: Mapping[ScreenTarget, float] = {}
        self._widgets: list[QWidget] = []
        self._fading: list[QWidget] = []
        self.rings: list[QPainterPath] = []
        self._tinted: list[QPainterPath] = []
        self._veils: list[tuple[QPainterPath, float]] = []
        self.hide()

    def point_at(self, targets: Sequence[ScreenTarget], but_in: QWidget | None = None) -> None:
        self.pointed = targets
        self.but_in = but_in
        wanted = targets or self._opacities
        widgets = _on_show(self._root, "shape_of") if wanted else []
        self._widgets = [widget for widget in widgets if widget is not but_in]
        self.follow()

    def fade(self, opacities: Mapping[ScreenTarget, float]) -> None:
        """`point_at` must follow."""
        self._opacities = opacities
        fading = [w for w in _on_show(self._root, "fade") if opacities and w is not self]
        for widget in {*self._fading, *fading}:
            cast("Fading", widget).fade(opacities if widget in fading else {})
        self._fading = fading

    def follow(self) -> None:
        """Keep up with targets that move."""
        root = self._root
        rings = [shape for each in self.pointed for shape in _shapes(root, self._widgets, each)]
        texts = [widget for widget in self._widgets if hasattr(widget, "styles")]  # fade by those
        plain = [widget for widget in self._widgets if widget not in (*self._fading, *texts)]
        veils = [
            (shape, opacity)
            for target, opacity in self._opacities.items()
            for shape in _shapes(root, plain, target)
        ]
        self.setGeometry(root.rect())
        if (rings, veils) != (self.rings, self._veils):
            self.rings = rings
            # A ring around a letter that stands for the target would hide its neighbours.
            meant = [target for target in self.pointed if target.kind not in ("term", "area")]
            self._tinted = [shape for each in meant for shape in _shapes(root, texts, each)]
            self._veils = veils
            self.setVisible(bool(rings or veils))
            self.update()

    def paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for shape, opacity in self._veils:
            painter.fillPath(shape, theme.colour("card", 1 - opacity))
        for shape in self.rings:
            if shape in self._tinted:
                painter.fillPath(shape, theme.colour("accent", 0.17))
                continue
            painter.fillPath(shape, theme.colour("accent", 0.08))
            pen = theme.pen("accent", 2)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.strokePath(shape, pen)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint(painter)
