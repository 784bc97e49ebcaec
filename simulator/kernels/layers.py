"""Whole layers of 0/1 units, a batch at a time, in single precision."""

from typing import Any

import numpy as np

from simulator.arrays import Array, Bytes, Floats, Singles
from simulator.kernels.fast_math import fast_sigmoid, fast_softplus
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.random import fast_uniform, halves, random_bits
from simulator.kernels.simd import (
    LANES,
    aligned_singles,
    as_bits,
    load,
    load_some,
    lowest_bit,
    spread,
    store,
    store_some,
    use_widest_vectors,
    zipped,
)

_SPARSE_SHARE = 0.3  # with more units on than this, a large batch is faster as a matrix product
_LARGE_BATCH = 64


@inlined
def picked_rows(matrix: Singles, offsets: Array, first: int, end: int, at: int, width: int) -> Any:
    """Lanes: the sum of `width` numbers from `at` on, over the rows at `offsets[first:end]`.

    Most units are off, so adding the rows of the others is a fraction of a matrix product's work.
    """
    total = spread(np.float32(0))
    for k in range(np.uint64(first), np.uint64(end)):
        total = total + load_some(matrix, offsets[k] + at, width)
    return total


@kernel
def _list_on(states: Bytes, stride: int) -> tuple[Array, Array]:
    """stride × each unit that is on, example after example, and where each list starts."""
    offsets = np.empty(states.size + 1, np.int64)
    starts = np.zeros(len(states) + 1, np.int64)
    count = np.uint64(0)
    units = states.shape[1]
    whole = units - units % LANES
    for example in range(len(states)):
        for first in range(0, whole, LANES):
            bits = as_bits(load(states, example * units + first) > 0)
            while bits:
                offsets[count] = (first + lowest_bit(bits)) * stride
                bits = bits & bits - 1
                count = count + np.uint64(1)
        for unit in range(whole, units):
            offsets[count] = unit * stride
            count += np.uint64(states[example, unit])
        starts[example + 1] = count
    return offsets, starts


@inlined
def _mostly_off(states: Bytes) -> bool:
    flat = states.reshape(-1)
    on = np.uint32(0)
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
    if len(states) >= _LARGE_BATCH and not _mostly_off(states):
        return _product(states, weights, biases)
    width = len(biases)
    totals = np.empty((len(states), width), np.float32)
    (offsets, starts) = _list_on(states, width)
    for at in range(0, width, LANES):
        left = width - at
        shifts = load_some(biases, at, width - at)
        for example in range(len(states)):
            total = picked_rows(weights, offsets, starts[example], starts[example + 1], at, left)
            store_some(totals, example * width + at, left, total + shifts)
    return totals


@inlined
def _turn_band(weights: Singles, first: int, band: Singles, scratch: Singles) -> None:
    """band = weights[first : first + LANES].T, a square at a time. Zipping row k with row
    k + LANES/2, five times over, transposes a square of 2⁵."""
    (rows, width) = weights.shape
    half = LANES // 2
    square = LANES * LANES
    for at in range(0, width, LANES):
        for k in range(half):
            upper, lower = min(first + k, rows - 1), min(first + k + half, rows - 1)
            left, right = zipped(
                load_some(weights, upper * width + at, width - at),
                load_some(weights, lower * width + at, width - at),
            )
            store(scratch, 2 * k * LANES, left)
            store(scratch, (2 * k + 1) * LANES, right)
        _zip_rows(scratch, 0, scratch, square)
        _zip_rows(scratch, square, scratch, 0)
        _zip_rows(scratch, 0, scratch, square)
        _zip_rows(scratch, square, band, at * LANES)


@inlined
def _zip_rows(source: Singles, start: int, target: Singles, to: int) -> None:
    half = LANES * LANES // 2
    for k in range(0, half, LANES):
        left, right = zipped(load(source, start + k), load(source, start + half + k))
        store(target, to + 2 * k, left)
        store(target, to + 2 * k + LANES, right)


@kernel
def sum_columns(states: Bytes, weights: Singles, biases: Singles) -> Singles:
    """biases + states @ weights.T: (B, n), (m, n) and (m,) give (B, m)."""
    if len(states) >= _LARGE_BATCH and not _mostly_off(states):
        return _product(states, weights.T, biases)
    width, units = weights.shape
    totals = np.empty((len(states), width), np.float32)
    (offsets, starts) = _list_on(states, LANES)
    band = aligned_singles((units + LANES) * LANES)
    scratch = aligned_singles(2 * LANES * LANES)
    for at in range(0, width, LANES):
        _turn_band(weights, at, band, scratch)
        shifts = load_some(biases, at, width - at)
        for example in range(len(states)):
            total = picked_rows(band, offsets, starts[example], starts[example + 1], 0, LANES)
            store_some(totals, example * width + at, width - at, total + shifts)
    return totals


@kernel
def sample_bernoulli(inputs: Singles, key: np.uint64, call: int) -> Bytes:
    """Turn each input z into σ(z), in place, and return states drawn with that probability."""
    use_widest_vectors()
    low, high = halves(random_bits(key, call))
    states = np.empty(inputs.shape, np.uint8)
    probabilities = inputs.reshape(-1)
    flat = states.reshape(-1)
    for k in range(len(probabilities)):
        probability = fast_sigmoid(probabilities[k])
        probabilities[k] = probability
        flat[k] = fast_uniform(low, high, k) < probability
    return states


@kernel
def draw_levels(levels: Bytes, key: np.uint64, call: int) -> Bytes:
    """States that are on with probability level / 255."""
    use_widest_vectors()
    low, high = halves(random_bits(key, call))
    states = np.empty(levels.shape, np.uint8)
    source = levels.reshape(-1)
    flat = states.reshape(-1)
    for k in range(len(source)):
        flat[k] = fast_uniform(low, high, k) < np.float32(source[k]) * np.float32(1 / 255)
    return states


@kernel
def softplus_sums(inputs: Singles, scale: float, shifts: Singles) -> Floats:
    """Σ_j ln(1 + exp(scale × inputs[·, j] + shifts[j])), (B,)."""
    sums = np.empty(len(inputs))
    factor = np.float32(scale)
    for example in range(len(inputs)):
        total = 0.0
        for j in range(inputs.shape[1]):
            total += np.float64(fast_softplus(factor * inputs[example, j] + shifts[j]))
        sums[example] = total
    return sums
