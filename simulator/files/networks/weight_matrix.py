"""A weight matrix as a table: square, symmetric or one triangle, with optional names."""

import math
import re

import numpy as np

from simulator.arrays import Array, Floats
from simulator.boltzmann.network import LARGEST_WEIGHT, Network, changed, is_within_limits
from simulator.boltzmann.problem import Problem
from simulator.boltzmann.row_blocks import dense_blocks
from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.networks.terms import (
    MEANINGS,
    AddNote,
    AsymmetryError,
    Terms,
    biases_from_diagonal,
    problem_of,
)
from simulator.files.read_options import ReadOptions
from simulator.files.tables.csv_reader import Row, Table
from simulator.files.tables.header_detection import counts_up, has_bare_digits
from simulator.files.value_parsing import parse_number

_MOST_UNITS = 10_000
_TOTALS = re.compile(r"(grand |column )?(totals?|sums?):?", re.IGNORECASE)


def _number(cell: str) -> float | None:
    return parse_number(cell, decimal_comma=True)


def _mostly_numbers(row: Row) -> bool:
    numbers = sum(_number(cell) is not None for cell in row.cells)
    return numbers > 0 and 2 * numbers >= sum(map(bool, row.cells))


def problem_in_table(table: Table, add_note: AddNote) -> Problem:
    """The problem whose matrix a table holds, with any names from its header or first column.

    A further column headed "bias" holds the biases, as in a graph's exported numbers.
    """
    if len(table) > _MOST_UNITS + 100:
        raise InputError(
            f"a weight matrix has at most {_MOST_UNITS:,} rows; this has {len(table):,}"
            + _advice_on_lists(table.rows)
        )
    rows = table.whole().rows
    start = _first_row_of_weights(rows)
    rows = _without_remarks(rows, start, add_note)
    body = rows[start:]
    if advice := _advice_on_lists(body):
        raise InputError(f"a weight matrix is square, but this has {len(body):,} rows{advice}")
    _refuse_totals(body, table.options)
    header = [cell for cell in rows[start - 1].cells if cell] if start else []
    has_biases = len(header) == len(body) + 1 and header[-1].casefold() == "bias"
    if has_biases:
        header.pop()
    labelled = all(row.cells[0] and _number(row.cells[0]) is None for row in body) or (
        len(header) == len(body) and (not rows[start - 1].cells[0] or _numbered(body, has_biases))
    )
    names = [row.cells[0] for row in body] if labelled else None
    name_columns = 1 if labelled else 0
    if len(header) - name_columns <= len(body) <= len(header) and len(header) > 1:
        if names and names != header[-len(body) :] and set(names) == set(header[-len(body) :]):
            raise InputError(f"line {rows[start - 1].line}: the columns are not in the rows' order")
        names = names or header
    width = len(body) + 1 if has_biases else len(body)
    values = np.array([_read_row(row, name_columns, width) for row in body])
    weights = values[:, : len(body)]
    _check_gaps(weights, body, name_columns)
    if table.options.form not in ("auto", "weights", "max-cut") and np.isnan(weights).any():
        add_note(f"Empty cells are read as 0: {np.isnan(weights).sum():,}.")
    problem = problem_in_array(np.nan_to_num(weights), table.options, add_note, names)
    if not has_biases:
        return problem
    if table.options.form not in ("auto", "weights") or problem.network.biases.any():
        raise InputError(
            "a column of biases goes only with weights, whose diagonal holds no biases; "
            "give --read form=weights and --read diagonal=drop"
        )
    return Problem(changed(problem.network, biases=np.nan_to_num(values[:, -1])))


def _advice_on_lists(rows: list[Row]) -> str:
    """The end of a message, for rows too narrow to be a matrix. Otherwise ""."""
    if len(rows) < 5 or {len(row.cells) for row in rows} not in ({2}, {3}):
        return ""
    return (
        f" of {len(rows[0].cells)} values; for a list of edges give --read form=max-cut or "
        "--read form=weights, and for a QUBO's terms --read form=qubo"
    )


def _numbered(body: list[Row], has_biases: bool) -> bool:
    """Whether each row opens with its number, for which R writes no heading."""
    width = len(body) + 1 + has_biases
    return all(len(row.cells) == width for row in body) and counts_up([r.cells[0] for r in body])


def _without_remarks(rows: list[Row], start: int, add_note: AddNote) -> list[Row]:
    """Without any columns of words to the right of a square of numbers."""
    body = rows[start:]
    edge = 1 + max(
        index for row in body for index, cell in enumerate(row.cells) if _number(cell) is not None
    )
    worded = [k for row in body for k, cell in enumerate(row.cells) if k >= edge and cell]
    named = all(_number(row.cells[0]) is None for row in body)
    if not worded or edge - named < len(body):
        return rows
    for column in sorted(set(worded)):
        add_note(f"Column {column + 1} holds words, not weights, and is left out.")
    return [Row(row.line, row.cells[:edge]) for row in rows]


def _refuse_totals(body: list[Row], options: ReadOptions) -> None:
    """Refuses a last row of sums below full rows, unless it could be a unit's own weights."""
    *others, last = body
    sums = {k: total for k, cell in enumerate(last.cells) if (total := _number(cell)) is not None}
    if len(others) < 2 or not any(sums.values()):
        return
    if len(sums) > len(others):  # a square, with a column of totals or with none at all
        expects_diagonal = options.diagonal != "refuse" or options.form not in ("auto", "weights")
        if not _TOTALS.fullmatch(last.cells[0]) and (expects_diagonal or not sums[max(sums)]):
            return
    for k, total in sums.items():
        column = [_number(row.cells[k]) if k < len(row.cells) else None for row in others]
        numbers = [value for value in column if value is not None]
        if len(numbers) < len(others) - 1:  # the diagonal may be empty
            return
        if not math.isclose(total, sum(numbers), rel_tol=1e-3, abs_tol=1e-9):
            return
    is_triangle = not any(others[0].cells[min(sums) + 1 :])
    if not is_triangle:
        raise InputError(
            f"line {last.line} holds totals, which are no weights; delete that row, and any "
            "column of totals"
        )


def _first_row_of_weights(rows: list[Row]) -> int:
    start = next((index for index, row in enumerate(rows) if _mostly_numbers(row)), None)
    if start is None:
        raise InputError(f"line {rows[0].line}: expected a network, but found no row of numbers")
    first = [cell for cell in rows[start].cells if cell]
    remaining = len(rows) - start - 1
    numbers_the_columns = len(first) == remaining > 1 and counts_up(first)
    return start + 1 if numbers_the_columns else start


def problem_in_array(
    array: Array, options: ReadOptions, add_note: AddNote, names: list[str] | None = None
) -> Problem:
    """The problem with this matrix, of shape (units, units). One triangle may be given."""
    if array.dtype.kind not in "biuf" or array.ndim != 2 or len(array) != array.shape[1]:
        raise InputError(f"expected a square matrix of numbers; got shape {array.shape}")
    weights = array.astype(float)
    if not is_within_limits(weights):
        raise InputError(f"weights must be finite, and within ±{LARGEST_WEIGHT:g}")
    if options.form in MEANINGS and options.form != "weights":
        first, second = weights.nonzero()
        terms = Terms(
            first, second, weights[first, second], len(weights), names=names, whole_matrix=True
        )
        return problem_of(terms, options, add_note)
    biases = biases_from_diagonal(weights.diagonal().copy(), options, add_note)
    np.fill_diagonal(weights, 0)
    linked = weights != 0
    if not np.tril(linked).any() or not np.triu(linked).any():
        weights += weights.T
    blocks = dense_blocks(len(weights))
    # Rounding, as in a matrix that was computed, is no asymmetry.
    symmetric = all(np.allclose(weights[b], weights.T[b], rtol=1e-12, atol=0) for b in blocks)
    if symmetric or options.asymmetry == "average":
        for block in blocks:
            weights[block] = (weights[block] + weights.T[block]) / 2
            weights.T[block] = weights[block]
    try:
        return Problem(Network(weights, biases, names=names))
    except InputError as error:
        raise AsymmetryError(f"{error}; --read asymmetry=average takes their mean") from None


def _read_row(row: Row, name_columns: int, size: int) -> list[float]:
    """One row's `size` weights, with NaN for an empty cell."""
    if any(row.cells[name_columns + size :]):
        raise InputError(
            f"line {row.line} has {len(row.cells) - name_columns} values, but a weight matrix of "
            f"{size} rows must have {size}"
        )
    values = [np.nan] * size
    for index, cell in enumerate(row.cells[name_columns : name_columns + size]):
        if not cell:
            continue
        if (value := _number(cell)) is None:
            column = name_columns + index + 1
            raise InputError(f"line {row.line}, column {column}: {quoted(cell)} is not a number")
        values[index] = value
    return values


def _check_gaps(weights: Floats, body: list[Row], name_columns: int) -> None:
    """Refuses a gap in both triangles: a missing weight, or a table that is not square at all."""
    missing = np.isnan(weights) & np.isnan(weights.T) & ~np.eye(len(weights), dtype=bool)
    if missing.any():
        row, column = np.argwhere(missing)[0]
        raise InputError(
            f"line {body[row].line}, column {name_columns + column + 1}: a weight is missing; "
            f"a matrix of {len(weights)} rows needs {len(weights)} columns, or one full triangle"
        )


def _is_symmetric_among_words(values: list[list[float | None]]) -> bool:
    """Whether the numbers, without the names and remarks beside them, make a symmetric square."""
    numbers = [[value for value in row if value is not None] for row in values]
    square = len(numbers) > 2 and all(len(row) == len(numbers) for row in numbers)
    return square and np.array_equal(numbers, np.transpose(numbers))


def resembles_weight_matrix(table: Table) -> bool:
    """Whether the table is square, give or take headings, with values that no pattern has."""
    if len(table) > 2 * len(table.rows[-1].cells) + 20 or has_bare_digits(table):
        return False
    has_biases = table.rows[0].cells[-1].casefold() == "bias"
    cells = (row.cells[:-1] if has_biases else row.cells for row in table.rows)
    values = [[_number(cell) for cell in row] for row in cells]
    values = [row for row in values if any(value is not None for value in row)]
    if not values:
        return False
    height = len(values) + len(table.unsplit)
    if abs(height - max(map(len, values))) > 1 and not _is_symmetric_among_words(values):
        return False
    numbers = {value for row in values for value in row if value is not None}
    return not (numbers <= {0, 1} or numbers <= {-1, 1})
