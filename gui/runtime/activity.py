"""Measures how much running has been done, which decides whether a run is worth keeping."""

from typing import NamedTuple

from simulator.core.snapshot import Snapshot
from simulator.experiments.gan.snapshot import GanSnapshot
from simulator.experiments.learning.snapshot import LearningSnapshot
from simulator.experiments.memory.repair import RepairSnapshot
from simulator.experiments.stack.snapshot import StackSnapshot


class Activity(NamedTuple):
    """Running that broke new ground; a replay adds nothing."""

    steps: int = 0
    computing: float = 0.0  # seconds
    learning: float = 0.0  # seconds for which the user has watched a model learn

    def plus(self, other: "Activity") -> "Activity":
        return Activity(
            self.steps + other.steps,
            self.computing + other.computing,
            self.learning + other.learning,
        )

    def minus(self, other: "Activity") -> "Activity":
        return self.plus(other.times(-1))

    def times(self, factor: float) -> "Activity":
        return Activity(round(self.steps * factor), self.computing * factor, self.learning * factor)


def is_learning(snapshot: Snapshot) -> bool:
    """Whether running on from `snapshot` trains a model, as against sampling from one."""
    match snapshot:
        case LearningSnapshot():
            return snapshot.mode == "learn"
        case StackSnapshot():
            return snapshot.mode == "train"
        case RepairSnapshot():
            return snapshot.plan is not None
        case _:
            return isinstance(snapshot, GanSnapshot)
