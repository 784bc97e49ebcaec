"""The square-lattice Ising model: E = −Σ x_i x_j − h Σ x_i over neighbours, wrapping around.

Onsager's results are for an infinite lattice with no field, and are given for one spin.
"""

import numpy as np

from simulator.arrays import Array, Floats
from simulator.special import ellipk, expit

CRITICAL_TEMPERATURE = float(2 / np.log(1 + np.sqrt(2)))
NEIGHBOUR_SUMS = np.arange(-4, 5, 2)


def up_probabilities(temperature: float, field: float) -> Floats:
    """The Gibbs rule σ(2z/T) for each of the neighbours' sums, with z = sum + h."""
    return np.asarray(expit(2 * (NEIGHBOUR_SUMS + field) / temperature))


def onsager_energy(temperature: Array) -> Floats:
    coupling = 2 / temperature
    modulus = np.minimum(2 * np.tanh(coupling) / np.cosh(coupling), 1 - 1e-15)
    bracket = 1 + 2 / np.pi * (2 * np.tanh(coupling) ** 2 - 1) * ellipk(modulus**2)
    return np.asarray(-bracket / np.tanh(coupling))


def onsager_magnetisation(temperature: Array) -> Floats:
    return np.asarray(np.maximum(0, 1 - np.sinh(2 / temperature) ** -4) ** 0.125)
