"""Progress reports from long work on files, to whoever listens in the same thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[float], object] | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Callable[[float], object]) -> Iterator[None]:
    """Within the block, readers in this thread tell `listener` the share that they have done.
    It may raise an error of its own to stop them."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(share: float) -> None:
    """Tells this thread's listener, if there is one, the share of the work done, from 0 to 1."""
    if listener := _listener.get():
        listener(share)
