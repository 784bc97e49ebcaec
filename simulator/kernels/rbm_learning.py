"""An RBM's update, from a clamped batch and a free one.

It has four parts, which `rbm_batches` shares among threads, and `update` makes one after another.
"""

from typing import Any, NamedTuple

import numpy as np

from simulator.arrays import Bytes, Ints, Singles
from simulator.kernels.fast_math import NEGLIGIBLE, flushed
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.layers import OnLists, Part, Strides, new_lists, picked_rows, plain
from simulator.kernels.simd import (
    LANES,
    aligned_singles,
    load,
    load_some,
    lowest_bit,
    magnitude,
    spread,
    store,
    store_some,
    summed,
    use_widest_vectors,
    where,
)

SPARSITY_COST = 5.0  # against the likelihood, in the hidden biases' gradient
_OFFSET_SLIDE = np.float32(0.05)

Trio = tuple[Singles, Singles, Singles]  # for W (V, H), a (V,) and b (H,)
Pair = tuple[Singles, Singles]  # for v and for h


class RbmRule(NamedTuple):
    """How the two phases' statistics become a change of an RBM's weights and biases."""

    momentum: float
    decay: float
    sparsity: float  # the hidden units' wanted mean, or 0
    limit: float


class BatchSums(NamedTuple):
    """What the parts of an update hand on. The rows of a batch are the clamped, then the free."""

    histories: OnLists  # for each visible unit, LANES × the rows in which it is on
    visible_means: Singles  # (2, V), in each phase
    hidden_means: Singles  # (2, H)
    drift_lanes: Singles  # (V × LANES,): ΔW h̄ so far, lane by lane; zero between updates
    visible_drift: Singles  # ΔW h̄
    hidden_drift: Singles  # ΔWᵀ v̄
    runaways: Ints  # in each band of LANES columns, the new weights that are not within the limit


@kernel
def new_sums(visible: int, hidden: int, rows: int) -> BatchSums:
    drift_lanes = aligned_singles(visible * LANES)
    for k in range(len(drift_lanes)):
        drift_lanes[k] = 0
    return BatchSums(
        new_lists(visible, rows),
        np.empty((2, visible), np.float32),
        np.empty((2, hidden), np.float32),
        drift_lanes,
        np.empty(visible, np.float32),
        np.empty(hidden, np.float32),
        np.empty(-(-hidden // LANES), np.int64),
    )


@kernel
def list_histories(visible: tuple[Bytes, Bytes], sums: BatchSums, units: Part) -> None:
    """The `histories` and the `visible_means` of some visible units."""
    use_widest_vectors()
    first, end = units
    rows = len(visible[0]) + len(visible[1])
    words = np.zeros((-(-rows // 32), end - first), np.uint32)  # 32 rows to each
    row = 0
    for phase in range(2):
        share = np.float32(1 / len(visible[phase]))
        means = sums.visible_means[phase, first:end]
        for i in range(len(means)):
            means[i] = 0
        for example in range(len(visible[phase])):
            states = visible[phase][example, first:end]
            word = words[row // 32]
            bit = np.uint32(1 << row % 32)
            for i in range(len(means)):
                means[i] += share * np.float32(states[i])
                word[i] |= bit if states[i] else np.uint32(0)
            row += 1
    offsets, starts, ends = sums.histories
    count = first * rows
    for i in range(first, end):
        starts[i] = count
        for k in range(len(words)):
            bits = np.int64(words[k, i - first])
            while bits:
                offsets[np.uint64(count)] = (32 * k + lowest_bit(bits)) * LANES
                bits = bits & bits - 1
                count = count + 1
        ends[i] = count


@inlined
def _flushed_lanes(values: Any) -> Any:
    return where(magnitude(values) < NEGLIGIBLE, spread(np.float32(0)), values)


@kernel
def step_weights(
    weights: Singles,
    steps: Singles,
    strides: Strides,
    hidden: Pair,
    offsets: Pair,
    sums: BatchSums,
    rate: float,
    rule: RbmRule,
    units: Part,
) -> None:
    """W += ΔW = rate ((histories − v̄) @ signed − decay W) + momentum × ΔW′, for some hidden units.

    `signed` is h − h̄ over the size of its phase, negated in the free one; a band of it fits the
    fastest cache. `offsets` is (v̄, h̄). `steps` holds ΔW′ if there is momentum. ΔW h̄ is summed
    from the first band on, so a part that starts later leaves its ΔW there for `finish_drifts`.
    """
    (visible_offsets, hidden_offsets) = offsets
    on, starts, ends = sums.histories
    drift_lanes = sums.drift_lanes
    width = len(hidden_offsets)
    signed = aligned_singles((len(hidden[0]) + len(hidden[1])) * LANES)
    zero = spread(np.float32(0))
    for at in range(units[0], units[1], LANES):
        left = width - at
        centre = load_some(hidden_offsets, at, left)
        gaps = zero
        row = 0
        for phase in range(2):
            probabilities = hidden[phase]
            share = np.float32(1 / len(probabilities))
            mean = zero
            for example in range(len(probabilities)):
                probability = load_some(probabilities, example * width + at, left)
                mean = mean + probability * share
                store(signed, row * LANES, (probability - centre) * (-share if phase else share))
                row += 1
            store_some(sums.hidden_means, phase * width + at, left, mean)
            gaps = gaps - mean if phase else mean
        drift = zero
        runaways = zero
        for i in range(len(visible_offsets)):
            own = i * strides[0] + at * strides[1]
            offset = visible_offsets[i]
            weight = load_some(weights, own, left)
            step = picked_rows(signed, on, starts[i], ends[i], 0, LANES)
            step = (step - gaps * offset - weight * rule.decay) * rate
            if rule.momentum:
                step = step + load_some(steps, own, left) * rule.momentum
            step = _flushed_lanes(step)
            if rule.momentum or units[0]:
                store_some(steps, own, left, step)
            if not units[0]:
                store(drift_lanes, i * LANES, load(drift_lanes, i * LANES) + step * centre)
            weight = weight + step
            store_some(weights, own, left, weight)
            runaways = where(magnitude(weight) <= rule.limit, runaways, runaways + 1)
            drift = drift + step * offset
        store_some(sums.hidden_drift, at, left, drift)
        sums.runaways[at // LANES] = summed(runaways)


@kernel
def finish_drifts(
    steps: Singles, strides: Strides, centres: Singles, sums: BatchSums, begun: int, units: Part
) -> None:
    """ΔW h̄ for some visible units, of which the first `begun` columns are summed already."""
    drift_lanes = sums.drift_lanes
    visible_drift = sums.visible_drift
    for i in range(units[0], units[1]):
        drift = load(drift_lanes, i * LANES)
        store(drift_lanes, i * LANES, spread(np.float32(0)))
        for at in range(begun, len(centres), LANES):
            left = len(centres) - at
            step = load_some(steps, i * strides[0] + at * strides[1], left)
            drift = drift + step * load_some(centres, at, left)
        visible_drift[i] = summed(drift)


@kernel
def step_biases(model: Trio, steps: Trio, sums: BatchSums, rate: float, rule: RbmRule) -> int:
    """Ends an update, and returns how many weights ran away in it."""
    _, below, above = model
    _, visible_steps, hidden_steps = steps
    _, visible_means, hidden_means, _, visible_drift, hidden_drift, runaways = sums
    for i in range(len(below)):
        gap = visible_means[0, i] - visible_means[1, i]
        visible_steps[i] = flushed(np.float32(rate * gap + rule.momentum * visible_steps[i]))
        below[i] += visible_steps[i] - visible_drift[i]
    cost = SPARSITY_COST if rule.sparsity else 0.0
    for j in range(len(above)):
        gap = hidden_means[0, j] - hidden_means[1, j]
        pull = gap + cost * (rule.sparsity - hidden_means[0, j])
        hidden_steps[j] = flushed(np.float32(rate * pull + rule.momentum * hidden_steps[j]))
        above[j] += hidden_steps[j] - hidden_drift[j]
    total = 0
    for count in runaways:
        total += count
    return total


def update(
    model: Trio,
    visible: tuple[Bytes, Bytes],
    hidden: Pair,
    offsets: Pair,
    previous: Trio,
    rate: float,
    rule: RbmRule,
) -> tuple[Trio, Trio, Pair, int]:
    """One batch's update. `visible` and `hidden` hold the clamped phase and then the free one.

    `previous` ΔW has no rows if there is no momentum. Returns the new model, its steps, the
    clamped means of v and h, and how many weights ran away.
    """
    stepped = model[0].copy(), model[1].copy(), model[2].copy()
    steps = previous[0].copy(), previous[1].copy(), previous[2].copy()
    means, runaways = _update_in_place(stepped, steps, visible, hidden, offsets, rate, rule)
    return stepped, steps, means, runaways


@kernel
def _update_in_place(
    model: Trio,
    steps: Trio,
    visible: tuple[Bytes, Bytes],
    hidden: Pair,
    offsets: Pair,
    rate: float,
    rule: RbmRule,
) -> tuple[Pair, int]:
    below, above = model[0].shape
    strides = above, plain(1)
    sums = new_sums(below, above, len(visible[0]) + len(visible[1]))
    list_histories(visible, sums, (plain(0), below))
    step_weights(model[0], steps[0], strides, hidden, offsets, sums, rate, rule, (plain(0), above))
    finish_drifts(steps[0], strides, offsets[1], sums, above, (plain(0), below))
    runaways = step_biases(model, steps, sums, rate, rule)
    return (sums.visible_means[0], sums.hidden_means[0]), runaways


@kernel
def slide_mean(means: Singles, latest: Singles) -> None:
    """Move a running mean one batch on."""
    for k in range(len(means)):
        means[k] = flushed(means[k] + _OFFSET_SLIDE * (latest[k] - means[k]))
