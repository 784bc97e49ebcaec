"""Finding the examples and their labels among named arrays."""

from collections.abc import Mapping

from simulator.arrays import Array
from simulator.deep.examples import Examples, as_examples
from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.read_options import ReadOptions
from simulator.files.tables.patterns import scaled


def examples_from_arrays(
    arrays: Mapping[str, Array], part: str = "train", options: ReadOptions | None = None
) -> Examples:
    """The examples in the only table, or in the one whose name has `part` in it. A list of the same
    length gives their labels."""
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
    options = options or ReadOptions()
    table = scaled(table.T if options.examples == "columns" else table, options.white)
    count = len(table)
    others = (array for name, array in named.items() if name != tables[0])
    lists = [array for array in others if array.shape in ((count,), (count, 1))]
    return as_examples(table, lists[0] if len(lists) == 1 else None)
