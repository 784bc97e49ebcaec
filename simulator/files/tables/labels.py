"""A table that holds one label for each example of another file."""

import numpy as np

from simulator.arrays import Array
from simulator.errors import InputError
from simulator.files.tables.csv_reader import Row, Table
from simulator.files.tables.headings import LABEL_HEADINGS
from simulator.files.value_parsing import parse_label, parse_number

_LABEL_HEADINGS = {*LABEL_HEADINGS, "y"}


def labels_in(table: Table, count: int) -> Array:
    """The labels of `count` examples: in one row, one a line, or in a column headed as labels."""
    rows = table.whole().rows
    if len(rows) == 1 and count > 1:
        return np.array([parse_label(cell, rows[0].line) for cell in rows[0].cells])
    column = 0
    header = next((k for k, row in enumerate(rows) if _label_columns(row)), None)
    if header is not None and (len(rows) > count or "label" in str(rows[header].cells).lower()):
        column = _label_columns(rows[header])[0]
        rows = rows[header + 1 :]
    elif len(rows) == count + 1 and parse_number(rows[0].cells[0]) is None:
        rows = rows[1:]
    elif wide := next((row for row in rows if any(row.cells[1:])), None):
        raise InputError(f"line {wide.line}: expected one label a line, or a column 'label'")
    return np.array(
        [parse_label("".join(row.cells[column : column + 1]), row.line) for row in rows]
    )


def _label_columns(row: Row) -> list[int]:
    return [k for k, cell in enumerate(row.cells) if cell.lower() in _LABEL_HEADINGS]
