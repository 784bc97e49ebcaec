"""An RBM as a network in two layers, which has names, a notation and perhaps missing links."""

import numpy as np
from scipy import sparse

from simulator.arrays import Array, Bools
from simulator.boltzmann.editing import MOST_LINKED_UNITS, visible_first
from simulator.boltzmann.network import Network, Notation, edges_of
from simulator.errors import InputError


def usual_names(visible: int, hidden: int) -> tuple[str, ...]:
    return (*(f"v{k + 1}" for k in range(visible)), *(f"h{k + 1}" for k in range(hidden)))


def two_layer_network(
    weights: Array,
    biases: Array,
    states: Notation = "01",
    names: tuple[str, ...] | None = None,
    links: Bools | None = None,
) -> Network:
    """The network with `weights` and `links` (V, H) between its layers, and `biases` (V + H,).

    A very large one is sparse and has no table of links, since both would be mostly zeros.
    """
    visible, hidden = weights.shape
    names = names or usual_names(visible, hidden)
    if visible + hidden > MOST_LINKED_UNITS:
        block = sparse.csr_array(weights)
        matrix = sparse.block_array([[None, block], [block.T, None]], format="csr")
        return Network(matrix, biases, states=states, visible=visible, names=names)
    links = np.ones(weights.shape, bool) if links is None else links
    return Network(
        mirrored(weights),
        biases,
        states=states,
        visible=visible,
        names=names,
        links=mirrored(links),
    )


def mirrored(block: Array) -> Array:
    """What lies between the layers, (V, H), as a symmetric matrix over all the units."""
    split = len(block)
    matrix = np.zeros((sum(block.shape),) * 2, block.dtype)
    matrix[:split, split:] = block
    matrix[split:, :split] = block.T
    return matrix


def links_between(network: Network) -> Bools:
    """(V, H): the weights that may exist between the layers."""
    split = network.visible
    if network.links is None:
        return np.ones((split, network.size - split), bool)
    return network.links[:split, split:]


def in_two_layers(network: Network) -> Network:
    """`network` with its visible units first, or an InputError that says why it is no RBM."""
    network = visible_first(network)
    first, second, weights = edges_of(network)
    within = np.flatnonzero(network.is_hidden[first] == network.is_hidden[second])
    if within.size:
        edge = within[0]
        one, other = (network.names[unit][:40] for unit in (first[edge], second[edge]))
        layer = "hidden" if network.is_hidden[first[edge]] else "visible"
        more = f" (one of {len(within):,} such weights)" if len(within) > 1 else ""
        raise InputError(
            f"an RBM has no weights within a layer, but the {layer} neurons {one} and {other} "
            f"are joined by {weights[edge]:.4g}{more}"
        )
    if network.visible in (0, network.size):
        missing = "hidden" if network.visible else "visible"
        raise InputError(f"an RBM needs two layers, but this network has no {missing} neurons")
    return network
