"""A stack's set-up, and where its training stands."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from simulator.arrays import Singles
from simulator.deep.dbm import DbmTrainer
from simulator.deep.dreams import Dreams
from simulator.deep.examples import Dataset
from simulator.deep.parameters import StackParameters
from simulator.deep.stack import Stack
from simulator.deep.suggestions import TUNING_SETTINGS, layer_settings, tuning_settings
from simulator.deep.training_plan import TrainingPlan
from simulator.experiments.stack.monitors import Monitor, watched
from simulator.experiments.stack.round_trip import RoundTrip
from simulator.experiments.stack.snapshot import StackMode

_DREAMERS = 10
_HASTE = 5  # the window trains for a fifth as long as the command line


@dataclass(frozen=True, eq=False)
class StackSetup:
    """Data, with any stack that was trained on it beforehand, and the mode to open in.

    `drawing` (V,) is the user's latest picture, which outlasts a restart. If the stack
    `learns_on`, its training is still ahead, and begins at its weights. The parameters that are
    `suited` take their defaults from the data and the other parameters, and keep following those.
    """

    data: Dataset
    start: Stack | None = None
    mode: StackMode = "train"
    drawing: Singles | None = None
    learns_on: bool = False
    suited: tuple[str, ...] = TUNING_SETTINGS

    def suggestions(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The defaults of the `suited` parameters. The layers' do not depend on what follows them,
        which is often chosen once they are trained."""
        train = self.data.train
        chosen = tuning_settings(train, StackParameters.checked(given))
        if not set(self.suited) <= chosen.keys():
            chosen |= layer_settings(train, {**given, "then": "stop"}, self.start is None, _HASTE)
        return {name: chosen[name] for name in self.suited}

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
