"""Greedy training of a stack and what follows it, and trying the result out."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from types import MappingProxyType
from typing import Any

import numpy as np

from simulator.core.events import Event
from simulator.core.experiment import Experiment
from simulator.core.step_schedule import EVERY_TICK, StepSchedule
from simulator.deep.classifier import ClassifierTrainer, entrant_names
from simulator.deep.dreams import Dreams
from simulator.deep.examples import class_numbers
from simulator.deep.parameters import SUPERVISED, StackRecipe
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.trainer import PASSES
from simulator.deep.training_plan import Course
from simulator.deep.units import Draws
from simulator.errors import InputError
from simulator.experiments.stack.codec import StackCodec
from simulator.experiments.stack.events import Retrain, SetData, SetMode, SetPicture
from simulator.experiments.stack.journey import Journey
from simulator.experiments.stack.monitors import ClassifierMonitor, Monitor, labelled, measured
from simulator.experiments.stack.snapshot import Mode, StackSnapshot
from simulator.experiments.stack.state import (
    StackState,
    Study,
    belief_net_of,
    dreamers_of,
    has_dreams,
)
from simulator.files.bundled import bundled_model, digit_set
from simulator.kernels.random import Stream, stream_key


def _on_digits(small: bool = False, model: str = "", mode: Mode = "train") -> Study:
    return Study(digit_set(small), bundled_model(model) if model else None, mode)


@lru_cache(maxsize=4)
def _training_schedule(batches: int) -> StepSchedule:
    ends = PASSES * np.arange(1, batches + 1)
    return StepSchedule(int(ends[-1]), {"batch": ends, "epoch": ends[-1:]})


class StackExperiment(Experiment[Study, StackRecipe, StackState]):
    """While drawing or dreaming, a step of any grain is one pass."""

    name = "stack"
    grains = ("pass", "batch", "epoch")
    events = (SetMode, SetData, Retrain, SetPicture)
    setup_type = Study
    builders = MappingProxyType({"digits": _on_digits})
    parameter_type = StackRecipe
    codec = StackCodec()

    @property
    def step_schedule(self) -> StepSchedule:
        if self.state.mode != "train":
            return EVERY_TICK
        return _training_schedule(self.state.course.active.batches)

    @property
    def offset(self) -> int:
        return self.state.course.active.offset if self.state.mode == "train" else 0

    @property
    def nbytes(self) -> int:
        # Checkpoints from an earlier, larger trainer may still be held.
        return max(trainer.nbytes for trainer in self.state.course.trainers) + 50_000

    @property
    def _key(self) -> np.uint64:
        return stream_key(self.seed, Stream.PROBE)

    def first(self) -> StackState:
        course = Course(self.setup.data.train, self.parameters, self.seed, self.setup.start)
        return self._entered(course, (), self.setup.mode, tick=0)

    def _entered(
        self, course: Course, monitors: tuple[Monitor, ...], mode: Mode, tick: int
    ) -> StackState:
        """The state on entering `mode`. Trainers beyond those in `monitors` are given their own."""
        unwatched = course.trainers[len(monitors) :]
        monitors += tuple(measured(None, trainer, self.setup.data) for trainer in unwatched)
        journey = Journey(course.stack(), self.setup.picture) if mode == "draw" else None
        dreams = None
        if has_dreams(course, mode):
            base = course.layer_trainers[-1].base
            dreams = Dreams.begin(
                belief_net_of(course), base, dreamers_of(course), Draws(~self._key, tick)
            )
        return StackState(
            course=course, monitors=monitors, mode=mode, journey=journey, dreams=dreams
        )

    def after(self, ticks: int) -> StackState:
        state = self.state
        if state.mode == "train":
            return self._trained(self.tick + ticks)
        key = self._key
        for tick in range(self.tick, self.tick + ticks):
            if state.journey:
                state = replace(state, journey=state.journey.stepped(Draws(key, tick)))
            elif state.dreams:
                state = replace(state, dreams=state.dreams.stepped(Draws(key, tick)))
        return state

    def _trained(self, end: int) -> StackState:
        course = self.state.course.copy()
        state = replace(self.state, course=course)
        tick = self.tick
        while tick < end:
            trainer = course.active
            if trainer.ticks_left:
                unmeasured = PASSES * state.monitors[-1].curves.until_due(trainer.updates)
                tick += trainer.skip(min(end - tick, unmeasured))
            course.advance()
            if course.active is not trainer:  # one pass in, its weights are as they began
                state = self._entered(course, state.monitors, "train", tick)
            if course.active.ticks % PASSES == 0:
                state = self._after_batch(state, tick)
            tick += 1
        return state

    def _after_batch(self, state: StackState, tick: int) -> StackState:
        trainer = state.course.active
        if state.dreams:
            state = replace(state, dreams=state.dreams.stepped(Draws(self._key, tick)))
        *below, monitor = state.monitors
        if monitor.curves.due(trainer.updates) or trainer.epochs == trainer.planned_epochs:
            state = replace(state, monitors=(*below, measured(monitor, trainer, self.setup.data)))
        return state

    def handle(self, event: Event) -> None:
        course = self.state.course.copy()
        match event:
            case SetData(data):
                if not data.train.classes:
                    then = "stop" if self.parameters.then in SUPERVISED else self.parameters.then
                    self.parameters = self.parameters.changed({"labels": "apart", "then": then})
                self.setup = Study(data)
                self.restart(self.seed)
            case Retrain(layer):
                course.redo_from(layer)
                self._go_on_with(course, "train")
            case SetMode(mode):
                self._go_on_with(course, mode)
            case SetPicture(picture):
                width = self.setup.data.train.width
                if picture.shape != (width,):
                    raise InputError(f"A picture needs {width:,} values.")
                self.setup = replace(self.setup, drawing=picture)
                self._go_on_with(course, "draw")

    def retune(self, old: StackRecipe, changes: Mapping[str, Any]) -> None:
        course = self.state.course.copy()
        course.use(self.parameters)
        nothing_new = len(self._monitors_left(course)) == len(course.trainers)
        self._go_on_with(course, self.state.mode if nothing_new else "train")

    def _monitors_left(self, course: Course) -> tuple[Monitor, ...]:
        """The monitors of those trainers that `course` has kept."""
        kept = {trainer.token for trainer in course.trainers}
        pairs = zip(self.state.course.trainers, self.state.monitors, strict=True)
        return tuple(monitor for trainer, monitor in pairs if trainer.token in kept)

    def _go_on_with(self, course: Course, mode: Mode) -> None:
        self.state = self._entered(course, self._monitors_left(course), mode, self.tick)

    def ticks_to_finish(self) -> int | None:
        state = self.state
        if journey := state.journey:
            return journey.length - len(journey.stops) % journey.length
        if state.mode != "train" or state.course.finished:
            return None
        return sum(state.course.ticks_left())

    def verdict(self) -> str:
        if journey := self.state.journey:
            reading = ""
            if journey.label_chances is not None:
                reading = f", read as {journey.stack.classes[journey.label_chances.argmax()]}"
            return f"Up and back down{reading}. Draw another, or play on to send the result up."
        trainer = self.state.course.active
        if not isinstance(trainer, ClassifierTrainer):
            return "Training is done. Try Draw or Dream, or add a layer."
        names = (classifier.name for classifier in trainer.classifiers)
        results = ", ".join(f"{n} {a:.1%}" for n, a in zip(names, self._accuracies(), strict=True))
        tested = labelled(self.setup.data)
        kind = "test" if tested is self.setup.data.test else "training"
        return f"Finished. Right on all {len(tested):,} {kind} examples: {results}."

    def _accuracies(self) -> list[float]:
        trainer = self.state.course.active
        tested = labelled(self.setup.data)
        if not isinstance(trainer, ClassifierTrainer):
            return []
        truths = class_numbers(tested, trainer.examples.classes)
        return [float((each.read(tested) == truths).mean()) for each in trainer.classifiers]

    def metrics(self) -> dict[str, float]:
        course = self.state.course
        recipe = self.parameters
        top = max(k for k, each in enumerate(course.trainers) if isinstance(each, RbmTrainer))
        monitor = measured(self.state.monitors[top], course.trainers[top], self.setup.data)
        _, free_energy, _, error = monitor.curves.rows[-1]
        metrics = {"stage": len(course.trainers), "epoch": course.active.epochs}
        metrics["reconstruction_error"] = float(error)
        if recipe.then != "machine":
            metrics["free_energy"] = float(free_energy)
        if recipe.then in SUPERVISED:  # the accuracy is zero until there is a classifier
            names = entrant_names(recipe)
            keys = (f"accuracy_{name.lower().replace(' ', '_')}" for name in names)
            metrics |= dict(zip(keys, self._accuracies() or [0.0] * len(names), strict=True))
        return metrics

    def clock(self) -> str:
        state = self.state
        if state.journey:
            return f"trip {state.journey.trip:,}"
        if state.dreams and state.mode == "dream":
            return f"Gibbs step {state.dreams.steps:,}"
        return f"epoch {state.course.active.epochs:,.2f}"

    def snapshot(self) -> StackSnapshot:
        state = self.state
        course = state.course
        *below, latest = state.monitors
        if isinstance(course.active, ClassifierTrainer) and isinstance(latest, ClassifierMonitor):
            latest = latest.up_to_date(course.active)
        return self.make_snapshot(
            StackSnapshot,
            data=self.setup.data,
            stack=course.stack(),
            trainers=course.trainers,
            monitors=(*below, latest),
            work_left=course.work_left(),
            planned=not course.finished,
            mode=state.mode,
            journey=state.journey,
            dreams=state.dreams,
        )
