"""Keeping BLAS to one thread while the engine works.

Our matrix products are small, so BLAS threads spend their time waiting for each other.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from simulator.deferred import library

library("scipy.linalg")  # kernels use its copy of BLAS, which can be limited only once it is loaded

_lock = threading.Lock()
_limit = ExitStack()
_callers = 0


@cache
def _libraries() -> ThreadpoolController:
    """Finding them takes milliseconds, which is longer than many a call."""
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so of calls that overlap the last to end restores it."""
    global _callers
    with _lock:
        if not _callers:
            _limit.enter_context(_libraries().limit(limits=1))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()
