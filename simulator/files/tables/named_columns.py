"""Finding the header and the columns of a table whose cells may be words as well as numbers."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.tables.csv_reader import Row, Table, without_padding
from simulator.files.tables.headings import counts_up
from simulator.files.value_parsing import parse_number

_GAPS = {"", "?", "nan", "na", "n/a", "#n/a", "null", "<na>"}
_SAMPLED_ROWS = 200


def is_gap(cell: str) -> bool:
    return cell.lower() in _GAPS


def number_in(cell: str) -> float | None:
    return parse_number(cell, decimal_comma=True)


def is_word(cell: str) -> bool:
    return not is_gap(cell) and number_in(cell) is None


def composed(cell: str) -> str:
    """A word in its one spelling: accents are composed, and the apostrophe that keeps a spreadsheet
    from running it as a formula is gone."""
    guarded = cell.startswith(("'=", "'+", "'-", "'@"))
    return unicodedata.normalize("NFC", cell[1:] if guarded else cell)


class NamedColumns(NamedTuple):
    """A table's `body`, in rows of equal length, and a name for each column: its heading, or else
    "column 3". `header` is empty if there is none."""

    header: list[str]
    names: list[str]
    body: list[Row]

    def cells(self, place: int) -> list[str]:
        return [row.cells[place] for row in self.body]

    def fault(self, place: int, cell: str, cause: str) -> InputError:
        """The error for the first such `cell` in a column."""
        line = next(row.line for row in self.body if row.cells[place] == cell)
        heading = f" ({quoted(self.names[place])})" if self.header else ""
        return InputError(f"line {line}, column {place + 1}{heading}: {cause}")

    def place_of(self, name: str) -> int:
        if self.names.count(name) > 1:
            raise InputError(f"two columns are headed {quoted(name)}")
        return self.names.index(name)


def named_columns(table: Table, ragged: bool, expected: Sequence[str] = ()) -> NamedColumns:
    """With `ragged`, as in a workbook, a row may stop at its last value. `expected` are the names
    that a model knows the columns by."""
    rows = table.whole().rows
    lengths = Counter(len(row.cells) for row in reversed(rows))
    width = max(lengths) if ragged else lengths.most_common(1)[0][0]
    if not ragged and max(lengths) > width:  # one long row pads no other
        rows = [Row(line, cells[:width] + without_padding(cells[width:])) for line, cells in rows]
    start = next((k for k, row in enumerate(rows) if not _is_title(row, width)), 0)
    if start:
        table.notes.append(f"The lines above line {rows[start].line} are taken for titles.")
    first, *rest = rows[start:]
    header = first.cells if _is_header(table, first, rest[:_SAMPLED_ROWS], expected) else []
    body = rest if header else [first, *rest]
    if not body:
        raise InputError(f"line {first.line}: there are no rows below the header")
    if ragged:
        header, *padded = (
            cells and cells + [""] * (width - len(cells))
            for cells in (header, *(row.cells for row in body))
        )
        body = [Row(row.line, cells) for row, cells in zip(body, padded, strict=True)]
    elif header and len(header) == width - 1:
        header = ["", *header]  # as R writes it, over the rows' names
    for row in [Row(first.line, header or first.cells), *body][int(not header) :]:
        if len(row.cells) != width:
            raise InputError(
                f"line {row.line} has {len(row.cells)} values, but the others have {width}"
            )
    names = [
        composed(heading) or f"column {table.margin + k + 1}"
        for k, heading in enumerate(header or [""] * width)
    ]
    return NamedColumns(header, names, body)


def _is_title(row: Row, width: int) -> bool:
    """Whether a row is words alone, too few to head the columns."""
    filled = [cell for cell in row.cells if cell]
    is_short = len(row.cells) < width - 1 or (len(row.cells) == 1 and width == 2)
    is_phrase = len(filled) == 1 and width > 2 and " " in filled[0]
    return (is_short or is_phrase) and any(map(is_word, filled))


def _is_header(table: Table, first: Row, below: list[Row], expected: Sequence[str]) -> bool:
    """Notes the choice, unless there is a word above every column of numbers."""
    if table.options.header != "auto":
        return table.options.header == "yes"
    known = set(expected) & set(map(composed, first.cells))
    if known and (len(known) == len(expected) or any(map(is_word, known))):
        return True
    columns = [
        (top, [cell for row in below for cell in row.cells[k : k + 1] if not is_gap(cell)])
        for k, top in enumerate(first.cells)
        if top
    ]
    over_numbers = [top for top, cells in columns if cells and not any(map(is_word, cells))]
    if over_numbers and all(map(is_word, over_numbers)):
        return True
    filled = [top for top, _ in columns]
    if over_numbers:
        numbered = len(filled) > 2 and counts_up(filled) and not expected
        headed = numbered or any(map(is_word, over_numbers))
    else:
        headed = not expected and not any(top in cells or is_gap(top) for top, cells in columns)
    taken, other = ("the header", "no") if headed else ("data", "yes")
    table.notes.append(
        f"Line {first.line} is taken for {taken}; if it is not, give --read header={other}."
    )
    return headed
