"""Small pictures of a lesson's steps, made only for those that are in view."""

from collections import OrderedDict
from collections.abc import Iterator
from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from gui.runtime import compiler
from gui.runtime.background_task import LatestTask
from gui.teaching.gallery import THUMBNAILS
from gui.teaching.stage.slide_view import Slide, qt_image
from simulator.errors import InputError
from simulator.lessons.revising import opening_of
from simulator.lessons.schema import Lesson, Step
from simulator.runs.scenes import bundled_scenes

_PIXELS = 240  # along the longer side
MOST_KEPT = 120


def _key_of(lesson: Lesson, step: Step) -> str:
    slide = Slide.of(lesson, step)
    page = f"{slide.deck.digest} {slide.page}" if slide else ""
    return f"{page} {opening_of(step)} {step.views}" if step.is_live else page


@lru_cache(maxsize=32)  # more than the overview shows at once
def _picture_of_scene(name: str) -> QImage:
    return QImage(str(THUMBNAILS / f"{name}.jpg"))


def _drawing(slides: dict[str, Slide], done: dict[str, QImage]) -> Iterator[None]:
    for key, slide in slides.items():
        across, down = slide.deck.sizes[slide.page - 1]
        width = round(_PIXELS * min(1, across / down))
        try:
            done[key] = qt_image(slide.deck.render(slide.page, width))
        except (InputError, ValueError):  # which the stage reports
            done[key] = QImage()
        yield None


class StepThumbnails:
    """Slides are drawn in the background. A live step is pictured once it has been on the stage,
    and has its slide's or its scene's picture until then."""

    def __init__(self) -> None:
        self.images: OrderedDict[str, QImage] = OrderedDict()  # the last used, last
        self._photographed: set[str] = set()
        self._wanted: dict[str, Slide] = {}
        self._under_way: dict[str, Slide] = {}
        self._done: dict[str, QImage] = {}
        self._work = LatestTask[None]("Drawing the thumbnails", compiler.NOTHING_TO_COMPILE)

    @property
    def busy(self) -> bool:
        return bool(self._wanted or self._under_way)

    def image_of(self, lesson: Lesson, step: Step) -> QImage:
        """A null image if there is none, or none yet."""
        key = _key_of(lesson, step)
        if key in self.images:
            self.images.move_to_end(key)
        elif slide := Slide.of(lesson, step):
            if key not in self._under_way:
                self._wanted[key] = slide
        elif step.scene in bundled_scenes():
            return _picture_of_scene(step.scene)
        return self.images.get(key, QImage())

    def has_photograph(self, lesson: Lesson, step: Step) -> bool:
        return _key_of(lesson, step) in self._photographed

    def photograph(self, lesson: Lesson, step: Step, stage: QWidget) -> None:
        smooth = Qt.TransformationMode.SmoothTransformation
        key = _key_of(lesson, step)
        self._under_way.pop(key, None)
        self._wanted.pop(key, None)
        self._photographed.add(key)
        self._keep(key, stage.grab().toImage().scaledToWidth(_PIXELS, smooth))

    def _keep(self, key: str, image: QImage) -> None:
        self.images[key] = image
        while len(self.images) > MOST_KEPT:
            self._photographed.discard(self.images.popitem(last=False)[0])

    def poll(self) -> bool:
        """Returns whether the strip is to be painted again, which asks for what it still lacks."""
        arrived = [key for key in self._under_way if key in self._done]
        for key in arrived:
            del self._under_way[key]
            self._keep(key, self._done.pop(key))
        if not self._wanted:
            return bool(arrived)
        # The strip has moved on, so only the newest wishes are worth drawing.
        wishes = list((self._under_way | self._wanted).items())
        self._under_way = dict(reversed(wishes[-MOST_KEPT // 4 :]))
        self._wanted = {}
        self._done = {}
        self._work.start(_drawing(dict(self._under_way), self._done))
        return bool(arrived)

    def shut_down(self) -> None:
        self._work.close()
