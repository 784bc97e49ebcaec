"""The widget that the hall sees. It sets a step's words itself, and borrows views from the tab."""

from collections.abc import Mapping
from functools import reduce
from typing import Protocol

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui import theme
from gui.plots.printing import paint_widget
from gui.plots.vector_files import PagePainter
from gui.tabs.tab import ExperimentTab
from gui.tabs.view_frame import ViewFrame
from gui.teaching.progress import LessonProgress
from gui.teaching.stage.magnifier import Magnifier, window_on
from gui.teaching.stage.page import Page, lay_out
from gui.teaching.stage.slide_view import Slide, SlideView
from gui.theme.styling import restyle_all
from gui.widgets.highlights import Highlights, shapes_of
from gui.widgets.pointing import shape_of_box
from gui.widgets.typeset import TermStyles
from gui.widgets.typeset_views import TypesetCanvas
from simulator.boltzmann.network import Network
from simulator.lessons.stage_contents import StageContents, contents_of, suits_hall
from simulator.lessons.targets import ScreenTarget

_MOST_VIEWS = 6  # all that a desk shows: the strip, the stage, the formula and three side views
_CROWDED = 0.7  # the size of words beside all those views, against that in the hall


class StageInk(Protocol):
    """The pen, as far as the stage needs it."""

    @property
    def marks_stage(self) -> bool: ...

    def print_onto(self, painter: QPainter) -> None: ...


class LectureStage(TypesetCanvas):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAccessibleName("Stage")
        self.magnification = 1.0  # of all text, as the lecturer has chosen it
        self.progress: LessonProgress | None = None
        self.page = Page()
        self.ink: StageInk | None = None
        self.unknown_views: list[str] = []  # that the step names, and the run lacks
        self._tab: ExperimentTab | None = None
        self._values: Mapping[str, float] = {}
        self._contents: StageContents | None = None
        self.slide_view = SlideView()
        self.slide_view.setParent(self)
        self.slide_view.hide()
        self._frames = [ViewFrame(self) for _ in range(_MOST_VIEWS)]
        self.frames: dict[str, ViewFrame] = {}  # those in use, by the name of their view
        self._followed: object = None
        self._colours: list[str] = []
        self.highlights = Highlights(self)
        self.magnifier = Magnifier(self, self._print_unmagnified)
        self.hide()

    def show_progress(
        self, progress: LessonProgress, tab: ExperimentTab | None, values: Mapping[str, float]
    ) -> None:
        """`tab` shows the step's run. It is None without one, and until that has arrived."""
        if progress is not self.progress or tab is not self._tab:
            if self._tab and tab is not self._tab:
                self._tab.show_in({})
            self.progress = progress
            self._tab = tab
            self._values = values
            self._arrange()
        elif values is not self._values:
            self._values = values
            self._arrange(only_numbers=True)
        elif tab and tab.panels.frames.keys() != self.frames.keys():  # it has begun the scene anew
            self._arrange()
        self.slide_view.poll()
        self._follow()

    def clear(self) -> None:
        self.highlights.fade({})
        self.highlights.point_at(())
        if self._tab:
            self._tab.show_in({})
        self.slide_view.show_slide(None, ())
        self.progress = None
        self._tab = None
        self._contents = None

    def restyle(self) -> None:
        for frame in self.frames.values():
            restyle_all(frame)
        self._arrange()
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        self._follow()

    def _views_for(self, contents: StageContents) -> dict[str, str]:
        """The names and titles of the views on show."""
        assert self.progress
        tab = self._tab
        self.unknown_views = []
        if tab is None or tab.shown is None:
            return {}
        names = contents.views
        if names is None:
            formula = ["formula"] if tab.shown.scene.show_formula else []
            names = ("strip", "stage", *formula, *tab.panels.shown_names)
        titles = tab.view_titles
        self.unknown_views = [name for name in names if name not in titles]
        return {name: titles[name] for name in names if name in titles}

    def _arrange(self, only_numbers: bool = False) -> None:
        if (progress := self.progress) is None:
            return
        self._contents = contents = contents_of(progress.step, progress.clicks)
        views = self._views_for(contents)
        unit = theme.share_of_hall(self.width(), self.height()) * self.magnification
        if progress.step.is_live and not suits_hall(progress.lesson):
            unit *= _CROWDED
        before = self.page.views
        size = QSizeF(self.size())
        slide = {"slide": ""} if progress.step.slide else {}
        strip_height = self._strip_height(views)
        self.page = lay_out(progress, size, unit, slide | views, strip_height, self._values)
        self.items = self.page.items
        self.styles = TermStyles(self._colour_of, contents.opacities)
        self.setAccessibleDescription(f"{progress.step.title}. {contents.text}")
        if not only_numbers or self.page.views != before:
            self._place_views(views)
            self._place_slide(progress)
            self.highlights.fade(contents.opacities)
            self.highlights.point_at(contents.pointed)
        self._followed = None
        self.update()

    def _strip_height(self, views: Mapping[str, str]) -> float:
        if "strip" not in views or not (self._tab and self._tab.view):
            return 0
        strip = self._tab.view.strip
        restyle_all(strip)
        return max(strip.minimumHeight(), strip.sizeHint().height(), theme.px(34))

    def _place_views(self, views: Mapping[str, str]) -> None:
        """A view that stays on show keeps its frame."""
        kept = {name: frame for name, frame in self.frames.items() if name in views}
        spare = [frame for frame in self._frames if frame not in kept.values()]
        self.frames = {name: kept.get(name) or spare.pop() for name in views}
        for frame in spare:
            frame.hide()
        for name, frame in self.frames.items():
            frame.name = name
            frame.setGeometry(self.page.views[name].toRect())
            frame.show()
        if self._tab:
            self._tab.show_in(self.frames)

    def _place_slide(self, progress: LessonProgress) -> None:
        view = self.slide_view
        lesson = progress.lesson
        step = progress.step
        view.setGeometry(self.page.views.get("slide", QRectF(self.rect())).toRect())
        view.setVisible(bool(step.slide))
        slide = Slide.of(lesson, step)
        around = lesson.steps[progress.place + 1 :][:1] + lesson.steps[: progress.place][-1:]
        view.show_slide(slide, [near for each in around if (near := Slide.of(lesson, each))])
        if slide is None:
            view.message = f"Page {step.page} of {step.slide} is missing."

    def _follow(self) -> None:
        """Keep the rings, the terms' colours and any zoom up with the run."""
        shown = (self._tab.shown if self._tab else None, self.slide_view.busy)
        if self._contents is None or shown == self._followed:
            return
        self._followed = shown
        self.highlights.follow()
        colours = [self._colour_of(target) for item in self.items for target, _ in item.terms()]
        if colours != self._colours:
            self._colours = colours
            self.update()
        shapes = [shape for target in self._contents.zoomed for shape in shapes_of(self, target)]
        if shapes:
            self._zoom_in_on(shapes)
        else:
            self.magnifier.hide()

    def _zoom_in_on(self, shapes: list[QPainterPath]) -> None:
        """Within the view that shows them, or else on the whole stage."""
        boxes = [shape.boundingRect() for shape in shapes]
        most = 3.0
        for frame in self.frames.values():
            room = QRectF(frame.geometry())
            if within := [box for box in boxes if room.contains(box.center())]:
                boxes = within
                break
        else:
            room = QRectF(self.rect())
            most = 2.0
        window = window_on(reduce(QRectF.united, boxes), room, most)
        self.magnifier.magnify(window, room.toRect())

    def _colour_of(self, target: ScreenTarget) -> str:
        """A term has the colour of what it stands for."""
        if target.kind == "term":
            return ""
        snapshot = self._tab.snapshot if self._tab else None
        network = snapshot.machine() if snapshot and target.kind == "edge" else None
        if isinstance(network, Network) and set(target.names) <= set(network.names):
            first, second = map(network.names.index, target.names)
            return theme.signed(network.weights[first, second])
        return "accent"

    def draw(self, painter: QPainter) -> None:
        self._draw_background(painter)
        radius = self.height() / 70
        if self.page.question:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("window" if theme.look.name == "light" else "field"))
            painter.drawRoundedRect(self.page.question, radius, radius)
        if self.page.right_choice:
            painter.setPen(theme.pen("accent", 1.6))
            painter.setBrush(theme.colour("accent", 0.16))
            painter.drawRoundedRect(self.page.right_choice, radius, radius)
        super().draw(painter)

    def _draw_background(self, painter: QPainter) -> None:
        """A slide that is all there is has black beside it, on a projector. In a PDF it shows
        through from below."""
        view = self.slide_view
        view.as_vectors = self.magnifier.isHidden()
        alone = view.slide and view.geometry() == self.rect() and theme.look.bold
        shape = shape_of_box(QRectF(self.exposed))
        if isinstance(painter, PagePainter) and view.slide and view.as_vectors:
            shape.addRect(view.box.translated(view.pos()))
        painter.fillPath(shape, Qt.GlobalColor.black if alone else theme.colour("card"))

    def _print_unmagnified(self, painter: QPainter, without: QWidget | None = None) -> None:
        painter.save()
        self.paint(painter)
        painter.restore()
        self.print_views(painter, without)
        painter.save()
        self.highlights.paint(painter)
        painter.restore()

    @property
    def has_ink(self) -> bool:
        return self.ink is not None and self.ink.marks_stage

    def print_views(self, painter: QPainter, without: QWidget | None = None) -> None:
        """The slide and the views, but for any that lie under `without`."""
        slide = [self.slide_view] if self.slide_view.isVisibleTo(self) else []
        for frame in (*slide, *self.frames.values()):
            if not (without and without.geometry().contains(frame.geometry())):
                painter.save()
                painter.translate(frame.pos())
                paint_widget(painter, frame)
                painter.restore()

    def print_views_undimmed(self, painter: QPainter) -> None:
        """For a picture that stands for all of a step's clicks. What is hidden stays so."""
        contents = self._contents
        assert contents
        hidden = {target: 0.0 for target, opacity in contents.opacities.items() if not opacity}
        self.highlights.fade(hidden)
        self.print_views(painter)
        self.highlights.fade(contents.opacities)
        self.highlights.point_at(contents.pointed)

    def print_onto(self, painter: QPainter) -> None:
        """All that is on the stage, as lines and text."""
        self.print_without_ink(painter)
        if self.ink:
            self.ink.print_onto(painter)

    def print_without_ink(self, painter: QPainter) -> None:
        magnifier = self.magnifier
        if magnifier.isHidden():
            self._print_unmagnified(painter)
            return
        if magnifier.geometry() != self.rect():
            self._print_unmagnified(painter, without=magnifier)
        magnifier.print_onto(painter)
