"""A perceptron's matrix products in parts, for several threads, where that changes no bit.

BLAS may sum a part in another order than the whole. The order depends on the shapes alone, so one
trial with random numbers tells.
"""

import itertools
from functools import lru_cache, partial

import numpy as np

from simulator.arrays import Array, Singles
from simulator.deep.mlp import Perceptron, random_layers, with_decay
from simulator.deep.team import Team

_TILE = 12  # rows that OpenBLAS sums together with AVX2; a cut through them changes the bits


def parts_of(count: int, shares: int) -> list[slice]:
    """At most so many `shares`, and none that is empty."""
    cuts = {_TILE * round(count * share / shares / _TILE) for share in range(shares)}
    ends = [*sorted(cut for cut in cuts if cut < count), count]
    return [slice(first, end) for first, end in itertools.pairwise(ends)]


def forward_in_parts(net: Perceptron, inputs: Singles, shares: int, team: Team) -> Singles:
    """`net.forward(inputs)`, with the examples shared out."""
    activity = np.empty(len(inputs) * sum(net.sizes), np.float32)
    starts = np.cumsum(net.sizes[:-1])

    def forward(rows: slice) -> None:
        own = np.split(net.forward(inputs[rows]), starts * (rows.stop - rows.start))
        for layer, part in zip(np.split(activity, starts * len(inputs)), own, strict=True):
            layer.reshape(len(inputs), -1)[rows].reshape(-1)[:] = part

    first, *others = parts_of(len(inputs), shares)
    for rows in others:
        team.offer(partial(forward, rows))
    forward(first)
    team.catch_up()
    # The top layer is narrow, so its parts may be small enough for BLAS to change its method.
    wide, narrow = net.sizes[-2:]
    top = Perceptron((wide, narrow), net.parameters[-(wide + 1) * narrow :])
    last = activity[-len(inputs) * (wide + narrow) :]
    last[:] = top.forward(last[: len(inputs) * wide].reshape(-1, wide))
    return activity


def part_of_gradient(
    layer: Perceptron, activity: Singles, slopes: Array, decay: float, units: slice
) -> Singles:
    """Of one layer: that of the weights from these input `units`; after the last, the biases'."""
    inputs, outputs = layer.sizes
    count = units.stop - units.start
    if count < inputs:
        below, above = np.split(activity, [len(slopes) * inputs])
        activity = np.append(below.reshape(-1, inputs)[:, units], above)
        parameters = layer.parameters[units.start * outputs : (units.stop + 1) * outputs]
        layer = Perceptron((count, outputs), parameters)
    gradient = with_decay(layer, layer.backward(activity, slopes), decay)
    return gradient if units.stop == inputs else gradient[:-outputs]


def _trial(sizes: tuple[int, ...], batch: int) -> tuple[Perceptron, Singles]:
    noise = np.random.default_rng(0)
    return Perceptron.of(random_layers(sizes, noise)), noise.random((batch, sizes[0]), np.float32)


@lru_cache(256)
def forward_splits_exactly(sizes: tuple[int, ...], batch: int, shares: int) -> bool:
    net, inputs = _trial(sizes, batch)
    return np.array_equal(forward_in_parts(net, inputs, shares, Team()), net.forward(inputs))


@lru_cache(256)
def gradient_splits_exactly(sizes: tuple[int, ...], batch: int, shares: int) -> bool:
    layer, inputs = _trial(sizes, batch)
    activity = layer.forward(inputs)
    slopes = layer.outputs(activity)
    parts = [part_of_gradient(layer, activity, slopes, 0, p) for p in parts_of(sizes[0], shares)]
    return np.array_equal(np.concatenate(parts), layer.backward(activity, slopes))
