"""How often a stack names the right label."""

import math

import numpy as np

from simulator.arrays import Floats
from simulator.deep.base_trainer import Trainer
from simulator.deep.classifier import ClassifierTrainer, classifier_names
from simulator.deep.examples import Dataset, Examples
from simulator.deep.parameters import SUPERVISED, StackParameters
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.stack import Stack, energies_by_label
from simulator.special import log_softmax

JOINED = "joined"  # the name of the top RBM as a classifier


def labelled(data: Dataset) -> Examples:
    """What a classifier is marked on: the held-out examples if they have labels."""
    return data.test if data.test and data.test.classes else data.train


def standard_error(share: float, count: int) -> float:
    return math.sqrt(share * (1 - share) / count)


def reader_names(parameters: StackParameters) -> list[str]:
    """The classifiers that the plan ends with."""
    if parameters.then in SUPERVISED:
        return classifier_names(parameters)
    return [JOINED] if parameters.labels == "joined" else []


def joined_stack(trainer: RbmTrainer) -> Stack:
    return Stack((*trainer.below, trainer.rbm), classes=trainer.classes, joined=True)


def label_log_probabilities(trainer: Trainer, examples: Examples) -> list[Floats]:
    """ln P(class | example), (N, classes), by each classifier that the trainer has."""
    if isinstance(trainer, ClassifierTrainer):
        return [
            np.vstack([each.log_probabilities(each.forward(block)) for block in examples.blocks()])
            for each in trainer.classifiers
        ]
    if isinstance(trainer, RbmTrainer) and trainer.classes:
        return [log_softmax(-energies_by_label(joined_stack(trainer), examples), axis=1)]
    return []
