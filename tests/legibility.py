"""Reads the stage as the back row would: how many words, how large, and whether any collide.

`python -m tests.legibility LESSON [FIRST-LAST] [--pictures FOLDER] [--sizes] [--dark]` reports on
each click, and can save what it saw.
"""

import argparse
import itertools
import re
import statistics
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QFontInfo, QFontMetricsF, QPaintDevice, QPaintEngine
from PySide6.QtWidgets import QApplication

from gui import theme
from gui.app import unseen_application
from gui.plots import printing
from gui.widgets import formula, typeset
from gui.widgets.canvas import VectorPainter
from gui.widgets.highlights import shapes_of
from gui.window.main_window import MainWindow
from gui.window.unattended import clicking_through
from simulator.lessons.lesson_files import find_lesson
from simulator.lessons.stage_contents import contents_of
from simulator.runs.scenes import OPENING_SCENE, TABS, bundled_scene

SIZES = (theme.HALL_SIZE, (1280, 720), (1024, 768))
LEAST_PIXELS = 28  # at 1080 lines
LEAST_FORMULA_PIXELS = 38
SLACK = 1.5  # pixels by which ink may be cut or overlap, for rounding


@dataclass
class Writing:
    text: str
    pixels: float
    ink: QRectF
    clip: QRectF
    formula: object = None  # the one that it is a part of, whose parts may touch

    @property
    def words(self):
        return sum(bool(re.search(r"\w", word)) for word in self.text.split())


class _Recorder(QPaintEngine):
    def __init__(self, whole):
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.room, self.writings, self.formula = whole, [], None

    def clip(self):
        painter = self.painter()
        clip = painter.combinedTransform().mapRect(painter.clipBoundingRect())
        return clip.intersected(self.room) if painter.hasClipping() else self.room

    def note(self, text, pixels, ink):
        painter = self.painter()
        onto = painter.combinedTransform()
        zoom = abs(onto.determinant()) ** 0.5
        ink, clip = onto.mapRect(ink), self.clip()
        if painter.opacity() and not ink.isEmpty():
            self.writings.append(Writing(text, pixels * zoom, ink, clip, self.formula))

    def drawTextItem(self, at, item):  # noqa: N802
        ink = QFontMetricsF(item.font()).tightBoundingRect(item.text()).translated(at)
        if item.text().strip():
            self.note(item.text(), QFontInfo(item.font()).pixelSize(), ink)

    def drawRects(self, boxes, *_):  # noqa: N802
        """An opaque box hides what was written before, as a plot's message hides its ticks."""
        painter = self.painter()
        brush = painter.brush()
        if brush.style() == Qt.SolidPattern and brush.color().alpha() == 255:
            for box in boxes if isinstance(boxes, list) else [boxes]:
                cover = painter.combinedTransform().mapRect(QRectF(box))
                self.writings = [w for w in self.writings if not cover.contains(w.ink)]

    def begin(self, _):
        return True

    def end(self):
        return True

    def type(self):
        return QPaintEngine.Type.User

    def _nothing(self, *_):
        pass

    updateState = drawPixmap = drawImage = drawPath = drawPolygon = _nothing  # noqa: N815
    drawLines = drawPoints = drawEllipse = drawTiledPixmap = _nothing  # noqa: N815


class _Device(QPaintDevice):
    def __init__(self, widget):
        super().__init__()
        self.widget, self.engine = widget, _Recorder(QRectF(widget.rect()))

    def paintEngine(self):  # noqa: N802
        return self.engine

    def metric(self, which):
        return self.widget.metric(which)


def writings_on(stage):
    """Each run of text, and each formula as a whole."""
    device = _Device(stage)
    engine, paint_maths = device.engine, typeset.PlacedMaths.paint

    def paint_and_note(maths, painter, styles):
        engine.formula = maths
        engine.note("", maths.size, maths.box)
        paint_maths(maths, painter, styles)
        engine.formula = None

    def note_symbols(painter, at, piece, size):
        box = formula._outline(piece.source, size, 0)[1].translated(at)
        engine.note("", size, box.adjusted(*(0.06 * size * k for k in (1, 1, -1, -1))))

    def paint_within(*arguments):
        """pyqtgraph replaces the clip, which on screen the widget's edge still is."""
        room, engine.room = engine.room, engine.clip()
        complete = paint_alone(*arguments)
        engine.room = room
        return complete

    paint_alone = printing._paint_alone
    with (
        mock.patch.object(printing, "_paint_alone", paint_within),
        mock.patch.object(typeset.PlacedMaths, "paint", paint_and_note),
        mock.patch.object(formula, "_draw_symbols", note_symbols),
        VectorPainter(device) as painter,
    ):
        stage.print_onto(painter)
    if stage.magnifier.isVisible():  # which cuts through whatever lies at its edge
        return [w for w in engine.writings if w.clip.contains(w.ink)]
    return engine.writings


def faults_of(writings):
    def name(writing):
        return repr(writing.text or "a formula")

    def inside(box):
        return box.adjusted(SLACK, SLACK, -SLACK, -SLACK)

    faults = [f"{name(w)} is cut short" for w in writings if re.search(r"\w…|…\w", w.text)]
    for writing in writings:
        if not writing.clip.adjusted(-SLACK, -SLACK, SLACK, SLACK).contains(writing.ink):
            faults.append(f"{name(writing)} is clipped")
    for first, second in itertools.combinations(writings, 2):
        both = first.ink.intersected(second.ink)
        apart = first.formula is None or first.formula is not second.formula
        if apart and min(both.width(), both.height()) > SLACK:
            faults.append(f"{name(first)} overlaps {name(second)}")
    return faults


def missing_targets(stage):
    """Those that the click points at or zooms in on, and that nothing on the stage shows."""
    contents = contents_of(stage.progress.step, stage.progress.clicks)
    dimmed = [target for target, opacity in contents.opacities.items() if opacity]
    wanted = (*contents.pointed, *contents.zoomed, *dimmed)
    return [f"nothing shows {target}" for target in wanted if not shapes_of(stage, target)]


def resize(window, size):
    window.resize(*size)
    window.centralWidget().layout().activate()
    window.tab.layout().activate()
    window._follow_size()
    for _ in range(2):  # some views decide how much to show by their size
        QApplication.sendPostedEvents(None, QEvent.LayoutRequest)
        window.tab.redraw()


@dataclass
class Click:
    place: str
    words: int
    small: list  # of (text, pixels), but for a formula's sub- and superscripts
    small_words: int
    faults: list


def read_click(window, sizes=SIZES[:1], picture=None):
    """At each of `sizes`, of which the first is the hall's. The window stays at one of them."""
    stage = window.lesson_player.stage
    progress = stage.progress
    click = Click(f"{progress.place + 1:02d}.{progress.clicks:02d}", 0, [], 0, [])
    for size in sorted(sizes, key=lambda size: size != window.size().toTuple()):
        if size != window.size().toTuple():
            resize(window, size)
        writings = writings_on(stage)
        click.faults += [f"{fault} at {size[0]}×{size[1]}" for fault in faults_of(writings)]
        if size == theme.HALL_SIZE:
            _measure(click, stage, writings)
        if picture:
            ending = "" if size == theme.HALL_SIZE else f"-{size[0]}"
            window.grab().save(f"{picture}/{click.place}{ending}.png")
    return click


def _measure(click, stage, writings):
    too_small = [w for w in writings if w.words and w.pixels < LEAST_PIXELS - 0.01]
    click.words = sum(writing.words for writing in writings)
    click.small = [(w.text, round(w.pixels)) for w in too_small if not w.formula]
    click.small_words = sum(w.words for w in too_small)
    click.faults += missing_targets(stage)
    for item in stage.items:
        if isinstance(item, typeset.PlacedMaths) and item.size < LEAST_FORMULA_PIXELS - 0.01:
            click.faults.append(f"a formula is only {item.size:.0f} px")


def summary_of(clicks):
    """The share of words that are large enough, the median words, and the share of clicks with at
    most 110."""
    counts = [click.words for click in clicks]
    large = 1 - sum(click.small_words for click in clicks) / sum(counts)
    return large, statistics.median(counts), statistics.mean(count <= 110 for count in counts)


def _report():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lesson")
    parser.add_argument("steps", nargs="?")
    parser.add_argument("--pictures", type=Path)
    parser.add_argument("--sizes", action="store_true", help="the smaller screens too")
    parser.add_argument("--dark", action="store_true")
    options = parser.parse_args()
    lesson = find_lesson(options.lesson)
    ends = (options.steps or f"1-{len(lesson.steps)}").split("-")
    if options.pictures:
        options.pictures.mkdir(parents=True, exist_ok=True)
    unseen_application()
    look = "dark" if options.dark else "light"
    window = MainWindow(TABS, bundled_scene(OPENING_SCENE), look, SIZES[0])
    clicks = []
    try:
        window.show()
        window.presenter.toggle(full_screen=False)
        for _ in clicking_through(window, lesson, range(int(ends[0]) - 1, int(ends[-1]))):
            click = read_click(window, SIZES if options.sizes else SIZES[:1], options.pictures)
            clicks.append(click)
            print(
                click.place, f"{click.words} words", *click.small[:6], *click.faults[:8], sep="; "
            )
    finally:
        window.close()
    print(
        "{:.1%} of words are large; median {} words; {:.1%} within 110".format(*summary_of(clicks))
    )


if __name__ == "__main__":
    _report()
