"""The Learning experiment: two-phase learning, and trying the result out."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from simulator.arrays import Ints
from simulator.boltzmann.exact import ExactFit
from simulator.boltzmann.learner import MOST_EXACT_UNITS, Learner
from simulator.boltzmann.network import OFF_VALUE, Network
from simulator.boltzmann.phase import PhasePlan
from simulator.boltzmann.recipe import Recipe
from simulator.errors import InputError
from simulator.experiments.assessment import Assessment, History, ShiftTest, assess, record_of
from simulator.experiments.base import Event, Experiment, SetParameters
from simulator.experiments.learning_snapshot import (
    LearningSnapshot,
    Mode,
    Moment,
    Stage,
    moment_in,
)
from simulator.experiments.probe import OFF, ON, UNKNOWN, Probe
from simulator.experiments.rhythm import Rhythm
from simulator.experiments.tasks import Task, shifter_accuracy
from simulator.kernels.random import Stream, stream_key


@dataclass(frozen=True)
class SetMode(Event):
    verb = "mode"
    handmade = False
    mode: Mode


@dataclass(frozen=True)
class SetCue(Event):
    """Complete from these values: OFF, ON or UNKNOWN for each visible unit."""

    cue: tuple[int, ...]


@dataclass(frozen=True)
class SetTask(Event):
    """Start over on other patterns."""

    task: Task


def _step_ends(plans: tuple[PhasePlan, ...], update_ticks: int) -> Rhythm:
    """Presenting a state counts as a sweep of its own, and so does the weight update."""
    sweeps, runs, phases, start = [], [], [], 0
    for plan in plans:
        starts = start + plan.run_length * np.arange(plan.runs)
        sweeps.append((starts[:, None] + 1 + len(plan.free) * np.arange(plan.sweeps + 1)).ravel())
        runs.append(starts + plan.run_length)
        start += plan.length
        phases.append(np.array([start]))
    length = start + update_ticks
    ends = {"sweep": sweeps, "pattern": runs, "phase": phases, "epoch": []}
    last = np.array([length])
    return Rhythm(length, {grain: np.unique(np.hstack([*e, last])) for grain, e in ends.items()})


class LearningExperiment(Experiment):
    grains = ("neuron", "sweep", "pattern", "phase", "epoch")
    edits = (SetMode,)
    parameters: Recipe

    def __init__(self, task: Task, parameters: Mapping[str, Any], seed: int) -> None:
        self._task, self.parameters = task, Recipe.checked(parameters)
        self.restart(seed)

    @property
    def tick(self) -> int:
        return self._tick

    @property
    def offset(self) -> int:
        return (self._probe or self._learner).offset

    @property
    def nbytes(self) -> int:
        learner = self._learner
        phases = sum(phase.nbytes for phase in (learner.positive, learner.negative) if phase)
        return phases + 6 * learner.network.weights.nbytes

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._learner, twin._probe = self._learner.copy(), self._probe and self._probe.copy()
        twin._assessment, twin._fits, twin._shift_test = None, {}, None  # easily worked out again
        return twin

    def restart(self, seed: int) -> None:
        self.seed, self._tick = seed, 0
        self._learner = Learner(self._task.data, self.parameters, seed)
        # Enumerating over 16 units at every epoch would take far longer than the learning.
        extra = self._learner.size - 16 if self._learner.size <= MOST_EXACT_UNITS else 0
        self._history = History(stride=2 ** max(0, extra))
        self._probe_key = stream_key(seed, Stream.PROBE)
        self._assessment: Assessment | None = None
        self._shift_test: ShiftTest | None = None
        self._fits: dict[Network, ExactFit] = {}
        self._cue: Ints = self._task.first_cue()
        self._enter("learn")

    def _enter(self, mode: Mode) -> None:
        self._mode, self._probe = mode, None
        if mode == "learn":
            self.rhythm = _step_ends(self._learner.plans, update_ticks=1)
            return
        cue = self._cue if mode == "complete" else np.full_like(self._cue, UNKNOWN)
        # Numbering runs from the tick gives each visit fresh random numbers.
        self._probe = Probe(self._learner.network, self.parameters, cue, self._probe_key, self.tick)
        self.rhythm = _step_ends((self._probe.plan,), update_ticks=0)

    def advance(self, ticks: int) -> None:
        if self._probe:
            self._probe.advance(ticks)
            self._tick += ticks
            return
        learner = self._learner
        while ticks:
            unrecorded = -learner.epoch % self._history.stride
            most = min(unrecorded, ticks // learner.epoch_length - 1)
            skipped = learner.skip(most) * learner.epoch_length
            self._tick, ticks = self._tick + skipped, ticks - skipped
            # The update goes by itself, so that the tick count stays right if it diverges.
            stride = max(1, min(ticks, learner.epoch_length - 1 - learner.offset))
            learner.advance(stride)
            self._tick, ticks = self._tick + stride, ticks - stride
            if learner.offset == 0 and (learner.epoch - 1) % self._history.stride == 0:
                self._record_epoch()

    def _record_epoch(self) -> None:
        update = self._learner.update
        assert update is not None
        record = record_of(self._learner.epoch - 1, update, self._fit(update.before))
        self._history = self._history.extended(record)

    def _fit(self, network: Network) -> ExactFit | None:
        """Keeps the latest two: snapshots ask for the weights before and after an update."""
        if network.size > MOST_EXACT_UNITS:
            return None
        fit = self._fits.get(network) or ExactFit(
            network, self._task.data, self.parameters.temperature
        )
        self._fits = dict(
            [*(pair for pair in self._fits.items() if pair[0] is not network), (network, fit)][-2:]
        )
        return fit

    def apply(self, event: Event) -> None:
        match event:
            case SetParameters(changes):
                old, self.parameters = self.parameters, self.parameters.changed(changes)
                if self.parameters.restarts_from(old):
                    self.restart(self.seed)
                else:
                    self._learner.use(self.parameters)
                    self._assessment, self._fits, self._shift_test = None, {}, None
                    self._enter(self._mode)
            case SetTask(task):
                self._task = task
                self.restart(self.seed)
            case SetMode(mode):
                self._enter(mode)
            case SetCue(cue):
                if len(cue) != len(self._cue) or not set(cue) <= {OFF, ON, UNKNOWN}:
                    raise InputError(f"A cue needs {len(self._cue)} values: on, off or unknown.")
                self._cue = np.array(cue)
                self._enter("complete")
            case _:
                raise InputError(f"{type(event).__name__} does not apply to learning")

    def ticks_to_finish(self) -> int | None:
        epochs = self.parameters.epochs - self._learner.epoch
        return None if self._probe or epochs <= 0 else epochs * self.rhythm.length - self.offset

    def verdict(self) -> str:
        assessment, findings = self._assessed(), []
        if assessment.fit:
            findings.append(f"KL = {assessment.fit.kl:.3f}")
        if assessment.codes and self._task.kind == "encoder":
            findings.append(f"{assessment.codes.distinct} of {len(self._task.data.on)} codes")
        if test := self._tested(patience=0):
            findings.append(f"{test.accuracy.mean():.0%} of shifts named")
        outcome = f": {', '.join(findings)}" if findings else ""
        return (
            f"Finished {self._learner.epoch:,} epochs{outcome}. "
            "Try Complete or Dream, or play on to keep learning."
        )

    def _assessed(self) -> Assessment:
        network = self._learner.network
        if self._assessment is None or self._assessment.network is not network:
            self._assessment = assess(network, self._task, self.parameters, self._fit(network))
        return self._assessment

    def _tested(self, patience: float) -> ShiftTest | None:
        """The shifter's test costs some 25 epochs, so one up to `patience` epochs old will do."""
        learner, test = self._learner, self._shift_test
        if self._task.kind == "shifter" and not (test and learner.epoch - test.epoch <= patience):
            accuracy = shifter_accuracy(
                learner.network, self.parameters, learner.data, ~self._probe_key
            )
            self._shift_test = ShiftTest(learner.epoch, accuracy)
        return self._shift_test

    def metrics(self) -> dict[str, float]:
        assessment, weights = self._assessed(), self._learner.network.weights
        metrics = {"epoch": self._learner.epoch, "largest_weight": float(np.abs(weights).max())}
        if assessment.fit:
            metrics |= {"kl": assessment.fit.kl, "log_likelihood": assessment.fit.log_likelihood}
        if assessment.codes and self._task.kind == "encoder":
            metrics["distinct_codes"] = assessment.codes.distinct
        if test := self._tested(patience=0):
            metrics |= {f"accuracy_{k + 1}": float(share) for k, share in enumerate(test.accuracy)}
        return metrics

    def _moment(self) -> Moment:
        learner, probe, temperature = self._learner, self._probe, self.parameters.temperature
        activity, clamped = np.zeros(learner.size), np.zeros(learner.size, bool)
        if probe and probe.phase:
            first = Stage.CLAMP if self._mode == "complete" else Stage.RELEASE
            return replace(moment_in(probe.phase, first, temperature), run=probe.runs)
        if probe:
            visible = slice(len(probe.cue))
            activity[visible], clamped[visible] = probe.cue == ON, probe.cue != UNKNOWN
            return Moment(Stage.READY, activity, clamped, temperature)
        rho_plus, rho_minus = learner.rho()
        if phase := learner.negative or learner.positive:
            first = Stage.RELEASE if learner.negative else Stage.CLAMP
            moment = moment_in(phase, first, temperature)
        elif rho_plus is not None:
            off, rho = (
                OFF_VALUE[self.parameters.states],
                rho_plus if rho_minus is None else rho_minus,
            )
            stage = Stage.MEASURE_CLAMPED if rho_minus is None else Stage.MEASURE_FREE
            clamped[: learner.data.width] = rho_minus is None
            moment = Moment(stage, (rho.diagonal() - off) / (1 - off), clamped, temperature)
        else:
            return Moment(Stage.READY, activity, clamped, temperature)
        return moment if learner.offset else replace(moment, stage=Stage.UPDATE, working=None)

    def snapshot(self) -> LearningSnapshot:
        learner, probe, moment = self._learner, self._probe, self._moment()
        rho_plus, rho_minus = learner.rho()
        measured = rho_plus is not None and rho_minus is not None
        updated = measured and learner.offset == 0
        update = learner.update if updated else None
        if rho_plus is not None and rho_minus is not None and not updated:
            update = learner.proposed_update(rho_plus, rho_minus)
        showing = not probe and moment.runs > 0 and moment.stage <= Stage.MEASURE_CLAMPED
        positive, negative = learner.positive, learner.negative
        return LearningSnapshot(
            tick=self._tick,
            seed=self.seed,
            parameters=self.parameters,
            clock=f"epoch {learner.epoch:,}" + (f", run {probe.runs:,}" if probe else ""),
            network=learner.network,
            task=self._task,
            mask=learner.mask,
            epoch=learner.epoch,
            mode=self._mode,
            moment=moment,
            pattern=int(learner.batch[moment.run]) if showing else None,
            rho_plus=rho_plus,
            rho_minus=rho_minus,
            update=update,
            updated=updated,
            run_energies=(
                positive.energies.copy() if positive else None,
                negative.energies.copy() if negative else None,
            ),
            history=self._history,
            exact_before=self._fit(update.before if update else learner.network),
            assessment=self._assessed(),
            # Not before the first epoch, so that the first picture needs no compiled kernel.
            shift_test=self._tested(min(800, 0.75 * learner.epoch)) if learner.epoch else None,
            cue=probe.cue if probe else self._cue,
            completions=probe.results if probe else (),
            completion_mean=probe.mean if probe else None,
        )
