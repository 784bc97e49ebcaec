"""What `ClassifierTrainer` does pass by pass, to the bit, for many batches and on any number of
threads. A batch is a series of phases (see `teamwork`), each of one kind and for one layer.
"""

from typing import NamedTuple

import numpy as np

from simulator.arrays import Bytes, Floats, Ints, Singles
from simulator.kernels.jit import Intrinsic, inlined, kernel
from simulator.kernels.layers import draw_into, plain
from simulator.kernels.mlp import (
    LINEAR,
    SIGMOID,
    block,
    copy_into,
    descend_in_place,
    forward_layer,
    pass_back,
    softmax_slopes,
    sum_examples,
)
from simulator.kernels.teamwork import FINISHED, end_after, hand_in, take_share

unwritable = Intrinsic("unwritable")

# The last two are shared out by the layer's inputs, whose weights stay in one core's cache, and the
# others by examples.
PRESENT, FORWARD, LOSS, BACKWARD, LEARN = range(5)


class LabelledBatches(NamedTuple):
    """Batch n is the rows `order[ends[n] : ends[n + 1]]` of `levels`, and `calls[n]` numbers its
    draws for dropout."""

    levels: Bytes
    numbers: Ints  # each example's class
    order: Ints
    ends: Ints
    rates: Floats
    calls: Ints
    key: np.uint64
    values: Singles  # the input that stands for each of the 256 levels
    keeping: Bytes  # 255 × each input's chance to be kept; empty without dropout


class Descent(NamedTuple):
    """A perceptron of sigmoid units with its optimiser, laid out as in `mlp`."""

    sizes: Ints
    parameters: Singles
    moments: Singles
    adaptive: bool
    memories: tuple[float, float]
    steps: int  # before the first batch
    decay: float
    limit: float


class Workspace(NamedTuple):
    """With room for the largest batch. `slopes` has ∂L/∂inputs of each unit, like `activity`."""

    activity: Singles
    slopes: Singles
    gradient: Singles
    runaways: Ints  # (1,): not zero once a batch has diverged


@kernel
def tune_batches(
    board: Ints,
    member: int,
    phases: Ints,
    batches: LabelledBatches,
    descent: Descent,
    space: Workspace,
) -> bool:
    """Work on the `board` until there is nothing to do, and say whether that is for good.

    Each row of `phases` has a kind, a layer, and the ends of the shares, from 0. Everything is
    changed in place. The work ends with the phase that diverges.
    """
    sizes = descent.sizes
    sigmoid = plain(SIGMOID)
    while True:
        phase, share = take_share(board, member, phases.shape[1] - 3)
        if phase < 0:
            return phase == FINISHED
        batch = phase // len(phases)
        plan = phases[phase % len(phases)]
        kind, layer = plan[0], plan[1]
        rows = batches.order[batches.ends[batch] : batches.ends[batch + 1]]
        narrow, wide = sizes[layer], sizes[layer + 1]
        start, read = _starts(sizes, layer, len(rows))
        first = plan[2 + share]
        end = min(plan[3 + share], narrow if kind >= BACKWARD else len(rows))
        below = block(space.activity, read, len(rows), narrow)
        above = block(space.activity, read + below.size, len(rows), wide)
        slopes = block(space.slopes, read + below.size, len(rows), wide)
        parameters = unwritable(descent.parameters)[start:]
        if first >= end:
            pass
        elif kind == PRESENT:
            _present(batches, rows, batches.calls[batch], below, first, end)
        elif kind == FORWARD:
            activation = LINEAR if layer == len(sizes) - 2 else SIGMOID
            forward_layer(parameters, activation, below[first:end], above[first:end])
        elif kind == LOSS:
            numbers = np.empty(len(rows), np.int64)
            for row in range(len(rows)):
                numbers[row] = batches.numbers[rows[row]]
            softmax_slopes(above, numbers, slopes)
        elif kind == BACKWARD:
            part = np.dot(slopes, block(parameters, first * wide, end - first, wide).T)
            pass_back(part.reshape(-1), _columns(below, first, end).reshape(-1), sigmoid)
            for example in range(len(rows)):
                copy_into(part[example], space.slopes[read + example * narrow + first :])
        else:
            own = slice(start + first * wide, start + (end + (end == narrow)) * wide)
            gradient = space.gradient[own]
            _find_gradient(below, slopes, first, end, gradient)
            if descent.decay:
                _add_decay(gradient[: (end - first) * wide], descent.parameters[own], descent.decay)
            if descend_in_place(
                descent.parameters[own],
                descent.moments[0][own],
                descent.moments[1][own],
                gradient,
                descent.adaptive,
                descent.memories,
                batches.rates[batch],
                descent.steps + batch + 1,
                descent.limit,
            ):
                space.runaways[0] = 1
                end_after(board, phase)
        hand_in(board)


@inlined
def _starts(sizes: Ints, layer: int, examples: int) -> tuple[int, int]:
    """Where a layer's parameters begin, and the activity of its inputs."""
    start = read = 0
    for lower in range(layer):
        start += (sizes[lower] + 1) * sizes[lower + 1]
        read += examples * sizes[lower]
    return start, read


@inlined
def _present(
    batches: LabelledBatches, rows: Ints, call: int, inputs: Singles, first: int, end: int
) -> None:
    width = inputs.shape[1]
    kept = np.empty(len(batches.keeping), np.uint8)
    for row in range(first, end):
        levels = batches.levels[rows[row]]
        for unit in range(width):
            inputs[row, unit] = batches.values[levels[unit]]
        draw_into(batches.keeping, kept, batches.key, call + 1, row * width)
        for unit in range(len(kept)):
            inputs[row, unit] *= np.float32(kept[unit])


@inlined
def _columns(matrix: Singles, first: int, end: int) -> Singles:
    columns = np.empty((len(matrix), end - first), np.float32)
    for row in range(len(matrix)):
        copy_into(matrix[row][first:end], columns[row])
    return columns


@inlined
def _find_gradient(
    below: Singles, slopes: Singles, first: int, end: int, gradient: Singles
) -> None:
    """That of the weights from these inputs and, after the last input, that of the biases."""
    count, wide = end - first, slopes.shape[1]
    np.dot(_columns(below, first, end).T, slopes, block(gradient, 0, count, wide))
    if end == below.shape[1]:
        sum_examples(slopes, gradient[count * wide :])


@inlined
def _add_decay(gradient: Singles, weights: Singles, decay: float) -> None:
    """In two loops, since one would round once where `with_decay` rounds twice."""
    pull = np.empty(len(gradient), np.float32)
    for k in range(len(gradient)):
        pull[k] = np.float32(decay) * weights[k]
    for k in range(len(gradient)):
        gradient[k] += pull[k]
