"""A stack's set-up, and where its training stands."""

from dataclasses import dataclass, replace

from simulator.arrays import Singles
from simulator.deep.dbm import DbmTrainer
from simulator.deep.dreams import Dreams
from simulator.deep.examples import Dataset
from simulator.deep.parameters import StackParameters
from simulator.deep.stack import Stack
from simulator.deep.training_plan import TrainingPlan
from simulator.experiments.stack.monitors import Monitor, watched
from simulator.experiments.stack.round_trip import RoundTrip
from simulator.experiments.stack.snapshot import StackMode

_DREAMERS = 10


@dataclass(frozen=True, eq=False)
class StackSetup:
    """Data, with any stack that was trained on it beforehand, and the mode to open in.

    `drawing` (V,) is the user's latest picture, which outlasts a restart. If the stack
    `learns_on`, its training is still ahead, and begins at its weights.
    """

    data: Dataset
    start: Stack | None = None
    mode: StackMode = "train"
    drawing: Singles | None = None
    learns_on: bool = False

    def plan(self, parameters: StackParameters, seed: int) -> TrainingPlan:
        return TrainingPlan(self.data.train, parameters, seed, self.start, self.learns_on)

    @property
    def picture(self) -> Singles:
        """What is sent up the stack: the drawing, or else the first example."""
        return (
            watched(self.data).probabilities(slice(1))[0] if self.drawing is None else self.drawing
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class StackState:
    """The training so far, and any drawing or dreaming.

    `plan` is advanced on copies only. `monitors` has one for each of its trainers.
    """

    plan: TrainingPlan
    monitors: tuple[Monitor, ...]
    mode: StackMode
    round_trip: RoundTrip | None = None  # while drawing
    dreams: Dreams | None = None  # while dreaming; and the belief net's, beside a deep machine


def has_dreams(plan: TrainingPlan, mode: StackMode) -> bool:
    return mode == "dream" or (mode == "train" and isinstance(plan.active, DbmTrainer))


def belief_net_of(plan: TrainingPlan) -> Stack:
    """The RBMs alone, which are what dreams."""
    return replace(plan.stack(), classifier=None, machine=None)


def dreamers_of(plan: TrainingPlan) -> int:
    """How many chains dream: at least one for each label that is joined to the top."""
    return max(_DREAMERS, len(plan.layer_trainers[-1].classes))
