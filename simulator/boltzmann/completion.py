"""Running a trained machine: completing cues, or dreaming when nothing is given."""

import numpy as np

from simulator.arrays import Bools
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import Network, as_values
from simulator.boltzmann.phase_correlations import Phase, PhasePlan
from simulator.kernels.random import uniforms


def completion_plan(
    size: int, parameters: LearningParameters, known: Bools, runs: int = 1
) -> PhasePlan:
    """Annealed runs, as in learning, with the `known` (K,) visible units clamped."""
    temperatures = parameters.run_temperatures()
    free = np.setdiff1d(np.arange(size), np.flatnonzero(known))
    settling = len(temperatures) - parameters.measure
    return PhasePlan(runs, free, temperatures, settling, parameters.order == "random")


def begin_completion(
    network: Network, plan: PhasePlan, cues: Bools, key: np.uint64, serial: int
) -> Phase:
    """One run for each row of `cues` (runs, K); their entries for free units are ignored."""
    coins = uniforms(key, 2 * serial + 1, plan.runs * network.size).reshape(plan.runs, -1) < 0.5
    on = np.zeros_like(coins)
    on[:, : cues.shape[1]] = cues
    on[:, plan.free] = coins[:, plan.free]
    shares = np.full(plan.runs, 1 / plan.runs)
    return Phase(plan, network, as_values(on, network.states), shares, key, 2 * serial)
