"""The numbers behind a view, as rows for a spreadsheet."""

from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtWidgets import QWidget

from simulator.arrays import Array
from simulator.boltzmann.network import Network, edges_of

Sheet = list[list[object]]
_LARGEST_MATRIX = 1000


@runtime_checkable
class HasSheet(Protocol):
    def sheet(self) -> Sheet: ...


def matrix_sheet(
    matrix: Array, names: Sequence[str], corner: str = "", columns: Sequence[str] | None = None
) -> Sheet:
    rows = zip(names, matrix.tolist(), strict=True)
    return [[corner, *(columns or names)], *([name, *values] for name, values in rows)]


def network_sheet(network: Network) -> Sheet:
    """The weight matrix, and a column of biases if there are any. Where that would be too large,
    a row for each weight, and for each bias as a weight from a unit to itself."""
    names = network.names
    biases = network.biases
    if network.size > _LARGEST_MATRIX:
        edges = [*zip(*(part.tolist() for part in edges_of(network)), strict=True)]
        edges += ((j, j, bias) for j, bias in enumerate(biases.tolist()) if bias)
        return [["from", "to", "weight"], *([names[j], names[i], value] for j, i, value in edges)]
    if not biases.any():
        return matrix_sheet(network.weights, names)
    return matrix_sheet(np.column_stack([network.weights, biases]), names, "", [*names, "bias"])


def columns_sheet(columns: Iterable[tuple[str, ArrayLike]]) -> Sheet:
    """Named columns of one length, side by side."""
    names, values = zip(*columns, strict=True)
    rows = zip(*(np.asarray(column).tolist() for column in values), strict=True)
    return [list(names), *map(list, rows)]


def stacked(sheets: Iterable[Sheet]) -> Sheet:
    """One under another, with an empty row between them."""
    return [row for sheet in sheets if sheet for row in [[], *sheet]][1:]


def tabulated_in(root: QWidget) -> list[HasSheet]:
    views = (view for view in (root, *root.findChildren(QWidget)) if view.isVisibleTo(root))
    return [view for view in views if isinstance(view, HasSheet)]


def sheet_of(root: QWidget) -> Sheet:
    """The sheets of every view in `root`."""
    return stacked(view.sheet() for view in tabulated_in(root))
