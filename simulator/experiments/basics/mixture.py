"""Expectation-maximisation for a mixture of Gaussians in the plane."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from simulator.arrays import Bools, Floats, frozen
from simulator.basics.gaussians import Mixture, maximisation
from simulator.errors import InputError
from simulator.experiments.base import Event, Snapshot
from simulator.experiments.curves import Curves
from simulator.experiments.pure import PureExperiment
from simulator.experiments.rhythm import Rhythm
from simulator.gan.targets import Target, bundled_target
from simulator.kernels.random import Stream, generator
from simulator.parameters import Parameters, Shown

MOST_POINTS = 200_000
SCATTERS = {
    "clusters": "Three clusters",
    "crossing": "Crossing streaks",
    "outlier": "Two clusters and a stray",
    "moons": "Two moons",
    "ring": "A ring",
}
_CONVERGED = 1e-6  # nats a point, gained in an iteration


@dataclass(frozen=True, eq=False)
class Scatter:
    """`points` is (n, 2). `window` is the bottom left and top right corner of the view, which
    also sets the scale of the narrowest component."""

    points: Floats
    window: Floats
    names: tuple[str, ...] = ("x₁", "x₂")


def _framed(points: Floats, names: tuple[str, ...] = ("x₁", "x₂")) -> Scatter:
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.12 * np.where(high > low, high - low, np.maximum(1, np.abs(high)))
    return Scatter(frozen(points), np.array([low - margin, high + margin]), names)


def scatter_of(target: Target) -> Scatter:
    if target.width != 2 or len(target.data) > MOST_POINTS:
        raise InputError(
            f"a mixture is fitted to at most {MOST_POINTS:,} points of two coordinates; "
            f"found {len(target.data):,} of {target.width}"
        )
    return _framed(target.in_own_units(target.data), target.names)


def bundled_scatter(name: str) -> Scatter:
    noise = np.random.default_rng(0)

    def cloud(count: int, centre: tuple[float, float], *shape: float) -> Floats:
        return np.asarray(noise.normal(size=(count, 2)) @ np.reshape(shape, (2, 2)) + centre)

    if name == "clusters":
        parts = [cloud(140, (-2.6, 0.4), 0.7, 0.6, 0, 0.6), cloud(90, (0.6, -1.6), 1.1, 0, 0, 0.4)]
        parts.append(cloud(110, (2.4, 1.1), 0.8, -0.4, 0, 0.6))
    elif name == "crossing":
        parts = [cloud(160, (0, 0), 1.8, slope, 0, 0.25) for slope in (-0.9, 0.9)]
    elif name == "outlier":
        parts = [cloud(60, (x, 0), 0.6, 0, 0, 0.6) for x in (-2, 1)] + [np.array([[4.0, 2.6]])]
    else:
        parts = [bundled_target(name).in_own_units(bundled_target(name).data[:400])]
    return _framed(np.vstack(parts))


class MixtureSettings(Parameters):
    components: Annotated[
        int, Field(ge=1, le=8), Shown("Gaussians K", "How many are fitted.", restarts=True)
    ] = 3
    narrowest: Annotated[
        float,
        Field(ge=1e-5, le=0.05),
        Shown(
            "Narrowest σ",
            "As a share of the view. Without this limit a Gaussian could shrink onto one point.",
            restarts=True,
        ),
    ] = 0.002


@dataclass(frozen=True, eq=False)
class UsePoints(Event):
    scatter: Scatter


@dataclass(frozen=True)
class Reseed(Event):
    """Give each collapsed component a fresh start."""

    handmade = False


@dataclass(frozen=True, eq=False, kw_only=True)
class MixtureSnapshot(Snapshot):
    """Odd ticks are E steps, which set the responsibilities `shares` (n, K); even ones are M
    steps, which set `model`. `history` has rows of the iteration and the mean ln p(x)."""

    parameters: MixtureSettings
    scatter: Scatter
    model: Mixture
    shares: Floats | None = None
    collapsed: Bools
    likelihood: float
    gain: float = np.inf
    history: Curves


class MixtureExperiment(PureExperiment[MixtureSettings, MixtureSnapshot]):
    declared, grains = MixtureSettings, ("step", "iteration")
    rhythm = Rhythm(2, {"iteration": np.array([2])})

    def __init__(self, scatter: Scatter, parameters: Mapping[str, Any], seed: int) -> None:
        self._scatter = scatter
        super().__init__(parameters, seed)

    @property
    def nbytes(self) -> int:
        return super().nbytes + self._scatter.points.nbytes

    def _fresh(self, attempt: int) -> Mixture:
        """Round Gaussians on randomly chosen points."""
        points, window, count = self._scatter.points, self._scatter.window, self._count
        noise = generator(self.seed, Stream.START, attempt)
        if len(points) >= count:
            means = noise.choice(points, count, replace=False)
        else:
            means = noise.uniform(window[0], window[1], (count, 2))
        shape = np.diag((np.ptp(window, axis=0) / 10) ** 2)
        return Mixture(np.full(count, 1 / count), means, np.array([shape] * count))

    @property
    def _count(self) -> int:
        return self.parameters.components

    def _likelihood(self, model: Mixture) -> float:
        points = self._scatter.points
        return float(model.log_density(points).mean()) if len(points) else 0.0

    def _first(self) -> MixtureSnapshot:
        model = self._fresh(0)
        return MixtureSnapshot(
            seed=self.seed,
            parameters=self.parameters,
            scatter=self._scatter,
            model=model,
            collapsed=np.zeros(self._count, bool),
            likelihood=self._likelihood(model),
            history=Curves(1).extended([0, self._likelihood(model)]),
        )

    def _after(self, ticks: int) -> MixtureSnapshot:
        now, points = self.now, self._scatter.points
        narrowest = self.parameters.narrowest * np.ptp(self._scatter.window, axis=0)
        for tick in range(self.tick + 1, self.tick + ticks + 1) if len(points) else ():
            if tick % 2 or now.shares is None:
                now = replace(now, shares=now.model.expectation(points)[0])
                continue
            model, collapsed = maximisation(points, now.shares, narrowest)
            likelihood = self._likelihood(model)
            gain, history = likelihood - now.likelihood, now.history
            if history.due(tick // 2):
                history = history.extended([tick // 2, likelihood])
            now = replace(now, model=model, collapsed=collapsed, history=history)
            now = replace(now, likelihood=likelihood, gain=gain)
        return now

    def apply(self, event: Event) -> None:
        match event:
            case UsePoints(scatter):
                self._scatter = scatter
                self.restart(self.seed)
            case Reseed():
                self._reseed()
            case _:
                super().apply(event)

    def _reseed(self) -> None:
        now, fresh, lost = self.now, self._fresh(self.tick), self.now.collapsed
        weights = np.where(lost, fresh.weights, now.model.weights)
        model = Mixture(
            weights / weights.sum(),
            np.where(lost[:, None], fresh.means, now.model.means),
            np.where(lost[:, None, None], fresh.covariances, now.model.covariances),
        )
        now = replace(now, model=model, collapsed=np.zeros_like(lost), gain=np.inf)
        shares = model.expectation(now.scatter.points)[0] if lost.any() else now.shares
        self.now = replace(now, shares=shares, likelihood=self._likelihood(model))

    @property
    def ends_by_itself(self) -> bool:
        return True

    def ticks_to_finish(self) -> int | None:
        done = self.now.gain < _CONVERGED or not len(self._scatter.points)
        return 2 - self.offset if done else None

    def verdict(self) -> str:
        if not len(self._scatter.points):
            return "There are no points yet. Drag on the plane to draw some."
        if self.now.collapsed.any():
            return "A Gaussian has collapsed. Re-seed it, or try another seed."
        return "EM has converged. Another seed may find a higher peak."

    def metrics(self) -> dict[str, float]:
        return {"log_likelihood": self.now.likelihood, "collapsed": int(self.now.collapsed.sum())}
