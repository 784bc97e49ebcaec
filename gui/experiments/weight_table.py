"""The weights as an editable table that keeps itself symmetric."""

import html
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from gui import theme
from gui.plots.matrix_printing import print_weights
from gui.theme import px
from gui.widgets.canvas import text_width
from gui.widgets.controls import column, label
from gui.widgets.copyable_numbers import Sheet, network_sheet
from gui.widgets.numbers import number
from simulator.boltzmann.network import Network
from simulator.files.tables.decimal_marks import typed_number

_Index = QModelIndex | QPersistentModelIndex
_OF_NUMBERS = frozenset("0123456789+-.,")
_Role = Qt.ItemDataRole


class _WeightModel(QAbstractTableModel):
    edited = Signal(str, str, object)  # the text itself, if it is not a number

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.shown: Network | None = None
        self._largest = 1.0

    def set_network(self, network: Network) -> None:
        if network is self.shown:
            return
        sizes = (
            np.abs(part).max(initial=0) for part in (network.sparse_weights.data, network.biases)
        )
        self._largest = float(max(sizes) or 1)
        if self.shown is not None and network.names == self.shown.names:
            self.shown = network
            self.dataChanged.emit(self.index(0, 0), self.index(network.size - 1, network.size - 1))
        else:
            self.beginResetModel()
            self.shown = network
            self.endResetModel()

    def rowCount(self, parent: _Index | None = None) -> int:
        return self.shown.size if self.shown else 0

    def columnCount(self, parent: _Index | None = None) -> int:
        return self.rowCount()

    def flags(self, index: _Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        return self.shown.names[section][:12] if self.shown and role == _Role.DisplayRole else None

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        network = self.shown
        j = index.row()
        i = index.column()
        if role == _Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == _Role.FontRole:
            return theme.font(bold=i == j)
        if network is not None and role == _Role.ToolTipRole:
            first, second = (html.escape(network.names[unit][:80]) for unit in (j, i))
            subject = f"Bias of {first}" if i == j else f"Weight {first} – {second}"
            return f"<p>{subject}: {self.data(index, _Role.EditRole)}</p>"
        if network is None or role not in (_Role.DisplayRole, _Role.EditRole, _Role.BackgroundRole):
            return None
        value = float(network.biases[j] if i == j else network.sparse_weights[j, i])
        if role == _Role.BackgroundRole:
            return theme.blend("card", theme.signed(value), 0.5 * abs(value) / self._largest)
        return number(value, 3) if role == _Role.DisplayRole else f"{value + 0.0:.15g}"

    def setData(self, index: _Index, value: Any, role: int = _Role.EditRole) -> bool:
        if self.shown and value != self.data(index, _Role.EditRole):
            names = self.shown.names
            parsed = typed_number(value or "0")
            self.edited.emit(
                names[index.row()], names[index.column()], value if parsed is None else parsed
            )
        return True

    def print_onto(self, painter: QPainter, box: QRectF) -> None:
        if self.shown:
            print_weights(painter, box, self.shown)


class _FittingDelegate(QStyledItemDelegate):
    """Rounds a number that is too wide for its cell, where Qt would cut its end off."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: _Index) -> None:
        super().initStyleOption(option, index)
        for digits in (2, 1):
            if option.fontMetrics.horizontalAdvance(option.text) > option.rect.width() - 6:
                option.text = number(float(index.data(_Role.EditRole)), digits)


class _TypedTable(QTableView):
    """Typing a number edits the chosen cell, though digits are otherwise the window's keys."""

    def event(self, event: QEvent) -> bool:
        typed = event.text() if isinstance(event, QKeyEvent) else ""
        claims_key = typed in _OF_NUMBERS and self.currentIndex().isValid()
        if claims_key and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)


class WeightTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.table = _TypedTable()
        self.model = _WeightModel(self)
        self.table.setModel(self.model)
        self.table.setItemDelegate(_FittingDelegate(self))
        self.model.modelReset.connect(self.restyle)
        self.table.setAccessibleName("Weight matrix")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self._remark = label("", "muted", wrap=True)
        self.setLayout(column(self._remark, self.table, gap=2))
        self.restyle()

    def restyle(self) -> None:
        """Cells grow to fill the panel when there are few of them."""
        self._remark.setText(
            theme.hint("Click a cell and type. ") + "The diagonal holds the biases."
        )
        count = max(self.model.rowCount(), 1)
        names = self.model.shown.names[:200] if self.model.shown else ("",)
        margin = round(max((text_width(name[:12]) for name in names), default=0)) + px(18)
        width = (self.width() - max(margin + px(10), px(50))) // count
        height = (self.height() - px(56)) // count
        self.table.verticalHeader().setFixedWidth(margin)
        self.table.horizontalHeader().setDefaultSectionSize(min(max(width, px(42)), px(96)))
        self.table.verticalHeader().setDefaultSectionSize(min(max(height, px(23)), px(52)))

    def sheet(self) -> Sheet:
        return network_sheet(self.model.shown) if self.model.shown else []

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def show_network(self, network: Network) -> None:
        self.model.set_network(network)
