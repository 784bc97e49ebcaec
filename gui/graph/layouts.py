"""Where neurons go: each layout gives (n, 2) positions in the unit square, y downwards."""

import math
from collections.abc import Callable

import numpy as np

from simulator.arrays import Array, Floats
from simulator.boltzmann.network import Network

MOST_SPRUNG_UNITS = 250
_MOST_EXACT_ANGLES = 10_000


def _filling(positions: Floats) -> Floats:
    """`positions`, stretched to fill the unit square. NumPy is far faster along a column than
    across rows of two, so the result is stored by columns."""
    filled = np.full(positions.shape, 0.5, order="F")
    for axis, values in enumerate(positions.T):
        if (span := np.ptp(values)) > 1e-9:
            filled[:, axis] = (values - values.min()) / span
    return filled


def circle(network: Network) -> Floats:
    """No three units are in line, so no edge hides another. Hidden units sit at the top."""
    hidden = network.size - network.visible
    start = (hidden + 1) / 2 if hidden else 0
    angles = 2 * np.pi * (np.arange(network.size) + start) / network.size
    turn = -1 if hidden else 1  # either way, the visible units read from left to right
    return _filling(np.column_stack([turn * np.sin(angles), -np.cos(angles)]))


def _rows(count: int, columns: int) -> Floats:
    """Row numbers, and places across from 0 to 1, with a short last row centred."""
    rows, places = np.divmod(np.arange(count), columns)
    spare = np.where(rows == count // columns, columns - count % columns, 0)
    return np.column_stack([(places + spare / 2 + 0.5) / columns, rows])


def grid(network: Network) -> Floats:
    return _filling(_rows(network.size, math.ceil(math.sqrt(network.size))))


def layers(network: Network, columns: int | None = None) -> Floats:
    """Hidden units above, visible ones below."""
    visible = network.visible
    hidden = network.size - visible
    columns = columns or max(12, math.ceil(1.5 * math.sqrt(network.size)))
    above = _rows(hidden, max(1, min(hidden, max(columns, 12))))
    below = _rows(visible, max(1, min(visible, columns)))
    below[:, 1] += 1.8 * (above[:, 1].max(initial=0) + below[:, 1].max(initial=0)) + 1
    positions = np.empty((network.size, 2))
    positions[~network.is_hidden] = below
    positions[network.is_hidden] = above
    return _filling(positions)


def two_groups(network: Network) -> Floats:
    """The halves of the visible units on two arcs, with the hidden units between them."""
    half = network.visible // 2
    hidden = network.size - network.visible
    angles = np.linspace(-1.1, 1.1, half)
    left = np.column_stack([-0.25 - 0.75 * np.cos(angles), np.sin(angles)])
    middle = np.column_stack([np.zeros(hidden), (np.arange(hidden) + 0.5) / max(hidden, 1) - 0.5])
    return _filling(np.vstack([left, left * np.array([-1, 1]), middle * 1.5]))


def disc(network: Network) -> Floats:
    """A sunflower spiral, which spaces any number of units evenly, with none in rows."""
    order: Array = np.arange(network.size) + 0.5
    if network.size <= _MOST_EXACT_ANGLES:
        angles: Array = order * np.pi * (3 - math.sqrt(5))
    else:  # in single precision, sines are ten times as fast
        turns = order * ((3 - math.sqrt(5)) / 2)
        turns -= np.floor(turns)
        angles = np.float32(2 * np.pi) * turns.astype(np.float32)
        order = order.astype(np.float32)
    return _filling((np.sqrt(order) * np.array([np.cos(angles), np.sin(angles)])).T)


def springs(network: Network) -> Floats:
    """Links pull and all units push (Fruchterman and Reingold), with a weak pull to the middle."""
    if network.size > MOST_SPRUNG_UNITS:
        return disc(network)
    linked = network.weights != 0
    places = disc(network) @ np.array([1, 1j]) - (0.5 + 0.5j)
    ideal = 1 / math.sqrt(network.size)
    for largest_move in np.geomspace(0.2, 0.003, 80):
        gaps = places[:, None] - places
        distances = np.maximum(np.abs(gaps), 1e-3)
        strengths = (
            ideal**3 / distances**3
            - 0.3 * linked * distances / ideal / linked.sum(axis=1).clip(1).mean()
        )
        forces = (gaps * strengths).sum(axis=1) - 0.5 * places
        places = places + forces / np.maximum(np.abs(forces) / largest_move, 1)
    return _filling(np.column_stack([places.real, places.imag]))


def automatic(network: Network) -> Floats:
    dense = network.sparse_weights.nnz > 0.3 * network.size**2
    if network.size <= 12 or (dense and network.size <= 130):
        return circle(network)
    return springs(network)


LAYOUTS: dict[str, Callable[[Network], Floats]] = {
    "Circle": circle,
    "Layers": layers,
    "Grid": grid,
    "Springs": springs,
    "Disc": disc,
}
