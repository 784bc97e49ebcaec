"""Tiny runs that make Numba compile, or load from its cache, what each kind of work needs.

Each imports its own models, since the window lists them all before its first picture.
"""

from collections.abc import Callable

import numpy as np

from simulator.boltzmann.network import Network


def _pair() -> Network:
    return Network(1 - np.eye(2))


def warm_up_search() -> None:
    from simulator.boltzmann.gibbs_sampler import Sampler

    Sampler(_pair()).sample(1)


def warm_up_learning() -> None:
    from simulator.boltzmann.learner import Learner
    from simulator.boltzmann.learning_parameters import LearningParameters
    from simulator.boltzmann.patterns import as_patterns
    from simulator.kernels.small_fit import small_fit

    learner = Learner(as_patterns([[0, 1]]), LearningParameters(hidden=1), seed=0)
    learner.advance(learner.epoch_length)
    learner.skip(1)
    small_fit(np.eye(2), np.full(2, 0.5), 0.0, 1.0)


def warm_up_annealing() -> None:
    from simulator.boltzmann.annealing import anneal

    anneal(_pair(), reads=1, sweeps=2, threads=1)


def warm_up_other_annealing() -> None:
    """For weights that need single or double precision, and for a large dense network."""
    from simulator.boltzmann.annealing import anneal

    pair = 1 - np.eye(2)
    for network in (Network(pair / 3), Network(pair / 3, [1e-9, 1e-9]), Network(1 - np.eye(128))):
        anneal(network, reads=1, sweeps=2, threads=1)


def warm_up_stack() -> None:
    from simulator.deep.examples import as_examples
    from simulator.deep.train_stack import train_stack
    from simulator.kernels.importance import log_weight

    examples = as_examples(np.eye(8))
    stack = train_stack(examples, 2, epochs=1, method="pt")
    train_stack(examples, 2, epochs=2, batch=1)
    stack.layers[0].free_energy(examples.levels // 255)
    log_weight(np.zeros((1, 1)), np.zeros(1), 1, np.uint64(0), 0)


def warm_up_classifier() -> None:
    from simulator.deep.examples import as_examples
    from simulator.deep.train_stack import train_stack

    train_stack(as_examples(np.eye(4), [0, 1, 0, 1]), 2, epochs=1, tuning_epochs=2, batch=1)


def warm_up_memory() -> None:
    from simulator.boltzmann.hopfield import settled
    from simulator.deep.completion import complete
    from simulator.deep.rbm import Rbm

    warm_up_search()
    settled(_pair(), np.ones(2, bool), np.uint64(0))
    complete(Rbm(np.ones((2, 1)), [-9, -9], [-9]), [0, np.nan])


def warm_up_basics() -> None:
    from simulator.experiments.basics.ising import IsingExperiment
    from simulator.experiments.basics.sampling import SamplingExperiment
    from simulator.experiments.basics.walk import WalkExperiment

    SamplingExperiment(None, {}, 0).advance(3)
    IsingExperiment(None, {"side": 4}, 0).advance(1)
    for rule in ("gibbs", "metropolis"):
        WalkExperiment(None, {"rule": rule}, 0).advance(2)


def warm_up_gan() -> None:
    from simulator.gan.train_gan import train_gan
    from simulator.kernels.neighbours import neighbours

    train_gan([0, 1], rounds=60).sample(1)
    neighbours(np.eye(2), np.eye(2))
    train_gan(np.eye(2), labels=[0, 1], rounds=1)


# The long ones come early, so that processes that share them out finish together.
STEPS: dict[str, Callable[[], None]] = {
    "search": warm_up_search,
    "stack": warm_up_stack,
    "gan": warm_up_gan,
    "learning": warm_up_learning,
    "annealing": warm_up_annealing,
    "other annealing": warm_up_other_annealing,
    "classifier": warm_up_classifier,
    "basics": warm_up_basics,
    "memory": warm_up_memory,
}
