"""Where learning stands."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Ints
from simulator.boltzmann.learner import Learner
from simulator.boltzmann.patterns import UNKNOWN
from simulator.core.curves import Curves
from simulator.experiments.learning.completion_runs import CompletionRuns
from simulator.experiments.learning.snapshot import LearningMode
from simulator.kernels.random import Stream, stream_key


@dataclass(frozen=True, eq=False, kw_only=True)
class LearningState:
    """The learner and its curves.

    `learner` and `probe` are advanced on copies only. There is a probe unless `mode` is "learn".

    `cue` (K,) marks each visible unit OFF, ON or UNKNOWN, for completing.
    """

    learner: Learner
    history: Curves
    cue: Ints
    mode: LearningMode = "learn"
    probe: CompletionRuns | None = None


def probe_for(
    learner: Learner, mode: LearningMode, cue: Ints, seed: int, serial: int
) -> CompletionRuns:
    """Completing works from the cue, and dreaming from nothing."""
    given = cue if mode == "complete" else np.full_like(cue, UNKNOWN)
    return CompletionRuns(
        learner.network, learner.parameters, given, stream_key(seed, Stream.PROBE), serial
    )
