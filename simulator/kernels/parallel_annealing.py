"""Many independent annealing runs on ±1 states.

Flipping x costs ΔE = 2 x z, so a unit flips when x z < (T/2) η, with η from `draw_flip_noise`. Both
kernels draw the same η for the same read, sweep and place, so the choice between them is one of
speed alone. LANES reads share a key for each sweep, and interleave their positions in its stream.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from simulator.arrays import Array, Floats, Ints, Singles
from simulator.kernels.gibbs_update import choose_unit
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.random import draw_flip_noise, random_bits
from simulator.kernels.simd import (
    LANES,
    aligned_singles,
    as_bits,
    first_true,
    load,
    magnitude,
    spread,
    store,
    where,
)
from simulator.kernels.sparse import Couplings, field_of

# Metropolis flips a tie 15 times in 16. Any probability keeps detailed balance; a high one lets
# domain walls travel, and one below 1 stops a sweep in turn from cycling for ever.
_TIE_NOISE = -math.log(15 / 16)
_SLACK = 5e-6  # covers the rounding of a field in single precision, as a share of its terms
_TIE_IN_DOUBTS = 1e-9  # that rounding in double precision, as a share of this one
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
    rounding: Array  # for each unit, in the type of the weights: a field within this is a tie


class Dense(NamedTuple):
    """The weights among m free units, padded with zeros to a multiple of LANES.

    With c = the sum of the `rounded` rows of the units that are on, the fields are
    grains × c + bases, give or take `doubts`.
    """

    weights: Floats  # (m, m)
    biases: Floats  # (m,), with the pull of the clamped units
    rounded: Array  # in 16 bits, as tiles of columns: (m / LANES, m, LANES)
    inner: Singles  # (m, LANES): twice the weights from each unit to its own tile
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
    """Anneal LANES reads of a sparse network at once; `spins` is (n, LANES), a read a column."""
    starts, offsets, weights, biases, common, mirror, rounding = links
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
            noise = load(noises, place % _PLACES_PER_DRAW * LANES)
            half_cost = field * spin
            slack = spread(rounding[unit])
            accepted = spread(half_temperature) * noise > half_cost
            if_not_uphill = where(half_cost < slack * -1, accepted, noise > tie)
            flips = where(half_cost > slack, accepted, if_not_uphill)
            spin = where(flips, spin * -1, spin)
            store(spins, own, spin)
            if mirror:
                store(spins, own + mirror, spin * -1)


@kernel
def round_weights(weights: Floats, biases: Floats, free: int) -> Dense:
    """Round weights to 16 bits, each unit's in steps that suit its own largest weight."""
    size = len(biases)
    rounded = np.empty((size // LANES, size, LANES), np.int16)
    row = np.empty(size, np.int16)
    inner = np.empty((size, LANES), np.float32)
    steps = np.full(size, 1e-30)
    totals = np.zeros(size)
    errors = np.zeros(size)
    for i in range(size):
        for j in range(size):
            step = abs(weights[i, j]) * (1 / 32767)
            steps[j] = step if step > steps[j] else steps[j]
    for i in range(size):
        for j in range(size):
            row[j] = count = np.rint(weights[i, j] / steps[j])
            totals[j] += count
            errors[j] += abs(weights[i, j] - count * steps[j]) + _SLACK * abs(weights[i, j])
        for first in range(0, size, LANES):
            store(rounded, first * size + i * LANES, load(row, first))
        for lane in range(LANES):
            inner[i, lane] = 2 * weights[i, i // LANES * LANES + lane]
    grains = np.empty(size, np.float32)
    bases = np.empty(size, np.float32)
    doubts = np.empty(size, np.float32)
    for j in range(size):
        grains[j] = 2 * steps[j]
        bases[j] = biases[j] - steps[j] * totals[j]
        doubts[j] = errors[j] + _SLACK * abs(biases[j]) + 1e-30 if j < free else -np.inf
    return Dense(weights, biases, rounded, inner, grains, bases, doubts)


@kernel
def _exact_field(weights: Floats, spins: Singles, bias: float) -> float:
    for other in range(len(spins)):
        bias += weights[other] * spins[other]
    return bias


@inlined
def _caught_up(
    count: Any, rounded: Array, tile: int, flips: Array, seen: Ints, ons: int, offs: int
) -> Any:
    """A tile's counts, with the rows of the `flips` that it has not `seen` yet."""
    ring = flips.shape[1] - 1
    place = np.uint64(tile)
    start = tile * rounded.shape[1] * LANES
    for serial in range(seen[place, 0], ons):
        count = count + load(rounded, start + flips[0, np.uint64(serial & ring)])
    for serial in range(seen[place, 1], offs):
        count = count - load(rounded, start + flips[1, np.uint64(serial & ring)])
    return count


@kernel
def sweep_one_by_one(
    dense: Dense, spins: Singles, counts: Array, first_read: int, sweeps: Sweeps
) -> None:
    """Anneal reads of a dense network in turn; `spins` and their `counts` are (reads, m).

    The time goes into fetching weights for each flip, hence the rounded ones. They settle nearly
    every update; one that they leave in doubt is summed exactly. Units go in tiles of LANES, and a
    tile's counts catch up with all flips only when its turn comes, so they stay in registers.
    """
    weights, biases, rounded, inner, grains, bases, doubts = dense
    size = len(biases)
    tie = 0.0 if sweeps.gibbs else _TIE_NOISE
    noises = aligned_singles(size)
    seen = np.empty((len(rounded), 2), np.int64)
    # Two rings, long enough for a sweep: the units that came on, and those that went off.
    flips = np.empty((2, 1 << math.ceil(math.log2(size))), np.int32)
    for row in range(len(spins)):
        state = spins[row]
        read = first_read + row
        ons = 0
        offs = 0
        seen[:] = 0
        for sweep, half_temperature in enumerate(sweeps.half_temperatures):
            key = _noise_key(sweeps, read, sweep)
            draw_flip_noise(noises, key, read % LANES, LANES, sweeps.gibbs)
            for tile in range(len(rounded)):
                first = tile * LANES
                lane = -1
                count = load(counts, row * size + first)
                count = _caught_up(count, rounded, tile, flips, seen, ons, offs)
                store(counts, row * size + first, count)
                seen[tile, 0] = ons
                seen[tile, 1] = offs
                old = load(state, first)
                doubt = load(doubts, first)
                half_costs = (load(grains, first) * count + load(bases, first)) * old
                allowance = load(noises, first) * half_temperature
                while True:
                    lane = first_true(half_costs <= allowance + doubt, lane + 1)
                    if lane == LANES:
                        break
                    unit = np.uint64(first + lane)
                    offset = (first + lane) * LANES
                    spin = state[unit]
                    close = as_bits(half_costs >= allowance - doubt)
                    if (close | as_bits(magnitude(half_costs) <= doubt)) >> lane & 1:
                        half_cost = spin * _exact_field(weights[unit], state, biases[unit])
                        noise = noises[unit]
                        is_tie = abs(half_cost) <= _TIE_IN_DOUBTS * doubts[unit]
                        if not (noise > tie if is_tie else half_cost < half_temperature * noise):
                            continue
                    state[unit] = -spin
                    off = int(spin > 0)  # no branch: it would be a coin toss
                    entry = (offs if off else ons) & flips.shape[1] - 1
                    flips[np.uint64(off), np.uint64(entry)] = offset
                    ons = ons + 1 - off
                    offs = offs + off
                    half_costs = half_costs - old * spin * load(inner, offset)
        for tile in range(len(rounded)):
            own = row * size + tile * LANES
            store(counts, own, _caught_up(load(counts, own), rounded, tile, flips, seen, ons, offs))


@kernel
def count_up(rounded: Array, spins: Singles, counts: Array) -> None:
    """Set each read's `counts` to the sum of the rows of its units that are on."""
    reads, size = spins.shape
    for first in range(0, size, LANES):
        for read in range(reads):
            count = spread(np.int32(0))
            for unit in range(size):
                row = load(rounded, first * size + unit * LANES)
                count = count + row * (spins[read, unit] > 0)
            store(counts, read * size + first, count)


@kernel
def survey(couplings: Couplings) -> tuple[float, bool, bool]:
    """The largest possible field; whether every term is in whole quarters; and whether the weights
    differ in sign alone."""
    starts, _, weights, biases = couplings
    largest = 0.0
    fractions = 0
    unlike = 0
    for unit, bias in enumerate(biases):
        reach = abs(bias)
        own = weights[starts[unit] : starts[unit + 1]]
        fractions += 4 * bias != np.rint(4 * bias)
        for k in range(len(own)):
            reach += abs(own[k])
            fractions += 4 * own[k] != np.rint(4 * own[k])
            unlike += abs(own[k]) != abs(weights[0])
        largest = max(largest, reach)
    return largest, not fractions, not unlike


@kernel
def energies_side_by_side(couplings: Couplings, states: Array) -> Floats:
    """−Σ_{i<j} w_ij x_i x_j − bᵀx for each column of `states` (n, LANES), in either notation."""
    starts, neighbours, weights, biases = couplings
    total = spread(0.0)
    energies = np.empty(LANES)
    for unit, bias in enumerate(biases):
        field = spread(bias)
        for link in range(starts[unit], starts[unit + 1]):
            other = np.int64(neighbours[link])
            if other < unit:
                field = field + spread(weights[link]) * load(states, other * LANES)
        total = total - field * load(states, unit * LANES)
    store(energies, 0, total)
    return energies


@kernel
def descend(
    couplings: Couplings, rounding: Floats, spins: Array, free: Ints, most_sweeps: int
) -> int:
    """Greedy descent of each row of `spins`: flip, in order, every unit that lowers the energy.
    A field within `rounding` (n,) is a tie, and lowers nothing.

    Returns the number of flips. A row is at a local minimum once a sweep changes nothing.
    """
    flips = 0
    for state in spins:
        for _ in range(most_sweeps):
            flips_before = flips
            for unit in free:
                if state[unit] * field_of(couplings, state, unit) < -rounding[unit]:
                    state[unit] = -state[unit]
                    flips += 1
            if flips == flips_before:
                break
    return flips
