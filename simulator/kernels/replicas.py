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
from simulator.kernels.lanes import LANES, add_scaled, first_within
from simulator.kernels.random import flip_noise, halves, most_flip_noise, random_bits
from simulator.kernels.sparse import Couplings, field_of
from simulator.kernels.update import choose_unit

# Metropolis flips a tie 15 times in 16. Any chance keeps detailed balance; a high one lets domain
# walls travel, and one below 1 stops a sweep in turn from cycling for ever.
_TIE_NOISE = np.float32(-math.log(15 / 16))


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
    if half_cost == 0:
        return bool(noise > (np.float32(1) - gibbs) * _TIE_NOISE)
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
                    add_scaled(fields, LANES * np.int64(neighbours[link]), weights[link], change, 0)


@kernel
def sweep_one_by_one(
    weights: Array, spins: Array, fields: Array, first_read: int, sweeps: Sweeps
) -> None:
    """For dense networks swept in turn: `weights` is (m, m) and `spins` and `fields` (reads, m),
    over the free units alone, padded to a multiple of LANES.

    Most updates change nothing, so a bound on the noise passes over them a vector at a time.
    """
    size, free, gibbs = len(weights), len(sweeps.free), sweeps.gibbs
    limits = np.full(size, -np.inf, fields.dtype)
    for read in range(len(spins)):
        own_spins, own_fields = spins[read], fields[read]
        for sweep, half_temperature in enumerate(sweeps.half_temperatures):
            low, high = _noise_key(sweeps, first_read + read, sweep)
            for place in range(free):
                limits[place] = half_temperature * most_flip_noise(low, high, place)
            for first in range(0, size, LANES):
                lane = first_within(own_spins, own_fields, limits, first, 0)
                while lane < LANES:
                    unit = first + lane
                    spin, noise = own_spins[np.uint64(unit)], flip_noise(low, high, unit, gibbs)
                    if _flips(spin * own_fields[np.uint64(unit)], half_temperature, noise, gibbs):
                        own_spins[np.uint64(unit)] = -spin
                        for other in range(0, size, LANES):
                            add_scaled(
                                own_fields, other, -spin - spin, weights, unit * size + other
                            )
                    lane = first_within(own_spins, own_fields, limits, first, lane + 1)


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
