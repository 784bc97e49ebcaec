"""Settings of the whole process that keep a long-lived window quick and small."""

import ctypes
import gc
import platform
import sys

from PySide6.QtCore import QObject, QTimer

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


def share_one_heap() -> None:
    """Before any thread starts. glibc would give each its own heap, and what one tab's runner had
    freed could never serve another: some 300 MB over a long lecture."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
        # Each slice of a run frees arrays that the next needs again, and fresh pages are slow.
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 16 << 20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 64 << 20)


def return_freed_memory() -> None:
    """glibc keeps what a large run has freed, unless asked."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def keep_responsive(owner: QObject) -> None:
    # The window gives up the GIL on many Qt calls, and waits this long to get it back from a
    # thread that is running Python, as Numba's compiler does.
    sys.setswitchinterval(0.0002)
    # A collection that happened to start in a worker could destroy Qt objects from there.
    gc.disable()
    gc.freeze()
    collector = QTimer(owner, interval=1000)

    def collect() -> None:
        young, _, aged = gc.get_count()
        if young > 700:
            gc.collect(2 if aged > 120 else 1)

    collector.timeout.connect(collect)
    collector.start()
    trimmer = QTimer(owner, interval=3000)
    trimmer.timeout.connect(return_freed_memory)
    trimmer.start()
