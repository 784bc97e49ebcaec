"""One phase of two-phase learning, resumable after any single update."""

from typing import Any, NamedTuple

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.kernels.gibbs_update import AHEAD, CLOSE_CALL, choose_unit, draw_bars, update_unit
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.random import random_bits, uniform


class Runs(NamedTuple):
    """How each run of a phase goes."""

    free: Ints
    temperatures: Floats
    settling: int
    shuffled: bool


class Tallies(NamedTuple):
    """What a phase has measured so far, over its R runs of S sweeps on n units."""

    products: Floats  # (n, n): Σ share x_j x_i, in the lower triangle only
    activity: Floats  # (R, n): Σ x_j within each run
    energies: Floats  # (R, S + 1): at the start of each run, then after each sweep
    running_energy: Floats  # (1,)


@kernel
def new_tallies(runs: int, size: int, sweeps: int) -> Tallies:
    energies = np.full((runs, sweeps + 1), np.nan)
    return Tallies(np.zeros((size, size)), np.zeros((runs, size)), energies, np.zeros(1))


@inlined
def _field(weights: Floats, biases: Floats, state: Floats, unit: int) -> float:
    field = 0.0
    for other in range(len(state)):
        field += weights[unit, other] * state[other]
    return field + float(biases[unit])


@inlined
def _measure(state: Floats, share: float, products: Floats, activity: Floats) -> None:
    for unit in range(len(state)):
        activity[unit] += state[unit]
        scaled = share * state[unit]
        if scaled != 0.0:
            for other in range(unit):
                products[unit, other] += scaled * state[other]


@kernel
def advance_phase(
    weights: Floats,
    biases: Floats,
    low: float,
    states: Floats,
    shares: Floats,
    runs: Runs,
    key: np.uint64,
    serial: int,
    first_tick: int,
    ticks: int,
    tallies: Tallies,
    record: Floats,
) -> None:
    """Advance by `ticks`. Each row of `states` (R, n) makes one run, in turn and in place.

    A run is one tick that presents its starting state, then a Gibbs sweep over `free` at each of
    `temperatures`. Sweeps after the first `settling` are measured, weighted by the run's share.
    With no sweeps at all (nothing is free), the presented state is the one measurement.
    The last update, and any close call, is worked out in full.
    """
    key = random_bits(key, serial)
    products, activity, energies, running_energy = tallies
    free, temperatures, settling, shuffled = runs
    values = np.array([low, 1.0])
    bars = np.empty(AHEAD)
    barred = first_tick - AHEAD
    run_length = 1 + len(temperatures) * len(free)
    tick, end = first_tick, first_tick + ticks
    while tick < end:
        run, within = divmod(tick, run_length)
        state = states[run]
        if within == 0:
            energy = 0.0
            for j in range(len(state)):
                energy -= 0.5 * state[j] * (_field(weights, biases, state, j) + biases[j])
            running_energy[0] = energies[run, 0] = energy
            if run_length == 1:
                _measure(state, shares[run], products, activity[run])
            tick += 1
            continue
        sweep, place = divmod(within - 1, len(free))
        energy = running_energy[0]
        for _ in range(min(end - tick, run_length - within)):
            if tick >= barred + AHEAD:
                barred = tick
                draw_bars(bars[: end - tick], key, tick, False, 1.0 - low)
            unit: Any = np.uint64(choose_unit(free, place, shuffled, key, tick))
            field = _field(weights, biases, state, unit)
            before = state[unit]
            temperature = temperatures[np.uint64(sweep)]
            margin = field - bars[np.uint64(tick - barred)] * temperature
            if abs(margin) > CLOSE_CALL * temperature and field != 0 and tick < end - 1:
                state[unit] = values[np.uint64(margin > 0)]
            else:
                draw = uniform(key, 2 * tick)
                update_unit(state, unit, field, low, temperature, False, draw, record)
            energy += field * (before - state[unit])
            tick += 1
            place += 1
            if place == len(free):
                if sweep >= settling:
                    _measure(state, shares[run], products, activity[run])
                place = 0
                sweep += 1
                energies[run, sweep] = energy
        running_energy[0] = energy
