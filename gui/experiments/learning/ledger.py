"""The ledger of the selected weight or bias: the products that make up its ρ⁺ and ρ⁻."""

import math
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPointF, Qt
from PySide6.QtGui import QPainterPath, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView, QWidget

from gui import theme
from gui.experiments.learning.hall_matrices import PARTS
from gui.experiments.learning.pattern_labels import pattern_label, share_labels
from gui.theme import px
from gui.widgets.canvas import text_width
from gui.widgets.controls import column, label
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.hall_table import HallCell, HallRow, HallTable, box_in_table, shape_of_boxes
from gui.widgets.numbers import factor, number
from simulator.experiments.learning.ledger import Account
from simulator.experiments.learning.snapshot import LearningSnapshot
from simulator.lessons.targets import ScreenTarget

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_PHASES = (("clamped", "ρ⁺"), ("free", "ρ⁻"))
_MOST_ROWS = 200  # of a phase on screen; the sheet has all
_MOST_HALL_ROWS = 8
_TOTALS = ScreenTarget.of("part", "totals")
_DIGITS = str.maketrans("−+", "01")
_COUNTED = 2  # the column that is there only while the weights of the rows differ from their shares
_TIPS = (
    "The visible state: clamped to a pattern, or reached by the net running free.",
    "Its share of the data or, running free, of the model's distribution.",
    "Its share of what has been measured: so far, or in this epoch's batch.",
    "How often the product had this value. An exact sum has the probability instead.",
    "How often the product had this value. An exact sum has the probability instead.",
    "The mean of the products in this row.",
    "The row's share times its mean. These add up to ρ.",
)


class _Line(NamedTuple):
    cells: list[str]
    phase: str
    is_total: bool = False


class _LedgerModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.headings: list[str] = []
        self.lines: list[_Line] = []

    def show_lines(self, headings: list[str], lines: list[_Line]) -> None:
        """The table grows and shrinks without a reset, which would scroll it back to the top."""
        old = len(self.lines)
        if headings != self.headings:
            self.beginResetModel()
            self.headings = headings
            self.lines = lines
            self.endResetModel()
        elif len(lines) > old:
            self.beginInsertRows(QModelIndex(), old, len(lines) - 1)
            self.lines = lines
            self.endInsertRows()
        elif len(lines) < old:
            self.beginRemoveRows(QModelIndex(), len(lines), old - 1)
            self.lines = lines
            self.endRemoveRows()
        self.lines = lines
        self.dataChanged.emit(self.index(0, 0), self.index(len(lines) - 1, len(headings) - 1))

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.lines)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.headings)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == _Role.ToolTipRole:
            return _TIPS[section]
        return self.headings[section] if role == _Role.DisplayRole else None

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        line = self.lines[index.row()]
        if role == _Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == _Role.FontRole:
            return theme.font(0.92, bold=line.is_total)
        if role == _Role.BackgroundRole and line.is_total:
            return theme.blend("card", line.phase, 0.14)
        if role == _Role.ForegroundRole and line.is_total:
            return theme.colour(line.phase)
        shows_text = role == _Role.DisplayRole or (role == _Role.ToolTipRole and not index.column())
        return line.cells[index.column()] if shows_text else None


class LedgerView(QWidget):
    """A state's rows are the target `bar 110`, and the phases `part plus` and `part minus`."""

    def __init__(self) -> None:
        super().__init__()
        self.entry = (0, 0)
        self.snapshot: LearningSnapshot | None = None
        self.accounts: tuple[Account | None, ...] = ()
        self.subject = label(style="muted", wrap=True)
        self.model = _LedgerModel(self)
        self.table = QTableView(showGrid=False, wordWrap=False)
        self.table.setTabKeyNavigation(False)
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table.setModel(self.model)
        self.table.setAccessibleName("Ledger")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        self.hall = HallTable(self._hall_rows)
        self.hall.setSizePolicy(self.table.sizePolicy())
        self.setLayout(column(self.subject, self.table, self.hall, gap=2))

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        self.snapshot = snapshot
        self.accounts = snapshot.ledger(*self.entry)
        first, second = (snapshot.network.names[unit][:12] for unit in self.entry)
        is_bias = self.entry[0] == self.entry[1]
        product = first if is_bias else f"{first} × {second}"
        measure = "P of" if snapshot.parameters.estimator == "exact" else "Counts of"
        partial = any(a and not np.allclose(a.weights, a.shares) for a in self.accounts)
        weight = "counted" if partial else "share"
        subject = f"{measure} {product}. A row adds {weight} × mean."
        self.subject.setText(f"share × mean of ({product})" if theme.look.hall else subject)
        self.hall.refresh()
        outcomes = ("+1", "−1") if snapshot.network.states == "pm1" else ("1", "0")
        headings = ["state", "share", "counted", *outcomes, "mean", "adds"]
        self.model.show_lines(headings, self._lines(snapshot))
        self.table.setColumnHidden(_COUNTED, not partial)
        self.restyle()

    def _lines(self, snapshot: LearningSnapshot) -> list[_Line]:
        """Each phase's sum comes first, so that it is in sight however many rows follow."""
        lines = []
        for (phase, symbol), account in zip(_PHASES, self.accounts, strict=True):
            total = account.terms.sum() if account else math.nan
            lines.append(_Line([phase, "", "", "", "", f"{symbol} =", number(total)], phase, True))
            if account is None and phase == "clamped":
                account = _unmeasured(snapshot)
            if account:
                lines += [_Line(cells, phase) for cells in _cells(account, snapshot, phase)]
        return lines

    def _hall_rows(self, most: int) -> list[HallRow]:
        """A row for each state, with what it adds to either phase."""
        if (snapshot := self.snapshot) is None:
            return []
        phases = [_terms_by_state(account, snapshot) for account in self.accounts]
        known = phases[0] | phases[1] or _terms_by_state(_unmeasured(snapshot), snapshot)
        room = min(most - 2, _MOST_HALL_ROWS)
        states = sorted(known, key=lambda s: -sum(phase.get(s, (0, 0))[0] for phase in phases))
        rest = states[room - 1 :] if len(states) > room else []
        columns = [*zip(_PHASES, PARTS, phases, strict=False)]
        rows = [
            HallRow(
                [
                    HallCell("state"),
                    *(HallCell(name, [part], name) for (name, _), part, _ in columns),
                ]
            )
        ]
        for state in sorted(states[: len(states) - len(rest)], key=lambda s: s.translate(_DIGITS)):
            name = state.translate(_DIGITS)
            whole = ScreenTarget.of("bar", name)
            cells = [HallCell(state, [whole])]
            for _, part, terms in columns:
                share, mean = terms.get(state, (0, math.nan))
                text = "" if math.isnan(mean) else f"{number(share, 3)} × {factor(mean, 2)}"
                cells.append(
                    HallCell(text, [ScreenTarget("cell", (name, *part.names)), whole, part])
                )
            rows.append(HallRow(cells))
        if rest:
            cells = [HallCell(f"{len(rest):,} more", colour_role="muted")]
            for _, part, terms in columns:
                added = [math.prod(terms[state]) for state in rest if state in terms]
                cells.append(HallCell(number(float(np.nansum(added)), 3) if added else "", [part]))
            rows.append(HallRow(cells))
        totals = [HallCell("sum", [_TOTALS])]
        for ((name, symbol), part, _), account in zip(columns, self.accounts, strict=True):
            text = f"{symbol} = {number(account.terms.sum(), 3) if account else '?'}"
            targets = [ScreenTarget("cell", ("total", *part.names)), _TOTALS, part]
            totals.append(HallCell(text, targets, name))
        return [*rows, HallRow(totals, is_total=True)]

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        """At the desk. The hall's table answers for itself."""
        columns = range(self.model.columnCount())
        return shape_of_boxes(
            box_in_table(self, self.table, range(k, k + 1), columns)
            for k, line in enumerate(self.model.lines)
            if target in _targets_of(line)
        )

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        return None

    def restyle(self) -> None:
        self.table.setHidden(theme.look.hall)
        self.hall.setVisible(theme.look.hall)
        across = Qt.AlignmentFlag.AlignHCenter if theme.look.hall else Qt.AlignmentFlag.AlignLeft
        self.subject.setAlignment(across | Qt.AlignmentFlag.AlignVCenter)
        lines = self.model.lines
        if not lines:
            return
        font = theme.font(0.92, bold=True)
        samples = [line.cells for line in lines[:40]]
        widths = np.array([[text_width(text, font) for text in cells] for cells in samples]).max(0)
        widths = np.maximum(widths, [text_width(text) for text in self.model.headings])
        widths[5:] = np.maximum(widths[5:], text_width("−0.0000", font))  # so that they hold still
        widths[3:5] = np.maximum(widths[3:5], text_width("000", font))
        shown = [k for k in range(len(widths)) if not self.table.isColumnHidden(k)]
        spare = self.table.viewport().width() - widths[shown].sum()
        if (lacking := px(7) * len(shown) - spare) > 0:  # the patterns give way to the numbers
            widths[0] = max(widths[0] - lacking, px(36))
        header = self.table.horizontalHeader()
        header.setMinimumSectionSize(px(16))
        for k in shown:
            header.resizeSection(k, int(widths[k] + max(spare / len(shown), px(7))))
        rows = self.table.verticalHeader()
        rows.setMinimumSectionSize(px(16))
        fitting = self.table.viewport().height() // max(len(lines), 8)
        rows.setDefaultSectionSize(min(max(fitting, px(17)), px(28)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def sheet(self) -> Sheet:
        if (snapshot := self.snapshot) is None or not any(self.accounts):
            return []
        network = snapshot.network
        product = " × ".join(network.names[unit] for unit in dict.fromkeys(self.entry))
        how = "P" if snapshot.learner.exact_rho else "count"
        low = "-1" if network.states == "pm1" else "0"
        outcomes = [f"{how}({product} = {value})" for value in ("1", low)]
        sheet: Sheet = [["phase", "state", "share", "share counted", *outcomes, "mean", "adds"]]
        for (phase, symbol), account in zip(_PHASES, self.accounts, strict=True):
            if account:
                parts = account.shares, account.weights, account.outcomes, account.means
                numbers = np.column_stack([*parts, account.terms]).tolist()
                rows = zip(_states(account, snapshot), numbers, strict=True)
                sheet += [[phase, state, *values] for state, values in rows]
                sheet.append([phase, symbol, "", "", "", "", "", float(account.terms.sum())])
        return sheet


def _targets_of(line: _Line) -> list[ScreenTarget]:
    part = PARTS[line.phase == "free"]
    name = "total" if line.is_total else line.cells[0].translate(_DIGITS)
    whole = _TOTALS if line.is_total else ScreenTarget.of("bar", name)
    return [ScreenTarget("cell", (name, *part.names)), whole, part]


def _terms_by_state(
    account: Account | None, snapshot: LearningSnapshot
) -> dict[str, tuple[float, float]]:
    """The share that was counted and the mean product, for each state that has a share."""
    if account is None:
        return {}
    rows = zip(_states(account, snapshot), account.weights, account.means, strict=True)
    return {state: (float(share), float(mean)) for state, share, mean in rows if share > 0}


def _unmeasured(snapshot: LearningSnapshot) -> Account:
    data = snapshot.task.data
    unknown = np.full(len(data.on), np.nan)
    return Account(data.marks, data.shares, data.shares, unknown, None, 0)


def _states(account: Account, snapshot: LearningSnapshot, most: int | None = None) -> list[str]:
    if account.marks is None:
        return ["all"]
    return [pattern_label(marks, snapshot.network.states) for marks in account.marks[:most]]


def _cells(account: Account, snapshot: LearningSnapshot, phase: str) -> list[list[str]]:
    shown = slice(_MOST_ROWS)
    shares = [number(share, 3) for share in account.shares[shown].tolist()]
    if phase == "clamped" and account.marks is not None:
        shares = share_labels(snapshot.task.data, account.shares[shown])
    rows = []
    numbers = np.column_stack([account.weights, account.outcomes, account.means, account.terms])
    for state, share, values in zip(
        _states(account, snapshot, _MOST_ROWS), shares, numbers[shown].tolist(), strict=True
    ):
        weight, high, low, mean, term = values
        outcomes = [f"{count:,.0f}" for count in (high, low)]
        if account.counts is None:
            outcomes = ["–" if math.isnan(p) else number(round(p, 3)) for p in (high, low)]
        rows.append([state, share, number(weight, 3), *outcomes, number(mean), number(term)])
    if rest := len(account.shares[_MOST_ROWS:]):
        rows.append(
            [f"{rest:,} more", "", "", "", "", "", number(account.terms[_MOST_ROWS:].sum())]
        )
    return rows
