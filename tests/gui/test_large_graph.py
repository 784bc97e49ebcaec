"""A graph with more than can be drawn shows a bounded part, says so, and can still be handled."""

import threading

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from gui.graph import edge_layer, edge_raster, geometry
from gui.graph.graph_state import GraphState
from gui.graph.layouts import grid
from gui.graph.placement import Placement
from gui.graph.view import GraphView, _what_is_left_out
from tests.benchmarks.scale import sparse_network


def test_a_crowd_is_sampled_until_it_is_zoomed_into(qtbot, monkeypatch):
    monkeypatch.setattr(geometry, "_MOST_DRAWN_UNITS", 2000)
    network = sparse_network(12_000, 3)
    state = GraphState(network, np.ones(network.size), np.zeros(network.size, bool))
    qtbot.addWidget(graph := GraphView())
    graph.resize(400, 400)
    graph.set_state(state)
    graph.grab()
    weights = f"Showing the strongest 30,000 of {network.sparse_weights.nnz // 2:,} weights"
    shown = graph._geometry_of(state)
    assert len(shown.edges.weights) == 30_000
    assert _what_is_left_out(state, shown) == f"{weights}, and 2,000 of 12,000 neurons"
    left_out = np.setdiff1d(np.arange(network.size), shown.drawn_units)[5]
    assert graph.unit_at(QPointF(*graph.points()[left_out])) == left_out
    assert np.array_equal(state.edges_at(7).weights, network.sparse_weights[[7]].data)
    graph._zoom = 5
    assert _what_is_left_out(state, graph._geometry_of(state)) == weights


def test_a_draft_of_a_crowd_is_on_screen_until_another_thread_has_drawn_it(qtbot):
    edge_raster.compile_kernels()
    network = sparse_network(1000, 40)
    graphs = [GraphView(), GraphView()]
    for graph in graphs:
        qtbot.addWidget(graph)
        graph.resize(200, 200)
        graph.set_state(GraphState(network, np.ones(1000), np.zeros(1000, bool)))
    held = threading.Event()
    edge_layer._worker.submit(held.wait)
    try:
        draft = graphs[0].grab().toImage()
        assert graphs[0].busy
        figure = draft.copy()
        with QPainter(figure) as painter:
            graphs[1].paint(painter)
        assert not graphs[1].busy
    finally:
        held.set()
    qtbot.waitUntil(lambda: not graphs[0].busy)
    assert draft != graphs[0].grab().toImage() == graphs[1].grab().toImage()


def test_a_neuron_that_is_moved_before_places_are_listed_is_listed_where_it_went():
    placement = Placement(grid)
    placement.follow(sparse_network(9, 1))
    placement.move(4, "5", np.array([0.25, 0]))
    assert placement.places["5"] == (0.75, 0.5)
    assert placement.spacing == 0.5
