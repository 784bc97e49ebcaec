"""Side computations that give better answers as they go, such as the race."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from simulator.errors import InputError

_Result = TypeVar("_Result")


class Task(Generic[_Result]):
    """Poll `latest` and `done`. The work yields None whenever it has no news but could stop."""

    def __init__(self, work: Iterator[_Result | None]) -> None:
        self._work = work
        self.latest: _Result | None = None
        self.failure = ""
        self.done = False
        self.cancelled = threading.Event()

    def run(self, compiled: threading.Event) -> None:
        try:
            while not (compiled.wait(0.05) or self.cancelled.is_set()):
                pass
            while not self.cancelled.is_set():
                self.latest = next(self._work) or self.latest
        except StopIteration:
            pass
        except InputError as error:
            self.failure = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A background task failed")
            self.failure = f"This could not be worked out ({error!r})."
        self.done = True


class Background(Generic[_Result]):
    """Runs one task at a time; a new one cancels the last."""

    def __init__(self, compiled: threading.Event) -> None:
        self._compiled = compiled
        self._pool = ThreadPoolExecutor(1, "background")
        self.task: Task[_Result] | None = None

    def start(self, work: Iterator[_Result | None]) -> None:
        self.cancel()
        self.task = Task(work)
        self._pool.submit(self.task.run, self._compiled)

    def cancel(self) -> None:
        if self.task:
            self.task.cancelled.set()
        self.task = None

    def close(self) -> None:
        self.cancel()
        self._pool.shutdown()
