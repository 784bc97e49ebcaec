"""Tables with one example a row: of bits, of grey levels, or of any numbers."""

import contextlib
import re
from dataclasses import replace

import numpy as np

from simulator.arrays import Array, Bools, Floats
from simulator.deep.examples import Examples, as_examples, require_one_scale
from simulator.errors import InputError
from simulator.files.tables.csv_reader import Table, split_table
from simulator.files.tables.header_detection import Layout, layout_of
from simulator.files.tables.measurements import are_measurements, has_own_names
from simulator.files.tables.numeric_columns import Values, read_values
from simulator.files.tables.rows_with_gaps import GapCell, with_gaps_filled

_A_PATTERN = "a pattern of 0/1, ±1 or true/false"


def parse_table(text: str) -> tuple[Floats, tuple[str, ...] | None]:
    """`bits_and_gaps_in` for a table that is given as text."""
    return bits_and_gaps_in(split_table(text))


def bits_and_gaps_in(table: Table) -> tuple[Floats, tuple[str, ...] | None]:
    """As `bits_in`, with NaN for each "?" and each empty cell."""
    if not any("?" in cell for row in table.rows for cell in row.cells):  # it may pass for a title
        with contextlib.suppress(InputError):
            return bits_in(table)
    filled = with_gaps_filled(table)
    numbers, names = bits_in(filled)
    layout = examples_layout(filled)
    gaps = np.array(
        [[isinstance(row.cells[k], GapCell) for k in layout.kept] for row in layout.body]
    )
    if gaps.any():
        line = layout.body[gaps.any(axis=1).argmax()].line
        table.notes.append(
            f"{gaps.sum():,} of {gaps.size:,} values are unknown, the first on line {line}."
        )
    return np.where(gaps, np.nan, numbers), names


def bits_in(table: Table) -> tuple[Floats, tuple[str, ...] | None]:
    """The rows of on/off values as they stand, repeats included, and any names of the columns."""
    layout = examples_layout(table)
    _refuse_measurements(layout)
    unlabelled = layout._replace(labels=None)
    values = read_values(unlabelled, _are_bits, "0, 1, -1, true or false", np.float32)
    _require_one_notation(values)
    return values.numbers, layout.names


def numbers_in(table: Table) -> tuple[Floats, tuple[str, ...] | None]:
    """The rows of finite numbers, and any names of the columns."""
    layout = layout_of(table, "a row of numbers", bits=False)
    numbers = read_values(layout._replace(labels=None), np.isfinite, "a number").numbers
    if len(numbers) == 1 and numbers.size > 2 and not layout.headed:
        table.notes.append(f"The one line is read as {numbers.size:,} points of one column.")
        return numbers.T, None
    return numbers, layout.names


def examples_layout(table: Table) -> Layout:
    """The table's layout, if its rows are examples."""
    return layout_of(table, _A_PATTERN, bits=True)


def examples_in(table: Table) -> Examples:
    """The rows of bits or grey levels, with any labels."""
    layout = examples_layout(table)
    _refuse_measurements(layout)
    white = table.options.white
    values = read_values(
        layout,
        lambda values: (values == -1) | ((values >= 0) & (values <= (white or 255))),
        f"0/1, ±1, true/false or a grey level up to {white or 255:g}",
        np.float32,
    )
    _require_one_notation(values)
    if white is None:
        lines = values.lines
        columns = layout.kept
        require_one_scale(values.numbers, lambda r, c: f"line {lines[r]}, column {columns[c] + 1}")
        if has_own_names(layout) and values.numbers.max() <= 1 and (values.numbers % 1).any():
            table.notes.append(
                "The values are read as probabilities of being on; "
                "if they are measurements, give --read bits=threshold."
            )
    labels = _one_hot_labels(layout) if layout.one_hot else values.labels
    examples = as_examples(scaled(values.numbers, white), labels)
    if table.shape and table.shape[0] * table.shape[1] == examples.width:
        return replace(examples, shape=table.shape)
    return examples


def _refuse_measurements(layout: Layout) -> None:
    if are_measurements(layout):
        raise InputError(
            "these columns hold measurements, not bits or pixels; to turn them into bits, give "
            "--read bits=threshold (or bins:N, or one-hot); if they are grey levels, "
            "give --read white=N"
        )


def _one_hot_labels(layout: Layout) -> list[str]:
    """Each row's label: the end of the heading over its 1, or else that column's place from 0."""
    values = read_values(layout._replace(kept=list(layout.one_hot)), _are_bits, "a one-hot label")
    on = values.numbers == 1
    if (faulty := on.sum(axis=1) != 1).any():
        raise InputError(
            f"line {values.lines[faulty.argmax()]}: a one-hot label needs exactly one 1"
        )
    headings = [layout.header.cells[k] for k in layout.one_hot if layout.headed]
    names = [re.sub(r"^[^\W\d_]+[_.]?", "", heading) for heading in headings]
    if not names or not all(names) or headings[0].isdigit():
        names = [str(k) for k in range(len(layout.one_hot))]
    return [names[k] for k in on.argmax(axis=1)]


def scaled(levels: Array, white: float | None) -> Array:
    """`levels` divided by `white`, the value that means fully on, if that is given."""
    if white is None or levels.dtype.kind not in "biuf":
        return levels
    if levels.size and levels.max() > np.float32(min(white, 1e38)):
        raise InputError(
            f"the largest value is {levels.max():g}, above the {white:g} that means on"
        )
    return np.asarray(np.minimum(levels / np.float64(white), 1))


def _are_bits(values: Array) -> Bools:
    return np.asarray((values == 0) | (np.abs(values) == 1))


def _require_one_notation(values: Values) -> None:
    table = values.numbers
    if table.min() == -1 and (table == 0).any():
        zero, minus = (values.lines[np.argmax((table == off).any(axis=1))] for off in (0, -1))
        raise InputError(f"line {zero} has a 0 and line {minus} a -1; use 0/1 or ±1, not both")
