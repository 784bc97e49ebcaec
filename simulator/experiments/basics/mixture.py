"""Expectation-maximisation for a mixture of Gaussians in the plane."""

import math
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Annotated

import numpy as np
from pydantic import Field

from simulator.arrays import Bools, Floats, frozen
from simulator.basics.gaussians import Mixture, maximisation
from simulator.core.codec import Codec, Context
from simulator.core.curves import Curves, pack_curves, unpack_curves
from simulator.core.events import Event
from simulator.core.experiment import Experiment
from simulator.core.snapshot import Snapshot
from simulator.core.step_schedule import in_cycles_of
from simulator.errors import InputError
from simulator.files.saved.fields import ANY, Fields, Packed
from simulator.files.saved.models import pack_mixture, unpack_mixture
from simulator.gan.targets import Target, bundled_target
from simulator.kernels.random import Stream, generator
from simulator.learning_outcome import Outcome
from simulator.parameters import FormField, Parameters

MOST_POINTS = 200_000
SCATTERS = {
    "clusters": "Three clusters",
    "crossing": "Crossing streaks",
    "outlier": "Two clusters and a stray",
    "moons": "Two moons",
    "ring": "A ring",
}
_CONVERGED = 1e-6  # nats a point, gained in an iteration
_CLEARLY_HIGHER = 0.02  # nats a point
_OTHER_STARTS = 6
_ITERATIONS_OF_OTHER_STARTS = 40
_POINTS_OF_OTHER_STARTS = 2000


@dataclass(frozen=True, eq=False)
class MixtureSetup:
    """The points that a mixture is fitted to.

    `points` is (n, 2). `window` is the bottom left and top right corner of the view, which also
    sets the scale of the narrowest component.
    """

    points: Floats
    window: Floats
    names: tuple[str, ...] = ("x₁", "x₂")


def _framed(points: Floats, names: tuple[str, ...] = ("x₁", "x₂")) -> MixtureSetup:
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.12 * np.where(high > low, high - low, np.maximum(1, np.abs(high)))
    return MixtureSetup(frozen(points), np.array([low - margin, high + margin]), names)


def scatter_of(target: Target) -> MixtureSetup:
    if target.width != 2 or len(target.data) > MOST_POINTS:
        raise InputError(
            f"a mixture is fitted to at most {MOST_POINTS:,} points of two coordinates; "
            f"found {len(target.data):,} of {target.width}"
        )
    return _framed(target.in_own_units(target.data), target.names)


def bundled_scatter(name: str) -> MixtureSetup:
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


class MixtureParameters(Parameters):
    components: Annotated[
        int, Field(ge=1, le=8), FormField("Gaussians K", "How many are fitted.", restarts=True)
    ] = 3
    narrowest: Annotated[
        float,
        Field(ge=1e-5, le=0.05),
        FormField(
            "Narrowest σ",
            "As a share of the view. Without this limit a Gaussian could shrink onto one point.",
            restarts=True,
        ),
    ] = 0.002


@dataclass(frozen=True, eq=False)
class UsePoints(Event):
    """Start over on these points."""

    alters_scene = True
    scatter: MixtureSetup


@dataclass(frozen=True)
class Reseed(Event):
    """Give each collapsed component a fresh start."""

    verb = "reseed"
    handmade = False


@dataclass(frozen=True, eq=False, kw_only=True)
class MixtureState:
    """The mixture so far.

    Odd ticks are E steps, which set the responsibilities `shares` (n, K); even ones are M steps,
    which set `model`. `history` has rows of the iteration and the mean ln p(x).
    """

    model: Mixture
    shares: Floats | None = None
    collapsed: Bools
    likelihood: float
    gain: float = np.inf
    history: Curves


@dataclass(frozen=True, eq=False, kw_only=True)
class MixtureSnapshot(Snapshot, MixtureState):
    parameters: MixtureParameters
    scatter: MixtureSetup


class MixtureCodec(Codec[MixtureSetup, MixtureParameters, MixtureState]):
    def pack_setup(self, setup: MixtureSetup) -> Packed:
        return {"points": setup.points, "window": setup.window, "names": setup.names}

    def unpack_setup(self, saved: Fields) -> MixtureSetup:
        return MixtureSetup(
            saved.constant("points", np.float64, ANY, 2),
            saved.array("window", np.float64, 2, 2),
            saved.each("names", Fields.text, 2, 2),
        )

    def pack_state(self, state: MixtureState) -> Packed:
        return {
            "model": pack_mixture(state.model),
            "responsibilities": state.shares,
            "collapsed": state.collapsed,
            "likelihood": state.likelihood,
            "gain": state.gain,
            "history": pack_curves(state.history),
        }

    def unpack_state(
        self, saved: Fields, context: Context[MixtureSetup, MixtureParameters]
    ) -> MixtureState:
        count = context.parameters.components
        points = len(context.setup.points)
        return MixtureState(
            model=unpack_mixture(saved.part("model"), count),
            shares=saved.optional_array("responsibilities", np.float64, points, count),
            collapsed=saved.array("collapsed", np.bool, count),
            likelihood=saved.number("likelihood"),
            gain=saved.number("gain"),
            history=unpack_curves(saved.part("history"), 2),
        )


class MixtureExperiment(Experiment[MixtureSetup, MixtureParameters, MixtureState]):
    """Expectation-maximisation. A tick is an E step or an M step."""

    name = "mixture"
    grains = ("step", "iteration")
    events = (UsePoints, Reseed)
    setup_type = MixtureSetup
    builders = MappingProxyType({"scatter": bundled_scatter})
    parameter_type = MixtureParameters
    codec = MixtureCodec()
    step_schedule = in_cycles_of(2, "iteration")

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.setup.points.nbytes

    def _fresh(self, attempt: int) -> Mixture:
        """Round Gaussians on randomly chosen points."""
        points, window = self.setup.points, self.setup.window
        count = self.parameters.components
        noise = generator(self.seed, Stream.START, attempt)
        if len(points) >= count:
            means = noise.choice(points, count, replace=False)
        else:
            means = noise.uniform(window[0], window[1], (count, 2))
        shape = np.diag((np.ptp(window, axis=0) / 10) ** 2)
        return Mixture(np.full(count, 1 / count), means, np.array([shape] * count))

    def _likelihood(self, model: Mixture) -> float:
        points = self.setup.points
        return float(model.log_density(points).mean()) if len(points) else 0.0

    def first(self) -> MixtureState:
        model = self._fresh(0)
        likelihood = self._likelihood(model)
        return MixtureState(
            model=model,
            collapsed=np.zeros(self.parameters.components, bool),
            likelihood=likelihood,
            history=Curves(1).extended([0, likelihood]),
        )

    def after(self, ticks: int) -> MixtureState:
        state = self.state
        if not len(self.setup.points):
            return state
        for tick in range(self.tick + 1, self.tick + ticks + 1):
            if tick % 2 or state.shares is None:
                state = replace(state, shares=state.model.expectation(self.setup.points)[0])
            else:
                state = self._maximised(state, state.shares, tick // 2)
        return state

    def _maximised(self, state: MixtureState, shares: Floats, iteration: int) -> MixtureState:
        narrowest = self.parameters.narrowest * np.ptp(self.setup.window, axis=0)
        model, collapsed = maximisation(self.setup.points, shares, narrowest)
        likelihood = self._likelihood(model)
        history = state.history
        if history.due(iteration):
            history = history.extended([iteration, likelihood])
        return MixtureState(
            model=model,
            shares=shares,
            collapsed=collapsed,
            likelihood=likelihood,
            gain=likelihood - state.likelihood,
            history=history,
        )

    def handle(self, event: Event) -> None:
        match event:
            case UsePoints(scatter):
                self.setup = scatter
                self.restart(self.seed)
            case Reseed():
                self.state = self._reseeded()

    def _reseeded(self) -> MixtureState:
        state = self.state
        fresh = self._fresh(self.tick)
        lost = state.collapsed
        weights = np.where(lost, fresh.weights, state.model.weights)
        model = Mixture(
            weights / weights.sum(),
            np.where(lost[:, None], fresh.means, state.model.means),
            np.where(lost[:, None, None], fresh.covariances, state.model.covariances),
        )
        return MixtureState(
            model=model,
            shares=model.expectation(self.setup.points)[0] if lost.any() else state.shares,
            collapsed=np.zeros_like(lost),
            likelihood=self._likelihood(model),
            history=state.history,
        )

    @property
    def ends_by_itself(self) -> bool:
        return True

    def ticks_to_finish(self) -> int | None:
        done = self.state.gain < _CONVERGED or not len(self.setup.points)
        return 2 - self.offset if done else None

    def verdict(self) -> str:
        if not len(self.setup.points):
            return "There are no points yet. Drag on the plane to draw some."
        if self.state.collapsed.any():
            return "A Gaussian has collapsed. Re-seed it, or try another seed."
        return str(self.outcome())

    def outcome(self) -> Outcome:
        """EM also slows down on a plateau or a low peak, so it is compared with other starts."""
        found = f"EM has converged at a log-likelihood of {self.state.likelihood:.3f}"
        rival = self._best_of_other_starts()
        if rival > self.state.likelihood + _CLEARLY_HIGHER:
            return Outcome(
                "stuck", f"{found}, but another start reaches {rival:.3f}", "Try another seed."
            )
        return Outcome(
            "learned", f"{found}, and {_OTHER_STARTS} other starts found no clearly higher peak"
        )

    def _best_of_other_starts(self) -> float:
        """The highest log-likelihood of short runs in which no Gaussian collapses."""
        points = self.setup.points
        some = points[:: math.ceil(len(points) / _POINTS_OF_OTHER_STARTS)]
        narrowest = self.parameters.narrowest * np.ptp(self.setup.window, axis=0)
        best = -np.inf
        for attempt in range(1, _OTHER_STARTS + 1):
            model = self._fresh(attempt)
            for _ in range(_ITERATIONS_OF_OTHER_STARTS):
                model, collapsed = maximisation(some, model.expectation(some)[0], narrowest)
            if not collapsed.any():
                best = max(best, self._likelihood(model))
        return best

    def metrics(self) -> dict[str, float]:
        return {
            "log_likelihood": self.state.likelihood,
            "collapsed": int(self.state.collapsed.sum()),
        }

    def snapshot(self) -> MixtureSnapshot:
        return self.make_snapshot(MixtureSnapshot, **vars(self.state), scatter=self.setup)
