"""Examples with grey levels and labels, from text, IDX, npy or npz."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from simulator.arrays import Array
from simulator.deep.examples import Dataset, Examples, as_examples
from simulator.errors import InputError
from simulator.files.binary import holds_arrays, read_arrays
from simulator.files.patterns import levels_from_rows
from simulator.files.table import split_table
from simulator.files.text import naming, parse_label, parse_number, quoted, read_text

_LEAST_TO_SPLIT = 300
_TO_LABELS = {"images": "labels", "idx3": "idx1"}
_LABEL_HEADINGS = {"label", "labels", "class", "target", "y"}


def read_examples(path: str | Path, labels: str | Path | None = None) -> Examples:
    """One example a row, or one picture each. `labels` is a file with one label for each."""
    with naming(path):
        if holds_arrays(Path(path)):
            examples = examples_from_arrays(read_arrays(Path(path)))
        else:
            examples = as_examples(*levels_from_rows(split_table(read_text(Path(path)))))
    if labels is None:
        return examples
    with naming(labels):
        return as_examples(examples, _read_labels(Path(labels), len(examples)))


def examples_from_arrays(arrays: Mapping[str, Array], part: str = "train") -> Examples:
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
    count = len(table)
    lists = [a for a in named.values() if a is not table and a.shape in ((count,), (count, 1))]
    return as_examples(table, lists[0] if len(lists) == 1 else None)


def _read_labels(path: Path, count: int) -> Array:
    if holds_arrays(path):
        arrays = list(read_arrays(path).values())
        if len(arrays) > 1:
            raise InputError(f"expected one array of labels, but found {len(arrays)}")
        return arrays[0]
    rows = split_table(read_text(path))
    if len(rows) == 1 < count:
        return np.array([parse_label(cell, rows[0].line) for cell in rows[0].cells])
    headed = (k for k, row in enumerate(rows) if _LABEL_HEADINGS & set(map(str.lower, row.cells)))
    column, start = 0, next(headed, None)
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


def dataset_from_arrays(arrays: Mapping[str, Array], path: Path) -> Dataset:
    """With the test set that an npz file has in it, or with the labels and test set that lie
    beside an IDX file under MNIST's names."""
    train = examples_from_arrays(arrays)
    if all(any(part in name.lower() for name in arrays) for part in ("train", "test")):
        return Dataset(path.name, train, examples_from_arrays(arrays, "test"))
    if "idx3" not in path.name:
        return with_held_out(path.name, train)
    if labels := _sibling(path, _TO_LABELS):
        with naming(labels.name):
            train = as_examples(train, _read_labels(labels, len(train)))
    if test := _sibling(path, {"train": "t10k"}) or _sibling(path, {"train": "test"}):
        return Dataset(path.name, train, read_examples(test, _sibling(test, _TO_LABELS)))
    return with_held_out(path.name, train)


def with_held_out(title: str, examples: Examples, least: int = _LEAST_TO_SPLIT) -> Dataset:
    """Holds out a random sixth of a large set, the same each time."""
    if len(examples) < least:
        return Dataset(title, examples)
    held = np.random.default_rng(0).permutation(len(examples)) < len(examples) // 6
    if examples.labels is not None:  # a class that is never learned could never be named
        held &= np.isin(examples.labels, examples.labels[~held])
    train, test = (examples.subset(np.flatnonzero(rows)) for rows in (~held, held))
    return Dataset(title, train, test or None)


def _sibling(path: Path, swaps: Mapping[str, str]) -> Path | None:
    name = path.name
    for old, new in swaps.items():
        name = name.replace(old, new)
    return path.with_name(name) if name != path.name and path.with_name(name).is_file() else None
