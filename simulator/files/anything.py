"""Opening a file without being told what it holds."""

import contextlib
from pathlib import Path

from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Dataset, as_examples
from simulator.deep.stack import Stack
from simulator.errors import InputError
from simulator.files.binary import holds_arrays, read_arrays
from simulator.files.examples import dataset_from_arrays, with_held_out
from simulator.files.models import is_model, stack_from_arrays
from simulator.files.networks import problem_or_table
from simulator.files.patterns import levels_from_rows, patterns_from_rows
from simulator.files.points import points_from_rows
from simulator.files.table import Row
from simulator.files.text import naming, parse_number
from simulator.files.weight_matrix import network_from_rows
from simulator.gan.targets import Target

_WIDEST_PATTERNS = 150  # a fully connected machine would be too slow to watch on wider ones


def read_anything(path: str | Path) -> Problem | Patterns | Dataset | Stack | Target:
    """A table of nothing but on/off values is a training set, even when it is square."""
    path = Path(path)
    with naming(path):
        if holds_arrays(path):
            arrays = read_arrays(path)
            return (
                stack_from_arrays(arrays) if is_model(arrays) else dataset_from_arrays(arrays, path)
            )
        rows = problem_or_table(path)
        if isinstance(rows, Problem):
            return rows
        if _resembles_matrix(rows):
            with contextlib.suppress(InputError):
                return patterns_from_rows(rows)  # such as a few patterns beside an index column
            return Problem(network_from_rows(rows))
        with contextlib.suppress(InputError):
            if (patterns := patterns_from_rows(rows)).width <= _WIDEST_PATTERNS:
                return patterns
        last = rows[-1].cells
        width = len(last[0]) if len(last) == 1 and set(last[0]) <= {"0", "1"} else len(last)
        if width <= 2:
            return points_from_rows(rows, path.name)
        if 1 < len(last) <= 4:  # perhaps two coordinates, beside an index and a label
            with contextlib.suppress(InputError):
                if (target := points_from_rows(rows, path.name)).width <= 2:
                    return target
        return with_held_out(path.name, as_examples(*levels_from_rows(rows)))


def _resembles_matrix(rows: list[Row]) -> bool:
    """Square give or take headings, with values that no pattern has."""
    if len(rows) > 2 * len(rows[-1].cells) + 20:
        return False
    values = [[parse_number(cell, decimal_comma=True) for cell in row.cells] for row in rows]
    values = [row for row in values if any(value is not None for value in row)]
    if not values or abs(len(values) - max(map(len, values))) > 1:
        return False
    if len(values) > 1 and max(map(len, values)) == 1:
        return False  # rows of bare digits
    numbers = {value for row in values for value in row if value is not None}
    return not (numbers <= {0, 1} or numbers <= {-1, 1})
