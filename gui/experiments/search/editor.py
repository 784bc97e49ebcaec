"""Editing the Search tab's network on its graph: its neurons and their states, besides weights."""

from collections.abc import Callable

from PySide6.QtCore import QPointF

from gui.experiments.host import Host
from gui.experiments.weight_inspector import WeightInspector
from gui.graph.view import GraphView
from gui.widgets.controls import ActionButton, action
from simulator.experiments.search import edits


class NetworkEditor(WeightInspector):
    def __init__(self, graph: GraphView, host: Host) -> None:
        super().__init__(graph, host)
        self.add = action(self, "&Add a neuron", lambda: self._add_unit(None), "Ins")
        self.flip = action(self, "&Flip", self._on_unit(edits.Flip), "F")
        self.clamp = action(self, "&Clamp or release", self._on_unit(edits.ToggleClamp), "C")
        self.hide_unit = action(self, "&Hidden or visible", self._on_unit(edits.ToggleHidden), "H")
        self._unit_actions = [self.flip, self.clamp, self.hide_unit]
        self.menu_actions = [self.add, *self._unit_actions, *self.menu_actions]
        self._unit_tools = [
            ActionButton(self.flip, "swap-vertical", "Flip"),
            ActionButton(self.clamp, "lock-outline", "Clamp"),
            ActionButton(self.hide_unit, "square-rounded-outline"),
        ]
        for place, tool in enumerate(self._unit_tools, start=self.bar.indexOf(self.value) + 1):
            self.bar.insertWidget(place, tool)
        graph.unit_double_clicked.connect(lambda name: host.send(edits.Flip(name)))
        graph.space_double_clicked.connect(self._add_unit)

    def can_remove(self) -> bool:
        return self.selection is not None

    def inspect(self) -> None:
        is_unit = self.selected_unit is not None
        for item in self._unit_actions:
            item.setEnabled(is_unit)
        for tool in self._unit_tools:
            tool.setVisible(is_unit)
        super().inspect()

    def link(self, first: str, second: str) -> None:
        """Nothing learns here, so a new link gets a weight that does something."""
        if self.value_of(first, second) == 0:
            self.set_weight(first, second, 1.0)
        self.graph.select((first, second))

    def remove_selected(self) -> None:
        if (unit := self.selected_unit) is None:
            super().remove_selected()
        else:
            self.host.send(edits.RemoveUnit(unit))
            self.graph.select(None)

    def _on_unit(self, edit: Callable[[str], edits.Edit]) -> Callable[[], None]:
        def perform() -> None:
            if (unit := self.selected_unit) is not None:
                self.host.send(edit(unit))

        return perform

    def _add_unit(self, point: QPointF | None) -> None:
        if self.network:
            name = edits.unused_name(self.network)
            self.graph.reserve_place(name, point)
            self.host.send(edits.AddUnit(name))
