"""Reading and writing off the window's thread, with progress and a way to stop."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

from PySide6.QtWidgets import QProgressBar, QWidget

from gui.shell.runner import Notice
from gui.theme import px
from gui.views.controls import ActionButton, action, label, row
from simulator.errors import InputError
from simulator.files.reading import listening

_SHOWN_AFTER_SECONDS = 0.3


class Job:
    def __init__(
        self,
        pool: ThreadPoolExecutor,
        title: str,
        work: Callable[[], object],
        then: Callable[[Any], object],
        failed: Callable[[InputError], object],
    ) -> None:
        self.title, self.then, self.failed = title, then, failed
        self.share, self.cancelled, self.began = 0.0, False, time.perf_counter()
        self.future = pool.submit(self._run, work)

    def _run(self, work: Callable[[], object]) -> object:
        with listening(self._listen):
            self._listen(0)
            return work()

    def _listen(self, share: float) -> None:
        if self.cancelled:
            raise CancelledError
        self.share = share


class Jobs(QWidget):
    """Runs jobs in turn, and shows the present one once it has taken a moment."""

    def __init__(self, tell: Callable[[Notice], None]) -> None:
        super().__init__()
        self._tell = tell
        self._pool = ThreadPoolExecutor(1, "files")
        self.pending: list[Job] = []
        self.text, self.bar = label(style="muted"), QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setAccessibleName("Progress")
        self.stop = ActionButton(action(self, "Stop", self._stop), "close", tint="muted")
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
    ) -> Job:
        """`then` takes the result, in the window's thread; by default that is a text to show."""
        then, failed = then or self.say, failed or self.complain
        self.pending.append(job := Job(self._pool, title[:40], work, then, failed))
        return job

    def say(self, text: str) -> None:
        self._tell(Notice(text))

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
        match job.future.exception():
            case None if not job.cancelled:
                job.then(job.future.result())
            case InputError() as error if not job.cancelled:
                job.failed(error)
            case Exception() as error if not job.cancelled:
                logging.getLogger(__name__).error("%s failed", job.title, exc_info=error)
                job.failed(InputError(f"{job.title} failed ({error!r}). Your work is kept."))

    def shut_down(self) -> None:
        """Reading and long exports stop; a save is finished."""
        for job in self.pending:
            job.cancelled |= not job.title.startswith("Saving") or job.share > 0
        self._pool.shutdown()
