import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from scipy.stats import binom

from gui.documents.preview import Preview
from gui.widgets.copyable_numbers import sheet_of
from simulator import InputError
from simulator.experiments.memory.recall import UsePatterns


def open_menu(user):
    menu = user.tab.view.patterns.menu()
    menu.popup(user.window.pos())
    return menu, {item.text(): item for item in menu.actions()}


def click_in_menu(user, text):
    menu, items = open_menu(user)
    user.click(menu, menu.actionGeometry(items[text]).center())


def update_text(user):
    view = user.tab.view.update_view
    view.grab()
    return "\n".join("".join(piece.source for piece in line) for line in view.lines)


def side_sheet(user, name):
    side = user.tab.view.side_views[name]
    side.show(user.snapshot)
    return side.widget.sheet()


def test_the_one_step_error_of_120_neurons_agrees_with_theory(open_scene):
    user = open_scene("hebb")
    user.choose(user.tab.sidebar.choice, "The one-step error")
    editors = user.tab.sidebar.form.editors
    user.enter(editors["neurons"], "120")
    user.enter(editors["patterns"], "12, 24, 48, 70, 100, 120")
    user.choose(editors["ties"], "+1 (on)")
    user.enter(editors["rounds"], "150")
    user.tab.set_pace("round", float("inf"))
    user.press(Qt.Key_Space)
    assert "within two standard errors" in user.notice
    _, *rows = sheet_of(user.tab.view.table)
    assert [row[:3] for row in rows] == [[p, p / 120, 150] for p in (12, 24, 48, 70, 100, 120)]
    deviations = []
    for count, _, _, *columns in rows:
        terms = 119 * (count - 1)
        crosstalk = 2 * np.arange(terms + 1) - terms
        chances = binom.pmf(np.arange(terms + 1), terms, 0.5)
        for signal, (error, spread, exact, _) in ((119, columns[:4]), (119 + count, columns[4:])):
            theory = chances @ np.heaviside(-signal - crosstalk, 0.5)
            assert exact == pytest.approx(theory)
            deviations.append((error - theory) / spread)
    assert np.abs(deviations).max() < 3.5
    assert np.std(deviations) > 0.3  # or the error bars would be too long to mean anything
    assert user.tab.view.chart.curve("with self-weights").y.tolist() == [row[7] for row in rows]
    assert "Signal N − 1 + P = 239" in user.formula


def test_cues_come_from_a_file_in_turn_and_a_wrong_width_changes_nothing(open_scene, tmp_path):
    user = open_scene("hopfield")
    memories = user.snapshot.memories.on
    rows = [[*map(str, on[:80] * 1), *"?" * 20] for on in memories[[1, 3]]]
    (tmp_path / "cues.csv").write_text("\n".join(map(",".join, rows)))
    (tmp_path / "short.csv").write_text("1,0,?\n")
    before = user.snapshot.cue
    click_in_menu(user, "Open c&ues…")
    user.name_file(tmp_path / "short.csv")
    assert "short.csv: line 1 has 3 values, but the model has 100" in user.notice
    assert np.array_equal(user.snapshot.cue, before)
    click_in_menu(user, "Open c&ues…")
    user.name_file(tmp_path / "cues.csv")
    user.tab.set_pace("neuron", 5000)
    for number, name in ((1, "cross"), (2, "note"), (1, "cross")):
        assert user.tab.view.canvas.large[0].title == f"Cue {number} of 2"
        user.press(Qt.Key_Space)
        assert (user.notice, user.snapshot.recovered) == (f"At rest in the memory “{name}”.", True)
        user.press(Qt.Key_P)


def test_a_picture_is_previewed_before_it_becomes_the_cue(open_scene, tmp_path):
    user = open_scene("hopfield")
    picture = np.eye(10, dtype=np.uint8)
    Image.fromarray(picture * 255).save(tmp_path / "line.png")
    click_in_menu(user, "Open c&ues…")
    user.name_file(tmp_path / "line.png")
    assert user.dialog(Preview).summary.text() == "1 row of 100 bits; 0 unknown."
    user.confirm()
    assert np.array_equal(user.snapshot.cue, picture.ravel())


def test_data_goes_to_its_asker_and_a_refusal_is_shown(open_scene, tmp_path):
    def refuse(patterns):
        raise InputError(f"{patterns.width} bits will not do.")

    user = open_scene("hebb")
    (tmp_path / "rows.csv").write_text("1,0,1\n0,1,1\n")
    user.window.opener.ask_for_data("learning", refuse)
    user.name_file(tmp_path / "rows.csv")
    user.confirm()
    assert (user.notice, user.tab.name) == ("3 bits will not do.", "memory")


def test_an_unticked_drawing_stays_in_the_list_across_save(open_scene, tmp_path):
    user = open_scene("hopfield")
    drawing = user.snapshot.cue
    user.press(Qt.Key_S)
    click_in_menu(user, "mine 1")
    assert "mine 1" not in user.snapshot.memories.names
    user.focus()
    user.pick_file(Qt.Key_S, tmp_path / "net.bms")
    user = open_scene(tmp_path / "net.bms")
    user.press(Qt.Key_S)
    click_in_menu(user, "mine 1")
    assert user.snapshot.memories.names[-2:] == ("mine 2", "mine 1")
    assert np.array_equal(user.snapshot.memories.on[-1], drawing)


def test_the_formula_and_the_matrix_show_self_weights_and_ties(open_scene):
    user = open_scene("hopfield", noise=0, self_weights="keep", ties="minus")
    user.tab.view.host.send(UsePatterns(("1100",)))
    user.tab.view.host.reveal_panel("weights")
    user.settle()
    canvas = user.tab.view.canvas
    for pixel in (1, 2):  # the cue becomes 1010, which has no overlap with the memory
        box = canvas.picture_boxes()[0]
        rows, columns = user.snapshot.memories.shape
        row, column = divmod(pixel, columns)
        box.translate(box.width() * (column + 0.5) / columns, box.height() * (row + 0.5) / rows)
        user.click(canvas, box.topLeft().toPoint())
    user.press(Qt.Key_Right)
    text = update_text(user)
    assert "(0.25)(+1) + (0.25)(−1) + (−0.25)(+1) + (−0.25)(−1) + 0 = 0" in text.replace("\n", "")
    assert "sign(0) = −1" in text
    assert "flips from +1 to −1" in text
    assert text.endswith("−(0)(−2) − 0.25(−2)²/2 = −0.5")
    assert user.snapshot.energy == -0.5
    matrix = user.tab.view.side_views["weights"].widget
    assert matrix.cell_texts()[0][:4] == ["0.25", "0.25", "−0.25", "−0.25"]
    assert matrix.named_units() == [0, 1, 2, 3]
    assert matrix.sheet()[1] == ["1", 0.25, 0.25, -0.25, -0.25]


def test_sheets_hold_what_did_not_fit(open_scene):
    user = open_scene("sparse-patterns")
    names = set(user.snapshot.memories.names)
    assert len(user.tab.view.canvas.small) < len(names)
    assert {row[0] for row in user.tab.view.canvas.sheet()[2:]} == names
    assert {row[0] for row in side_sheet(user, "overlaps")[1:]} == names
    user.choose(user.tab.sidebar.choice, user.tab.sidebar.scenes[0].title)
    assert len(side_sheet(user, "filters")) == 1 + user.snapshot.rbm.hidden
    assert len(side_sheet(user, "completions")) == 1 + user.snapshot.repair.chains
