"""Boltzmann Studio's engine. The names below are its public API; submodules may change."""

from simulator.boltzmann.annealing import Annealed, anneal
from simulator.boltzmann.chain import Sampler
from simulator.boltzmann.exact import Exact, ExactFit
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.boltzmann.schedule import schedule, temperature_range
from simulator.boltzmann.training import Learned, learn
from simulator.errors import InputError
from simulator.files.networks import read_problem, write_network
from simulator.files.patterns import read_patterns

__all__ = [
    "Annealed",
    "Exact",
    "ExactFit",
    "InputError",
    "Learned",
    "Network",
    "Patterns",
    "Problem",
    "Sampler",
    "anneal",
    "learn",
    "read_patterns",
    "read_problem",
    "schedule",
    "temperature_range",
    "write_network",
]
