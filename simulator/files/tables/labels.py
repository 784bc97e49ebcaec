"""A table that holds one label for each example of another file."""

import numpy as np

from simulator.arrays import Array
from simulator.errors import InputError
from simulator.files.tables.csv_reader import Table
from simulator.files.value_parsing import parse_label, parse_number

_LABEL_HEADINGS = {"label", "labels", "class", "target", "y"}


def labels_in(table: Table, count: int) -> Array:
    rows = table.whole().rows
    if len(rows) == 1 < count:
        return np.array([parse_label(cell, rows[0].line) for cell in rows[0].cells])
    headed = (k for k, row in enumerate(rows) if _LABEL_HEADINGS & set(map(str.lower, row.cells)))
    column = 0
    start = next(headed, None)
    if start is not None and (len(rows) > count or "label" in str(rows[start].cells).lower()):
        column = next(k for k, c in enumerate(rows[start].cells) if c.lower() in _LABEL_HEADINGS)
        rows = rows[start + 1 :]
    elif len(rows) == count + 1 and parse_number(rows[0].cells[0]) is None:
        rows = rows[1:]
    elif crowded := next((row for row in rows if any(row.cells[1:])), None):
        raise InputError(f"line {crowded.line}: expected one label a line, or a column 'label'")
    return np.array(
        [parse_label("".join(row.cells[column : column + 1]), row.line) for row in rows]
    )
