"""Scratch files, and deleting those that a killed program left.

Each has an empty lock file beside it, which its writer holds. The system frees the lock when the
writer dies, so a scratch file's age never decides whether it is in use.
"""

import re
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_PREFIX = ".boltzmann-studio-"
_LOCK_NAME = re.compile(rf"{re.escape(_PREFIX)}[0-9a-f]{{12}}\.lock")
_STARTING_SECONDS = 60  # for a writer to get from making its lock file to holding it

if sys.platform == "win32":
    import msvcrt

    def _lock(file: BinaryIO) -> None:
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(file: BinaryIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def scratch_file(folder: Path, suffix: str) -> Iterator[Path]:
    """An empty file that is locked as in use. The caller moves or deletes it, or else it stays."""
    lock = folder / f"{_PREFIX}{secrets.token_hex(6)}.lock"
    held = lock.open("xb")
    try:
        with suppress(OSError):  # a drive without locks refuses `delete_abandoned` too
            _lock(held)
        scratch = lock.with_suffix(f".part{suffix}")
        scratch.touch(exist_ok=False)
        yield scratch
    finally:
        held.close()
        with suppress(OSError):
            lock.unlink()


def delete_abandoned(folder: Path) -> None:
    """Delete the scratch files in `folder` whose writers have died."""
    with suppress(OSError):
        for lock in folder.glob(f"{_PREFIX}*.lock"):
            if _LOCK_NAME.fullmatch(lock.name):
                with suppress(OSError):  # it is in use, or another user's
                    _delete_if_free(lock)


def _delete_if_free(lock: Path) -> None:
    scratches = list(lock.parent.glob(f"{lock.stem}.part*"))
    if not scratches and time.time() - lock.stat().st_mtime < _STARTING_SECONDS:
        return
    with lock.open("rb+") as file:
        _lock(file)
        for scratch in scratches:
            scratch.unlink()
    lock.unlink()
