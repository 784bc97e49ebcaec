"""What every experiment offers, so that play, step, rewind and forms are written once."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from simulator.boltzmann.network import Network
from simulator.boltzmann.working import Working
from simulator.deep.stack import Stack
from simulator.experiments.rhythm import Rhythm
from simulator.parameters import Parameters


class Event:
    """Something done to a running experiment. Events are immutable, so they can be replayed."""

    verb: ClassVar[str] = ""  # its name in `Run.edit`, if scripts can make it
    handmade: ClassVar[bool] = True  # the user's own work, as against a setting or a choice of view


@dataclass(frozen=True)
class SetParameters(Event):
    handmade = False
    changes: Mapping[str, Any]


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """An immutable picture of an experiment, safe to read from another thread."""

    tick: int = 0
    seed: int
    parameters: Parameters
    clock: str = ""  # where we are, in the experiment's own words: "sweep 412"

    def machine(self) -> Network | Stack | None:
        """The model, where it has a file format of its own."""
        return None

    def last_update(self) -> "Update | None":
        return None

    def readings(self) -> dict[str, float]:
        """Numbers on show that a lesson may ask about; NaN while there is none."""
        working = update.working if (update := self.last_update()) else None
        names = {"z": "field", "probability": "probability", "draw": "draw"}
        return {name: getattr(working, field, math.nan) for name, field in names.items()}


class Update(NamedTuple):
    """One neuron's Gibbs or Metropolis update, with its name and the energy after it."""

    working: Working
    name: str
    energy: float


class Experiment(ABC):
    """A seeded process whose state depends only on its set-up, its events and its tick count,
    never on how the ticks were grouped into calls."""

    grains: ClassVar[tuple[str, ...]]  # fine to coarse
    edits: ClassVar[tuple[type[Event], ...]] = ()  # those that scripts and lessons can make
    keeps_progress: ClassVar[bool] = False  # what it learns by running outlasts a restart
    parameters: Parameters
    seed: int
    rhythm: Rhythm

    @property
    @abstractmethod
    def tick(self) -> int: ...

    @property
    @abstractmethod
    def offset(self) -> int:
        """Ticks done in the current cycle of the rhythm."""

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """Roughly the memory that a copy keeps alive."""

    @abstractmethod
    def restart(self, seed: int) -> None:
        """Go back to tick 0, keeping the set-up: parameters, network or data, starting state."""

    @abstractmethod
    def advance(self, ticks: int) -> None: ...

    @abstractmethod
    def apply(self, event: Event) -> None:
        """Raises InputError if the event cannot be carried out."""

    @abstractmethod
    def copy(self) -> Self:
        """An independent twin; immutable parts are shared."""

    @abstractmethod
    def snapshot(self) -> Snapshot: ...

    @abstractmethod
    def metrics(self) -> dict[str, float]:
        """The headline numbers. The names stay the same throughout a run."""

    @abstractmethod
    def ticks_to_finish(self) -> int | None:
        """Ticks until the planned work is done, where play pauses; None if it is not ahead."""

    def readings(self) -> dict[str, float]:
        return self.snapshot().readings() | self.metrics()

    @property
    def ends_by_itself(self) -> bool:
        """At the start: whether play will come to a pause."""
        return self.ticks_to_finish() is not None

    @abstractmethod
    def verdict(self) -> str:
        """What to say on finishing."""
