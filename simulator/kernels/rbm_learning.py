"""An RBM's update, from a clamped batch and a free one; and whole batches in a row."""

from typing import Any, NamedTuple

import numpy as np

from simulator.arrays import Array, Bytes, Floats, Ints, Singles
from simulator.kernels.fast_math import NEGLIGIBLE, flushed
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.layers import (
    draw_levels,
    picked_rows,
    sample_bernoulli,
    sum_columns,
    sum_rows,
)
from simulator.kernels.simd import (
    LANES,
    aligned_singles,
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


@kernel
def _gather(
    visible: tuple[Bytes, Bytes], hidden: tuple[Singles, Singles], hidden_offsets: Singles
) -> tuple[Array, Singles, Singles, Singles]:
    """Lays out the clamped and the free phase, B rows in all, as one sum.

    Returns each visible unit's states as bits, 32 rows to a word (words, V); h − h̄ over the size
    of its phase, negated in the free one, in bands of LANES columns (bands, B, LANES); and each
    phase's means of v (2, V) and of h (2, H).
    """
    use_widest_vectors()
    rows = len(visible[0]) + len(visible[1])
    below = visible[0].shape[1]
    above = len(hidden_offsets)
    histories = np.zeros((-(-rows // 32), below), np.uint32)
    signed = aligned_singles(rows * (above + LANES))
    visible_means = np.zeros((2, below), np.float32)
    hidden_means = np.zeros((2, above), np.float32)
    row = 0
    for phase in range(2):
        states = visible[phase]
        probabilities = hidden[phase]
        share = np.float32(1 / len(states))
        for example in range(len(states)):
            history = histories[row // 32]
            bit = np.uint32(1 << row % 32)
            for i in range(below):
                visible_means[phase, i] += share * np.float32(states[example, i])
                history[i] |= bit if states[example, i] else np.uint32(0)
            for j in range(above):
                hidden_means[phase, j] += share * probabilities[example, j]
            for at in range(0, above, LANES):
                probability = load_some(probabilities, example * above + at, above - at)
                centred = probability - load_some(hidden_offsets, at, above - at)
                store(signed, at * rows + row * LANES, centred * (-share if phase else share))
            row += 1
    return histories, signed, visible_means, hidden_means


@inlined
def _flushed_lanes(values: Any) -> Any:
    return where(magnitude(values) < NEGLIGIBLE, spread(np.float32(0)), values)


@kernel
def _step_weights(
    weights: Singles,
    histories: Array,
    signed: Singles,
    gaps: Singles,
    previous: Singles,
    offsets: tuple[Singles, Singles],
    rate: float,
    rule: RbmRule,
) -> tuple[Singles, Singles, Singles, Singles, int]:
    """ΔW = rate ((histories − v̄) @ signed − decay W) + momentum × previous, a row at a time.

    `histories` and `signed` are the visible and the hidden side, as `_gather` lays them out, `gaps`
    the latter's column sums, and `offsets` (v̄, h̄). `previous` has no rows if there is no
    momentum, and then neither has the ΔW returned. Returns W + ΔW, ΔW, ΔW h̄, ΔWᵀ v̄, and how
    many new weights are not within the limit.
    """
    visible, hidden = weights.shape
    stepped = aligned_singles(weights.size).reshape(weights.shape)
    steps = np.empty_like(previous)
    visible_drift = np.empty(visible, np.float32)
    hidden_drift = np.zeros(hidden, np.float32)
    on = np.empty(32 * len(histories), np.int64)
    rows = len(signed) // (hidden + LANES)
    (visible_offsets, hidden_offsets) = offsets
    runaways = spread(np.float32(0))
    for i in range(visible):
        count = 0
        offset = visible_offsets[i]
        drift = spread(np.float32(0))
        for word in range(len(histories)):
            bits = np.int64(histories[word, i])
            while bits:
                on[np.uint64(count)] = (32 * word + lowest_bit(bits)) * LANES
                bits = bits & bits - 1
                count = count + 1
        for at in range(0, hidden, LANES):
            own = i * hidden + at
            left = hidden - at
            weight = load_some(weights, own, left)
            step = picked_rows(signed, on, 0, count, at * rows, LANES)
            step = (step - load_some(gaps, at, left) * offset - weight * rule.decay) * rate
            if len(previous):
                step = _flushed_lanes(step + load_some(previous, own, left) * rule.momentum)
                store_some(steps, own, left, step)
            else:
                step = _flushed_lanes(step)
            weight = weight + step
            store_some(stepped, own, left, weight)
            runaways = where(magnitude(weight) <= rule.limit, runaways, runaways + 1)
            drift = drift + step * load_some(hidden_offsets, at, left)
            store_some(hidden_drift, at, left, load_some(hidden_drift, at, left) + step * offset)
        visible_drift[i] = summed(drift)
    return stepped, steps, visible_drift, hidden_drift, int(summed(runaways))


@kernel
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

    Returns the new model, its steps, the clamped means of v and h, and how many weights ran away.
    """
    histories, signed, visible_means, hidden_means = _gather(visible, hidden, offsets[1])
    gaps = hidden_means[0].copy()
    below = model[1].copy()
    above = model[2].copy()
    for j in range(len(gaps)):
        gaps[j] -= hidden_means[1, j]
    weights, weight_steps, visible_drift, hidden_drift, runaways = _step_weights(
        model[0], histories, signed, gaps, previous[0], offsets, rate, rule
    )
    visible_steps = np.empty_like(below)
    hidden_steps = np.empty_like(above)
    for i in range(len(below)):
        gap = visible_means[0, i] - visible_means[1, i]
        visible_steps[i] = flushed(np.float32(rate * gap + rule.momentum * previous[1][i]))
        below[i] += visible_steps[i] - visible_drift[i]
    cost = SPARSITY_COST if rule.sparsity else 0.0
    for j in range(len(above)):
        gap = gaps[j] + cost * (rule.sparsity - hidden_means[0, j])
        hidden_steps[j] = flushed(np.float32(rate * gap + rule.momentum * previous[2][j]))
        above[j] += hidden_steps[j] - hidden_drift[j]
    steps = (weight_steps, visible_steps, hidden_steps)
    means = (visible_means[0], hidden_means[0])
    return (weights, below, above), steps, means, runaways


@kernel
def slide_mean(means: Singles, latest: Singles) -> Singles:
    """A running mean, one batch on."""
    moved = means.copy()
    for k in range(len(moved)):
        moved[k] = flushed(moved[k] + _OFFSET_SLIDE * (latest[k] - moved[k]))
    return moved


@kernel
def learn_batches(
    model: Trio,
    previous: Trio,
    means: Pair,
    chains: Bytes,
    levels: Bytes,
    ends: Ints,
    rates: Floats,
    rule: RbmRule,
    trips: int,
    persistent: bool,
    centred: bool,
    key: np.uint64,
    calls: Ints,
) -> tuple[Trio, Trio, Pair, Bytes, int]:
    """What `RbmTrainer` does pass by pass, to the bit, without going back to Python in between.

    Batch n is `levels[ends[n] : ends[n + 1]]`, and `calls[n]` numbers the draws before each of
    its passes. Stops short of a batch that diverges; the last result counts those made.
    """
    (weights, below, above) = model
    made = 0
    zeros = np.zeros_like(means[0]), np.zeros_like(means[1])
    while made < len(rates):
        call = calls[made]
        data = draw_levels(levels[ends[made] : ends[made + 1]], key, call[0] + 1)
        clamped = sum_rows(data, weights, above)
        hidden = sample_bernoulli(clamped, key, call[1] + 1)
        fantasy = data
        free = clamped
        hidden = chains if persistent else hidden
        for trip in range(trips):
            fantasy = sample_bernoulli(
                sum_columns(hidden, weights, below), key, call[2] + 2 * trip + 1
            )
            free = sum_rows(fantasy, weights, above)
            hidden = sample_bernoulli(
                free, key, call[3] + 1 if trip == trips - 1 else call[2] + 2 * trip + 2
            )
        stepped, steps, latest, runaways = update(
            (weights, below, above),
            (data, fantasy),
            (clamped, free),
            means if centred else zeros,
            previous,
            rates[made],
            rule,
        )
        if runaways:
            break
        (weights, below, above) = stepped
        previous = steps
        chains = hidden
        made = made + 1
        means = slide_mean(means[0], latest[0]), slide_mean(means[1], latest[1])
    return (weights, below, above), previous, means, chains, made
