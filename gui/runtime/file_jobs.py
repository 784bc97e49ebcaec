"""The queue of background tasks that read and write files, and its progress bar."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QProgressBar, QWidget

from gui.runtime.background_task import BackgroundTask
from gui.theme import px
from gui.widgets.controls import ActionButton, action, label, row
from gui.widgets.notice_bar import Notice
from simulator.errors import InputError

_SHOWN_AFTER_SECONDS = 0.3
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Job:
    """A task in the queue, and what the window's thread is to do with its outcome."""

    task: BackgroundTask[Any]
    then: Callable[[Any], object]
    failed: Callable[[InputError], object]
    must_finish: bool
    began: float = field(default_factory=time.perf_counter)


class Jobs(QWidget):
    """Runs jobs in turn, and shows the present one once it has taken a moment."""

    def __init__(self, tell: Callable[[Notice], None]) -> None:
        super().__init__()
        self._tell = tell
        self.pending: list[Job] = []
        self.last_warning: QMessageBox | None = None
        self.text = label(style="muted")
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setAccessibleName("Progress")
        self.stop = ActionButton(action(self, "Stop", self._stop), "close", colour_role="muted")
        self.setLayout(row(self.text, self.bar, self.stop))
        self.hide()

    def restyle(self) -> None:
        self.bar.setFixedWidth(px(120))

    def start(
        self,
        title: str,
        work: Callable[[], object],
        then: Callable[[Any], object] | None = None,
        failed: Callable[[InputError], object] | None = None,
        *,
        must_finish: bool = False,
    ) -> Job:
        """`then` takes the result, in the window's thread; by default that is a text to show.

        Closing the window stops a job, unless it `must_finish` because it writes the user's work.
        """
        task = BackgroundTask(title[:40], work, self.pending[-1].task if self.pending else None)
        job = Job(task, then or self.say, failed or self.complain, must_finish)
        self.pending.append(job)
        task.start()
        return job

    def say(self, text: str, lasting: bool = False) -> None:
        self._tell(Notice(text, lasting=lasting))

    def complain(self, error: InputError) -> None:
        self._tell(Notice(str(error), is_error=True))

    def _stop(self) -> None:
        if self.pending:
            self.pending[0].task.cancel()

    def poll(self) -> None:
        if not self.pending:
            return
        job = self.pending[0]
        task = job.task
        if not task.done:
            self.text.setText(task.title)
            self.bar.setValue(round(100 * task.progress))
            self.setVisible(time.perf_counter() - job.began > _SHOWN_AFTER_SECONDS)
            return
        task.wait()
        self.pending.pop(0)
        self.hide()
        if task.cancelled:
            return
        if task.error:
            job.failed(task.error)
        else:
            job.then(task.result)

    def shut_down(self) -> None:
        """Wait for the jobs that must finish, and stop the rest."""
        for job in self.pending:
            if not job.must_finish:
                job.task.cancel()
        tasks = [job.task for job in self.pending]
        for task in tasks:
            task.wait()
        errors = [task.error for task in tasks if task.error and not task.cancelled]
        self.pending.clear()
        if errors:
            self._warn_after_closing("\n\n".join(dict.fromkeys(map(str, errors))))

    def _warn_after_closing(self, causes: str) -> None:
        """A box without a parent keeps the program up, unless the system is ending it."""
        text = f"Something could not be saved as the window closed.\n\n{causes}"
        _log.error("%s", text)
        self.last_warning = QMessageBox(QMessageBox.Icon.Warning, "Boltzmann Studio", text)
        self.last_warning.setTextFormat(Qt.TextFormat.PlainText)
        self.last_warning.setModal(False)
        self.last_warning.show()
