"""A model's answers as one level for each column of its table.

Nothing in a Boltzmann machine keeps exactly one unit of a one-hot group on, so that is done here.
"""

import itertools
import math
from collections.abc import Callable

import numpy as np

from simulator.arrays import Array, Bools, Floats, Ints
from simulator.boltzmann.coding import GAP, CodedColumn, Coding
from simulator.boltzmann.network import Network
from simulator.deep.completion import FilledRows, fill_rows
from simulator.deep.rbm import Rbm, rbm_of
from simulator.deep.stack import Stack, without_labels
from simulator.kernels.random import Stream, generator
from simulator.special import expit, softmax

_SWEEPS = 20
_ROWS_AT_ONCE = 2000
_MOST_ENUMERATED = 1024  # ways to fill one row's gaps


def drawn_levels(
    model: Network | Stack, coding: Coding, samples: Array, seed: int
) -> tuple[Ints, int]:
    """The levels (N, columns) of the visible states `samples` (N, V), and how many were redrawn.

    A group without exactly one unit on is redrawn from the model, given the rest of its row and
    that exactly one is on. A stack answers with its lowest RBM.
    """
    on = samples > 0
    unclear = np.column_stack(
        [(on[:, units].sum(axis=1) != 1) & (not each.is_one_bit) for each, units in coding.groups]
    )
    network = without_labels(model, 0).as_network() if isinstance(model, Stack) else model
    network = network.converted("01")
    noise = generator(seed, Stream.PROBE, 1)
    rows = np.flatnonzero(unclear.any(axis=1))
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        block = rows[first : first + _ROWS_AT_ONCE]
        on[block] = _redrawn(network, coding, on[block], unclear[block], noise)
    return coding.likeliest_levels(on), int(unclear.sum())


def _redrawn(
    network: Network, coding: Coding, on: Bools, unclear: Bools, noise: np.random.Generator
) -> Bools:
    """Gibbs sampling of the hidden units and the `unclear` groups, in 0/1 notation.

    With its group off, unit k is the one to come on with probability ∝ exp(z_k).
    """
    states = np.zeros((len(on), network.size))
    states[:, : network.visible] = on
    for _ in range(_SWEEPS):
        for unit in range(network.visible, network.size):
            inputs: Floats = states @ network.weights[unit] + network.biases[unit]
            states[:, unit] = noise.random(len(on)) < expit(inputs)
        for (_column, units), marked in zip(coding.groups, unclear.T, strict=True):
            rows = np.flatnonzero(marked)
            states[rows, units] = 0
            inputs = states[rows] @ network.weights[:, units] + network.biases[units]
            states[rows, units.start + (inputs + noise.gumbel(size=inputs.shape)).argmax(1)] = 1
    return states[:, : network.visible] > 0


def fill_levels(
    model: Network | Stack,
    coding: Coding,
    levels: Ints,
    seed: int,
    progress: Callable[[float], object],
) -> FilledRows:
    """`fill_rows` for `levels` (N, columns) with gaps.

    An RBM's chains seldom cross from one unit of a group to another. So where a row can be filled
    in few ways, each is weighed exactly, by exp(−F).
    """
    bits = coding.bits(levels)
    rbm = without_labels(model, 0) if isinstance(model, Stack) else rbm_of(model)
    if rbm is None:
        return fill_rows(model, bits, seed=seed, progress=progress)
    for number, row in enumerate(levels.tolist()):
        choices = [
            range(len(column.values)) if level == GAP else [level]
            for column, level in zip(coding.columns, row, strict=True)
        ]
        if 1 < math.prod(map(len, choices)) <= _MOST_ENUMERATED:
            ways = coding.bits(np.array(list(itertools.product(*choices))))
            means = softmax(-rbm.free_energy(ways).astype(float)) @ ways
            bits[number] = np.where(np.isnan(bits[number]), means, bits[number])
            progress(number / len(levels))
    likelier = np.where(np.isnan(bits), np.nan, bits > 0.5)  # some rows hold their means by now
    filled = fill_rows(model, likelier, seed=seed, progress=progress)
    return filled._replace(probabilities=np.where(np.isnan(bits), filled.probabilities, bits))


def with_labels_as_column(stack: Stack, coding: Coding, name: str) -> Stack:
    """A single RBM with joined labels, as one whose last column is `name`.

    Of two labels the first is folded into the hidden biases, since two values take one unit.
    """
    rbm = stack.layers[0]
    if len(stack.classes) == 2:
        weights, biases = (
            np.concatenate([part[:-2], part[-1:] - part[-2:-1]])
            for part in (rbm.weights, rbm.visible_biases)
        )
        rbm = Rbm(weights, biases, rbm.hidden_biases + rbm.weights[-2])
    return Stack((rbm,), coding=Coding((*coding.columns, CodedColumn(name, stack.classes))))


def doubts(coding: Coding, filled: FilledRows) -> list[str]:
    """The warnings of `filled`, counted by the table's cells and not by units."""
    close = 0
    stuck = 0
    for column, units in coding.groups:
        shares = filled.probabilities[:, units]
        if column.is_one_bit:
            shares = np.hstack([shares, 1 - shares])
        if shares.shape[1] > 1:
            second, first = np.sort(shares, axis=1)[:, -2:].T
            close += np.sum((first - second) / 2 < 2 * filled.errors[:, units].max(axis=1))
        stuck += filled.stuck[:, units].any(axis=1).sum()
    causes = {
        "two values are about as likely, so another seed may fill them otherwise": close,
        "the chains kept to different answers, so their vote may not be the model's": stuck,
    }
    return [f"In {count:,} of the gaps {cause}." for cause, count in causes.items() if count]
