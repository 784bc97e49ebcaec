"""The settings, pictures, events and state of a repair."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Array, Bools, Singles, frozen
from simulator.core.curves import Curves
from simulator.core.events import Event
from simulator.core.snapshot import Snapshot
from simulator.deep.base_trainer import batches_in
from simulator.deep.completion import Repair
from simulator.deep.examples import Dataset, Examples
from simulator.deep.parameters import StackParameters
from simulator.deep.rbm import Rbm
from simulator.deep.stack import Stack
from simulator.deep.suggestions import suggested_parameters
from simulator.deep.training_plan import TrainingPlan
from simulator.experiments.memory.memories import Damage
from simulator.files.bundled import bundled_digits
from simulator.parameters import FormField

Tool = Literal["erase", "scribble", "draw", "rub"]
CHAINS = 32
_UPDATES = 5000


class RepairParameters(Damage):
    hidden: Annotated[
        int,
        Field(ge=1, le=1000),
        FormField("Hidden units", "Another number needs the machine trained anew.", restarts=True),
    ] = 200


class DigitRepairParameters(RepairParameters):
    digit: Annotated[
        str,
        Field(pattern="^[0-9]$", coerce_numbers_to_str=True),
        FormField(
            "Digit",
            "The machine knows one digit. For another, it is trained anew.",
            {digit: digit for digit in "0123456789"},
            restarts=True,
        ),
    ] = "3"


def in_black_and_white(examples: Examples) -> Examples:
    return Examples(frozen((examples.levels > 127) * np.uint8(255)), examples.shape)


@cache
def pictures_of(digit: str) -> Dataset:
    parts = (part.subset(np.flatnonzero(part.labels == digit)) for part in bundled_digits())
    return Dataset(digit, *map(in_black_and_white, parts))


def training_parameters(train: Examples, hidden: int) -> StackParameters:
    """That of the `stack` command, cut short for large sets."""
    epochs = math.ceil(_UPDATES / batches_in(train, StackParameters().batch))
    return suggested_parameters(train, {"hidden": str(hidden), "epochs": epochs})


@dataclass(frozen=True)
class ShowPicture(Event):
    """A held-out picture, or None for a blank page."""

    verb = "show-picture"
    handmade = False
    index: int | None


@dataclass(frozen=True)
class Brush(Event):
    """Erased and scribbled pixels are unknown; drawn ones are on, and rubbed ones off."""

    verb = "brush"
    pixels: tuple[int, ...]
    tool: Tool


class TrainAgain(Event):
    """Forget the trained machine, and start over."""

    handmade = False


@dataclass(frozen=True, eq=False)
class RepairSetup:
    """The pictures, and which held-out one is repaired, with the user's `strokes` on it.

    Without `data` they are the bundled pictures of a digit. `rbm` has been trained on them
    already, if they are of its `digit`.
    """

    data: Dataset | None = None
    rbm: Rbm | None = None
    digit: str = ""
    index: int | None = 0
    strokes: tuple[Brush, ...] = ()


class DigitRepairSetup(RepairSetup):
    """A set-up on the bundled digits, among which a parameter chooses."""


def digit_of(parameters: RepairParameters) -> str:
    return parameters.digit if isinstance(parameters, DigitRepairParameters) else ""


def data_of(setup: RepairSetup, parameters: RepairParameters) -> Dataset:
    return setup.data or pictures_of(digit_of(parameters))


@dataclass(frozen=True, eq=False)
class Cue:
    """A picture (V,) as it was and as the machine sees it; a blank page has no original."""

    original: Bools | None
    seen: Bools  # an unknown pixel that is on has been scribbled over
    unknown: Bools


@dataclass(frozen=True, eq=False, kw_only=True)
class RepairState:
    """The machine, and its chains at work on the cue.

    `errors` has rows of the step and the wrong pixels of the live sample and of the mean.
    """

    plan: TrainingPlan | None  # while the machine is in training
    rbm: Rbm
    cue: Cue
    repair: Repair
    errors: Curves

    def wrong(self, guess: Array) -> int:
        """How many pixels of `guess` differ from the original."""
        original = self.cue.original
        return 0 if original is None else int(((guess > 0.5) != original).sum())


@dataclass(frozen=True, eq=False, kw_only=True)
class RepairSnapshot(Snapshot, RepairState):
    parameters: RepairParameters
    data: Dataset
    index: int | None

    @cached_property
    def plain_guess(self) -> Singles:
        """What is seen, with the average training picture in the gaps."""
        return np.where(self.cue.unknown, self.data.train.base_rates, self.cue.seen)

    def is_learning(self) -> bool:
        return self.plan is not None

    def machine(self) -> Stack:
        return Stack((self.rbm,), shape=self.data.train.shape)
