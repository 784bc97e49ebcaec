"""A page of the lecturer's own slides, drawn for the screen's very pixels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter

from gui.plots.vector_files import PagePainter
from gui.runtime import compiler
from gui.runtime.background_task import LatestTask
from gui.widgets.canvas import Canvas, VectorPainter, sharpness
from simulator.errors import InputError
from simulator.lessons.decks import Deck
from simulator.lessons.schema import Lesson, Step

if TYPE_CHECKING:
    from PIL import Image

_MOST_PRINTED_PIXELS = 2400  # across a picture in a PDF


class Slide(NamedTuple):
    deck: Deck
    page: int

    @classmethod
    def of(cls, lesson: Lesson, step: Step) -> Slide | None:
        deck = lesson.decks.get(step.slide)
        return cls(deck, step.page) if deck and step.page <= deck.pages else None

    def fitted_into(self, room: QRectF) -> QRectF:
        size = QSizeF(*self.deck.sizes[self.page - 1])
        box = QRectF(room.topLeft(), size.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(room.center())
        return QRectF(box.toRect())


def qt_image(picture: Image.Image) -> QImage:
    pixels = picture.tobytes()
    image = QImage(pixels, *picture.size, 3 * picture.width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


_Key = tuple[str, int, int]  # the deck's digest, the page, and its width in pixels


class SlideView(Canvas):
    """Pages are drawn in the background, the one on show first and then its neighbours. No others
    are kept."""

    def __init__(self) -> None:
        super().__init__()
        self.slide: Slide | None = None
        self.as_vectors = True  # in a PDF; but not while it is magnified
        self._neighbours: Sequence[Slide] = ()
        self._images: dict[_Key, QImage | str] = {}  # or why there is none
        self._wanted: list[_Key] = []
        self._shown: QImage | str = QImage()  # which stays up until the next page is ready
        self._work = LatestTask[None]("Drawing the slides", compiler.NOTHING_TO_COMPILE)
        self.setAccessibleName("Slide")

    @property
    def busy(self) -> bool:
        return bool(self._wanted) and self._images.get(self._wanted[0]) is not self._shown

    @property
    def box(self) -> QRectF:
        """Where the page is."""
        return self.slide.fitted_into(QRectF(self.rect())) if self.slide else QRectF()

    def show_slide(self, slide: Slide | None, neighbours: Sequence[Slide]) -> None:
        """The view must have its size by now."""
        self.slide = slide
        slides = [slide, *neighbours] if slide else list(neighbours)
        keys = {self._key_of(each): each for each in slides}
        self._images = images = {key: self._images[key] for key in keys if key in self._images}
        self._wanted = list(keys) if slide else []
        if slide is None:
            self._shown = QImage()
        if missing := {key: each for key, each in keys.items() if key not in images}:
            self._work.start(_drawing(missing, images))
        self.poll()

    def _key_of(self, slide: Slide) -> _Key:
        width = slide.fitted_into(QRectF(self.rect())).width() * self.devicePixelRatioF()
        return slide.deck.digest, slide.page, round(width)

    def poll(self) -> None:
        if self.busy and (image := self._images.get(self._wanted[0])) is not None:
            self._shown = image
            self.message = image if isinstance(image, str) else ""
            self.update()

    def draw(self, painter: QPainter) -> None:
        slide = self.slide
        if slide is None or not isinstance(self._shown, QImage):
            return
        box = self.box
        if isinstance(painter, PagePainter) and slide.deck.is_pdf and self.as_vectors:
            painter.lay_under(slide.deck.contents, slide.page, box)
        elif isinstance(painter, VectorPainter) or sharpness(painter) > self.devicePixelRatioF():
            self._draw_afresh(painter, slide, box)
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(box, self._shown)

    def _draw_afresh(self, painter: QPainter, slide: Slide, box: QRectF) -> None:
        """Only the part that a magnifier or a file takes."""
        device = painter.device()
        whole = QRectF(0, 0, device.width(), device.height())
        part = painter.deviceTransform().inverted()[0].mapRect(whole).intersected(box)
        if part.width() < 1 or part.height() < 1:
            return
        pixels = painter.deviceTransform().mapRect(part).width()
        if isinstance(painter, VectorPainter):
            pixels = _MOST_PRINTED_PIXELS
        shares = (
            (part.left() - box.left()) / box.width(),
            (part.top() - box.top()) / box.height(),
            (part.right() - box.left()) / box.width(),
            (part.bottom() - box.top()) / box.height(),
        )
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(part, qt_image(slide.deck.render(slide.page, round(pixels), shares)))

    def shut_down(self) -> None:
        self._work.close()


def _drawing(slides: dict[_Key, Slide], images: dict[_Key, QImage | str]) -> Iterator[None]:
    for key, slide in slides.items():
        try:
            images[key] = qt_image(slide.deck.render(slide.page, key[2]))
        except (InputError, ValueError) as error:
            images[key] = f"Page {slide.page} cannot be drawn: {error}."
        yield None
