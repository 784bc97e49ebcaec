"""Taking a run's machine to another tab, or to other data. The run itself is left as it is."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

import numpy as np

from simulator.arrays import Bools
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns
from simulator.core.snapshot import Snapshot
from simulator.deep.examples import Dataset, with_gaps
from simulator.deep.stack import Stack, network_of
from simulator.errors import InputError, require_choice
from simulator.experiments.learning.snapshot import LearningSnapshot
from simulator.experiments.stack.small_rbm.snapshot import SmallRbmSnapshot
from simulator.experiments.stack.snapshot import StackSnapshot
from simulator.runs.learning_scenes import scene_for_network
from simulator.runs.scenes import TABS, Scene
from simulator.runs.search_scenes import steady_scene
from simulator.runs.stack_scenes import layered_scene, scene_for_model

DESTINATIONS = ("search", "learning", "stack")
_ALL_PAIRS = (
    "This network does not list its links, so every pair may learn. To keep only those that have "
    "a weight, choose Edit > Remove the links of weight 0."
)
_LEARNING_TEMPERATURES = (1e-3, 1e6)
# The settings that describe a machine or its start, which a machine that exists has settled.
_OF_THE_MACHINE = {"hidden", "states", "connections", "spread", "labels", "then"}


@runtime_checkable
class _PictureNet(Protocol):
    """A snapshot of a Hopfield net, whose neurons are the pixels of a picture."""

    def current_state(self) -> Bools: ...

    def grid_shape(self) -> tuple[int, int]: ...


def sent_to(tab: str, scene: Scene) -> Scene:
    """A new scene in `tab` with the machine of `scene` as it stands: its weights, names, links and
    layout. Raises InputError, with the reason, if that tab cannot take it."""
    require_choice("the tab", tab, DESTINATIONS)
    snapshot = _snapshot_of(scene)
    try:
        if tab == "search":
            sent = _in_search(snapshot, scene.title)
        elif tab == "learning":
            sent = _in_learning(snapshot, scene.title, _patterns_of(snapshot))
        elif isinstance(snapshot, SmallRbmSnapshot):  # it is in that tab already, as a graph
            sent = layered_scene(snapshot.rbm, scene.title, _examples_of(snapshot))
        else:
            sent = _in_stack(snapshot, scene.title, _examples_of(snapshot))
    except InputError as error:
        raise InputError(f"This cannot go to {TABS[tab]}: {error}") from None
    return _as_own_work(sent, scene, snapshot)


def tab_for_new_data(scene: Scene, snapshot: Snapshot) -> str:
    """Where the machine of `scene` learns, and so how its data is to be read."""
    is_stack = isinstance(_machine_of(snapshot), Stack)
    return "stack" if is_stack or scene.tab == "stack" else "learning"


def with_data(data: Patterns | Dataset, scene: Scene) -> Scene:
    """A new scene in which the machine of `scene` learns on from its present weights, with the
    same settings. Raises InputError, with the reason, if the data does not fit."""
    snapshot = _snapshot_of(scene)
    if isinstance(data, Patterns):
        fed = _in_learning(snapshot, scene.title, data)
    else:
        fed = _in_stack(snapshot, scene.title, data)
    if isinstance(snapshot.parameters, type(fed.experiment().parameters)):
        fed = fed.varied(snapshot.parameters.model_dump(exclude=_OF_THE_MACHINE))
    return _as_own_work(fed, scene, snapshot)


def _snapshot_of(scene: Scene) -> Snapshot:
    return (scene.recording.now if scene.recording else scene.experiment()).snapshot()


def _machine_of(snapshot: Snapshot) -> Network | Stack:
    # A small RBM's own network is in double precision, as the student typed it.
    machine = snapshot.rbm if isinstance(snapshot, SmallRbmSnapshot) else snapshot.machine()
    if machine is None:
        raise InputError("this scene has no Boltzmann machine")
    if isinstance(machine, Network) and not machine.size:
        raise InputError("there are no neurons yet")
    return machine


def _network_of(snapshot: Snapshot) -> Network:
    if isinstance(snapshot, StackSnapshot):
        return snapshot.network()
    machine = _machine_of(snapshot)
    return machine if isinstance(machine, Network) else network_of(machine)


def _patterns_of(snapshot: Snapshot) -> Patterns | None:
    """The patterns that the machine is learning, if it has some."""
    if isinstance(snapshot, LearningSnapshot) and not snapshot.task.data.is_blank:
        return snapshot.task.data
    if isinstance(snapshot, SmallRbmSnapshot) and snapshot.setup.rows:
        return snapshot.setup.data
    return None


def _examples_of(snapshot: Snapshot) -> Dataset | None:
    """The same as rows, each repeated as often as its share needs; None if that is too often."""
    patterns = _patterns_of(snapshot)
    if patterns is None or patterns.counts is None:
        return None
    return Dataset("Its patterns", with_gaps(patterns.values.repeat(patterns.counts, axis=0)))


def _temperature_of(snapshot: Snapshot) -> float:
    """The T at which the weights give the distribution that they stand for."""
    settings = snapshot.parameters.model_dump()
    if settings.get("schedule", "constant") != "constant":
        return 1.0
    return float(settings.get("temperature", 1.0))


def _in_search(snapshot: Snapshot, title: str) -> Scene:
    on = snapshot.current_state() if isinstance(snapshot, _PictureNet) else None
    return steady_scene(_network_of(snapshot), title, _temperature_of(snapshot), on)


def _in_learning(snapshot: Snapshot, title: str, patterns: Patterns | None) -> Scene:
    network = _network_of(snapshot)
    scene = scene_for_network(network, title, patterns)
    if network.links is None and network.sparse_weights.nnz < network.size * (network.size - 1):
        scene = replace(scene, note=_ALL_PAIRS)
    least, most = _LEARNING_TEMPERATURES
    temperature = _temperature_of(snapshot)
    return scene.varied({"temperature": temperature}) if least <= temperature <= most else scene


def _in_stack(snapshot: Snapshot, title: str, data: Dataset | None) -> Scene:
    scene = scene_for_model(_machine_of(snapshot), title, data)
    if (temperature := _temperature_of(snapshot)) != 1:
        note = f"An RBM works at T = 1. These weights are as they were at T = {temperature:g}."
        scene = replace(scene, note=note)
    return scene


def _places_of(scene: Scene, snapshot: Snapshot) -> Mapping[str, Any]:
    network = snapshot.machine()
    if not (isinstance(snapshot, _PictureNet) and isinstance(network, Network)):
        return scene.places
    rows, columns = snapshot.grid_shape()
    down, across = np.divmod(np.arange(network.size), columns)
    side = max(rows, columns, 2) - 1
    places = np.column_stack([across - (columns - 1) / 2, down - (rows - 1) / 2]) / side + 0.5
    return dict(zip(network.names, map(tuple, places.tolist()), strict=True))


def _as_own_work(new: Scene, source: Scene, snapshot: Snapshot) -> Scene:
    """It exists nowhere else, so the window will look after it."""
    places = _places_of(source, snapshot)
    new = replace(
        new,
        name="the sent machine",
        renamed=source.renamed,
        seed=snapshot.seed,
        places=places,
        unsaved=True,
    )
    new.experiment()  # so that any refusal comes before a tab has changed
    return new
