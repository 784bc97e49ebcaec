"""What an epoch does to the energy of each visible state.

With F(v) = −T ln Σ_h exp(−E(v, h)/T), the rule Δw = η (ρ⁺ − ρ⁻) is

    Δw = −η Σ_v P(v) ∂F(v)/∂w + η Σ_v Q(v) ∂F(v)/∂w,

so the clamped phase pulls each F(v) down as hard as the data's P(v), and the free phase pushes it
up as hard as the model's Q(v). The states share their weights, so they drag each other along.
"""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.boltzmann.exact import ClampedPhase, ExactFit, decode, encode
from simulator.boltzmann.learner import Learner
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.phase_correlations import Phase


@dataclass(frozen=True, eq=False)
class Forces:
    """`down` and `up` (2^K,) are each visible state's share of the clamped and of the free phase,
    or None before that phase. A sampled phase counts the states in which its runs have ended."""

    down: Floats | None
    up: Floats | None


def forces_of(learner: Learner, fit: ExactFit) -> Forces:
    """`fit` is of the weights that the phases were measured with."""
    if learner.exact_rho:
        dreamt = fit.visible_probabilities if len(learner.exact_rho) > 1 else None
        return Forces(fit.data_probabilities, dreamt)
    return Forces(_ends_of(learner.positive), _ends_of(learner.negative))


def _ends_of(phase: Phase | None) -> Floats | None:
    if phase is None:
        return None
    visible = phase.network.visible
    ended = slice(phase.tick // phase.plan.run_length)
    codes = encode(phase.states[ended, :visible])
    return np.bincount(codes, phase.shares[ended], 1 << visible).astype(float)


def free_energies(network: Network, temperature: float, codes: Ints) -> Floats:
    """F of the visible states with these numbers. Without hidden units it is their energy."""
    states = Patterns(decode(codes, network.visible) > 0, np.full(len(codes), 1 / len(codes)))
    return -temperature * ClampedPhase(network, states, temperature).log_z + 0.0
