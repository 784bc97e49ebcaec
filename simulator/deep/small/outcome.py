"""Whether an RBM has learned a table of bits, by its exact likelihood."""

import numpy as np

from simulator.boltzmann.patterns import Patterns
from simulator.deep.small.exact_sums import SmallFit
from simulator.deep.suggestions import is_pattern_list
from simulator.learning_outcome import Outcome, outcome_kind
from simulator.special import entr

MORE_EPOCHS = "Give it more epochs."
_CLOSE_ENOUGH = 0.1  # nats
_LEAST_GAIN = 0.02  # nats


def independent_kl(data: Patterns) -> float:
    """The KL of the best model that has no weights."""
    known = data.shares @ (np.ones_like(data.on) if data.gaps is None else ~data.gaps)
    rates = np.minimum(1, data.shares @ data.on / np.maximum(known, 1e-300))
    return max(0.0, data.best_log_likelihood + float(known @ (entr(rates) + entr(1 - rates))))


def table_outcome(now: SmallFit, later: SmallFit, rows: int, advice: str) -> Outcome:
    """`later` is the fit after a trial of more updates, and `advice` is for a run that is stuck."""
    independent = independent_kl(now.data)
    gained = independent - now.kl
    # Near enough means little unless most of what there was to learn has been learned.
    enough = min(_CLOSE_ENOUGH, max(_LEAST_GAIN, independent / 2))
    improving = now.kl - later.kl > max(_LEAST_GAIN, now.kl / 10)
    kind = outcome_kind(now.kl, max(enough, independent / 20), improving)
    evidence = f"KL = {now.kl:.3f} (the best: 0; independent units: {independent:.3f})"
    if kind == "improving":
        trial = f"; a trial of more updates reached {later.kl:.3f}"
        return Outcome(kind, evidence + trial, MORE_EPOCHS)
    if kind == "stuck" and gained > _CLOSE_ENOUGH and not is_pattern_list(len(now.data.on), rows):
        return Outcome("learned", evidence, "With rows as varied as these, 0 would be overfitting.")
    return Outcome(kind, evidence, advice if kind == "stuck" else "")
