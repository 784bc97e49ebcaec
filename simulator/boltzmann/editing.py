"""Changes to a network by hand, each giving a new network.

Units are addressed by name, since an index may be stale by the time that an edit is carried out.
"""

import numpy as np
from scipy import sparse

from simulator.arrays import Bools, Ints
from simulator.boltzmann.network import Network, changed
from simulator.errors import InputError

MOST_LINKED_UNITS = 2000  # `links` is dense, and no larger machine can learn
_LONGEST_NAME = 200


def index_of(network: Network, name: str) -> int:
    if name not in network.names:
        raise InputError(f"There is no neuron named {name!r}.")
    return network.names.index(name)


def with_weight(network: Network, first: str, second: str, value: float) -> Network:
    """Sets w_ji and w_ij, linking the two if need be. Naming one unit twice sets its bias."""
    j = index_of(network, first)
    i = index_of(network, second)
    if i == j:
        biases = network.biases.copy()
        biases[j] = value
        return changed(network, biases=biases)
    old = network.sparse_weights.tocoo()
    kept = ~(np.isin(old.row, (i, j)) & np.isin(old.col, (i, j)))
    places = np.append(old.row[kept], (i, j)), np.append(old.col[kept], (j, i))
    values = np.append(old.data[kept], (value, value))
    links = network.links
    if links is not None and value:
        links = _with_entry(links, j, i, True)
    return changed(
        network, weights=sparse.coo_array((values, places), shape=old.shape), links=links
    )


def with_link(network: Network, first: str, second: str, linked: bool) -> Network:
    """Makes a link, of weight 0 if it is new; or cuts one, with its weight."""
    j = index_of(network, first)
    i = index_of(network, second)
    if i == j:
        raise InputError("A neuron has no link to itself.")
    if not linked:
        network = with_weight(network, first, second, 0.0)
    if network.size > MOST_LINKED_UNITS:
        return network
    return changed(network, links=_with_entry(links_of(network), j, i, linked))


def links_of(network: Network) -> Bools:
    """(n, n): the weights that may exist."""
    return ~np.eye(network.size, dtype=bool) if network.links is None else network.links


def with_weighted_links(network: Network) -> Network:
    """The same network, with a link only where it has a weight."""
    if network.size > MOST_LINKED_UNITS:
        return network
    return changed(network, links=network.weights != 0)


def _with_entry(links: Bools, j: int, i: int, linked: bool) -> Bools:
    links = links.copy()
    links[[j, i], [i, j]] = linked
    return links


def renamed(network: Network, unit: str, name: str) -> Network:
    names = list(network.names)
    names[index_of(network, unit)] = name
    if not name.strip() or len(name) > _LONGEST_NAME:
        raise InputError(f"A neuron's name needs 1 to {_LONGEST_NAME} characters.")
    if names.count(name) > 1:
        raise InputError(f"Another neuron is already named {name!r}.")
    return changed(network, names=names)


def selected(network: Network, units: Ints) -> Network:
    """The network of only `units`, in that order."""
    in_place = np.array_equal(units[: network.visible], np.arange(network.visible))
    return changed(
        network if in_place else changed(network, coding=None),
        is_hidden=network.is_hidden[units],
        weights=network.sparse_weights[units][:, units],
        biases=network.biases[units],
        names=[network.names[unit] for unit in units],
        links=None if network.links is None else network.links[np.ix_(units, units)],
    )


def visible_first(network: Network) -> Network:
    """The same network with its hidden units listed last, as files, data and learning have them."""
    if not network.is_hidden[: network.visible].any():
        return network
    return selected(network, np.argsort(network.is_hidden, kind="stable"))
