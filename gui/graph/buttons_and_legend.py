"""The controls and the key that go with a graph, in any tab."""

from collections.abc import Callable
from functools import partial

from gui import theme
from gui.graph.graph_state import GraphState
from gui.graph.layouts import LAYOUTS
from gui.graph.view import GraphView
from gui.widgets.controls import ActionButton, MenuButton, action
from gui.widgets.legend import Key
from simulator.arrays import Floats
from simulator.boltzmann.network import Network


def graph_tools(
    graph: GraphView, own_layout: Callable[[], Callable[[Network], Floats]]
) -> list[ActionButton]:
    arrange = MenuButton(graph, "Arrange", "Arrange the neurons", "graph-outline", named=False)
    menu = arrange.menu()
    menu.addAction(action(menu, "As the scene has them", lambda: graph.arrange(own_layout())))
    for name, layout in LAYOUTS.items():
        menu.addAction(action(menu, name, partial(graph.arrange, layout)))
    return [arrange, ActionButton(action(graph, "Fit to view", graph.fit), "fit-to-screen-outline")]


def graph_keys(state: GraphState) -> list[Key]:
    network = state.network
    on, off = ("+1", "−1") if network.states == "pm1" else ("1", "0")
    keys = [Key(f"on ({on})", "on", "dot"), Key(f"off ({off})", "muted", "ring")]
    if network.visible < network.size:
        keys.append(Key("hidden", "muted", "outline"))
    keys += [Key("w > 0", "positive", "line"), Key("w < 0", "negative", "dashed")]
    if not theme.look.hall:
        keys.append(Key("bias", "positive", "arc"))
    keys.append(Key("clamped", "clamped", "lock"))
    return [
        *keys,
        Key("changed most" if state.changes is not None else "just updated", "halo", "halo"),
    ]
