"""Pointing at the graph and at the desk's formulas, and how both look in the hall."""

import itertools

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from gui import theme
from gui.graph.graph_state import GraphState
from gui.graph.view import GraphView
from gui.plots.sigmoid_view import SigmoidView
from gui.widgets import formula
from gui.widgets.formula import Piece, latex, words
from gui.widgets.highlights import Highlights
from gui.widgets.motion import Motion
from simulator.boltzmann.network import Network
from simulator.lessons.targets import ScreenTarget

parse = ScreenTarget.parse


@pytest.fixture
def hall(qapp, monkeypatch):
    monkeypatch.setattr(theme.look, "hall", True)
    monkeypatch.setattr(theme.look, "scale", theme.hall_scale(*theme.HALL_SIZE))


def triangle():
    weights = np.array([[0, 1, -0.5], [1, 0, 0.3], [-0.5, 0.3, 0]])
    return Network(weights, np.array([0.1, 0.3, -0.4]), names=("a", "b", "c"))


def graph_of(network, size):
    graph = GraphView()
    graph.resize(*size)
    graph.set_state(GraphState(network, np.ones(network.size), np.zeros(network.size, bool)))
    return graph


def is_ringed(user, widget, point):
    highlights = user.window.findChild(Highlights, options=Qt.FindDirectChildrenOnly)
    return any(
        ring.contains(QPointF(widget.mapTo(user.window, point))) for ring in highlights.rings
    )


def test_a_term_lights_up_its_edge_or_neuron_and_the_reverse(open_scene):
    user = open_scene("three-units")
    user.press(Qt.Key_Right)
    graph, lines = user.tab.view.graph, user.tab.view.update_view
    terms = {each.piece.source: each.box.center().toPoint() for each in lines.placed}
    for term, thing in ((terms["(−0.5)"], user.edge(0, 2)), (terms["(+1)"], user.unit(1))):
        user.point_at(lines, term)
        assert is_ringed(user, graph, thing)
        assert not is_ringed(user, graph, user.edge(1, 2))
        user.point_at(graph, thing)
        assert is_ringed(user, lines, term)
        assert not is_ringed(user, lines, terms["(1)"])


def test_the_learning_rule_lights_up_its_edge(open_scene):
    user = open_scene("parity-hidden")
    user.press(Qt.Key_Right)
    rule = user.tab.view.rule
    rho = next(each for each in rule.placed if each.piece.colour_role == "free")
    user.point_at(rule, rho.box.center().toPoint())
    assert is_ringed(user, user.tab.view.graph, user.edge(0, 1))


def test_a_hidden_neuron_takes_its_edges_and_tags_with_it(hall):
    graph = graph_of(triangle(), (880, 700))
    gone = [graph.shape_of(parse(name)) for name in ("neuron c", "edge c a", "edge b c")]
    graph.fade({parse("neuron c"): 0})
    picture = graph.grab().toImage()
    for shape in gone:
        assert picture.pixel(shape.boundingRect().center().toPoint()) == picture.pixel(0, 0)
    assert graph.shape_of(parse("edge a c")) is None
    assert graph.target_at(QPointF(*graph.points()[2])) is None
    tags = graph._geometry_of(graph.state).tags
    assert [tag.text for tag in tags] == ["+1", "bias 0.1", "bias 0.3"]
    graph.fade({parse("part biases"): 0})
    assert graph.shape_of(parse("part biases")) is None
    assert graph.shape_of(parse("part weights"))


@pytest.mark.parametrize("size", [(650, 850), (880, 500), (420, 330)])
@pytest.mark.parametrize("units", [2, 3, 4, 5])
def test_tags_stay_in_view_and_apart(hall, size, units):
    values = np.random.default_rng(units).normal(size=(units, units))
    weights = np.triu(values, 1) + np.triu(values, 1).T
    graph = graph_of(Network(weights, values.diagonal().copy()), size)
    boxes = [tag.box.adjusted(7, 7, -7, -7) for tag in graph._geometry_of(graph.state).tags]
    assert len(boxes) >= units
    assert all(QRectF(graph.rect()).contains(box) for box in boxes)
    assert not any(first.intersects(second) for first, second in itertools.combinations(boxes, 2))


LINES = [
    [latex(r"\sum_{j<i} w_{ji}"), Piece(" = 0.5 × (0.25 − 0.125) + 0.9 × 0.0625 = 0.11875")],
    [latex("z_j"), words("    the input to neuron j, which comes from all of its neighbours")],
    [latex(r"E=-\sum_{j<i} w_{ji} x_j x_i")],
]


@pytest.mark.parametrize("height", [48, 70, 160])
def test_the_limits_of_a_sum_stay_within_any_box(qapp, height):
    image = QImage(600, height + 40, QImage.Format_Alpha8)
    image.fill(0)
    box = QRectF(0, 20, 600, height)
    with QPainter(image) as painter:
        formula.draw_lines(painter, box, LINES, 30)
    inked = np.flatnonzero(np.reshape(image.constBits(), (-1, 600)).any(axis=1))
    assert box.top() <= inked.min() < inked.max() < box.bottom()


@pytest.mark.parametrize(("height", "aside"), [(700, True), (220, False)])
def test_the_hall_wraps_or_drops_asides_rather_than_shrink(hall, height, aside):
    box = QRectF(0, 0, 650, height)
    placed = formula.place_lines(box, LINES, formula.size_for(box, 4))
    text = "".join(each.piece.source for each in placed)
    assert min(each.size for each in placed) >= 38
    assert max(each.box.right() for each in placed) <= box.right()
    assert "0.11875" in text
    assert ("neighbours" in text) == aside


def test_the_sigmoid_steepens_on_a_fixed_axis(hall):
    graph = GraphView()
    view = SigmoidView(Motion(graph))
    view.resize(880, 700)
    heights = []
    for temperature in (4, 1, 0.25):
        view.show_update(None, triangle(), "gibbs", temperature)
        sigmoid = view.sigmoid
        assert sigmoid.reach == 2
        heights.append(sigmoid.on_curve(0.5)[1])
    assert heights == pytest.approx(1 / (1 + np.exp(-1 / np.array([4, 1, 0.25]))))
