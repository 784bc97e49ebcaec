"""A lesson on A4 pages, for students: each step's picture, words, derivation and question."""

from collections.abc import Callable, Sequence
from functools import partial, reduce

from PySide6.QtCore import QRectF, QSize, QSizeF
from PySide6.QtGui import QPainter

from gui import theme
from gui.plots.vector_files import PdfPages
from gui.teaching.printed_step import Band, PrintedStep, band_of, heading, paint_rule
from gui.teaching.progress import LessonProgress
from gui.teaching.stage.lecture_stage import LectureStage
from gui.widgets.typeset import TermStyles, paragraph
from simulator.lessons.schema import Lesson, Step

_A4_INCHES = QSizeF(8.27, 11.69)
_PAGE = QSize(1240, 1754)
_MARGIN = 105
_WIDTH = _PAGE.width() - 2 * _MARGIN
_BOTTOM = _PAGE.height() - _MARGIN
_VIEW_SCALE = 0.54  # of the stage's pixels, so that its smallest text is 7 points
_MOST_PICTURE_HEIGHT = 440
_MOST_SLIDE_HEIGHT = 600
_PICTURE_GAP = 18
_RULE_HEIGHT = 36


def click_to_picture(step: Step, with_answer: bool) -> int:
    """The last that is not zoomed in; but without the answer, none that could give it away."""
    if step.question and not with_answer:
        return 0
    plain = [click + 1 for click, action in enumerate(step.script) if not action.zoom]
    return max(plain, default=0)


class PrintedLesson:
    """Takes each click as the stage shows it. A picture can be painted only just then, so a step's
    words, which may rest on later clicks, follow it."""

    def __init__(self, lesson: Lesson, with_answers: bool) -> None:
        self._with_answers = with_answers
        self._title = lesson.title.replace("$", r"\$") + (": answers" if with_answers else "")
        self._pages = PdfPages(_PAGE, _A4_INCHES, lesson.title)
        self._step = PrintedStep(_WIDTH, with_answers)
        self._is_headed = False
        self._top = 0.0
        self._new_page()
        self._put([heading(self._title, _WIDTH, 42)])

    @property
    def count(self) -> int:
        return self._pages.count

    def take(self, progress: LessonProgress, stage: LectureStage, values: dict[str, float]) -> None:
        step = progress.step
        if progress.clicks == 0:
            self._step = PrintedStep(_WIDTH, self._with_answers)
            self._is_headed = False
        colours = {t: stage.styles.colour_of(t) for item in stage.items for t, _ in item.terms()}
        self._step.take(progress, values, TermStyles(lambda target: colours.get(target, "")))
        is_pictured = progress.clicks == click_to_picture(step, self._with_answers)
        inked = stage.has_ink and (self._with_answers or not step.question)  # it may be the answer
        if is_pictured and (picture := _picture_of(stage, inked)):
            self._put([*self._heading(), picture])
        if progress.clicks == step.clicks:
            self._put([*self._heading(), *self._step.words, *self._step.question])

    def _heading(self) -> list[Band]:
        """Once for each step."""
        if self._is_headed:
            return []
        self._is_headed = True
        return [Band(_RULE_HEIGHT, partial(paint_rule, _WIDTH), True), *self._step.title]

    def _put(self, bands: Sequence[Band]) -> None:
        for place, band in enumerate(bands):
            needed = 0.0
            for each in bands[place:]:
                needed += each.height
                if not each.stays_with_next:
                    break
            if self._top + needed > _BOTTOM and self._top > _MARGIN:
                self._new_page()
            shrink = min(1, (_BOTTOM - self._top) / max(band.height, 1))
            self._pages.paint(partial(_paint_at, _MARGIN, self._top, shrink, band.paint))
            self._top += shrink * band.height

    def _new_page(self) -> None:
        self._pages.add(lambda _: None)
        footer = paragraph(f"{self._title[:80]}  ·  {self.count}", 17, _WIDTH, None, "muted")
        self._pages.paint(partial(_paint_at, _MARGIN, _BOTTOM + 35, 1, band_of(footer).paint))
        self._top = _MARGIN

    def finish(self) -> bytes:
        return self._pages.finish()


def _paint_at(
    left: float, top: float, scale: float, paint: Callable[[QPainter], None], painter: QPainter
) -> None:
    painter.translate(left, top)
    painter.scale(scale, scale)
    paint(painter)


def _picture_of(stage: LectureStage, inked: bool) -> Band | None:
    """The step's views and slide. With ink on it, the whole stage, which the ink refers to."""
    views = stage.page.views
    slide = stage.slide_view
    if inked and (stage.items or not slide.slide):
        part = QRectF(stage.rect())
    elif slide.slide and len(views) == 1:
        part = slide.box.translated(slide.pos())
    elif views:
        part = reduce(QRectF.united, views.values())
    else:
        return None
    framed = bool(inked or slide.slide)
    height = _MOST_SLIDE_HEIGHT if framed else _MOST_PICTURE_HEIGHT
    scale = min(_VIEW_SCALE, _WIDTH / part.width(), height / part.height())

    def paint(painter: QPainter) -> None:
        painter.translate((_WIDTH - scale * part.width()) / 2, 0)
        painter.scale(scale, scale)
        painter.translate(-part.topLeft())
        painter.save()
        painter.setClipRect(part)
        if inked:
            stage.print_onto(painter)
        else:
            stage.print_views_undimmed(painter)
        painter.restore()
        if framed:
            painter.setPen(theme.pen("border", 0.7))
            painter.drawRect(part)

    return Band(scale * part.height() + _PICTURE_GAP, paint)
