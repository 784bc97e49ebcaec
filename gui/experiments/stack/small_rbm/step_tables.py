"""Every number of one update, as scrolling tables: its draws, and each weight's change."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QSizePolicy, QTableView, QWidget

from gui.experiments.stack.small_rbm.formulas import Entry
from gui.experiments.stack.small_rbm.narration import pass_name
from gui.theme import px
from gui.widgets.canvas import text_width
from gui.widgets.controls import column, label
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.numbers import number
from simulator.deep.small.weight_table import learned_entries
from simulator.experiments.stack.small_rbm.snapshot import SmallRbmSnapshot

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_NUMBER = "−0.0000"
_SPARE = "before"  # the column that a narrow panel does without
_MOST_LISTED = 300  # draws on screen; a CSV has them all


class _SheetModel(QAbstractTableModel):
    def __init__(self, parent: QWidget, headings: tuple[str, ...]) -> None:
        super().__init__(parent)
        self.headings = headings
        self.rows: Sheet = []

    def set_rows(self, rows: Sheet) -> None:
        if len(rows) != len(self.rows):
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        elif rows:
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(rows[0]) - 1))

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.headings)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return self.headings[section] if across and role == _Role.DisplayRole else None

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role != _Role.DisplayRole:
            return None
        value = self.rows[index.row()][index.column()]
        return number(round(value, 4)) if isinstance(value, int | float) else value


class _StepTable(QWidget):
    def __init__(self, name: str, columns: dict[str, str]) -> None:
        """`columns` has each heading with a text as wide as its cells."""
        super().__init__()
        self._columns = columns
        self.model = _SheetModel(self, tuple(columns))
        self.table = QTableView(showGrid=False, wordWrap=False)
        self.table.setModel(self.model)
        self.table.setAccessibleName(name)
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.verticalHeader().hide()
        self.remark = label(style="muted")
        layout = column(self.remark, self.table, gap=2)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def restyle(self) -> None:
        self.table.horizontalHeader().setMinimumSectionSize(px(16))
        self.table.verticalHeader().setMinimumSectionSize(px(16))
        self.table.verticalHeader().setDefaultSectionSize(px(21))
        needs = [max(map(text_width, texts)) + px(9) for texts in self._columns.items()]
        room = self.width() - px(14)
        if sum(needs) > room and _SPARE in self._columns:
            needs[self.model.headings.index(_SPARE)] = 0
        scale = max(1.0, room / sum(needs))
        for section, need in enumerate(needs):
            self.table.setColumnHidden(section, not need)
            self.table.setColumnWidth(section, int(need * scale))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def show_rows(self, rows: Sheet, if_none: str) -> None:
        self.model.set_rows(rows)
        self.remark.setText(if_none)
        self.remark.setVisible(not rows)

    def sheet(self) -> Sheet:
        return [[*self.model.headings], *self.model.rows]


def _draws(snapshot: SmallRbmSnapshot, row: int) -> Sheet:
    """Those that have been made for pattern `row` of the batch."""
    step = snapshot.step
    assert step is not None
    places = {drawn.role: place for place, drawn in enumerate(step.passes)}
    lines: Sheet = []
    for role, units in snapshot.ticks.passes(step.marks[row]):
        drawn = step.passes[places[role]]
        names = snapshot.rbm.names[snapshot.rbm.visible if role.hidden else 0 :]
        count = snapshot.drawn_so_far(row, places[role])
        for unit in (unit for unit in units if unit < count):
            numbers = (float(part[row, unit]) for part in (drawn.inputs, drawn.probabilities))
            lines.append(
                [
                    snapshot.first_row + row + 1,
                    pass_name(role),
                    names[unit],
                    *numbers,
                    float(drawn.draws[row, unit]),
                    int(drawn.after[row, unit]),
                ]
            )
    return lines


def _rows_begun(snapshot: SmallRbmSnapshot) -> range:
    if snapshot.step is None or not snapshot.step.passes:
        return range(0)
    return range(snapshot.place.row + 1 if snapshot.place else len(snapshot.step.marks))


class DrawTable(_StepTable):
    def __init__(self) -> None:
        columns = {"#": "00", "pass": "gap 0", "unit": "h00", "z": _NUMBER, "P(on)": "0.0000"}
        super().__init__("Draws", columns | {"u": "0.0000", "state": ""})
        self.snapshot: SmallRbmSnapshot | None = None

    def show_snapshot(self, snapshot: SmallRbmSnapshot) -> None:
        self.snapshot = snapshot
        lines: Sheet = []
        for row in reversed(_rows_begun(snapshot)):
            if len(lines) < _MOST_LISTED:
                lines = _draws(snapshot, row) + lines
        exact = snapshot.parameters.method == "exact"
        self.show_rows(
            lines, "The exact method draws nothing." if exact else "Nothing is drawn yet."
        )
        if snapshot.place:
            self.table.scrollToBottom()

    def sheet(self) -> Sheet:
        if (snapshot := self.snapshot) is None:
            return []
        lines = (line for row in _rows_begun(snapshot) for line in _draws(snapshot, row))
        return [[*self.model.headings], *lines]


class ChangeTable(_StepTable):
    def __init__(self) -> None:
        numbers = dict.fromkeys(("before", "ρ⁺", "ρ⁻", "Δ", "after"), _NUMBER)
        super().__init__("Weight changes", {"weight": "v0–h0"} | numbers)

    def show_snapshot(self, snapshot: SmallRbmSnapshot) -> None:
        lines: Sheet = []
        if snapshot.updated and (step := snapshot.step):
            network = snapshot.rbm
            exists = learned_entries(network)
            entries = [Entry(i, j) for i, j in np.argwhere(exists[:-1, :-1]).tolist()]
            entries += [Entry(i, -1) for i in range(network.visible)]
            entries += [Entry(-1, j) for j in range(snapshot.parameters.hidden)]
            tables = step.before, step.rho_plus, step.rho_minus, step.step, step.before + step.step
            numbers = np.stack(tables, axis=-1).tolist()
            for entry in entries:
                names = entry.names(network)
                subject = f"b {names[0]}" if entry.is_bias else "–".join(names)
                lines.append([subject, *numbers[entry.visible][entry.hidden]])
        self.show_rows(lines, "These appear when the weights are updated.")
