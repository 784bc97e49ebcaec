"""A discriminative and a generative model of the same two classes of points."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from simulator.arrays import Floats
from simulator.basics import logistic
from simulator.basics.gaussians import Mixture, maximisation
from simulator.experiments.base import Snapshot
from simulator.experiments.curves import Curves
from simulator.experiments.pure import PureExperiment
from simulator.kernels.random import Stream, draw_rows
from simulator.parameters import Parameters, Shown

_SHAPES = np.array([[[1.0, 0.62], [0.62, 0.7]], [[0.9, -0.4], [-0.4, 0.55]]])
_HELD_OUT, _MOST_GENERATED = 2000, 200
_RATE = 0.3
_Place = Annotated[float, Field(ge=-10, le=10)]


class ClassifierSettings(Parameters):
    points: Annotated[
        int, Field(ge=10, le=2000), Shown("Points", "Labelled points to learn from.", restarts=True)
    ] = 160
    gap: Annotated[
        float,
        Field(ge=0, le=5),
        Shown("Gap", "How far apart the classes are.", restarts=True, slider=(0, 5, 0.1)),
    ] = 3.0
    x1: Annotated[_Place, Shown("Probe x₁", "The point to classify; or click on a plane.")] = -1.2
    x2: Annotated[_Place, Shown("Probe x₂", "The point to classify; or click on a plane.")] = -0.6


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassifierSnapshot(Snapshot):
    """`train`, `held_out` and `generated` have rows of (y, x₁, x₂). `accuracy` has rows of the
    step and the discriminative model's held-out accuracy."""

    parameters: ClassifierSettings
    train: Floats
    held_out: Floats
    weights: Floats
    model: Mixture
    model_accuracy: float
    generated: Floats
    accuracy: Curves


def _accuracy(chances: Floats, rows: Floats) -> float:
    return float(((chances > 0.5) == rows[:, 0]).mean())


class ClassifierExperiment(PureExperiment[ClassifierSettings, ClassifierSnapshot]):
    """The generative model, a Gaussian for each class, is fitted at once. In each step it makes
    up a point, while logistic regression takes one step up its gradient."""

    declared, grains = ClassifierSettings, ("step",)

    def _first(self) -> ClassifierSnapshot:
        count, means = self.parameters.points, np.outer([-0.5, 0.5], [0.8, -0.6])
        draws = draw_rows(self.seed, Stream.START, 0, count + _HELD_OUT, 3)
        draws[:, 0] = np.arange(len(draws)) % 2 / 2  # the classes take turns
        rows = Mixture(np.full(2, 0.5), means * self.parameters.gap, _SHAPES).sample(draws)
        train, held_out = rows[:count], rows[count:]
        model = maximisation(train[:, 1:], np.eye(2)[train[:, 0].astype(int)], np.full(2, 0.01))[0]
        return ClassifierSnapshot(
            seed=self.seed,
            parameters=self.parameters,
            train=train,
            held_out=held_out,
            weights=np.zeros(3),
            model=model,
            model_accuracy=_accuracy(model.expectation(held_out[:, 1:])[0][:, 1], held_out),
            generated=np.zeros((0, 3)),
            accuracy=Curves(1).extended([0, _accuracy(np.full(_HELD_OUT, 0.5), held_out)]),
        )

    def _accuracy_of(self, weights: Floats) -> float:
        return _accuracy(logistic.chances(weights, self.now.held_out[:, 1:]), self.now.held_out)

    def _after(self, ticks: int) -> ClassifierSnapshot:
        now, weights, accuracy = self.now, self.now.weights, self.now.accuracy
        end = self.tick + ticks
        for step in range(self.tick + 1, end + 1):
            weights = weights + _RATE * logistic.gradient(
                weights, now.train[:, 1:], now.train[:, 0]
            )
            if accuracy.due(step):
                accuracy = accuracy.extended([step, self._accuracy_of(weights)])
        count = min(end, _MOST_GENERATED)
        generated = now.model.sample(draw_rows(self.seed, Stream.CHAIN, end - count, count, 3))
        return replace(now, weights=weights, accuracy=accuracy, generated=generated)

    def metrics(self) -> dict[str, float]:
        return {
            "discriminative_accuracy": self._accuracy_of(self.now.weights),
            "generative_accuracy": self.now.model_accuracy,
        }
