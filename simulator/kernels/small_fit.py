"""The exact fit of a net so small that NumPy would spend its time between the sums.

As in `exact.py`, a state's number has the first unit as its highest bit.
"""

import math

import numpy as np

from simulator.arrays import Floats
from simulator.kernels.jit import inlined, kernel


@inlined
def _energies(matrix: Floats, low: float) -> Floats:
    """E of each state, less that of the state with all units off, by turning one unit on."""
    size = len(matrix)
    energies = np.zeros(1 << size)
    for unit in range(size - 1, -1, -1):
        bit = 1 << (size - 1 - unit)
        for number in range(bit):
            field = matrix[unit, unit]
            for other in range(size):
                if other != unit:
                    is_on = number >> (size - 1 - other) & 1
                    field += matrix[unit, other] * (low + (1 - low) * is_on)
            energies[number + bit] = energies[number] - (1 - low) * field
    return energies


@inlined
def _rho(probabilities: Floats, size: int, low: float) -> Floats:
    """⟨x_j x_i⟩, with ⟨x_j⟩ on the diagonal. Each state's entry in `probabilities` becomes
    the probability that at least its units are on."""
    for place in range(size):
        bit = 1 << place
        for number in range(len(probabilities)):
            if number & bit:
                probabilities[number - bit] += probabilities[number]
    span = 1 - low  # x = low + span · on
    rho = np.empty((size, size))
    for j in range(size):
        first = 1 << (size - 1 - j)
        rho[j, j] = low + span * probabilities[first]
        for i in range(j):
            second = 1 << (size - 1 - i)
            singly = probabilities[first] + probabilities[second]
            both = probabilities[first | second]
            rho[j, i] = rho[i, j] = low * low + low * span * singly + span * span * both
    return rho


@kernel
def small_fit(
    matrix: Floats, data: Floats, low: float, temperature: float
) -> tuple[float, Floats, Floats]:
    """Σ_v P(v) ln Q(v), ρ⁺ and ρ⁻, as `ExactFit` has them.

    `matrix` (n, n) has the weights, with the biases on its diagonal. `data` (2^visible,) is P for
    every visible state v. The visible units come first, so each v has a block of states in a row.
    """
    energies = _energies(matrix, low)
    block = len(energies) // len(data)
    lowest = energies.min()
    clamped = np.empty(len(energies))
    free = np.empty(len(energies))
    log_likelihood = 0.0
    for visible in range(len(data)):
        first = visible * block
        # From the block's own lowest energy, since a pattern may lie far above the net's.
        least = energies[first : first + block].min()
        total = 0.0
        for number in range(first, first + block):
            clamped[number] = math.exp((least - energies[number]) / temperature)
            total += clamped[number]
        log_scale = (lowest - least) / temperature
        scale = math.exp(log_scale)
        for number in range(first, first + block):
            free[number] = scale * clamped[number]
            clamped[number] *= data[visible] / total
        if data[visible]:
            log_likelihood += data[visible] * (log_scale + math.log(total))
    partition = 0.0
    for weight in free:
        partition += weight
    for number in range(len(free)):
        free[number] /= partition
    size = len(matrix)
    return log_likelihood - math.log(partition), _rho(clamped, size, low), _rho(free, size, low)
