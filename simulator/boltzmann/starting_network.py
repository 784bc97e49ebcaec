"""The network that learning starts from: the user's own, or a blank one, with random weights added.

The parameters never alter the user's network. They say how much of it is used, so that setting
them back brings all of it back.
"""

from dataclasses import replace

import numpy as np

from simulator.arrays import frozen
from simulator.boltzmann.coding import shared_coding
from simulator.boltzmann.editing import links_of
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import Network, changed
from simulator.boltzmann.patterns import Patterns
from simulator.errors import InputError
from simulator.kernels.random import Stream, generator

MOST_UNITS = 2000
USUAL_SPREAD = 0.1


def require_learnable(network: Network) -> None:
    if not network.visible:
        raise InputError("Every neuron is hidden, so there is none for the data to clamp.")
    if network.size > MOST_UNITS:
        raise InputError(
            f"The network has {network.size:,} units; at most {MOST_UNITS:,} can learn here."
        )


def matched_to(network: Network, data: Patterns) -> tuple[Patterns, str]:
    """`data` with a column for each visible unit, in their order; and a remark, if the columns'
    names call for one."""
    visible = network.names[: network.visible]
    shared_coding(data.coding, network.coding)
    if data.width != len(visible):
        raise InputError(
            f"the patterns have {data.width:,} columns, "
            f"but the network has {len(visible):,} visible units"
        )
    if data.names is None or data.names == visible:
        return data, ""
    if set(data.names) != set(visible):
        return data, "The columns are not named as the visible units, and are taken in order."
    order = [data.names.index(name) for name in visible]
    gaps = None if data.gaps is None else frozen(data.gaps[:, order].copy())
    return (
        replace(data, on=frozen(data.on[:, order].copy()), gaps=gaps, names=visible, coding=None),
        "The columns are in another order than the visible units, and are matched by name."
        + (" The network will not remember how they became bits." if data.coding else ""),
    )


def given_network(data: Patterns, parameters: LearningParameters, start: Network | None) -> Network:
    """`start` with as many hidden units as `parameters` ask for, and in their notation. What it
    lacks is zero, and linked."""
    size = data.width + parameters.hidden
    weights = np.zeros((size, size))
    biases = np.zeros(size)
    links = np.ones((size, size), bool)
    names = list(data.names or (f"v{k + 1}" for k in range(data.width)))
    if start is not None:
        kept = slice(min(size, start.size))
        weights[kept, kept] = start.weights[kept, kept]
        biases[kept] = start.biases[kept]
        links[kept, kept] = links_of(start)[kept, kept]
        names = list(start.names[kept])
    added = range(len(names) - data.width + 1, parameters.hidden + 1)
    prefix = "h"
    while any(f"{prefix}{k}" in names for k in added):
        prefix += "h"
    names += [f"{prefix}{k}" for k in added]
    states = parameters.states if start is None else start.states
    coding = data.coding or (start.coding if start else None)
    network = Network(
        weights, biases, states=states, visible=data.width, names=names, links=links, coding=coding
    )
    return network.converted(parameters.states)


def starting_network(
    data: Patterns, parameters: LearningParameters, seed: int, start: Network | None
) -> Network:
    """The given weights plus Gaussian noise, on the links that the connections leave."""
    given = given_network(data, parameters, start)
    links = links_of(given) & parameters.connection_mask(data.width)
    upper = np.triu(generator(seed, Stream.WEIGHTS).normal(size=links.shape), 1)
    spread = np.full(links.shape, float(parameters.spread))
    if start is not None and not parameters.spread:  # at zero, added units would never learn
        spread[start.size :] = spread[:, start.size :] = USUAL_SPREAD
    weights = (given.weights + spread * (upper + upper.T)) * links + 0.0
    return changed(given, weights=weights, links=links)


def departures(start: Network, parameters: LearningParameters) -> list[str]:
    """How the parameters make the first weights differ from the given ones, a phrase for each."""
    size = start.visible + parameters.hidden
    kept = slice(min(size, start.size))
    forbidden = ~parameters.connection_mask(start.visible)[kept, kept]
    phrases = []
    if size < start.size:
        phrases.append(f"without {start.size - size:,} of their hidden units")
    if size > start.size:
        phrases.append(f"with {size - start.size:,} more hidden")
    if cut := np.count_nonzero(start.weights[kept, kept][forbidden]) // 2:
        phrases.append(f"less {cut:,} that the connections forbid")
    if parameters.states != start.states:
        phrases.append("converted to the other notation")
    if parameters.spread:
        phrases.append(f"plus noise of {parameters.spread:g}")
    return phrases
