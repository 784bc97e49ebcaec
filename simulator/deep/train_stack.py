"""Training a stack from start to finish."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simulator.boltzmann.network import Network
from simulator.deep.base_trainer import PASSES
from simulator.deep.examples import Examples, with_gaps
from simulator.deep.rbm import Rbm
from simulator.deep.stack import Stack, as_stack, require_width
from simulator.deep.suggestions import suggested_parameters
from simulator.deep.team import Team
from simulator.deep.training_history import TrainingHistory
from simulator.deep.training_plan import TrainingPlan
from simulator.errors import InputError

_MOST_AT_ONCE = 50 * PASSES  # keeps progress and Ctrl+C prompt
_REPORT_SECONDS = 0.05


def settings_to_learn_on(start: Stack, examples: Examples) -> dict[str, Any]:
    """The settings under which all of `start` goes on learning; refuses examples that misfit."""
    require_width(examples, start.sizes[0])
    settings = {"hidden": ", ".join(map(str, start.sizes[1:])), "labels": "apart"}
    if start.joined:
        if examples.classes != start.classes:
            raise InputError(
                f"the model has a unit for each of the labels {listed(start.classes)}, "
                f"but the examples have {listed(examples.classes) or 'no labels'}"
            )
        return settings | {"labels": "joined", "then": "stop"}
    return settings | {"then": "machine"} if start.machine else settings


def listed(names: Sequence[str]) -> str:
    return ", ".join(name[:20] for name in names[:12]) + (", …" if len(names) > 12 else "")


def plan_for(
    examples: Examples, settings: dict[str, Any], seed: int, start: Stack | None
) -> TrainingPlan:
    """The training that `settings` ask for, which learns on from `start` if there is one."""
    if start is None:
        return TrainingPlan(examples, suggested_parameters(examples, settings), seed)
    own = settings_to_learn_on(start, examples)
    parameters = suggested_parameters(examples, own | settings, fresh=False)
    depth = len(start.layers)
    if parameters.sizes[:depth] != start.sizes[1:]:
        raise InputError(
            f"hidden must begin with the start's own layers, {own['hidden']}, and further sizes "
            f"add layers; got {parameters.hidden}"
        )
    joins_its_top = parameters.labels == "joined" and len(parameters.sizes) == depth
    if joins_its_top != start.joined:
        raise InputError(
            "the start's top RBM has labels joined to it, so it must stay the top one, with them"
            if start.joined
            else "the start's top RBM has no units for labels; add a layer to join them to"
        )
    return TrainingPlan(examples, parameters, seed, start, learns_on=True)


def train_stack(
    examples: ArrayLike | Examples,
    hidden: int | Sequence[int] | None = None,
    *,
    start: Stack | Rbm | Network | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
    **settings: Any,
) -> Stack:
    """Train RBMs of these sizes greedily, then fine-tune if the examples have labels.

    With a `start`, its layers learn on from their weights, and further sizes add layers. NaN in
    the examples is an unknown value, whose unit is left free in the positive phase.
    The result does not depend on `threads`, which is one for each core by default.
    """
    if hidden is not None:
        settings["hidden"] = ", ".join(map(str, np.atleast_1d(hidden)))
    elif start is None:
        raise InputError("give hidden, the layers' sizes, or start, a model to learn on from")
    given = None if start is None else as_stack(start)
    return run_plan(plan_for(with_gaps(examples), settings, seed, given), progress, threads)


def run_plan(
    plan: TrainingPlan,
    progress: Callable[[float], object] | None = None,
    threads: int | None = None,
) -> Stack:
    work = plan.work_left()
    left = sum(plan.ticks_left())
    reported = time.perf_counter()
    history = TrainingHistory(plan.examples)
    with Team(threads) as team:
        while left:
            left -= plan.advance(min(left, _MOST_AT_ONCE), team)
            history.watch(plan.active)
            if progress and (not left or time.perf_counter() - reported > _REPORT_SECONDS):
                progress(1 - plan.work_left() / work)
                reported = time.perf_counter()
    return replace(plan.stack(), history=history.columns())
