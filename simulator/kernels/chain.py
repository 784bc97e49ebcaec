"""One Markov chain, resumable after any single update."""

import numpy as np

from simulator.arrays import Array, Floats, Ints
from simulator.kernels.jit import kernel
from simulator.kernels.random import uniform
from simulator.kernels.sparse import Couplings, field_of
from simulator.kernels.update import choose_unit, update_unit


@kernel
def advance_chain(
    couplings: Couplings,
    low: float,
    state: Floats,
    free: Ints,
    temperatures: Floats,
    metropolis: bool,
    shuffled: bool,
    key: np.uint64,
    first_tick: int,
    place: int,
    energy: float,
    energies: Floats,
    samples: Array,
    record: Floats,
) -> None:
    """Make len(energies) updates, starting `place` updates into a sweep.

    `temperatures` has one entry a sweep from the current one on; the last is held. `energies`
    receives the energy after each update, and `samples` (sweeps, n), unless it has no rows,
    the state after each sweep.
    """
    sweep = 0
    temperature = temperatures[0]
    for done in range(len(energies)):
        tick = first_tick + done
        unit = choose_unit(free, place, shuffled, key, tick)
        field = field_of(couplings, state, unit)
        draw = uniform(key, 2 * tick)
        energy += update_unit(state, unit, field, low, temperature, metropolis, draw, record)
        energies[done] = energy
        place += 1
        if place == len(free):
            if sweep < len(samples):
                for other in range(len(state)):
                    samples[sweep, other] = state[other]
            place = 0
            sweep += 1
            temperature = temperatures[min(sweep, len(temperatures) - 1)]
