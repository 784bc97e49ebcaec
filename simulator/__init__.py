"""Boltzmann Studio's engine. The names below are its public API; submodules may change."""

from simulator.boltzmann.annealing import Annealed, anneal
from simulator.boltzmann.exact import Exact, ExactFit
from simulator.boltzmann.gibbs_sampler import Sampler
from simulator.boltzmann.learn_to_end import Learned, learn
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.boltzmann.schedule import schedule, temperature_range
from simulator.deep.completion import complete
from simulator.deep.examples import Examples, as_examples
from simulator.deep.rbm import Rbm
from simulator.deep.scoring import Score, score
from simulator.deep.stack import Stack
from simulator.deep.train_stack import train_stack
from simulator.errors import InputError
from simulator.files.arrays.gan_npz import write_generator
from simulator.files.arrays.stack_npz import write_stack
from simulator.files.bundled import bundled_digits
from simulator.files.networks.network_json import write_network
from simulator.files.read_functions import read_any_model as read_model
from simulator.files.read_functions import read_examples, read_patterns, read_problem
from simulator.gan.generator import Generator
from simulator.gan.train_gan import train_gan
from simulator.runs.run import Run

__all__ = [
    "Annealed",
    "Exact",
    "ExactFit",
    "Examples",
    "Generator",
    "InputError",
    "Learned",
    "Network",
    "Patterns",
    "Problem",
    "Rbm",
    "Run",
    "Sampler",
    "Score",
    "Stack",
    "anneal",
    "as_examples",
    "bundled_digits",
    "complete",
    "learn",
    "read_examples",
    "read_model",
    "read_patterns",
    "read_problem",
    "schedule",
    "score",
    "temperature_range",
    "train_gan",
    "train_stack",
    "write_generator",
    "write_network",
    "write_stack",
]
