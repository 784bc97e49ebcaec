"""The pen: which tool is in hand, what it lies over, and whose ink is on show."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QPointF, Qt
from PySide6.QtGui import QPainter, QRegion
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QWidget

from gui import theme
from gui.documents.undo import Direction
from gui.runtime.file_jobs import Jobs
from gui.tabs.tab import ExperimentTab
from gui.teaching.lesson_player import LessonPlayer
from gui.teaching.pen.gestures import Choosing, Drawing, Erasing, Gesture, InkPage
from gui.teaching.pen.ink_book import InkBook, InkKeeper
from gui.teaching.pen.ink_layer import InkLayer
from gui.teaching.pen.ink_store import StepKeys, with_ink_in_steps
from gui.teaching.pen.marks import cursor_of
from gui.teaching.pen.pen_actions import PenActions
from gui.teaching.pen.pointer_input import PointerInput
from gui.teaching.pen.surfaces import PanelSurface, StageSurface, Surface
from gui.teaching.pen.zoom import Zoom
from simulator.lessons.ink import MOST_STROKES
from simulator.lessons.schema import Lesson, Step

_WIDTHS = {"pen": 6, "highlighter": 48, "eraser": 40, "zoom": 0}  # on the hall's screen
_LEAST_SHARE = 0.4  # of those widths, however small the window


class Pen:
    """`tool` is "pen", "highlighter" or "eraser", or "" while the mouse works the model."""

    def __init__(
        self,
        window: QWidget,
        player: LessonPlayer,
        front_tab: Callable[[], ExperimentTab],
        presenting: Callable[[], bool],
        jobs: Jobs,
        home: Path | None,
    ) -> None:
        self._player = player
        self._front_tab = front_tab
        self._presenting = presenting
        self._jobs = jobs
        self._keeper = InkKeeper(window, jobs, home)
        self.tool = ""
        self._colours = {"pen": "red", "highlighter": "yellow"}
        self._zoom_is_newer = False  # than the tool, so Esc ends it first
        self._inked_over: object = None  # the model, as it was when the ink last changed
        self._lesson_book: InkBook | None = None
        self._scene_books: dict[str, InkBook] = {}
        self._scene_drawn_on = ""
        self._subject: object = None  # the step or the scene on show
        self._surface: Surface | None = None
        self._page: InkPage | None = None
        self._shown_tool: object = None
        self.zoom = Zoom()
        self.layer = InkLayer()
        self._input = PointerInput(self.layer, self._begin, self._show_ink)
        self.actions = PenActions(
            window,
            toggle=self._toggle,
            toggle_zoom=self._toggle_zoom,
            choose_colour=self._choose_colour,
            clear=self._clear,
        )
        player.stage.ink = self
        player.changed.connect(self.poll)

    def inked_lesson(self) -> Lesson | None:
        """The lesson on show, with its ink in its steps."""
        self.poll()
        book = self._lesson_book
        return with_ink_in_steps(book.lesson, book.ink) if book else None

    def with_ink(self, lesson: Lesson) -> Lesson:
        """Any lesson, with the ink that was drawn on it. It reads a file, so it is for a job."""
        return with_ink_in_steps(lesson, self._keeper.store.find(StepKeys(lesson)).ink)

    @property
    def marks_stage(self) -> bool:
        self.poll()
        return isinstance(self._surface, StageSurface) and bool(self.layer.marks)

    def print_onto(self, painter: QPainter) -> None:
        if self.marks_stage:
            self.layer.print_onto(painter)

    def poll(self) -> None:
        player = self._player
        tab = self._front_tab()
        surface = StageSurface(player.stage) if player.on_stage else PanelSurface(tab)
        subject, self._page = self._subject_and_page(tab)
        if subject != self._subject or surface != self._surface:
            self._subject = subject
            self._inked_over = None
            self.zoom.end()
            self._input.finish()
            self._lie_over(surface)
        self.zoom.follow(tab)
        self._show_tool(surface)
        self._show_ink()

    def _subject_and_page(self, tab: ExperimentTab) -> tuple[object, InkPage | None]:
        player = self._player
        progress = player.progress
        if progress is None:
            self._lesson_book = None
        elif self._lesson_book is None or self._lesson_book.lesson is not progress.lesson:
            self._lesson_book = InkBook(progress.lesson, self._keeper)
        if progress and self._lesson_book and (player.on_stage or player.teaching_in(tab)):
            # The stage keeps the last step's picture for a moment, and so its ink.
            shown = (player.on_stage and player.stage.progress) or progress
            page = InkPage(self._lesson_book, shown.place)
            return (page, page) if shown.lesson is progress.lesson else (None, None)
        title = f"Scene: {tab.shown.scene.title}" if tab.shown else ""
        if self.tool:
            self._scene_drawn_on = title
        # At the desk, an old lecture's ink stays out of the way until a tool is taken.
        if not title or not (self._presenting() or title == self._scene_drawn_on):
            return title, None
        if title not in self._scene_books:
            self._scene_books[title] = InkBook(Lesson(title=title, step=[Step()]), self._keeper)
        return title, InkPage(self._scene_books[title], 0)

    def _lie_over(self, surface: Surface) -> None:
        if surface == self._surface:
            return
        if self._surface:
            self._surface.host.removeEventFilter(self._input)
        self._surface = surface
        surface.host.installEventFilter(self._input)
        self.zoom.magnifier.setParent(surface.host)
        self.layer.setParent(surface.host)

    def _width_of(self, tool: str) -> float:
        share = theme.share_of_hall(self.layer.width(), self.layer.height())
        return _WIDTHS[tool] * max(share, _LEAST_SHARE)

    @property
    def _colour(self) -> str:
        return self._colours.get(self.tool, self._colours["pen"])

    def _show_tool(self, surface: Surface) -> None:
        layer = self.layer
        tool = "zoom" if self.zoom.choosing else self.tool
        shown = (
            tool,
            self._colour,
            self.zoom.on,
            surface.room(),
            surface.host.size(),
            theme.look.key,
        )
        if shown == self._shown_tool:
            return
        self._shown_tool = shown
        self.actions.show_state(self.tool, self._colour, self.zoom.on)
        layer.setGeometry(surface.host.rect())
        layer.setMask(QRegion(surface.room()))
        layer.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not tool)
        _keep_every_move(tool in self._colours)
        self._input.finish()  # a widget that has been hidden gets no release
        layer.hide()  # showing it again makes Qt look afresh at what is under the pointer
        if tool:
            ratio = layer.devicePixelRatioF()
            layer.setCursor(cursor_of(tool, self._colour, self._width_of(tool), ratio))
        else:
            layer.unsetCursor()

    def _show_ink(self) -> None:
        surface = self._surface
        if surface is None:
            return
        if isinstance(self._input.gesture, Drawing):
            self.layer.show()
            return
        lines = self._page.lines if self._page else []
        self.layer.look_through(surface.lens(), self.zoom.magnifier.lens)
        self.layer.show_ink(lines, surface.anchors() if lines else {})
        self.layer.setVisible(bool(self.layer.marks or self.tool or self.zoom.choosing))

    def _begin(self, point: QPointF, device: str) -> Gesture | None:
        self.poll()
        surface = self._surface
        if surface is None or not surface.room().contains(point.toPoint()):
            return None
        if self.zoom.choosing:
            return Choosing(self.layer, partial(self.zoom.zoom_in, surface))
        if self._page is None or (not self.tool and _is_control(surface.host, point)):
            return None
        self._inked_over = self._model
        tool = "eraser" if device == "eraser" else self.tool or "pen"
        width = self._width_of(tool)
        if tool == "eraser":
            return Erasing(self.layer, self._page, width)
        if len(self._page.lines) >= MOST_STROKES:
            self._jobs.say(f"A step holds {MOST_STROKES:,} strokes. Erase some to draw more.")
            return None
        return Drawing(self.layer, self._page, surface.anchors(), tool, self._colours[tool], width)

    def _toggle(self, tool: str) -> None:
        self._input.finish()
        self.tool = "" if tool == self.tool and not self.zoom.choosing else tool
        self.zoom.choosing = False
        self._zoom_is_newer = False
        self._inked_over = None
        self._shown_tool = None  # an action has ticked itself, rightly or not
        self.poll()

    def _toggle_zoom(self) -> None:
        was_on = self.zoom.on
        self.zoom.end()
        self._input.finish()
        self.zoom.choosing = self._zoom_is_newer = not was_on
        self.poll()

    def _choose_colour(self, colour: str) -> None:
        """It is for the tool in hand, or else the pen is taken."""
        if self.tool not in self._colours:
            self._toggle("pen")
        self._colours[self.tool] = colour
        self._shown_tool = None
        self.poll()

    def _clear(self, whole_lesson: bool) -> None:
        self._input.finish()
        if self._page:
            book, place = self._page
            book.clear(place, range(len(book.ink)) if whole_lesson else [place])
            self._inked_over = self._model
            self.poll()

    @property
    def in_use(self) -> bool:
        return bool(self.tool) or self.zoom.on

    def escape(self) -> None:
        """End the zoom or put down the tool, whichever came last."""
        if self.zoom.on and (self._zoom_is_newer or not self.tool):
            self._toggle_zoom()
        else:
            self._toggle(self.tool)

    @property
    def _model(self) -> object:
        frame = self._front_tab().shown
        return (id(frame.setup), frame.snapshot.parameters) if frame else ()

    def takes(self, direction: Direction) -> bool:
        """Whether Undo or Redo is for the ink: with a tool in hand or, after a stylus or a
        clearing, until the model is edited."""
        return bool(self.tool) or (self._inked_over == self._model and self.can(direction))

    def can(self, direction: Direction) -> bool:
        return self._page is not None and self._page.book.can(self._page.place, direction)

    def undo_or_redo(self, direction: Direction) -> None:
        self._input.finish()
        if self._page:
            self._page.book.undo_or_redo(self._page.place, direction)
            self.poll()

    def shut_down(self) -> None:
        """Write the ink, before the jobs shut down."""
        self._input.finish()
        self._keeper.write()
        _keep_every_move(False)


def _keep_every_move(keep: bool) -> None:
    """Qt would drop the moves made during a slow frame, and leave a straight line in a stroke."""
    if sys.platform != "darwin":  # where Qt drops none
        dropping = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents
        QCoreApplication.setAttribute(dropping, not keep)


def _is_control(host: QWidget, point: QPointF) -> bool:
    return isinstance(host.childAt(point.toPoint()), QAbstractButton | QAbstractSlider | QComboBox)
