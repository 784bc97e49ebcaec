"""Divergences between densities on a line, in nats, and fitting a Gaussian by descending one."""

from typing import Literal, NamedTuple

import numpy as np

from simulator.arrays import Floats
from simulator.basics.gaussians import Mixture

Direction = Literal["forward", "reverse"]
FARTHEST_MEAN = 5.0
NARROWEST = 0.2
WIDEST = 4.0
_SPACING = 0.025
GRID = np.arange(-1600, 1601) * _SPACING  # eight deviations past the widest, farthest Gaussian
_RATE = 0.08
_LONGEST_STEP = 0.12


class Gaussian1D(NamedTuple):
    """A Gaussian on the line, N(mean, deviation²)."""

    mean: float
    deviation: float

    def logs(self) -> Floats:
        scores = (GRID - self.mean) / self.deviation
        return np.asarray(-(scores**2) / 2 - np.log(self.deviation * np.sqrt(2 * np.pi)))


def logs_of(mixture: Mixture) -> Floats:
    return mixture.log_density(GRID[:, None])


def kl_integrand(log_p: Floats, log_q: Floats) -> Floats:
    """p ln(p/q) on the grid, from the log-densities there."""
    return np.exp(log_p) * (log_p - log_q)


def js_integrand(log_p: Floats, log_q: Floats) -> Floats:
    middle = np.logaddexp(log_p, log_q) - np.log(2)
    return (kl_integrand(log_p, middle) + kl_integrand(log_q, middle)) / 2


def area(integrand: Floats) -> float:
    return float(integrand.sum() * _SPACING)


def directed(log_p: Floats, q: Gaussian1D, direction: Direction) -> Floats:
    """The integrand of KL(P‖Q), which is forward, or of KL(Q‖P)."""
    pair = (log_p, q.logs())
    return kl_integrand(*(pair if direction == "forward" else pair[::-1]))


def gradient(log_p: Floats, q: Gaussian1D, direction: Direction) -> Floats:
    """The divergence's gradient by (μ, ln σ): ∫ −p ∇ln q forward, ∫ q ln(q/p) ∇ln q in reverse."""
    scores = (GRID - q.mean) / q.deviation
    weights = -np.exp(log_p) if direction == "forward" else directed(log_p, q, direction)
    return np.array([area(weights * scores / q.deviation), area(weights * (scores**2 - 1))])


def descended(log_p: Floats, q: Gaussian1D, direction: Direction) -> Gaussian1D:
    """One step of the natural gradient, short enough to watch, and never uphill."""
    step = -_RATE * gradient(log_p, q, direction) * (q.deviation**2, 0.5)
    step /= max(1, np.abs(step).max() / _LONGEST_STEP)
    before = area(directed(log_p, q, direction))
    for share in 0.5 ** np.arange(8):
        deviation = np.clip(q.deviation * np.exp(share * step[1]), NARROWEST, 2 * WIDEST)
        moved = Gaussian1D(float(q.mean + share * step[0]), float(deviation))
        if area(directed(log_p, moved, direction)) <= before:
            return moved
    return q
