"""Writing files so that a failure leaves no partial output."""

import csv
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from simulator.errors import InputError
from simulator.files.text import naming, parse_number


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block succeeds.

    The scratch file is made at once, so a bad path is reported before any long work.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise InputError(f"{path}: this is a folder or a device; name a file")
    scratch = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    with naming(path):
        scratch.touch(exist_ok=False)
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError:
        with naming(path):
            raise
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def writing_text(path: str | Path) -> Iterator[TextIO]:
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        yield file


def spreadsheet_text(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a name like "=1+1" as a formula."""
    runs = text.startswith(("=", "+", "-", "@", "\t", "\r")) and parse_number(text) is None
    return f"'{text}" if runs else text


def as_cells(row: Iterable[object]) -> list[object]:
    return [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row]


def write_rows(path: str | Path, rows: Iterable[Iterable[object]]) -> None:
    """As CSV, in which text stays text."""
    with writing_text(path) as file:
        csv.writer(file, lineterminator="\n").writerows(map(as_cells, rows))
