"""How an experiment's set-up and state go into a saved file, and come back."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, NamedTuple, TypeVar, cast

from simulator.files.saved.fields import Fields, Packed
from simulator.parameters import Parameters

SetupT = TypeVar("SetupT")
ParametersT = TypeVar("ParametersT", bound=Parameters)
StateT = TypeVar("StateT")


class Context(NamedTuple, Generic[SetupT, ParametersT]):
    """What is read before a state, and so settles the shapes that it must have."""

    setup: SetupT
    parameters: ParametersT
    seed: int
    tick: int


class Codec(ABC, Generic[SetupT, ParametersT, StateT]):
    """One experiment's schema. It names every saved value, and nothing else is saved.

    The keys are a promise to every file ever written. To change what they hold, raise `version`
    and register a migration; see `simulator.files.saved.migrations`.
    """

    version: ClassVar[int] = 1

    def pack_setup(self, setup: SetupT) -> Packed:
        """The set-up as plain values. By default there is none."""
        return {}

    def unpack_setup(self, saved: Fields) -> SetupT:
        return cast("SetupT", None)

    @abstractmethod
    def pack_state(self, state: StateT) -> Packed:
        """The state as plain values.

        They must not depend on how ticks were grouped, since replays are checked against them.
        """

    @abstractmethod
    def unpack_state(self, saved: Fields, context: Context[SetupT, ParametersT]) -> StateT: ...
