"""Reading the values of a table's columns as numbers, once its layout is known."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simulator.arrays import Array, Bools, Ints
from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.tables.csv_reader import Row, without_padding
from simulator.files.tables.header_detection import Layout, cell_value, spread_digits
from simulator.files.text_decoding import Lines
from simulator.files.value_parsing import parse_label

MOST_CELLS = 250_000_000


class Values(NamedTuple):
    """A table's `numbers`, of shape (rows, columns), with each row's line and label."""

    numbers: Array
    lines: Ints
    labels: list[str] | None


def read_values(
    layout: Layout, allowed: Callable[[Array], Bools], expected: str, dtype: type = np.float64
) -> Values:
    """The numbers in the layout's columns. `allowed` says which are valid, and `expected` describes
    those for the error."""
    table = layout.table
    count = len(layout.body) + len(table.unsplit)
    if count * layout.width > MOST_CELLS:
        raise InputError(f"{count:,} × {layout.width:,} values exceed the limit of {MOST_CELLS:,}")
    numbers: Array = np.empty((count, len(layout.kept)), dtype)
    lines: list[int] = []
    labels: list[str] = []

    def keep(values: Array, line_numbers: list[int], names: list[str]) -> None:
        numbers[len(lines) : len(lines) + len(values)] = values
        lines.extend(line_numbers)
        labels.extend(names)

    keep(*_parse_by_cell(layout, layout.body, allowed, expected))
    for block in table.blocks():
        if (parsed := _parse_with_numpy(layout, block)) and allowed(parsed[0]).all():
            keep(*parsed)
            continue
        rows = [Row(row.line, without_padding(row.cells)) for row in table.split(block)]
        if layout.bare:
            rows = [spread_digits(row) for row in rows]
        keep(*_parse_by_cell(layout, rows, allowed, expected))
    names = None if layout.labels is None else [*map(parse_label, labels, lines)]
    return Values(numbers[: len(lines)], np.array(lines), names)


def _parse_by_cell(
    layout: Layout, rows: list[Row], allowed: Callable[[Array], Bools], expected: str
) -> tuple[Array, list[int], list[str]]:
    """The numbers, lines and labels of `rows`. Slow, but it can name a faulty cell."""
    width = layout.width
    kept = layout.kept
    numbers = np.empty((len(rows), len(kept)))
    for values, row in zip(numbers, rows, strict=True):
        if len(row.cells) != width:
            raise InputError(
                f"line {row.line} has {len(row.cells)} values, but the others have {width}"
            )
        values[:] = [cell_value(row.cells[column]) for column in kept]  # None becomes NaN
        if not (valid := allowed(values)).all():
            column = kept[valid.argmin()]
            cell = row.cells[column]
            raise InputError(
                f"line {row.line}, column {column + 1}: expected {expected}, "
                f"but found {quoted(cell) if cell else 'an empty cell'}"
            )
    labels = [] if layout.labels is None else [row.cells[layout.labels] for row in rows]
    return numbers, [row.line for row in rows], labels


def _parse_with_numpy(layout: Layout, block: Lines) -> tuple[Array, list[int], list[str]] | None:
    """As `_parse_by_cell` but some ten times as fast, or None if anything calls for a closer
    look."""
    table = layout.table
    texts = [line for _, line in block]
    separator = None if layout.bare else table.separator
    if layout.bare:
        texts = [" ".join(text) for text in texts]
    elif table.marks == {","}:
        if separator == "," or any("." in text for text in texts):
            return None
        texts = [text.replace(",", ".") for text in texts]
    widths = {text.count(separator) + 1 if separator else len(text.split()) for text in texts}
    if table.margin or widths != {layout.width} or any(t.lstrip().startswith("#") for t in texts):
        return None

    def load(columns: list[int], dtype: type) -> Array:
        return np.loadtxt(texts, dtype, None, separator, usecols=columns, ndmin=2, quotechar='"')

    try:
        try:
            numbers = load(layout.kept, np.int64)  # several times as fast, where it will do
        except ValueError:
            numbers = load(layout.kept, float)
        labels = [] if layout.labels is None else load([layout.labels], object)[:, 0].tolist()
    except ValueError:
        return None
    labels = [label.strip() for label in labels]
    if len(numbers) != len(block) or "" in labels:
        return None
    return numbers, [number for number, _ in block], labels
