"""Experiments whose whole running state is one immutable snapshot."""

import copy
import dataclasses
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, Self, TypeVar

import numpy as np

from simulator.errors import InputError
from simulator.experiments.base import Event, Experiment, SetParameters, Snapshot
from simulator.experiments.rhythm import Rhythm
from simulator.parameters import Parameters

_Settings = TypeVar("_Settings", bound=Parameters)
_Now = TypeVar("_Now", bound=Snapshot)
_BESIDES_ARRAYS = 32_768  # bytes: mostly curves


class PureExperiment(Experiment, Generic[_Settings, _Now]):
    """A subclass says what the `_first` state is, and what it is `_after` some more ticks."""

    declared: type[_Settings]
    parameters: _Settings
    now: _Now
    rhythm = Rhythm(1, {})

    def __init__(self, parameters: Mapping[str, Any], seed: int) -> None:
        self.parameters = self.declared.checked(parameters)
        self.restart(seed)

    @abstractmethod
    def _first(self) -> _Now: ...

    @abstractmethod
    def _after(self, ticks: int) -> _Now: ...

    def _retune(self, old: _Settings) -> None:
        """Follow a change of parameters that does not by itself restart the run."""

    def _clock(self) -> str:
        return f"{self.grains[-1]} {self.tick // self.rhythm.length:,}"

    @property
    def tick(self) -> int:
        return self.now.tick

    @property
    def offset(self) -> int:
        return self.tick % self.rhythm.length

    @property
    def nbytes(self) -> int:
        arrays = (part for part in vars(self.now).values() if isinstance(part, np.ndarray))
        return _BESIDES_ARRAYS + sum(array.nbytes for array in arrays)

    def copy(self) -> Self:
        return copy.copy(self)

    def restart(self, seed: int) -> None:
        self.seed = seed
        self.now = self._first()

    def advance(self, ticks: int) -> None:
        self.now = dataclasses.replace(self._after(ticks), tick=self.tick + ticks)

    def apply(self, event: Event) -> None:
        if not isinstance(event, SetParameters):
            raise InputError(f"{type(event).__name__} does not apply to this scene")
        old, self.parameters = self.parameters, self.parameters.changed(event.changes)
        if self.parameters.restarts_from(old):
            self.restart(self.seed)
        else:
            self.now = dataclasses.replace(self.now, parameters=self.parameters)
            self._retune(old)

    def snapshot(self) -> _Now:
        return dataclasses.replace(self.now, clock=self._clock())

    def ticks_to_finish(self) -> int | None:
        return None

    def verdict(self) -> str:
        return ""
