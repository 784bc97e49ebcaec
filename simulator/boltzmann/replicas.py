"""Sets up blocks of annealing runs for the replica kernels, and picks the faster kernel."""

import math
from typing import Any

import numpy as np

from simulator.arrays import Array, Bools, Floats
from simulator.boltzmann.chain import Order, Rule
from simulator.boltzmann.network import Network, couplings_of
from simulator.kernels.lanes import LANES
from simulator.kernels.random import Stream, stream_key
from simulator.kernels.replicas import Sweeps, descend, sweep_one_by_one, sweep_side_by_side

# From this share of possible links and this size on, adding whole rows beats following the links.
_DENSE_FROM, _DENSE_FROM_UNITS = 0.25, 128
# Single precision is twice as fast. It serves while its rounding (6e-8 of the largest field, a
# little more after many flips) stays far below the weak terms.
_SINGLE_PRECISION_SPAN = 1e5
_CACHE_LINE = 64


def _aligned(values: Array, dtype: Any) -> Array:
    """A C-ordered copy that starts on a cache line, so that no vector straddles two."""
    size = values.size * np.dtype(dtype).itemsize
    buffer = np.empty(size + _CACHE_LINE, np.uint8)
    start = -buffer.ctypes.data % _CACHE_LINE
    copy: Array = buffer[start : start + size].view(dtype).reshape(values.shape)
    copy[...] = values
    return copy


def _arithmetic(terms: Floats, largest_field: float, narrow: bool) -> tuple[Any, float]:
    """The narrowest type that holds the fields, and a power of two that scales them into it."""
    # Whole weights in 0/1 notation become quarters in ±1 notation; a flip adds twice a weight.
    fits = narrow and 8 * largest_field <= np.iinfo(np.int16).max
    if fits and np.array_equal(quarters := 4 * terms, np.rint(quarters)):
        return np.int16, 4.0
    weak_terms = np.count_nonzero((terms > 0) & (terms < largest_field / _SINGLE_PRECISION_SPAN))
    dtype = np.float32 if weak_terms <= 0.05 * np.count_nonzero(terms) else np.float64
    return dtype, 2.0 ** -max(math.frexp(largest_field)[1], -900)


class ReplicaPlan:
    """What all runs on one network share: its ±1 form, scaled into a safe range."""

    def __init__(
        self, network: Network, clamped: Bools, rule: Rule, order: Order, seed: int
    ) -> None:
        self.spin_network = spins = network.converted("pm1")
        self.free = np.flatnonzero(~clamped)
        exact = couplings_of(spins)
        self.dense = (
            len(exact.weights) > _DENSE_FROM * spins.size**2
            and len(self.free) >= _DENSE_FROM_UNITS
            and order == "sequential"
        )
        self.matrix: Any = spins.weights if self.dense else spins.sparse_weights
        magnitudes: Any = abs(self.matrix)
        largest_field = float((magnitudes @ np.ones(spins.size) + abs(spins.biases)).max())
        terms = np.concatenate([exact.weights, exact.biases])
        np.abs(terms, out=terms)
        self.dtype, self.scale = _arithmetic(terms, largest_field, narrow=not self.dense)
        self.block_size = 8 if self.dense else LANES
        self.links: Any = (
            _aligned(self._among_free(spins.weights) * self.scale, self.dtype)
            if self.dense
            else exact._replace(weights=(exact.weights * self.scale).astype(self.dtype))
        )
        self._manner = (
            np.float32(rule == "gibbs"),
            order == "random",
            stream_key(seed, Stream.REPLICAS),
        )

    def free_columns(self, rows: Array) -> Array:
        """The free units' columns, and then zeros up to a multiple of LANES."""
        chosen = rows if len(self.free) == rows.shape[1] else rows[:, self.free]
        spare = -len(self.free) % LANES
        return np.pad(chosen, ((0, 0), (0, spare))) if spare else chosen

    def _among_free(self, weights: Floats) -> Array:
        return self.free_columns(self.free_columns(weights).T).T

    def sweeps(self, temperatures: Floats, first: int) -> Sweeps:
        halves = np.minimum(temperatures / 2, 1e25 / self.scale) * self.scale  # stays finite
        real = np.promote_types(self.dtype, np.float32)
        return Sweeps(halves.astype(real), first, self.free, *self._manner)

    def descend(self, spins: Floats, most_sweeps: int = 10_000) -> int:
        """Greedy descent of ±1 rows, in place; returns the number of flips."""
        return descend(couplings_of(self.spin_network), spins, self.free, most_sweeps)


class ReplicaBlock:
    """Up to `plan.block_size` runs from ±1 `starts` (reads, n), advanced by one thread."""

    def __init__(self, plan: ReplicaPlan, starts: Floats, first_read: int) -> None:
        self._plan, self._first_read, self._sweep = plan, first_read, 0
        network = plan.spin_network
        # Spare lanes repeat the starts; their results are dropped.
        spins = starts if plan.dense else np.resize(starts, (LANES, network.size))
        fields = ((plan.matrix @ spins.T).T + network.biases) * plan.scale
        self._starts = starts.copy()
        self._spins, self._fields = (
            _aligned(plan.free_columns(rows) if plan.dense else rows.T, plan.dtype)
            for rows in (spins, fields)
        )

    def advance(self, temperatures: Floats) -> None:
        plan = self._plan
        sweep = sweep_one_by_one if plan.dense else sweep_side_by_side
        sweeps = plan.sweeps(temperatures, self._sweep)
        sweep(plan.links, self._spins, self._fields, self._first_read, sweeps)
        self._sweep += len(temperatures)

    @property
    def spins(self) -> Floats:
        """A copy of the ±1 states, (reads, n)."""
        spins, free = self._starts.copy(), self._plan.free
        if self._plan.dense:
            spins[:, free] = self._spins[:, : len(free)]
        else:
            spins[:] = self._spins.T[: len(spins)]
        return spins
