"""The threads that share one training."""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from simulator.arrays import Ints
from simulator.errors import require_count
from simulator.kernels.teamwork import DONE, PHASES

_PATIENT_SECONDS = 0.005
_NAP_SECONDS = 0.0002
_LEAST_TIMED_SECONDS = 0.03  # Windows counts processor time in steps of 16 ms


class Team:
    """The caller, and `size` − 1 helpers that start when needed. None is one for each core."""

    def __init__(self, threads: int | None = 1) -> None:
        self.size = _usable_cores() if threads is None else threads
        require_count("threads", self.size, 1, 1024)
        self.in_step = self.size  # how many seem to have a core each, as phases need
        self._helpers = ThreadPoolExecutor(max(1, self.size - 1), "training")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._helpers.shutdown(cancel_futures=True)

    def work_through(self, board: Ints, shares: int, work: Callable[[int], bool]) -> None:
        """Make all the phases on a `teamwork` board. `work(member)` is a kernel that
        returns whether they are finished, or else that it has waited long enough."""
        helpers: list[Future[None]] = []

        def take_part(member: int) -> None:
            done, since = -1, 0.0
            while not work(member):
                for helper in helpers if member == 0 else ():
                    if helper.done():
                        helper.result()  # one that has failed will never hand in its share
                if board[DONE] != done:
                    done, since = board[DONE], time.perf_counter()
                _give_way(time.perf_counter() - since)

        began = time.perf_counter()
        used = time.thread_time()
        try:
            for member in range(1, shares):
                helpers.append(self._helpers.submit(take_part, member))
            take_part(0)
        except BaseException:
            board[PHASES] = 0
            raise
        finally:
            for helper in helpers:
                helper.cancel()
        if (seconds := time.perf_counter() - began) > _LEAST_TIMED_SECONDS:
            self.adapt(shares, (time.thread_time() - used) / seconds)

    def adapt(self, shares: int, running: float) -> None:
        """After work in so many `shares`, in which the caller was `running` for that part of the
        time. On cores that other programs use too, fewer threads are faster."""
        if running < 0.7:
            self.in_step = max(1, shares // 2)
        elif running > 0.9:
            self.in_step = min(self.size, 2 * self.in_step)


def _give_way(waited: float) -> None:
    """Whoever is waited for may need this very core. But a thread that sleeps is often woken on
    the other's core, and stays there, so it sleeps only after a long wait."""
    if waited > _PATIENT_SECONDS:
        time.sleep(_NAP_SECONDS)
    elif sys.platform == "win32":
        time.sleep(0)
    else:
        os.sched_yield()


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # a container may have far fewer than its host
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
