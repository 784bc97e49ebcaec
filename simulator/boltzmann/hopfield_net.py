"""A Hopfield net with what a Boltzmann machine lacks: self-weights, and a rule for sign(0).

Neuron j's input is z_j = Σ_i w_ji x_i + b_j, and the energy E = −½ xᵀWx − bᵀx. Both include w_jj.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from simulator.arrays import Array, Bools, Floats, frozen
from simulator.boltzmann.gibbs_sampler import Chain
from simulator.boltzmann.network import OFF_VALUE, Network, Notation, as_values, changed
from simulator.boltzmann.update_details import UpdateDetails, details_of
from simulator.kernels import gibbs_update
from simulator.special import expit

Ties = Literal["coin", "plus", "minus", "keep"]  # what a neuron does at T = 0 when z = 0

_TIE = 1e-9  # a smaller input is the rounding error of a sum that is 0 by hand
_COLD = 1e-9
_ON_AT_A_TIE = {"coin": 0.5, "plus": 1.0, "minus": 0.0}


def threshold_probabilities(inputs: Array, on: Bools, ties: Ties) -> Floats:
    """P(on) at T = 0 for neurons that are now `on`: 1 or 0 by the sign of the input."""
    tied = on if ties == "keep" else _ON_AT_A_TIE[ties]
    return np.asarray(np.where(inputs == 0, tied, inputs > 0), np.float64)


def _snapped(inputs: Floats) -> Floats:
    return np.where(np.abs(inputs) < _TIE, 0.0, inputs)


@dataclass(frozen=True, eq=False)
class HopfieldNet:
    """`network` has the biases and the weights between neurons; `self_weights` (N,) are w_jj."""

    network: Network
    self_weights: Floats
    ties: Ties = "coin"

    @cached_property
    def weights(self) -> Floats:
        """W (N, N), with its diagonal."""
        return frozen(self.network.weights + np.diag(self.self_weights))

    @property
    def off(self) -> float:
        return OFF_VALUE[self.network.states]

    def converted(self, states: Notation) -> "HopfieldNet":
        """This ±1 net in either notation; every input keeps its sign."""
        if states == self.network.states:
            return self
        network = self.network.converted(states)
        network = changed(network, biases=network.biases - 2 * self.self_weights)
        return replace(self, network=network, self_weights=4 * self.self_weights)

    def machine(self) -> Network:
        """The Network with this energy. As s² = s, a self-weight is a bias of w_jj / 2 for 0/1
        states; as x² = 1, it is a constant for ±1, which is left out."""
        if self.network.states == "pm1" or not self.self_weights.any():
            return self.network
        return changed(self.network, biases=self.network.biases + self.self_weights / 2)

    def self_energy(self, state: Floats) -> Any:
        """The self-weights' part of E, for one state (N,) or each row of (m, N)."""
        return -0.5 * (state**2 @ self.self_weights)

    def energy(self, state: Floats) -> Any:
        return self.network.energy(state) + self.self_energy(state)

    def inputs(self, state: Floats) -> Floats:
        """z for one state (N,) or each row of (m, N)."""
        return _snapped(state @ self.weights + self.network.biases)

    def probabilities(self, inputs: Floats, on: Bools, temperature: float) -> Floats:
        """P(on) after an update of neurons with these inputs, which are now `on`."""
        if temperature > _COLD:
            return np.asarray(expit((1 - self.off) * inputs / temperature))
        return threshold_probabilities(inputs, on, self.ties)

    def restless(self, state: Floats) -> Bools:
        """The neurons that an update at T = 0 is certain to flip."""
        on = state > 0
        return np.asarray(threshold_probabilities(self.inputs(state), on, self.ties) == ~on)

    def updated_together(self, state: Floats, temperature: float, draws: Floats) -> Floats:
        """Every neuron is updated at once, from the old state; the energy may rise."""
        probabilities = self.probabilities(self.inputs(state), state > 0, temperature)
        return as_values(draws < probabilities, self.network.states)

    def updated_in_turn(self, chain: Chain, temperature: float, draws: Floats) -> Chain:
        """The chain after an update for each row of `draws` (count, 2). A row's first number
        decides the update, and in random order its second picks the neuron."""
        size = self.network.size
        state = chain.state.copy()
        units = (chain.place + np.arange(len(draws))) % size
        if chain.order == "random":
            units = (draws[:, 1] * size).astype(np.int64)
        record = np.empty(gibbs_update.RECORD_SIZE)
        for unit, draw in zip(units.tolist(), draws[:, 0].tolist(), strict=True):
            field = _snapped(self.weights[unit] @ state + self.network.biases[unit])
            probability = self.probabilities(field, state[unit] > 0, temperature)
            record[gibbs_update.UNIT] = unit
            record[gibbs_update.BEFORE] = state[unit]
            record[gibbs_update.FIELD] = field
            record[gibbs_update.PROBABILITY] = probability
            record[gibbs_update.DRAW] = draw
            state[unit] = 1.0 if draw < probability else self.off
        record[gibbs_update.TEMPERATURE] = temperature
        sweeps, place = divmod(chain.place + len(draws), size)
        ticks = chain.tick + len(draws)
        chain = replace(chain, state=state, tick=ticks, sweep=chain.sweep + sweeps, place=place)
        chain.record = record
        return chain

    def details(self, state: Floats, record: Floats) -> UpdateDetails:
        """The update in `record`, which left `state`. A neuron with a self-weight is the first of
        its own neighbours, with the value that it had before."""
        details = details_of(self.network, state, record, "gibbs")
        if not (own := self.self_weights[details.unit]):
            return details
        return replace(
            details,
            neighbours=np.append(details.unit, details.neighbours),
            weights=np.append(own, details.weights),
            inputs=np.append(details.before, details.inputs),
        )

    def settled(self, on: Bools, coins: np.random.Generator, most_sweeps: int) -> Bools:
        """The state (N,) in which sweeps at T = 0 come to rest. Only flips cost a sum."""
        state = as_values(on, self.network.states)
        for _ in range(most_sweeps):
            if not self.restless(state).any():
                break
            inputs = self.inputs(state)
            draws = coins.random(len(state))
            unit = 0
            while unit < len(state):
                ahead = state[unit:] > 0
                wanted = draws[unit:] < self.probabilities(_snapped(inputs[unit:]), ahead, 0)
                if not (flips := np.flatnonzero(wanted != ahead)).size:
                    break
                unit += int(flips[0])
                change = 1 + self.off - 2 * state[unit]
                state[unit] += change
                inputs += change * self.weights[unit]
                unit += 1
        return state > 0
