"""Drawing 64 fully connected units whose weights change every frame (needs a display)"""

import itertools

import numpy as np
import pyqtgraph as pg

from gui.app import qt_application
from gui.graph import drawing, edge_raster, layouts
from gui.graph.graph_state import GraphState
from gui.graph.view import GraphView
from gui.theme.styling import apply_look
from simulator.boltzmann.network import edges_of
from tests.benchmarks.screen import wait
from tests.benchmarks.timing import median_seconds
from tests.support import random_network

PEN = [*((name, np.ubyte) for name in ("red", "green", "blue", "alpha")), ("width", float)]


def measure(_data):
    qt_application()
    networks = itertools.cycle([random_network(64, seed) for seed in range(5)])
    ours, peer, item = GraphView(), pg.PlotWidget(), pg.GraphItem()
    apply_look(ours, "light", 1)
    ours.clear(layouts.circle)
    peer.addItem(item)
    pg.setConfigOptions(antialias=True)
    edge_raster.compile_kernels()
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
