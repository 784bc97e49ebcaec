"""Annealed importance sampling on a network with any connections."""

import math

import numpy as np

from simulator.arrays import Floats
from simulator.kernels.jit import kernel
from simulator.kernels.random import random_bits, uniform


@kernel
def log_weight(weights: Floats, biases: Floats, steps: int, key: np.uint64, chain: int) -> float:
    """One chain of 0/1 units, cooled from fair coins to T = 1. The mean of e^result is Z."""
    size = len(biases)
    own = random_bits(key, chain)
    state = np.zeros(size)
    inputs = biases.copy()
    harmony = 0.0
    total = size * math.log(2)
    for step in range(steps):
        for unit in range(size):
            probability = 1 / (1 + math.exp(-inputs[unit] * step / steps))
            change = (uniform(own, step * size + unit) < probability) - state[unit]
            if change:
                state[unit] += change
                harmony += change * inputs[unit]
                for other in range(size):
                    inputs[other] += change * weights[unit, other]
        total += harmony / steps
    return total
