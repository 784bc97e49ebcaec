"""The stack experiment: greedy training and what follows, and trying the result out."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from simulator.arrays import Singles
from simulator.deep.classifier import ClassifierTrainer, entrant_names
from simulator.deep.contrastive import RbmTrainer
from simulator.deep.course import Course
from simulator.deep.dreams import Dreams
from simulator.deep.examples import Dataset, class_numbers
from simulator.deep.machine import MachineTrainer
from simulator.deep.recipe import SUPERVISED, StackRecipe
from simulator.deep.stack import Stack
from simulator.deep.trainer import PASSES
from simulator.deep.units import Draws
from simulator.errors import InputError
from simulator.experiments.base import Event, Experiment, SetParameters
from simulator.experiments.rhythm import Rhythm
from simulator.experiments.stack.journey import Journey
from simulator.experiments.stack.monitors import (
    ClassifierMonitor,
    Monitor,
    labelled,
    measured,
    watched,
)
from simulator.experiments.stack.snapshot import Mode, StackSnapshot
from simulator.kernels.random import Stream, stream_key

_DREAMERS = 10


@dataclass(frozen=True, eq=False)
class Study:
    """Data, with any stack that was trained on it beforehand, and the mode to open in."""

    data: Dataset
    start: Stack | None = None
    mode: Mode = "train"


@dataclass(frozen=True)
class SetData(Event):
    """Start over, untrained, on other data."""

    data: Dataset


@dataclass(frozen=True)
class Retrain(Event):
    """Forget this layer (from 0) and all above it."""

    handmade = False
    layer: int


@dataclass(frozen=True)
class SetMode(Event):
    verb = "mode"
    handmade = False
    mode: Mode


@dataclass(frozen=True, eq=False)
class SetPicture(Event):
    """Send this picture, (V,) from 0 to 1, up the stack."""

    picture: Singles


class StackExperiment(Experiment):
    """While drawing or dreaming, a step of any grain is one pass."""

    grains = ("pass", "batch", "epoch")
    edits = (SetMode,)
    parameters: StackRecipe

    def __init__(self, study: Study, parameters: Mapping[str, Any], seed: int) -> None:
        self._study, self.parameters = study, StackRecipe.checked(parameters)
        self._picture = watched(study.data).chances(slice(1))[0]
        self.restart(seed)

    @property
    def tick(self) -> int:
        return self._tick

    @property
    def offset(self) -> int:
        return self._course.active.offset if self._mode == "train" else 0

    @property
    def nbytes(self) -> int:
        # Checkpoints from an earlier, larger trainer may still be held.
        return max(trainer.nbytes for trainer in self._course.trainers) + 50_000

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._course = self._course.copy()
        return twin

    def restart(self, seed: int) -> None:
        self.seed, self._tick, self._key = seed, 0, stream_key(seed, Stream.PROBE)
        self._course = Course(self._study.data.train, self.parameters, seed, self._study.start)
        self._monitors: dict[object, Monitor] = {}
        self._follow_course()
        self._enter(self._study.mode)

    def _follow_course(self) -> None:
        """Give each new trainer a monitor, and drop those of trainers that are gone."""
        self._monitors = {
            trainer.token: self._monitors.get(trainer.token)
            or measured(None, trainer, self._study.data)
            for trainer in self._course.trainers
        }

    def _enter(self, mode: Mode) -> None:
        self._mode = mode
        self._journey = Journey(self._course.stack(), self._picture) if mode == "draw" else None
        beside = mode == "train" and isinstance(self._course.active, MachineTrainer)
        self._dreams = self._new_dreams() if mode == "dream" or beside else None
        ends = PASSES * np.arange(1, self._course.active.batches + 1)
        training = Rhythm(int(ends[-1]), {"batch": ends, "epoch": ends[-1:]})
        self.rhythm = training if mode == "train" else Rhythm(1, {})

    def _new_dreams(self) -> Dreams:
        stack, top = self._course.stack(), self._course.layer_trainers[-1]
        count = max(_DREAMERS, len(top.classes))
        return Dreams.begin(stack, top.base, count, Draws(~self._key, self._tick))

    def advance(self, ticks: int) -> None:
        end = self._tick + ticks
        while self._tick < end:
            if self._mode == "train":
                self._train(end - self._tick)
            elif self._journey:
                self._journey = self._journey.stepped(Draws(self._key, self._tick))
            elif self._dreams:
                self._dreams = self._dreams.stepped(Draws(self._key, self._tick))
            self._tick += 1

    def _train(self, most: int) -> None:
        trainer = self._course.active
        unmeasured = PASSES * self._monitors[trainer.token].curves.until_due(trainer.updates)
        if trainer.ticks_left:
            self._tick += trainer.skip(min(most, unmeasured))
        self._course.advance()
        trainer = self._course.active
        if trainer.token not in self._monitors:  # one pass in, its weights are as they began
            self._follow_course()
            self._enter("train")
        if trainer.ticks % PASSES:
            return
        if self._dreams:
            self._dreams = self._dreams.stepped(Draws(self._key, self._tick))
        monitor = self._monitors[trainer.token]
        if monitor.curves.due(trainer.updates) or trainer.epochs == trainer.planned_epochs:
            latest = measured(monitor, trainer, self._study.data)
            self._monitors = {**self._monitors, trainer.token: latest}

    def apply(self, event: Event) -> None:
        mode = self._mode
        match event:
            case SetParameters(changes):
                old, self.parameters = self.parameters, self.parameters.changed(changes)
                if self.parameters.restarts_from(old):
                    self.restart(self.seed)
                    return
                self._course.use(self.parameters)
                mode = mode if self._course.active.token in self._monitors else "train"
            case SetData(data):
                if not data.train.classes:
                    then = "stop" if self.parameters.then in SUPERVISED else self.parameters.then
                    self.parameters = self.parameters.changed({"labels": "apart", "then": then})
                self._study, self._picture = Study(data), watched(data).chances(slice(1))[0]
                self.restart(self.seed)
                return
            case Retrain(layer):
                self._course.redo_from(layer)
                mode = "train"
            case SetMode(mode):
                pass
            case SetPicture(picture):
                if picture.shape != self._picture.shape:
                    raise InputError(f"A picture needs {len(self._picture):,} values.")
                self._picture, mode = picture, "draw"
            case _:
                raise InputError(f"{type(event).__name__} does not apply to a stack")
        self._follow_course()
        self._enter(mode)

    def ticks_to_finish(self) -> int | None:
        if self._journey:
            return self._journey.length - len(self._journey.stops) % self._journey.length
        planned = self._mode == "train" and not self._course.finished
        return sum(self._course.ticks_left()) if planned else None

    def verdict(self) -> str:
        if self._journey:
            chances, classes = self._journey.label_chances, self._journey.stack.classes
            reading = "" if chances is None else f", read as {classes[chances.argmax()]}"
            return f"Up and back down{reading}. Draw another, or play on to send the result up."
        trainer = self._course.active
        if not isinstance(trainer, ClassifierTrainer):
            return "Training is done. Try Draw or Dream, or add a layer."
        names = (classifier.name for classifier in trainer.classifiers)
        results = ", ".join(f"{n} {a:.1%}" for n, a in zip(names, self._accuracies(), strict=True))
        tested = labelled(self._study.data)
        kind = "test" if tested is self._study.data.test else "training"
        return f"Finished. Right on all {len(tested):,} {kind} examples: {results}."

    def _accuracies(self) -> list[float]:
        trainer, tested = self._course.active, labelled(self._study.data)
        if not isinstance(trainer, ClassifierTrainer):
            return []
        truths = class_numbers(tested, trainer.examples.classes)
        return [float((each.read(tested) == truths).mean()) for each in trainer.classifiers]

    def metrics(self) -> dict[str, float]:
        trainer, recipe = self._course.active, self.parameters
        learner = next(t for t in reversed(self._course.trainers) if isinstance(t, RbmTrainer))
        _, train, _, error = measured(
            self._monitors[learner.token], learner, self._study.data
        ).curves.rows[-1]
        metrics = {"stage": len(self._course.trainers), "epoch": trainer.epochs}
        metrics["reconstruction_error"] = float(error)
        if recipe.then != "machine":
            metrics["free_energy"] = float(train)
        if recipe.then in SUPERVISED:  # nothing is named rightly before there is a classifier
            names = entrant_names(recipe)
            keys = (f"accuracy_{name.lower().replace(' ', '_')}" for name in names)
            metrics |= dict(zip(keys, self._accuracies() or [0.0] * len(names), strict=True))
        return metrics

    def _clock(self) -> str:
        if self._journey:
            return f"trip {self._journey.trip:,}"
        if self._dreams and self._mode == "dream":
            return f"Gibbs step {self._dreams.steps:,}"
        return f"epoch {self._course.active.epochs:,.2f}"

    def snapshot(self) -> StackSnapshot:
        course, monitors = self._course.copy(), list(self._monitors.values())
        active, latest = course.active, monitors[-1]
        if isinstance(active, ClassifierTrainer) and isinstance(latest, ClassifierMonitor):
            monitors[-1] = latest.up_to_date(active)
        return StackSnapshot(
            tick=self._tick,
            seed=self.seed,
            parameters=self.parameters,
            clock=self._clock(),
            data=self._study.data,
            stack=course.stack(),
            trainers=course.trainers,
            monitors=tuple(monitors),
            work_left=course.work_left(),
            planned=not course.finished,
            mode=self._mode,
            journey=self._journey,
            dreams=self._dreams,
        )
