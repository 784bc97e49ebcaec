"""A discriminative and a generative model of the same two classes of points."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from simulator.arrays import Floats
from simulator.basics import logistic
from simulator.basics.gaussians import Mixture, maximisation
from simulator.core.codec import Codec, Context
from simulator.core.curves import Curves, pack_curves, unpack_curves
from simulator.core.experiment import Experiment
from simulator.core.snapshot import Snapshot
from simulator.files.saved.fields import Fields, Packed
from simulator.files.saved.models import (
    pack_mixture,
    unpack_mixture,
)
from simulator.kernels.random import Stream, draw_rows
from simulator.parameters import FormField, Parameters

_SHAPES = np.array([[[1.0, 0.62], [0.62, 0.7]], [[0.9, -0.4], [-0.4, 0.55]]])
_HELD_OUT = 2000
_MOST_GENERATED = 200
_RATE = 0.3
_Place = Annotated[float, Field(ge=-10, le=10)]


class ClassifierParameters(Parameters):
    points: Annotated[
        int,
        Field(ge=10, le=2000),
        FormField("Points", "Labelled points to learn from.", restarts=True),
    ] = 160
    gap: Annotated[
        float,
        Field(ge=0, le=5),
        FormField("Gap", "How far apart the classes are.", restarts=True, slider=(0, 5, 0.1)),
    ] = 3.0
    x1: Annotated[
        _Place, FormField("Probe x₁", "The point to classify; or click on a plane.")
    ] = -1.2
    x2: Annotated[
        _Place, FormField("Probe x₂", "The point to classify; or click on a plane.")
    ] = -0.6


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassifierState:
    """The points, and both models of them.

    `train` and `held_out` have rows of (y, x₁, x₂). `weights` (3,) are logistic regression's, and
    `model` has a Gaussian for each class. `accuracy` has rows of the step and the former's held-out
    accuracy.
    """

    train: Floats
    held_out: Floats
    weights: Floats
    model: Mixture
    accuracy: Curves


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassifierSnapshot(Snapshot, ClassifierState):
    """`generated` has the latest points that the generative model made up, as (y, x₁, x₂)."""

    parameters: ClassifierParameters
    model_accuracy: float
    generated: Floats


class ClassifierCodec(Codec[None, ClassifierParameters, ClassifierState]):
    def pack_state(self, state: ClassifierState) -> Packed:
        return {
            "train": state.train,
            "held_out": state.held_out,
            "weights": state.weights,
            "model": pack_mixture(state.model),
            "accuracy": pack_curves(state.accuracy),
        }

    def unpack_state(
        self, saved: Fields, context: Context[None, ClassifierParameters]
    ) -> ClassifierState:
        return ClassifierState(
            train=saved.array("train", np.float64, context.parameters.points, 3),
            held_out=saved.array("held_out", np.float64, _HELD_OUT, 3),
            weights=saved.array("weights", np.float64, 3),
            model=unpack_mixture(saved.part("model"), 2),
            accuracy=unpack_curves(saved.part("accuracy"), 2),
        )


def _accuracy(probabilities: Floats, rows: Floats) -> float:
    return float(((probabilities > 0.5) == rows[:, 0]).mean())


class ClassifierExperiment(Experiment[None, ClassifierParameters, ClassifierState]):
    """A discriminative and a generative classifier.

    The generative model, a Gaussian for each class, is fitted at once. In each step it makes up a
    point, while logistic regression takes one step up its gradient.
    """

    name = "classifiers"
    parameter_type = ClassifierParameters
    codec = ClassifierCodec()

    def first(self) -> ClassifierState:
        count = self.parameters.points
        means = np.outer([-0.5, 0.5], [0.8, -0.6]) * self.parameters.gap
        draws = draw_rows(self.seed, Stream.START, 0, count + _HELD_OUT, 3)
        draws[:, 0] = np.arange(len(draws)) % 2 / 2  # the classes take turns
        rows = Mixture(np.full(2, 0.5), means, _SHAPES).sample(draws)
        train, held_out = rows[:count], rows[count:]
        classes = np.eye(2)[train[:, 0].astype(int)]
        return ClassifierState(
            train=train,
            held_out=held_out,
            weights=np.zeros(3),
            model=maximisation(train[:, 1:], classes, np.full(2, 0.01))[0],
            accuracy=Curves(1).extended([0, _accuracy(np.full(_HELD_OUT, 0.5), held_out)]),
        )

    def after(self, ticks: int) -> ClassifierState:
        train = self.state.train
        weights = self.state.weights
        accuracy = self.state.accuracy
        for step in range(self.tick + 1, self.tick + ticks + 1):
            weights = weights + _RATE * logistic.gradient(weights, train[:, 1:], train[:, 0])
            if accuracy.due(step):
                accuracy = accuracy.extended([step, self._discriminative_accuracy(weights)])
        return replace(self.state, weights=weights, accuracy=accuracy)

    def _discriminative_accuracy(self, weights: Floats) -> float:
        held_out = self.state.held_out
        return _accuracy(logistic.probabilities(weights, held_out[:, 1:]), held_out)

    def metrics(self) -> dict[str, float]:
        return {
            "discriminative_accuracy": self._discriminative_accuracy(self.state.weights),
            "generative_accuracy": self._generative_accuracy(),
        }

    def _generative_accuracy(self) -> float:
        held_out = self.state.held_out
        return _accuracy(self.state.model.expectation(held_out[:, 1:])[0][:, 1], held_out)

    def snapshot(self) -> ClassifierSnapshot:
        count = min(self.tick, _MOST_GENERATED)
        draws = draw_rows(self.seed, Stream.CHAIN, self.tick - count, count, 3)
        return self.make_snapshot(
            ClassifierSnapshot,
            **vars(self.state),
            model_accuracy=self._generative_accuracy(),
            generated=self.state.model.sample(draws),
        )
