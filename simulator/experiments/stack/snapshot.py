"""What the stack experiment hands to its views."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from simulator.arrays import Array, Floats, Singles
from simulator.boltzmann.editing import MOST_LINKED_UNITS
from simulator.boltzmann.network import Network
from simulator.core.snapshot import Snapshot
from simulator.deep.base_trainer import Trainer
from simulator.deep.classifier import ClassifierTrainer
from simulator.deep.dbm import MEAN_FIELD_PASSES, Dbm, DbmTrainer, MeanField
from simulator.deep.dreams import Dreams
from simulator.deep.examples import Dataset
from simulator.deep.parameters import StackParameters
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.stack import Stack, in_pixel_space, network_of, pixels_under
from simulator.errors import InputError
from simulator.experiments.stack.monitors import LayerMonitor, Monitor, watched
from simulator.experiments.stack.round_trip import RoundTrip

StackMode = Literal["train", "draw", "dream"]
_COMPARED = 5


class Comparison(NamedTuple):
    """The same examples, read by a belief net in one pass and by a deep machine in many."""

    pictures: Singles
    belief_pictures: Singles
    passes: list[MeanField]
    machine_pictures: Singles
    machine: Dbm

    @property
    def bounds(self) -> Floats:
        """The machine's mean variational bound after each pass."""
        return np.array([self.machine.bound(self.pictures, each).mean() for each in self.passes])


@dataclass(frozen=True, eq=False, kw_only=True)
class StackSnapshot(Snapshot):
    """`trainers` are copies, to be read only; each has its monitor at the same place."""

    parameters: StackParameters
    data: Dataset
    stack: Stack
    whole_stack: Stack  # with the given layers whose turn to learn on has not come
    trainers: tuple[Trainer, ...]
    monitors: tuple[Monitor, ...]
    work_left: float
    planned: bool  # whether any planned training is still ahead
    mode: StackMode
    round_trip: RoundTrip | None
    dreams: Dreams | None  # while dreaming; and the belief net's, beside a deep machine

    @property
    def active(self) -> Trainer:
        return self.trainers[-1]

    def layer(self, place: int) -> tuple[RbmTrainer, LayerMonitor]:
        """That RBM, or the top one if it is not begun yet."""
        place = min(place, len(self.stack.layers) - 1)
        trainer = self.trainers[place]
        monitor = self.monitors[place]
        assert isinstance(trainer, RbmTrainer)
        assert isinstance(monitor, LayerMonitor)
        return trainer, monitor

    def filters(self, place: int, units: slice) -> Array:
        """Those units' weights as pictures, from the fine-tuned net or deep machine if any."""
        active = self.active
        depth = min(place, len(self.stack.layers) - 1) + 1
        if isinstance(active, DbmTrainer):
            weights = [active.machine.lower.weights, active.machine.upper.weights]
        elif isinstance(active, ClassifierTrainer) and self.stack.classifier:
            weights = [part for part, _ in self.stack.classifier.layers()]
        else:
            weights = [rbm.weights for rbm in self.stack.layers]
        pictures = in_pixel_space(weights[: depth - 1], weights[depth - 1][:, units])
        return pictures[:, : self.data.train.width]

    def as_pixels(self, trainer: RbmTrainer, visible: Array) -> Singles:
        """That RBM's visible states or means, brought down to pictures."""
        return pixels_under(trainer.below, visible)[:, : self.data.train.width]

    @cached_property
    def comparison(self) -> Comparison | None:
        if not isinstance(trainer := self.active, DbmTrainer):
            return None
        examples = watched(self.data)
        lower = self.stack.layers[0]
        pictures = examples.probabilities(examples.spread_rows(_COMPARED))
        passes = trainer.machine.mean_field(pictures, trainer.guess)
        made = list(itertools.islice(passes, MEAN_FIELD_PASSES))
        means = lower.hidden_means(pictures)
        return Comparison(
            pictures,
            lower.visible_means(means),
            made,
            trainer.machine.lower.visible_means(made[-1].first),
            trainer.machine,
        )

    def is_learning(self) -> bool:
        return self.mode == "train"

    def machine(self) -> Stack:
        return self.whole_stack

    def network(self) -> Network:
        """The RBM as a network, for the other tabs; an InputError if it is too deep or large."""
        stack = self.whole_stack
        if (units := sum(stack.layers[0].weights.shape)) > MOST_LINKED_UNITS:
            raise InputError(
                f"this RBM has {units:,} units, and a network with links "
                f"can have {MOST_LINKED_UNITS:,}"
            )
        return network_of(stack)
