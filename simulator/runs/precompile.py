"""Tiny runs that make Numba compile, or load from its cache, what each kind of work needs."""

import numpy as np

from simulator.boltzmann.annealing import anneal
from simulator.boltzmann.gibbs_sampler import Sampler
from simulator.boltzmann.hopfield import settled
from simulator.boltzmann.learner import Learner
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import as_patterns
from simulator.deep.completion import complete
from simulator.deep.examples import as_examples
from simulator.deep.rbm import Rbm
from simulator.deep.train_stack import train_stack
from simulator.experiments.basics.ising import IsingExperiment
from simulator.experiments.basics.sampling import SamplingExperiment
from simulator.experiments.basics.walk import WalkExperiment
from simulator.gan.train_gan import train_gan


def _pair() -> Network:
    return Network(1 - np.eye(2))


def warm_up_search() -> None:
    Sampler(_pair()).sample(1)


def warm_up_learning() -> None:
    learner = Learner(as_patterns([[0, 1]]), LearningParameters(hidden=1), seed=0)
    learner.advance(learner.epoch_length)
    learner.skip(1)


def warm_up_annealing() -> None:
    anneal(_pair(), reads=1, sweeps=2, threads=1)


def warm_up_stack() -> None:
    examples = as_examples(np.eye(8))
    stack = train_stack(examples, 2, epochs=1, method="pt")
    train_stack(examples, 2, epochs=2, batch=1)
    stack.layers[0].free_energy(examples.levels // 255)


def warm_up_classifier() -> None:
    train_stack(as_examples(np.eye(2), [0, 1]), 2, epochs=1, tuning_epochs=1)


def warm_up_memory() -> None:
    warm_up_search()
    settled(_pair(), np.ones(2, bool), np.uint64(0))
    complete(Rbm(np.ones((2, 1)), [-9, -9], [-9]), [0, np.nan])


def warm_up_basics() -> None:
    SamplingExperiment(None, {}, 0).advance(3)
    IsingExperiment(None, {"side": 4}, 0).advance(1)
    for rule in ("gibbs", "metropolis"):
        WalkExperiment(None, {"rule": rule}, 0).advance(2)


def warm_up_gan() -> None:
    train_gan([0, 1], rounds=60).sample(1)
    train_gan(np.eye(2), labels=[0, 1], rounds=1)
