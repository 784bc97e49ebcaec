"""Rows of on/off values with gaps in them: cues to complete, and patterns to learn."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simulator.arrays import Array, Floats
from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.tables.csv_reader import Row, Table
from simulator.files.tables.header_detection import NOT_DATA, cell_value, counts_up, spread_digits
from simulator.files.value_parsing import is_missing

# A failed formula or an infinity is a fault in training data, not a gap.
_GAP_WORDS = {"?", "nan", "na", "n/a"}
_BARE = re.compile(r"[01?]{2,}")


class GapCell(str):
    """A gap that reads as 1, which is valid in either notation, so that headers and columns are
    found as in a table without gaps."""


def with_gaps_filled(table: Table) -> Table:
    """The table with a `GapCell` for each gap below its titles and header. A column that is empty
    throughout is padding or a fault, and stays as it is."""
    rows = table.whole().rows
    if _BARE.fullmatch(rows[-1].cells[0]) and not any(rows[-1].cells[1:]):
        rows = [_spread(row) for row in rows]
    width = len(rows[-1].cells)
    headings = (_is_heading(row, width) or _is_heading(row, width - 1) for row in rows)
    start = next((k for k, is_heading in enumerate(headings) if not is_heading), len(rows))
    used = {k for row in rows[start:] for k, cell in enumerate(row.cells) if cell}

    def filled(column: int, cell: str) -> str:
        is_gap = cell.lower() in _GAP_WORDS or (not cell and column in used)
        return GapCell("1") if is_gap else cell

    body = [Row(line, [filled(*pair) for pair in enumerate(cells)]) for line, cells in rows[start:]]
    return replace(table, rows=rows[:start] + body, unsplit=[])


def _spread(row: Row) -> Row:
    bare = _BARE.fullmatch(row.cells[0]) and not any(row.cells[1:])
    return Row(row.line, list(row.cells[0])) if bare else spread_digits(row)


class Cues(NamedTuple):
    """Rows to complete. `values` has shape (rows, visible units), with NaN for a gap. `off` is how
    the file writes off, 0 or −1, if it ever does."""

    values: Floats
    off: int | None


def cues_in_rows(rows: list[Row], width: int) -> Cues:
    """The cues in a table's rows. The model's `width` is needed, since a gap at the end of a row
    looks like padding."""
    return _as_cues(_from_rows(rows, width))


def cues_in_array(array: Array, width: int) -> Cues:
    """The cues in an array of `width` numbers a row, with NaN for a gap."""
    return _as_cues(_from_array(array, width))


def _as_cues(values: Floats) -> Cues:
    offs = [off for off in (0, -1) if (values == off).any()]
    if len(offs) == 2:
        zero, minus = (np.argmax((values == off).any(axis=1)) + 1 for off in offs)
        raise InputError(f"row {zero} has a 0 and row {minus} a -1; use 0/1 or ±1, not both")
    return Cues(values, offs[0] if offs else None)


def _from_array(array: Array, width: int) -> Floats:
    if array.dtype.kind not in "biuf" or array.ndim < 2 or array[:1].size != width:
        raise InputError(f"expected one array with {width:,} numbers a row, as the model has")
    values = array.reshape(len(array), width).astype(float)
    if not (valid := np.isnan(values) | np.isin(values, (0, 1, -1))).all():
        row, column = np.argwhere(~valid)[0] + 1
        raise InputError(f"row {row}, column {column}: expected 0, 1, -1 or NaN")
    return values


def _is_gap(cell: str) -> bool:
    return cell == "?" or is_missing(cell)


def _is_heading(row: Row, width: int) -> bool:
    """Whether a row is mostly words, or numbers the columns."""
    filled = [cell for cell in row.cells if not _is_gap(cell)]
    numbered = width > 2 and len(filled) == width and counts_up(filled)
    return numbered or 2 * sum(cell_value(cell) is None for cell in filled) > len(filled)


def _from_rows(rows: list[Row], width: int) -> Floats:
    bare = re.compile(rf"[01?]{{{width}}}")
    rows = [
        Row(row.line, list(row.cells[0])) if bare.fullmatch(row.cells[0]) and width > 1 else row
        for row in rows
    ]
    first_value = (
        k for k, row in enumerate(rows) if any(row.cells) and not _is_heading(row, width)
    )
    if (start := next(first_value, None)) is None:
        raise InputError(f"line {rows[-1].line}: expected a row of 0/1 or ±1, with ? for a gap")
    above = [k for k, row in enumerate(rows[:start]) if any(row.cells)]
    header = []
    if above:
        header = rows[above[-1]].cells
        rows = rows[above[-1] + 1 :]
    skipped = [k for k, name in enumerate(header) if name.lower() in NOT_DATA]
    if len(header) - len(skipped) != width:
        skipped = []
    return np.array([_read_row(row, width, skipped) for row in rows])


def _read_row(row: Row, width: int, skipped: list[int]) -> list[float]:
    cells = [(k, cell) for k, cell in enumerate(row.cells) if k not in skipped]
    if len(cells) != width:
        raise InputError(
            f"line {row.line} has {len(cells):,} values, but the model has {width:,} visible units"
        )
    values = []
    for column, cell in cells:
        value = np.nan if _is_gap(cell) else cell_value(cell)
        if value is None or not (_is_gap(cell) or value in (0, 1, -1)):
            raise InputError(
                f"line {row.line}, column {column + 1}: expected 0, 1, -1, ? or an empty cell, "
                f"but found {quoted(cell)}"
            )
        values.append(value)
    return values
