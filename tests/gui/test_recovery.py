"""Closing, autosaving, and recovering what a window has left behind."""

import shutil
import signal
import subprocess
import sys
import threading
from unittest import mock

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from gui.documents import autosave
from simulator.errors import InputError
from simulator.runs.saving import read_saved, write_saved
from tests.support import ROOT, SAMPLES

CTRL = Qt.ControlModifier


def autosaves(home):
    return sorted(home.glob("recovery/*/*.bms"))


def units_left_in(home):
    return [read_saved(path).recording.now.snapshot().network.size for path in autosaves(home)]


def questions(user):
    return [box.text() for box in user.window.findChildren(QMessageBox) if box.isVisible()]


@pytest.fixture
def edited(open_scene, tmp_path):
    user = open_scene("three-units", home=tmp_path)
    user.press(Qt.Key_Insert)
    return user


def test_the_close_button_asks_and_only_an_answer_deletes_the_autosave(edited, tmp_path):
    for _ in range(2):
        edited.window.windowHandle().close()
    edited.settle()
    assert (len(questions(edited)), units_left_in(tmp_path)) == (1, [4])
    edited.answer("Cancel")
    edited.window.windowHandle().close()
    edited.answer("Discard")
    assert edited.window.isHidden()
    assert not list(tmp_path.glob("recovery/*"))


def test_a_discard_is_void_if_the_closing_is_cancelled(edited, tmp_path):
    edited.press(Qt.Key_PageDown)
    edited.press(Qt.Key_Insert)
    edited.press(Qt.Key_Q, CTRL)
    edited.answer("Discard")
    edited.answer("Cancel")
    edited.window.close()
    assert len(autosaves(tmp_path)) == 2


def test_quitting_right_behind_a_save_asks_nothing(edited, tmp_path):
    edited.pick_file(Qt.Key_S, tmp_path / "mine.bms")
    edited.press(Qt.Key_Insert)
    edited.press(Qt.Key_S, CTRL, settle=False)
    edited.press(Qt.Key_Q, CTRL, settle=False)
    edited.wait_until(lambda: edited.window.isHidden() or questions(edited))
    assert (questions(edited), autosaves(tmp_path)) == ([], [])


@pytest.mark.parametrize("may_ask", [True, False])
def test_logging_out_autosaves_at_once_and_asks_if_it_may(edited, tmp_path, may_ask):
    manager = mock.Mock(allowsInteraction=lambda: may_ask)
    edited.window.commit_data(manager)
    assert units_left_in(tmp_path) == [4]
    assert (manager.cancel.called, bool(questions(edited))) == (may_ask, may_ask)


def test_closing_during_an_autosave_makes_another(edited, tmp_path, monkeypatch):
    started, gate = threading.Event(), threading.Event()

    def write_slowly(scene, path):
        started.set()
        gate.wait()
        write_saved(scene, path)

    monkeypatch.setattr(autosave, "write_saved", write_slowly)
    edited.window.autosaver.autosave()
    edited.wait_until(started.is_set)
    edited.press(Qt.Key_Insert, settle=False)
    (opener := threading.Timer(0.1, gate.set)).start()
    edited.window.close()
    opener.join()
    assert units_left_in(tmp_path) == [5]


EDIT_AND_END = """
import os, signal, sys
from pathlib import Path
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from gui import app
from gui.runtime import compiler
from gui.preferences import Preferences
import main

home = sys.argv[1]
Preferences.of_user = lambda: Preferences(Path(home))
compiler._STEPS.clear()
signal.signal(signal.SIGHUP, signal.SIG_DFL)

def act():
    window = next(w for w in QApplication.topLevelWidgets() if isinstance(w, app.MainWindow))
    while not (window.tab.snapshot and window.tab.snapshot.network.size == 4):
        if window.tab.snapshot and window.settled:
            window.tab.view.editor.add.trigger()
        QTest.qWait(10)
    QApplication.sendEvent(QApplication.instance(), QEvent(QEvent.Quit))
    print(window.isVisible(), QApplication.activeModalWidget().text())
    QApplication.activeModalWidget().escapeButton().click()
    while not window.settled:
        QTest.qWait(10)
    window.tab.view.editor.add.trigger()
    os.kill(os.getpid(), signal.SIGHUP)

app.qt_application()
QTimer.singleShot(0, act)
sys.argv[1:] = ["--scene", "three-units"]
sys.exit(main.main())
"""


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows has no SIGHUP")
def test_a_quit_from_the_system_asks_and_a_hang_up_leaves_the_work(tmp_path):
    command = [sys.executable, "-c", EDIT_AND_END, str(tmp_path)]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=180)
    assert run.returncode == 0, run.stderr
    assert run.stdout == "True “Three units, by hand” has changes that are not saved.\n"
    assert units_left_in(tmp_path) == [5]


def test_work_is_offered_once_its_window_is_gone(edited, open_scene, tmp_path):
    edited.autosave()
    user = open_scene("em", home=tmp_path)
    user.window.recovery.offer()
    assert questions(user) == []
    edited.window.close()
    (old,) = autosaves(tmp_path)
    user.window.recovery.offer()
    user.answer("Later")
    user.window.recovery.offer()
    user.answer("Recover")
    assert user.tab.panels.stage.caption == "Three units, by hand (recovered)"
    assert (old.exists(), units_left_in(tmp_path)) == (False, [4])
    user.press(Qt.Key_Q, CTRL)
    user.answer("Discard")
    assert not list(tmp_path.glob("recovery/*"))


def test_recovered_work_keeps_its_old_copy_until_it_has_a_new_one(
    edited, open_scene, tmp_path, monkeypatch
):
    edited.window.close()
    old = autosaves(tmp_path)
    monkeypatch.setattr(autosave, "write_saved", mock.Mock(side_effect=InputError("Disk full.")))
    user = open_scene("em", home=tmp_path)
    user.window.recovery.offer()
    user.answer("Recover")
    assert user.notice == "Autosave is failing, so save by hand. Disk full."
    user.window.close()
    assert autosaves(tmp_path) == old


def test_the_releases_autosaves_open_and_a_damaged_one_is_kept(open_scene, tmp_path):
    folder = tmp_path / "recovery" / "0123456789ab"
    folder.mkdir(parents=True)
    (folder / "lock").write_text("999999999\npython\n\n")
    sample = SAMPLES / "saved-format-1" / "eight-queens.bms"
    shutil.copy(sample, folder / "0123456789abcdef.bms")
    damaged = sample.read_bytes()[:500]
    (folder / "fedcba9876543210.bms").write_bytes(damaged)
    user = open_scene("em", home=tmp_path)
    user.window.recovery.offer()
    user.answer("Recover")
    (kept,) = (tmp_path / "unreadable").iterdir()
    assert str(kept) in questions(user)[0]
    user.answer("OK")
    assert user.snapshot.tick == read_saved(sample).recording.now.tick
    user.press(Qt.Key_Q, CTRL)
    user.answer("Discard")
    user = open_scene("em", home=tmp_path)
    user.window.recovery.offer()
    assert (questions(user), kept.read_bytes()) == ([], damaged)
