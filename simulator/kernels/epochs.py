"""The parts of an epoch of two-phase learning, and whole epochs in a row.

Matrices are (n, n), with the biases' entries on the diagonal. Each epoch owns five sub-streams of
the key: one for each phase's updates, and then the batch, the clamped starts and the free ones.
"""

from typing import Any, NamedTuple

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.kernels.gibbs_update import RECORD_SIZE
from simulator.kernels.jit import kernel
from simulator.kernels.phase import Runs, Tallies, advance_phase, new_tallies
from simulator.kernels.random import random_bits, uniform

STREAMS = 5


class BatchSpec(NamedTuple):
    """What the clamped phase presents."""

    on: Bools  # (P, visible)
    shares: Floats  # (P,)
    batch: int
    repeats: int
    noise_on: float
    noise_off: float


class StepRule(NamedTuple):
    """How ρ⁺ − ρ⁻ becomes a change of the weights; see `step_of`."""

    mask: Bools
    by_sign: bool
    decay: float
    momentum: float


@kernel
def clamped_starts(
    batch_spec: BatchSpec, size: int, low: float, key: np.uint64, epoch: int
) -> tuple[Ints, Floats, Floats]:
    """Each run's pattern, starting state and share. All patterns take part if they fit a batch."""
    on, shares, batch, repeats, noise_on, noise_off = batch_spec
    runs = min(len(on), batch) * repeats
    drawn = len(on) > batch
    patterns = np.empty(runs, np.int64)
    states = np.empty((runs, size))
    weights = np.empty(runs)
    choosing = random_bits(key, STREAMS * epoch + 2)
    starting = random_bits(key, STREAMS * epoch + 3)
    bounds = np.cumsum(shares)[:-1]
    for run in range(runs):
        pattern = run // repeats
        if drawn:
            pattern = int(np.searchsorted(bounds, uniform(choosing, pattern), side="right"))
        patterns[run] = pattern
        weights[run] = (1 / batch if drawn else shares[pattern]) / repeats
        for unit in range(size):
            probability = 0.5
            if unit < on.shape[1]:
                probability = 1 - noise_off if on[pattern, unit] else noise_on
            states[run, unit] = 1.0 if uniform(starting, run * size + unit) < probability else low
    return patterns, states, weights


@kernel
def free_starts(runs: int, size: int, low: float, key: np.uint64, epoch: int) -> Floats:
    """A random starting state for each run of the free phase, (runs, size)."""
    states = np.empty((runs, size))
    starting = random_bits(key, STREAMS * epoch + 4)
    for run in range(runs):
        for unit in range(size):
            states[run, unit] = 1.0 if uniform(starting, run * size + unit) < 0.5 else low
    return states


@kernel
def step_of(
    weights: Floats, plus: Floats, minus: Floats, previous: Floats, rate: float, rule: StepRule
) -> Floats:
    """Δw = η (g − λw) + μ Δw_last, where g is ρ⁺ − ρ⁻ or, under the 1985 rule, its sign."""
    step = np.zeros(weights.shape)
    for j in range(len(step)):
        for i in range(j + 1):
            gap = plus[j, i] - minus[j, i]
            if rule.by_sign:  # equal counts can differ in the last digit
                gap = 1.0 if gap > 5e-13 else -1.0 if gap < -5e-13 else 0.0
            if rule.mask[j, i]:
                fresh = rate * (gap - rule.decay * weights[j, i])
                step[j, i] = step[i, j] = fresh + rule.momentum * previous[j, i]
    return step


@kernel
def _whole_phase(
    weights: Floats,
    biases: Floats,
    low: float,
    states: Floats,
    shares: Floats,
    runs: Runs,
    key: np.uint64,
    serial: int,
) -> Floats:
    sweeps = len(runs.temperatures) if len(runs.free) else 0
    tallies = new_tallies(len(states), len(biases), sweeps)
    record = np.empty(RECORD_SIZE)
    start: Any = np.int64(0)  # a literal would compile the kernel once more
    ticks = len(states) * (1 + sweeps * len(runs.free))
    advance_phase(
        weights, biases, low, states, shares, runs, key, serial, start, ticks, tallies, record
    )
    return rho_of(tallies, shares, np.full(len(states), sweeps - runs.settling if sweeps else 1.0))


@kernel
def rho_of(tallies: Tallies, shares: Floats, measurements: Floats) -> Floats:
    """The mean of x_j x_i, with that of x_j on the diagonal, after so many in each run."""
    size = len(tallies.products)
    total = 0.0
    rho = np.zeros((size, size))
    for run in range(len(shares)):
        total += shares[run] * measurements[run]
    for j in range(size):
        for run in range(len(shares)):
            rho[j, j] += shares[run] * tallies.activity[run, j]
        rho[j, j] /= total
        for i in range(j):
            rho[j, i] = rho[i, j] = tallies.products[j, i] / total
    return rho


@kernel
def learn_epochs(
    weights: Floats,
    biases: Floats,
    step: Floats,
    chains: Floats,
    low: float,
    batch_spec: BatchSpec,
    clamped: Runs,
    free: Runs,
    rule: StepRule,
    rates: Floats,
    limit: float,
    key: np.uint64,
    first: int,
    stride: int,
    records: Floats,
) -> tuple[Floats, Floats, Floats, Floats, int]:
    """What `Learner` does tick by tick, to the bit, without going back to Python in between.

    `chains` has no rows unless they persist. Stops short of an epoch that takes a weight beyond
    `limit`. Returns the first four arguments, renewed, and the number of epochs made.
    While there is room, `records` (count, 3, n, n) receives the weights, ρ⁺ and ρ⁻ of each epoch
    that `stride` divides.
    """
    size = len(biases)
    recorded = 0
    for made in range(len(rates)):
        epoch = first + made
        _, states, shares = clamped_starts(batch_spec, size, low, key, epoch)
        plus = _whole_phase(weights, biases, low, states, shares, clamped, key, STREAMS * epoch)
        runs = len(states)
        states = chains.copy() if len(chains) else free_starts(runs, size, low, key, epoch)
        shares = np.full(runs, 1 / runs)
        minus = _whole_phase(weights, biases, low, states, shares, free, key, STREAMS * epoch + 1)
        change = step_of(weights, plus, minus, step, rates[made], rule)
        recording = recorded < len(records) and epoch % stride == 0
        new_weights = np.zeros((size, size))
        new_biases = np.empty(size)
        for j in range(size):
            for i in range(size):
                before = biases[j] if i == j else weights[j, i]
                if recording:
                    records[recorded, 0, j, i] = before
                    records[recorded, 1, j, i] = plus[j, i]
                    records[recorded, 2, j, i] = minus[j, i]
                value = before + change[j, i]
                if not abs(value) <= limit:
                    return weights, biases, step, chains, made
                if i == j:
                    new_biases[j] = value
                else:
                    new_weights[j, i] = value
        recorded += recording
        weights = new_weights
        biases = new_biases
        step = change
        chains = states if len(chains) else chains
    return weights, biases, step, chains, len(rates)
