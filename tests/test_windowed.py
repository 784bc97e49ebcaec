"""Starting from a shortcut: no standard streams, and files that come as events."""

import json
import os
import subprocess
import sys

import pytest

from gui import windowed
from gui.runtime import system_library_check
from simulator.cli.reporting import progress_bar
from simulator.errors import InputError
from tests.support import ROOT, SAMPLES

# Notes the text of a box, or the scene's title once each requested file is open, and closes it.
WITHOUT_STREAMS = """
import json, sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QMessageBox
from gui import windowed
from gui.app import qt_application

sys.stdin = sys.stdout = sys.stderr = None
notes, *requests = json.loads(sys.argv.pop())
application = qt_application()
seen = []

def request():
    application.sendEvent(application, QFileOpenEvent(requests[len(seen)]))

def look():
    for widget in filter(lambda widget: widget.isVisible(), application.topLevelWidgets()):
        if isinstance(widget, QMessageBox):
            seen.append(widget.text())
            widget.close()
        elif widget.settled and requests[len(seen)] in widget.preferences.values.recent:
            seen.append(widget.tab.sidebar.choice.currentText())
            request() if len(seen) < len(requests) else widget.close()

if requests:
    request()
timer = QTimer(interval=10, timeout=look)
timer.start()
status = windowed.main()
Path(notes).write_text(json.dumps(seen))
sys.exit(status)
"""
AT_HOME = """
import sys, platformdirs, pathlib
home = pathlib.Path(sys.argv.pop(1))
platformdirs.user_state_path = lambda *_, **__: home
"""


def started(tmp_path, platform, file, *requests):
    """The exit status, and what was seen."""
    notes = tmp_path / "notes.json"
    script = AT_HOME + WITHOUT_STREAMS
    words = [tmp_path / "home", file, json.dumps([str(path) for path in (notes, *requests)])]
    environment = os.environ | {"QT_QPA_PLATFORM": platform}
    command = [sys.executable, "-c", script, *words]
    status = subprocess.run(command, cwd=ROOT, env=environment, timeout=300).returncode
    return status, json.loads(notes.read_text())


def test_files_open_from_the_command_line_and_from_events_before_and_after_the_window(tmp_path):
    paths = [tmp_path / name for name in ("typed.json", "early.json", "late.json")]
    for path in paths:
        path.write_text('{"weights": [[0, 1], [1, 0]]}')
    status, seen = started(tmp_path, "offscreen", *paths)
    assert status == 0
    assert "early" in seen[0].lower()
    assert "late" in seen[1].lower()
    assert "typed.json" in (tmp_path / "home" / "settings.json").read_text()


def test_a_refused_file_is_explained_in_a_box(tmp_path):
    status, [message] = started(tmp_path, "minimal", SAMPLES / "short-row.csv")
    assert status == 2
    assert "short-row.csv" in message
    assert not message.startswith("boltzmann-studio")


@pytest.fixture
def shown(monkeypatch):
    """The boxes that would have been shown."""
    boxes = []
    monkeypatch.setattr(windowed, "_show", lambda *texts: boxes.append(texts))
    return boxes


def test_an_unexpected_error_is_shown_with_its_traceback(monkeypatch, shown):
    monkeypatch.setattr("main.main", lambda: 1 / 0)
    monkeypatch.setattr(sys, "stderr", None)
    assert windowed.main() == 1
    [(message, details)] = shown
    assert "ZeroDivisionError" in message
    assert "test_windowed.py" in details


def test_streams_that_exist_still_get_their_text(monkeypatch, capsys, shown):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(sys, "argv", ["boltzmann-studio-gui", "--theme", "blue"])
    assert windowed.main() == 2
    [(message,)] = shown
    assert "'blue'" in message
    assert capsys.readouterr().err == f"boltzmann-studio: {message}\n"


def test_progress_needs_no_standard_error(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stderr", None)
    with progress_bar("Reading") as progress:
        progress(0.5)
    assert capsys.readouterr().out == ""


class BrokenQt:
    def __getattr__(self, name):
        raise ImportError("a library failed to load")


@pytest.mark.parametrize(
    ("platform", "apt", "advice"),
    [
        ("win32", None, "Windows 10"),
        ("darwin", "/usr/local/bin/apt-get", "macOS 14"),
        ("linux", "/usr/bin/apt-get", "sudo apt-get install libegl1"),
        ("linux", None, "package manager"),
    ],
)
def test_the_advice_on_a_missing_library_fits_the_system(monkeypatch, platform, apt, advice):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "PySide6", BrokenQt())
        patch.setattr("shutil.which", lambda _: apt)
        patch.setattr(sys, "platform", platform)
        with pytest.raises(InputError, match=f"failed to load.*{advice}") as refusal:
            system_library_check.require_qt(with_display=False)
    assert ("apt" in str(refusal.value)) == ("apt" in advice)


def test_without_qt_itself_no_system_library_is_blamed(monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6", None)
    with pytest.raises(InputError, match=r"not installed.*pip install \.$"):
        system_library_check.require_qt(with_display=False)
