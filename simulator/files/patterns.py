"""Training patterns as text: one example a row."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.boltzmann.patterns import Patterns, as_patterns
from simulator.deep.examples import require_one_scale
from simulator.errors import InputError
from simulator.files.table import Row, split_table
from simulator.files.text import is_missing, naming, parse_label, parse_number, quoted, read_text

_WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
NOT_DATA = {"label", "index", "id", "#", "unnamed: 0", ""}


def read_patterns(path: str | Path) -> Patterns:
    """Rows of 0/1, ±1, true/false or bare digits like 0110, under optional titles and a header.

    A column headed "label", "index" or "id", or with a blank heading, is not part of the pattern.
    """
    with naming(path):
        return patterns_from_rows(split_table(read_text(Path(path))))


def cell_value(cell: str) -> float | None:
    return _WORDS.get(cell.lower(), parse_number(cell, decimal_comma=True))


def _holds_values(row: Row, width: int) -> bool:
    """Whether this is data, if faulty, rather than a title or a header. `width` is the table's."""
    cells = [cell for cell in row.cells if cell]
    counting = [str(k) for k in range(len(cells) + 1)]
    if len(cells) > 2 and cells in (counting[:-1], counting[1:]):
        return False  # numbered columns
    values = [cell_value(cell) for cell in cells]
    words = sum(v is None and not is_missing(cell) for v, cell in zip(values, cells, strict=True))
    like_data = words == 0 or len(cells) >= width or any(value in (0, 1, -1) for value in values)
    return 2 * words <= len(cells) and like_data


def _heading_row(above: list[Row], width: int) -> Row:
    """The last of the rows above the data, unless that is a row of units under the names."""
    named = [row for row in above[-2:] if len(_without_padding(row.cells)) >= width]
    if len(named) == 2 and width > 1:
        first, last = ([cell.lower() for cell in row.cells] for row in named)
        if len(set(last)) < len(last) or NOT_DATA & set(first) > NOT_DATA & set(last):
            return named[0] if all(first) else named[1]
    return above[-1] if above else Row(0, [])


def _spread_digits(row: Row) -> Row:
    cells = [cell for cell in row.cells if cell]
    if len(cells) == 1 and re.fullmatch(r"[01]\w+|\w[01]{2,}", cells[0], re.ASCII):
        return Row(row.line, list(cells[0]))
    return row


def parse_table(text: str) -> tuple[Floats, tuple[str, ...] | None]:
    """Every row as it stands, repeats included, and the columns' names if there are any."""
    return _table_from_rows(split_table(text))


def patterns_from_rows(rows: list[Row]) -> Patterns:
    return as_patterns(*_table_from_rows(rows))


def _with_digits_spread(rows: list[Row]) -> list[Row]:
    if re.fullmatch(r"[01]{2,}", "".join(rows[-1].cells[:2])) and not any(rows[-1].cells[1:]):
        return [_spread_digits(row) for row in rows]
    return rows


class _Layout(NamedTuple):
    body: list[Row]
    width: int
    kept: list[int]  # the columns that hold values
    header: Row  # without cells, if there is none


def _layout(rows: list[Row], expected: str) -> _Layout:
    usual = len(_without_padding(rows[-1].cells))
    start = next((place for place, row in enumerate(rows) if _holds_values(row, usual)), None)
    if start is None:
        raise InputError(
            f"line {rows[-1].line}: expected {expected}, "
            f"but found {quoted(' '.join(rows[-1].cells))}"
        )
    body = [Row(row.line, _without_padding(row.cells)) for row in rows[start:]]
    width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    heading = _heading_row(rows[:start], width)
    header = _without_padding(heading.cells) if start else []
    if len(header) > width and len(rows[start].cells) >= len(header):
        width = len(header)  # a headed column that is empty throughout is a fault, not padding
        body = [Row(row.line, row.cells[:width]) for row in rows[start:]]
    if len(header) != width or sum(map(bool, header)) < max(min(2, width), width - 1):
        header = []  # a title
    kept = [k for k in range(width) if not header or header[k].lower() not in NOT_DATA]
    if not kept:
        raise InputError(f"line {heading.line}: no column holds values")
    return _Layout(body, width, kept, Row(heading.line, header))


def _table_from_rows(rows: list[Row]) -> tuple[Floats, tuple[str, ...] | None]:
    layout = _layout(_with_digits_spread(rows), "a pattern of 0/1, ±1 or true/false")
    table = _read_values(
        layout, lambda values: np.isin(values, (0, 1, -1)), "0, 1, -1, true or false"
    )
    _require_one_notation(table, layout.body)
    return table, _names(layout)


def _names(layout: _Layout) -> tuple[str, ...] | None:
    header = layout.header.cells
    names = tuple(header[k] for k in layout.kept) if header else None
    if names and len(set(names)) < len(names):
        repeated = Counter(names).most_common(1)[0][0]
        raise InputError(f"line {layout.header.line}: two columns are headed {quoted(repeated)}")
    return names


def numbers_from_rows(rows: list[Row]) -> tuple[Floats, tuple[str, ...] | None]:
    """Any real numbers, and the columns' names if there are any."""
    layout = _layout(rows, "a row of numbers")
    return _read_values(layout, np.isfinite, "a number"), _names(layout)


def levels_from_rows(rows: list[Row]) -> tuple[Floats, list[str] | None]:
    """Like a table of patterns, but with grey levels too; and the column headed "label"."""
    layout = _layout(_with_digits_spread(rows), "a pattern of 0/1, ±1 or true/false")
    table = _read_values(
        layout,
        lambda values: (values == -1) | ((values >= 0) & (values <= 255)),
        "0/1, ±1, true/false or a grey level up to 255",
    )
    _require_one_notation(table, layout.body)
    require_one_scale(
        table, lambda r, c: f"line {layout.body[r].line}, column {layout.kept[c] + 1}"
    )
    headings = [cell.lower() for cell in layout.header.cells]
    if "label" not in headings:
        return table, None
    return table, [parse_label(row.cells[headings.index("label")], row.line) for row in layout.body]


def _without_padding(cells: list[str]) -> list[str]:
    return cells[: max(place for place, cell in enumerate(cells) if cell) + 1]


def _read_values(layout: _Layout, allowed: Callable[[Floats], Bools], expected: str) -> Floats:
    body, width, kept, _ = layout
    table, value = np.empty((len(body), len(kept))), cache(cell_value)  # cells repeat a great deal
    for values, row in zip(table, body, strict=True):
        if len(row.cells) != width:
            raise InputError(
                f"line {row.line} has {len(row.cells)} values, but the others have {width}"
            )
        values[:] = [value(row.cells[column]) for column in kept]  # None becomes NaN
        if not (sound := allowed(values)).all():
            cell = row.cells[column := kept[sound.argmin()]]
            raise InputError(
                f"line {row.line}, column {column + 1}: expected {expected}, "
                f"but found {quoted(cell) if cell else 'an empty cell'}"
            )
    return table


def _require_one_notation(table: Floats, body: list[Row]) -> None:
    if (table == 0).any() and (table == -1).any():
        zero, minus = (body[np.argmax((table == off).any(axis=1))].line for off in (0, -1))
        raise InputError(f"line {zero} has a 0 and line {minus} a -1; use 0/1 or ±1, not both")
