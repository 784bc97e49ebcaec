import platform
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QObject, QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.graph.view import GraphView
from gui.plots import printing
from gui.plots.curve import Curve
from gui.plots.plot import Plot
from gui.runtime.frame_scheduler import RedrawScheduler
from gui.runtime.memory_and_gil import return_freed_memory
from gui.runtime.poll_timer import PollTimer
from gui.widgets.colour_maps import blank_image, draw_pattern
from gui.window.errors import LOG_NAME, faults_reported
from simulator.errors import InputError
from simulator.experiments.search.edits import AddUnit
from simulator.experiments.search.experiment import SearchExperiment
from simulator.lessons.schema import Lesson
from simulator.runs.scenes import bundled_scene
from tests.benchmarks.soak import megabytes_in_use
from tests.monkey import SMALL_LAPTOP, Monkey
from tests.monkey_lecturer import LecturingMonkey
from tests.support import ROOT
from tests.work_oracle import TRAINED_SECONDS, WorkOracle


def test_a_monkey_breaks_nothing(qapp, tmp_path):
    monkey = LecturingMonkey(seed=0, home=tmp_path, size=SMALL_LAPTOP, hasty=True)
    monkey.run(200)
    assert monkey.faults == []
    assert len(monkey.made) >= 10


def test_the_monkey_notices_a_fault(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr("gui.window.main_window.MainWindow._show_header", lambda _: 1 / 0)
    monkey = Monkey(seed=0, home=tmp_path, pause=0.02)
    monkey.run(5)
    assert "ZeroDivisionError" in monkey.faults[0]


@pytest.mark.parametrize("forgetful", [False, True])
def test_the_oracle_notices_lost_work(open_scene, tmp_path, monkeypatch, forgetful):
    if forgetful:
        monkeypatch.setattr("gui.documents.scene_list_entries.Listing.keep", lambda *_: None)
    oracle = WorkOracle()
    with oracle.watching():
        user = open_scene("three-units", home=tmp_path)
        user.press(Qt.Key_Insert)
        user.press(Qt.Key_PageDown)
        user.press(Qt.Key_2, Qt.ControlModifier)
        user.tab.set_pace("epoch", float("inf"))
        while sum(piece.amount for piece in oracle.pieces if not piece.is_edit) < TRAINED_SECONDS:
            user.click(user.transport.run_button)
        title = user.tab.shown.scene.title
        user.press(Qt.Key_R)
        user.autosave()
        lost = oracle.lost(tmp_path, [])
    assert lost == (
        ["AddUnit in Three units, by hand", f"training in {title}"] if forgetful else []
    )


def test_an_edit_that_a_restart_took_into_the_set_up_is_not_called_lost(open_scene, tmp_path):
    oracle = WorkOracle()
    with oracle.watching():
        user = open_scene("three-units", home=tmp_path)
        for _ in range(3):
            user.press(Qt.Key_Right)
        user.tab.runner.apply(AddUnit("new"))
        user.press(Qt.Key_R)
        user.press(Qt.Key_Right)
        user.tab.runner.apply(AddUnit("newer"))
        user.press(Qt.Key_Right)
        user.autosave()
        assert {"new", "newer"} <= set(user.snapshot.network.names)
        assert oracle.lost(tmp_path, []) == []


@pytest.mark.parametrize("forgetful", [False, True])
def test_a_restart_from_before_an_edit_keeps_it(open_scene, tmp_path, monkeypatch, forgetful):
    if forgetful:
        monkeypatch.setattr("gui.documents.scene_list_entries.Listing.keep", lambda *_: None)
    oracle = WorkOracle()
    with oracle.watching():
        user = open_scene("three-units", home=tmp_path)
        for _ in range(3):
            user.press(Qt.Key_Right)
        user.tab.runner.apply(AddUnit("new"))
        user.press(Qt.Key_Right)
        for _ in range(3):
            user.press(Qt.Key_Left)
        user.press(Qt.Key_R)
        user.autosave()
        assert "new" not in user.snapshot.network.names
        lost = oracle.lost(tmp_path, [])
    assert lost == (["AddUnit in Three units, by hand"] if forgetful else [])


def test_the_monkey_reports_lost_work(qapp, tmp_path, monkeypatch):
    def edit(_monkey, top):
        top.load(bundled_scene("three-units"))
        top.tab.runner.apply(AddUnit("new"))

    monkeypatch.setattr("gui.documents.autosave.Autosaver._write_one", lambda *_: None)
    monkeypatch.setattr("tests.monkey.Monkey.moves", {"scene": 1})
    monkeypatch.setattr(Monkey, "_scene", edit)
    monkey = Monkey(seed=0, home=tmp_path)
    monkey.run(1)
    assert monkey.faults[0].startswith("lost AddUnit in Three units")


@pytest.mark.parametrize("forgetful", [False, True])
def test_the_monkey_notices_a_lost_draft(qapp, tmp_path, monkeypatch, forgetful):
    def write(monkey, window):
        window.author.edit_anew(Lesson(title="Old"), is_saved=True)
        window.author.history.commit(Lesson(title="New"))

    if forgetful:
        monkeypatch.setattr(
            "gui.teaching.editor.draft_keeper.DraftKeeper._keep_soon", lambda _: None
        )
    monkeypatch.setattr(Monkey, "moves", {"scene": 1})
    monkeypatch.setattr(Monkey, "_scene", write)
    monkey = Monkey(seed=0, home=tmp_path)
    monkey.run(1)
    assert [fault.partition(", in ")[0] for fault in monkey.faults] == [
        "lost the draft ('New', ())"
    ] * forgetful


def test_the_monkey_notices_a_painter_with_nothing_to_paint_on(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "gui.window.main_window.MainWindow._show_header", lambda _: QPainter(QImage())
    )
    monkey = Monkey(seed=0, home=tmp_path, pause=0.02)
    monkey.run(5)
    assert monkey.faults[0].startswith("QPainter::begin")


@pytest.mark.parametrize("cell", [-3.0, -0.3, 0.0, 0.01])
def test_a_pattern_with_no_room_is_drawn_without_complaint(qapp, qtlog, cell):
    canvas = blank_image(QSize(9, 9), 1)
    with QPainter(canvas) as painter:
        draw_pattern(painter, QPointF(), cell, np.ones(8), 4)
    assert qtlog.records == []


@pytest.mark.parametrize("size", [(300, 0), (0, 0)])
@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_a_panel_with_no_room_is_exported_without_complaint(qtbot, qtlog, size, suffix):
    qtbot.addWidget(owner := QWidget())
    (panel := QWidget(owner)).resize(*size)
    assert printing.picture_of(panel, suffix, 2 * panel.width())
    assert qtlog.records == []


CLICK_ON_A_FAULT = """
import sys
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from gui.app import qt_application
from gui.graph.view import GraphView

GraphView.item_at = lambda *_: 1 / 0
sys.excepthook = lambda kind, *_: print(kind.__name__)
application, view = qt_application(), GraphView()
view.show()
QTimer.singleShot(0, lambda: QTest.mousePress(view, Qt.RightButton))
QTimer.singleShot(0, application.quit)
application.exec()
"""


def test_an_error_in_an_event_handler_is_reported_and_does_not_crash():
    command = [sys.executable, "-c", CLICK_ON_A_FAULT]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (run.returncode, run.stdout) == (0, "ZeroDivisionError\n")


def test_an_error_halfway_through_a_step_is_logged_and_loses_nothing(
    open_scene, monkeypatch, tmp_path
):
    user, advance = open_scene("necker-cube", home=tmp_path), SearchExperiment.advance
    user.tab.set_pace("neuron", 1)
    user.tab.runner.step(41)
    user.settle()
    expected = user.snapshot
    user.press(Qt.Key_Left)

    def fail_late(experiment, ticks):
        advance(experiment, ticks)
        if experiment.tick > 40:
            advance(experiment, 100)
            raise ZeroDivisionError

    with faults_reported(user.window), monkeypatch.context() as patch:
        patch.setattr(SearchExperiment, "advance", fail_late)
        user.press(Qt.Key_Space)
    assert "ZeroDivisionError" in user.notice
    assert "fail_late" in (tmp_path / LOG_NAME).read_text()
    assert (user.snapshot.tick, user.tab.shown.playing) == (40, False)
    user.press(Qt.Key_Right)
    assert np.array_equal(user.snapshot.state, expected.state)


def test_an_error_in_drawing_pauses_is_logged_once_and_keeps_the_work(
    open_scene, monkeypatch, tmp_path
):
    user = open_scene("three-units", home=tmp_path)
    user.enter(user.tab.sidebar.form.editors["temperature"], "2.5")
    with faults_reported(user.window), monkeypatch.context() as patch:
        patch.setattr(GraphView, "set_state", lambda *_: 1 / 0)
        user.press(Qt.Key_Space)
        QTimer.singleShot(0, user.tab.redraw)
        user.settle()
    assert "ZeroDivisionError" in user.notice
    assert (tmp_path / LOG_NAME).read_text().count("Unexpected error") == 1
    user.settle()
    assert list(tmp_path.glob("recovery/*/*.bms"))


@pytest.mark.parametrize(("cost", "least", "most"), [(0.001, 55, 60), (0.05, 5, 15)])
def test_side_panels_are_drawn_as_often_as_there_is_time_for(monkeypatch, cost, least, most):
    clock, worked = [0.0], [0.0]
    monkeypatch.setattr("gui.runtime.frame_scheduler.time.perf_counter", lambda: clock[0])
    monkeypatch.setattr("gui.runtime.frame_scheduler.time.thread_time", lambda: worked[0])
    turns, drawn = RedrawScheduler(), []
    while clock[0] < 10:
        drawn += (parts := turns.take_turns("abc", 200))
        worked[0] += cost * len(parts)
        clock[0] += max(1 / 60, cost * len(parts))
    monkeypatch.undo()
    assert all(least <= drawn.count(part) / 10 + 0.1 <= most + 0.2 for part in "abc")


def test_a_pause_brings_every_panel_up_to_date_and_a_resting_window_wakes(open_scene):
    user = open_scene("three-units")
    user.wait_until(lambda: user.window.poll_timer.resting)
    user.tab.set_pace("sweep", float("inf"))
    user.press(Qt.Key_Space, settle=False)
    user.wait_until(lambda: user.tab.scheduler.deferred)
    assert not user.window.poll_timer.resting
    user.press(Qt.Key_Space)
    assert user.tab.view.update_view.details is user.snapshot.details
    assert user.tab.view.trace.curve("E").x[-1] == user.snapshot.trace[-1, 0]
    assert user.transport.clock.text() == user.snapshot.clock


@pytest.mark.parametrize(("missed", "polls"), [(False, 1), (True, 2)])
def test_a_missed_frame_gets_one_second_look(qtbot, missed, polls):
    made, owner = [], QObject()
    poll_timer = PollTimer(owner, lambda: made.append(1), lambda: False, lambda: missed)
    poll_timer.stop()
    poll_timer._beat()
    qtbot.waitUntil(lambda: len(made) >= polls)
    qtbot.wait(40)
    assert len(made) == polls


def test_a_pace_set_while_another_scene_is_on_its_way_stays_with_the_old_one(open_scene):
    user = open_scene("ising")
    user.tab.load(scene := bundled_scene("two-variables"))
    user.tab.set_pace("sweep", 0.5)
    user.settle()
    user.press(Qt.Key_Right)
    assert (user.notice, user.tab.grain) == ("", scene.grain)
    assert user.snapshot.tick > 0


def test_a_step_that_is_refused_is_not_tried_over_and_over(open_scene, monkeypatch):
    def refuse(*_):
        refusals.append(1)
        raise InputError("No step can be made.") if len(refusals) < 50 else RuntimeError()

    user, refusals = open_scene("three-units"), []
    monkeypatch.setattr(SearchExperiment, "advance", refuse)
    user.tab.set_pace("sweep", float("inf"))
    user.press(Qt.Key_Space)
    assert (len(refusals), user.tab.shown.playing) == (1, False)
    assert user.notice == "No step can be made."


def test_a_curve_that_moves_within_its_axes_is_painted_anew(qtbot):
    qtbot.addWidget(plot := Plot("x", "y"))
    plot.show()
    for height in (0.2, 0.8):
        plot.show_curves([Curve("", "heat", [0, 1], [height, height], size=6)], (0, 1), (0, 1))
        picture = plot.axes.grab().toImage()
        spot = plot.axes.view_box.mapViewToScene(QPointF(0.5, height)).toPoint()
        assert picture.pixelColor(spot) == theme.colour("heat")


def test_every_stack_scene_can_be_stepped_pass_by_pass(open_scene):
    user = open_scene("digit-filters")
    for scene in list(user.tab.sidebar.scenes):
        user.window.load(scene)
        user.settle()
        user.tab.set_pace(user.tab.grains[0], 1)
        for _ in range(2):
            user.press(Qt.Key_Right)
        assert (user.snapshot.tick, user.notice) == (2, "")


def test_choosing_a_panel_before_the_first_scene_arrives_does_nothing(open_scene):
    for tab in open_scene("ising").window.tabs.values():
        if not tab.shown:
            tab.panels.slots[0].choice.activated.emit(0)
            assert tab.panels.slots[0].view is None


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators need no asking")
def test_holes_in_the_heap_go_back_to_the_system():
    blocks = [b"x" * (60_000 + k) for k in range(2000)]
    blocks = blocks[::-100]  # the survivors keep the heap from shrinking by itself
    before = megabytes_in_use()
    return_freed_memory()
    assert before - megabytes_in_use() > 80
