"""Asks which handout is wanted, and has the `handout` command make it.

The command runs as another program, since it plays the whole lesson in a window of its own.
"""

import re
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QProcess
from PySide6.QtWidgets import QCheckBox, QDialog, QProgressBar, QRadioButton, QWidget

from gui.preferences import Preferences
from gui.runtime.file_jobs import Jobs
from gui.widgets import dialogs
from gui.widgets.controls import column, label, row
from simulator.errors import InputError
from simulator.lessons.lesson_files import SUFFIX, write_lesson
from simulator.lessons.schema import Lesson

_MAIN = Path(__file__).parents[2] / "main.py"
_KINDS = {
    "To print, with the questions open": [],
    "To print, with the model's answers": ["--answers"],
    "As projected, a page for each click": ["--slides"],
}


class HandoutDialog(QDialog):
    """It stays open while the handout is made, and closing it stops that."""

    def __init__(
        self, window: QWidget, lesson: Lesson, jobs: Jobs, preferences: Preferences
    ) -> None:
        super().__init__(window)
        self._lesson = lesson
        self._jobs = jobs
        self._preferences = preferences
        self._folder = tempfile.TemporaryDirectory(prefix="boltzmann-studio-")
        self._process = QProcess(self)
        self._errors = ""
        self._closed = False  # a job may end after that, when Qt has deleted the dialog
        self.kinds = [QRadioButton(text) for text in _KINDS]
        self.kinds[0].setChecked(True)
        has_ink = any(step.ink for step in lesson.steps)
        self.ink = QCheckBox("With my ink")
        self.ink.setChecked(has_ink)
        self.ink.setEnabled(has_ink)
        self.progress = QProgressBar(textVisible=False)
        self.progress.hide()
        self.confirm = dialogs.button("Save as…", self._choose_file)
        self.confirm.setDefault(True)
        buttons = row(None, dialogs.button("Cancel", self.reject), self.confirm)
        aside = label("Every step is played afresh. Private notes are left out.", "muted")
        layout = column(*self.kinds, self.ink, aside, self.progress, buttons, gap=8)
        dialogs.lay_out_dialog(self, "Handout", layout)
        self.finished.connect(self._tidy)

    def _choose_file(self) -> None:
        name = f"{self._lesson.title} handout"
        dialogs.choose_target(self, self._preferences, name, ".pdf", self._write_lesson)

    def _write_lesson(self, target: Path) -> None:
        for widget in (*self.kinds, self.ink, self.confirm):
            widget.setEnabled(False)
        self.progress.show()
        lesson = self._lesson
        if not self.ink.isChecked():
            steps = [step.model_copy(update={"ink": []}) for step in lesson.steps]
            lesson = lesson.model_copy(update={"steps": steps})
        source = Path(self._folder.name) / f"lesson{SUFFIX}"
        write = partial(write_lesson, lesson, source, is_draft=True)
        self._jobs.start(
            "Preparing the handout", write, self._once_open(source, target), self._fail
        )

    def _once_open(self, source: Path, target: Path) -> Callable[[None], None]:
        def start(_: None) -> None:
            if self._closed:
                return
            flags = next(_KINDS[kind.text()] for kind in self.kinds if kind.isChecked())
            self._process.readyReadStandardError.connect(self._follow)
            self._process.finished.connect(partial(self._end, source, target))
            self._process.errorOccurred.connect(partial(self._end, source, target, 1))
            arguments = ["-X", "utf8", str(_MAIN), "handout", str(source), "--out", str(target)]
            self._process.start(sys.executable, [*arguments, *flags])

        return start

    def _follow(self) -> None:
        self._errors += bytes(self._process.readAllStandardError().data()).decode(errors="replace")
        if shares := re.findall(r"(\d+)%\|", self._errors):
            self.progress.setValue(int(shares[-1]))

    def _end(self, source: Path, target: Path, status: int, *_: object) -> None:
        if self._closed:
            return
        if status == 0:
            self._jobs.say(f"Saved {target.name}.")
            self.accept()
            return
        last_line = [self._process.errorString(), *self._errors.strip().splitlines()][-1]
        cause = re.sub(
            rf"^\s*boltzmann-studio: ({re.escape(str(source))}: line \d+: )?", "", last_line
        )
        self._fail(InputError(f"{target.name} was not made: {cause}"))

    def _fail(self, error: InputError) -> None:
        if not self._closed:
            self._jobs.complain(error)
            self.reject()

    def _tidy(self) -> None:
        self._closed = True
        self.deleteLater()
        self._process.kill()
        self._process.waitForFinished()
        self._folder.cleanup()
