"""Mixtures of Gaussians, and fitting one by expectation-maximisation."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Array, Bools, Floats
from simulator.basics.tables import intervals_hit
from simulator.special import ndtri


def _normalised(logs: Floats) -> tuple[Floats, Floats]:
    """exp(logs) scaled so that each row sums to 1, and the logarithm of each row's sum."""
    top = logs.max(axis=1, keepdims=True)
    shares = np.exp(logs - top)
    totals = shares.sum(axis=1, keepdims=True)
    return shares / totals, (top + np.log(totals))[:, 0]


@dataclass(frozen=True, eq=False)
class Mixture:
    """p(x) = Σ_k π_k N(x | μ_k, Σ_k): `weights` (K,), `means` (K, d), `covariances` (K, d, d)."""

    weights: Floats
    means: Floats
    covariances: Floats

    def log_joint(self, points: Array) -> Floats:
        """ln π_k N(x | μ_k, Σ_k) for points (n, d), as (n, K)."""
        factors = np.linalg.cholesky(self.covariances)
        whitened = np.linalg.inv(factors) @ (points.T - self.means[:, :, None])
        volumes = np.log(np.sqrt(2 * np.pi) * np.diagonal(factors, axis1=1, axis2=2)).sum(axis=1)
        with np.errstate(divide="ignore"):
            heights = np.log(self.weights) - volumes
        return np.asarray((heights[:, None] - (whitened**2).sum(axis=1) / 2).T)

    def expectation(self, points: Array) -> tuple[Floats, Floats]:
        """The responsibilities P(k | x), (n, K), and ln p(x), (n,)."""
        return _normalised(self.log_joint(points))

    def log_density(self, points: Array) -> Floats:
        return self.expectation(points)[1]

    @property
    def mean(self) -> Floats:
        return self.weights @ self.means

    def marginal(self, axis: int) -> "Mixture":
        one = slice(axis, axis + 1)
        return Mixture(self.weights, self.means[:, one], self.covariances[:, one, one])

    def given(self, axis: int, value: float) -> "Mixture":
        """The distribution of one coordinate of the plane, once the other, `axis`, is known."""
        other = 1 - axis
        spread = self.covariances
        slopes = spread[:, 0, 1] / spread[:, axis, axis]
        means = self.means[:, other] + slopes * (value - self.means[:, axis])
        variances = spread[:, other, other] - slopes * spread[:, 0, 1]
        weights = self.marginal(axis).expectation(np.array([[value]]))[0][0]
        return Mixture(weights, means[:, None], variances[:, None, None])

    def sample(self, draws: Floats) -> Floats:
        """Samples as rows of the component and the point, from uniform `draws` (n, 1 + d)."""
        parts = intervals_hit(self.weights, draws[:, 0])
        noise = ndtri(draws[:, 1:].clip(1e-300))[:, :, None]
        offsets = (np.linalg.cholesky(self.covariances)[parts] @ noise)[:, :, 0]
        return np.column_stack([parts, self.means[parts] + offsets])

    def outlines(self, deviations: float) -> Floats:
        """Each component's ellipse in the plane, (K, 65, 2)."""
        angles = np.linspace(0, 2 * np.pi, 65)
        circle = deviations * np.array([np.cos(angles), np.sin(angles)])
        return np.asarray((np.linalg.cholesky(self.covariances) @ circle).mT + self.means[:, None])


def on_a_line(weights: Array, means: Array, deviations: Array) -> Mixture:
    return Mixture(weights, means[:, None], deviations[:, None, None] ** 2)


def maximisation(points: Floats, shares: Floats, narrowest: Floats) -> tuple[Mixture, Bools]:
    """The likeliest mixture for these responsibilities (n, K), and which components collapsed.

    A component that sits on one point could shrink for ever, so none may be narrower in any
    direction than `narrowest` (d,), a standard deviation for each axis. Clipping eigenvalues is
    the exact maximum under that limit, so the likelihood still never falls.
    """
    totals = shares.sum(axis=0)
    parts = np.where(totals > 1e-200, shares, 1.0)  # an unused component spreads over everything
    parts /= parts.sum(axis=0)
    means = parts.T @ points
    offsets = (points - means[:, None]) / narrowest
    sizes, axes = np.linalg.eigh((offsets * parts.T[:, :, None]).mT @ offsets)
    covariances = (axes * sizes.clip(1)[:, None]) @ axes.mT * np.outer(narrowest, narrowest)
    return Mixture(totals / totals.sum(), means, covariances), sizes[:, 0] < 1
