"""Summing the inputs of a layer, and drawing its states."""

import numpy as np

from simulator.arrays import Array, Bytes, Floats, Singles
from simulator.kernels import layers
from simulator.kernels.random import uniforms

CALLS_PER_STEP = 1 << 20


def sigmoid(inputs: Array) -> Singles:
    """1 / (1 + e^−z), worked in one array, which is faster than a new one for each operation."""
    values = np.asarray(np.maximum(inputs, -80), np.float32)
    np.exp(np.negative(values, out=values), out=values)
    values += 1
    return np.divide(1, values, out=values)


def logit(probabilities: Array) -> Singles:
    return np.asarray(np.log(probabilities) - np.log1p(-probabilities), np.float32)


def read_only(array: Array) -> Array:
    """Numba compiles a kernel anew for each mix of writable and read-only arguments."""
    if array.flags.c_contiguous and not array.flags.writeable:
        return array
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def weighted_sums(states: Array, weights: Singles, biases: Singles) -> Singles:
    """biases + states @ weights: (B, n), (n, m) and (m,) give (B, m)."""
    if states.dtype == np.uint8:  # 0/1 states are bytes; means are floats
        states = np.require(states, requirements=("C", "W"))
        if weights.flags.c_contiguous:
            return layers.sum_rows(states, read_only(weights), read_only(biases))
        return layers.sum_columns(states, read_only(weights.T), read_only(biases))
    sums: Singles = states.astype(np.float32, copy=False) @ weights
    sums += biases
    return sums


def softplus_sums(inputs: Singles, scale: float = 1.0, shifts: Singles | None = None) -> Floats:
    """Σ_j ln(1 + exp(scale × z_j + shift_j)) for each row: a layer summed out."""
    shifts = np.zeros(inputs.shape[1], np.float32) if shifts is None else shifts
    return layers.softplus_sums(read_only(inputs), float(scale), read_only(shifts))


class Draws:
    """The random numbers of one step. The same key and step give the same ones, call by call."""

    def __init__(self, key: np.uint64, step: int = 0) -> None:
        self._key = key
        self._call = step * CALLS_PER_STEP

    def _next(self) -> tuple[np.uint64, int]:
        self._call += 1
        return self._key, self._call

    def sample_bernoulli(self, inputs: Singles) -> Bytes:
        """States that are on with probability σ(input), which overwrites `inputs`."""
        return layers.sample_bernoulli(inputs, *self._next())

    def levels(self, levels: Bytes) -> Bytes:
        """States that are on with probability level / 255."""
        states = np.empty(levels.shape, np.uint8)
        layers.draw_into(read_only(levels).reshape(-1), states.reshape(-1), *self._next(), 0)
        return states

    def uniforms(self, count: int) -> Floats:
        return uniforms(*self._next(), count)
