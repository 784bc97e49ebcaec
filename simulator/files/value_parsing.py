"""Parsing one cell of text as a number, a label or a missing value."""

import math
import re
import unicodedata

from simulator.errors import InputError

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_LOOK_ALIKES = str.maketrans("−–－．０１２３４５６７８９", "---.0123456789")
_MISSING = re.compile(r"|[+-]?(nan|inf|infinity)|n/?a|null|#[a-z/0]+[!?]|#n/a", re.IGNORECASE)


def parse_number(text: str, decimal_comma: bool = False) -> float | None:
    """A finite number, or None. Unlike float(), this takes a typographic minus and refuses
    "nan", "inf" and "1_0"."""
    text = text.strip().translate(_LOOK_ALIKES)
    if decimal_comma:
        text = text.replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def is_missing(cell: str) -> bool:
    """Whether a cell is blank, or says in a program's or spreadsheet's way that it has no value."""
    return bool(_MISSING.fullmatch(cell))


def parse_label(cell: str, line: int) -> str:
    """A label in its one spelling: "3.0" is "3", and accents are composed."""
    if is_missing(cell):
        raise InputError(f"line {line}: the label is missing")
    value = parse_number(cell)
    whole = value is not None and value.is_integer() and abs(value) < 1e15
    return f"{value:.0f}" if whole else unicodedata.normalize("NFC", cell)
