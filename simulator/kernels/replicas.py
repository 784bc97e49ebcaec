"""Many independent annealing runs on ±1 states.

Fields are kept up to date and touched only when a unit flips. Flipping x costs ΔE = 2 x z, so a
unit flips when x z < (T/2) η, with η from `flip_noise`. Both kernels draw the same η for the same
read, sweep and place, so the choice between them is one of speed alone.
"""

import math
from typing import NamedTuple

import numpy as np

from simulator.arrays import Array, Floats, Ints
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.lanes import LANES, add_scaled
from simulator.kernels.random import flip_noise, halves, random_bits
from simulator.kernels.sparse import Couplings, field_of
from simulator.kernels.update import choose_unit


class Sweeps(NamedTuple):
    """A stretch of the schedule, and how to sweep it."""

    half_temperatures: Array  # T/2 for each sweep, on the scale of the fields
    first: int
    free: Ints
    gibbs: np.float32  # 1 for Gibbs, 0 for Metropolis
    shuffled: bool
    key: np.uint64


@inlined
def _noise_key(sweeps: Sweeps, read: int, sweep: int) -> tuple[np.uint32, np.uint32]:
    return halves(random_bits(random_bits(sweeps.key, read), sweeps.first + sweep))


@inlined
def _fill_order(sweeps: Sweeps, sweep: int, order: Array) -> None:
    """All reads share one random order, which lets them advance side by side."""
    for place in range(len(order)):
        tick = (sweeps.first + sweep) * len(order) + place
        order[place] = choose_unit(sweeps.free, place, sweeps.shuffled, ~sweeps.key, tick)


@inlined
def _flips(half_cost: float, half_temperature: float, noise: np.float32, gibbs: np.float32) -> bool:
    """A tie is a fair coin, as in a single chain: the noise against its own median."""
    if half_cost == 0:
        return bool(noise > (np.float32(1) - gibbs) * np.float32(math.log(2)))
    return bool(half_cost < half_temperature * noise)


@kernel
def sweep_side_by_side(
    couplings: Couplings, spins: Array, fields: Array, first_read: int, sweeps: Sweeps
) -> None:
    """For sparse networks: `spins` and `fields` are (n, LANES), one read a column."""
    starts, neighbours, weights, _ = couplings
    order = np.empty(len(sweeps.free), np.uint32)
    low, high = np.empty(LANES, np.uint32), np.empty(LANES, np.uint32)
    change = np.empty(LANES, fields.dtype)
    narrow, real = fields.dtype.type, sweeps.half_temperatures.dtype.type  # Numba widens to 64 bits
    lanes, gibbs = spins.shape[1], sweeps.gibbs  # a constant count would unroll, not vectorise
    for sweep, half_temperature in enumerate(sweeps.half_temperatures):
        if sweep == 0 or sweeps.shuffled:
            _fill_order(sweeps, sweep, order)
        for lane in range(lanes):
            low[lane], high[lane] = _noise_key(sweeps, first_read + lane, sweep)
        for place, unit in enumerate(order):
            any_flipped = False
            for lane in range(lanes):
                spin = spins[unit, lane]
                noise = flip_noise(low[lane], high[lane], place, gibbs)
                half_cost = real(narrow(spin * fields[unit, lane]))
                flips = _flips(half_cost, half_temperature, noise, gibbs)
                after = narrow(-spin) if flips else spin
                change[lane] = after - spin
                spins[unit, lane] = after
                any_flipped |= flips
            if any_flipped:
                for link in range(starts[unit], starts[unit + 1]):
                    add_scaled(fields, neighbours[link], weights[link], change)


@inlined
def _next_flip(
    spins: Array,
    fields: Array,
    order: Array,
    start: int,
    half_temperature: float,
    noises: Array,
    gibbs: np.float32,
) -> int:
    """Most updates change nothing, so this loop is kept as short as it can be."""
    for place in range(np.uint64(start), np.uint64(len(order))):
        half_cost = spins[order[place]] * fields[order[place]]
        possible = half_cost <= half_temperature * noises[place]
        if possible and _flips(half_cost, half_temperature, noises[place], gibbs):
            return int(np.int64(place))
    return len(order)


@kernel
def sweep_one_by_one(
    weights: Array, spins: Array, fields: Array, first_read: int, sweeps: Sweeps
) -> None:
    """For dense `weights` (n, n): `spins` and `fields` are (reads, n), one read a row."""
    order = np.empty(len(sweeps.free), np.uint32)
    noises = np.empty(len(order), np.float32)
    size, gibbs = len(weights), sweeps.gibbs
    for sweep, half_temperature in enumerate(sweeps.half_temperatures):
        if sweep == 0 or sweeps.shuffled:
            _fill_order(sweeps, sweep, order)
        for read in range(len(spins)):
            low, high = _noise_key(sweeps, first_read + read, sweep)
            for place in range(len(order)):
                noises[place] = flip_noise(low, high, place, gibbs)
            own_spins, own_fields = spins[read], fields[read]
            place = _next_flip(own_spins, own_fields, order, 0, half_temperature, noises, gibbs)
            while place < len(order):
                unit = order[place]
                change = -own_spins[unit] - own_spins[unit]
                own_spins[unit] += change
                for other in range(size):
                    own_fields[other] += change * weights[unit, other]
                place = _next_flip(
                    own_spins, own_fields, order, place + 1, half_temperature, noises, gibbs
                )


@kernel
def descend(couplings: Couplings, spins: Floats, free: Ints, most_sweeps: int) -> int:
    """Greedy descent of each row of `spins`: flip, in order, every unit that lowers the energy.

    Returns the number of flips. A row is at a local minimum once a sweep changes nothing.
    """
    flips = 0
    for state in spins:
        for _ in range(most_sweeps):
            flips_before = flips
            for unit in free:
                if state[unit] * field_of(couplings, state, unit) < 0.0:
                    state[unit] = -state[unit]
                    flips += 1
            if flips == flips_before:
                break
    return flips
