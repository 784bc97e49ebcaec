"""A network as kernels see it."""

from typing import NamedTuple

from simulator.arrays import Array, Floats
from simulator.kernels.jit import inlined


class Couplings(NamedTuple):
    """Compressed rows: unit j's links are entries starts[j] to starts[j + 1].

    The indices are unsigned, which spares Numba its check for negative ones.
    """

    starts: Array
    neighbours: Array
    weights: Array
    biases: Array


class FieldScales(NamedTuple):
    """Two sizes of each unit's field, (n,)."""

    rounding: Floats  # a field within this is a tie by hand, as 0.1 + 0.2 − 0.3 is
    typical: Floats  # its root mean square over all states


@inlined
def field_of(couplings: Couplings, state: Floats, unit: int) -> float:
    """z = Σ w x + b, summed afresh so that no rounding error builds up."""
    starts, neighbours, weights, biases = couplings
    field = 0.0
    for link in range(starts[unit], starts[unit + 1]):
        field += weights[link] * state[neighbours[link]]
    return field + float(biases[unit])
