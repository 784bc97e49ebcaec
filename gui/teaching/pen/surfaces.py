"""What the pen draws over: a lesson's stage, or else a tab's panels."""

from dataclasses import dataclass
from itertools import chain

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.plots.printing import paint_widget
from gui.tabs.tab import ExperimentTab
from gui.teaching.pen.anchors import (
    SCREEN,
    Anchor,
    anchors_of_views,
    anchors_of_writing,
    numbered,
)
from gui.teaching.stage.lecture_stage import LectureStage
from gui.teaching.stage.magnifier import Lens


@dataclass(frozen=True)
class StageSurface:
    host: LectureStage

    def anchors(self) -> dict[str, Anchor]:
        stage = self.host
        whole = QRectF(stage.rect())
        named = [(SCREEN, Anchor(whole, whole))]
        if (view := stage.slide_view).slide:
            named.append(
                ("slide", Anchor(view.box.translated(view.pos()), QRectF(view.geometry())))
            )
        views = anchors_of_views(stage, stage.frames)
        return numbered(chain(named, views, anchors_of_writing(stage.items)))

    def lens(self) -> Lens | None:
        """The lesson's own zoom."""
        return self.host.magnifier.lens

    def room(self) -> QRect:
        return self.host.rect()

    def shows_run_in(self, part: QRectF) -> bool:
        lens = self.lens()
        frames = self.host.frames.values()
        magnified = bool(frames and lens and lens.box.intersects(part))
        return magnified or any(part.intersects(frame.geometry()) for frame in frames)

    def appearance(self) -> object:
        """It differs whenever the picture does, but for the run's doing."""
        stage = self.host
        return stage.progress, stage.items, stage.slide_view.busy, stage.size()

    def paint(self, painter: QPainter) -> None:
        self.host.print_without_ink(painter)


@dataclass(frozen=True)
class PanelSurface:
    host: ExperimentTab

    def anchors(self) -> dict[str, Anchor]:
        tab = self.host
        whole = QRectF(self.room())
        views: dict[str, QWidget] = {name: side.widget for name, side in tab.panels.offered.items()}
        if view := tab.view:
            stage = tab.twin.stage if tab.twin else view.stage
            views = {"stage": stage, **view.parts, **views}
            views |= {"formula": view.formula, "strip": view.strip}
        return numbered([(SCREEN, Anchor(whole, whole)), *anchors_of_views(tab, views)])

    def lens(self) -> Lens | None:
        return None

    def room(self) -> QRect:
        """The sidebar stays within reach, with the lesson's buttons."""
        tab = self.host
        room = tab.rect()
        if tab.sidebar.isVisibleTo(tab):
            room.setLeft(tab.sidebar.geometry().right() + 1)
        return room

    def shows_run_in(self, part: QRectF) -> bool:
        return True

    def appearance(self) -> object:
        tab = self.host
        return tab.panels.maximised, tab.panels.shown_names, tab.size()

    def paint(self, painter: QPainter) -> None:
        painter.fillRect(self.host.rect(), theme.colour("window"))
        paint_widget(painter, self.host.panels, controls=True)


Surface = StageSurface | PanelSurface
