"""The weights as an editable table that keeps itself symmetric."""

import html
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QPainter, QPainterPath, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from gui import theme
from gui.plots.hall_matrix import BIAS, MOST_UNITS, HallMatrix
from gui.plots.matrix_printing import print_weights
from gui.plots.targets import Opacities
from gui.theme import px
from gui.widgets.canvas import LEFT, Canvas, text_width, write
from gui.widgets.colour_maps import draw_colour_key
from gui.widgets.controls import column, label
from gui.widgets.copyable_numbers import Sheet, network_sheet
from gui.widgets.hall_table import box_in_table, shape_of_boxes
from gui.widgets.numbers import number
from simulator.boltzmann.network import Network
from simulator.files.tables.decimal_marks import typed_number
from simulator.lessons.targets import ScreenTarget

_Index = QModelIndex | QPersistentModelIndex
_OF_NUMBERS = frozenset("0123456789+-.,")
_MOST_NUMBERED = 6  # units, in the hall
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


class _HallWeights(Canvas):
    """W with its true diagonal of zeros, and the biases beside it."""

    def __init__(self, model: _WeightModel) -> None:
        super().__init__()
        self._model = model
        self._opacities: Opacities = {}
        self.hide()

    def _grid(self) -> HallMatrix | None:
        network = self._model.shown
        if network is None or not network.size:
            return None
        room = QRectF(self.rect()).adjusted(0, 0, 0, -px(24))
        names = network.names[:MOST_UNITS]
        spare = room.bottom() - HallMatrix(room, names).box.bottom()
        return HallMatrix(room.translated(0, spare / 2), names)

    def draw(self, painter: QPainter) -> None:
        if (grid := self._grid()) is None or (network := self._model.shown) is None:
            return
        count = len(grid.names)
        weights = network.sparse_weights[:count, :count].toarray()
        values = np.column_stack([weights, network.biases[:count]])
        limit = float(np.abs(values).max()) or 1
        written = partial(number, digits=2 + (count <= 4)) if count <= _MOST_NUMBERED else None
        if not grid.draw(painter, values, limit, self._opacities, written):
            key = QRectF(grid.box.left(), grid.box.bottom() + px(4), px(130), px(18))
            draw_colour_key(painter, key, number(-limit, 2), number(limit, 2), 0.8)
            if count < network.size:
                key.setCoords(key.right() + px(8), key.top(), self.width(), key.bottom())
                write(painter, key, f"{count} of {network.size:,} neurons", LEFT, "muted")

    def fade(self, opacities: Opacities) -> None:
        self._opacities = opacities
        self.update()

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        grid = self._grid()
        return shape_of_boxes(grid.boxes_of(target)) if grid else None

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        """A weight is its edge, so that the graph lights up with it."""
        grid = self._grid()
        if grid is None or (entry := grid.entry_at(point)) is None:
            return None
        targets = grid.targets(*entry)
        return next((target for target in targets if target.kind == "edge"), targets[0])


class WeightTable(QWidget):
    """A weight is the target `cell a b` or `edge a b`, and a bias `cell a bias`."""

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
        self.hall = _HallWeights(self.model)
        self.setLayout(column(self._remark, self.table, self.hall, gap=2))
        self.restyle()

    def restyle(self) -> None:
        """Cells grow to fill the panel when there are few of them."""
        self._remark.setHidden(theme.look.hall)
        self.table.setHidden(theme.look.hall)
        self.hall.setVisible(theme.look.hall)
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
        if network is not self.model.shown:
            self.model.set_network(network)
            self.hall.refresh()

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        """At the desk, where a bias is on the diagonal. The hall's matrix answers for itself."""
        names = self.model.shown.names if self.model.shown else ()
        if target == ScreenTarget.of("part", "biases"):
            entries = [(k, k) for k in range(min(len(names), MOST_UNITS))]
        elif target.kind in ("cell", "edge"):
            first, second = target.names
            if second == BIAS and BIAS not in names:
                second = first
            if first not in names or second not in names:
                return None
            j, i = names.index(first), names.index(second)
            entries = [(j, i), (i, j)] if target.kind == "edge" else [(j, i)]
        else:
            return None
        return shape_of_boxes(
            box_in_table(self, self.table, range(j, j + 1), range(i, i + 1)) for j, i in entries
        )

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        return None
