"""The base of every experiment, so that play, step, rewind, save and forms are written once."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from simulator.core.codec import Codec, ParametersT, SetupT, StateT
from simulator.core.events import Event, SetParameters
from simulator.core.snapshot import Snapshot
from simulator.core.step_schedule import EVERY_TICK, StepSchedule
from simulator.errors import DivergedError, InputError

_SnapshotT = TypeVar("_SnapshotT", bound=Snapshot)
_BESIDES_ARRAYS = 32_768  # bytes: mostly curves


class Experiment(ABC, Generic[SetupT, ParametersT, StateT]):
    """A seeded process that advances in ticks, its smallest steps.

    `setup` is what it works on, such as a network or data; like `parameters`, it outlasts a
    restart. `state` is where the run stands. All three are immutable, so a copy costs nothing.
    The state depends on the events and the tick count, never on how ticks were grouped.

    A subclass gives the `first` state, the state `after` some more ticks, its `metrics` and its
    `snapshot`. The rest has defaults.
    """

    name: ClassVar[str]  # in scenes and saved files, so it never changes
    grains: ClassVar[tuple[str, ...]] = ("step",)  # step sizes, fine to coarse
    events: ClassVar[tuple[type[Event], ...]] = ()  # those that it handles
    setup_type: ClassVar[type | None] = None
    # What a scene's `build` can name, each making a set-up from the scene's other keys.
    builders: ClassVar[Mapping[str, Callable[..., Any]]] = MappingProxyType({})
    keeps_progress: ClassVar[bool] = False  # what it learns by running outlasts a restart
    parameter_type: type[ParametersT]
    codec: Codec[SetupT, ParametersT, StateT]
    twin: "AnyExperiment | None" = None  # only `simulator.core.twins` moves it
    _altered = False
    own_settings: tuple[str, ...] = ()  # of a twin: those in which it does not follow its original

    def __init__(
        self,
        setup: SetupT,
        parameters: Mapping[str, Any],
        seed: int,
        resume: tuple[int, StateT] | None = None,
    ) -> None:
        """`resume` is a tick and its state to go on from, in place of the first."""
        self.setup = setup
        self.parameters = self.parameter_type.checked({**self.defaults(), **parameters})
        self.seed = seed
        self.tick: int
        self.state: StateT
        if resume:
            self.tick, self.state = resume
        else:
            self._begin()

    @abstractmethod
    def first(self) -> StateT:
        """The state at tick 0."""

    @abstractmethod
    def after(self, ticks: int) -> StateT:
        """The state `ticks` on from the present one, which is left as it is."""

    @abstractmethod
    def metrics(self) -> dict[str, float]:
        """The headline numbers. The names stay the same throughout a run."""

    @abstractmethod
    def snapshot(self) -> Snapshot:
        """What there is to draw; see `make_snapshot`."""

    def defaults(self) -> dict[str, Any]:
        """The parameters whose defaults follow the set-up."""
        return {}

    def handle(self, event: Event) -> None:
        """Carry out one of `events`, by replacing the state or the set-up, or by restarting."""
        raise NotImplementedError

    def retune(self, old: ParametersT, changes: Mapping[str, Any]) -> None:
        """Follow `changes` to the parameters that do not by themselves restart the run."""

    @property
    def step_schedule(self) -> StepSchedule:
        """Where the steps of each grain end."""
        return EVERY_TICK

    @property
    def altered(self) -> bool:
        """Whether the network or the data is no longer the scene's own."""
        return self._altered

    def mark_altered(self) -> None:
        self._altered = True

    @property
    def offset(self) -> int:
        """Ticks done in the present cycle of the step schedule."""
        return self.tick % self.step_schedule.length

    @property
    def nbytes(self) -> int:
        """Roughly the memory that a checkpoint keeps alive."""
        arrays = (part for part in vars(self.state).values() if isinstance(part, np.ndarray))
        return _BESIDES_ARRAYS + sum(array.nbytes for array in arrays)

    def clock(self) -> str:
        """Where the run is, in words."""
        return f"{self.grains[-1]} {self.tick // self.step_schedule.length:,}"

    def ticks_to_finish(self) -> int | None:
        """Ticks until the planned work is done, where play pauses; None if it is not ahead."""
        return None

    @property
    def ends_by_itself(self) -> bool:
        """Whether play from the start will come to a pause."""
        return self.ticks_to_finish() is not None

    def verdict(self) -> str:
        """What to say on finishing."""
        return ""

    def readings(self) -> dict[str, float]:
        """All the numbers that a lesson may ask about."""
        return self.snapshot().readings() | self.metrics()

    def make_snapshot(self, kind: type[_SnapshotT], **fields: Any) -> _SnapshotT:
        """A snapshot with these fields, and those that every snapshot has."""
        return kind(
            tick=self.tick,
            seed=self.seed,
            parameters=self.parameters,
            clock=self.clock(),
            altered=self.altered,
            **fields,
        )

    def copy(self) -> Self:
        made = copy.copy(self)
        if self.twin:
            made.twin = self.twin.copy()
        return made

    def restart(self, seed: int) -> None:
        """Go back to tick 0, keeping the set-up and the parameters, but not a twin."""
        self.twin = None
        self.seed = seed
        self._begin()

    def _begin(self) -> None:
        self.tick = 0
        self.state = self.first()

    def advance(self, ticks: int) -> None:
        """Make `ticks` more. If learning diverges, stop at the last good one with DivergedError."""
        try:
            self.state = self.after(ticks)
        except DivergedError:
            if ticks == 1:
                raise
        else:
            self.tick += ticks
            return
        self.advance(ticks // 2)
        self.advance(ticks - ticks // 2)

    def apply(self, event: Event) -> None:
        """Carry out `event`, or raise InputError."""
        if isinstance(event, SetParameters):
            self._set_parameters(event.changes)
        elif isinstance(event, self.events):
            self.handle(event)
            if event.alters_scene:
                self.mark_altered()
        else:
            raise InputError(f"{type(event).__name__} does not apply to this scene")

    def _set_parameters(self, changes: Mapping[str, Any]) -> None:
        old = self.parameters
        self.parameters = old.changed(changes)
        if self.parameters.restarts_from(old):
            self.restart(self.seed)
        else:
            self.retune(old, changes)


AnyExperiment = Experiment[Any, Any, Any]
