"""The folders in which windows keep their autosaves, each under a lock."""

import secrets
from pathlib import Path

from PySide6.QtCore import QLockFile

from simulator.runs.saving import SUFFIX

_RECOVERY = "recovery"


def new_folder(home: Path) -> Path:
    """A name for one window's folder."""
    return home / _RECOVERY / secrets.token_hex(6)


def all_folders(home: Path) -> list[Path]:
    return sorted((home / _RECOVERY).glob("*"))


def autosaves_in(folder: Path) -> list[Path]:
    """A name that starts with a dot is that of a file that was never finished."""
    return sorted(folder.glob(f"[!.]*{SUFFIX}"))


def locked(folder: Path) -> QLockFile | None:
    """The folder's lock, unless it is held. It is free again once its process is gone."""
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None
