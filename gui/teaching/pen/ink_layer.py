"""The clear sheet on which ink is shown. It repaints only where something has changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QTransform
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.teaching.pen.anchors import Anchor
from gui.teaching.pen.marks import Mark, round_pen
from gui.teaching.stage.magnifier import Lens
from gui.widgets.pointing import shape_of_box
from simulator.lessons.ink import parse_stroke


class InkLayer(QWidget):
    """Lies over all of its parent. Finished strokes are kept as one picture and the stroke under
    way as another, so a running model beneath costs no redrawing of either."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Ink")
        self.setMouseTracking(True)
        self.marks: dict[str, Mark] = {}  # of the strokes whose anchors are on show
        self._boxes: dict[str, QRectF] = {}  # of the anchor of each, as it was marked
        self._anchor_names: dict[str, str] = {}
        self._lesson_lens: Lens | None = None
        self._own_lens: Lens | None = None  # the lecturer's, which looks through the lesson's
        self._dry = QImage()
        self._wet = QImage()
        self._wet_opacity = 1.0
        self._choice = QRectF()
        self.hide()

    def show_ink(self, lines: Sequence[str], anchors: Mapping[str, Anchor]) -> None:
        known = self._anchor_names
        self._anchor_names = {line: known.get(line) or parse_stroke(line).anchor for line in lines}
        old = self.marks
        boxes = {}
        self.marks = {}
        for line, name in self._anchor_names.items():
            if anchor := anchors.get(name):
                stays = self._boxes.get(line) == anchor.box
                self.marks[line] = old[line] if stays else Mark.of(line, anchor)
                boxes[line] = anchor.box
        self._boxes = boxes
        if changed := set(old.values()) ^ set(self.marks.values()):
            self._redraw(reduce(QRectF.united, (mark.bounds for mark in changed)))

    def look_through(self, lesson_lens: Lens | None, own_lens: Lens | None) -> None:
        if (lesson_lens, own_lens) != (self._lesson_lens, self._own_lens):
            self._lesson_lens = lesson_lens
            self._own_lens = own_lens
            self._dry = QImage()
            self.update()

    def _views(self, own_lens: Lens | None) -> Iterator[tuple[QPainterPath, QTransform]]:
        """Each part of the screen, and how what lies beneath is mapped onto it."""
        outer = own_lens.transform if own_lens else QTransform()
        rest = shape_of_box(own_lens.window if own_lens else QRectF(self.rect()))
        if lens := self._lesson_lens:
            yield outer.map(shape_of_box(lens.box).intersected(rest)), lens.transform * outer
            rest = rest.subtracted(shape_of_box(lens.box))
        if not rest.isEmpty():
            yield outer.map(rest), outer

    def views(self) -> list[tuple[QPainterPath, QTransform]]:
        return list(self._views(self._own_lens))

    def print_onto(self, painter: QPainter) -> None:
        """As lines, and without the lecturer's passing zoom."""
        self._paint_marks(painter, self._views(None), QRectF(self.rect()))

    def _paint_marks(
        self, painter: QPainter, views: Iterable[tuple[QPainterPath, QTransform]], part: QRectF
    ) -> None:
        pens_last = sorted(self.marks.values(), key=lambda mark: mark.tool == "pen")
        for shape, transform in views:
            beneath = transform.inverted()[0].mapRect(part)
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipPath(shape, Qt.ClipOperation.IntersectClip)
            painter.setTransform(transform, combine=True)
            for mark in pens_last:
                if mark.bounds.intersects(beneath):
                    mark.paint(painter)
            painter.restore()

    def _clear_image(self) -> QImage:
        ratio = self.devicePixelRatioF()
        image = QImage(self.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(ratio)
        image.fill(Qt.GlobalColor.transparent)
        return image

    def _redraw(self, beneath: QRectF) -> None:
        for _, transform in self.views():
            part = _pixels_around(transform.mapRect(beneath).intersected(QRectF(self.rect())))
            self._dry_again(part)
            self.update(part)
        if not self.marks:
            self._dry = QImage()

    def _dry_again(self, part: QRect) -> None:
        if self._dry.isNull():
            return
        with QPainter(self._dry) as painter:
            painter.setClipRect(part)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
            painter.fillRect(part, Qt.GlobalColor.transparent)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
            self._paint_marks(painter, self.views(), QRectF(part))

    def add_wet(self, path: QPainterPath, colour: QColor, width: float, opacity: float) -> None:
        """A piece of the stroke under way, on screen. The pieces are faded together, or a
        highlighter would be darker at their joints."""
        if self._wet.isNull():
            self._wet = self._clear_image()
        self._wet_opacity = opacity
        with QPainter(self._wet) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.strokePath(path, round_pen(colour, width))
        self.update(_pixels_around(path.controlPointRect(), width))

    def clear_wet(self, within: QRectF) -> None:
        self._wet = QImage()
        self.update(_pixels_around(within))

    def show_choice(self, box: QRectF) -> None:
        """The box that is being dragged out, to zoom in on."""
        self.update(_pixels_around(box.united(self._choice), theme.px(4)))
        self._choice = box

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.marks and self._dry.size() != self.size() * self.devicePixelRatioF():
            self._dry = self._clear_image()
            self._dry_again(self.rect())
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._dry)
            painter.setOpacity(self._wet_opacity)
            painter.drawImage(0, 0, self._wet)
            painter.setOpacity(1)
            if not self._choice.isEmpty():
                painter.setPen(theme.pen("accent", 1.5))
                painter.setBrush(theme.colour("accent", 0.1))
                painter.drawRect(self._choice)


def _pixels_around(box: QRectF, margin: float = 0) -> QRect:
    margin += 2  # for antialiasing
    return box.adjusted(-margin, -margin, margin, margin).toAlignedRect()
