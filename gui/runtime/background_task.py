"""Work beside the window's thread, with progress and a way to cancel it."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any, Generic, TypeVar

from simulator.errors import InputError
from simulator.files.progress import listening, report

_Result = TypeVar("_Result")
_WAITING_SECONDS = 0.05  # between looks at whether a wait is still wanted


class BackgroundTask(Generic[_Result]):
    """Runs `work` in a thread of its own. The window polls `done`, `result` and the rest.

    The work tells its progress through `report`, which is also where a cancelled task stops. It
    begins once the task that it comes `after` has ended. A `daemon` does not hold up the exit.
    """

    def __init__(
        self,
        title: str,
        work: Callable[[], _Result | None],
        after: "BackgroundTask[Any] | None" = None,
        daemon: bool = False,
    ) -> None:
        self.title = title
        self.progress = 0.0
        self.result: _Result | None = None
        self.error: InputError | None = None
        self.done = False
        self.cancelled = False
        self._thread = threading.Thread(
            target=self._run, args=(work, after), name=title, daemon=daemon
        )

    def start(self) -> None:
        self._thread.start()

    def cancel(self) -> None:
        self.cancelled = True

    def wait(self) -> None:
        self._thread.join()

    def _run(self, work: Callable[[], _Result | None], after: "BackgroundTask[Any] | None") -> None:
        if after:
            after.wait()
        try:
            with listening(self._note_progress):
                report(0)
                self.result = work()
        except CancelledError:
            pass
        except InputError as error:
            self.error = error
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", self.title)
            self.error = InputError(f"{self.title} failed ({error!r}). Your work is kept.")
        self.done = True

    def _note_progress(self, share: float) -> None:
        if self.cancelled:
            raise CancelledError
        self.progress = share


class LatestTask(Generic[_Result]):
    """A computation that gives better answers as it goes, such as the race; a new one cancels the
    last. It waits for its kernels to be `compiled`."""

    def __init__(self, title: str, compiled: threading.Event) -> None:
        self._title = title
        self._compiled = compiled
        self._last: BackgroundTask[_Result] | None = None
        self.task: BackgroundTask[_Result] | None = None

    def start(self, answers: Iterator[_Result | None]) -> None:
        """`answers` yields None whenever it has no news but could stop."""

        def work() -> _Result | None:
            while not self._compiled.wait(_WAITING_SECONDS):
                report(0)
            for answer in answers:
                task.result = answer or task.result
                report(0)
            return task.result

        self.cancel()
        task: BackgroundTask[_Result] = BackgroundTask(self._title, work, after=self._last)
        self.task = self._last = task
        task.start()

    def cancel(self) -> None:
        if self.task:
            self.task.cancel()
        self.task = None

    def close(self) -> None:
        self.cancel()
        if self._last:
            self._last.wait()
