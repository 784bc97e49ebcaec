"""The probability that one update flips a bit of a stored random pattern, under Hebb's rule.

With P patterns in N neurons, and the net in pattern ν,

    N z_j ξ_j^ν = (N − 1) + [P, with self-weights] + Σ_{μ≠ν} Σ_{i≠j} ξ_j^ν ξ_j^μ ξ_i^μ ξ_i^ν.

The last sum, the crosstalk, is of (N − 1)(P − 1) independent fair signs. The bit flips when the
whole is negative. When it is zero, "keep" never flips it, and any other rule does half the time,
since the stored bit is as often +1 as −1.
"""

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.boltzmann.hopfield_net import Ties, threshold_probabilities
from simulator.special import betainc, ndtr


def signal_of(neurons: int, patterns: int, self_weights: bool) -> int:
    """The part of N z_j ξ_j that is the same for every bit."""
    return neurons - 1 + (patterns if self_weights else 0)


def _at_most(heads: int, coins: int) -> float:
    """The probability of at most that many heads among fair coins."""
    return float(betainc(coins - heads, heads + 1, 0.5)) if heads >= 0 else 0.0


def exact_error(neurons: int, patterns: int, self_weights: bool, ties: Ties) -> float:
    """The binomial sum over k of M signs being positive, for which 2k − M + signal < 0."""
    terms = (neurons - 1) * (patterns - 1)
    shortfall = terms - signal_of(neurons, patterns, self_weights)
    below = _at_most((shortfall - 1) // 2, terms)
    return below if ties == "keep" else (below + _at_most(shortfall // 2, terms)) / 2


def gaussian_error(load: float, self_weights: bool) -> float:
    """The limit of large N at α = P/N: Φ(−1/√α), or with self-weights Φ(−(1 + α)/√α)."""
    return float(ndtr(-(1 + load if self_weights else 1) / np.sqrt(load)))


def flipped_bits(on: Bools, ties: Ties, draws: Floats) -> tuple[int, int]:
    """How many bits of the stored patterns (P, N) an update would flip: without self-weights, and
    with them. `draws` (P, N) are the coins for ties."""
    patterns = np.where(on, np.float32(1), np.float32(-1))  # exact, while sums stay below 2²⁴
    with_own = patterns @ (patterns.T @ patterns)  # N z
    without, with_them = (
        int(((draws < threshold_probabilities(inputs, on, ties)) != on).sum())
        for inputs in (with_own - len(on) * patterns, with_own)
    )
    return without, with_them
