"""Sets up blocks of annealing runs for the replica kernels, and picks the faster kernel."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.arrays import Array, Floats
from simulator.boltzmann.gibbs_sampler import Order, Rule, random_coins
from simulator.boltzmann.network import (
    OFF_VALUE,
    Clamp,
    Network,
    as_values,
    couplings_of,
    field_scales_of,
    resolve_clamp,
)
from simulator.kernels.parallel_annealing import (
    Dense,
    Sparse,
    Sweeps,
    count_up,
    descend,
    energies_side_by_side,
    round_weights,
    survey,
    sweep_one_by_one,
    sweep_side_by_side,
)
from simulator.kernels.random import Stream, stream_key
from simulator.kernels.simd import LANES
from simulator.kernels.sparse import Couplings

States = NDArray[np.int8]

# From this share of possible links and this size on, adding whole rows beats following the links.
_DENSE_FROM = 0.25
_DENSE_FROM_UNITS = 128
_DENSE_BLOCK_UNITS = 2**14  # over all reads: keeps the calls for large networks short
_MOST_DENSE_UNITS = 2**16  # so that 32 bits hold a sum of 16-bit weights
# Single precision is twice as fast. It serves while its rounding (6e-8 of the largest field)
# stays far below the weak terms.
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


def _scale_below_one(largest_field: float) -> float:
    """A power of two, so that scaling rounds nothing."""
    return float(2.0 ** -max(math.frexp(largest_field)[1], -900))


def _narrowed(exact: Couplings) -> tuple[Sparse, float]:
    """The links in the narrowest type that holds the fields, and the factor that they took on."""
    largest, in_quarters, alike = survey(exact)
    dtype: Any
    # Whole weights in 0/1 notation become quarters in ±1 notation.
    if in_quarters and 4 * largest <= np.iinfo(np.int16).max:
        dtype = np.int16
        scale = 4.0
    else:
        terms = abs(np.concatenate([exact.weights, exact.biases]))
        weak = np.count_nonzero((terms > 0) & (terms < largest / _SINGLE_PRECISION_SPAN))
        dtype = np.float32 if weak <= 0.05 * np.count_nonzero(terms) else np.float64
        scale = _scale_below_one(largest)
    weights, biases = ((part * scale).astype(dtype) for part in (exact.weights, exact.biases))
    offsets = exact.neighbours * np.uint32(LANES)
    common = dtype(0)
    mirror = 0
    if alike and 0 < np.diff(exact.starts).max() <= np.iinfo(np.int8).max:
        common = weights[0]
        if (opposed := weights != common).any():
            mirror = len(biases) * LANES
            offsets += opposed * np.uint32(mirror)
    rounding = np.zeros(len(biases), dtype)
    if dtype is not np.int16:
        units = np.repeat(np.arange(len(biases)), np.diff(exact.starts))
        reach = np.bincount(units, np.abs(weights), len(biases)) + np.abs(biases)
        rounding = (2 * np.finfo(dtype).eps * reach).astype(dtype)
    return Sparse(exact.starts, offsets, weights, biases, common, mirror, rounding), scale


def _as_lanes(rows: Array) -> Array:
    """(n, LANES) from up to LANES rows. Spare lanes repeat them, and their results are dropped."""
    return np.resize(rows, (LANES, rows.shape[1])).T


def _padded(values: Array) -> Array:
    """`values` with zeros added, up to a multiple of LANES along the last axis."""
    spare = -values.shape[-1] % LANES
    return np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, spare)]) if spare else values


class ReplicaPlan:
    """What all runs on one network share: its ±1 form, scaled into a safe range.

    Spins are ±1 bytes, one read a row, whatever the network's own notation.
    """

    def __init__(
        self, network: Network, clamp: Clamp | None, rule: Rule, order: Order, seed: int
    ) -> None:
        self._network = network
        self._seed = seed
        self.spin_network = spins = network.converted("pm1")
        clamped, values = resolve_clamp(network, clamp)
        self._held = clamped * as_values(values, "pm1")
        self.free = np.flatnonzero(~clamped)
        exact = couplings_of(spins)
        self.dense = (
            len(exact.weights) > _DENSE_FROM * spins.size**2
            and _DENSE_FROM_UNITS <= len(self.free) <= _MOST_DENSE_UNITS
            and order == "sequential"
        )
        self.links: Any
        self.links, self.scale = self._rounded() if self.dense else _narrowed(exact)
        self._manner = rule == "gibbs", order == "random", stream_key(seed, Stream.REPLICAS)

    def _rounded(self) -> tuple[Dense, float]:
        spins = self.spin_network
        free = self.free
        held = self._held
        scale = _scale_below_one(survey(couplings_of(spins))[0])
        weights = spins.weights[np.ix_(free, free)] if held.any() else spins.weights
        biases = (spins.biases + spins.weights @ held)[free]
        biases[np.abs(biases) <= field_scales_of(spins).rounding[free]] = 0  # the clamps cancel
        biases = _padded(biases * scale)
        square = np.zeros((len(biases), len(biases)))
        np.multiply(weights, scale, out=square[: len(free), : len(free)])
        dense = round_weights(square, biases, len(free))
        return Dense(*dense[:2], *(_aligned(part, part.dtype) for part in dense[2:])), scale

    def block_size(self, reads: int, threads: int) -> int:
        """Dense reads go one by one, so their blocks can shrink until every thread has one."""
        brief = max(1, _DENSE_BLOCK_UNITS // max(1, len(self.free)))
        return min(LANES, brief, math.ceil(reads / threads)) if self.dense else LANES

    def sweeps(self, temperatures: Floats, first: int) -> Sweeps:
        halves = np.minimum(temperatures / 2, 1e25 / self.scale) * self.scale  # stays finite
        real = np.promote_types(self.links.weights.dtype, np.float32)
        return Sweeps(halves.astype(real), first, self.free, *self._manner)

    def starts(self, first: int, count: int) -> States:
        """Random spins for the reads from `first` on."""
        coins = random_coins(self._network, count, self._seed, first)
        spins: States = 2 * coins.view(np.int8) - np.int8(1)
        clamped = np.flatnonzero(self._held)
        spins[:, clamped] = self._held[clamped]
        return spins

    def outcome(self, spins: States) -> tuple[States, Floats]:
        """A block's states in the network's own notation, and their energies."""
        network = self._network
        states = np.maximum(spins, np.int8(OFF_VALUE[network.states]))
        lanes = np.ascontiguousarray(_as_lanes(states))
        return states, energies_side_by_side(couplings_of(network), lanes)[: len(states)]

    def descend(self, spins: States, most_sweeps: int = 10_000) -> int:
        """Greedy descent of ±1 rows, in place; returns the number of flips."""
        network = self.spin_network
        rounding = field_scales_of(network).rounding
        return descend(couplings_of(network), rounding, spins, self.free, most_sweeps)


class ReplicaBlock:
    """Up to LANES runs from ±1 `starts` (reads, n), advanced by one thread."""

    def __init__(self, plan: ReplicaPlan, starts: States, first_read: int) -> None:
        self._plan = plan
        self._first_read = first_read
        self._sweep = 0
        self._starts = starts.copy()
        if plan.dense:
            self._spins = _aligned(_padded(self._starts[:, plan.free]), np.float32)
            self._counts = _aligned(np.zeros(self._spins.shape), np.int32)
            count_up(plan.links.rounded, self._spins, self._counts)
        else:
            lanes = _as_lanes(starts)
            mirrored = np.vstack([lanes, -lanes]) if plan.links.mirror else lanes
            self._spins = _aligned(mirrored, np.int8)

    def advance(self, temperatures: Floats) -> None:
        plan = self._plan
        sweeps = plan.sweeps(temperatures, self._sweep)
        if plan.dense:
            sweep_one_by_one(plan.links, self._spins, self._counts, self._first_read, sweeps)
        else:
            sweep_side_by_side(plan.links, self._spins, self._first_read, sweeps)
        self._sweep += len(temperatures)

    @property
    def spins(self) -> States:
        """A copy of the ±1 states, (reads, n)."""
        spins = self._starts.copy()
        free = self._plan.free
        if self._plan.dense:
            spins[:, free] = self._spins[:, : len(free)]
        else:
            spins[:] = self._spins.T[: len(spins), : spins.shape[1]]
        return spins
