"""The CSV reader: splitting delimited text into a table of cells."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from simulator.errors import InputError
from simulator.files.progress import report
from simulator.files.read_options import ReadOptions
from simulator.files.tables.decimal_marks import decimal_marks, without_thousands_separators
from simulator.files.text_decoding import Lines, numbered_lines

_LARGE_CHARACTERS = 1 << 20  # characters, above which a text is split a block at a time
_SAMPLED_LINES = 100
_BLOCK_CHARACTERS = 1 << 18
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": None}
_MARKS = {"point": {"."}, "comma": {","}}
_QUOTED = re.compile(r'"([^"]*)"|(\S+)')


class Row(NamedTuple):
    """The cells of one row, and the number of its line in the file."""

    line: int
    cells: list[str]


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of cells, as text. Of a large text, only the first `rows` are split, and `unsplit` holds
    its other lines.

    `margin` counts the empty columns cut from the left, and `marks` are the decimal marks. Readers
    add to `notes` whatever they leave out or assume.
    """

    rows: list[Row]
    options: ReadOptions = field(default_factory=ReadOptions)
    unsplit: Lines = field(default_factory=list)
    separator: str | None = None
    margin: int = 0
    marks: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.rows) + len(self.unsplit)

    def blocks(self) -> Iterator[Lines]:
        """The unsplit lines, a few milliseconds' work at a time."""
        stride = max(1, _BLOCK_CHARACTERS // (len(self.unsplit[0][1]) + 40)) if self.unsplit else 1
        for first in range(0, len(self.unsplit), stride):
            report(first / len(self.unsplit))
            yield self.unsplit[first : first + stride]

    def split(self, lines: Lines) -> list[Row]:
        """Some of the unsplit lines as rows, treated as the first rows were."""
        rows = _split_lines(lines, self.separator)
        rows = [row for row in rows if any(row.cells) and not _is_comment(row)]
        rows = _without_thousands_separators(rows, self.marks)
        # A value in the margin stays, so that its row is reported as too long.
        return [
            row if any(row.cells[: self.margin]) else Row(row.line, row.cells[self.margin :])
            for row in rows
        ]

    def whole(self) -> "Table":
        """The table with every line split."""
        unsplit = [row for block in self.blocks() for row in self.split(block)]
        return replace(self, rows=self.rows + unsplit, unsplit=[])


def split_table(text: str, options: ReadOptions | None = None, trim: bool = True) -> Table:
    """The rows that hold anything, without comment lines (#) and wholly empty outer columns.
    Without `trim`, empty cells count: those columns stay, and so do rows of separators alone.
    """
    options = options or ReadOptions()
    lines = numbered_lines(text, strip=False)
    separator = _SEPARATORS.get(options.separator, _guess_separator(text, lines, trim))
    lazy = trim and len(text) > _LARGE_CHARACTERS and options.examples == "rows"
    if not lazy or any(line.count('"') % 2 for _, line in lines):  # a cell may span lines
        return table_of(_split(text, separator), options, separator, trim)
    rows = _split_lines(lines[:_SAMPLED_LINES], separator)
    return replace(table_of(rows, options, separator), unsplit=lines[_SAMPLED_LINES:])


def _guess_separator(text: str, lines: Lines, trim: bool) -> str | None:
    """The separator in the last lines, which hold data rather than titles, or None for spaces.

    A comma comes after the semicolon and the tab, since next to those it is a decimal comma.
    """
    last = [line for _, line in lines[-200:] if not line.lstrip().startswith("#")][-2:]
    ending = re.sub(r'"[^"]*"', "", "".join(line.strip() if trim else line for line in last))
    if not trim and "\t" in text[-2000:].rstrip("\r\n"):
        ending += "\t"  # a row of tabs alone is not among `lines`
    return next((mark for mark in ";\t|," if mark in ending), None)


def table_of(
    rows: list[Row], options: ReadOptions, separator: str | None, trim: bool = True
) -> Table:
    """A table of rows that are already split. `trim` is as in `split_table`."""
    rows = [row for row in rows if any(row.cells) or (len(row.cells) > 1 and not trim)]
    rows = [row for row in rows if not _is_comment(row)]
    if not rows:
        raise InputError("there are no rows of values")
    seen = decimal_marks({cell for row in rows for cell in row.cells})
    marks = _MARKS.get(options.decimal) or seen or ({".", ","} if separator == ";" else set())
    rows = _without_thousands_separators(rows, marks)
    margin = 0
    if trim:
        rows, margin = _without_empty_columns(rows)
    if options.examples == "columns":
        rows = _transposed(rows)
    return Table(rows, options, separator=separator, margin=margin, marks=marks)


def _without_empty_columns(rows: list[Row]) -> tuple[list[Row], int]:
    """The rows without their empty outer columns, and how many were cut from the left."""
    # A title may stand to the left of its table.
    wide = [row for row in rows if sum(map(bool, row.cells)) > 1] or rows
    margin = min(next(k for k, cell in enumerate(row.cells) if cell) for row in wide)
    end = max(len(without_padding(row.cells)) for row in rows)
    trimmed = []
    for row in rows:
        start = 0 if any(row.cells[:margin]) else margin
        trimmed.append(Row(row.line, row.cells[start:end]))
    return trimmed, margin


def without_padding(cells: list[str]) -> list[str]:
    """The cells up to the last one that is not empty."""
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


def _split_lines(lines: Lines, separator: str | None) -> list[Row]:
    return [row for number, line in lines for row in _split(line, separator, number - 1)]


def _without_thousands_separators(rows: list[Row], marks: set[str]) -> list[Row]:
    return [
        Row(
            line,
            [
                without_thousands_separators(cell, marks, line) if len(cell) > 4 else cell
                for cell in cells
            ],
        )
        for line, cells in rows
    ]


def _transposed(rows: list[Row]) -> list[Row]:
    """Columns as rows, without any titles above them."""
    width = len(without_padding(rows[-1].cells))
    start = next(
        k for k, row in enumerate(rows) if len(without_padding(row.cells)) >= min(2, width)
    )
    columns = range(max(len(row.cells) for row in rows[start:]))
    transposed = [
        Row(k + 1, ["".join(row.cells[k : k + 1]) for row in rows[start:]]) for k in columns
    ]
    return [row for row in transposed if any(row.cells)]


def _is_comment(row: Row) -> bool:
    """Whether a row is a comment, or the line by which a spreadsheet names its separator. A lone
    "#" heads a column of row numbers, and "#N/A" is a failed formula that must be reported, not
    skipped."""
    first = row.cells[0]
    if first == "#":
        return not any(cell.isalnum() for cell in row.cells[1:2]) or len(row.cells) == 1
    return first.startswith("sep=") or bool(re.match(r"#(?![A-Z/]+[0!?A]+$)", first))
