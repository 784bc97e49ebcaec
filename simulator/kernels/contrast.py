"""An RBM's weight update, from a clamped batch and a free one."""

import numpy as np

from simulator.arrays import Bytes, Singles
from simulator.kernels.elementary import flushed
from simulator.kernels.jit import kernel
from simulator.kernels.layers import add_rows


@kernel
def gather(
    visible: tuple[Bytes, Bytes], hidden: tuple[Singles, Singles], hidden_offsets: Singles
) -> tuple[Bytes, Singles, Singles, Singles]:
    """Lays out the clamped and the free phase, B rows in all, as one sum.

    Returns each visible unit's state in every row (V, B); h − h̄ over the size of its phase, and
    negated in the free one (B, H); and each phase's means of v (2, V) and of h (2, H).
    """
    rows, below, above = len(visible[0]) + len(visible[1]), visible[0].shape[1], len(hidden_offsets)
    histories, signed = np.empty((below, rows), np.uint8), np.empty((rows, above), np.float32)
    visible_means, hidden_means = np.zeros((2, below), np.float32), np.zeros((2, above), np.float32)
    first = 0
    for phase in range(2):
        states, chances = visible[phase], hidden[phase]
        share = np.float32(1 / len(states))
        weight = -share if phase else share
        for row in range(len(states)):
            for i in range(below):
                visible_means[phase, i] += share * np.float32(states[row, i])
            for j in range(above):
                hidden_means[phase, j] += share * chances[row, j]
                signed[np.uint64(first + row), j] = weight * (chances[row, j] - hidden_offsets[j])
        for i in range(below):
            history = histories[i, first:]
            for row in range(len(states)):
                history[row] = states[row, i]
        first += len(states)
    return histories, signed, visible_means, hidden_means


@kernel
def step_weights(
    weights: Singles,
    histories: Bytes,
    signed: Singles,
    gaps: Singles,
    previous: Singles,
    offsets: tuple[Singles, Singles],
    rate: float,
    momentum: float,
    decay: float,
    limit: float,
) -> tuple[Singles, Singles, Singles, Singles, int]:
    """ΔW = rate ((histories − v̄) @ signed − decay W) + momentum × previous, a row at a time.

    `histories` (V, B) is each visible unit's state in every example, `signed` (B, H) the hidden
    side, `gaps` its column sums, and `offsets` (v̄, h̄). `previous` has no rows if there is no
    momentum, and then neither has the ΔW returned. Returns W + ΔW, ΔW, ΔW h̄, ΔWᵀ v̄, and how
    many new weights are not within ±`limit`.
    """
    visible, hidden = weights.shape
    stepped, steps = np.empty_like(weights), np.empty_like(previous)
    visible_drift, hidden_drift = np.empty(visible, np.float32), np.zeros(hidden, np.float32)
    step, on = np.empty(hidden, np.float32), np.empty(len(signed) + 1, np.uint32)
    eta, carry, shrink = np.float32(rate), np.float32(momentum), np.float32(decay)
    (visible_offsets, hidden_offsets), bound, runaways = offsets, np.float32(limit), 0
    scale = np.float32(1) if len(previous) else eta
    for i in range(visible):
        offset, drift, beyond = visible_offsets[i], np.float32(0), np.float32(0)
        for j in range(hidden):
            step[j] = -offset * gaps[j] - shrink * weights[i, j]
        add_rows(step, histories[i], signed, on)
        if len(previous):
            for j in range(hidden):
                step[j] = steps[i, j] = flushed(eta * step[j] + carry * previous[i, j])
        for j in range(hidden):
            change = flushed(scale * step[j])
            stepped[i, j] = weight = weights[i, j] + change
            beyond += np.float32(0) if abs(weight) <= bound else np.float32(1)
            drift += change * hidden_offsets[j]
            hidden_drift[j] += change * offset
        visible_drift[i] = drift
        runaways += int(beyond)
    return stepped, steps, visible_drift, hidden_drift, runaways
