"""All that `simulator` exports. Importing this puts the guards on the engine's classes."""

from simulator.api.classes import (
    Exact,
    ExactFit,
    Generator,
    Network,
    Problem,
    Rbm,
    Run,
    Sampler,
    Stack,
)
from simulator.api.functions import (
    anneal,
    as_examples,
    bundled_digits,
    complete,
    learn,
    read_examples,
    read_model,
    read_patterns,
    read_problem,
    schedule,
    score,
    temperature_range,
    train_gan,
    train_stack,
    write_generator,
    write_network,
    write_stack,
)
from simulator.boltzmann.annealing import Annealed
from simulator.boltzmann.learn_to_end import Learned
from simulator.boltzmann.patterns import Patterns
from simulator.deep.examples import Examples
from simulator.deep.scoring import Score
from simulator.errors import InputError
from simulator.runs.compile_ahead import help_scripts_compile

help_scripts_compile()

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
