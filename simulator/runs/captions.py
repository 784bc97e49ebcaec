"""What is said beside a scene. Its own texts hold only while its network and data are its own."""

from typing import NamedTuple

from simulator.boltzmann.network import Network
from simulator.core.snapshot import Snapshot
from simulator.runs.scenes import Scene

_SUGGESTIONS = {
    "search": "Double-click to add a neuron, and Shift+drag to link two. H hides a neuron, and F2 "
    "renames it. Then play, press A to anneal it, or train it.",
    "learning": "Step by phase, and click an edge to check its update. Then play, and try "
    "Complete or Dream.",
    "memory": "Play, and see where the state settles.",
    "stack": "Step through one update, or play to train it.",
    "gan": "Play to train it.",
}


class Captions(NamedTuple):
    caption: str
    suggestion: str
    note: str


def captions_of(scene: Scene, snapshot: Snapshot) -> Captions:
    if not snapshot.altered:
        return Captions(scene.caption, scene.suggestion, scene.note)
    machine = snapshot.machine()
    caption = "This runs on your own data."
    if isinstance(machine, Network):
        caption = f"Your own network, of {describe_units(machine)}."
    elif machine:
        caption = f"Your own model, of {' and '.join(f'{size:,}' for size in machine.sizes)} units."
    return Captions(caption, _SUGGESTIONS.get(scene.tab, "Play to fit them."), "")


def describe_units(network: Network) -> str:
    if hidden := network.size - network.visible:
        return f"{network.visible:,} visible and {hidden:,} hidden neurons"
    return "one neuron" if network.size == 1 else f"{network.size:,} neurons"
