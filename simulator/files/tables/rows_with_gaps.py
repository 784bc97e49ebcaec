"""Rows of on/off values with gaps in them."""

import re
from typing import NamedTuple

import numpy as np

from simulator.arrays import Array, Floats
from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.tables.csv_reader import Row
from simulator.files.tables.header_detection import NOT_DATA, cell_value
from simulator.files.value_parsing import is_missing


class Cues(NamedTuple):
    """`values` has NaN for a gap. `off` is how the file writes off, if it ever does."""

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
    if not (sound := np.isnan(values) | np.isin(values, (0, 1, -1))).all():
        row, column = np.argwhere(~sound)[0] + 1
        raise InputError(f"row {row}, column {column}: expected 0, 1, -1 or NaN")
    return values


def _is_gap(cell: str) -> bool:
    return cell == "?" or is_missing(cell)


def _is_heading(row: Row, width: int) -> bool:
    """Mostly words, or numbered columns."""
    filled = [cell for cell in row.cells if not _is_gap(cell)]
    counting = [str(k) for k in range(width + 1)]
    numbered = width > 2 and filled in (counting[:-1], counting[1:])
    return numbered or 2 * sum(cell_value(cell) is None for cell in filled) > len(filled)


def _from_rows(rows: list[Row], width: int) -> Floats:
    bare = re.compile(rf"[01?]{{{width}}}")
    rows = [
        Row(r.line, list(r.cells[0])) if bare.fullmatch(r.cells[0]) and width > 1 else r
        for r in rows
    ]
    first_value = (
        k for k, row in enumerate(rows) if any(row.cells) and not _is_heading(row, width)
    )
    if (start := next(first_value, None)) is None:
        raise InputError(f"line {rows[-1].line}: expected a row of 0/1 or ±1, with ? for a gap")
    above = [k for k, row in enumerate(rows[:start]) if any(row.cells)]
    header, rows = (rows[above[-1]].cells, rows[above[-1] + 1 :]) if above else (None, rows)
    skipped = [k for k, name in enumerate(header or ()) if name.lower() in NOT_DATA]
    skipped = skipped if len(header or ()) - len(skipped) == width else []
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
