"""One stochastic update of one unit, shared by sampling and learning.

A unit is 1 when on and `low` (−1 or 0) when off. Its field is z = Σ w x + b.
"""

import math

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.kernels.fast_math import fast_log
from simulator.kernels.jit import inlined
from simulator.kernels.random import uniform

# Slots of the record that kernels keep of their latest update.
UNIT, BEFORE, FIELD, PROBABILITY, DRAW, TEMPERATURE = range(6)
RECORD_SIZE = 6
AHEAD = 256  # updates whose bars are drawn in one vector loop
CLOSE_CALL = 1e-4  # of T; fifty times the error of a bar


@inlined
def choose_unit(free: Ints, place: int, shuffled: bool, key: np.uint64, tick: int) -> int:
    """The unit for this place in a sweep; in random order, any free unit with equal probability."""
    if shuffled:
        place = int(uniform(key, 2 * tick + 1) * len(free))
    unit: int = free[np.uint64(place)]
    return unit


@inlined
def draw_bars(bars: Floats, key: np.uint64, tick: int, metropolis: bool, gap: float) -> None:
    """`update_unit`'s rule solved for z/T: a unit that is off turns on above its bar."""
    for k in range(len(bars)):
        draw = uniform(key, 2 * (tick + k))
        odds = np.float32(draw) / np.float32(1.0 if metropolis else 1.0 - draw)
        bars[k] = fast_log(odds) * (1 / gap)


@inlined
def update_unit(
    state: Floats,
    unit: int,
    field: float,
    low: float,
    temperature: float,
    metropolis: bool,
    draw: float,
    record: Floats,
    small_cost: float = 0.0,
) -> float:
    """Update `state[unit]`, note each quantity in `record`, and return ΔE = −z Δx.

    Gibbs: on if draw < σ((1 − low) z / T). Metropolis: flip if draw < min(1, exp(−ΔE/T)).
    A tie (z = 0) is a fair coin under both rules and at every T. While |ΔE| is below `small_cost`,
    Metropolis flips with probability σ(−ΔE/T). Both keep detailed balance, and stop a sweep in turn
    from accepting every flip, and so cycling for ever.
    """
    before = float(state[unit])
    flipped = 1.0 + low - before
    if field == 0.0:
        probability = 0.5
    elif metropolis and abs(field) * (1.0 - low) < small_cost:
        probability = 1.0 / (1.0 + math.exp(field * (before - flipped) / temperature))
    elif metropolis:
        probability = math.exp(min(0.0, field * (flipped - before) / temperature))
    else:
        probability = 1.0 / (1.0 + math.exp((low - 1.0) * field / temperature))
    taken, refused = (flipped, before) if metropolis else (1.0, low)
    after = taken if draw < probability else refused
    state[unit] = after
    record[UNIT] = unit
    record[BEFORE] = before
    record[FIELD] = field
    record[PROBABILITY] = probability
    record[DRAW] = draw
    record[TEMPERATURE] = temperature
    return field * (before - after)
