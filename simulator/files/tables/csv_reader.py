"""Splitting delimited text into cells."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from simulator.errors import InputError
from simulator.files.progress import report
from simulator.files.read_options import ReadOptions
from simulator.files.tables.decimal_marks import decimal_marks, ungrouped
from simulator.files.text_decoding import Lines, numbered_lines

_LARGE, _SAMPLED_LINES, _BLOCK = 1 << 20, 100, 1 << 18  # characters, lines, characters
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": None}
_MARKS = {"point": {"."}, "comma": {","}}
_QUOTED = re.compile(r'"([^"]*)"|(\S+)')


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True, eq=False)
class Table:
    """Of a large text, only the first `rows` are split; `later` holds its other lines.

    `margin` counts the empty columns cut from the left, and `marks` are the decimal marks.
    Readers add to `notes` whatever they leave out or assume.
    """

    rows: list[Row]
    options: ReadOptions = field(default_factory=ReadOptions)
    later: Lines = field(default_factory=list)
    separator: str | None = None
    margin: int = 0
    marks: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.rows) + len(self.later)

    def blocks(self) -> Iterator[Lines]:
        """The later lines, a few milliseconds' work at a time."""
        stride = max(1, _BLOCK // (len(self.later[0][1]) + 40)) if self.later else 1
        for first in range(0, len(self.later), stride):
            report(first / len(self.later))
            yield self.later[first : first + stride]

    def split(self, lines: Lines) -> list[Row]:
        rows = [row for pair in lines for row in _split(pair[1], self.separator, pair[0] - 1)]
        rows = _without_groups([r for r in rows if any(r.cells) and not _is_remark(r)], self.marks)
        # A value in the margin stays, so that its row is reported as too long.
        return [
            r if any(r.cells[: self.margin]) else Row(r.line, r.cells[self.margin :]) for r in rows
        ]

    def whole(self) -> "Table":
        later = [row for block in self.blocks() for row in self.split(block)]
        return replace(self, rows=self.rows + later, later=[])


def split_table(text: str, options: ReadOptions | None = None, trim: bool = True) -> Table:
    """The rows that hold anything, without comment lines (#) and wholly empty outer columns.
    Without `trim`, empty cells count: those columns stay, and so do rows of separators alone.

    The separator is the one in the last lines, which hold data rather than titles. A comma comes
    after the semicolon and the tab, since next to those it is a decimal comma.
    """
    options = options or ReadOptions()
    lines = numbered_lines(text, strip=False)
    last = [line for _, line in lines[-200:] if not line.lstrip().startswith("#")][-2:]
    ending = re.sub(r'"[^"]*"', "", "".join(line.strip() if trim else line for line in last))
    ending += "\t" * (not trim and "\t" in text[-2000:].rstrip("\r\n"))
    guess = next((mark for mark in ";\t|," if mark in ending), None)
    separator = _SEPARATORS.get(options.separator, guess)
    lazy = trim and len(text) > _LARGE and options.examples == "rows"
    if not lazy or any(line.count('"') % 2 for _, line in lines):  # a cell may span lines
        return table_of(_split(text, separator), options, separator, trim)
    rows = [
        r for number, line in lines[:_SAMPLED_LINES] for r in _split(line, separator, number - 1)
    ]
    return replace(table_of(rows, options, separator), later=lines[_SAMPLED_LINES:])


def table_of(
    rows: list[Row], options: ReadOptions, separator: str | None, trim: bool = True
) -> Table:
    rows = [
        r for r in rows if (any(r.cells) or (len(r.cells) > 1 and not trim)) and not _is_remark(r)
    ]
    if not rows:
        raise InputError("there are no rows of values")
    seen = decimal_marks({cell for row in rows for cell in row.cells})
    marks = _MARKS.get(options.decimal) or seen or ({".", ","} if separator == ";" else set())
    rows = _without_groups(rows, marks)
    margin = 0
    if trim:
        # A title may stand to the left of its table.
        wide = [row for row in rows if sum(map(bool, row.cells)) > 1] or rows
        margin = min(next(k for k, cell in enumerate(row.cells) if cell) for row in wide)
        end = max(len(without_padding(row.cells)) for row in rows)
        rows = [Row(r.line, r.cells[0 if any(r.cells[:margin]) else margin : end]) for r in rows]
    if options.examples == "columns":
        rows = _turned(rows)
    return Table(rows, options, separator=separator, margin=margin, marks=marks)


def without_padding(cells: list[str]) -> list[str]:
    return cells[: next((k for k in range(len(cells), 0, -1) if cells[k - 1]), 0)]


def _split(text: str, separator: str | None, lines_above: int = 0) -> list[Row]:
    if separator is None:
        return [
            Row(
                lines_above + number,
                ["".join(cell) for cell in _QUOTED.findall(line)] if '"' in line else line.split(),
            )
            for number, line in numbered_lines(text)
        ]
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return [Row(lines_above + reader.line_num, [c.strip() for c in cells]) for cells in reader]
    except csv.Error as error:
        line = lines_above + reader.line_num
        raise InputError(f"line {line}: broken quoting ({error})") from None


def _without_groups(rows: list[Row], marks: set[str]) -> list[Row]:
    return [
        Row(line, [ungrouped(cell, marks, line) if len(cell) > 4 else cell for cell in cells])
        for line, cells in rows
    ]


def _turned(rows: list[Row]) -> list[Row]:
    """Columns as rows, without any titles above them."""
    width = len(without_padding(rows[-1].cells))
    start = next(
        k for k, row in enumerate(rows) if len(without_padding(row.cells)) >= min(2, width)
    )
    columns = range(max(len(row.cells) for row in rows[start:]))
    turned = [Row(k + 1, ["".join(row.cells[k : k + 1]) for row in rows[start:]]) for k in columns]
    return [row for row in turned if any(row.cells)]


def _is_remark(row: Row) -> bool:
    """A comment, or the line by which a spreadsheet names its separator. A lone "#" heads a
    column of row numbers, and "#N/A" is a failed formula that must be reported, not skipped."""
    first = row.cells[0]
    if first == "#":
        return not any(cell.isalnum() for cell in row.cells[1:2]) or len(row.cells) == 1
    return first.startswith("sep=") or bool(re.match(r"#(?![A-Z/]+[0!?A]+$)", first))
