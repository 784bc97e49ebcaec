import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from gui.graph import edge_raster, layouts
from tests.support import random_network


def test_the_worked_example_comes_out_on_screen(open_scene):
    user = open_scene("three-units")
    user.press(Qt.Key_Right)
    user.tab.view.update_view.repaint()
    lines = user.tab.view.update_view.lines
    texts = ["".join(piece.source for piece in line if piece.kind == "text") for line in lines]
    assert texts[0] == " = (1)(+1) + (−0.5)(−1) + 0 = 1.5"
    assert texts[1] == " = σ(2 × 1.5 / 1) = 0.9526"
    assert texts[3] == " = −(1.5)(+2) = −3"
    assert user.tab.view.temperature_strip.energy.text() == "E = −1.8"


def test_editing_on_the_graph_with_undo(open_scene):
    user = open_scene("three-units")
    graph, editor = user.tab.view.graph, user.tab.view.editor
    user.click(graph, user.unit(0))
    user.press(Qt.Key_F)
    user.press(Qt.Key_C)
    user.enter(editor.value, "-0,25")
    assert (user.snapshot.state[0], user.snapshot.clamped[0]) == (1, True)
    assert user.snapshot.network.biases[0] == -0.25
    user.click(graph, user.edge(1, 2))
    user.enter(editor.value, "2")
    assert user.snapshot.network.weights[2, 1] == 2
    user.press(Qt.Key_Delete)
    assert user.snapshot.network.weights[1, 2] == 0
    user.qtbot.mouseDClick(graph, Qt.LeftButton, pos=QPoint(60, 60))
    user.settle()
    assert user.unit(3) == QPoint(60, 60)
    user.drag(graph, user.unit(3), user.unit(1), Qt.ShiftModifier)
    assert user.snapshot.network.weights[1, 3] == 1
    user.click(graph, user.unit(0))
    user.press(Qt.Key_Delete)
    assert user.snapshot.network.names == ("2", "3", "4")
    for _ in range(8):
        user.press(Qt.Key_Z, Qt.ControlModifier)
    assert user.snapshot.network.weights.tolist() == [[0, 1, -0.5], [1, 0, 0.3], [-0.5, 0.3, 0]]
    assert (user.snapshot.clamped.any(), user.window.menus.undo.isEnabled()) == (False, False)


def test_an_edit_lands_while_it_runs_and_survives_a_change_of_scene(open_scene):
    user = open_scene("three-units")
    user.click(user.tab.view.graph, user.edge(0, 1))
    user.press(Qt.Key_Space, settle=False)
    user.enter(user.tab.view.editor.value, "5", settle=False)
    user.wait_until(lambda: user.snapshot.network.weights[0, 1] == 5)
    assert user.tab.shown.playing
    user.choose(user.tab.sidebar.choice, "The Necker cube")
    user.choose(user.tab.sidebar.choice, "Three units, by hand (edited)")
    assert user.snapshot.network.weights[0, 1] == 5


def test_the_matrix_keeps_itself_symmetric(open_scene):
    user = open_scene("three-units")
    user.choose(user.tab.panels.slots[1].choice, "Weight matrix")
    table, model = user.tab.view.matrix.table, user.tab.view.matrix.model
    for text in ("-3", "x"):
        user.click(table.viewport(), table.visualRect(model.index(0, 2)).center())
        user.press(Qt.Key_F2)
        user.enter(QApplication.focusWidget(), text, settle=False)
        user.qtbot.wait(30)
        user.settle()
        assert model.data(model.index(2, 0)) == "−3"
    assert "must be a number" in user.notice


def test_the_slider_and_the_schedules_handles_set_the_temperature(open_scene):
    user = open_scene("frustrated")
    user.choose(user.tab.panels.slots[0].choice, "Energy and temperature")
    trace = user.tab.view.trace
    handle = trace.axes.mapFromScene(trace.handles["start"].scenePos())
    user.point_at(trace.axes.viewport(), handle)
    user.drag(trace.axes.viewport(), handle, handle + QPoint(0, 40))
    assert 0.5 < user.snapshot.parameters.start < 2.9
    user.click(user.tab.view.temperature_strip.slider, QPoint(1, 8))
    assert (user.snapshot.temperature, user.tab.view.temperature_strip.temperature.text()) == (
        0,
        "T = 0",
    )


def test_switching_notation_converts_the_weights(open_scene):
    user = open_scene("three-units")
    user.choose(user.tab.sidebar.form.editors["states"], "0/1")
    assert (user.snapshot.state.tolist(), user.snapshot.network.weights[0, 1]) == ([0, 1, 0], 4)


def test_drag_pan_and_zoom(open_scene):
    user = open_scene("three-units")
    graph, first, second = user.tab.view.graph, user.unit(0), user.unit(1)
    user.drag(graph, first, first + QPoint(40, 20))
    assert (user.unit(0), user.unit(1)) == (first + QPoint(40, 20), second)
    user.drag(graph, QPoint(10, 10), QPoint(30, 20))
    assert user.unit(1) == second + QPoint(20, 10)
    anchor, span = user.unit(1), user.unit(2).x() - user.unit(1).x()
    wheel = (QPoint(), QPoint(0, 240), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
    QApplication.sendEvent(graph, QWheelEvent(QPointF(anchor), QPointF(anchor), *wheel))
    assert (user.unit(1) - anchor).manhattanLength() <= 1
    assert user.unit(2).x() - user.unit(1).x() > 1.3 * span


def test_hover_is_live_and_names_stay_text(open_scene, tmp_path):
    path = tmp_path / "net.json"
    path.write_text('{"weights": [[0, 2], [2, 0]], "names": ["<b>x</b>", "y"], "biases": [1, 0]}')
    user = open_scene(path)
    label = user.hover(user.tab.view.graph, user.unit(0))
    assert ("<b>x</b>" in label.text(), label.textFormat()) == (True, Qt.PlainText)
    before = label.text()
    user.qtbot.mouseDClick(user.tab.view.graph, Qt.LeftButton, pos=user.unit(0))
    user.settle()
    assert label.text() != before


def test_the_race_follows_the_settings(open_scene):
    user = open_scene("max-cut")
    slow = user.tab.view.race.bars.race
    user.enter(user.tab.sidebar.form.editors["sweeps"], "5")
    fast = user.tab.view.race.bars.race
    assert (len(fast.annealed), fast.sweeps[-1]) == (200, 5)
    assert fast.successes(fast.annealed) < slow.successes(slow.annealed)


def test_a_large_graph_opens_and_anneals(open_scene, tmp_path):
    pairs = {tuple(sorted(pair)) for pair in np.random.default_rng(0).integers(1, 801, (9000, 2))}
    lines = [f"{i} {j} 1" for i, j in pairs if i != j]
    (tmp_path / "large.txt").write_text("\n".join([f"800 {len(lines)}", *lines]))
    user = open_scene(tmp_path / "large.txt", sweeps=40)
    user.press(Qt.Key_Space)
    assert int(user.tab.view.picture.caption.split()[0].replace(",", "")) > 0.6 * len(lines)


@pytest.mark.parametrize("layout", [*layouts.LAYOUTS.values(), layouts.automatic])
@pytest.mark.parametrize(("size", "visible"), [(1, 1), (2, 0), (7, 4), (40, 40)])
def test_layouts_give_every_neuron_its_own_place(layout, size, visible):
    places = layout(random_network(size, visible=visible))
    assert len(np.unique(places.round(3), axis=0)) == size
    assert 0 <= places.min() <= places.max() <= 1


def test_layers_put_the_hidden_units_on_top():
    heights = layouts.layers(random_network(30, visible=19), columns=8)[:, 1]
    assert heights[19:].max() < heights[:19].min()


@example([10.0, 20.0, 90.0, 61.0])
@given(st.lists(st.floats(-300, 400), min_size=4, max_size=4))
def test_hairlines_stay_inside_the_image_and_on_their_line(ends):
    padded, colour_roles = (
        np.zeros((120, 100), np.uint32),
        np.array([0xFF0000FF, 0xFFFF0000], np.uint32),
    )
    edge_raster.draw_hairlines(
        padded[10:110], np.array([ends]), np.ones(1), -np.ones(1), colour_roles
    )
    rows, columns = np.nonzero(padded)
    assert np.all((rows >= 10) & (rows < 110))
    assert not np.any(padded & 0xFFFF)
    start, along = complex(*ends[:2]), complex(*ends[2:]) - complex(*ends[:2])
    offsets = columns + 0.5 + (rows - 9.5) * 1j - start
    assert np.all(np.abs((offsets * along.conjugate()).imag) <= 1.01 * abs(along))
    if all(5 < end < 95 for end in ends) and abs(along) > 4:
        assert len(rows) >= abs(along) / 2


@pytest.mark.parametrize("ends", [(10, 20, 90, 60), (50, 95, 30, 5), (-500, 50, 600, 50)])
@pytest.mark.parametrize("gap", [0, 1.5])
def test_a_rasterised_line_has_the_ink_of_its_length_and_width(ends, gap):
    image, one = np.zeros((100, 100), np.uint32), np.ones(1)
    blue, dashes = np.array([0xFF0000FF], np.uint32), np.array([[5.0 - gap, gap]])
    edge_raster.draw_lines(image, np.array([ends], float), 3 * one, one, blue, dashes)
    length = min(np.hypot(ends[2] - ends[0], ends[3] - ends[1]), 100)
    assert (image >> 24).sum() / 255 == pytest.approx(3 * length * (1 - gap / 5), rel=0.02)
    assert np.array_equal(image & 0xFFFFFF, image >> 24)
