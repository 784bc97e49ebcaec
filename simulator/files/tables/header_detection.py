"""Finding a table's titles, its header, and the columns that hold values and labels."""

import math
import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats
from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.read_options import ReadOptions
from simulator.files.tables.csv_reader import Row, Table, sampled, without_padding
from simulator.files.tables.headings import LABEL_HEADINGS
from simulator.files.tables.headings import NOT_DATA as NOT_DATA
from simulator.files.tables.headings import counts_up as counts_up
from simulator.files.tables.label_columns import FoundLabels, headed_labels, unheaded_labels
from simulator.files.value_parsing import is_missing, parse_number

_MOST_NOTES = 5
_LONG_LINE = 100  # values
_WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}


@lru_cache(maxsize=1024)  # cells repeat a great deal
def cell_value(cell: str) -> float | None:
    """A cell's number, with true and yes as 1 and false and no as 0; or None."""
    return _WORDS.get(cell.lower(), parse_number(cell, decimal_comma=True))


def _holds_values(row: Row, width: int) -> bool:
    """Whether this is data, if faulty, rather than a title or a header. `width` is the table's."""
    cells = [cell for cell in row.cells if cell]
    numbers = [cell for cell in cells if cell.lower() not in LABEL_HEADINGS | NOT_DATA]
    if len(cells) > 2 and len(numbers) > 1 and counts_up(numbers):
        return False  # numbered columns
    values = [cell_value(cell) for cell in cells]
    words = sum(v is None and not is_missing(cell) for v, cell in zip(values, cells, strict=True))
    like_data = words == 0 or len(cells) >= width or any(value in (0, 1, -1) for value in values)
    return 2 * words <= len(cells) and like_data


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
    sample: Floats = np.empty((0, 0))  # (some rows, width), with NaN for anything but a number
    one_hot: tuple[int, ...] = ()  # the columns that hold labels, if it takes several

    @property
    def headed(self) -> bool:
        return bool(self.header.cells)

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
    sample = _sample(table, body, width, bare)
    layout = Layout(table, body, width, [], None, Row(heading.line, header), bare, sample)
    is_axis = not bits and header[:1] in (["x"], ["t"], ["time"])
    layout, notes = _columns(layout, numbered and not is_axis, pictures=bits)
    if not layout.kept:
        raise InputError(f"line {heading.line or body[0].line}: no column holds values")
    table.notes[:] = [*table.splitting_notes, *_notes_on_rows(layout, start, bits), *notes]
    return layout


def _first_data_row(rows: list[Row], options: ReadOptions, expected: str) -> int:
    """The index of the first row below any titles and header."""
    width = len(without_padding(rows[-1].cells))
    if options.header == "auto":
        start = next((k for k, row in enumerate(rows) if _holds_values(row, width)), len(rows))
        if start < len(rows) and _numbers_two_columns(rows[start : start + 50]):
            start += 1
    else:
        start = next(k for k, row in enumerate(rows) if len(without_padding(row.cells)) >= width)
        if options.header == "yes":
            start += 1
    if start == len(rows):
        found = quoted(" ".join(rows[-1].cells))
        named = width > 1 and len(rows) > 2 and len(rows[-2].cells) == len(rows[-1].cells)
        advice = "; to turn columns of words into bits, give --read bits=one-hot" if named else ""
        raise InputError(f"line {rows[-1].line}: expected {expected}, but found {found}{advice}")
    return start


def _numbers_two_columns(rows: list[Row]) -> bool:
    """Whether the first row is the 0,1 or ,0,1 that pandas writes above unnamed columns. It differs
    from data in having no fractions where they do, or no row number."""
    first, *body = (without_padding(row.cells) for row in rows)
    if not body or any(len(cells) != len(first) for cells in body):
        return False
    if first in (["", "0"], ["", "0", "1"]):
        return len(body) > 2 and len({cells[0] for cells in body}) == len(body)
    columns = zip(*body, strict=True)
    fractions = any(all(re.search(r"[.,]\d", cell) for cell in column) for column in columns)
    bits = all(cell_value(cell) in (0, 1) for cells in body for cell in cells)
    return first in (["0"], ["0", "1"]) and fractions and not bits


def _is_text(row: Row, column: int) -> bool:
    """Whether a cell holds words, as against a value or a mistyped one."""
    cell = "".join(row.cells[column : column + 1])
    return cell_value(cell) is None and not is_missing(cell) and cell[0].isalpha()


def _sample(table: Table, body: list[Row], width: int, bare: bool) -> Floats:
    """The values of some rows from all through the table, with NaN for anything but a number."""
    rows = sampled(body)
    rows += [spread_digits(row) if bare else row for row in table.sample_of_unsplit()]
    values = [[*map(cell_value, row.cells[:width])] for row in rows if len(row.cells) >= width]
    return np.array(values, float).reshape(-1, width)


def _columns(layout: Layout, numbered: bool, pictures: bool) -> tuple[Layout, list[str]]:
    """The layout with its columns of values and of labels, and notes on any others. With
    `numbered`, the first column holds row numbers. With `pictures`, the rest may be pixels."""
    options = layout.table.options
    width = layout.width
    body = layout.body
    headings = [cell.lower() for cell in layout.header.cells]
    if (beyond := max(options.labels or 0, max(options.skipped, default=0) + 1)) > width:
        raise InputError(f"there is no column {beyond:,}; the table has {width:,}")
    found = FoundLabels()
    if options.labels or "label" in headings:
        found = FoundLabels(options.labels - 1 if options.labels else headings.index("label"))
    reasons = dict.fromkeys(options.skipped, "")
    if options.skip != "none":
        reasons = {k: "" for k, name in enumerate(headings) if name in NOT_DATA} | reasons
        if numbered:
            reasons.setdefault(0, " It numbers the rows; to keep it, give --read skip=none.")
        candidates = [k for k in range(width) if k not in reasons and k != found.column]
        worded = [k for k in candidates if len(body) > 2 and all(_is_text(r, k) for r in body)]
        if found.column is None and len(candidates) > 1:
            found = _guessed_labels(layout, candidates, worded, pictures)
        for k in worded:
            reasons[k] = (
                f" It holds words; for labels, give --read labels={k + 1}, "
                "or for data, give --read bits=one-hot."
            )
    taken = {found.column, *found.one_hot}
    notes = [f"Column {k + 1} is left out.{reasons[k]}" for k in sorted(reasons) if k not in taken]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"So are {len(notes) - _MOST_NOTES:,} more columns."]
    kept = [k for k in range(width) if k not in reasons and k not in taken]
    layout = layout._replace(kept=kept, labels=found.column, one_hot=found.one_hot)
    return layout, [*notes, found.note] if found.note else notes


def _guessed_labels(
    layout: Layout, candidates: list[int], worded: list[int], pictures: bool
) -> FoundLabels:
    """The labels among the `candidates`, of which the `worded` hold no numbers."""
    if layout.headed:
        found = headed_labels(layout.header.cells, candidates, layout.sample)
        if found.note:
            return found
    elif len(worded) == 1:
        note = (
            f"Column {worded[0] + 1} holds words, which are taken for labels; "
            "if they are data, give --read bits=one-hot."
        )
        return FoundLabels(worded[0], note=note)
    names = {re.sub(r"\d", "", cell) for cell in layout.header.cells}
    if not pictures or worded or len(names) > 3 or not len(layout.sample):
        return FoundLabels()
    return unheaded_labels(candidates, layout.sample, layout.table.options.width)


def _notes_on_rows(layout: Layout, start: int, bits: bool) -> list[str]:
    """What was assumed about the first rows, `start` of which stand above the data."""
    header = layout.header
    first = layout.body[0]
    guessed = layout.table.options.header == "auto"
    notes = []
    top = header.line if header.cells else first.line
    above = [row.line for row in layout.table.rows[:start]]
    if above and above[0] < top:
        notes.append(f"The lines above line {top} are taken for titles.")
    if above and above[-1] > top:
        notes.append(f"Line {above[-1]}, under the header, is left out.")
    if guessed and header.cells and counts_up(header.cells):
        notes.append(
            f"Line {header.line} is taken to number the columns; "
            "if it is data, give --read header=no."
        )
    elif guessed and not header.cells and not bits and first.cells in (["0"], ["0", "1"]):
        notes.append(
            f"Line {first.line} is read as data; if it numbers the columns, give --read header=yes."
        )
    count = len(layout.kept)
    if bits and len(layout.table) == 1 and count >= _LONG_LINE:
        sides = [side for side in range(4, math.isqrt(count // 2) + 1) if count % side**2 == 0]
        notes.append(
            f"The one line of {count:,} values is read as one example; to cut it into square "
            f"pictures, give --read width={max(sides, default='N')}."
        )
    return notes
