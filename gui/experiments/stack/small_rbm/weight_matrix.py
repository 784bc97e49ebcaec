"""An RBM's weights as an editable table of visible by hidden units, with the biases at its edges.

A network's square matrix would be mostly zeros, so this shows the cells of it that exist.
"""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from gui import theme
from gui.experiments.weight_table import WeightTable
from gui.theme import px
from gui.widgets.canvas import text_width
from gui.widgets.copyable_numbers import Sheet, matrix_sheet
from simulator.boltzmann.network import Network
from simulator.deep.small.weight_table import table_of

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole


class _BetweenLayers(QAbstractTableModel):
    """Passes each cell on to the model of the square matrix, whose diagonal holds the biases."""

    def __init__(self, square: QAbstractTableModel) -> None:
        super().__init__(square)
        self._square = square
        self.visible: tuple[str, ...] = ()
        self.hidden: tuple[str, ...] = ()

    def follow(self, network: Network) -> None:
        names = network.names[: network.visible], network.names[network.visible :]
        if names == (self.visible, self.hidden):
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.visible), len(self.hidden)))
            return
        self.beginResetModel()
        self.visible, self.hidden = names
        self.endResetModel()

    def _cell(self, index: _Index) -> QModelIndex | None:
        split = len(self.visible)
        units = [index.row()] * (index.row() < split)
        units += [split + index.column()] * (index.column() < len(self.hidden))
        return self._square.index(units[0], units[-1]) if units else None

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.visible) + 1

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.hidden) + 1

    def flags(self, index: _Index) -> Qt.ItemFlag:
        cell = self._cell(index) if index.isValid() else None
        return Qt.ItemFlag.NoItemFlags if cell is None else self._square.flags(cell)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        names = self.hidden if orientation == Qt.Orientation.Horizontal else self.visible
        return (*names, "bias")[section][:12] if role == _Role.DisplayRole else None

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        cell = self._cell(index)
        return None if cell is None else self._square.data(cell, role)

    def setData(self, index: _Index, value: Any, role: int = _Role.EditRole) -> bool:
        cell = self._cell(index)
        return cell is not None and self._square.setData(cell, value, role)


class RbmWeightTable(WeightTable):
    def __init__(self) -> None:
        super().__init__()
        self.layers = _BetweenLayers(self.model)
        self.table.setModel(self.layers)
        self.layers.modelReset.connect(self.restyle)

    def restyle(self) -> None:
        self._remark.setText(theme.hint("Click a cell and type."))
        if (network := self.model.shown) is None:
            return
        names = (*network.names[: network.visible], "bias")
        margin = round(max(text_width(name[:12]) for name in names)) + px(18)
        width = (self.width() - margin - px(16)) // (network.size - network.visible + 1)
        height = (self.height() - px(56)) // len(names)
        least = round(text_width("−0.0000", theme.font(bold=True))) + px(8)
        self.table.verticalHeader().setFixedWidth(margin)
        self.table.horizontalHeader().setDefaultSectionSize(min(max(width, least), px(96)))
        self.table.verticalHeader().setDefaultSectionSize(min(max(height, px(23)), px(52)))

    def show_network(self, network: Network) -> None:
        super().show_network(network)
        self.layers.follow(network)

    def sheet(self) -> Sheet:
        if (network := self.model.shown) is None:
            return []
        rows, columns = ((*names, "bias") for names in (self.layers.visible, self.layers.hidden))
        sheet = matrix_sheet(table_of(network), rows, columns=columns)
        sheet[-1][-1] = ""
        return sheet
