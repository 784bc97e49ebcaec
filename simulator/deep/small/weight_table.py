"""An RBM's weights and biases as one table, (V + 1, H + 1).

A bias is a weight to a unit that is always 1, so W is at [:-1, :-1], the visible biases are the
last column and the hidden biases the last row. Correlations and steps are laid out alike.
"""

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.boltzmann.network import Network
from simulator.deep.two_layers import links_between, two_layer_network


def table_of(network: Network) -> Floats:
    split = network.visible
    table = np.zeros((split + 1, network.size - split + 1))
    table[:-1, :-1] = network.weights[:split, split:]
    table[:-1, -1] = network.biases[:split]
    table[-1, :-1] = network.biases[split:]
    return table


def with_table(network: Network, table: Floats) -> Network:
    """`network` with these weights and biases."""
    biases = np.append(table[:-1, -1], table[-1, :-1])
    links = links_between(network)
    return two_layer_network(table[:-1, :-1], biases, network.states, network.names, links)


def learned_entries(network: Network) -> Bools:
    """The entries of the table that exist: the links, and every bias."""
    entries = np.pad(links_between(network), (0, 1), constant_values=True)
    entries[-1, -1] = False
    return entries


def with_ones(states: Floats) -> Floats:
    """(B, n) states with the unit that is always 1 after them."""
    padded = np.ones((len(states), states.shape[1] + 1))
    padded[:, :-1] = states
    return padded
