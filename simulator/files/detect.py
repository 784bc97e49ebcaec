"""Working out what a source holds, where the user has not said."""

import contextlib

import numpy as np

from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Dataset
from simulator.deep.stack import Stack
from simulator.errors import InputError
from simulator.files.arrays.examples import examples_from_arrays
from simulator.files.arrays.stack_npz import is_model, stack_from_arrays
from simulator.files.data_source import Source, with_labels
from simulator.files.held_out import with_held_out
from simulator.files.tables.csv_reader import Table
from simulator.files.tables.header_detection import has_bare_digits
from simulator.files.tables.patterns import bits_in
from simulator.files.value_parsing import parse_number
from simulator.gan.targets import Target

Content = Problem | Patterns | Dataset | Stack | Target
_WIDEST_PATTERNS = 150  # a fully connected machine would be too slow to watch on wider ones
_TO_LABELS = {"images": "labels", "idx3": "idx1"}


def guessed_content(source: Source) -> Content:
    """A table of nothing but on/off values is a training set, even when it is square."""
    if source.form == "images":
        return dataset_in(source)
    if source.form == "arrays":
        return _guessed_from_arrays(source)
    if problem := source.listed_problem():
        return problem
    table = source.table
    last = table.rows[-1].cells
    width = len(last[0]) if has_bare_digits(table) else len(last)
    if width <= _WIDEST_PATTERNS + 3 and source.reading.white is None:
        with contextlib.suppress(InputError):
            if bits_in(table)[0].shape[1] <= _WIDEST_PATTERNS:
                return source.patterns()
    if _resembles_matrix(table):
        try:
            return source.problem()
        except InputError:
            with contextlib.suppress(InputError):  # three points, say; but a square one is faulty
                if len((points := source.points()).data) != points.width <= 2:
                    return points
            raise
    if width <= 2:
        return source.points()
    if width <= 4 + len(source.reading.skipped):  # perhaps beside an index and a label
        with contextlib.suppress(InputError):
            if (points := source.points()).width <= 2:
                return points
    return dataset_in(source)


def _resembles_matrix(table: Table) -> bool:
    """Square give or take headings, with values that no pattern has."""
    if len(table) > 2 * len(table.rows[-1].cells) + 20 or has_bare_digits(table):
        return False
    values = [[parse_number(cell, decimal_comma=True) for cell in row.cells] for row in table.rows]
    values = [row for row in values if any(value is not None for value in row)]
    if not values or abs(len(values) + len(table.later) - max(map(len, values))) > 1:
        return False
    numbers = {value for row in values for value in row if value is not None}
    return not (numbers <= {0, 1} or numbers <= {-1, 1})


def _guessed_from_arrays(source: Source) -> Content:
    if is_model(source.arrays):
        return stack_from_arrays(source.arrays)
    table = next(iter(source.arrays.values()))
    if len(source.arrays) == 1 and table.ndim == 2 and table.dtype.kind in "bif":
        small = table.shape[1] <= _WIDEST_PATTERNS
        if np.isin(table[:1000], (0, 1)).all() or np.isin(table[:1000], (-1, 1)).all():
            return source.patterns() if small else dataset_in(source)
        if len(table) == table.shape[1] and not table.diagonal().any():
            return source.problem()
        if table.shape[1] <= 2:
            return source.points()
    return dataset_in(source)


def dataset_in(source: Source) -> Dataset:
    """With the test set that an npz file has in it, or with the labels and test set that lie
    beside an IDX file under MNIST's names."""
    train = source.examples()
    names = [name.lower() for name in source.arrays] if source.form == "arrays" else []
    if all(any(part in name for name in names) for part in ("train", "test")):
        test = examples_from_arrays(source.arrays, "test", source.reading)
        return Dataset(source.title, train, source.adjusted(test))
    if names and "idx3" in source.title:
        train = with_labels(train, _sibling(source, _TO_LABELS))
        if path := _sibling(source, {"train": "t10k"}) or _sibling(source, {"train": "test"}):
            beside = Source(path, source.reading)
            test = with_labels(beside.examples(), _sibling(beside, _TO_LABELS))
            return Dataset(source.title, train, test)
    return with_held_out(source.title, train)


def _sibling(source: Source, swaps: dict[str, str]) -> str | None:
    name = source.paths[0].name
    for old, new in swaps.items():
        name = name.replace(old, new)
    path = source.paths[0].with_name(name)
    return str(path) if path != source.paths[0] and path.is_file() else None
