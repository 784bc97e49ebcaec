"""Training a stack from start to finish."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import ArrayLike

from simulator.deep.base_trainer import PASSES, batches_in
from simulator.deep.examples import Examples, as_examples
from simulator.deep.parameters import StackParameters
from simulator.deep.stack import Stack
from simulator.deep.training_plan import TrainingPlan

_MOST_AT_ONCE = 50 * PASSES  # keeps progress and Ctrl+C prompt
_REPORT_SECONDS = 0.05


def suggested_parameters(examples: Examples, settings: dict[str, Any]) -> StackParameters:
    """`settings`, with any missing epochs and weight decay chosen from the data."""
    joined = settings.get("labels") == "joined"
    sequel = "tune" if len(examples.classes) > 1 and not joined else "stop"
    parameters = StackParameters.checked({"then": sequel, **settings})
    batches = batches_in(examples, parameters.batch)
    # A start for backpropagation needs far fewer updates than a good density does.
    updates = 60_000 if parameters.then == "stop" else 12_000
    epochs = min(math.ceil(updates / batches), max(150, math.ceil(5000 / batches)))
    tuning = max(20, math.ceil(2000 / batches))
    chosen: dict[str, Any] = {"epochs": epochs, "tuning_epochs": tuning}
    if parameters.then == "stop" and examples.width >= 100:
        # Few pictures would be learned by heart; a short list of patterns is meant to be.
        chosen["decay"] = min(0.02, max(parameters.decay, 12 / len(examples)))
    return parameters.changed(chosen | settings)


def train_stack(
    examples: ArrayLike | Examples,
    hidden: int | Sequence[int],
    *,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
    **settings: Any,
) -> Stack:
    """Train RBMs of these sizes greedily, then fine-tune if the examples have labels."""
    examples = as_examples(examples)
    sizes = ", ".join(map(str, hidden)) if isinstance(hidden, Sequence) else str(hidden)
    plan = TrainingPlan(
        examples, suggested_parameters(examples, {"hidden": sizes, **settings}), seed
    )
    return run_plan(plan, progress)


def run_plan(plan: TrainingPlan, progress: Callable[[float], object] | None = None) -> Stack:
    work = plan.work_left()
    left = sum(plan.ticks_left())
    reported = time.perf_counter()
    while left:
        left -= plan.advance(min(left, _MOST_AT_ONCE))
        if progress and (not left or time.perf_counter() - reported > _REPORT_SECONDS):
            progress(1 - plan.work_left() / work)
            reported = time.perf_counter()
    return plan.stack()
