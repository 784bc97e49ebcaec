"""Finding the examples and their labels among named arrays."""

from collections.abc import Callable, Mapping

import numpy as np

from simulator.arrays import Array
from simulator.deep.examples import Examples, as_examples
from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.read_options import ReadOptions
from simulator.files.tables.patterns import scaled


def examples_from_arrays(
    arrays: Mapping[str, Array],
    part: str = "train",
    options: ReadOptions | None = None,
    add_note: Callable[[str], None] = lambda _: None,
) -> Examples:
    """The examples in the only table, or in the one whose name has `part` in it. A list of the same
    length, or a narrower one-hot table, gives their labels."""
    named = {name: array for name, array in arrays.items() if part in name.lower()} or dict(arrays)
    tables = [name for name, array in named.items() if array.ndim > 1 and array[:1].size > 1]
    if len(named) == 1:
        tables = list(named)
    if len(tables) == 2:
        narrow, wide = sorted(tables, key=lambda name: named[name].size)
        if len(named[narrow]) == len(named[wide]) and _is_one_hot(named[narrow]):
            add_note(f"{quoted(narrow)} is one-hot; its columns are the labels, counted from 0.")
            named[narrow] = named[narrow].argmax(axis=1)
            tables = [wide]
    if len(tables) != 1:
        found = ", ".join(map(quoted, list(arrays)[:8]))
        raise InputError(f"expected one table of examples, or one named '{part}'; found {found}")
    table = named.pop(tables[0])
    if table.ndim < 2:
        raise InputError("this is one list, such as labels; examples need a row or picture each")
    options = options or ReadOptions()
    table = scaled(table.T if options.examples == "columns" else table, options.white)
    count = len(table)
    lists = [name for name, array in named.items() if array.shape in ((count,), (count, 1))]
    labels = named.pop(lists[0]) if len(lists) == 1 else None
    unnamed = [
        name for name in arrays if "train" not in name.lower() and "test" not in name.lower()
    ]
    used = {tables[0], *(lists if labels is not None else ())}
    if others := [name for name in dict.fromkeys([*named, *unnamed]) if name not in used]:
        add_note(f"Arrays left out: {', '.join(map(quoted, others[:8]))}.")
    return as_examples(table, labels)


def _is_one_hot(table: Array) -> bool:
    if table.ndim != 2 or table.dtype.kind not in "biuf":
        return False
    return bool(np.isin(table, (0, 1)).all() and (table.sum(axis=1) == 1).all())
