"""Editing the network on its graph: the actions, and the bar that inspects the selection."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from gui.experiments.host import Host
from gui.graph.view import GraphView
from gui.theme import px
from gui.widgets.controls import ActionButton, NumberBox, action, explain, label, row
from gui.widgets.notice_bar import Notice
from simulator.experiments.search import edits
from simulator.experiments.search.snapshot import SearchSnapshot


class NetworkEditor(QWidget):
    """Hidden while nothing is selected. A selection is a pair of names: twice the same for a
    neuron and its bias, or the two ends of a weight."""

    def __init__(self, graph: GraphView, host: Host) -> None:
        super().__init__(visible=False)
        self._graph = graph
        self._host = host
        self._snapshot: SearchSnapshot | None = None
        self.add = action(self, "&Add a neuron", lambda: self._add_unit(None), "Ins")
        self.flip = action(self, "&Flip", self._on_unit(edits.Flip), "F")
        self.clamp = action(self, "&Clamp or release", self._on_unit(edits.ToggleClamp), "C")
        self.hide_unit = action(self, "&Hidden or visible", self._on_unit(edits.ToggleHidden), "H")
        self.remove = action(self, "Re&move", self._remove, "Del Backspace")
        self._unit_actions = [self.flip, self.clamp, self.hide_unit]
        self.menu_actions = [self.add, *self._unit_actions, self.remove]
        self.subject = label(style="heading")
        self.value = NumberBox()
        self.subject.setMaximumWidth(px(220))
        explain(self.value, "Weight or bias", "Type a value and press Enter.")
        self.value.entered.connect(self._set_selected)
        self._hint = label(style="muted")
        self._hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._unit_tools: list[QWidget] = [
            ActionButton(self.flip, "swap-vertical", "Flip"),
            ActionButton(self.clamp, "lock-outline", "Clamp"),
        ]
        layout = row(
            self.subject,
            self.value,
            *self._unit_tools,
            ActionButton(self.remove, "delete-outline", "Remove"),
        )
        layout.addWidget(self._hint, 1)
        self.setLayout(layout)
        graph.selection_changed.connect(self._inspect)
        graph.unit_double_clicked.connect(lambda name: host.send(edits.Flip(name)))
        graph.space_double_clicked.connect(self._add_unit)
        graph.units_linked.connect(self._link)
        graph.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        graph.customContextMenuRequested.connect(self._show_menu)
        self._menu = QMenu(self)
        self._menu.addActions(self.menu_actions)

    def show_snapshot(self, snapshot: SearchSnapshot) -> None:
        old = self._snapshot
        self._snapshot = snapshot
        if old is None or old.network is not snapshot.network:
            self._inspect()

    def set_weight(self, first: str, second: str, value: object) -> None:
        if isinstance(value, float):
            self._host.send(edits.SetWeight(first, second, value))
        else:
            text = f"A weight or bias must be a number, such as -0.5; got {value or ''!r}."
            self._host.say(Notice(text, is_error=True))

    def _value_of(self, first: str, second: str) -> float:
        assert self._snapshot is not None
        network = self._snapshot.network
        j, i = network.names.index(first), network.names.index(second)
        return float(network.biases[j] if i == j else network.sparse_weights[j, i])

    def _inspect(self) -> None:
        chosen = self._graph.selection
        names = self._snapshot.network.names if self._snapshot else ()
        chosen = chosen if chosen and set(chosen) <= set(names) else None
        is_unit = chosen is not None and chosen[0] == chosen[1]
        self.remove.setEnabled(chosen is not None)
        for item in self._unit_actions:
            item.setEnabled(is_unit)
        self._hint.setText("Shift+drag connects" if is_unit else "")
        for tool in self._unit_tools:
            tool.setVisible(is_unit)
        if chosen:
            first, second = (name[:12] for name in chosen)
            self.subject.setText(
                f"Neuron {first}, bias" if is_unit else f"Weight {first} – {second}"
            )
            self.value.set_value(self._value_of(*chosen))
        self.setVisible(chosen is not None)

    def _on_unit(self, edit: Callable[[str], edits.Edit]) -> Callable[[], None]:
        def perform() -> None:
            if self._graph.selection:
                self._host.send(edit(self._graph.selection[0]))

        return perform

    def _set_selected(self, value: object) -> None:
        if self._graph.selection:
            self.set_weight(*self._graph.selection, value)

    def _remove(self) -> None:
        if chosen := self._graph.selection:
            whole_unit = chosen[0] == chosen[1]
            self._host.send(
                edits.RemoveUnit(chosen[0]) if whole_unit else edits.SetWeight(*chosen, 0)
            )
            self._graph.select(None)

    def _add_unit(self, point: QPointF | None) -> None:
        if self._snapshot:
            name = edits.unused_name(self._snapshot.network)
            self._graph.reserve_place(name, point)
            self._host.send(edits.AddUnit(name))

    def _link(self, first: str, second: str) -> None:
        if self._value_of(first, second) == 0:
            self.set_weight(first, second, 1.0)
        self._graph.select((first, second))

    def _show_menu(self, point: QPoint) -> None:
        self._menu.popup(self._graph.mapToGlobal(point))
