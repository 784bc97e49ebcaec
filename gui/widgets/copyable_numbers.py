"""The numbers behind a view, as rows for a spreadsheet."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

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
    """The weight matrix; or, where that would be too large, a row for each weight."""
    if network.size <= _LARGEST_MATRIX:
        return matrix_sheet(network.weights, network.names)
    edges = zip(*(part.tolist() for part in edges_of(network)), strict=True)
    names = network.names
    return [["from", "to", "weight"], *([names[j], names[i], weight] for j, i, weight in edges)]


def tabulated_in(root: QWidget) -> list[HasSheet]:
    views = (view for view in (root, *root.findChildren(QWidget)) if view.isVisibleTo(root))
    return [view for view in views if isinstance(view, HasSheet)]


def sheet_of(root: QWidget) -> Sheet:
    """The sheets of every view in `root`, with an empty row between them."""
    return [row for view in tabulated_in(root) if (own := view.sheet()) for row in [[], *own]][1:]
