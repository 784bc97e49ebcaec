"""What can be done to a learning machine."""

from dataclasses import dataclass
from typing import Literal

from simulator.core.events import Event
from simulator.experiments.learning.snapshot import LearningMode
from simulator.experiments.learning.training_sets import LearningSetup

WeightsFrom = Literal["present", "start", "fresh"]


@dataclass(frozen=True)
class SetLearningMode(Event):
    """Learn on, or fix the weights to complete a cue or to dream."""

    verb = "mode"
    scriptable = True
    handmade = False
    mode: LearningMode


@dataclass(frozen=True)
class SetCue(Event):
    """Complete from these values: OFF, ON or UNKNOWN for each visible unit."""

    verb = "cue"
    cue: tuple[int, ...]


@dataclass(frozen=True)
class SetTask(Event):
    """Learn other patterns: from the present weights, those of the start, or fresh ones."""

    alters_scene = True
    task: LearningSetup
    weights: WeightsFrom = "fresh"
