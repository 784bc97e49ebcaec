"""Getting text out of a file, and numbers out of text."""

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import charset_normalizer

from simulator.errors import InputError

MOST_BYTES = 256 * 2**20
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_LOOK_ALIKES = str.maketrans("−–－．０１２３４５６７８９", "---.0123456789")
_MISSING = re.compile(r"|[+-]?(nan|inf|infinity)|n/?a|null|#[a-z/0]+[!?]|#n/a", re.IGNORECASE)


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
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    )
    # Bytes that are valid UTF-8 are UTF-8, though in a short file another reading may score better.
    match = next(
        (m for m in matches if m.encoding == "utf_8" and "\0" not in str(m)), matches.best()
    )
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
    text = text.strip().translate(_LOOK_ALIKES)
    if decimal_comma:
        text = text.replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def is_missing(cell: str) -> bool:
    """Blank, or how a program or a spreadsheet writes that there is no value."""
    return bool(_MISSING.fullmatch(cell))


def parse_label(cell: str, line: int) -> str:
    """One spelling for each label: "3.0" is "3", and accents are composed."""
    if is_missing(cell):
        raise InputError(f"line {line}: the label is missing")
    value = parse_number(cell)
    whole = value is not None and value.is_integer() and abs(value) < 1e15
    return f"{value:.0f}" if whole else unicodedata.normalize("NFC", cell)


def quoted(text: str) -> str:
    """A piece of the user's file, short enough for a message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")
