"""The Search tab's scenes for the user's own networks: new, read from a file, or sent to it."""

from dataclasses import replace
from functools import partial
from typing import Literal, get_args

import numpy as np

from simulator.arrays import Bools
from simulator.boltzmann.network import BlankNetwork, Network, Notation
from simulator.boltzmann.problem import Problem
from simulator.errors import require_choice, require_count
from simulator.experiments.search import state_histogram
from simulator.experiments.search.puzzles import Puzzle, puzzle_of
from simulator.experiments.search.state import SearchSetup, search_setup
from simulator.runs.scenes import Scene

Connections = Literal["full", "restricted", "none"]
MOST_NEW_UNITS = 500  # of each kind


def search_scene(problem: Problem, title: str) -> Scene:
    network = problem.network
    small = network.size <= state_histogram.MOST_UNITS
    edges = network.sparse_weights.nnz // 2
    goal = {"energy": "Low energy is good.", "cut": "The lower the energy, the larger the cut."}
    offset = f" Its objective is the energy plus {problem.offset:g}." if problem.offset else ""
    return Scene(
        name=title,
        tab="search",
        title=title,
        make_setup=partial(search_setup, puzzle_of(problem)),
        caption=f"{network.size:,} units and {edges:,} weights. {goal[problem.kind]}{offset}",
        suggestion="Play to anneal it. More sweeps find lower states.",
        grain="sweep",
        speed=20 if small else 200,
        parameters={"sweeps": 200 if small else 2000, "runs": 200 if network.size < 200 else 32},
        controls=("schedule", "temperature", "start", "end", "sweeps", "stages"),
        panels=("trace", "landscape" if small else "race"),
    )


def steady_scene(
    network: Network,
    title: str,
    temperature: float = 1.0,
    on: Bools | None = None,
) -> Scene:
    """`network` at a constant temperature, starting from the state `on` (n,) if one is given."""
    start = {} if on is None else dict(zip(network.names, on.tolist(), strict=True))
    scene = search_scene(Problem(network), title)
    small = network.size <= state_histogram.MOST_UNITS
    return replace(
        scene,
        make_setup=partial(SearchSetup, Puzzle(Problem(network)), network, start),
        suggestion="Play to sample it, or press A to anneal it.",
        parameters={**scene.parameters, "schedule": "constant", "temperature": temperature},
        controls=(*scene.controls, "states"),
        panels=("states", "distribution") if small else ("trace", "race"),
    )


def new_scene(
    title: str,
    visible: int = 0,
    hidden: int = 0,
    connections: Connections = "full",
    states: Notation = "pm1",
) -> Scene:
    """A network whose weights are all zero; or, with no neurons, a blank canvas."""
    require_count("visible neurons", visible, 0, MOST_NEW_UNITS)
    require_count("hidden neurons", hidden, 0, MOST_NEW_UNITS)
    require_choice("connections", connections, get_args(Connections))
    network = _new_network(visible, hidden, connections, states)
    return replace(
        steady_scene(network, title),
        name="the new network",
        caption="Click a neuron or a link, and type its bias or weight under the graph.",
        suggestion="Double-click to add a neuron, and Shift+drag to link two. H hides a neuron, "
        "and F2 renames it. Then play, or train it.",
        grain="neuron",
        speed=2,
        panels=("matrix", "states" if network.size <= state_histogram.MOST_UNITS else "trace"),
    )


def _new_network(visible: int, hidden: int, connections: Connections, states: Notation) -> Network:
    size = visible + hidden
    if not size:
        return BlankNetwork(states)
    is_hidden = np.arange(size) >= visible
    links = np.full((size, size), connections == "full")
    if connections == "restricted":
        links = is_hidden[:, None] != is_hidden
    names = [f"v{k + 1}" for k in range(visible)] + [f"h{k + 1}" for k in range(hidden)]
    return Network(np.zeros((size, size)), states=states, visible=visible, names=names, links=links)
