"""Splitting delimited text into cells."""

import csv
import io
import re
from typing import NamedTuple

from simulator.errors import InputError
from simulator.files.text import numbered_lines


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_table(text: str, trim: bool = True) -> list[Row]:
    """The rows that hold anything, without comment lines (#) and wholly empty outer columns.
    Without `trim`, empty cells count: those columns stay, and so do rows of separators alone.

    The separator is the one in the last lines, which hold data rather than titles. A comma comes
    after the semicolon and the tab, since next to those it is a decimal comma.
    """
    lines = [line for _, line in numbered_lines(text) if not line.startswith("#")]
    # Stripping a line takes the tabs of its empty outer cells with it.
    ending = "".join(lines[-2:]) + "\t" * (not trim and "\t" in text.rstrip("\r\n")[-2000:])
    separator = next((mark for mark in ";\t|," if mark in ending), None)
    if separator is None:
        quoted = re.compile(r'"([^"]*)"|(\S+)')
        rows = [
            Row(
                number,
                ["".join(cell) for cell in quoted.findall(line)] if '"' in line else line.split(),
            )
            for number, line in numbered_lines(text)
        ]
    else:
        source = io.StringIO(text, newline="")
        reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            rows = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise InputError(f"line {reader.line_num}: broken quoting ({error})") from None
    rows = [
        r for r in rows if (any(r.cells) or (len(r.cells) > 1 and not trim)) and not _is_remark(r)
    ]
    if not rows:
        raise InputError("there are no rows of values")
    if not trim:
        return rows
    filled = [[place for place, cell in enumerate(row.cells) if cell] for row in rows]
    first, last = min(places[0] for places in filled), max(places[-1] for places in filled)
    return [Row(row.line, row.cells[first : last + 1]) for row in rows]


def _is_remark(row: Row) -> bool:
    """A comment, or the line by which a spreadsheet names its separator. A lone "#" heads a
    column of row numbers, and "#N/A" is a failed formula that must be reported, not skipped."""
    first = row.cells[0]
    if first == "#":
        return not any(cell.isalnum() for cell in row.cells[1:2]) or len(row.cells) == 1
    return first.startswith("sep=") or bool(re.match(r"#(?![A-Z/]+[0!?A]+$)", first))
