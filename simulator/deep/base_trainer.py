"""What every kind of training by batches shares."""

import copy
import math
from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from simulator.arrays import Ints
from simulator.deep.examples import Examples
from simulator.deep.parameters import StackParameters
from simulator.deep.team import Team
from simulator.deep.units import Draws
from simulator.kernels.random import Stream, generator, stream_key

PASSES = 5  # ticks in a batch; the last is the update
RUNAWAY = 1000.0  # a weight this large has frozen its units for good


def batches_in(examples: Examples, batch: int) -> int:
    return math.ceil(len(examples) / batch)


class Trainer(ABC):
    """Advances a pass at a time. Arrays are replaced, never changed, so copies are cheap.

    `place` is the trainer's place in the plan, which gives it random numbers of its own.
    """

    def __init__(
        self, examples: Examples, parameters: StackParameters, seed: int, place: int
    ) -> None:
        self.examples = examples
        self.parameters = parameters
        self.seed = seed
        self.place = place
        self.batches = batches_in(examples, parameters.batch)
        self.ticks = 0
        self.token = object()  # the same in every copy
        self.ready_made = False  # it began from trained weights, so it has no planned work
        self._key = stream_key(seed, Stream.LEARNING, place)
        self._order = (-1, np.zeros(0, np.int64))

    @property
    @abstractmethod
    def planned_epochs(self) -> int: ...

    @property
    @abstractmethod
    def nbytes(self) -> int: ...

    @abstractmethod
    def _make_pass(self, number: int, draws: Draws) -> None:
        """Make pass `number` of the batch. An update that would blow up raises DivergedError, and
        changes nothing.
        """

    @property
    def updates(self) -> int:
        return self.ticks // PASSES

    @property
    def epochs(self) -> float:
        return self.updates / self.batches

    @property
    def progress(self) -> float:
        return 1.0 if self.ready_made else min(1.0, self.epochs / self.planned_epochs)

    @property
    def offset(self) -> int:
        return self.ticks % (PASSES * self.batches)

    @property
    def ticks_left(self) -> int:
        """The ticks to the planned end or, past that, to the end of the epoch."""
        epoch = PASSES * self.batches
        planned = 0 if self.ready_made else self.planned_epochs * epoch
        return max(planned - self.ticks, -self.ticks % epoch)

    def copy(self) -> Self:
        return copy.copy(self)

    def advance(self) -> None:
        self._make_pass(self.ticks % PASSES, Draws(self._key, self.ticks))
        self.ticks += 1

    def skip(self, ticks: int, team: Team | None = None) -> int:
        """Make up to `ticks` in whole batches that nobody will look at, where that is faster, and
        return how many. One batch is left to `advance`, which keeps what there is to show.
        The result is the same to the bit, with or without a `team`."""
        count = min(ticks // PASSES, self.batches - self.updates % self.batches) - 1
        if self.ticks % PASSES or count < 1:
            return 0
        made = PASSES * self._make_batches(count, team or Team())
        self.ticks += made
        return made

    @abstractmethod
    def _make_batches(self, count: int, team: Team) -> int:
        """Make up to `count` of this epoch's batches, and return how many; none that diverges."""

    def _first_draws(self, ahead: int) -> Draws:
        """Those of the first pass of the batch that is `ahead` batches on."""
        return Draws(self._key, self.ticks + ahead * PASSES)

    def _shuffle(self) -> Ints:
        if self._order[0] != (epoch := self.updates // self.batches):
            shuffler = generator(self.seed, Stream.ORDER, self.place, epoch)
            self._order = epoch, shuffler.permutation(len(self.examples))
        return self._order[1]

    def _rows(self, ahead: int = 0) -> Ints:
        """This batch of the epoch's shuffle. Batches differ in size by one at most, so that
        every example counts, and about equally."""
        batch = self.updates % self.batches + ahead
        count = len(self.examples)
        return self._shuffle()[batch * count // self.batches : (batch + 1) * count // self.batches]

    def _ends(self, count: int) -> Ints:
        """Where the next `count` batches begin in the shuffle, and where the last one ends."""
        first = self.updates % self.batches
        return np.arange(first, first + count + 1) * len(self.examples) // self.batches

    def _scheduled(self, rate: float, ahead: int = 0) -> float:
        """The rate for the update that is `ahead` batches on."""
        epochs = (self.updates + ahead) / self.batches
        progress = 1.0 if self.ready_made else min(1.0, epochs / self.planned_epochs)
        return rate * (1 - (1 - self.parameters.final_rate) * progress)
