"""Gibbs and Metropolis chains on a density in the plane."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Floats
from simulator.basics.chain_mixing import Mixing, mixing_of
from simulator.basics.gaussians import Mixture
from simulator.boltzmann.gibbs_sampler import Rule
from simulator.core.codec import Codec, Context
from simulator.core.experiment import Experiment
from simulator.core.snapshot import Snapshot
from simulator.files.saved.fields import Fields, Packed
from simulator.kernels.random import Stream, draw_rows
from simulator.kernels.walks import walk_gibbs, walk_metropolis
from simulator.parameters import FormField, Parameters
from simulator.special import ndtri

_MOST_KEPT = 50_000


class WalkParameters(Parameters):
    rule: Annotated[
        Rule,
        FormField(
            "Update",
            "Gibbs redraws one coordinate given the other; Metropolis proposes a jump.",
            {"gibbs": "Gibbs", "metropolis": "Metropolis"},
            restarts=True,
        ),
    ] = "gibbs"
    step: Annotated[
        float,
        Field(ge=0.001, le=100),
        FormField(
            "Step size",
            "The standard deviation of a proposed jump, in each coordinate.",
            when={"rule": ("metropolis",)},
            restarts=True,
            slider=(0.05, 6, 0.05),
        ),
    ] = 1.0
    density: Annotated[
        Literal["gaussian", "humps"],
        FormField(
            "Density",
            "What the chain should sample.",
            {"gaussian": "One Gaussian", "humps": "Two humps"},
            restarts=True,
        ),
    ] = "gaussian"
    correlation: Annotated[
        float,
        Field(ge=-0.999, le=0.999),
        FormField(
            "Correlation",
            "Between x and y, within each hump.",
            restarts=True,
            slider=(-0.99, 0.99, 0.01),
        ),
    ] = 0.9
    gap: Annotated[
        float,
        Field(ge=0, le=10),
        FormField(
            "Gap",
            "How far apart the humps are, in x and in y.",
            when={"density": ("humps",)},
            restarts=True,
            slider=(0, 10, 0.1),
        ),
    ] = 5.0
    burn_in: Annotated[
        int,
        Field(ge=0, le=_MOST_KEPT),
        FormField("Burn-in", "The first moves, left out because they still remember the start."),
    ] = 50
    length: Annotated[
        int,
        Field(ge=1, le=_MOST_KEPT),
        FormField("Length", "The number of moves at which play pauses."),
    ] = 5000
    start_x: Annotated[
        float, Field(ge=-20, le=20), FormField("Start x", "Or click on the plane.", restarts=True)
    ] = -4.0
    start_y: Annotated[
        float, Field(ge=-20, le=20), FormField("Start y", "Or click on the plane.", restarts=True)
    ] = -3.5

    @property
    def target(self) -> Mixture:
        sides = np.array([-0.5, 0.5] if self.density == "humps" else [0.0])
        shape = np.array([[1, self.correlation], [self.correlation, 1]])
        return Mixture(
            np.full(len(sides), 1 / len(sides)),
            np.outer(sides, [self.gap, self.gap]),
            np.array([shape] * len(sides)),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class WalkState:
    """The chain's way so far.

    `path` (moves, 2) ends with the present point. `noise` is what the last move drew: a uniform
    number, and two standard normal ones.
    """

    path: Floats
    noise: Floats
    accepted: int


@dataclass(frozen=True, eq=False, kw_only=True)
class WalkSnapshot(Snapshot, WalkState):
    """`samples` is the path after the burn-in, and `mixing` is of their x."""

    parameters: WalkParameters
    samples: Floats
    mixing: Mixing

    @property
    def first_move(self) -> int:
        return self.tick + 1 - len(self.path)

    @property
    def acceptance(self) -> float:
        return self.accepted / max(self.tick, 1)

    @property
    def proposal(self) -> Floats:
        """The point that the last Metropolis move proposed."""
        return np.asarray(self.path[-2] + self.parameters.step * self.noise[1:])


class WalkCodec(Codec[None, WalkParameters, WalkState]):
    def pack_state(self, state: WalkState) -> Packed:
        return {"path": state.path, "noise": state.noise, "accepted": state.accepted}

    def unpack_state(self, saved: Fields, context: Context[None, WalkParameters]) -> WalkState:
        return WalkState(
            path=saved.array("path", np.float64, min(context.tick, _MOST_KEPT) + 1, 2),
            noise=saved.array("noise", np.float64, 3),
            accepted=saved.integer("accepted", 0, context.tick),
        )


class WalkExperiment(Experiment[None, WalkParameters, WalkState]):
    """A Markov chain in the plane. A tick is one move."""

    name = "walk"
    grains = ("move",)
    parameter_type = WalkParameters
    codec = WalkCodec()

    def first(self) -> WalkState:
        start = [self.parameters.start_x, self.parameters.start_y]
        return WalkState(path=np.array([start]), noise=np.zeros(3), accepted=0)

    def after(self, ticks: int) -> WalkState:
        parameters = self.parameters
        rows = draw_rows(self.seed, Stream.CHAIN, self.tick, ticks, 3)
        draws = rows[:, 0].copy()
        normals = ndtri(rows[:, 1:].clip(1e-300))
        path = np.tile(self.state.path[-1], (ticks + 1, 1))
        target = parameters.target.means, parameters.correlation
        if parameters.rule == "gibbs":
            walk_gibbs(*target, self.tick, normals[:, 0].copy(), draws, path)
        else:
            walk_metropolis(*target, parameters.step * normals, draws, path)
        return WalkState(
            path=np.vstack([self.state.path, path[1:]])[-_MOST_KEPT - 1 :],
            noise=np.append(draws[-1], normals[-1]),
            accepted=self.state.accepted + int(np.diff(path, axis=0).any(axis=1).sum()),
        )

    def ticks_to_finish(self) -> int | None:
        return max(0, self.parameters.length - self.tick) or None

    def verdict(self) -> str:
        worth = self.metrics()["effective_samples"]
        return f"{len(self._samples()):,} samples, worth about {worth:,.0f} independent ones."

    def metrics(self) -> dict[str, float]:
        now = self.snapshot()
        return {
            "acceptance": now.acceptance,
            "effective_samples": float(np.nan_to_num(now.mixing.effective)),
            "mean_x": float((now.samples if len(now.samples) else now.path)[:, 0].mean()),
        }

    def _samples(self) -> Floats:
        forgotten = self.tick + 1 - len(self.state.path)
        return self.state.path[max(0, self.parameters.burn_in + 1 - forgotten) :]

    def snapshot(self) -> WalkSnapshot:
        samples = self._samples()
        mixing = mixing_of(samples[:, 0])
        return self.make_snapshot(WalkSnapshot, **vars(self.state), samples=samples, mixing=mixing)
