"""Shares out steps of compiling between processes, the most urgent first."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence

from simulator.runs.compile_process import CompileProcess, can_start


def core_count() -> int:
    """Those that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class CompilePool:
    """It only fills the cache. A step that fails here is left for whoever needs its kernels."""

    def __init__(self, steps: Mapping[str, Callable[[], None]], size: int) -> None:
        self._steps = steps
        self._size = size
        self._order = list(steps)
        self._lock = threading.Lock()
        self._waiting: set[str] = set()
        self._running: dict[str, CompileProcess] = {}
        self._threads: list[threading.Thread] = []
        self._taking_steps = 0  # the other threads have ended, or are ending their processes
        self._closed = False
        self.given: set[str] = set()  # every step that was ever added

    def add(self, names: Iterable[str]) -> None:
        """A step is taken only once."""
        with self._lock:
            if self._closed:
                return
            new = set(names) - self.given
            self.given |= new
            if not (new and can_start()):
                return
            self._waiting |= new
            wanted = min(self._size, len(self._waiting) + len(self._running))
            for _ in range(wanted - self._taking_steps):
                thread = threading.Thread(target=self._work, name="compile pool", daemon=True)
                self._threads.append(thread)
                self._taking_steps += 1
                thread.start()
            self._make_room()

    def holds(self, name: str) -> bool:
        with self._lock:
            return name in self._waiting or name in self._running

    def set_order(self, names: Sequence[str]) -> None:
        """The first of them starts at once, if need be in place of the least urgent."""
        with self._lock:
            self._order = list(names)
            self._make_room()

    def _make_room(self) -> None:
        if len(self._running) == self._size and self._waiting.intersection(self._order[:1]):
            last = max(self._running, key=self._order.index)
            self._running.pop(last).kill()
            self._waiting.add(last)

    def _work(self) -> None:
        process = None
        while True:
            with self._lock:
                if not self._waiting:
                    self._taking_steps -= 1
                    break
                name = min(self._waiting, key=self._order.index)
                self._waiting.remove(name)
                with contextlib.suppress(OSError):
                    process = process or CompileProcess()
                if process is None:
                    continue
                self._running[name] = process
            usable = process.compile(self._steps[name])
            with self._lock:
                if self._running.get(name) is process:
                    del self._running[name]
                else:
                    usable = False  # it was killed, perhaps just as it finished
            if not usable:
                process.close()
                process = None
        if process:
            process.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._waiting.clear()
            for process in self._running.values():
                process.kill()
            threads = list(self._threads)
        for thread in threads:
            thread.join()
