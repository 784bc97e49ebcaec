import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from gui.experiments.learning.pattern_editor import PatternEditor
from gui.widgets.numbers import number, signed_number
from simulator.experiments.learning.snapshot import Stage


def test_stepping_by_phase_shows_clamped_then_free_then_changed(open_scene):
    user = open_scene("visible-only")
    user.press(Qt.Key_Right)
    assert user.tab.view.graph.state.clamped.all()
    assert (user.snapshot.rho_plus[0, 1], user.snapshot.rho_minus) == (pytest.approx(1), None)
    user.press(Qt.Key_Right)
    assert (user.snapshot.moment.stage, user.tab.view.graph.state.clamped.any()) == (
        Stage.MEASURE_FREE,
        False,
    )
    assert not user.snapshot.network.weights.any()
    rho_minus = user.snapshot.rho_minus[0, 1]
    user.press(Qt.Key_Right)
    step = 0.1 * (1 - rho_minus)
    assert user.tab.view.graph.state.changes[0, 1] == pytest.approx(step)
    assert user.snapshot.network.weights[0, 1] == pytest.approx(step)
    shown = [piece.source for line in user.tab.view.rule.lines for piece in line]
    assert {number(rho_minus), signed_number(step)} <= set(shown)


def test_sampling_noise_around_zero_is_drawn_faint(open_scene):
    user = open_scene("parity-visible", spread=0)
    user.press(Qt.Key_Right)
    view = user.tab.view.matrices
    image, box = view.grab().toImage(), view.boxes()[1]
    for (j, i), rho in np.ndenumerate(user.snapshot.rho_minus):
        corner = box.topLeft() + QPointF(i + 0.15, j + 0.15) * box.width() / 3
        assert abs(rho) < 0.2
        assert image.pixelColor(corner.toPoint()).lightness() > 200


def test_stepping_by_neuron_and_pattern(open_scene):
    user = open_scene("parity-hidden", repeats=1)
    user.choose(user.transport.grain, "neuron")
    user.press(Qt.Key_Right)
    assert (user.snapshot.moment.stage, user.snapshot.pattern) == (Stage.CLAMP, 0)
    user.press(Qt.Key_Right)
    assert user.tab.panels.formula.title.text() == "One update: neuron j = h1"
    user.choose(user.transport.grain, "pattern")
    user.press(Qt.Key_Right)
    user.press(Qt.Key_Right)
    assert (user.snapshot.pattern, user.tab.view.graph.state.activity[:3].tolist()) == (
        1,
        [0, 1, 1],
    )


def test_selecting_an_edge_plots_it(open_scene):
    user = open_scene("parity-visible")
    user.enter(user.transport.count, "4")
    user.click(user.transport.run_button)
    user.click(user.tab.view.graph, user.edge(1, 2))
    edge = user.tab.view.edge
    assert (edge.isVisible(), edge.entry) == (True, (1, 2))
    assert edge.curve("sampled ρ⁻").y[-1] == pytest.approx(user.snapshot.rho_minus[1, 2])
    assert edge.curve("exact ρ⁻").y[-1] == pytest.approx(user.snapshot.exact_before.rho_minus[1, 2])
    spot = edge.axes.view_box.mapViewToScene(QPointF(3, edge.curve("exact ρ⁻").y[-1])).toPoint()
    assert "epoch 3" in user.hover(edge.axes.viewport(), spot).text()
    user.click(
        user.tab.view.matrices, user.tab.view.matrices.boxes()[0].topLeft().toPoint() + QPoint(4, 4)
    )
    assert user.tab.panels.formula.title.text() == "Learning the bias of j = v1"


def test_completing_a_cue_and_dreaming_leave_the_weights_alone(open_scene):
    user = open_scene("encoder-4-2-4")
    user.press(Qt.Key_Right)
    network = user.snapshot.network
    user.click(user.tab.view.modes.buttons["complete"], settle=False)
    user.wait_until(lambda: user.snapshot.completions)
    cue = user.tab.view.gallery.arrangement()[0][0]
    pixel = cue.corner + QPointF(1.5, 1.5) * cue.cell
    user.click(user.tab.view.gallery, pixel.toPoint(), settle=False)
    user.wait_until(lambda: user.snapshot.cue[5] == 1 and user.snapshot.completions)
    assert user.snapshot.completions[0][[0, 1, 5]].tolist() == [True, False, True]
    user.press(Qt.Key_D, settle=False)
    user.wait_until(lambda: user.snapshot.mode == "dream" and user.snapshot.completions)
    assert not user.tab.view.graph.state.clamped.any()
    user.click(user.tab.view.modes.buttons["learn"])
    assert (user.snapshot.network is network, user.tab.grain) == (True, "epoch")


def test_typing_and_drawing_patterns(open_scene):
    user = open_scene("your-patterns")
    user.press(Qt.Key_E)
    editor = user.window.findChild(PatternEditor)
    editor.text.selectAll()
    for line in ("1100", "011"):
        user.qtbot.keyClicks(editor.text, line)
        user.qtbot.keyClick(editor.text, Qt.Key_Return)
    assert ("Line 2" in editor.problem.text(), editor.use.isEnabled()) == (True, False)
    user.qtbot.keyClick(editor.text, Qt.Key_Backspace)
    user.qtbot.keyClicks(editor.text, "0")
    user.click(editor.add)
    cell, corners = editor.canvas.tiles()
    start, end = ((corners[2] + QPointF(x, 0.5) * cell).toPoint() for x in (1.5, 3.5))
    user.drag(editor.canvas, start, end)
    user.click(editor.use)
    assert user.snapshot.task.data.on.astype(int).tolist() == [
        [1, 1, 0, 0],
        [0, 1, 1, 0],
        [0, 1, 1, 1],
    ]
    assert len(user.tab.view.graph.points()) == 4 + 2


def test_divergence_pauses_with_a_reason_and_learning_can_go_on(open_scene):
    user = open_scene("parity-visible", rate=1000, decay=5)
    user.press(Qt.Key_Space)
    assert "diverged" in user.notice
    assert np.isfinite(user.snapshot.network.weights).all()
    epoch = user.snapshot.epoch
    user.enter(user.tab.sidebar.form.editors["rate"], "0.1")
    user.press(Qt.Key_Right)
    assert user.snapshot.epoch == epoch + 1


def test_an_unaffordable_estimator_is_refused_with_its_cost(open_scene):
    user = open_scene("shifter")
    choice = user.tab.sidebar.form.editors["estimator"]
    user.choose(choice, "Exact")
    assert "2^43 states" in user.notice
    assert choice.currentText() == "Persistent"
