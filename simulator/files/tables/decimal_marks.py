"""Decimal commas and separators of thousands, which only a whole table can tell apart."""

import re
from collections.abc import Iterable

from simulator.errors import InputError
from simulator.files.value_parsing import parse_number

_AMBIGUOUS = re.compile(r"[+−-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(
    r"[+−-]?[1-9]\d{0,2}([.,'’ \u00a0\u202f\u2009])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?"
)
_FRACTION = re.compile(r"[+−-]?\d*([.,])\d+(?:[eE][+-]?\d+)?")
_OTHER = {".": ",", ",": "."}


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that these cells show to be decimal."""
    marks = set()
    for cell in cells:
        if _AMBIGUOUS.fullmatch(cell):
            continue
        if grouped := _GROUPED.fullmatch(cell):
            marks.add(grouped[2] or _OTHER.get(grouped[1], ""))
        elif fraction := _FRACTION.fullmatch(cell):
            marks.add(fraction[1])
    return marks - {""}


def without_thousands_separators(cell: str, marks: set[str], line: int) -> str:
    """`cell` without any separators of thousands, given the table's decimal `marks`."""
    if not (grouped := _GROUPED.fullmatch(cell)):
        return cell
    mark = grouped[1]
    if _AMBIGUOUS.fullmatch(cell):
        if mark == "," and not marks:
            raise InputError(
                f"line {line}: {cell!r} may have a decimal comma or a separator of thousands; "
                "choose the decimal mark when opening it, or give --read decimal=point or comma"
            )
        if marks != {_OTHER[mark]}:
            return cell
    return cell.replace(mark, "")


def typed_number(text: str, whole: bool = False) -> float | None:
    """A number typed by hand, with either decimal mark and any separators of thousands.

    None if it is no number, or could be two: "1,500" is 1500 only where a `whole` one is wanted.
    """
    text = text.strip()
    if _AMBIGUOUS.fullmatch(text) and not whole:
        return None if "," in text else parse_number(text)
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    return parse_number(text, decimal_comma=True)


def ambiguity_of(text: str) -> str:
    """Why `typed_number` cannot choose a reading of `text`; or "" if that is not the trouble."""
    if "," not in text or not _AMBIGUOUS.fullmatch(text):
        return ""
    thousands = text.replace(",", "")
    fraction = text.replace(",", ".").rstrip("0").rstrip(".")
    return f"{text} could be {thousands} or {fraction}; type the one that you mean."
