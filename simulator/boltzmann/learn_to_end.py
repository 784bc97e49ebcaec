"""Learning from start to finish, with settings that follow the data."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Bools, Floats
from simulator.boltzmann.diagnosis import diagnose
from simulator.boltzmann.editing import visible_first
from simulator.boltzmann.exact import ExactFit
from simulator.boltzmann.learner import MOST_EXACT_UNITS, Learner
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import HasNetwork, Network, as_network, changed
from simulator.boltzmann.patterns import Patterns, as_patterns
from simulator.boltzmann.starting_network import departures, matched_to, require_learnable
from simulator.boltzmann.suggested_settings import completed, suggested_settings
from simulator.errors import InputError, require_count, warn_caller
from simulator.learning_outcome import Outcome

PLAIN_RULE = {"momentum": 0.0, "final_rate": 1.0}  # Δw = η (ρ⁺ − ρ⁻) in every epoch
_CHECKS = 100  # how often in a run the exact KL is taken
_TERMS_PER_REPORT = 10_000_000  # keeps progress and Ctrl+C prompt


@dataclass(frozen=True)
class Learned:
    """The trained `network`, and its exact KL(data ‖ model) in nats; None above 20 units.
    `outcome` says whether it learned, is still improving or is stuck, and what to try.

    `history` has, for up to a hundred values of "epoch", the "kl" if it is known, and "rho_gap",
    the largest |ρ⁺ − ρ⁻| that the epoch measured for a weight or a bias.
    """

    network: Network
    kl: float | None
    outcome: Outcome | None = None
    history: Mapping[str, Floats] = field(default_factory=dict, repr=False, compare=False)


def settings_of(start: Network) -> dict[str, Any]:
    """The settings under which learning starts from exactly this network."""
    return {"hidden": start.size - start.visible, "states": start.states, "spread": 0.0}


def learn(
    patterns: ArrayLike | Patterns,
    hidden: int | None = None,
    *,
    seed: int = 0,
    mask: ArrayLike | None = None,
    progress: Callable[[float], object] | None = None,
    start: Network | HasNetwork | None = None,
    **settings: Any,
) -> Learned:
    """Train a machine on `patterns` (rows of 0/1 or ±1, NaN for a gap) by two-phase learning.

    `settings` override the suggested ones, by the names in the Learning tab's parameter table.
    `mask` (n, n), symmetric, is true where a weight may exist. Where the exact KL is affordable
    it is checked a hundred times along the way, and the best weights seen are returned.

    With `start`, learning goes on from that network's weights, biases, names, notation and links,
    and the last weights are returned. A `rate` then stays constant and has no momentum, unless
    `final_rate` or `momentum` is given too.
    """
    data = as_patterns(patterns)
    if data.is_blank:
        raise InputError("every value of the patterns is a gap, so there is nothing to learn")
    if start is not None:
        start = _checked_start(start, hidden)
        data, parameters = _for_start(start, data, settings)
    elif hidden is None:
        raise InputError("give the number of hidden units, or a network to start from")
    else:
        require_count("hidden", hidden, 0)
        parameters = LearningParameters.checked(completed(data, {"hidden": hidden} | settings))
    allowed = _checked_mask(mask, data.width + parameters.hidden)
    learner = Learner(data, parameters, seed, allowed, start)
    best = Learned(learner.network, None)
    epochs: list[int] = []
    gaps: list[float] = []
    kls: list[float] = []
    between_checks = math.ceil(parameters.epochs / _CHECKS)
    unwatched = _TERMS_PER_REPORT // (learner.epoch_length * learner.size)
    while learner.epoch < parameters.epochs:
        learner.skip(min((parameters.epochs - learner.epoch - 1) % between_checks, unwatched))
        learner.advance(learner.epoch_length)
        due = (parameters.epochs - learner.epoch) % between_checks == 0
        if due and (update := learner.update):
            epochs.append(learner.epoch)
            gaps.append(np.abs(update.rho_plus - update.rho_minus)[learner.mask].max())
        if learner.size > MOST_EXACT_UNITS:
            best = Learned(learner.network, None)
        elif due:
            kl = ExactFit(learner.network, data, parameters.temperature).kl
            kls.append(kl)
            if start is not None or best.kl is None or kl < best.kl:
                best = Learned(learner.network, kl)
        if progress:
            progress(learner.epoch / parameters.epochs)
    outcome = diagnose(learner, kls, best.kl)
    columns = {"epoch": epochs, "kl": kls, "rho_gap": gaps}
    history = {name: np.array(values, float) for name, values in columns.items() if values}
    return Learned(changed(best.network, links=learner.mask), best.kl, outcome, history)


def _checked_start(model: Network | HasNetwork, hidden: int | None) -> Network:
    start = as_network(model)
    require_learnable(start)
    if hidden not in (None, start.size - start.visible):
        raise InputError(
            f"{hidden} hidden units were asked for, but the network to start from has "
            f"{start.size - start.visible}; leave the number out"
        )
    return visible_first(start)


def _for_start(
    start: Network, data: Patterns, settings: dict[str, Any]
) -> tuple[Patterns, LearningParameters]:
    """The data in the network's order, and the parameters. Warns of whatever is not as given."""
    data, remark = matched_to(start, data)
    defaults = suggested_settings(data, start.size - start.visible, start.states)
    defaults |= settings_of(start)
    if "rate" in settings:
        defaults |= PLAIN_RULE
    parameters = LearningParameters.checked(defaults | settings)
    if remark:
        warn_caller(remark)
    if phrases := departures(start, parameters):
        warn_caller(f"Starting from the given weights, {', '.join(phrases)}.")
    return data, parameters


def _checked_mask(mask: ArrayLike | None, size: int) -> Bools | None:
    if mask is None:
        return None
    allowed = np.asarray(mask, dtype=bool)
    if allowed.shape != (size, size) or np.any(allowed != allowed.T):
        raise InputError(f"mask must be a symmetric {size} × {size} table, visible units first")
    return np.asarray(allowed | np.eye(size, dtype=bool))
