"""Compiled kernels on disk: a file for each signature, so that processes can fill it together.

Numba's own cache numbers its files through an index, and two processes that save at once can
leave one signature pointing at another's code.
"""

import contextlib
import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import platformdirs


def _hash_of_sources() -> str:
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


ENGINE_VERSION = _hash_of_sources()
_BASE = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("boltzmann-studio")
# A kernel holds the code of all that it calls, so the folder is keyed by all sources.
FOLDER = Path(_BASE).absolute() / f"kernels-{ENGINE_VERSION}"
_thread = threading.local()

# The last of these is called before a kernel is compiled for the first time. It may have another
# process do that, and wait until the function that it is given says that the kernel has arrived.
on_first_compile: list[Callable[[Callable[[], bool]], None]] = []


class NotCached(BaseException):
    """Not an Exception, which Numba would take for a fault in the kernel."""


@contextlib.contextmanager
def refusing(when: Callable[[], bool]) -> Iterator[None]:
    """In this thread, and `when` it says so, a kernel raises `NotCached` instead of compiling."""
    _thread.refuses = when
    try:
        yield
    finally:
        del _thread.refuses


def _path(kernel: str, variant: str) -> Path:
    return FOLDER / f"{kernel}-{hashlib.sha256(variant.encode()).hexdigest()[:16]}.bin"


def _read(path: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        checksum, content = stored[:32], stored[32:]
        if hashlib.sha256(content).digest() == checksum:
            return content
    return None


def load(kernel: str, variant: str) -> bytes | None:
    """What was saved, or None if that is missing or damaged, and so has to be compiled."""
    path = _path(kernel, variant)
    if content := _read(path):
        return content
    if hasattr(_thread, "refuses") and _thread.refuses():
        raise NotCached
    if on_first_compile and kernel not in cached_kernels():
        on_first_compile[-1](lambda: kernel in cached_kernels())
    return _read(path)


def save(kernel: str, variant: str, content: bytes) -> None:
    """Where nothing can be written, the kernel is compiled again next time."""
    path = _path(kernel, variant)
    scratch = path.with_suffix(f".{os.getpid()}")
    with contextlib.suppress(OSError):
        FOLDER.mkdir(parents=True, exist_ok=True)
        try:
            scratch.write_bytes(hashlib.sha256(content).digest() + content)
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def cached_kernels() -> set[str]:
    """Those with some signature on disk."""
    try:
        return {path.name.partition("-")[0] for path in FOLDER.glob("*.bin")}
    except OSError:
        return set()


def is_writable() -> bool:
    try:
        FOLDER.mkdir(parents=True, exist_ok=True)
        # One attempt: on Windows, tempfile would try name after name in a forbidden folder.
        probe = FOLDER / f"probe.{os.getpid()}"
        probe.write_bytes(b"?")
        probe.unlink()
    except OSError:
        return False
    return True
