"""Finding a table's titles, its header, and the columns that hold values and labels."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.read_options import ReadOptions
from simulator.files.tables.csv_reader import Row, Table, without_padding
from simulator.files.value_parsing import is_missing, parse_number

NOT_DATA = {"label", "index", "id", "#", "unnamed: 0", ""}
_WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}


@lru_cache(maxsize=1024)  # cells repeat a great deal
def cell_value(cell: str) -> float | None:
    """A cell's number, with true and yes as 1 and false and no as 0; or None."""
    return _WORDS.get(cell.lower(), parse_number(cell, decimal_comma=True))


def _holds_values(row: Row, width: int) -> bool:
    """Whether this is data, if faulty, rather than a title or a header. `width` is the table's."""
    cells = [cell for cell in row.cells if cell]
    if len(cells) > 2 and counts_up(cells):
        return False  # numbered columns
    values = [cell_value(cell) for cell in cells]
    words = sum(v is None and not is_missing(cell) for v, cell in zip(values, cells, strict=True))
    like_data = words == 0 or len(cells) >= width or any(value in (0, 1, -1) for value in values)
    return 2 * words <= len(cells) and like_data


def counts_up(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    counting = [str(k) for k in range(len(cells) + 1)]
    return cells in (counting[:-1], counting[1:])


def _heading_row(above: list[Row], width: int) -> Row:
    """The last of the rows above the data, unless that is a row of units under the names."""
    named = [row for row in above[-2:] if len(without_padding(row.cells)) >= width]
    if len(named) == 2 and width > 1:
        first, last = ([cell.lower() for cell in row.cells] for row in named)
        if len(set(last)) < len(last) or NOT_DATA & set(first) > NOT_DATA & set(last):
            return named[0] if all(first) else named[1]
    return above[-1] if above else Row(0, [])


def spread_digits(row: Row) -> Row:
    """A row like 0110, with a cell for each digit. Any other row is unchanged."""
    cells = [cell for cell in row.cells if cell]
    if len(cells) == 1 and re.fullmatch(r"[01]\w+|\w[01]{2,}", cells[0], re.ASCII):
        return Row(row.line, list(cells[0]))
    return row


def has_bare_digits(table: Table) -> bool:
    """Whether the rows are digits without separators, like 0110."""
    cells = table.rows[-1].cells
    return bool(re.fullmatch(r"[01]{2,}", cells[0])) and not any(cells[1:])


class Layout(NamedTuple):
    """Where a table's values are: in the `body` rows, each `width` cells wide."""

    table: Table
    body: list[Row]
    width: int
    kept: list[int]  # the columns that hold values
    labels: int | None  # the column that holds labels
    header: Row  # without cells, if there is none
    bare: bool  # whether the rows are digits without separators

    @property
    def names(self) -> tuple[str, ...] | None:
        """The headings of the columns of values, or None without a header."""
        names = tuple(self.header.cells[k] for k in self.kept) if self.header.cells else None
        if names and len(set(names)) < len(names):
            repeated = Counter(names).most_common(1)[0][0]
            raise InputError(f"line {self.header.line}: two columns are headed {quoted(repeated)}")
        return names


def layout_of(table: Table, expected: str, bits: bool) -> Layout:
    """The table's layout. With `bits`, rows may be bare digits. `expected` describes a row of
    data, for the error if there is none."""
    bare = bits and has_bare_digits(table)
    rows = [spread_digits(row) for row in table.rows] if bare else table.rows
    start = _first_data_row(rows, table.options, expected)
    body = [Row(row.line, without_padding(row.cells)) for row in rows[start:]]
    width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    heading = _heading_row(rows[:start], width)
    header = without_padding(heading.cells) if start else []
    if len(header) > width and len(rows[start].cells) >= len(header):
        width = len(header)  # a headed column that is empty throughout is a fault, not padding
        body = [Row(row.line, row.cells[:width]) for row in rows[start:]]
    least_width = 2 if bits else 3  # of two numbers a row, the first may well be x
    numbered = len(body) > 3 and width >= least_width and counts_up([row.cells[0] for row in body])
    if numbered and len(header) == width - 1:
        header = ["", *header]  # as R writes it
    if len(header) != width or sum(map(bool, header)) < max(min(2, width), width - 1):
        header = []  # a title
    kept, labels = _columns(table, header, body, width, numbered and (bits or not header))
    if not kept:
        raise InputError(f"line {heading.line or body[0].line}: no column holds values")
    table.notes.clear()
    header_rows = 1 if header else 0
    if start > header_rows:
        first_line = heading.line if header else body[0].line
        table.notes.append(f"The lines above line {first_line} are taken for titles.")
    left_out = sorted(set(range(width)) - {*kept, labels})
    table.notes.extend(f"Column {column + 1} is left out." for column in left_out[:5])
    return Layout(table, body, width, kept, labels, Row(heading.line, header), bare)


def _first_data_row(rows: list[Row], options: ReadOptions, expected: str) -> int:
    """The index of the first row below any titles and header."""
    width = len(without_padding(rows[-1].cells))
    if options.header == "auto":
        start = next((k for k, row in enumerate(rows) if _holds_values(row, width)), len(rows))
    else:
        start = next(k for k, row in enumerate(rows) if len(without_padding(row.cells)) >= width)
        if options.header == "yes":
            start += 1
    if start == len(rows):
        found = quoted(" ".join(rows[-1].cells))
        raise InputError(f"line {rows[-1].line}: expected {expected}, but found {found}")
    return start


def _is_text(row: Row, column: int) -> bool:
    """Whether a cell holds words, as against a value or a mistyped one."""
    cell = "".join(row.cells[column : column + 1])
    return (
        cell_value(cell) is None
        and not is_missing(cell)
        and bool(re.fullmatch(r"[^\W\d]\D+", cell))
    )


def _columns(
    table: Table, header: list[str], body: list[Row], width: int, numbered: bool
) -> tuple[list[int], int | None]:
    """The columns that hold values, and the one that holds labels. With `numbered`, the first
    column holds row numbers."""
    options = table.options
    headings = [cell.lower() for cell in header]
    if (beyond := max(options.labels or 0, max(options.skipped, default=0) + 1)) > width:
        raise InputError(f"there is no column {beyond:,}; the table has {width:,}")
    labels = None
    if options.labels:
        labels = options.labels - 1
    elif "label" in headings:
        labels = headings.index("label")
    unwanted = set(options.skipped)
    if options.skip != "none":
        unwanted |= {k for k, name in enumerate(headings) if name in NOT_DATA}
        if numbered:
            unwanted.add(0)
        if len(body) > 2:
            unwanted |= {k for k in range(len(header)) if all(_is_text(row, k) for row in body)}
    return [k for k in range(width) if k not in unwanted and k != labels], labels
