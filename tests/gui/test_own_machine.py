"""A machine of the user's own, built in the window and taken from tab to tab."""

import itertools
import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QInputDialog, QLineEdit

from gui.experiments.learning.pattern_editor import PatternEditor
from simulator import Run
from simulator.runs.scenes import bundled_scene

WEIGHTS = {(0, 1): 0.5, (0, 3): -1.0, (1, 4): 0.8, (2, 3): 0.3, (3, 4): -0.6}
STATES = np.array(list(itertools.product((-1, 1), repeat=5)))


def create(user, visible, hidden):
    user.press(Qt.Key_N, Qt.ControlModifier)
    dialog = user.dialog()
    for box, count in ((dialog.visible, visible), (dialog.hidden, hidden)):
        box.selectAll()
        user.qtbot.keyClicks(box, str(count))
    user.confirm()


def set_weight(user, first, second, value):
    near_first = (user.unit(first) * 4 + user.unit(second)) / 5
    user.click(user.tab.view.graph, user.unit(first) if first == second else near_first)
    user.enter(user.tab.view.editor.value, str(value))


def give_name(user, name):
    field = user.dialog(QInputDialog).findChild(QLineEdit)
    user.qtbot.keyClicks(field, name)
    user.qtbot.keyClick(field, Qt.Key_Return)
    user.focus()
    user.settle()


def type_patterns(user, *rows):
    editor = user.dialog(PatternEditor)
    for row in rows:
        user.qtbot.keyClicks(editor.text, row)
        user.qtbot.keyClick(editor.text, Qt.Key_Return)
    user.click(editor.use)
    user.focus()
    user.settle()


def send(user, place):
    menu = user.tab.sidebar.send.menu()
    menu.popup(QPoint())
    chosen = next(item for item in menu.actions() if item.iconText() == place)
    user.click(menu, menu.actionGeometry(chosen).center())
    user.focus()


def weights_of_states(weights, biases):
    return np.exp(0.5 * np.sum(STATES @ weights * STATES, axis=1) + STATES @ biases)


def correlations(shares):
    return STATES.T * (shares / shares.sum()) @ STATES


def test_build_read_z_make_one_exact_step_and_anneal(open_scene):
    user = open_scene("three-units")
    create(user, visible=3, hidden=2)
    weights = np.zeros((5, 5))
    biases = np.array([0, 0.2, 0, 0, 0])
    for (j, i), value in WEIGHTS.items():
        set_weight(user, j, i, value)
        weights[j, i] = weights[i, j] = value
    set_weight(user, 1, 1, 0.2)
    boltzmann = weights_of_states(weights, biases)
    assert user.tab.view.states.total.text() == f"Z = {boltzmann.sum():.6g}  at T = 1"

    user.drag(user.tab.view.graph, user.unit(0), user.unit(0) + QPoint(-40, 30))
    places = dict(user.tab.view.graph.places)
    user.click(user.tab.sidebar.train)
    type_patterns(user, "110", "110", "011")
    assert (user.tab.name, user.tab.view.graph.places) == ("learning", places)
    for _phase in range(3):
        user.press(Qt.Key_Right)
    rho_plus = sum(
        share * correlations(boltzmann * (STATES[:, :3] == pattern).all(axis=1))
        for pattern, share in (((1, 1, -1), 2 / 3), ((-1, 1, 1), 1 / 3))
    )
    learned = user.snapshot.network
    assert user.snapshot.epoch == 1
    assert learned.weights - weights == pytest.approx(0.1 * (rho_plus - correlations(boltzmann)))

    send(user, "Search")
    assert user.tab.name == "search"
    assert user.snapshot.network.names == ("v1", "v2", "v3", "h1", "h2")
    assert user.snapshot.network.weights.tolist() == learned.weights.tolist()
    assert user.tab.view.graph.places == places
    user.tab.set_pace("sweep", math.inf)
    user.press(Qt.Key_A)
    assert user.notice.startswith("Annealing finished")
    lowest = np.sort(-np.log(weights_of_states(learned.weights, learned.biases)))[:4]
    assert np.isclose(user.snapshot.energy, lowest).any()


def test_a_blank_canvas_keeps_the_links_that_are_drawn(open_scene, tmp_path):
    user = open_scene("three-units")
    user.press(Qt.Key_N, Qt.ControlModifier)
    user.click(user.dialog().blank, QPoint(8, 8))
    user.confirm()
    graph = user.tab.view.graph
    user.click(user.tab.sidebar.train)
    assert (user.tab.name, user.notice) == (
        "search",
        "This cannot go to Learning: there are no neurons yet",
    )
    user.press(Qt.Key_D, Qt.ControlModifier)
    assert user.notice == "This cannot take data: there are no neurons yet"
    user.pick_file(Qt.Key_S, tmp_path / "blank.bms")
    assert open_scene(tmp_path / "blank.bms").snapshot.network.size == 0
    user.focus()
    for x, y in ((150, 80), (450, 80), (300, 250)):
        user.qtbot.mouseDClick(graph, Qt.LeftButton, pos=QPoint(x, y))
        user.settle()
    user.drag(graph, user.unit(0), user.unit(2), Qt.ShiftModifier)
    user.click(user.tab.sidebar.train)
    type_patterns(user, "111", "000")
    for _phase in range(3):
        user.press(Qt.Key_Right)
    assert np.argwhere(user.snapshot.network.weights).tolist() == [[0, 2], [2, 0]]


def test_a_click_in_the_table_sets_the_state_and_marks_it(open_scene):
    user = open_scene("three-units")
    user.tab.panels.put_view(user.tab.panels.slots[0], "states")
    user.settle()
    states = user.tab.view.states
    assert states.model.current == 0b010
    states.table.scrollToBottom()
    user.click(states.table.viewport(), states.table.visualRect(states.model.index(6, 1)).center())
    assert (user.snapshot.state.tolist(), states.model.current) == ([1, 1, -1], 6)
    assert states.sheet()[7][:4] == [1, 1, -1, pytest.approx(user.snapshot.energy)]
    user.undo()
    assert user.snapshot.state.tolist() == [-1, 1, -1]


def test_names_of_runs_and_neurons_outlast_saving(open_scene, tmp_path):
    user = open_scene("frustrated")
    user.click(user.tab.view.graph, user.unit(2))
    place = user.unit(2)
    user.press(Qt.Key_F2)
    give_name(user, "<b>rain")
    assert (user.snapshot.network.names[2], user.unit(2)) == ("<b>rain", place)
    user.click(user.tab.view.graph, user.unit(0))
    user.press(Qt.Key_F2)
    give_name(user, "b")
    assert user.notice == "Another neuron is already named 'b'."
    user.press(Qt.Key_F2, Qt.ShiftModifier)
    give_name(user, "Sheet 3 & 4")
    user.pick_file(Qt.Key_S, tmp_path / "homework.bms")
    assert user.listed == ["Sheet 3 & 4"]
    later = open_scene(tmp_path / "homework.bms")
    assert (later.listed, later.snapshot.network.names[2]) == (["Sheet 3 & 4"], "<b>rain")


def test_an_edited_scene_drops_its_captions_until_the_edit_is_undone(open_scene):
    user = open_scene("three-units")
    scene = bundled_scene("three-units")
    sidebar = user.tab.sidebar
    user.choose(sidebar.form.editors["states"], "0/1")
    user.click(user.tab.view.graph, user.unit(0))
    user.press(Qt.Key_F)
    assert sidebar.caption.text() == scene.caption
    set_weight(user, 0, 1, 3)
    assert sidebar.caption.text() == "Your own network, of 3 neurons."
    assert "0.9526" not in sidebar.suggestion.text()
    assert not sidebar.note.isVisible()
    user.undo()
    assert (sidebar.caption.text(), sidebar.note.text()) == (scene.caption, scene.note)


def test_other_patterns_drop_the_captions_in_a_saved_run_too(open_scene, tmp_path):
    user = open_scene("parity-hidden")
    user.press(Qt.Key_E)
    user.dialog(PatternEditor).text.selectAll()
    type_patterns(user, "111", "000")
    user.pick_file(Qt.Key_S, tmp_path / "other.bms")
    for each in (user, open_scene(tmp_path / "other.bms")):
        assert each.tab.sidebar.caption.text().startswith("Your own network, of 3 visible")


def test_new_data_keeps_the_weights_and_the_wrong_width_changes_nothing(open_scene, tmp_path):
    user = open_scene("parity-hidden", rate=0.37)
    user.press(Qt.Key_Right)
    before = user.snapshot
    (tmp_path / "wide.csv").write_text("1,0,1,1\n0,1,1,0\n0,0,1,0\n")
    (tmp_path / "fits.csv").write_text("1,0,0\n0,1,1\n")
    user.pick_file(Qt.Key_D, tmp_path / "wide.csv")
    user.confirm()
    assert "4 columns" in user.notice
    assert user.snapshot is before
    user.pick_file(Qt.Key_D, tmp_path / "fits.csv")
    user.confirm()
    assert user.snapshot.task.data.on.tolist() == [[True, False, False], [False, True, True]]
    assert user.snapshot.network.weights.tolist() == before.network.weights.tolist()
    assert user.snapshot.parameters.rate == 0.37
    user.undo()
    assert len(user.snapshot.task.data.on) == 4


def test_a_graphs_numbers_open_again_with_its_biases(open_scene, tmp_path):
    user = open_scene("frustrated")
    network = user.snapshot.network
    rows = user.tab.view.graph.sheet()
    (tmp_path / "net.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    again = Run(tmp_path / "net.csv").model
    assert (again.names, again.biases.tolist()) == (network.names, network.biases.tolist())
    assert again.weights.tolist() == network.weights.tolist()


def test_a_number_typed_on_a_cell_goes_into_the_matrix(open_scene):
    user = open_scene("three-units")
    create(user, visible=3, hidden=0)
    table = user.tab.view.matrix.table
    for column, text in ((1, "1.5"), (2, "-2")):
        user.click(table.viewport(), table.visualRect(table.model().index(0, column)).center())
        for letter in text:
            user.press(letter)
        user.press(Qt.Key_Return)
        user.settle()  # Qt hands the cell's text over only after the key is dealt with
    assert user.snapshot.network.weights[0].tolist() == [0, 1.5, -2]
    assert user.tab.panels.maximised is None
