"""Two densities on a line. Playing moves the Gaussian Q downhill on a KL divergence."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Floats
from simulator.basics import divergence
from simulator.basics.divergence import Direction, Gaussian1D, area, directed
from simulator.basics.gaussians import on_a_line
from simulator.core.codec import Codec, Context
from simulator.core.curves import Curves, pack_curves, unpack_curves
from simulator.core.experiment import Experiment
from simulator.core.snapshot import Snapshot
from simulator.files.saved.fields import Fields, Packed
from simulator.learning_outcome import Outcome
from simulator.parameters import FormField, Parameters

_Mean = Annotated[float, Field(ge=-divergence.FARTHEST_MEAN, le=divergence.FARTHEST_MEAN)]
_Deviation = Annotated[float, Field(ge=divergence.NARROWEST, le=divergence.WIDEST)]
_HUMPS = {"shape": ("humps",)}
_FLAT = 2e-3  # a gradient this small is the bottom
_CLEARLY_LOWER = 0.01  # nats
_NAMES = {"forward": "KL(P‖Q)", "reverse": "KL(Q‖P)"}


class DivergenceParameters(Parameters):
    fit: Annotated[
        Literal["forward", "reverse", "both"],
        FormField(
            "Play lowers",
            "The divergence that Q descends. With both, there is one Q for each.",
            {"forward": "KL(P‖Q)", "reverse": "KL(Q‖P)", "both": "Each"},
            restarts=True,
        ),
    ] = "forward"
    shape: Annotated[
        Literal["bell", "humps"],
        FormField("P is", "The shape of P.", {"bell": "One Gaussian", "humps": "Two humps"}),
    ] = "bell"
    p_mean: Annotated[_Mean, FormField("Mean of P", "Or drag its peak sideways.")] = -1.0
    p_deviation: Annotated[_Deviation, FormField("σ of P", "Or drag its peak up and down.")] = 0.7
    hump_mean: Annotated[_Mean, FormField("Second mean", "Of P's other hump.", when=_HUMPS)] = 2.5
    hump_deviation: Annotated[_Deviation, FormField("Second σ", "Of that hump.", when=_HUMPS)] = 0.7
    q_mean: Annotated[_Mean, FormField("Mean of Q", "Where Q starts.", restarts=True)] = 1.0
    q_deviation: Annotated[_Deviation, FormField("σ of Q", "Where Q starts.", restarts=True)] = 1.4

    @property
    def humps(self) -> list[Gaussian1D]:
        both = [
            Gaussian1D(self.p_mean, self.p_deviation),
            Gaussian1D(self.hump_mean, self.hump_deviation),
        ]
        return both[: 2 if self.shape == "humps" else 1]

    @property
    def directions(self) -> tuple[Direction, ...]:
        return ("forward", "reverse") if self.fit == "both" else (self.fit,)


@lru_cache(maxsize=4)
def _log_p(parameters: DivergenceParameters) -> Floats:
    """ln p(x) on the grid."""
    means, deviations = np.array(parameters.humps).T
    weights = np.full(len(means), 1 / len(means))
    return divergence.logs_of(on_a_line(weights, means, deviations))


def _integrands(log_p: Floats, fits: tuple[Gaussian1D, ...]) -> tuple[Floats, Floats, Floats]:
    """The integrands of KL(P‖Q) for the first Q, KL(Q‖P) for the last, and JS for the first."""
    return (
        directed(log_p, fits[0], "forward"),
        directed(log_p, fits[-1], "reverse"),
        divergence.js_integrand(log_p, fits[0].logs()),
    )


def _values(integrands: tuple[Floats, ...]) -> list[float]:
    return [max(0.0, area(integrand)) for integrand in integrands]


@dataclass(frozen=True, eq=False, kw_only=True)
class DivergenceState:
    """The fitted Gaussians.

    `fits` has a Q for each direction. `history` has rows of the step and the metrics.
    """

    fits: tuple[Gaussian1D, ...]
    history: Curves


@dataclass(frozen=True, eq=False, kw_only=True)
class DivergenceSnapshot(Snapshot, DivergenceState):
    parameters: DivergenceParameters

    @property
    def log_p(self) -> Floats:
        return _log_p(self.parameters)

    @cached_property
    def integrands(self) -> tuple[Floats, Floats, Floats]:
        return _integrands(self.log_p, self.fits)

    @property
    def values(self) -> list[float]:
        return _values(self.integrands)


class DivergenceCodec(Codec[None, DivergenceParameters, DivergenceState]):
    def pack_state(self, state: DivergenceState) -> Packed:
        return {"fits": np.array(state.fits), "history": pack_curves(state.history)}

    def unpack_state(
        self, saved: Fields, context: Context[None, DivergenceParameters]
    ) -> DivergenceState:
        fits = saved.array("fits", np.float64, len(context.parameters.directions), 2)
        return DivergenceState(
            fits=tuple(Gaussian1D(mean, deviation) for mean, deviation in fits.tolist()),
            history=unpack_curves(saved.part("history"), 4),
        )


class DivergenceExperiment(Experiment[None, DivergenceParameters, DivergenceState]):
    """Fitting a Gaussian Q to P. A tick is one step down the divergence."""

    name = "divergence"
    parameter_type = DivergenceParameters
    codec = DivergenceCodec()

    def first(self) -> DivergenceState:
        parameters = self.parameters
        fits = (Gaussian1D(parameters.q_mean, parameters.q_deviation),) * len(parameters.directions)
        values = _values(_integrands(_log_p(parameters), fits))
        return DivergenceState(fits=fits, history=Curves(1).extended([0, *values]))

    def after(self, ticks: int) -> DivergenceState:
        log_p = _log_p(self.parameters)
        fits = self.state.fits
        history = self.state.history
        for step in range(self.tick + 1, self.tick + ticks + 1):
            pairs = zip(fits, self.parameters.directions, strict=True)
            fits = tuple(divergence.descended(log_p, *pair) for pair in pairs)
            if history.due(step):
                history = history.extended([step, *map(area, _integrands(log_p, fits))])
        return DivergenceState(fits=fits, history=history)

    def retune(self, old: DivergenceParameters, changes: Mapping[str, Any]) -> None:
        # Q may be put back exactly where it started, which changes no parameter.
        if self.tick == 0 or "q_mean" in changes:
            self.restart(self.seed)

    @property
    def ends_by_itself(self) -> bool:
        return True

    def ticks_to_finish(self) -> int | None:
        pairs = zip(self.state.fits, self.parameters.directions, strict=True)
        slopes = [divergence.gradient(_log_p(self.parameters), *pair) for pair in pairs]
        return 1 if np.abs(slopes).max() < _FLAT else None

    def verdict(self) -> str:
        return str(self.outcome())

    def outcome(self) -> Outcome:
        """A flat gradient may be a poor minimum or a ridge, so Q is compared with the Gaussians
        near which the best one lies: each hump, and the one with P's mean and variance."""
        log_p = _log_p(self.parameters)
        humps = self.parameters.humps
        means, deviations = np.array(humps).T
        covering = Gaussian1D(means.mean(), float(np.sqrt(means.var() + (deviations**2).mean())))
        values = []
        for q, direction in zip(self.state.fits, self.parameters.directions, strict=True):
            value = max(0.0, area(directed(log_p, q, direction)))
            values.append(f"{_NAMES[direction]} = {value:.3f}")
            lowest, best = min((area(directed(log_p, g, direction)), g) for g in (covering, *humps))
            if lowest < value - _CLEARLY_LOWER:
                return Outcome(
                    "stuck",
                    f"Q has settled at {values[-1]}, but another Gaussian gives {lowest:.3f}",
                    f"Drag Q towards a mean of {best.mean:.2g} and a σ of {best.deviation:.2g}.",
                )
        found = f"Q has settled at {' and '.join(values)}"
        if len(set(humps)) > 1:
            found += ", about as near as one Gaussian comes to two humps"
        return Outcome("learned", found)

    def metrics(self) -> dict[str, float]:
        return dict(zip(("kl_forward", "kl_reverse", "js"), self.snapshot().values, strict=True))

    def snapshot(self) -> DivergenceSnapshot:
        return self.make_snapshot(DivergenceSnapshot, **vars(self.state))
