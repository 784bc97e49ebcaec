"""Two densities on a line. Playing moves the Gaussian Q downhill on a KL divergence."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Floats
from simulator.basics import divergence
from simulator.basics.divergence import Bell, Direction, area, directed
from simulator.basics.gaussians import on_a_line
from simulator.experiments.base import Event, SetParameters, Snapshot
from simulator.experiments.curves import Curves
from simulator.experiments.pure import PureExperiment
from simulator.parameters import Parameters, Shown

_Mean = Annotated[float, Field(ge=-divergence.FARTHEST_MEAN, le=divergence.FARTHEST_MEAN)]
_Deviation = Annotated[float, Field(ge=divergence.NARROWEST, le=divergence.WIDEST)]
_HUMPS = {"shape": ("humps",)}
_FLAT = 2e-3  # a gradient this small is the bottom


class DivergenceSettings(Parameters):
    fit: Annotated[
        Literal["forward", "reverse", "both"],
        Shown(
            "Play lowers",
            "The divergence that Q descends. With both, there is one Q for each.",
            {"forward": "KL(P‖Q)", "reverse": "KL(Q‖P)", "both": "Each"},
            restarts=True,
        ),
    ] = "forward"
    shape: Annotated[
        Literal["bell", "humps"],
        Shown("P is", "The shape of P.", {"bell": "One Gaussian", "humps": "Two humps"}),
    ] = "bell"
    p_mean: Annotated[_Mean, Shown("Mean of P", "Or drag its peak sideways.")] = -1.0
    p_deviation: Annotated[_Deviation, Shown("σ of P", "Or drag its peak up and down.")] = 0.7
    hump_mean: Annotated[_Mean, Shown("Second mean", "Of P's other hump.", when=_HUMPS)] = 2.5
    hump_deviation: Annotated[_Deviation, Shown("Second σ", "Of that hump.", when=_HUMPS)] = 0.7
    q_mean: Annotated[_Mean, Shown("Mean of Q", "Where Q starts.", restarts=True)] = 1.0
    q_deviation: Annotated[_Deviation, Shown("σ of Q", "Where Q starts.", restarts=True)] = 1.4

    @property
    def humps(self) -> list[Bell]:
        both = [Bell(self.p_mean, self.p_deviation), Bell(self.hump_mean, self.hump_deviation)]
        return both[: 2 if self.shape == "humps" else 1]

    @property
    def directions(self) -> tuple[Direction, ...]:
        return ("forward", "reverse") if self.fit == "both" else (self.fit,)


@dataclass(frozen=True, eq=False, kw_only=True)
class DivergenceSnapshot(Snapshot):
    """`fits` has a Q for each direction. `history` has rows of the step and the `values`."""

    parameters: DivergenceSettings
    fits: tuple[Bell, ...]
    history: Curves

    @cached_property
    def log_p(self) -> Floats:
        means, deviations = np.array(self.parameters.humps).T
        weights = np.full(len(means), 1 / len(means))
        return divergence.logs_of(on_a_line(weights, means, deviations))

    def integrands_for(self, fits: tuple[Bell, ...]) -> tuple[Floats, Floats, Floats]:
        """Of KL(P‖Q) and Jensen-Shannon for the first Q, and of KL(Q‖P) for the last."""
        return (
            directed(self.log_p, fits[0], "forward"),
            directed(self.log_p, fits[-1], "reverse"),
            divergence.js_integrand(self.log_p, fits[0].logs()),
        )

    @cached_property
    def integrands(self) -> tuple[Floats, Floats, Floats]:
        return self.integrands_for(self.fits)

    @property
    def values(self) -> list[float]:
        return [max(0.0, area(integrand)) for integrand in self.integrands]


class DivergenceExperiment(PureExperiment[DivergenceSettings, DivergenceSnapshot]):
    declared, grains = DivergenceSettings, ("step",)

    def _first(self) -> DivergenceSnapshot:
        settings = self.parameters
        fits = (Bell(settings.q_mean, settings.q_deviation),) * len(settings.directions)
        now = DivergenceSnapshot(seed=self.seed, parameters=settings, fits=fits, history=Curves(1))
        return replace(now, history=now.history.extended([0, *now.values]))

    def _after(self, ticks: int) -> DivergenceSnapshot:
        now, fits, history = self.now, self.now.fits, self.now.history
        for step in range(self.tick + 1, self.tick + ticks + 1):
            pairs = zip(fits, self.parameters.directions, strict=True)
            fits = tuple(divergence.descended(now.log_p, *pair) for pair in pairs)
            if history.due(step):
                history = history.extended([step, *map(area, now.integrands_for(fits))])
        return replace(now, fits=fits, history=history)

    def apply(self, event: Event) -> None:
        super().apply(event)
        # Q may be put back exactly where it started, which changes no parameter.
        if self.tick == 0 or (isinstance(event, SetParameters) and "q_mean" in event.changes):
            self.restart(self.seed)

    @property
    def ends_by_itself(self) -> bool:
        return True

    def ticks_to_finish(self) -> int | None:
        pairs = zip(self.now.fits, self.parameters.directions, strict=True)
        slopes = [divergence.gradient(self.now.log_p, *pair) for pair in pairs]
        return 1 if np.abs(slopes).max() < _FLAT else None

    def verdict(self) -> str:
        return "Q has settled: no small change to it lowers the divergence."

    def metrics(self) -> dict[str, float]:
        return dict(zip(("kl_forward", "kl_reverse", "js"), self.now.values, strict=True))
