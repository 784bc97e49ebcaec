"""One Markov chain, resumable after any single update."""

from typing import Any

import numpy as np

from simulator.arrays import Array, Floats, Ints
from simulator.kernels.gibbs_update import (
    AHEAD,
    CLOSE_CALL,
    RECORD_SIZE,
    choose_unit,
    draw_bars,
    update_unit,
)
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.random import uniform
from simulator.kernels.sparse import Couplings, FieldScales, field_of

_GROUPS = 4
_GROUP_BITS = 5
_HOT = 0.25  # a unit whose typical |ΔE| is below this share of T
_NEAR_TIE = 0.01  # any other unit's |ΔE|, as a share of T
RESTING_SLACK = 1e-12  # a field that opposes its unit by less is rounding error


def field_table(couplings: Couplings, low: float) -> Floats:
    """What each setting of each group of units adds to each unit's field, (n, groups, settings).

    Four look-ups then stand for a sum that would wait on twenty products. A larger network gets
    a table without rows.
    """
    starts, neighbours, weights, biases = couplings
    if len(biases) > _GROUPS * _GROUP_BITS:
        return np.empty((0, _GROUPS, 1 << _GROUP_BITS))
    rows = np.zeros((len(biases), _GROUPS * _GROUP_BITS))
    rows[np.repeat(np.arange(len(biases)), np.diff(starts)), neighbours] = weights
    settings = np.where(np.arange(1 << _GROUP_BITS) >> np.arange(_GROUP_BITS)[:, None] & 1, 1, low)
    table: Floats = rows.reshape(-1, _GROUPS, _GROUP_BITS) @ settings
    table[:, -1] += biases[:, None]
    return table


@inlined
def _tabled_field(table: Floats, bits: np.uint64, unit: Any) -> float:
    field = -0.0
    mask = np.uint64((1 << _GROUP_BITS) - 1)
    for group in range(_GROUPS):
        field += table[unit, group, bits >> np.uint64(_GROUP_BITS * group) & mask]
    return field


@inlined
def _small_cost(typical_cost: float, temperature: float) -> float:
    """The |ΔE| below which Metropolis would flip a unit nearly every time. It depends on no
    state, so detailed balance holds."""
    return np.inf if typical_cost < _HOT * temperature else _NEAR_TIE * temperature


@kernel
def advance_chain(
    couplings: Couplings,
    scales: FieldScales,
    table: Floats,
    low: float,
    state: Floats,
    free: Ints,
    temperatures: Floats,
    metropolis: bool,
    shuffled: bool,
    key: np.uint64,
    first_tick: int,
    ticks: int,
    place: int,
    energy: float,
    energies: Floats,
    samples: Array,
    record: Floats,
) -> None:
    """Make `ticks` updates, starting `place` updates into a sweep.

    `temperatures` has one entry a sweep from the current one on; the last is held. `energies`
    receives the energy after each update, or has room for the last alone, and `samples`
    (sweeps, n), unless it has no rows, the state after each sweep. The last update, and any close
    call, is worked out in full.
    """
    sweep = 0
    temperature = temperatures[0]
    bits = np.uint64(0)
    tabled = len(table) > 0
    last = ticks - 1
    slots = np.uint64(0) if len(energies) < ticks else ~np.uint64(0)
    gap = 1.0 - low
    values = np.array([low, 1.0])
    bars = np.empty(AHEAD)
    for other in range(len(table)):
        bits |= np.uint64(state[other] > 0) << np.uint64(other)
    for done in range(ticks):
        tick = first_tick + done
        ahead = np.uint64(done) % np.uint64(AHEAD)
        if ahead == 0:
            draw_bars(bars[: last + 1 - done], key, tick, metropolis, gap)
        unit: Any = np.uint64(choose_unit(free, place, shuffled, key, tick))
        field = _tabled_field(table, bits, unit) if tabled else field_of(couplings, state, unit)
        before = state[unit]
        bar = bars[ahead] * temperature
        bar = -bar if metropolis and before > 0 else bar
        small_cost = _small_cost(gap * scales.typical[unit], temperature) if metropolis else 0.0
        plain = abs(field) > scales.rounding[unit] and gap * abs(field) >= small_cost
        if abs(field - bar) > CLOSE_CALL * temperature and plain and done < last:
            on = np.uint64(field > bar)
            state[unit] = values[on]
        else:
            field = field if abs(field) > scales.rounding[unit] else 0.0
            draw = uniform(key, 2 * tick)
            update_unit(state, unit, field, low, temperature, metropolis, draw, record, small_cost)
            on = np.uint64(state[unit] > 0)
        bit = unit & np.uint64(63)
        bits = bits & ~(np.uint64(1) << bit) | on << bit
        energies[np.uint64(done) & slots] = energy = energy + field * (before - state[unit])
        place += 1
        if place == len(free):
            if sweep < len(samples):
                for other in range(len(state)):
                    samples[np.uint64(sweep), other] = 1 if state[other] > 0 else np.int8(low)
            place = 0
            sweep += 1
            temperature = temperatures[min(sweep, len(temperatures) - 1)]


@kernel
def settle(
    weights: Floats, fields: Floats, low: float, state: Floats, key: np.uint64, most_sweeps: int
) -> None:
    """Sweep a dense net at T = 0 until no unit is opposed by its field. `fields` keep up.

    It decides as `advance_chain` does, but few units flip, so most updates need no sum.
    """
    record = np.empty(RECORD_SIZE)
    for sweep in range(most_sweeps):
        opposed = False
        for unit in range(len(state)):
            opposed |= (fields[unit] if state[unit] > 0 else -fields[unit]) < -RESTING_SLACK
        if not opposed:
            return
        for unit in range(len(state)):
            before = state[unit]
            draw = uniform(key, 2 * (sweep * len(state) + unit))
            field = fields[unit] if abs(fields[unit]) > RESTING_SLACK else 0.0
            update_unit(state, unit, field, low, 0.0, False, draw, record)
            change = state[unit] - before
            if change != 0:
                for other in range(len(state)):
                    fields[other] += change * weights[unit, other]
