"""One chain of stochastic updates on a network."""

import copy
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simulator.arrays import Bools, Floats, Ints
from simulator.boltzmann.network import (
    OFF_VALUE,
    Clamp,
    HasNetwork,
    Network,
    as_network,
    as_values,
    checked_states,
    couplings_of,
    field_scales_of,
    field_table_of,
    resolve_clamp,
)
from simulator.errors import InputError, require_choice, require_count, require_temperature
from simulator.kernels.chain import advance_chain
from simulator.kernels.gibbs_update import RECORD_SIZE
from simulator.kernels.random import Stream, draw_rows, stream_key

Rule = Literal["gibbs", "metropolis"]
Order = Literal["sequential", "random"]

UPDATES_PER_CALL = 1 << 19  # bounds the buffer of energies
_UPDATES_PER_BLOCK = 1 << 16  # keeps it in the cache


def check_dynamics(rule: Rule, order: Order) -> None:
    require_choice("rule", rule, get_args(Rule))
    require_choice("order", order, get_args(Order))


def random_coins(network: Network, count: int, seed: int, first: int = 0) -> Bools:
    """(count, n) fair coins: rows `first` onwards of an endless table."""
    coins = np.empty((count, network.size), bool)
    height = max(1, UPDATES_PER_CALL // max(network.size, 1))  # a draw is eight times a coin's size
    for row in range(0, count, height):
        block = coins[row : row + height]
        block[:] = draw_rows(seed, Stream.START, first + row, len(block), network.size) < 0.5
    return coins


def random_states(network: Network, count: int, seed: int) -> Floats:
    return as_values(random_coins(network, count, seed), network.states)


@dataclass
class Chain:
    """A state and its place in the random stream. A sweep is one update for each free unit."""

    network: Network
    state: Floats
    clamped: Bools
    key: np.uint64
    rule: Rule = "gibbs"
    order: Order = "sequential"
    tick: int = 0
    sweep: int = 0
    place: int = 0

    def __post_init__(self) -> None:
        self.energy = float(self.network.energy(self.state))
        self.free: Ints = np.flatnonzero(~self.clamped)
        self.record: Floats | None = None  # the details of the latest update

    def copy(self) -> "Chain":
        return copy.copy(self)  # arrays are replaced, never changed in place

    def advance(
        self, ticks: int, temperatures: Floats, keep_samples: bool, keep_energies: bool = True
    ) -> tuple[Floats, NDArray[np.int8]]:
        """Make `ticks` updates; `temperatures` runs from the current sweep on, the last held.

        Returns the energy after each update, or only the last, and, if asked, the state after each
        finished sweep.
        """
        sweeps, place = divmod(self.place + ticks, max(len(self.free), 1))
        energies = np.empty(ticks if keep_energies else 1)
        samples = np.empty((sweeps if keep_samples else 0, self.network.size), np.int8)
        if len(self.free):
            self.state = self.state.copy()
            self.record = np.empty(RECORD_SIZE)
            advance_chain(
                couplings_of(self.network),
                field_scales_of(self.network),
                field_table_of(self.network),
                OFF_VALUE[self.network.states],
                self.state,
                self.free,
                temperatures,
                self.rule == "metropolis",
                self.order == "random",
                self.key,
                self.tick,
                ticks,
                self.place,
                self.energy,
                energies,
                samples,
                self.record,
            )
        else:
            samples[:] = self.state
            energies[:] = self.energy
        self.energy = float(energies[-1])
        self.tick = self.tick + ticks
        self.sweep = self.sweep + sweeps
        self.place = place
        return energies, samples


class Sampler:
    """Draws states from P(x) = exp(−E/T) / Z, each call going on from the last.

    `clamp` maps units (by index or name) to the values that they are held at. `start` is the
    first state, random by default. T = 0 is the threshold rule, with a coin for ties.
    """

    def __init__(
        self,
        network: Network | HasNetwork,
        *,
        seed: int = 0,
        rule: Rule = "gibbs",
        order: Order = "sequential",
        clamp: Clamp | None = None,
        start: ArrayLike | None = None,
    ) -> None:
        network = as_network(network)
        check_dynamics(rule, order)
        clamped, values = resolve_clamp(network, clamp)
        first = random_states(network, 1, seed)[0] if start is None else start
        state = np.where(clamped, values, checked_states(network, first))
        if state.ndim != 1:
            raise InputError(f"start must be one state; got shape {state.shape}")
        self._chain = Chain(network, state, clamped, stream_key(seed, Stream.CHAIN), rule, order)

    def sample(self, sweeps: int, temperature: float = 1.0) -> NDArray[np.int8]:
        """The state after each of the next `sweeps` sweeps, as (sweeps, n)."""
        require_count("sweeps", sweeps, 0)
        require_temperature("temperature", temperature)
        chain = self._chain
        samples = np.empty((sweeps, chain.network.size), np.int8)
        stride = max(1, _UPDATES_PER_BLOCK // chain.network.size)
        for first in range(0, sweeps, stride):
            block = samples[first : first + stride]
            ticks = len(block) * max(len(chain.free), 1)
            block[:] = chain.advance(ticks, np.full(1, temperature + 0.0), keep_samples=True)[1]
        return samples
