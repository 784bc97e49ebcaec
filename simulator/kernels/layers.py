"""Whole layers of 0/1 units, a batch at a time, in single precision."""

from typing import Any, NamedTuple

import numpy as np

from simulator.arrays import Array, Bytes, Floats, Ints, Singles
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

plain: Any = np.int64  # a literal argument would compile a kernel once more

Part = tuple[int, int]  # the first of some examples or units, and their end
Strides = tuple[int, int]  # W[i, at + lane] lies at i × the first + at × the second + lane


class OnLists(NamedTuple):
    """Row k of some states has its units that are on in `offsets[starts[k] : ends[k]]`."""

    offsets: Array
    starts: Ints
    ends: Ints


@kernel
def new_lists(rows: int, units: int) -> OnLists:
    offsets = np.empty(rows * (units + 1), np.uint32)
    return OnLists(offsets, np.empty(rows, np.int64), np.empty(rows, np.int64))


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
def list_on(states: Bytes, stride: int, lists: OnLists, examples: Part) -> None:
    """List stride × each unit that is on."""
    offsets, starts, ends = lists
    units = states.shape[1]
    count = np.uint64(examples[0] * (units + 1))
    whole = units - units % LANES
    for example in range(examples[0], examples[1]):
        starts[example] = count
        for first in range(0, whole, LANES):
            bits = as_bits(load(states, example * units + first) > 0)
            while bits:
                offsets[count] = (first + lowest_bit(bits)) * stride
                bits = bits & bits - 1
                count = count + np.uint64(1)
        for unit in range(whole, units):
            offsets[count] = unit * stride
            count += np.uint64(states[example, unit])
        ends[example] = count


@kernel
def is_crowded(states: Bytes) -> bool:
    """Whether a batch is faster as a matrix product."""
    if len(states) < _LARGE_BATCH:
        return False
    flat = states.reshape(-1)
    on = np.uint32(0)
    for k in range(len(flat)):
        on = np.uint32(on + flat[k])
    return bool(on >= _SPARSE_SHARE * len(flat))


@kernel
def product_into(states: Bytes, matrix: Singles, biases: Singles, totals: Singles) -> None:
    factor = np.empty(states.shape, np.float32)
    for example in range(len(states)):
        for k in range(states.shape[1]):
            factor[example, k] = states[example, k]
    np.dot(factor, matrix, totals)
    for example in range(len(states)):
        for j in range(len(biases)):
            totals[example, j] += biases[j]


@kernel
def add_rows(
    lists: OnLists,
    weights: Singles,
    band_stride: int,
    biases: Singles,
    totals: Singles,
    units: Part,
) -> None:
    """The columns `units` of `sum_rows`. `lists` are in the first of the weights' `Strides`."""
    offsets, starts, ends = lists
    width = len(biases)
    for at in range(units[0], units[1], LANES):
        left = width - at
        shifts = load_some(biases, at, left)
        band = at * band_stride
        for example in range(len(totals)):
            total = picked_rows(weights, offsets, starts[example], ends[example], band, left)
            store_some(totals, example * width + at, left, total + shifts)


@kernel
def sum_rows(states: Bytes, weights: Singles, biases: Singles) -> Singles:
    """biases + states @ weights: (B, n), (n, m) and (m,) give (B, m)."""
    totals = np.empty((len(states), len(biases)), np.float32)
    if is_crowded(states):
        product_into(states, weights, biases, totals)
    else:
        lists = new_lists(len(states), states.shape[1])
        list_on(states, len(biases), lists, (plain(0), len(states)))
        add_rows(lists, weights, plain(1), biases, totals, (plain(0), len(biases)))
    return totals


@inlined
def _turn_band(
    weights: Singles, strides: Strides, shape: Part, first: int, band: Singles, scratch: Singles
) -> None:
    """band = weights[first : first + LANES].T, a square at a time. Zipping row k with row
    k + LANES/2, five times over, transposes a square of 2⁵."""
    (rows, width) = shape
    half = LANES // 2
    square = LANES * LANES
    for at in range(0, width, LANES):
        for k in range(half):
            upper, lower = min(first + k, rows - 1), min(first + k + half, rows - 1)
            left, right = zipped(
                load_some(weights, upper * strides[0] + at * strides[1], width - at),
                load_some(weights, lower * strides[0] + at * strides[1], width - at),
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
def add_columns(
    lists: OnLists,
    weights: Singles,
    strides: Strides,
    inputs: int,
    biases: Singles,
    totals: Singles,
    units: Part,
) -> None:
    """The columns `units` of `sum_columns`. `lists` of so many `inputs` have the stride LANES."""
    offsets, starts, ends = lists
    width = len(biases)
    band = aligned_singles((inputs + LANES) * LANES)
    scratch = aligned_singles(2 * LANES * LANES)
    for at in range(units[0], units[1], LANES):
        _turn_band(weights, strides, (width, inputs), at, band, scratch)
        shifts = load_some(biases, at, width - at)
        for example in range(len(totals)):
            total = picked_rows(band, offsets, starts[example], ends[example], 0, LANES)
            store_some(totals, example * width + at, width - at, total + shifts)


@kernel
def sum_columns(states: Bytes, weights: Singles, biases: Singles) -> Singles:
    """biases + states @ weights.T: (B, n), (m, n) and (m,) give (B, m)."""
    count, inputs = states.shape
    totals = np.empty((count, len(biases)), np.float32)
    if is_crowded(states):
        product_into(states, weights.T, biases, totals)
    else:
        lists = new_lists(count, inputs)
        list_on(states, plain(LANES), lists, (plain(0), count))
        strides = inputs, plain(1)
        add_columns(lists, weights, strides, inputs, biases, totals, (plain(0), len(biases)))
    return totals


@kernel
def sample_into(inputs: Singles, states: Bytes, key: np.uint64, call: int, examples: Part) -> None:
    """`sample_bernoulli` for some of the rows."""
    use_widest_vectors()
    low, high = halves(random_bits(key, call))
    first = examples[0] * inputs.shape[1]
    end = examples[1] * inputs.shape[1]
    probabilities = inputs.reshape(-1)[first:end]
    flat = states.reshape(-1)[first:end]
    for k in range(len(probabilities)):
        probability = fast_sigmoid(probabilities[k])
        probabilities[k] = probability
        flat[k] = fast_uniform(low, high, first + k) < probability


@kernel
def sample_bernoulli(inputs: Singles, key: np.uint64, call: int) -> Bytes:
    """Turn each input z into σ(z), in place, and return states drawn with that probability."""
    states = np.empty(inputs.shape, np.uint8)
    sample_into(inputs, states, key, call, (plain(0), len(inputs)))
    return states


@kernel
def draw_into(levels: Bytes, states: Bytes, key: np.uint64, call: int, first: int) -> None:
    """States (n,) that are on with probability level / 255, by the draws from `first` on."""
    use_widest_vectors()
    low, high = halves(random_bits(key, call))
    for k in range(len(levels)):
        probability = np.float32(levels[k]) * np.float32(1 / 255)
        states[k] = fast_uniform(low, high, first + k) < probability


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
