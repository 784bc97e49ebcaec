"""Many independent annealing runs on ±1 states.

Flipping x costs ΔE = 2 x z, so a unit flips when x z < (T/2) η, with η from `draw_flip_noise`. Both
kernels draw the same η for the same read, sweep and place, so the choice between them is one of
speed alone. LANES reads share a key for each sweep, and interleave their positions in its stream.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from simulator.arrays import Array, Floats, Ints, Singles
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.lanes import LANES, first_true, load, spread, store, where
from simulator.kernels.random import draw_flip_noise, random_bits
from simulator.kernels.sparse import Couplings, field_of
from simulator.kernels.update import choose_unit

# Metropolis flips a tie 15 times in 16. Any chance keeps detailed balance; a high one lets domain
# walls travel, and one below 1 stops a sweep in turn from cycling for ever.
_TIE_NOISE = -math.log(15 / 16)
_SLACK = 2e-6  # covers the rounding of a field in single precision, as a share of its terms
_PLACES_PER_DRAW = 16  # the noise of so many updates takes little of the cache


class Sweeps(NamedTuple):
    """A stretch of the schedule, and how to sweep it."""

    half_temperatures: Array  # T/2 for each sweep, on the scale of the fields
    first: int
    free: Ints
    gibbs: bool
    shuffled: bool
    key: np.uint64


class Sparse(NamedTuple):
    """Compressed rows, as in `Couplings`, with flat offsets into the (n, LANES) spins.

    If all weights are ±`common`, bytes can count the neighbours' votes, and `weights` is unused.
    The links of weight −`common` then point into a negated copy, at the offset `mirror`.
    """

    starts: Array
    offsets: Array
    weights: Array
    biases: Array
    common: Any  # in the type of the weights, or 0
    mirror: int  # or 0


class Dense(NamedTuple):
    """The weights among m free units, padded with zeros to a multiple of LANES.

    With c = the sum of the `rounded` rows of the units that are on, the fields are
    grains × c + bases, give or take `doubts`.
    """

    weights: Floats  # (m, m)
    biases: Floats  # (m,), with the pull of the clamped units
    rounded: Array  # (m, m), in 16 bits
    grains: Singles
    bases: Singles
    doubts: Singles


@inlined
def _noise_key(sweeps: Sweeps, read: int, sweep: int) -> np.uint64:
    return random_bits(random_bits(sweeps.key, read // LANES), sweeps.first + sweep)


@inlined
def _fill_order(sweeps: Sweeps, sweep: int, order: Array) -> None:
    """All reads share one random order, which lets them advance side by side."""
    for place in range(len(order)):
        tick = (sweeps.first + sweep) * len(order) + place
        order[place] = choose_unit(sweeps.free, place, sweeps.shuffled, ~sweeps.key, tick)


@kernel
def sweep_side_by_side(links: Sparse, spins: Array, first_read: int, sweeps: Sweeps) -> None:
    """For sparse networks: `spins` holds one read in each of its LANES columns."""
    starts, offsets, weights, biases, common, mirror = links
    order = np.empty(len(sweeps.free), np.uint32)
    noises = np.empty(_PLACES_PER_DRAW * LANES, np.float32)
    tie = 0.0 if sweeps.gibbs else _TIE_NOISE
    for sweep, half_temperature in enumerate(sweeps.half_temperatures):
        if sweep == 0 or sweeps.shuffled:
            _fill_order(sweeps, sweep, order)
        key = _noise_key(sweeps, first_read, sweep)
        for place, unit in enumerate(order):
            if place % _PLACES_PER_DRAW == 0:
                draw_flip_noise(noises, key, place * LANES, 1, sweeps.gibbs)
            field = spread(biases[unit])
            own_links = range(np.uint64(starts[unit]), np.uint64(starts[unit + np.uint64(1)]))
            if common:
                votes = spread(np.int8(0))
                for link in own_links:
                    votes = votes + load(spins, offsets[link])
                field = field + spread(common) * votes
            else:
                for link in own_links:
                    field = field + spread(weights[link]) * load(spins, offsets[link])
            own = np.int64(unit) * LANES
            spin = load(spins, own)
            noise, half_cost = load(noises, place % _PLACES_PER_DRAW * LANES), field * spin
            flips = where(half_cost == 0, noise > tie, spread(half_temperature) * noise > half_cost)
            spin = where(flips, spin * -1, spin)
            store(spins, own, spin)
            if mirror:
                store(spins, own + mirror, spin * -1)


@kernel
def round_weights(weights: Floats, biases: Floats, free: int) -> Dense:
    """Each unit counts its field in steps that suit its own largest weight."""
    size = len(biases)
    rounded = np.empty((size, size), np.int16)
    steps, totals, errors = np.full(size, 1e-30), np.zeros(size), np.zeros(size)
    for i in range(size):
        for j in range(size):
            step = abs(weights[i, j]) * (1 / 32767)
            steps[j] = step if step > steps[j] else steps[j]
    for i in range(size):
        for j in range(size):
            rounded[i, j] = count = np.rint(weights[i, j] / steps[j])
            totals[j] += count
            errors[j] += abs(weights[i, j] - count * steps[j]) + _SLACK * abs(weights[i, j])
    grains, bases = np.empty(size, np.float32), np.empty(size, np.float32)
    doubts = np.empty(size, np.float32)
    for j in range(size):
        grains[j], bases[j] = 2 * steps[j], biases[j] - steps[j] * totals[j]
        doubts[j] = errors[j] + _SLACK * abs(biases[j]) + 1e-30 if j < free else -np.inf
    return Dense(weights, biases, rounded, grains, bases, doubts)


@kernel
def _exact_field(weights: Floats, spins: Singles, bias: float) -> float:
    for other in range(len(spins)):
        bias += weights[other] * spins[other]
    return bias


@inlined
def _count_in(counts: Array, rounded: Array, unit: int, on: bool) -> None:
    row = unit * len(counts)
    if on:
        for k in range(0, len(counts), LANES):
            store(counts, k, load(counts, k) + load(rounded, row + k))
    else:
        for k in range(0, len(counts), LANES):
            store(counts, k, load(counts, k) - load(rounded, row + k))


@kernel
def sweep_one_by_one(
    dense: Dense, spins: Singles, counts: Array, first_read: int, sweeps: Sweeps
) -> None:
    """For dense networks swept in turn: `spins` and their `counts` are (reads, m).

    The time goes into fetching a row of weights for each flip, hence the rounded rows. They settle
    nearly every update, a vector at a time; one that they leave in doubt is summed exactly.
    """
    weights, biases, rounded, grains, bases, doubts = dense
    noises, tie = np.empty(len(biases), np.float32), 0.0 if sweeps.gibbs else _TIE_NOISE
    for row in range(len(spins)):
        state, count, read = spins[row], counts[row], first_read + row
        for sweep, half_temperature in enumerate(sweeps.half_temperatures):
            key = _noise_key(sweeps, read, sweep)
            draw_flip_noise(noises, key, read % LANES, LANES, sweeps.gibbs)
            for first in range(0, len(state), LANES):
                doubt, lane = load(doubts, first), -1
                allowance = load(noises, first) * half_temperature
                while True:
                    field = load(grains, first) * load(count, first) + load(bases, first)
                    excess = field * load(state, first) - allowance
                    lane = first_true(excess <= doubt, lane + 1)
                    if lane == LANES:
                        break
                    unit = np.uint64(first + lane)
                    spin, noise = state[unit], noises[unit]
                    half_cost = spin * (grains[unit] * np.float32(count[unit]) + bases[unit])
                    if min(abs(half_cost), half_temperature * noise - half_cost) <= doubts[unit]:
                        half_cost = spin * _exact_field(weights[unit], state, biases[unit])
                        if not (half_cost < half_temperature * noise if half_cost else noise > tie):
                            continue
                    state[unit] = -spin
                    _count_in(count, rounded, first + lane, spin < 0)


@kernel
def count_up(rounded: Array, spins: Singles, counts: Array) -> None:
    """Add to each read's `counts` the rows of its units that are on."""
    for read in range(len(spins)):
        for unit in range(spins.shape[1]):
            if spins[read, unit] > 0:
                _count_in(counts[read], rounded, unit, True)


@kernel
def survey(couplings: Couplings) -> tuple[float, bool, bool]:
    """The largest possible field; whether every term is in whole quarters; and whether the weights
    differ in sign alone."""
    starts, _, weights, biases = couplings
    largest, fractions, unlike = 0.0, 0, 0
    for unit, bias in enumerate(biases):
        reach, own = abs(bias), weights[starts[unit] : starts[unit + 1]]
        fractions += 4 * bias != np.rint(4 * bias)
        for k in range(len(own)):
            reach += abs(own[k])
            fractions += 4 * own[k] != np.rint(4 * own[k])
            unlike += abs(own[k]) != abs(weights[0])
        largest = max(largest, reach)
    return largest, not fractions, not unlike


@kernel
def energies_side_by_side(couplings: Couplings, states: Array) -> Floats:
    """−½ xᵀWx − bᵀx for each column of `states` (n, LANES), in either notation."""
    starts, neighbours, weights, biases = couplings
    total, energies = spread(0.0), np.empty(LANES)
    for unit, bias in enumerate(biases):
        field = spread(2 * bias)
        for link in range(starts[unit], starts[unit + 1]):
            field = field + spread(weights[link]) * load(states, np.int64(neighbours[link]) * LANES)
        total = total - field * load(states, unit * LANES) * 0.5
    store(energies, 0, total)
    return energies


@kernel
def descend(couplings: Couplings, spins: Array, free: Ints, most_sweeps: int) -> int:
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
