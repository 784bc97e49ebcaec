"""One update opened up, with every number that a student needs to check it."""

import math
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.boltzmann.gibbs_sampler import Rule
from simulator.boltzmann.network import OFF_VALUE, Network, stored_weights
from simulator.kernels import gibbs_update


@dataclass(frozen=True, eq=False)
class UpdateDetails:
    """One neuron's update, with every number that went into it.

    `field` = `weights` · `inputs` + `bias`, over the unit's `neighbours`. `probability` is that of
    turning on (Gibbs) or of flipping (Metropolis), which happened if `draw` fell below it.
    """

    unit: int
    rule: Rule
    off: float
    neighbours: Ints
    weights: Floats
    inputs: Floats
    bias: float
    field: float
    temperature: float
    probability: float
    draw: float
    before: float
    after: float

    @property
    def flip_cost(self) -> float:
        """ΔE if the unit flips."""
        return self.field * (2 * self.before - 1 - self.off) + 0.0

    @property
    def energy_change(self) -> float:
        return self.field * (self.before - self.after) + 0.0

    @property
    def is_softened(self) -> bool:
        """Whether Metropolis took σ(−ΔE/T), as it does where ΔE is small beside T."""
        if self.rule == "gibbs" or self.field == 0 or self.temperature == 0:
            return False
        usual = math.exp(min(0.0, -self.flip_cost / self.temperature))
        return not math.isclose(self.probability, usual, rel_tol=1e-9, abs_tol=1e-300)

    @property
    def is_decided(self) -> bool:
        """Whether the sign of the input settled it, so that the draw played no part."""
        return self.temperature == 0 and self.field != 0

    def response(self, arguments: Floats) -> Floats:
        """The curve that `probability` lies on: against z for Gibbs, against ΔE for Metropolis."""
        with np.errstate(all="ignore"):
            scaled = np.nan_to_num(arguments / self.temperature)
            if self.is_softened:
                return np.asarray(1 / (1 + np.exp(scaled)))
            if self.rule == "metropolis":
                return np.asarray(np.exp(np.minimum(0, -scaled)))
            return np.asarray(1 / (1 + np.exp((self.off - 1) * scaled)))


def _links_of(network: Network, unit: int) -> tuple[Ints, Floats]:
    """Its neighbours and their weights. A learner's dense net is new in each frame, and making
    it sparse would take longer than the rest of the snapshot."""
    matrix = stored_weights(network)
    if isinstance(matrix, np.ndarray):
        neighbours = np.flatnonzero(matrix[unit])
        return neighbours, matrix[unit, neighbours]
    links = slice(matrix.indptr[unit], matrix.indptr[unit + 1])
    return matrix.indices[links].astype(np.int64), matrix.data[links]


def details_of(network: Network, state: Floats, record: Floats, rule: Rule) -> UpdateDetails:
    """`state` is as the update that `record` describes left it."""
    unit = int(record[gibbs_update.UNIT])
    neighbours, weights = _links_of(network, unit)
    return UpdateDetails(
        unit=unit,
        rule=rule,
        off=OFF_VALUE[network.states],
        neighbours=neighbours,
        weights=weights,
        inputs=state[neighbours],
        bias=float(network.biases[unit]),
        field=float(record[gibbs_update.FIELD]),
        temperature=float(record[gibbs_update.TEMPERATURE]),
        probability=float(record[gibbs_update.PROBABILITY]),
        draw=float(record[gibbs_update.DRAW]),
        before=float(record[gibbs_update.BEFORE]),
        after=float(state[unit]),
    )
