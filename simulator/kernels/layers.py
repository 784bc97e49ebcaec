"""Whole layers of 0/1 units, a batch at a time, in single precision."""

import numpy as np

from simulator.arrays import Array, Bytes, Floats, Singles
from simulator.kernels.elementary import fast_sigmoid, fast_softplus
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.random import fast_uniform, halves, random_bits

_BAND = 288
_SPARSE_SHARE = 0.3  # with more units on than this, a matrix product is the faster way
_LEAST_TO_TURN = 64  # rows that repay transposing the weights
_SMALL_PRODUCT = 900_000  # terms; BLAS does a product this small without first copying its factors


@inlined
def add_rows(total: Singles, states: Bytes, matrix: Singles, on: Array) -> None:
    """total += states @ matrix, by adding up the rows of the units that are on; `on` is scratch.

    Most units are off, so this does a fraction of a matrix product's work.
    """
    count = np.uint64(0)
    for unit in range(len(states)):
        on[count] = unit
        count += np.uint64(states[unit])
    whole = int(count) - int(count) % 6
    for k in range(0, whole, 6):  # several at once, so that the total is stored less often
        a, b, c, d, e, f = on[k], on[k + 1], on[k + 2], on[k + 3], on[k + 4], on[k + 5]
        for j in range(len(total)):
            total[j] += (
                (matrix[a, j] + matrix[b, j])
                + (matrix[c, j] + matrix[d, j])
                + (matrix[e, j] + matrix[f, j])
            )
    if whole + 3 <= int(count):
        a, b, c, whole = on[whole], on[whole + 1], on[whole + 2], whole + 3
        for j in range(len(total)):
            total[j] += matrix[a, j] + matrix[b, j] + matrix[c, j]
    for k in range(whole, int(count)):
        a = on[k]
        for j in range(len(total)):
            total[j] += matrix[a, j]


@inlined
def _mostly_off(states: Bytes) -> bool:
    flat, on = states.reshape(-1), np.uint32(0)
    for k in range(len(flat)):
        on = np.uint32(on + flat[k])
    return bool(on < _SPARSE_SHARE * len(flat))


@kernel
def _product(states: Bytes, matrix: Singles, biases: Singles) -> Singles:
    factor = np.empty(states.shape, np.float32)
    for example in range(len(states)):
        for k in range(states.shape[1]):
            factor[example, k] = states[example, k]
    totals: Singles = np.dot(factor, matrix)
    for example in range(len(states)):
        for j in range(len(biases)):
            totals[example, j] += biases[j]
    return totals


@kernel
def sum_rows(states: Bytes, weights: Singles, biases: Singles) -> Singles:
    """biases + states @ weights: (B, n), (n, m) and (m,) give (B, m)."""
    if not _mostly_off(states):
        return _product(states, weights, biases)
    totals = np.empty((len(states), len(biases)), np.float32)
    on = np.empty(len(weights) + 1, np.uint32)
    for example in range(len(states)):
        for j in range(len(biases)):
            totals[example, j] = biases[j]
        add_rows(totals[example], states[example], weights, on)
    return totals


@inlined
def _turn_states(states: Bytes, weights: Singles, biases: Singles, totals: Singles) -> None:
    """As (weights @ states.T).T, in small products."""
    turned = np.empty((states.shape[1], len(states)), np.float32)
    for example in range(len(states)):
        for unit in range(len(turned)):
            turned[unit, example] = states[example, unit]
    band = max(16, _SMALL_PRODUCT // max(turned.size, 1))
    for first in range(0, len(weights), band):
        sums, shifts = np.dot(weights[first : first + band], turned), biases[first:]
        for example in range(len(states)):
            total = totals[example, first:]
            for k in range(len(sums)):
                total[k] = sums[k, example] + shifts[k]


@inlined
def _turn_weights(states: Bytes, weights: Singles, biases: Singles, totals: Singles) -> None:
    """A band at a time, which stays in the cache."""
    width, units = weights.shape
    on, buffer = np.empty(units + 1, np.uint32), np.empty(units * _BAND, np.float32)
    for first in range(0, width, _BAND):
        source, shifts = weights[first : first + _BAND], biases[first : first + _BAND]
        across = len(source)
        band, whole = buffer[: units * across].reshape(units, across), across - across % 8
        for start in range(0, whole, 8):
            for unit in range(units):
                for k in range(8):
                    band[unit, np.uint64(start + k)] = source[np.uint64(start + k), unit]
        for k in range(whole, across):
            for unit in range(units):
                band[unit, k] = source[k, unit]
        for example in range(len(states)):
            total = totals[example, first : first + across]
            for k in range(across):
                total[k] = shifts[k]
            add_rows(total, states[example], band, on)


@kernel
def sum_columns(states: Bytes, weights: Singles, biases: Singles) -> Singles:
    """biases + states @ weights.T: (B, n), (m, n) and (m,) give (B, m)."""
    totals = np.empty((len(states), len(weights)), np.float32)
    if len(states) < _LEAST_TO_TURN:
        _turn_states(states, weights, biases, totals)
    elif _mostly_off(states):
        _turn_weights(states, weights, biases, totals)
    else:
        return _product(states, weights.T, biases)
    return totals


@kernel
def fire(inputs: Singles, key: np.uint64, call: int) -> Bytes:
    """Turn each input z into σ(z), in place, and return states that are on with that chance."""
    low, high = halves(random_bits(key, call))
    states = np.empty(inputs.shape, np.uint8)
    chances, flat = inputs.reshape(-1), states.reshape(-1)
    for k in range(len(chances)):
        chance = fast_sigmoid(chances[k])
        chances[k] = chance
        flat[k] = fast_uniform(low, high, k) < chance
    return states


@kernel
def draw_levels(levels: Bytes, key: np.uint64, call: int) -> Bytes:
    """States that are on with chance level / 255."""
    low, high = halves(random_bits(key, call))
    states = np.empty(levels.shape, np.uint8)
    source, flat = levels.reshape(-1), states.reshape(-1)
    for k in range(len(source)):
        flat[k] = fast_uniform(low, high, k) < np.float32(source[k]) * np.float32(1 / 255)
    return states


@kernel
def softplus_sums(inputs: Singles, scale: float, shifts: Singles) -> Floats:
    """Σ_j ln(1 + exp(scale × inputs[·, j] + shifts[j])), (B,)."""
    sums, factor = np.empty(len(inputs)), np.float32(scale)
    for example in range(len(inputs)):
        total = 0.0
        for j in range(inputs.shape[1]):
            total += np.float64(fast_softplus(factor * inputs[example, j] + shifts[j]))
        sums[example] = total
    return sums
