"""The whole plan of training: each RBM in turn on the frozen ones below, then what follows."""

import copy
import itertools
from dataclasses import replace
from typing import Self

from simulator.boltzmann.coding import shared_coding
from simulator.boltzmann.network import Network
from simulator.deep.base_trainer import PASSES, Trainer
from simulator.deep.classifier import ClassifierTrainer
from simulator.deep.coded_examples import coding_of
from simulator.deep.dbm import MEAN_FIELD_PASSES, DbmTrainer
from simulator.deep.examples import MOST_CLASSES, Examples
from simulator.deep.parameters import SUPERVISED, StackParameters
from simulator.deep.rbm import Rbm, with_links_only
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.stack import Stack
from simulator.deep.team import Team
from simulator.deep.two_layers import links_between
from simulator.errors import InputError

MOST_WEIGHTS = 50_000_000


def check_plan(examples: Examples, parameters: StackParameters) -> None:
    sizes = (examples.width, *parameters.sizes)
    if (weights := sum(a * b for a, b in itertools.pairwise(sizes))) > MOST_WEIGHTS:
        raise InputError(f"these layers need {weights:,} weights; the limit is {MOST_WEIGHTS:,}")
    rungs = parameters.temperatures if parameters.method == "pt" else 1
    if parameters.batch * rungs * max(sizes) > MOST_WEIGHTS:
        raise InputError(f"the chains would hold over {MOST_WEIGHTS:,} states; lower the batch")
    if parameters.then in SUPERVISED or parameters.labels == "joined":
        if not examples.classes:
            raise InputError("that needs labels, and these examples have none")
        if not 2 <= len(examples.classes) <= MOST_CLASSES:
            count = len(examples.classes)
            raise InputError(f"labels must name 2 to {MOST_CLASSES} classes; these name {count:,}")
    if parameters.labels == "joined" and parameters.then != "stop":
        raise InputError("labels can be joined to the top RBM only if nothing follows (Stop)")
    if examples.gaps is not None and parameters.then != "stop":
        raise InputError("only RBMs learn from examples with gaps, so nothing can follow (Stop)")
    if parameters.then == "machine" and len(parameters.sizes) != 2:
        raise InputError("a deep Boltzmann machine here has two hidden layers; choose Stop first")


class TrainingPlan:
    """Greedy training, layer by layer, and what follows it.

    `trainers` are those begun so far; the last is at work, and past its planned end it goes on.

    The layers of `start` that fit the parameters count as trained already, unless it
    `learns_on`: then each of them in turn, and what follows them, begins at its weights.
    """

    def __init__(
        self,
        examples: Examples,
        parameters: StackParameters,
        seed: int,
        start: Stack | None = None,
        learns_on: bool = False,
    ) -> None:
        check_plan(examples, parameters)
        self.examples = examples
        self.coding = shared_coding(coding_of(examples), start.coding if start else None)
        self.parameters = parameters
        self.seed = seed
        self.trainers: tuple[Trainer, ...] = ()
        self.start = start
        self.learns_on = learns_on
        if start and not learns_on:
            self._adopt()
        self._move_on()

    @property
    def active(self) -> Trainer:
        return self.trainers[-1]

    @property
    def planned_trainers(self) -> int:
        return len(_plan(self.parameters))

    @property
    def layer_trainers(self) -> list[RbmTrainer]:
        trainers = self.trainers[: len(self.parameters.sizes)]
        return [trainer for trainer in trainers if isinstance(trainer, RbmTrainer)]

    @property
    def layers(self) -> tuple[Rbm, ...]:
        return tuple(trainer.rbm for trainer in self.layer_trainers)

    def stack(self) -> Stack:
        active = self.active
        joined = bool(self.layer_trainers[-1].classes)
        stack = Stack(
            self.layers,
            classes=self.examples.classes,
            joined=joined,
            shape=self.examples.shape,
            origin=self._origin(),
            coding=self.coding,
        )
        if isinstance(active, DbmTrainer):
            return replace(stack, machine=active.rbm)
        if isinstance(active, ClassifierTrainer) and self.parameters.then != "features":
            return replace(stack, classifier=active.classifiers[0].net)
        return stack

    def whole_stack(self) -> Stack:
        """`stack`, with those parts of the start whose turn to learn on is still to come."""
        stack = self.stack()
        begun = len(self.trainers)
        given = self._given_layers() if self.learns_on else ()
        if self.start is None or begun > len(given):
            return stack
        layers = (*stack.layers, *given[begun:])
        if len(given) < len(self.start.layers):
            return replace(stack, layers=layers)
        return replace(self.start, layers=layers, shape=stack.shape, coding=self.coding)

    def _given_layers(self) -> tuple[Rbm, ...]:
        """The start's layers, as far up as they fit the parameters."""
        if (start := self.start) is None:
            return ()
        planned = _plan(self.parameters)
        for k, rbm in enumerate(start.layers):
            joined = start.joined and k == len(start.layers) - 1
            if planned[k : k + 1] != [(rbm.hidden, "joined" if joined else "apart")]:
                return start.layers[:k]
        return start.layers

    def _origin(self) -> Network | None:
        return self.start.origin if self.start and self._given_layers() else None

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.trainers = (*self.trainers[:-1], self.active.copy())
        return twin

    def advance(self, most: int = 1, team: Team | None = None) -> int:
        """Make one tick, or up to `most` where that is faster; returns how many."""
        self._move_on()
        if made := self.active.skip(most, team):
            return made
        self.active.advance()
        return 1

    def use(self, parameters: StackParameters) -> None:
        """Keep what still fits: the trainers below the first change in the plan."""
        check_plan(self.examples, parameters)
        pairs = zip(_plan(self.parameters), _plan(parameters), strict=False)
        kept = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
        self.parameters = parameters
        self.redo_from(kept)

    def redo_from(self, place: int) -> None:
        self.trainers = tuple(trainer.copy() for trainer in self.trainers[:place])
        for trainer in self.trainers:
            trainer.parameters = self.parameters
        if not self.trainers or self._spent:
            self.begin_next()

    def ticks_left(self) -> list[int]:
        """The ticks that are left for the active trainer, and for each that is still to come."""
        parameters = self.parameters
        epoch = PASSES * self.active.batches
        epochs = [parameters.epochs] * len(parameters.sizes) + [parameters.tuning_epochs]
        later = epochs[len(self.trainers) : len(_plan(parameters))]
        return [self.active.ticks_left, *(count * epoch for count in later)]

    def work_left(self) -> float:
        """The work that is left, in units that take about the same time throughout the plan."""
        parameters = self.parameters
        sizes = (self.examples.width, *self.parameters.sizes)
        weights = [a * b + 20_000 for a, b in itertools.pairwise(sizes)]
        trips = parameters.k * (parameters.temperatures if parameters.method == "pt" else 1)
        costs = [0.15 * sum(weights[:k]) + w * (0.6 + 0.4 * trips) for k, w in enumerate(weights)]
        sequel = {"tune": 1.2, "race": 2.4, "features": 0.5, "machine": 1 + MEAN_FIELD_PASSES / 4}
        costs.append(sequel.get(parameters.then, 0) * sum(weights))
        ahead = zip(self.ticks_left(), costs[len(self.trainers) - 1 :], strict=False)
        return sum(ticks * cost for ticks, cost in ahead)

    @property
    def finished(self) -> bool:
        return self._spent and len(self.trainers) == self.planned_trainers

    @property
    def _spent(self) -> bool:
        return self.active.progress >= 1

    def _move_on(self) -> None:
        if not self.trainers or not self.active.ticks_left:
            self.begin_next()

    def begin_next(self) -> None:
        """Add the next trainer in the plan, if there is one."""
        place = len(self.trainers)
        parameters = self.parameters
        if place < len(parameters.sizes):
            given = self._given_layers() if self.learns_on else ()
            start = given[place] if place < len(given) else parameters.sizes[place]
            self.trainers += (self._layer_trainer(start),)
        elif place == len(parameters.sizes) and parameters.then != "stop":
            kind = DbmTrainer if parameters.then == "machine" else ClassifierTrainer
            sequel = self._given_sequel() if self.learns_on else None
            self.trainers += (sequel or kind(self.examples, parameters, self.seed, self.layers),)

    def _layer_trainer(self, start: Rbm | int) -> RbmTrainer:
        joined = _plan(self.parameters)[len(self.trainers)][1] == "joined"
        classes = self.examples.classes if joined else ()
        trainer = RbmTrainer(self.examples, self.parameters, self.seed, self.layers, start, classes)
        origin = None if self.trainers else self._origin()
        if origin and not (links := links_between(origin)).all():
            trainer.links = links
            trainer.rbm = with_links_only(trainer.rbm, links)
        return trainer

    def _given_sequel(self) -> Trainer | None:
        """The trainer of the start's fine-tuned net or deep machine, if that is what follows."""
        start = self.start
        parameters = self.parameters
        if not (start and len(self._given_layers()) == len(start.layers) == len(parameters.sizes)):
            return None
        arguments = (self.examples, parameters, self.seed, self.layers)
        same_classes = start.classes == self.examples.classes
        if parameters.then == "tune" and start.classifier and same_classes:
            return ClassifierTrainer(*arguments, start.classifier)
        if parameters.then == "machine" and start.machine:
            return DbmTrainer(*arguments, start.machine)
        return None

    def _adopt(self) -> None:
        for rbm in self._given_layers():
            self.trainers += (self._layer_trainer(rbm),)
        if sequel := self._given_sequel():
            self.trainers += (sequel,)
        for trainer in self.trainers:
            trainer.ready_made = True


def _plan(parameters: StackParameters) -> list[tuple[int, str]]:
    """What identifies each trainer: a layer's size and labels, or what follows the layers."""
    *lower, top = parameters.sizes
    layers: list[tuple[int, str]] = [*((size, "apart") for size in lower), (top, parameters.labels)]
    return layers if parameters.then == "stop" else [*layers, (0, parameters.then)]
