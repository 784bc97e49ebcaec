"""Repairing a damaged picture with an RBM, which can first be trained on other pictures."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Array, Bools, Singles, frozen
from simulator.deep.completion import STEPS, Repair, evidence_of
from simulator.deep.course import Course
from simulator.deep.examples import Dataset, Examples
from simulator.deep.rbm import Rbm
from simulator.deep.recipe import StackRecipe
from simulator.deep.stack import Stack
from simulator.deep.trainer import PASSES, batches_in
from simulator.deep.training import suggested_recipe
from simulator.experiments.base import Event, Snapshot
from simulator.experiments.curves import Curves
from simulator.experiments.memory.memories import Damage
from simulator.experiments.pure import PureExperiment
from simulator.files.bundled import bundled_digits
from simulator.kernels.random import Stream, stream_key
from simulator.parameters import Shown

Tool = Literal["erase", "scribble", "draw", "rub"]
_CHAINS = 32
_UPDATES, _PASSES_A_TICK = 5000, 10 * PASSES


class RepairSettings(Damage):
    hidden: Annotated[
        int,
        Field(ge=1, le=1000),
        Shown("Hidden units", "Another number needs the machine trained anew.", restarts=True),
    ] = 200


class DigitRepairSettings(RepairSettings):
    digit: Annotated[
        str,
        Field(pattern="^[0-9]$", coerce_numbers_to_str=True),
        Shown(
            "Digit",
            "The machine knows one digit. For another, it is trained anew.",
            {digit: digit for digit in "0123456789"},
            restarts=True,
        ),
    ] = "3"


@dataclass(frozen=True, eq=False)
class Album:
    """The user's pictures or, without any, the bundled digits. `rbm` is already trained on them."""

    data: Dataset | None = None
    rbm: Rbm | None = None


def in_black_and_white(examples: Examples) -> Examples:
    return Examples(frozen((examples.levels > 127) * np.uint8(255)), examples.shape)


@cache
def pictures_of(digit: str) -> Dataset:
    parts = (part.subset(np.flatnonzero(part.labels == digit)) for part in bundled_digits())
    return Dataset(digit, *map(in_black_and_white, parts))


def repair_recipe(train: Examples, hidden: int) -> StackRecipe:
    """That of the `stack` command, cut short for large sets."""
    epochs = math.ceil(_UPDATES / batches_in(train, StackRecipe().batch))
    return suggested_recipe(train, {"hidden": str(hidden), "epochs": epochs})


@dataclass(frozen=True)
class ShowPicture(Event):
    """A held-out picture, or None for a blank page."""

    handmade = False
    index: int | None


@dataclass(frozen=True)
class Brush(Event):
    """Erased and scribbled pixels are unknown; drawn ones are on, and rubbed ones off."""

    pixels: tuple[int, ...]
    tool: Tool


class Retrain(Event):
    handmade = False


@dataclass(frozen=True, eq=False)
class Cue:
    original: Bools | None
    seen: Bools  # an unknown pixel that is on has been scribbled over
    unknown: Bools


@dataclass(frozen=True, eq=False, kw_only=True)
class RepairSnapshot(Snapshot):
    """`errors` has rows of the step and the wrong pixels of the live sample and of the mean."""

    parameters: RepairSettings
    data: Dataset
    index: int | None
    course: Course | None  # while the machine is in training
    rbm: Rbm
    cue: Cue
    repair: Repair
    errors: Curves

    @cached_property
    def plain_guess(self) -> Singles:
        """What is seen, with the average training picture in the gaps."""
        return np.where(self.cue.unknown, self.data.train.base_rates, self.cue.seen)

    def wrong(self, guess: Array) -> int:
        original = self.cue.original
        return 0 if original is None else int(((guess > 0.5) != original).sum())

    def machine(self) -> Stack:
        return Stack((self.rbm,), shape=self.data.train.shape)


class RepairExperiment(PureExperiment[RepairSettings, RepairSnapshot]):
    """A tick is a Gibbs step, after ten batches while in training. A trained machine becomes part
    of the set-up, so it outlasts a restart."""

    declared, grains, keeps_progress = RepairSettings, ("step",), True

    def __init__(self, album: Album, parameters: Mapping[str, Any], seed: int) -> None:
        self._own = album.data
        self._index: int | None = 0
        self._strokes: tuple[Brush, ...] = ()
        self._trained = (self._task(self.declared()), album.rbm) if album.rbm else None
        super().__init__(parameters, seed)

    @staticmethod
    def _task(settings: RepairSettings) -> str:
        return settings.model_dump_json(exclude=set(Damage.model_fields))

    @property
    def nbytes(self) -> int:
        course, repair = self.now.course, self.now.repair
        return super().nbytes + 4 * repair.chances.nbytes + (course.active.nbytes if course else 0)

    @property
    def _data(self) -> Dataset:
        settings = self.parameters
        if isinstance(settings, DigitRepairSettings):
            return pictures_of(settings.digit)
        assert self._own
        return self._own

    def _cue(self) -> Cue:
        pictures, original = self._data.test or self._data.train, None
        if self._index is not None:
            self._index %= len(pictures)
            original = pictures.levels[self._index] > 0
        source = np.zeros(pictures.width, bool) if original is None else original
        seen, unknown = self.parameters.done_to(source, pictures.shape, self.seed, self._index or 0)
        for brush in self._strokes:
            seen[list(brush.pixels)] = brush.tool in ("scribble", "draw")
            unknown[list(brush.pixels)] = brush.tool in ("erase", "scribble")
        return Cue(original, seen, unknown)

    def _repair_of(self, rbm: Rbm, cue: Cue) -> Repair:
        evidence = evidence_of(cue.seen[None], ~cue.unknown[None], self.parameters.noise)
        return Repair.begin(rbm, evidence, _CHAINS, stream_key(self.seed, Stream.CHAIN))

    def _first(self) -> RepairSnapshot:
        course, train = None, self._data.train
        if self._trained and self._trained[0] == self._task(self.parameters):
            rbm = self._trained[1]
        else:
            course = Course(train, repair_recipe(train, self.parameters.hidden), self.seed)
            rbm = course.layers[0]
        cue = self._cue()
        return RepairSnapshot(
            seed=self.seed,
            parameters=self.parameters,
            data=self._data,
            index=self._index,
            course=course,
            rbm=rbm,
            cue=cue,
            repair=self._repair_of(rbm, cue),
            errors=Curves(1),
        )

    def _begun_again(self, now: RepairSnapshot) -> RepairSnapshot:
        cue = self._cue()
        repair = self._repair_of(now.rbm, cue)
        return replace(now, index=self._index, cue=cue, repair=repair, errors=Curves(1))

    def _taught(self, now: RepairSnapshot, course: Course) -> RepairSnapshot:
        left = min(_PASSES_A_TICK, sum(course.ticks_left()))
        while left:
            left -= course.advance(left)
        now = replace(now, course=course, rbm=course.layers[0])
        if not course.finished:
            return replace(now, repair=now.repair.forgetting())
        self._trained = self._task(self.parameters), now.rbm
        return self._begun_again(replace(now, course=None))

    def _after(self, ticks: int) -> RepairSnapshot:
        now = self.now
        for _ in range(ticks):
            now = self._taught(now, now.course.copy()) if now.course else now
            repair, errors = now.repair.stepped(now.rbm), now.errors
            if errors.due(repair.step):
                wrong = now.wrong(repair.visible[0]), now.wrong(repair.means[0])
                errors = errors.extended([repair.step, *wrong])
            now = replace(now, repair=repair, errors=errors)
        return now

    def apply(self, event: Event) -> None:
        match event:
            case ShowPicture(index):
                self._index, self._strokes = index, ()
            case Brush():
                self._strokes = (*self._strokes, event)
            case Retrain():
                self._trained = None
                self.restart(self.seed)
            case _:
                data = self._data
                super().apply(event)
                if self._data is not data:
                    self._index, self._strokes = 0, ()
        self.now = self._begun_again(self.now)

    def _clock(self) -> str:
        course = self.now.course
        return f"epoch {course.active.epochs:,.0f}" if course else f"step {self.now.repair.step:,}"

    def ticks_to_finish(self) -> int | None:
        if course := self.now.course:
            return math.ceil(sum(course.ticks_left()) / _PASSES_A_TICK) + STEPS - 1
        return max(0, STEPS - self.now.repair.step) or None

    def verdict(self) -> str:
        now = self.now
        if now.cue.original is None:
            return "Completed."
        ours, plain = now.wrong(now.repair.means[0]), now.wrong(now.plain_guess)
        return f"Repaired: {ours} pixels are wrong, against {plain} without the machine."

    def metrics(self) -> dict[str, float]:
        now = self.now
        return {
            "wrong_pixels": now.wrong(now.repair.means[0]),
            "wrong_without_model": now.wrong(now.plain_guess),
        }


class DigitRepairExperiment(RepairExperiment):
    declared = DigitRepairSettings


def repair_of(album: Album, parameters: Mapping[str, Any], seed: int) -> RepairExperiment:
    return (RepairExperiment if album.data else DigitRepairExperiment)(album, parameters, seed)
