"""A small RBM's exact likelihood and gradient. One layer is listed and the other summed out."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Floats
from simulator.boltzmann.exact import boltzmann_weights, decode
from simulator.boltzmann.patterns import Patterns
from simulator.deep.small.weight_table import with_ones
from simulator.special import expit


def on_probabilities(inputs: Floats, off: float) -> Floats:
    """σ(z) for 0/1 units, and σ(2z) for ±1 units."""
    return np.asarray(expit((1 - off) * inputs))


def as_states(on: ArrayLike, off: float) -> Floats:
    """On/off flags as states, or probabilities as mean states."""
    return np.asarray(off + (1 - off) * np.asarray(on, float))


def every_state(units: int, off: float) -> Floats:
    return as_states(decode(np.arange(1 << units), units), off)


def free_energies(table: Floats, off: float, visible: Floats) -> Floats:
    """F(v) = −aᵀv − Σ_j ln Σ_{h_j} exp(z_j h_j) for each row of (B, V), so P(v) = e^−F / Z."""
    sums = visible @ table[:-1] + table[-1]
    inputs = sums[:, :-1]
    return np.asarray(-sums[:, -1] - np.logaddexp(inputs, off * inputs).sum(axis=1))


def hidden_means(table: Floats, off: float, visible: Floats) -> Floats:
    return as_states(on_probabilities(visible @ table[:-1, :-1] + table[-1, :-1], off), off)


class Sums(NamedTuple):
    log_z: float
    rho: Floats  # the mean products, laid out like the table


def summed(table: Floats, off: float) -> Sums:
    """Over every state of the RBM, by listing those of its smaller layer."""
    if table.shape[0] > table.shape[1]:
        turned = summed(table.T, off)
        return Sums(turned.log_z, turned.rho.T)
    visible = every_state(len(table) - 1, off)
    probabilities, log_z = boltzmann_weights(free_energies(table, off, visible)[None], 1.0)
    rho = (with_ones(visible).T * probabilities) @ with_ones(hidden_means(table, off, visible))
    return Sums(float(log_z[0]), rho)


def _summed_over_gaps(table: Floats, off: float, known: Floats) -> Sums:
    """`known` (V,) is NaN where a unit is free. The clamped units act as further biases."""
    gaps = np.isnan(known)
    held = np.append(np.where(gaps, 0, known), 1)
    free = summed(np.vstack([table[:-1][gaps], held @ table]), off)
    rho = np.outer(held, free.rho[-1])
    rho[:-1][gaps] = free.rho[:-1]
    return Sums(free.log_z, rho)


class SmallFit:
    """How well the RBM explains `data`, whose gaps are summed over; like `ExactFit`, in nats."""

    def __init__(self, table: Floats, off: float, data: Patterns) -> None:
        self.table = table
        self.off = off
        self.data = data

    @cached_property
    def free(self) -> Sums:
        return summed(self.table, self.off)

    @cached_property
    def clamped(self) -> Sums:
        """The means over the data, of each pattern's own ln Z and products."""
        data = self.data
        visible = as_states(data.on, self.off)
        gaps = np.zeros_like(data.on) if data.gaps is None else data.gaps
        gapped = gaps.any(axis=1)
        shares = data.shares * ~gapped
        log_z = -float(shares @ free_energies(self.table, self.off, visible))
        hidden = hidden_means(self.table, self.off, visible)
        rho = (with_ones(visible).T * shares) @ with_ones(hidden)
        for row in np.flatnonzero(gapped):
            sums = _summed_over_gaps(
                self.table, self.off, np.where(gaps[row], np.nan, visible[row])
            )
            log_z += data.shares[row] * sums.log_z
            rho += data.shares[row] * sums.rho
        return Sums(float(log_z), rho)

    @property
    def log_likelihood(self) -> float:
        return self.clamped.log_z - self.free.log_z

    @property
    def kl(self) -> float:
        return max(0.0, self.data.best_log_likelihood - self.log_likelihood)

    @property
    def reconstruction_error(self) -> float:
        """The mean squared error in the known bits, after passing means up and down."""
        data = self.data
        known = np.ones_like(data.on) if data.gaps is None else ~data.gaps
        visible = as_states(np.where(known, data.on, 0.5), self.off)
        hidden = hidden_means(self.table, self.off, visible)
        rebuilt = on_probabilities(with_ones(hidden) @ self.table[:-1].T, self.off)
        return float(data.shares @ (np.square(rebuilt - data.on) * known).mean(axis=1))

    def probabilities(self, on: ArrayLike) -> Floats:
        """The model's P(v) for each row of on/off flags."""
        energies = free_energies(self.table, self.off, as_states(on, self.off))
        return np.asarray(np.exp(-energies - self.free.log_z))

    @property
    def cost(self) -> int:
        """About how many terms the sums have."""
        visible, hidden = (size - 1 for size in self.table.shape)
        gaps = () if self.data.gaps is None else self.data.gaps.sum(axis=1).tolist()
        listed = sum(50 + 2 ** min(count, hidden) for count in (visible, *gaps) if count)
        return int((listed + len(self.data.on)) * (visible + hidden))
