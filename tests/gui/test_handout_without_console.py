"""The Handout menu in a windowed program, whose Python on Windows is pythonw."""

import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

from simulator.lessons.lesson_files import read_lesson
from tests.support import SAMPLES


@pytest.fixture
def windowed(monkeypatch):
    if sys.platform == "win32":
        monkeypatch.setattr(sys, "executable", str(Path(sys.executable).with_name("pythonw.exe")))
    for stream in ("stdin", "stdout", "stderr"):
        monkeypatch.setattr(sys, stream, None)


def notice_after_printing(user, target):
    user.window.lesson_player.begin(read_lesson(SAMPLES / "lesson-with-slides-format-2.toml"))
    user.press(Qt.Key_H, Qt.ControlModifier | Qt.ShiftModifier)
    dialog = user.dialog()
    dialog._write_lesson(target)  # the file dialog would not let a bad name through
    user.wait_until(lambda: target.name in user.notice)
    return user.notice


@pytest.mark.usefixtures("windowed")
def test_the_commands_complaint_reaches_the_window(open_scene, tmp_path):
    notice = notice_after_printing(open_scene("three-units"), tmp_path / "absent" / "ρ.pdf")
    assert notice.startswith("ρ.pdf was not made")
    assert "no such file" in notice


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere it is the same Python as ever")
@pytest.mark.usefixtures("windowed")
def test_pythonw_makes_the_handout(open_scene, tmp_path):
    target = tmp_path / "ρ.pdf"
    assert notice_after_printing(open_scene("three-units"), target).startswith("Saved")
    assert target.read_bytes().startswith(b"%PDF")
