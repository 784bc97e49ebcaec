"""Reading and writing off the window's thread, with progress and a way to stop."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QProgressBar, QWidget

from gui.theme import px
from gui.widgets.controls import ActionButton, action, label, row
from gui.widgets.notice_bar import Notice
from simulator.errors import InputError
from simulator.files.progress import listening

_SHOWN_AFTER_SECONDS = 0.3
_log = logging.getLogger(__name__)


class Job:
    def __init__(
        self,
        pool: ThreadPoolExecutor,
        title: str,
        work: Callable[[], object],
        then: Callable[[Any], object],
        failed: Callable[[InputError], object],
        must_finish: bool,
    ) -> None:
        self.title = title
        self.then = then
        self.failed = failed
        self.must_finish = must_finish
        self.share = 0.0
        self.cancelled = False
        self.began = time.perf_counter()
        self.future = pool.submit(self._run, work)

    def _run(self, work: Callable[[], object]) -> object:
        with listening(self._listen):
            self._listen(0)
            return work()

    def _listen(self, share: float) -> None:
        if self.cancelled:
            raise CancelledError
        self.share = share

    def failure(self) -> InputError | None:
        """The error to show for a job that has ended. An unexpected one is logged too."""
        error = self.future.exception()
        if error is None or isinstance(error, InputError):
            return error
        _log.error("%s failed", self.title, exc_info=error)
        return InputError(f"{self.title} failed ({error!r}). Your work is kept.")


class Jobs(QWidget):
    """Runs jobs in turn, and shows the present one once it has taken a moment."""

    def __init__(self, tell: Callable[[Notice], None]) -> None:
        super().__init__()
        self._tell = tell
        self._pool = ThreadPoolExecutor(1, "files")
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
        then = then or self.say
        failed = failed or self.complain
        self.pending.append(job := Job(self._pool, title[:40], work, then, failed, must_finish))
        return job

    def say(self, text: str, lasting: bool = False) -> None:
        self._tell(Notice(text, lasting=lasting))

    def complain(self, error: InputError) -> None:
        self._tell(Notice(str(error), is_error=True))

    def _stop(self) -> None:
        for job in self.pending[:1]:
            job.cancelled = True

    def poll(self) -> None:
        if not self.pending:
            return
        if not (job := self.pending[0]).future.done():
            self.text.setText(job.title)
            self.bar.setValue(round(100 * job.share))
            self.setVisible(time.perf_counter() - job.began > _SHOWN_AFTER_SECONDS)
            return
        self.pending.pop(0)
        self.hide()
        if job.cancelled:
            return
        if error := job.failure():
            job.failed(error)
        else:
            job.then(job.future.result())

    def shut_down(self) -> None:
        """Wait for the jobs that must finish, and stop the rest."""
        for job in self.pending:
            job.cancelled |= not job.must_finish
        self._pool.shutdown()
        errors = [error for job in self.pending if not job.cancelled and (error := job.failure())]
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
