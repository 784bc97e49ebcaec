"""Greedy training of a stack and what follows it, and trying the result out."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from types import MappingProxyType
from typing import Any

import numpy as np

from simulator.core.events import Event, SetParameters
from simulator.core.experiment import Experiment
from simulator.core.step_schedule import EVERY_TICK, StepSchedule
from simulator.deep.accuracy import label_log_probabilities, labelled, reader_names
from simulator.deep.base_trainer import PASSES
from simulator.deep.classifier import ClassifierTrainer
from simulator.deep.dreams import Dreams
from simulator.deep.examples import class_numbers
from simulator.deep.outcomes import outcome_of
from simulator.deep.parameters import SUPERVISED, StackParameters
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.train_stack import settings_to_learn_on
from simulator.deep.training_plan import TrainingPlan
from simulator.deep.units import Draws
from simulator.errors import InputError
from simulator.experiments.stack.codec import StackCodec
from simulator.experiments.stack.events import LearnOn, Retrain, SetData, SetPicture, SetStackMode
from simulator.experiments.stack.monitors import ClassifierMonitor, Monitor, measured
from simulator.experiments.stack.round_trip import RoundTrip
from simulator.experiments.stack.snapshot import StackMode, StackSnapshot
from simulator.experiments.stack.state import (
    StackSetup,
    StackState,
    belief_net_of,
    dreamers_of,
    has_dreams,
)
from simulator.files.bundled import bundled_model, digit_set
from simulator.kernels.random import Stream, stream_key


def _on_digits(small: bool = False, model: str = "", mode: StackMode = "train") -> StackSetup:
    return StackSetup(digit_set(small), bundled_model(model) if model else None, mode)


@lru_cache(maxsize=4)
def _training_schedule(batches: int) -> StepSchedule:
    ends = PASSES * np.arange(1, batches + 1)
    return StepSchedule(int(ends[-1]), {"batch": ends, "epoch": ends[-1:]})


class StackExperiment(Experiment[StackSetup, StackParameters, StackState]):
    """Training a stack. A tick is one pass, and so is any step while drawing or dreaming."""

    name = "stack"
    grains = ("pass", "batch", "epoch")
    events = (SetStackMode, SetData, LearnOn, Retrain, SetPicture)
    setup_type = StackSetup
    builders = MappingProxyType({"digits": _on_digits})
    parameter_type = StackParameters
    codec = StackCodec()

    def __init__(
        self,
        setup: StackSetup,
        parameters: Mapping[str, Any],
        seed: int,
        resume: tuple[int, StackState] | None = None,
    ) -> None:
        super().__init__(setup, setup.suggestions(parameters) | dict(parameters), seed, resume)

    @property
    def step_schedule(self) -> StepSchedule:
        if self.state.mode != "train":
            return EVERY_TICK
        return _training_schedule(self.state.plan.active.batches)

    @property
    def offset(self) -> int:
        return self.state.plan.active.offset if self.state.mode == "train" else 0

    @property
    def nbytes(self) -> int:
        # Checkpoints from an earlier, larger trainer may still be held.
        return max(trainer.nbytes for trainer in self.state.plan.trainers) + 50_000

    @property
    def _key(self) -> np.uint64:
        return stream_key(self.seed, Stream.PROBE)

    def first(self) -> StackState:
        plan = self.setup.plan(self.parameters, self.seed)
        return self._entered(plan, (), self.setup.mode, tick=0)

    def _entered(
        self, plan: TrainingPlan, monitors: tuple[Monitor, ...], mode: StackMode, tick: int
    ) -> StackState:
        """The state on entering `mode`. Trainers beyond those in `monitors` are given their own."""
        unwatched = plan.trainers[len(monitors) :]
        monitors += tuple(measured(None, trainer, self.setup.data) for trainer in unwatched)
        round_trip = RoundTrip(plan.stack(), self.setup.picture) if mode == "draw" else None
        dreams = None
        if has_dreams(plan, mode):
            base = plan.layer_trainers[-1].base
            dreams = Dreams.begin(
                belief_net_of(plan), base, dreamers_of(plan), Draws(~self._key, tick)
            )
        return StackState(
            plan=plan, monitors=monitors, mode=mode, round_trip=round_trip, dreams=dreams
        )

    def after(self, ticks: int) -> StackState:
        state = self.state
        if state.mode == "train":
            return self._trained(self.tick + ticks)
        key = self._key
        for tick in range(self.tick, self.tick + ticks):
            if state.round_trip:
                state = replace(state, round_trip=state.round_trip.stepped(Draws(key, tick)))
            elif state.dreams:
                state = replace(state, dreams=state.dreams.stepped(Draws(key, tick)))
        return state

    def _trained(self, end: int) -> StackState:
        plan = self.state.plan.copy()
        state = replace(self.state, plan=plan)
        tick = self.tick
        while tick < end:
            trainer = plan.active
            if trainer.ticks_left:
                unmeasured = PASSES * state.monitors[-1].curves.until_due(trainer.updates)
                tick += trainer.skip(min(end - tick, unmeasured))
            plan.advance()
            if plan.active is not trainer:  # one pass in, its weights are as they began
                state = self._entered(plan, state.monitors, "train", tick)
            if plan.active.ticks % PASSES == 0:
                state = self._after_batch(state, tick)
            tick += 1
        return state

    def _after_batch(self, state: StackState, tick: int) -> StackState:
        trainer = state.plan.active
        if state.dreams:
            state = replace(state, dreams=state.dreams.stepped(Draws(self._key, tick)))
        *below, monitor = state.monitors
        if monitor.curves.due(trainer.updates) or trainer.epochs == trainer.planned_epochs:
            state = replace(state, monitors=(*below, measured(monitor, trainer, self.setup.data)))
        return state

    def _following(self, setup: StackSetup, changes: Mapping[str, Any]) -> dict[str, Any]:
        """The new defaults, under `setup` and `changes`, of what is still at its old default."""
        now = self.parameters.model_dump()
        old = self.setup.suggestions(now)
        untouched = {name for name in old if now[name] == old[name]} - changes.keys()
        new = setup.suggestions({k: v for k, v in now.items() if k not in untouched} | {**changes})
        return {name: new[name] for name in untouched}

    def apply(self, event: Event) -> None:
        if isinstance(event, SetParameters):
            following = self._following(self.setup, event.changes)
            following.pop("spread", None)  # a new one would throw the trained layers away
            event = SetParameters({**following, **event.changes})
        super().apply(event)

    def handle(self, event: Event) -> None:
        plan = self.state.plan.copy()
        match event:
            case SetData(data):
                self._start_over(StackSetup(data))
            case LearnOn(data):
                stack = plan.whole_stack()
                settings_to_learn_on(stack, data.train)  # refuses data that does not fit
                self._start_over(StackSetup(data, stack, learns_on=True))
            case Retrain(layer):
                plan.redo_from(layer)
                self._go_on_with(plan, "train")
            case SetStackMode(mode):
                self._go_on_with(plan, mode)
            case SetPicture(picture):
                width = self.setup.data.train.width
                if picture.shape != (width,):
                    raise InputError(f"A picture needs {width:,} values.")
                self.setup = replace(self.setup, drawing=picture)
                self._go_on_with(plan, "draw")

    def _start_over(self, setup: StackSetup) -> None:
        setup = replace(setup, suited=self.setup.suited)
        changes: dict[str, Any] = {}
        if not setup.data.train.classes:
            then = "stop" if self.parameters.then in SUPERVISED else self.parameters.then
            changes = {"labels": "apart", "then": then}
        if setup.data.train.gaps is not None:
            changes["then"] = "stop"
        self.parameters = self.parameters.changed(self._following(setup, changes) | changes)
        self.setup = setup
        self.restart(self.seed)

    def retune(self, old: StackParameters, changes: Mapping[str, Any]) -> None:
        plan = self.state.plan.copy()
        plan.use(self.parameters)
        nothing_new = len(self._monitors_left(plan)) == len(plan.trainers)
        self._go_on_with(plan, self.state.mode if nothing_new else "train")

    def _monitors_left(self, plan: TrainingPlan) -> tuple[Monitor, ...]:
        """The monitors of those trainers that `plan` has kept."""
        kept = {trainer.token for trainer in plan.trainers}
        pairs = zip(self.state.plan.trainers, self.state.monitors, strict=True)
        return tuple(monitor for trainer, monitor in pairs if trainer.token in kept)

    def _go_on_with(self, plan: TrainingPlan, mode: StackMode) -> None:
        self.state = self._entered(plan, self._monitors_left(plan), mode, self.tick)

    def ticks_to_finish(self) -> int | None:
        state = self.state
        if round_trip := state.round_trip:
            return round_trip.length - len(round_trip.stops) % round_trip.length
        if state.mode != "train" or state.plan.finished:
            return None
        return sum(state.plan.ticks_left())

    def verdict(self) -> str:
        if round_trip := self.state.round_trip:
            reading = ""
            if round_trip.label_probabilities is not None:
                reading = (
                    f", read as {round_trip.stack.classes[round_trip.label_probabilities.argmax()]}"
                )
            return f"Up and back down{reading}. Draw another, or play on to send the result up."
        outcome = outcome_of(self.state.plan, self.setup.data)
        if outcome.kind == "learned" and self.parameters.then == "stop":
            outcome = replace(outcome, advice="Try Draw or Dream, or add a layer.")
        return str(outcome)

    def _accuracies(self) -> list[float]:
        data = self.setup.data
        tested = labelled(data)
        truths = class_numbers(tested, data.train.classes)
        readings = label_log_probabilities(self.state.plan.active, tested)
        return [float((each.argmax(axis=1) == truths).mean()) for each in readings]

    def metrics(self) -> dict[str, float]:
        plan = self.state.plan
        parameters = self.parameters
        top = max(k for k, each in enumerate(plan.trainers) if isinstance(each, RbmTrainer))
        monitor = measured(self.state.monitors[top], plan.trainers[top], self.setup.data)
        _, free_energy, _, error = monitor.curves.rows[-1]
        metrics = {"stage": len(plan.trainers), "epoch": plan.active.epochs}
        metrics["reconstruction_error"] = float(error)
        if parameters.then != "machine":
            metrics["free_energy"] = float(free_energy)
        if names := reader_names(parameters):  # the accuracy is zero until there is a classifier
            keys = (f"accuracy_{name.lower().replace(' ', '_')}" for name in names)
            metrics |= dict(zip(keys, self._accuracies() or [0.0] * len(names), strict=True))
        return metrics

    def clock(self) -> str:
        state = self.state
        if state.round_trip:
            return f"trip {state.round_trip.trip:,}"
        if state.dreams and state.mode == "dream":
            return f"Gibbs step {state.dreams.steps:,}"
        return f"epoch {state.plan.active.epochs:,.2f}"

    def snapshot(self) -> StackSnapshot:
        state = self.state
        plan = state.plan
        *below, latest = state.monitors
        if isinstance(plan.active, ClassifierTrainer) and isinstance(latest, ClassifierMonitor):
            latest = latest.up_to_date(plan.active)
        return self.make_snapshot(
            StackSnapshot,
            data=self.setup.data,
            stack=plan.stack(),
            whole_stack=plan.whole_stack(),
            trainers=plan.trainers,
            monitors=(*below, latest),
            work_left=plan.work_left(),
            planned=not plan.finished,
            mode=state.mode,
            round_trip=state.round_trip,
            dreams=state.dreams,
        )
