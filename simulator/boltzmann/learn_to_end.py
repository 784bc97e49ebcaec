"""Learning from start to finish, with settings that follow the data."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Bools
from simulator.boltzmann.exact import ExactFit
from simulator.boltzmann.learner import MOST_EXACT_UNITS, Learner
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns, as_patterns
from simulator.errors import InputError, require_count

_CHECKS = 100  # how often in a run the exact KL is taken
_TERMS_PER_REPORT = 10_000_000  # keeps progress and Ctrl+C prompt
# Runs freeze into a mode before the weights' own temperature; slow cooling from well above it
# keeps the share of runs in each mode close to its true probability.
_SLOW_ANNEALING = "2@7, 3@5, 4@4, 4@3, 4@2.5, 4@2, 3@1.6, 2@1.3, 2@1"


@dataclass(frozen=True)
class Learned:
    """The trained `network`, and its exact KL(data ‖ model) in nats; None above 20 units."""

    network: Network
    kl: float | None


def suggested_settings(data: Patterns, hidden: int) -> dict[str, Any]:
    """Settings that work untuned. The likelihood curves more sharply the more units there are,
    so the rate falls with their number; so does the count of runs, to bound an epoch's cost."""
    require_count("hidden", hidden, 0)
    size = data.width + hidden
    small = size <= MOST_EXACT_UNITS
    runs = 128 if size <= 12 else 64
    return {
        "hidden": hidden,
        "epochs": 2000 if size <= 12 else 1000,
        "rate": float(f"{min(0.25 / size, 5 / size**2):.2g}"),
        "final_rate": 0.02,
        "momentum": 0.9,
        # Parity and its like sit on a saddle at zero weights, so a small net starts well off it.
        "spread": float(f"{min(0.5, 4 / size):.2g}") if hidden else 0.0,
        "annealing": _SLOW_ANNEALING if small else "1@4, 1@3, 2@2, 2@1.5, 2@1",
        "measure": 4,
        "repeats": min(100, math.ceil(runs / min(len(data.on), 64))),
    }


def learn(
    patterns: ArrayLike | Patterns,
    hidden: int,
    *,
    seed: int = 0,
    mask: ArrayLike | None = None,
    progress: Callable[[float], object] | None = None,
    **settings: Any,
) -> Learned:
    """Train a machine on `patterns` (rows of 0/1 or ±1) by two-phase learning.

    `settings` override the suggested ones, by the names in the Learning tab's parameter table.
    `mask` (n, n), symmetric, is true where a weight may exist. Where the exact KL is affordable
    it is checked a hundred times along the way, and the best weights seen are returned.
    """
    data = as_patterns(patterns)
    parameters = LearningParameters.checked(suggested_settings(data, hidden) | settings)
    learner = Learner(data, parameters, seed, _checked_mask(mask, data.width + hidden))
    best = Learned(learner.network, None)
    between_checks = math.ceil(parameters.epochs / _CHECKS)
    unwatched = _TERMS_PER_REPORT // (learner.epoch_length * learner.size)
    while learner.epoch < parameters.epochs:
        learner.skip(min((parameters.epochs - learner.epoch - 1) % between_checks, unwatched))
        learner.advance(learner.epoch_length)
        if learner.size > MOST_EXACT_UNITS:
            best = Learned(learner.network, None)
        elif (parameters.epochs - learner.epoch) % between_checks == 0:
            kl = ExactFit(learner.network, data, parameters.temperature).kl
            if best.kl is None or kl < best.kl:
                best = Learned(learner.network, kl)
        if progress:
            progress(learner.epoch / parameters.epochs)
    return best


def _checked_mask(mask: ArrayLike | None, size: int) -> Bools | None:
    if mask is None:
        return None
    allowed = np.asarray(mask, dtype=bool)
    if allowed.shape != (size, size) or np.any(allowed != allowed.T):
        raise InputError(f"mask must be a symmetric {size} × {size} table, visible units first")
    return np.asarray(allowed | np.eye(size, dtype=bool))
