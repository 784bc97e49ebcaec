"""Running beside a twin, and pins that say what differs, through the window."""

import csv
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from gui import theme
from gui.widgets.copyable_numbers import sheet_of
from simulator import Exact, Run
from simulator.files.saved.fields import Fields
from simulator.runs.results import pack_results, unpack_results

CTRL, BOTH = Qt.ControlModifier, Qt.ControlModifier | Qt.ShiftModifier


def pick(user, menu, text):
    """Click an item of a menu that is about to be shown."""
    item = next(each for each in menu.actions() if text in each.text().replace("&", ""))
    menu.popup(user.window.mapToGlobal(QPoint(50, 50)))
    user.click(menu, menu.actionGeometry(item).center())


def ask_for_twin(user, **settings):
    compare = next(a for a in user.window.menuBar().actions() if a.text() == "&Compare")
    pick(user, compare.menu(), "Run beside a twin")
    dialog = user.dialog()
    for name, text in settings.items():
        dialog.activateWindow()
        user.wait_until(dialog.isActiveWindow)
        user.enter(dialog.form.editors[name], text)
    return dialog


def run(user, steps):
    user.enter(user.transport.count, str(steps))
    user.tab.set_pace(user.tab.grain, float("inf"))
    user.click(user.transport.run_button)


def headings(user):
    stage = user.tab.panels.stage.view
    return [each.text for each in getattr(stage, "headings", ()) if each.isVisible()]


def test_cold_beside_hot_is_exported_as_one_labelled_vector_figure(open_scene, tmp_path):
    user = open_scene("three-units")
    user.enter(user.tab.sidebar.form.editors["temperature"], "0.5")
    ask_for_twin(user, temperature="3")
    user.confirm()
    assert headings(user) == ["T = 0.5", "T = 3"]
    user.choose(user.transport.grain, "sweep")
    run(user, 20_000)
    panel = user.tab.panels.slots[1]

    pick(user, panel.export.menu(), "Save the picture")
    choice = user.dialog().form.editors["format"]
    user.qtbot.keyClicks(choice, "S")
    user.confirm()
    user.name_file(tmp_path / "both.svg")
    figure = ET.parse(tmp_path / "both.svg").getroot()
    texts = {each.text.strip() for each in figure.findall(".//{*}text")}
    assert {"T = 0.5", "T = 3", "exact", "filled: sampled", "probability", "state"} <= texts
    assert not figure.findall(".//{*}image")
    for colour in ("accent", "negative"):  # a bar for each state, and the key
        groups = figure.findall(f".//{{*}}g[@fill='{theme.colour(colour).name()}']")
        assert sum(len(group.findall("{*}rect")) for group in groups) == 8 + 1

    pick(user, panel.export.menu(), "Save the numbers")
    user.name_file(tmp_path / "both.csv")
    rows = list(csv.DictReader((tmp_path / "both.csv").read_text("utf-8-sig").splitlines()))
    for temperature in (0.5, 3):
        exact = Exact(user.snapshot.network, temperature).probabilities
        for name, tolerance in (("exact", 1e-9), ("sampled", 0.04)):
            column = [float(row[f"{name} (T = {temperature})"]) for row in rows]
            assert column == pytest.approx(exact, abs=tolerance)


def test_a_refused_setting_says_why_and_changes_nothing(open_scene):
    user = open_scene("three-units")
    user.press(Qt.Key_Right)
    dialog = ask_for_twin(user, temperature="-1")
    assert "temperature: must be greater" in dialog.fault.text()
    user.click(dialog.confirm)
    assert "must differ" in dialog.fault.text()
    assert (dialog.isVisible(), user.snapshot.tick, headings(user)) == (True, 1, [])


def test_keys_and_clicks_on_either_stage_act_on_both(open_scene):
    user = open_scene("hot-and-cold")
    graph = user.tab.twin.view.graph
    user.click(graph, QPoint(*graph.points()[1].round().astype(int).tolist()))
    user.wait_until(lambda: user.tab.view.graph.selection == ("2", "2"))
    user.press(Qt.Key_C)
    for key in (Qt.Key_Right, Qt.Key_Right, Qt.Key_Left):
        user.press(key)
    for each in (user.snapshot, user.tab.shown.twin):
        assert (each.clamped.tolist(), each.clock) == ([False, True, False], "sweep 1")
    user.drag(user.tab.view.graph, user.unit(0), user.unit(0) + QPoint(30, 40))
    user.wait_until(lambda: graph.places == user.tab.view.graph.places)
    assert graph.places["1"] != (0.5, 0)


def test_a_twin_survives_undo_autosave_and_reopening(open_scene, tmp_path, any_training_counts):
    user = open_scene("parity-hidden", home=tmp_path / "home")
    run(user, 4)
    ask_for_twin(user, hidden="0")
    user.confirm()
    assert (user.snapshot.epoch, len(user.listed)) == (0, 1)  # the trained run is kept
    user.undo()
    assert (user.snapshot.epoch, headings(user)) == (4, [])
    user.redo()
    run(user, 6)
    user.press(Qt.Key_B, BOTH)
    assert (user.snapshot.epoch, headings(user)) == (6, [])
    assert user.tab.view.stage.isVisible()
    user.undo()
    assert any(scene.recording.now.twin for scene in user.autosave())
    user.pick_file(Qt.Key_S, tmp_path / "pair.bms")

    later = open_scene(tmp_path / "pair.bms")
    assert headings(later) == ["Hidden units = 3", "Hidden units = 0"]
    alone = Run("parity-hidden", hidden=0)
    alone.step(6)
    assert np.array_equal(later.tab.shown.twin.network.weights, alone.model.weights)
    rows = later.tab.view.side_views["fit"].widget.sheet()
    last = [row for row in rows if row[0] == "twin: KL"][-1]
    assert last == ["twin: KL", 6, pytest.approx(alone.metrics["kl"]), "Hidden units = 0"]


def test_pinned_histograms_and_curves_say_what_differs_and_are_saved(open_scene, tmp_path):
    user = open_scene("three-units")
    run(user, 300)
    before = [row[1] for row in user.tab.view.frequencies.sheet()[1:]]
    user.press(Qt.Key_P, CTRL)
    user.enter(user.transport.seed, "2")
    user.pick_file(Qt.Key_S, tmp_path / "pinned.bms")
    for each in (user, open_scene(tmp_path / "pinned.bms")):
        header, *rows = sheet_of(each.tab.panels.slots[1])
        assert header[1::2] == ["sampled (seed 2)", "sampled (pinned: seed 1)"]
        assert [row[3] for row in rows] == before
        trace = each.tab.view.trace
        assert [key.label for key in trace.run_legend.keys] == ["seed 2", "pinned: seed 1"]
        assert {row[3] for row in trace.sheet()[1:]} == {"seed 2", "pinned: seed 1"}
    each.press(Qt.Key_Insert)
    assert len(each.tab.view.frequencies.sheet()[0]) == 3  # the pinned states are other ones
    each.press(Qt.Key_P, BOTH)
    assert not trace.run_legend.keys


def test_a_pin_that_does_not_know_its_run_is_still_shown(open_scene):
    user = open_scene("three-units")
    run(user, 30)
    user.press(Qt.Key_P, CTRL)
    scene = user.tab.capture().result().scene
    packed = pack_results(scene.results)
    del packed["pinned_bars"], packed["pinned"][0]["run"]
    packed["pinned"][0] |= {"x_range": [0, 10], "y_range": [-2, 2]}
    user.window.load(replace(scene, results=unpack_results(Fields(packed))))
    user.settle()
    assert [key.label for key in user.tab.view.trace.run_legend.keys] == ["this run", "pinned"]


def test_a_stack_and_its_twin_show_the_same_hidden_unit(open_scene):
    user = open_scene("true-likelihood")
    ask_for_twin(user, rate="0.2")
    user.confirm()
    user.press(Qt.Key_U)
    assert user.tab.twin.view.selection.unit == user.tab.view.selection.unit == 1
