"""Boltzmann Studio's engine. The names below are its public API; submodules may change."""

import importlib
import os
from typing import TYPE_CHECKING

from simulator.version import VERSION

__version__ = VERSION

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

# A script gets the whole API at once, so that even an object that it unpickles is guarded. The
# program sets this variable, since it wants a few modules quickly and may never need the rest.
if TYPE_CHECKING or "BOLTZMANN_STUDIO_DEFER_API" not in os.environ:
    from simulator.api.public_names import (
        Annealed,
        Exact,
        ExactFit,
        Examples,
        Generator,
        InputError,
        Learned,
        Network,
        Patterns,
        Problem,
        Rbm,
        Run,
        Sampler,
        Score,
        Stack,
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
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("simulator.api.public_names"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
