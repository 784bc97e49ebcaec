"""Getting text out of a file, and numbers out of text."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import charset_normalizer

from simulator.errors import InputError

MOST_BYTES = 256 * 2**20
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_MINUS_SIGNS = str.maketrans("−–", "--")


@contextmanager
def naming(source: str | Path) -> Iterator[None]:
    """Put the file's name in front of any InputError, and turn an OSError into one."""
    try:
        yield
    except InputError as error:
        error.args = (f"{source}: {error}",)
        raise
    except OSError as error:
        raise InputError(f"{source}: {(error.strerror or str(error)).lower()}") from None


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise InputError(f"the file is larger than the limit of {MOST_BYTES >> 20} MB")
    match = charset_normalizer.from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if match is None or "\0" in str(match):
        raise InputError("this is not a text file; save it as CSV, JSON or plain text")
    if not str(match).strip():
        raise InputError("the file is empty")
    return str(match).removeprefix("\ufeff")


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, stripped, each with its number as an editor shows it."""
    lines = enumerate(re.split(r"\r\n|\r|\n", text), start=1)
    return [(number, line.strip()) for number, line in lines if line.strip()]


def parse_number(text: str, decimal_comma: bool = False) -> float | None:
    """A finite number, or None. Unlike float(), this takes a typographic minus and refuses
    "nan", "inf" and "1_0"."""
    text = text.strip().translate(_MINUS_SIGNS)
    if decimal_comma:
        text = text.replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def quoted(text: str) -> str:
    """A piece of the user's file, short enough for a message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")
