"""Finding examples among arrays and labels in a table, and holding some examples out."""

from collections.abc import Mapping

import numpy as np

from simulator.arrays import Array
from simulator.deep.examples import Dataset, Examples, as_examples
from simulator.errors import InputError
from simulator.files.reading import ReadOptions
from simulator.files.tables.csv_reader import Table
from simulator.files.tables.patterns import scaled
from simulator.files.text import parse_label, parse_number, quoted

_LEAST_TO_SPLIT = 300
_LABEL_HEADINGS = {"label", "labels", "class", "target", "y"}


def examples_from_arrays(
    arrays: Mapping[str, Array], part: str = "train", reading: ReadOptions | None = None
) -> Examples:
    """The one table, or the one whose name has `part` in it, with the list that goes with it."""
    named = {name: array for name, array in arrays.items() if part in name.lower()} or arrays
    tables = [name for name, array in named.items() if array.ndim > 1 and array[:1].size > 1]
    if len(named) == 1:
        tables = list(named)
    if len(tables) != 1:
        found = ", ".join(map(quoted, list(arrays)[:8]))
        raise InputError(f"expected one table of examples, or one named '{part}'; found {found}")
    table = named[tables[0]]
    if table.ndim < 2:
        raise InputError("this is one list, such as labels; examples need a row or picture each")
    reading = reading or ReadOptions()
    table = scaled(table.T if reading.examples == "columns" else table, reading.white)
    count = len(table)
    lists = [
        a for a in named.values() if a is not named[tables[0]] and a.shape in ((count,), (count, 1))
    ]
    return as_examples(table, lists[0] if len(lists) == 1 else None)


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


def with_held_out(title: str, examples: Examples, least: int = _LEAST_TO_SPLIT) -> Dataset:
    """Holds out a random sixth of a large set, the same each time."""
    if len(examples) < least:
        return Dataset(title, examples)
    held = np.random.default_rng(0).permutation(len(examples)) < len(examples) // 6
    if examples.labels is not None:  # a class that is never learned could never be named
        held &= np.isin(examples.labels, examples.labels[~held])
    train, test = (examples.subset(np.flatnonzero(rows)) for rows in (~held, held))
    return Dataset(title, train, test or None)
