"""Drawing 64 fully connected units whose weights change every frame (needs a display)"""

import itertools
import time
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
from PySide6.QtWidgets import QApplication

from gui.app import TABS, keep_responsive
from gui.shell import compiler
from gui.shell.window import MainWindow
from gui.theme.styling import apply_look
from gui.views.canvas import Canvas
from gui.views.graph import drawing, layouts, raster
from gui.views.graph.model import GraphState
from gui.views.graph.view import GraphView
from simulator.boltzmann.network import edges_of
from simulator.boltzmann.patterns import as_patterns
from simulator.experiments.opening import scene_of
from simulator.experiments.scenes import bundled_scenes
from tests.benchmarks.timing import median_seconds
from tests.support import random_network, scene_from_file

PEN = [*((name, np.ubyte) for name in ("red", "green", "blue", "alpha")), ("width", float)]


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def compare_graphs():
    networks = itertools.cycle([random_network(64, seed) for seed in range(5)])
    ours, peer, item = GraphView(), pg.PlotWidget(), pg.GraphItem()
    apply_look(ours, "light", 1)
    ours.clear(layouts.circle)
    peer.addItem(item)
    pg.setConfigOptions(antialias=True)
    raster.compile_kernels()
    for place, widget in enumerate((ours, peer)):
        widget.setGeometry(900 * place, 0, 800, 800)
        widget.show()
    wait(0.5)

    def draw_ours():
        ours.set_state(GraphState(next(networks), np.arange(64) % 2.0, np.zeros(64, bool)))
        ours.repaint()

    def draw_peer():
        network = next(networks)
        edges = edges_of(network)
        pens = np.zeros(len(edges.weights), PEN)
        pens["red"], pens["blue"], pens["alpha"] = (
            224 * (edges.weights < 0),
            196 * (edges.weights > 0),
            128,
        )
        pens["width"] = drawing.edge_widths(edges, 3, drawing.widest_edge(len(pens)))
        item.setData(pos=layouts.circle(network), adj=np.column_stack(edges[:2]), pen=pens, size=24)
        peer.viewport().repaint()

    seconds = median_seconds({"ours": draw_ours, "peer": draw_peer}, rounds=15)
    print(
        f"graph at 800×800: {1000 * seconds['ours']:.1f} ms; "
        f"GraphItem {1000 * seconds['peer']:.0f} ms ({seconds['peer'] / seconds['ours']:.0f}×)"
    )
    pg.setConfigOptions(antialias=False)
    ours.close()
    peer.close()


class FrameCounter(QObject):
    """Counts paints of the stage that show a snapshot not seen before."""

    def __init__(self, tab):
        super().__init__()
        self.tab, self.ticks = tab, set()
        plots = [plot.viewport() for plot in tab.stage.findChildren(pg.PlotWidget)]
        shown = (view for view in tab.stage.findChildren(Canvas) + plots if view.isVisible())
        max(shown, key=lambda view: view.width() * view.height()).installEventFilter(self)

    def eventFilter(self, _watched, event):  # noqa: N802
        if event.type() == QEvent.Paint and self.tab.snapshot:
            self.ticks.add(self.tab.snapshot.tick)
        return False


def open_and_wait(window, scene):
    window.load(scene)
    while not (window.settled and all(event.is_set() for event in compiler.ready.values())):
        wait(0.05)


def frame_rate(window, scene, seconds):
    open_and_wait(window, scene)
    counter = FrameCounter(window.tab)
    window.tab.set_pace(scene.grain, max(scene.speed, 200))
    window.tab.runner.run_steps(10**9)
    began = time.perf_counter()
    wait(seconds)
    rate = len(counter.ticks) / (time.perf_counter() - began)
    window.tab.runner.pause()
    return rate


def measure(data):
    application = QApplication.instance() or QApplication([])
    print("platform:", application.platformName())
    compare_graphs()
    patterns = as_patterns(np.random.default_rng(0).integers(0, 2, (8, 48)))
    dense = scene_of(patterns, Path("64 units")).varied({"hidden": 16, "repeats": 2})
    for size in ((1280, 720), (1920, 1080)):
        window = MainWindow(TABS, dense, "light", size)
        keep_responsive(window)
        window.show()
        large = (
            frame_rate(window, dense, 5),
            frame_rate(window, scene_from_file(data / "gset/G1.txt"), 5),
        )
        scenes = [s for s in bundled_scenes().values() if s.tab in ("search", "learning")]
        rates = {scene.name: frame_rate(window, scene, 2) for scene in scenes}
        slowest = min(rates, key=rates.get)
        print(
            f"window at {size[0]}×{size[1]}, frames a second: 64 units learning {large[0]:.0f}; "
            f"G1 annealing {large[1]:.0f}; bundled scenes {rates[slowest]:.0f} ({slowest}) "
            f"to {max(rates.values()):.0f}",
            flush=True,
        )
        window.close()
