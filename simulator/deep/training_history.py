"""The learning curves of a stack, taken while it trains."""

import math

import numpy as np

from simulator.arrays import Floats
from simulator.deep.base_trainer import Trainer
from simulator.deep.classifier import ClassifierTrainer
from simulator.deep.dbm import DbmTrainer
from simulator.deep.examples import Examples, class_numbers
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.units import Draws
from simulator.kernels.random import Stream, stream_key

_MOST_READINGS = 100  # for each stage
_MOST_WATCHED = 200  # examples


class TrainingHistory:
    """Readings at the ends of epochs, always on the same few training examples.

    "stage" counts the layers from 1, and then what follows them; "epoch" starts again in each.
    "reconstruction_error" is the mean of (v − P(v | h))² over the units, with h at its means.
    "training_error" is the share that the classifier gets wrong. Each is NaN in the other's stages.
    """

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        self._rows = examples.spread_rows(_MOST_WATCHED)
        self._readings: list[dict[str, float]] = []

    def watch(self, trainer: Trainer) -> None:
        """Take a reading, if one is due."""
        if trainer.offset:
            return
        stride = math.ceil(trainer.planned_epochs / _MOST_READINGS)
        if (trainer.planned_epochs - trainer.epochs) % stride:
            return
        reading = {"stage": trainer.place + 1, "epoch": trainer.epochs}
        if isinstance(trainer, RbmTrainer):
            reading["reconstruction_error"] = self._reconstruction_error(trainer)
        elif isinstance(trainer, ClassifierTrainer):
            reading["training_error"] = self._training_error(trainer)
        self._readings.append(reading)

    def columns(self) -> dict[str, Floats]:
        names = dict.fromkeys(name for reading in self._readings for name in reading)
        return {
            name: np.array([reading.get(name, np.nan) for reading in self._readings], float)
            for name in names
        }

    def _reconstruction_error(self, trainer: RbmTrainer) -> float:
        # A stream of its own leaves the training's random numbers as they were.
        draws = Draws(stream_key(trainer.seed, Stream.WATCHING, trainer.place))
        states = trainer.visible_states(self._examples, self._rows, draws)
        if isinstance(trainer, DbmTrainer):
            again = trainer.machine.lower.visible_means(trainer.settled(states).first)
        else:
            again = trainer.rbm.visible_means(trainer.rbm.hidden_means(states))
        return float(np.mean((states - again) ** 2))

    def _training_error(self, trainer: ClassifierTrainer) -> float:
        watched = self._examples.subset(self._rows)
        # Where features are compared, the last classifier is the one that reads the top layer.
        classifier = trainer.classifiers[-1 if trainer.parameters.then == "features" else 0]
        right = class_numbers(watched, self._examples.classes)
        return float(np.mean(classifier.read(watched) != right))
