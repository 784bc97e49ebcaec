"""A weight matrix as a table: square, symmetric or one triangle, with optional names."""

import numpy as np

from simulator.arrays import Floats
from simulator.boltzmann.network import Network
from simulator.errors import InputError
from simulator.files.table import Row
from simulator.files.text import parse_number, quoted


def _number(cell: str) -> float | None:
    return parse_number(cell, decimal_comma=True)


def _mostly_numbers(row: Row) -> bool:
    numbers = sum(_number(cell) is not None for cell in row.cells)
    return numbers > 0 and 2 * numbers >= sum(map(bool, row.cells))


def network_from_rows(rows: list[Row]) -> Network:
    start = next((place for place, row in enumerate(rows) if _mostly_numbers(row)), None)
    if start is None:
        raise InputError(f"line {rows[0].line}: expected a network, but found no row of numbers")
    first = [cell for cell in rows[start].cells if cell]
    counting = [str(k) for k in range(len(first) + 1)]
    remaining = len(rows) - start - 1
    if len(first) == remaining > 1 and first in (counting[:-1], counting[1:]):
        start += 1  # numbered columns
    body = rows[start:]
    header = [cell for cell in rows[start - 1].cells if cell] if start else []
    labelled = all(row.cells[0] and _number(row.cells[0]) is None for row in body) or (
        len(header) == len(body) and not rows[start - 1].cells[0]
    )
    names = [row.cells[0] for row in body] if labelled else None
    if len(header) - labelled <= len(body) <= len(header) and len(header) > 1:
        if names and names != header[-len(body) :] and set(names) == set(header[-len(body) :]):
            raise InputError(f"line {rows[start - 1].line}: the columns are not in the rows' order")
        names = names or header
    weights = np.array([_read_row(row, int(labelled), len(body)) for row in body])
    _check_gaps(weights, body, int(labelled))
    weights = np.nan_to_num(weights)
    if not np.tril(weights, -1).any() or not np.triu(weights, 1).any():
        weights = weights + weights.T - np.diag(weights.diagonal())
    return Network(weights, names=names)


def _read_row(row: Row, skipped: int, size: int) -> list[float]:
    """Empty cells come back as NaN."""
    if any(row.cells[skipped + size :]):
        raise InputError(
            f"line {row.line} has {len(row.cells) - skipped} values, but a weight matrix of "
            f"{size} rows must have {size}"
        )
    values = [np.nan] * size
    for place, cell in enumerate(row.cells[skipped : skipped + size]):
        if cell and (value := _number(cell)) is None:
            column = skipped + place + 1
            raise InputError(f"line {row.line}, column {column}: {quoted(cell)} is not a number")
        if cell and value is not None:
            values[place] = value
    return values


def _check_gaps(weights: Floats, body: list[Row], skipped: int) -> None:
    """A gap in both triangles is a missing weight, or a table that is not square at all."""
    missing = np.isnan(weights) & np.isnan(weights.T) & ~np.eye(len(weights), dtype=bool)
    if missing.any():
        row, column = np.argwhere(missing)[0]
        raise InputError(
            f"line {body[row].line}, column {skipped + column + 1}: a weight is missing; "
            f"a matrix of {len(weights)} rows needs {len(weights)} columns, or one full triangle"
        )
