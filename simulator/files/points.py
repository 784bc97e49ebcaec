"""Points with real coordinates, one a row."""

from pathlib import Path

from simulator.errors import InputError
from simulator.files.binary import holds_arrays, read_arrays
from simulator.files.patterns import numbers_from_rows
from simulator.files.table import Row, split_table
from simulator.files.text import naming, read_text
from simulator.gan.targets import Target, points_target


def read_points(path: str | Path) -> Target:
    with naming(path):
        if not holds_arrays(path := Path(path)):
            return points_from_rows(split_table(read_text(path)), path.name)
        first, *others = read_arrays(path).values()
        if others:
            raise InputError(f"expected one array of points, but found {len(others) + 1}")
        return points_target(path.name, first)


def points_from_rows(rows: list[Row], title: str) -> Target:
    return points_target(title, *numbers_from_rows(rows))
