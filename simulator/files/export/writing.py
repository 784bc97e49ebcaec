"""Writing files so that a failure leaves no partial output, and loses no finished one."""

import csv
import itertools
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from simulator.errors import InputError
from simulator.files.export.scratch_files import delete_abandoned, scratch_file
from simulator.files.value_parsing import parse_number

_LONGEST_STEM = 50  # characters of up to four bytes, in a name of at most 255


class WriteError(InputError):
    """A file could not be written. The message says why, and where any result was kept."""


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block succeeds.

    The target is checked at once, so that a bad one is reported before any long work. If it cannot
    be replaced all the same, the result is kept beside it and the error says where.
    """
    target = Path(os.path.realpath(path))
    try:
        _require_writable(target)
        delete_abandoned(target.parent)
        with scratch_file(target.parent, target.suffix) as scratch:
            try:
                _copy_permissions(target, scratch)
                yield scratch
                with scratch.open("rb+") as file:
                    os.fsync(file.fileno())
            except BaseException:
                scratch.unlink(missing_ok=True)
                raise
            try:
                _require_writable(target)
                scratch.replace(target)
            except OSError as error:
                kept = _keep_beside(target, scratch)
                message = f"{path}: {_cause(error)}. The result is kept as {kept}"
                raise WriteError(message) from None
    except OSError as error:
        raise WriteError(f"{path}: {_cause(error)}") from None


def _cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def _require_writable(target: Path) -> None:
    if not target.exists():
        return
    if not target.is_file():
        raise OSError("this is a folder or a device; name a file")
    # By the mode, since root may open anything and renaming asks only the folder.
    if not target.stat().st_mode & stat.S_IWUSR:
        raise OSError("the file is read-only; choose another name")
    try:
        target.open("rb+").close()
    except PermissionError:
        raise OSError(
            "the file is open in another program, or protected; close it or choose another name"
        ) from None


def _copy_permissions(target: Path, scratch: Path) -> None:
    """Gives `scratch` the target's mode and owner, as far as the drive and the user's rights allow.
    A new file keeps the usual ones."""
    with suppress(OSError):
        old = target.stat()
        scratch.chmod(stat.S_IMODE(old.st_mode))
        if sys.platform != "win32":
            os.chown(scratch, -1, old.st_gid)
            os.chown(scratch, old.st_uid, -1)


def _keep_beside(target: Path, scratch: Path) -> Path:
    """Give `scratch` a free name like "table (2).csv". If even that fails, it keeps its own."""
    stem = target.stem.lstrip(".")[:_LONGEST_STEM]
    for number in itertools.count(2):
        kept = target.with_name(f"{stem} ({number}){target.suffix}")
        try:
            kept.touch(exist_ok=False)  # claims the name, against another program doing the same
        except FileExistsError:
            continue
        except OSError:
            break
        try:
            return scratch.replace(kept)
        except OSError:
            with suppress(OSError):
                kept.unlink()
            break
    return scratch


@contextmanager
def writing_text(path: str | Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """As `replacing`, but yields a file that is open for text."""
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding=encoding, errors="replace", newline="") as file,
    ):
        yield file


def spreadsheet_text(text: str) -> str:
    """`text`, safe in a spreadsheet: a leading apostrophe stops a name like "=1+1" from running as
    a formula."""
    runs = text.startswith(("=", "+", "-", "@", "\t", "\r")) and parse_number(text) is None
    return f"'{text}" if runs else text


def as_cells(row: Iterable[object]) -> list[object]:
    """A row for a CSV file, with its text made safe in a spreadsheet."""
    return [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row]


def write_rows(path: str | Path, rows: Iterable[Iterable[object]]) -> None:
    """Writes a CSV file, in which text stays text. Excel reads ρ only after a byte order mark."""
    with writing_text(path, "utf-8-sig") as file:
        csv.writer(file, lineterminator="\n").writerows(map(as_cells, rows))
