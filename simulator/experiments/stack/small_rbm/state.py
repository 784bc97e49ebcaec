"""A small RBM's set-up, and where its training stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats, Ints, frozen
from simulator.boltzmann.network import Network, Notation
from simulator.boltzmann.patterns import OFF, ON, UNKNOWN, Patterns, as_patterns, values_of
from simulator.core.curves import Curves
from simulator.deep.small.learning_step import Carried
from simulator.deep.small.parameters import (
    MOST_HIDDEN,
    MOST_ROWS,
    MOST_VISIBLE,
    SmallRbmParameters,
)
from simulator.deep.small.weight_table import table_of
from simulator.deep.two_layers import in_two_layers, links_between, two_layer_network
from simulator.errors import InputError
from simulator.files.tables.csv_reader import split_table
from simulator.files.tables.rows_with_gaps import cues_in_rows
from simulator.kernels.random import Stream, generator

_MARKS = {"0": OFF, "1": ON, "?": UNKNOWN}
HISTORY = ("epoch", "kl", "log_likelihood")


def is_small(visible: int, hidden: int) -> bool:
    return visible <= MOST_VISIBLE and hidden <= MOST_HIDDEN


def rows_of(values: Floats) -> tuple[str, ...]:
    """A table of 0/1 or ±1, with NaN for a gap, as rows such as "01?"."""
    letters = np.where(np.isnan(values), "?", np.where(values > 0, "1", "0"))
    return tuple("".join(row) for row in letters)


def typed_rows(text: str, width: int) -> tuple[str, ...]:
    """The rows in `text`, which is read as a file of them would be."""
    if not text.strip():
        raise InputError("there are no patterns")
    return rows_of(cues_in_rows(split_table(text, trim=False).rows, width).values)


@dataclass(frozen=True, eq=False)
class SmallRbmSetup:
    """The network to start from, and the training rows in order, such as "01?"; perhaps none yet.

    Unless its weights are `given`, the network lends only its names and links, and the seed
    draws the weights.
    """

    network: Network
    rows: tuple[str, ...]
    given: bool = True

    def __post_init__(self) -> None:
        width = self.network.visible
        if in_two_layers(self.network) is not self.network:
            raise InputError("an RBM lists its visible neurons first")
        if not is_small(width, self.network.size - width):
            raise InputError(
                f"a small RBM has up to {MOST_VISIBLE} visible and {MOST_HIDDEN} hidden neurons"
            )
        if len(self.rows) > MOST_ROWS:
            raise InputError(f"a small RBM takes up to {MOST_ROWS:,} rows; got {len(self.rows):,}")
        for number, row in enumerate(self.rows, start=1):
            if not re.fullmatch(r"[01?]*", row):
                raise InputError(f"pattern {number}: expected 0, 1 and ?, but found {row[:40]!r}")
            if len(row) != width:
                raise InputError(
                    f"pattern {number} has {len(row):,} values, "
                    f"but the model has {width} visible units"
                )

    @cached_property
    def marks(self) -> Ints:
        """The rows as OFF, ON and UNKNOWN, (N, V). With none, there is one that is all gaps."""
        rows = self.rows or ("?" * self.network.visible,)
        return frozen(np.array([[_MARKS[letter] for letter in row] for row in rows]))

    @cached_property
    def data(self) -> Patterns:
        return as_patterns(values_of(self.marks))

    def start(self, parameters: SmallRbmParameters, seed: int) -> Network:
        """The network with as many hidden units as the parameters ask for, in their notation."""
        network = self.network
        visible = network.visible
        hidden = parameters.hidden
        kept = min(hidden, network.size - visible)
        links = np.ones((visible, hidden), bool)
        links[:, :kept] = links_between(network)[:, :kept]
        noise = generator(seed, Stream.WEIGHTS).standard_normal((hidden, visible)).T
        weights = parameters.spread * noise * links
        biases = np.zeros(visible + hidden)
        if self.given:
            weights[:, :kept] = network.weights[:visible, visible : visible + kept]
            biases[: visible + kept] = network.biases[: visible + kept]
        names = _with_further_names(network.names[: visible + kept], kept, hidden - kept)
        resized = two_layer_network(weights, biases, network.states, names, links)
        return resized.converted(parameters.states)


def _with_further_names(names: tuple[str, ...], hidden: int, count: int) -> tuple[str, ...]:
    candidates = (f"h{k}" for k in range(hidden + 1, hidden + 1 + count + len(names)))
    return (*names, *[name for name in candidates if name not in names][:count])


def edited_start(start: Network, present: Network, weights_too: bool) -> Network:
    """`start` with the names and links of `present`, and perhaps its weights and biases.

    Hidden units that `present` leaves out stay as they are.
    """
    hidden = present.size - present.visible
    links = links_between(start).copy()
    links[:, :hidden] = links_between(present)
    table = table_of(start)
    if weights_too:
        table[:, [*range(hidden), -1]] = table_of(present)
    names = (*present.names, *start.names[present.size :])
    biases = np.append(table[:-1, -1], table[-1, :-1])
    return two_layer_network(table[:-1, :-1] * links, biases, start.states, names, links)


def given_rbm(
    weights: Sequence[Sequence[float]], patterns: Sequence[str], states: Notation = "01"
) -> SmallRbmSetup:
    """The set-up in a scene's file. `weights` is (V, H), and the biases are 0."""
    table = np.array(weights, float)
    network = two_layer_network(table, np.zeros(sum(table.shape)), states)
    return SmallRbmSetup(network, tuple(patterns))


class BetweenUpdates(NamedTuple):
    """Where training stands between two updates."""

    network: Network
    carried: Carried = Carried()
    updates: int = 0
    epoch: int = 0
    batch: int = 0  # the next one of the epoch


@dataclass(frozen=True, eq=False, kw_only=True)
class SmallRbmState:
    """A step is a function of the progress before it, so it is worked out again for showing."""

    now: BetweenUpdates
    within: int = 0  # ticks done of the next update
    earlier: BetweenUpdates | None = None  # before the last update, unless an edit has come since
    first_epoch: int = 0  # on the present patterns
    history: Curves  # see HISTORY
