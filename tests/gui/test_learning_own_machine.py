"""The user's own network in the Learning tab: editing it, its patterns, and its numbers."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from gui.experiments.learning.landscape import LandscapeView
from gui.experiments.learning.pattern_editor import PatternEditor
from gui.experiments.learning.rho_matrices import RhoMatricesView
from gui.widgets.canvas import text_width
from gui.widgets.numbers import number
from simulator.runs.learning_scenes import scene_for_network
from tests.simulator.test_learning_own_network import GAPPED, own_network, stepped_by_hand


def type_lines(user, editor, *lines):
    for line in lines:
        user.qtbot.keyClicks(editor.text, line)
        user.qtbot.keyClick(editor.text, Qt.Key_Return)


def show_panel(user, name):
    user.tab.panels.put_view(user.tab.panels.slots[0], name)
    user.settle()


def test_a_network_without_data_asks_for_patterns_and_keeps_its_layout(open_scene):
    user = open_scene("visible-only")
    places = {name: (k / 4, k % 2) for k, name in enumerate("abcxy")}
    user.tab.load(replace(scene_for_network(own_network(), "Mine"), places=places))
    editor = user.dialog(PatternEditor)
    assert ("a, b, c" in editor.problem.text(), editor.use.isEnabled()) == (True, False)
    type_lines(user, editor, "1100")
    assert ("3 visible units" in editor.problem.text(), editor.use.isEnabled()) == (True, False)
    editor.text.selectAll()
    type_lines(user, editor, "1?1", "1?1", "0?1", "??0", "110")
    assert editor.canvas.shares() == ["2/5", "2/5", "1/5", "1/5", "1/5"]
    user.click(editor.use)
    user.focus()
    for _ in range(3):
        user.press(Qt.Key_Right)
    expected = stepped_by_hand(own_network(), GAPPED)
    assert user.snapshot.network.weights == pytest.approx(expected.weights)
    assert user.tab.view.graph.places == places
    tiles = [tile for tile in user.tab.view.gallery.arrangement()[0] if tile.role == "pattern"]
    assert (tiles[0].share, tiles[0].values.tolist()) == ("2/5", [1, -1, 1])


def test_weights_and_links_are_edited_and_undone_as_in_search(open_scene):
    user = open_scene("visible-only")
    view = user.tab.view
    user.click(view.graph, user.edge(0, 1))
    user.enter(view.inspector.value, "0.5")
    user.click(view.graph, user.edge(2, 3))
    user.press(Qt.Key_Delete)
    assert (user.snapshot.network.weights[0, 1], user.snapshot.mask[2, 3]) == (0.5, False)
    user.undo()
    assert (user.snapshot.network.weights[0, 1], user.snapshot.mask[2, 3]) == (0.5, True)
    user.redo()
    user.drag(view.graph, user.unit(2), user.unit(3), Qt.ShiftModifier)
    assert user.snapshot.mask[2, 3]
    user.undo()
    assert user.snapshot.task.start.weights[0, 1] == 0.5
    assert not user.snapshot.mask[2, 3]


def test_new_patterns_with_a_drawn_gap_can_keep_the_present_weights(open_scene):
    user = open_scene("parity-hidden")
    user.press(Qt.Key_Right)
    learned = user.snapshot.network
    user.press(Qt.Key_E)
    editor = user.dialog(PatternEditor)
    cell, corners = editor.canvas.tiles()
    spot = (corners[1] + QPointF(0.5, 0.5) * cell).toPoint()
    user.qtbot.mouseClick(editor.canvas, Qt.RightButton, pos=spot)
    assert editor.text.toPlainText().split() == ["000", "?11", "101", "110"]
    editor.weights.setCurrentText("the present weights")
    user.click(editor.use)
    assert np.array_equal(user.snapshot.network.weights, learned.weights)
    assert user.snapshot.task.data.most_gaps == 1


def test_the_ledger_follows_the_selected_edge(open_scene):
    user = open_scene("visible-only")
    ledger = user.tab.view.ledger
    assert [line.cells[1] for line in ledger.model.lines[1:5]] == ["3/7", "2/7", "1/7", "1/7"]
    user.click(user.tab.view.graph, user.edge(1, 2))
    user.press(Qt.Key_Right)
    user.press(Qt.Key_Right)
    totals = [line.cells[-1] for line in ledger.model.lines if line.is_total]
    assert totals == [number(-3 / 7), number(user.snapshot.rho_minus[1, 2])]
    assert ledger.sheet()[1] == pytest.approx(["clamped", "++−−", 3 / 7, 3 / 7, 0, 10, -1, -3 / 7])
    assert ledger.isVisible()
    assert user.tab.view.inspector.value.width() > text_width("−0.000123456") + 30


def test_the_energies_are_pulled_then_pushed_then_moved(open_scene):
    user = open_scene("what-learning-does")
    view = user.tab.view.landscape
    known = []
    for _ in range(3):
        user.press(Qt.Key_Right)
        known.append([bool(np.isfinite(part).all()) for part in view.levels[2:]])
    assert known == [[True, False, False], [True, True, False], [True, True, True]]
    assert view.levels.down == pytest.approx(np.array([0, 1, 0, 2, 0, 0, 3, 0]) / 6)
    assert view.levels.after[6] < view.levels.before[6]
    assert view.levels.after[0] > view.levels.before[0]


def test_sheets_hold_what_the_panels_have_no_room_for(open_scene):
    user = open_scene("encoder-4-2-4", repeats=3)
    user.press(Qt.Key_Right)
    sweeps = len(user.snapshot.parameters.run_temperatures())
    links = int(np.triu(user.snapshot.mask).sum())
    user.tab.pin()
    fit = user.tab.view.side_views["fit"].widget
    user.press(Qt.Key_Right)
    likelihood = user.snapshot.assessment.fit.log_likelihood
    assert fit.sheet()[-1][:3] == ["log-likelihood", 2, pytest.approx(likelihood)]
    user.tab.unpin()
    rows = {"landscape": 256, "distribution": 256, "scatter": links, "runs": 24 * (sweeps + 1)}
    for name, count in rows.items():
        show_panel(user, name)
        assert len(user.tab.view.side_views[name].widget.sheet()) == 1 + count


def test_the_drawn_panels_survive_being_squeezed(qtbot):
    experiment = scene_for_network(own_network(), "Mine").experiment()
    experiment.advance(3)
    for view in (RhoMatricesView(), LandscapeView()):
        qtbot.addWidget(view)
        view.show_snapshot(experiment.snapshot())
        for side in range(10, 90, 3):
            view.resize(300, side)
            assert view.grab().height() == side
