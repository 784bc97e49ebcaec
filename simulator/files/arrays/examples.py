"""Finding examples among arrays and labels in a table, and holding some examples out."""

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
    options = options or ReadOptions()
    table = scaled(table.T if options.examples == "columns" else table, options.white)
    count = len(table)
    lists = [
        a for a in named.values() if a is not named[tables[0]] and a.shape in ((count,), (count, 1))
    ]
    return as_examples(table, lists[0] if len(lists) == 1 else None)
