"""A small RBM in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit
from scipy.special import expit

from gui.widgets.copyable_numbers import sheet_of
from gui.widgets.numbers import number
from simulator.deep.examples import as_examples

XOR = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])
BOTH = Qt.ControlModifier | Qt.ShiftModifier


def drawn_by_hand(user, probabilities):
    """Steps through a layer, and decides each neuron from the draw on screen."""
    states = []
    for probability in probabilities:
        user.press(Qt.Key_Right)
        details = user.tab.view.update_view.details
        assert details.probability == pytest.approx(probability)
        states.append(details.draw < probability)
    return np.array(states, float)


def test_xor_from_given_weights_one_step_by_hand_and_a_sweep(open_scene):
    user = open_scene("small-rbm", epochs=1500)
    view = user.tab.view
    user.click(view.graph, user.edge(0, 3))
    user.enter(view.inspector.value, "0.75")
    user.click(view.graph, user.edge(0, 3))
    weights = np.array([[0.75, -1, 0.5], [-1, 0.5, 1], [0.5, 1, -1]])
    step = np.zeros((3, 3))
    for v0 in XOR:
        user.press(Qt.Key_Right)
        h0 = drawn_by_hand(user, expit(v0 @ weights))
        v1 = drawn_by_hand(user, expit(weights @ h0))
        drawn_by_hand(user, expit(v1 @ weights))
        step += 0.5 * (np.outer(v0, expit(v0 @ weights)) - np.outer(v1, expit(v1 @ weights))) / 4
    user.press(Qt.Key_Right)
    assert user.snapshot.rbm.weights[:3, 3:] == pytest.approx(weights + step)
    assert user.formula.endswith(f" = {number(0.75 + step[0, 0])}")
    assert step[0, 0] != 0

    user.press(Qt.Key_W, BOTH)
    dialog = user.dialog()
    assert dialog.parameter.currentData() == "hidden"
    dialog.values.selectAll()
    user.qtbot.keyClicks(dialog.values, "1, 2, 4, 8")
    dialog.seeds.selectAll()
    user.qtbot.keyClicks(dialog.seeds, "1")
    user.click(dialog.start)
    user.wait_until(dialog.start.isEnabled)
    assert dialog.plotted.currentData() == "kl"
    one, two, four, eight = dialog.chart.curve("mean").y
    assert one > 0.55  # no better than ln 2 by much: one hidden unit is too few
    assert max(four, eight) < min(one, two)
    dialog.reject()


def test_typed_patterns_with_gaps_keep_the_weights_and_fill_the_tables(open_scene):
    user = open_scene("small-rbm", settling=1)
    view = user.tab.view
    table = view.matrix.table
    cell = table.visualRect(view.matrix.layers.index(3, 1)).center()
    user.click(table.viewport(), cell)
    user.qtbot.mouseDClick(table.viewport(), Qt.LeftButton, pos=cell)
    user.enter(table.findChild(QLineEdit), "-0.25")
    user.wait_until(lambda: user.snapshot.rbm.biases[4] == -0.25)
    assert view.matrix.sheet()[-1] == ["bias", 0, -0.25, 0, ""]
    weights = user.snapshot.rbm.weights
    user.press(Qt.Key_E)
    dialog = user.dialog()
    dialog.text.setPlainText("1 1\n0 1")
    assert "3 visible units" in dialog.problem.text()
    assert not dialog.confirm.isEnabled()
    dialog.text.setPlainText("1?0\n011")
    user.confirm()
    assert user.snapshot.setup.rows == ("1?0", "011")
    assert np.array_equal(user.snapshot.rbm.weights, weights)
    for _ in range((1 + 4 + 9) + (1 + 9) + 1):
        user.press(Qt.Key_Right)
    assert user.snapshot.updated
    for table in (view.draws, view.changes):
        table.show_snapshot(user.snapshot)
    draws = view.draws.sheet()[1:]
    assert [line[2] for line in draws[:5]] == ["h1", "h2", "h3", "v2", "h1"]
    assert [state for *_, state in draws] == [int(u < p) for *_, p, u, _ in draws]
    assert len(draws) == 4 + 2 * 9
    name, before, plus, minus, step, after = view.changes.sheet()[1]
    assert (name, before, after) == ("v1–h1", 1, user.snapshot.rbm.weights[0, 3])
    assert step == pytest.approx(0.5 * (plus - minus))


def test_a_stack_learns_on_from_a_file_and_its_sheets_hold_everything(open_scene, tmp_path):
    user = open_scene("digit-filters", hidden="150", epochs=1)
    view = user.tab.view
    user.press(Qt.Key_Right)
    weights = user.snapshot.stack.layers[0].weights
    assert len(view.on_stage["filters"].pictures) < 150
    assert np.array_equal([row[1:] for row in view.on_stage["filters"].sheet()[1:]], weights.T)
    assert len(sheet_of(view.side_views["fantasies"].widget)) == 1 + 100
    small_digits, *_, from_file = view.data.learn_on.actions()[1:]
    small_digits.trigger()
    user.settle()
    assert "196 values each, but the model has 784" in user.notice
    rows = np.eye(784)[:5]
    np.save(tmp_path / "rows.npy", rows)
    from_file.trigger()
    user.name_file(tmp_path / "rows.npy")
    user.confirm()
    assert np.array_equal(user.snapshot.data.train.levels, as_examples(rows).levels)
    assert np.array_equal(user.snapshot.stack.layers[0].weights, weights)
