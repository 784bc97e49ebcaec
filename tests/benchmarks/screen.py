"""What the benchmarks of the window share. They need a display."""

import time
from contextlib import contextmanager

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer

from gui.app import qt_application
from gui.runtime import compiler
from gui.runtime.memory_and_gil import keep_responsive
from gui.widgets.canvas import Canvas
from gui.window.main_window import MainWindow
from simulator.runs.scenes import OPENING_SCENE, TABS, bundled_scene


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def seconds_until(condition):
    began = time.perf_counter()
    while not condition():
        wait(0.002)
    return time.perf_counter() - began


@contextmanager
def full_window():
    """1920×1080 pixels, whatever QT_SCALE_FACTOR is, with every kernel compiled."""
    ratio = qt_application().primaryScreen().devicePixelRatio()
    size = max(1024, round(1920 / ratio)), max(520, round(1080 / ratio))
    print(f"{qt_application().platformName()}, {size[0]}×{size[1]} at {ratio:.0%}", flush=True)
    window = MainWindow(TABS, bundled_scene(OPENING_SCENE), "light", size)
    keep_responsive(window)
    window.show()
    seconds_until(lambda: all(event.is_set() for event in compiler.ready.values()))
    try:
        yield window
    finally:
        window.close()


def open_and_wait(window, scene):
    window.load(scene)
    seconds_until(lambda: window.settled)


class FrameCounter(QObject):
    """Counts paints of the stage that show a snapshot not seen before."""

    def __init__(self, tab):
        super().__init__()
        self.tab, self.ticks = tab, set()
        plots = [plot.viewport() for plot in tab.panels.stage.findChildren(pg.GraphicsView)]
        for view in tab.panels.stage.findChildren(Canvas) + plots:
            view.installEventFilter(self)

    def eventFilter(self, _watched, event):  # noqa: N802
        if event.type() == QEvent.Paint and self.tab.snapshot:
            self.ticks.add(self.tab.snapshot.tick)
        return False


def frame_rate(window, seconds):
    counter, began = FrameCounter(window.tab), time.perf_counter()
    wait(seconds)
    return len(counter.ticks) / (time.perf_counter() - began)
