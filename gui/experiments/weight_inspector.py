"""The bar under a graph that edits the selected weight, bias or name."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from gui import theme
from gui.experiments.host import Host
from gui.graph.view import GraphView
from gui.theme import px
from gui.widgets.controls import ActionButton, NumberBox, action, column, explain, label, row
from gui.widgets.dialogs import ask_for_text
from gui.widgets.notice_bar import Notice
from simulator.boltzmann.network import Network
from simulator.experiments.network_edits import AddLink, Prune, RemoveLink, RenameUnit, SetWeight
from simulator.files.tables.decimal_marks import ambiguity_of


class GraphFooter(QWidget):
    """The key and the inspector take turns in this row. It is fixed, so the graph never jumps."""

    hides_itself = True  # so it is restyled even while hidden

    def __init__(self, graph: GraphView, key: QWidget, inspector: QWidget) -> None:
        super().__init__()
        self.setLayout(column(key, inspector, gap=0))
        graph.selection_changed.connect(lambda: key.setHidden(bool(graph.selection)))

    def restyle(self) -> None:
        """In the hall, a lesson's own words say what the graph's marks mean."""
        self.setFixedHeight(0 if theme.look.hall else px(28))
        self.setHidden(theme.look.hall)


class WeightInspector(QWidget):
    """Hidden while nothing is selected. A selection is a pair of names: twice the same for a
    neuron and its bias, or the two ends of a weight.

    The view gives it the network on show, and puts `menu_actions` among its own actions.
    """

    def __init__(self, graph: GraphView, host: Host) -> None:
        super().__init__(visible=False)
        self.graph = graph
        self.host = host
        self.network: Network | None = None
        self.rename = action(self, "Rename the &neuron…", self._ask_for_name, "F2")
        self.remove = action(self, "Re&move", self.remove_selected, "Del Backspace")
        self.prune = action(self, "Remove the links of weight &0", lambda: host.send(Prune()))
        self.menu_actions = [self.rename, self.remove, self.prune]
        self.subject = label(style="heading")
        self.subject.setMaximumWidth(px(220))
        self.value = NumberBox()
        explain(self.value, "Weight or bias", "Type a value and press Enter.")
        self.value.entered.connect(self._set_selected)
        self._hint = label(style="muted")
        self._hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._rename_button = ActionButton(self.rename, "rename-outline")
        self._remove_button = ActionButton(self.remove, "delete-outline", "Remove")
        self.bar = row(self.subject, self.value, self._rename_button, self._remove_button)
        self.bar.addWidget(self._hint, 1)
        self.setLayout(self.bar)
        graph.selection_changed.connect(self.inspect)
        graph.units_linked.connect(self.link)
        graph.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        graph.customContextMenuRequested.connect(self._show_menu)
        self._menu = QMenu(self)

    def restyle(self) -> None:
        self.value.setFixedWidth(px(124))  # for six digits of a small negative weight

    def show_network(self, network: Network) -> None:
        if network is not self.network:
            self.network = network
            self.inspect()

    def set_weight(self, first: str, second: str, value: object) -> None:
        if isinstance(value, float):
            self.host.send(SetWeight(first, second, value))
        else:
            text = f"A weight or bias must be a number, such as -0.5; got {value or ''!r}."
            self.host.say(Notice(ambiguity_of(str(value)) or text, is_error=True))

    def value_of(self, first: str, second: str) -> float:
        assert self.network is not None
        j = self.network.names.index(first)
        i = self.network.names.index(second)
        return float(self.network.biases[j] if i == j else self.network.sparse_weights[j, i])

    @property
    def selection(self) -> tuple[str, str] | None:
        chosen = self.graph.selection
        names = self.network.names if self.network else ()
        return chosen if chosen and chosen[0] in names and chosen[1] in names else None

    @property
    def selected_unit(self) -> str | None:
        chosen = self.selection
        return chosen[0] if chosen and chosen[0] == chosen[1] else None

    def can_remove(self) -> bool:
        return self.selection is not None and self.selected_unit is None

    def inspect(self) -> None:
        chosen = self.selection
        is_unit = self.selected_unit is not None
        self.rename.setEnabled(is_unit)
        self._rename_button.setVisible(is_unit)
        self.remove.setEnabled(self.can_remove())
        self._remove_button.setVisible(self.can_remove())
        self._hint.setText("Shift+drag connects" if is_unit else "")
        if chosen:
            first, second = (name[:12] for name in chosen)
            self.subject.setText(
                f"Neuron {first}, bias" if is_unit else f"Weight {first} – {second}"
            )
            self.value.set_value(self.value_of(*chosen))
        self.setVisible(chosen is not None)

    def link(self, first: str, second: str) -> None:
        self.host.send(AddLink(first, second))
        self.graph.select((first, second))

    def remove_selected(self) -> None:
        if chosen := self.selection:
            self.host.send(RemoveLink(*chosen))
            self.graph.select(None)

    def _set_selected(self, value: object) -> None:
        if chosen := self.selection:
            self.set_weight(*chosen, value)

    def _ask_for_name(self) -> None:
        if (unit := self.selected_unit) is not None:
            ask_for_text(
                self.window(),
                "Rename the neuron",
                unit,
                lambda name: self.host.send(RenameUnit(unit, name)),
            )

    def _show_menu(self, point: QPoint) -> None:
        self._menu.clear()
        self._menu.addActions(self.menu_actions)
        self._menu.popup(self.graph.mapToGlobal(point))
