"""The table of all states, for any tab whose network is small."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QPainterPath, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QHeaderView, QTableView, QWidget

from gui import theme
from gui.plots.targets import NOW, state_name, state_target
from gui.theme import px
from gui.widgets.canvas import text_width
from gui.widgets.controls import column, explain, label, row
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.hall_table import HallCell, HallRow, HallTable, box_in_table, shape_of_boxes
from gui.widgets.numbers import number, state_value
from simulator.arrays import Bools
from simulator.boltzmann.exact import encode, enumeration_cost
from simulator.boltzmann.network import OFF_VALUE, Network, as_values
from simulator.boltzmann.state_table import StateTable, exponential, state_table
from simulator.lessons.targets import ScreenTarget

TITLE = "Table of all states"
MOST_UNITS = 16
_COLUMNS = ("energy", "weight", "probability")  # after the state's, as targets name them
_NUMBERS = len(_COLUMNS)
_TOTAL = ScreenTarget.of("part", "Z")
_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole


def _exponential_text(power: float, digits: int = 5) -> str:
    if abs(power) > 14 and digits <= 5:  # in a cell, the exponent needs the room
        digits = 3
    value = exponential(power, digits)
    if isinstance(value, str):
        return value.replace("e+", "e").replace("-", "−")
    return _small_number(value, digits)


def _small_number(value: float, digits: int) -> str:
    """Like `number`, for a value that is truly tiny and not what rounding has left."""
    if 0 < value < 1e-4:
        return f"{value:.2e}".replace("e-0", "e-").replace("-", "−")
    return (
        number(value, digits)
        if value < 1e6
        else f"{value:.{digits - 1}e}".replace("e+0", "e").replace("e+", "e")
    )


def _in_fours(signs: str) -> str:
    return " ".join(signs[first : first + 4] for first in range(0, len(signs), 4))


class _StateModel(QAbstractTableModel):
    """A column for each unit or, when `compact`, one for the whole state."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table: StateTable | None = None
        self.current: int | None = None
        self.compact = False

    def show_table(self, table: StateTable | None, current: int | None, compact: bool) -> None:
        same_shape = _shape_of(table) == _shape_of(self.table) and compact == self.compact
        if not same_shape:
            self.beginResetModel()
        self.table = table
        self.current = current
        self.compact = compact
        if not same_shape:
            self.endResetModel()
        elif table:
            self.dataChanged.emit(
                self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1)
            )

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.table.energies) if self.table else 0

    def columnCount(self, parent: _Index | None = None) -> int:
        if self.table is None:
            return 0
        return (1 if self.compact else len(self.table.units)) + _NUMBERS

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if not self.table or role != _Role.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        names = ["state"] if self.compact else [name[:12] for name in self.table.names]
        energy = "E" if self.table.energy_name == "energy" else "F"
        return [*names, energy, f"exp(−{energy}/T)", "P"][section]

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        is_current = index.row() == self.current
        if role == _Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == _Role.FontRole:
            return theme.font(bold=is_current)
        if role == _Role.BackgroundRole and is_current:
            return theme.blend("card", "halo", 0.6)
        return self._texts(index.row())[index.column()] if role == _Role.DisplayRole else None

    def _texts(self, state: int) -> list[str]:
        table = self.table
        assert table is not None
        off = OFF_VALUE[table.network.states]
        values = [state_value(value, off) for value in table.states(np.array([state]))[0]]
        if self.compact:
            values = [_in_fours("".join(value[0] for value in values))]
        return [
            *values,
            number(float(table.energies[state]), 5),
            _exponential_text(float(table.log_weights[state])),
            _small_number(float(table.probabilities[state]), 4),
        ]


def _shape_of(table: StateTable | None) -> object:
    return table and (table.header(), len(table.energies))


def _hall_row(table: StateTable, state: int) -> list[HallCell]:
    on = table.states(np.array([state]))[0] > 0
    name = state_name(on)
    whole = state_target(on)
    signs = name.translate(str.maketrans("01", "−+")) if table.network.states == "pm1" else name
    chance = float(table.probabilities[state])
    texts = (
        number(float(table.energies[state]), 3),
        _exponential_text(float(table.log_weights[state]), 3),
        f"{chance:.3f}" if chance >= 1e-3 else _small_number(chance, 2),
    )
    return [
        HallCell(signs, [whole], picture=on if len(on) <= 6 else None),
        *(
            HallCell(
                text, [ScreenTarget("cell", (name, part)), whole, ScreenTarget.of("part", part)]
            )
            for part, text in zip(_COLUMNS, texts, strict=True)
        ),
    ]


class StateTableView(QWidget):
    """A click on a row emits `state_clicked` with that state of the whole network, (n,) on/off.

    A row is the target `bar 110`, a column `part energy`, and a number `cell 110 energy`.
    """

    state_clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._all: StateTable | None = None
        self._on: Bools | None = None
        self.total = label(style="heading", wrap=True)
        self.only_visible = QCheckBox("Visible only")
        self.only_visible.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        explain(
            self.only_visible,
            "Visible only",
            "Sum the hidden neurons out. P is then the marginal of each visible state, and F its "
            "free energy: exp(−F/T) is the sum of exp(−E/T) over the hidden states.",
        )
        self.only_visible.toggled.connect(self._refresh)
        self.remark = label(style="muted", wrap=True)
        self.model = _StateModel(self)
        self.model.modelReset.connect(self._size_columns)
        self.table = QTableView(showGrid=False)
        self.table.setTabKeyNavigation(False)
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table.setModel(self.model)
        self.table.setAccessibleName(TITLE)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.verticalHeader().hide()
        self.table.pressed.connect(self._choose)
        top = row(self.total, self.only_visible)
        top.setStretch(0, 1)
        layout = column(top, self.remark, self.table, gap=2)
        layout.setStretch(2, 1)
        self._desk = QWidget()
        self._desk.setLayout(layout)
        self.hall = HallTable(self._hall_rows)
        self.hall.row_clicked.connect(self._choose_target)
        self.setLayout(column(self._desk, self.hall))

    def show_network(
        self,
        network: Network,
        temperature: float,
        on: Bools | None = None,
        clamped: Bools | None = None,
    ) -> None:
        """`on` (n,) is the state to mark, if there is one. Units that are `clamped` keep their
        values in it, so the table is of the distribution given those."""
        values = as_values(np.zeros(network.size) if on is None else on, network.states)
        held = [] if clamped is None else np.flatnonzero(clamped).tolist()
        free = network.size - len(held)
        self._on = on
        if not network.size:
            self._show_reason("There are no neurons yet.")
        elif free > MOST_UNITS:
            self._show_reason(
                f"This table lists every state, so it needs {MOST_UNITS} free units or fewer. "
                f"{enumeration_cost(free)}"
            )
        else:
            self._follow(network, temperature, {unit: float(values[unit]) for unit in held})
            self._refresh()

    def _show_reason(self, reason: str) -> None:
        self._all = None
        self.model.show_table(None, None, False)
        self.total.clear()
        self.only_visible.hide()
        self.remark.setText(reason)
        self.remark.show()
        self.hall.message = reason
        self.hall.refresh()

    def _follow(self, network: Network, temperature: float, clamp: dict[int, float]) -> None:
        """Enumerate again only if the energies have changed."""
        table = self._all
        if table is None or table.network is not network or _clamp_of(table) != clamp:
            self._all = state_table(network, temperature, clamp)
        elif table.temperature != temperature:
            self._all = replace(table, temperature=temperature)

    def _refresh(self) -> None:
        if (table := self._all) is None:
            return
        network = table.network
        has_both_kinds = 0 < network.visible < network.size
        self.only_visible.setVisible(has_both_kinds)
        shown = table.visible if has_both_kinds and self.only_visible.isChecked() else table
        current = None if self._on is None else int(encode(self._on[shown.free]))
        moved = current is not None and current != self.model.current
        self.model.show_table(shown, current, self._is_crowded(shown))
        if moved and not self.table.underMouse():  # rows must hold still for a click
            self._scroll_to_current()
        if table.temperature:
            total = f"Z = {_exponential_text(table.log_z, 6)}  at T = {number(table.temperature)}"
            self.total.setText(total)
        else:
            self.total.setText("At T = 0 the lowest states share P")
        remarks = []
        if self.model.compact:
            remarks.append(f"A state lists {_some(shown.names)}.")
        if held := [network.names[unit] for unit in _clamp_of(table)]:
            remarks.append(f"With {_some(held)} clamped.")
        self.remark.setText(" ".join(remarks))
        self.remark.setVisible(bool(remarks))
        self.hall.message = ""
        self.hall.refresh()

    def _hall_rows(self, most: int) -> list[HallRow]:
        """All the states if they fit, or else the likeliest."""
        if (table := self.model.table) is None:
            return []
        count = len(table.energies)
        states = np.arange(count)
        if count > most - 2:
            states = np.sort(np.argsort(table.energies, kind="stable")[: min(most - 2, 8)])
        energy = "E" if table.energy_name == "energy" else "F"
        headings = zip((energy, f"exp(−{energy}/T)", "P"), _COLUMNS, strict=True)
        first = HallCell("state" if len(states) == count else f"{len(states)} of {count:,}")
        rows = [
            HallRow(
                [first, *(HallCell(text, [ScreenTarget.of("part", p)]) for text, p in headings)]
            )
        ]
        mark = theme.colour("halo", 0.4 * self.hall.opacities.get(NOW, 1))
        for state in states.tolist():
            rows.append(
                HallRow(_hall_row(table, state), mark if state == self.model.current else None)
            )
        total = f"Z = {_exponential_text(table.log_z, 4)}" if table.temperature else ""
        temperature = HallCell(f"T = {number(table.temperature, 3)}", colour_role="muted")
        return [
            *rows,
            HallRow(
                [temperature, HallCell(""), HallCell(total, [_TOTAL]), HallCell("")], is_total=True
            ),
        ]

    def _row_named(self, name: str) -> range:
        table = self.model.table
        if table is None or len(name) != len(table.units) or set(name) - {"0", "1"}:
            return range(0)
        on = np.array([digit == "1" for digit in name])
        state = int(encode(on[np.isin(table.units, table.free)]))
        return range(state, state + (state_name(table.states(np.array([state]))[0]) == name))

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        """At the desk. The hall's table answers for itself."""
        if self._desk.isHidden():
            return None
        if target == _TOTAL:
            return shape_of_boxes([QRectF(self.total.geometry())])
        kind, names = target
        rows = range(self.model.rowCount()) if kind == "part" else self._row_named(names[0])
        columns = range(self.model.columnCount())
        if kind in ("part", "cell") and names[-1] in _COLUMNS:
            columns = columns[-_NUMBERS:][_COLUMNS.index(names[-1]) :][:1]
        elif kind != "bar":
            return None
        return shape_of_boxes([box_in_table(self, self.table, rows, columns)])

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        return None

    def _unit_widths(self, table: StateTable) -> list[int]:
        font = theme.font(bold=True)
        least = text_width("+1", font)
        return [round(max(text_width(name[:12], font), least)) + px(8) for name in table.names]

    def _is_crowded(self, table: StateTable) -> bool:
        room = self.width() - px(70) * _NUMBERS
        return len(table.units) > MOST_UNITS or sum(self._unit_widths(table)) > room

    def _size_columns(self) -> None:
        if (table := self.model.table) is None:
            return
        header = self.table.horizontalHeader()
        header.setMinimumSectionSize(px(16))
        widths = self._unit_widths(table)
        if self.model.compact:
            text = _in_fours("+" * min(max(len(table.units), 5), 24))
            widths = [round(text_width(text, theme.font(bold=True))) + px(12)]
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        fixed = dict(enumerate(widths))
        if self.width() - sum(widths) < px(100) * _NUMBERS:  # the longest heading must still fit
            fixed[len(widths) + 1] = round(text_width("exp(−E/T)")) + px(12)
        for section, width in fixed.items():
            header.setSectionResizeMode(section, QHeaderView.ResizeMode.Fixed)
            header.resizeSection(section, width)
        self.table.verticalHeader().setMinimumSectionSize(px(16))
        self.table.verticalHeader().setDefaultSectionSize(px(21))

    def restyle(self) -> None:
        self._desk.setHidden(theme.look.hall)
        self.hall.setVisible(theme.look.hall)
        self._refresh()
        self._size_columns()
        self._scroll_to_current()

    def _scroll_to_current(self) -> None:
        if self.model.current is not None:
            self.table.doItemsLayout()
            self.table.scrollTo(self.model.index(self.model.current, 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def _choose_target(self, target: ScreenTarget) -> None:
        for state in self._row_named(target.names[0]):
            self._choose(self.model.index(state, 0))

    def _choose(self, index: QModelIndex) -> None:
        if (table := self.model.table) is not None and self._on is not None:
            on = self._on.copy()
            on[table.units] = table.states(np.array([index.row()]))[0] > 0
            self.state_clicked.emit(on)

    def sheet(self) -> Sheet:
        """Every state; then T, Z and ln Z; then the visible states, if some units are hidden."""
        if (table := self._all) is None:
            return []
        totals = [table.temperature, exponential(table.log_z), table.log_z]
        sheet: Sheet = [*_rows_of(table), [], ["T", "Z", "ln Z"], [*totals]]
        if 0 < table.network.visible < table.network.size:
            sheet += [[], *_rows_of(table.visible)]
        return sheet


def _rows_of(table: StateTable) -> Sheet:
    return [[*table.header()], *(line for block in table.blocks() for line in block)]


def _clamp_of(table: StateTable) -> dict[int, float]:
    held = np.setdiff1d(np.arange(table.network.size), table.free)
    return {int(unit): float(table.held[unit]) for unit in held}


def _some(names: list[str]) -> str:
    if len(names) > 8:
        names = [*names[:3], "…", names[-1]]
    return ", ".join(name[:12] for name in names)
