"""What `RbmTrainer` does pass by pass, to the bit, for many batches and on any number of threads.

A batch is a series of phases (see `teamwork`). Each is shared out by examples or by bands of units
in such a way that every sum is made by one thread, in its usual order.
"""

from typing import NamedTuple

import numpy as np

from simulator.arrays import Bytes, Floats, Ints, Singles
from simulator.kernels.jit import Intrinsic, inlined, kernel
from simulator.kernels.layers import (
    OnLists,
    add_columns,
    add_rows,
    draw_into,
    is_crowded,
    list_on,
    plain,
    product_into,
    sample_into,
)
from simulator.kernels.rbm_learning import (
    BatchSums,
    Pair,
    RbmRule,
    Trio,
    finish_drifts,
    list_histories,
    slide_mean,
    step_biases,
    step_weights,
)
from simulator.kernels.simd import LANES, load, store_some
from simulator.kernels.teamwork import (
    FINISHED,
    end_after,
    hand_in,
    part_of,
    take_share,
)

unwritable = Intrinsic("unwritable")

DATA, CLAMPED, FANTASY, FREE = range(4)  # the layers of a batch: v⁰, h⁰, vᵏ and hᵏ


class Batches(NamedTuple):
    """Batch n is the rows `order[ends[n] : ends[n + 1]]` of `levels`, and `calls[n]` numbers the
    draws before each of its passes."""

    levels: Bytes
    order: Ints
    ends: Ints
    rates: Floats
    calls: Ints
    key: np.uint64
    trips: int
    persistent: bool
    phases: int  # in each batch; see `phases_in_batch`


class WorkingLayer(NamedTuple):
    """One layer's activity, with room for the largest batch."""

    probabilities: Singles
    states: Bytes
    lists: OnLists


def phases_in_batch(trips: int) -> int:
    """Drawing the data; summing and drawing each of 1 + 2 k layers; and four for the update."""
    return 7 + 4 * trips


@kernel
def _sum_inputs(
    source: WorkingLayer,
    count: int,
    model: Trio,
    upwards: bool,
    inputs: Singles,
    part: tuple[int, int],
) -> None:
    """Those of the units in `part`, for `count` examples."""
    weights = unwritable(model[0])
    biases = unwritable(model[2] if upwards else model[1])
    visible, hidden = len(model[1]), len(model[2])
    strides = plain(LANES), visible
    if not is_crowded(source.states[:count]):
        if upwards:
            add_rows(source.lists, weights, visible, biases, inputs[:count], part)
        else:
            add_columns(source.lists, weights, strides, hidden, biases, inputs[:count], part)
    elif part[0] == 0 < part[1]:  # BLAS might round a part otherwise than the whole
        rows = np.empty((visible, hidden), np.float32)
        for at in range(0, hidden, LANES):
            for i in range(visible):
                store_some(
                    rows, i * hidden + at, hidden - at, load(weights, at * visible + i * LANES)
                )
        if upwards:
            product_into(source.states[:count], unwritable(rows), biases, inputs[:count])
        else:
            product_into(source.states[:count], unwritable(rows).T, biases, inputs[:count])


@kernel
def learn_batches(
    board: Ints,
    member: int,
    shares: int,
    batches: Batches,
    model: Trio,
    steps: Trio,
    means: Pair,
    offsets: Pair,
    layers: tuple[WorkingLayer, ...],
    sums: BatchSums,
    rule: RbmRule,
) -> bool:
    """Work on the `board` until there is nothing to do, and say whether that is for good.

    Everything is changed in place. W and ΔW lie in bands of LANES columns, (bands × V, LANES).
    `offsets` are `means` themselves, or zeros. The work ends after a batch that diverges.
    """
    levels, order, ends, rates, calls, key, trips, persistent, phases = batches
    visible, hidden = len(model[1]), len(model[2])
    band = plain(LANES)
    strides = band, visible
    while True:
        phase, share = take_share(board, member, shares)
        if phase < 0:
            return phase == FINISHED
        batch = phase // phases
        stage = phase % phases
        from_end = phases - stage
        examples = ends[batch + 1] - ends[batch]
        chains = len(layers[FREE].states) if persistent else examples
        visible_part = part_of(visible, band, share, shares)
        hidden_part = part_of(hidden, band, share, shares)
        if stage == 0:
            data = layers[DATA]
            first, end = part_of(examples, plain(1), share, shares)
            for row in range(first, end):
                example = levels[order[ends[batch] + row]]
                draw_into(example, data.states[row], key, calls[batch, 0] + 1, row * visible)
            list_on(data.states, band, data.lists, (first, end))
        elif from_end > 4:
            turn = (stage - 1) // 2
            upwards = turn % 2 == 0
            count = chains if turn else examples
            source, target, call = _route(turn, trips, persistent, calls[batch])
            layer = layers[target]
            if stage % 2:
                part = hidden_part if upwards else visible_part
                _sum_inputs(layers[source], count, model, upwards, layer.probabilities, part)
            else:
                part = part_of(count, plain(1), share, shares)
                sample_into(layer.probabilities, layer.states, key, call, part)
                list_on(layer.states, band, layer.lists, part)
        elif from_end == 4:
            both = (layers[DATA].states[:examples], layers[FANTASY].states[:chains])
            list_histories(both, sums, visible_part)
        elif from_end == 3:
            above = (layers[CLAMPED].probabilities[:examples], layers[FREE].probabilities[:chains])
            step_weights(
                model[0], steps[0], strides, above, offsets, sums, rates[batch], rule, hidden_part
            )
        elif from_end == 2:
            summed_up_to = part_of(hidden, band, plain(0), shares)[1]
            finish_drifts(steps[0], strides, offsets[1], sums, summed_up_to, visible_part)
        elif share == 0:
            if step_biases(model, steps, sums, rates[batch], rule):
                end_after(board, phase)
            slide_mean(means[0], sums.visible_means[0])
            slide_mean(means[1], sums.hidden_means[0])
        hand_in(board)


@inlined
def _route(turn: int, trips: int, persistent: bool, calls: Ints) -> tuple[int, int, int]:
    """The layer that is read, the one that is drawn, and the number of that draw."""
    if turn == 0:
        return DATA, CLAMPED, calls[1] + 1
    if turn % 2:
        return FREE if persistent or turn > 1 else CLAMPED, FANTASY, calls[2] + turn
    return FANTASY, FREE, calls[3] + 1 if turn == 2 * trips else calls[2] + turn
