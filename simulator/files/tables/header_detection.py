"""Finding a table's titles, header, labels and values, and reading those values."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.tables.csv_reader import Row, Table, without_padding
from simulator.files.value_parsing import is_missing, parse_number

NOT_DATA = {"label", "index", "id", "#", "unnamed: 0", ""}
_WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}


@lru_cache(maxsize=1024)  # cells repeat a great deal
def cell_value(cell: str) -> float | None:
    return _WORDS.get(cell.lower(), parse_number(cell, decimal_comma=True))


def _holds_values(row: Row, width: int) -> bool:
    """Whether this is data, if faulty, rather than a title or a header. `width` is the table's."""
    cells = [cell for cell in row.cells if cell]
    if len(cells) > 2 and _counts_up(cells):
        return False  # numbered columns
    values = [cell_value(cell) for cell in cells]
    words = sum(v is None and not is_missing(cell) for v, cell in zip(values, cells, strict=True))
    like_data = words == 0 or len(cells) >= width or any(value in (0, 1, -1) for value in values)
    return 2 * words <= len(cells) and like_data


def _counts_up(cells: list[str]) -> bool:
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
    cells = [cell for cell in row.cells if cell]
    if len(cells) == 1 and re.fullmatch(r"[01]\w+|\w[01]{2,}", cells[0], re.ASCII):
        return Row(row.line, list(cells[0]))
    return row


def has_bare_digits(table: Table) -> bool:
    """Rows like 0110."""
    cells = table.rows[-1].cells
    return bool(re.fullmatch(r"[01]{2,}", cells[0])) and not any(cells[1:])


class Layout(NamedTuple):
    table: Table
    body: list[Row]
    width: int
    kept: list[int]  # the columns that hold values
    labels: int | None
    header: Row  # without cells, if there is none
    bare: bool

    @property
    def names(self) -> tuple[str, ...] | None:
        names = tuple(self.header.cells[k] for k in self.kept) if self.header.cells else None
        if names and len(set(names)) < len(names):
            repeated = Counter(names).most_common(1)[0][0]
            raise InputError(f"line {self.header.line}: two columns are headed {quoted(repeated)}")
        return names


def layout_of(table: Table, expected: str, bits: bool) -> Layout:
    """With `bits`, rows may be bare digits."""
    bare = bits and has_bare_digits(table)
    rows = [spread_digits(row) for row in table.rows] if bare else table.rows
    usual = len(without_padding(rows[-1].cells))
    told = table.options.header
    start = next((place for place, row in enumerate(rows) if _holds_values(row, usual)), None)
    if told != "auto":
        wide = next(k for k, row in enumerate(rows) if len(without_padding(row.cells)) >= usual)
        start = wide + (told == "yes")
    if start is None or start == len(rows):
        found = quoted(" ".join(rows[-1].cells))
        raise InputError(f"line {rows[-1].line}: expected {expected}, but found {found}")
    body = [Row(row.line, without_padding(row.cells)) for row in rows[start:]]
    width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    heading = _heading_row(rows[:start], width)
    header = without_padding(heading.cells) if start else []
    if len(header) > width and len(rows[start].cells) >= len(header):
        width = len(header)  # a headed column that is empty throughout is a fault, not padding
        body = [Row(row.line, row.cells[:width]) for row in rows[start:]]
    numbered = len(body) > 3 and width > 2 - bits and _counts_up([row.cells[0] for row in body])
    if numbered and len(header) == width - 1:
        header = ["", *header]  # as R writes it
    if len(header) != width or sum(map(bool, header)) < max(min(2, width), width - 1):
        header = []  # a title
    kept, labels = _columns(table, header, body, width, numbered and (bits or not header))
    if not kept:
        raise InputError(f"line {heading.line or body[0].line}: no column holds values")
    left_out = sorted(set(range(width)) - {*kept, labels})
    first = heading.line if header else body[0].line
    table.notes[:] = [
        *[f"The lines above line {first} are taken for titles."] * (start > bool(header)),
        *(f"Column {k + 1} is left out." for k in left_out[:5]),
    ]
    return Layout(table, body, width, kept, labels, Row(heading.line, header), bare)


def _is_text(row: Row, column: int) -> bool:
    """Words, as against a value or a slip in one."""
    cell = "".join(row.cells[column : column + 1])
    return (
        cell_value(cell) is None
        and not is_missing(cell)
        and bool(re.fullmatch(r"[^\W\d]\D+", cell))
    )


def _columns(
    table: Table, header: list[str], body: list[Row], width: int, numbered: bool
) -> tuple[list[int], int | None]:
    """Those that hold values, and the one that holds labels."""
    options = table.options
    headings = [cell.lower() for cell in header]
    if (beyond := max(options.labels or 0, max(options.skipped, default=0) + 1)) > width:
        raise InputError(f"there is no column {beyond:,}; the table has {width:,}")
    labels = headings.index("label") if "label" in headings else None
    labels = options.labels - 1 if options.labels else labels
    unwanted = {k for k, name in enumerate(headings) if name in NOT_DATA}
    unwanted |= {0} if numbered else set()
    unwanted |= {
        k for k in range(len(header)) if len(body) > 2 and all(_is_text(r, k) for r in body)
    }
    unwanted = options.skipped if options.skip == "none" else unwanted | options.skipped
    return [k for k in range(width) if k not in unwanted and k != labels], labels
