"""Two-phase learning a tick at a time, and trying the result out."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.boltzmann.learner import EpochRecord, Learner
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import OFF_VALUE
from simulator.boltzmann.patterns import OFF, ON, UNKNOWN
from simulator.boltzmann.phase_correlations import PhasePlan
from simulator.boltzmann.suggested_settings import completed, followed
from simulator.core.events import Event, SetParameters
from simulator.core.experiment import Experiment
from simulator.core.step_schedule import StepSchedule
from simulator.errors import InputError
from simulator.experiments.learning.assessment import Assessor, empty_history, with_epoch
from simulator.experiments.learning.codec import LearningCodec
from simulator.experiments.learning.completion_runs import CompletionRuns
from simulator.experiments.learning.editing import after_edit, after_new_patterns
from simulator.experiments.learning.events import SetCue, SetLearningMode, SetTask
from simulator.experiments.learning.snapshot import (
    LearningMode,
    LearningSnapshot,
    NetworkActivity,
    Stage,
    moment_in,
)
from simulator.experiments.learning.state import LearningState, probe_for
from simulator.experiments.learning.training_sets import TASKS, LearningSetup
from simulator.experiments.network_edits import NETWORK_EDITS, NetworkEdit, SetWeight
from simulator.learning_outcome import Outcome


@lru_cache(maxsize=8)
def _step_schedule(plans: tuple[PhasePlan, ...], update_ticks: int) -> StepSchedule:
    """Presenting a state counts as a sweep of its own, and so does the weight update."""
    ends: dict[str, list[Ints]] = {"sweep": [], "pattern": [], "phase": [], "epoch": []}
    start = 0
    for plan in plans:
        starts = start + plan.run_length * np.arange(plan.runs)
        sweeps = starts[:, None] + 1 + len(plan.free) * np.arange(plan.sweeps + 1)
        start += plan.length
        ends["sweep"].append(sweeps.ravel())
        ends["pattern"].append(starts + plan.run_length)
        ends["phase"].append(np.array([start]))
    length = start + update_ticks
    last = np.array([length])
    return StepSchedule(
        length, {grain: np.unique(np.hstack([*e, last])) for grain, e in ends.items()}
    )


class LearningExperiment(Experiment[LearningSetup, LearningParameters, LearningState]):
    """A Boltzmann machine that learns. A tick is one neuron's update, or the weights'."""

    name = "learning"
    grains = ("neuron", "sweep", "pattern", "phase", "epoch")
    events = (SetLearningMode, SetCue, SetTask, *NETWORK_EDITS)
    setup_type = LearningSetup
    builders = TASKS
    parameter_type = LearningParameters
    codec = LearningCodec()
    _assessor: Assessor | None = None

    def __init__(
        self,
        setup: LearningSetup,
        parameters: Mapping[str, Any],
        seed: int,
        resume: tuple[int, LearningState] | None = None,
    ) -> None:
        super().__init__(setup, completed(setup.data, parameters), seed, resume)

    @property
    def assessor(self) -> Assessor:
        if self._assessor is None or self._assessor.subject != (
            self.setup,
            self.parameters,
            self.seed,
        ):
            self._assessor = Assessor(self.setup, self.parameters, self.seed)
        return self._assessor

    def copy(self) -> Self:
        twin = super().copy()
        twin._assessor = None  # its answers would fill the checkpoints, and are not for two threads
        return twin

    @property
    def step_schedule(self) -> StepSchedule:
        if probe := self.state.probe:
            return _step_schedule((probe.plan,), update_ticks=0)
        return _step_schedule(self.state.learner.plans, update_ticks=1)

    @property
    def offset(self) -> int:
        return (self.state.probe or self.state.learner).offset

    @property
    def nbytes(self) -> int:
        learner = self.state.learner
        phases = sum(phase.nbytes for phase in (learner.positive, learner.negative) if phase)
        return phases + 6 * learner.network.weights.nbytes

    def first(self) -> LearningState:
        self._assessor = None
        learner = self._new_learner()
        history = empty_history(learner.size)
        return LearningState(learner=learner, history=history, cue=self.setup.first_cue())

    def _new_learner(self) -> Learner:
        return Learner(self.setup.data, self.parameters, self.seed, start=self.setup.start)

    def after(self, ticks: int) -> LearningState:
        if self.state.probe:
            probe = self.state.probe.copy()
            probe.advance(ticks)
            return replace(self.state, probe=probe)
        learner = self.state.learner.copy()
        history = self.state.history

        def record(made: EpochRecord) -> None:
            nonlocal history
            if history.due(made.epoch):
                history = with_epoch(history, made, self.assessor.reading(made.network))

        while ticks:
            most = min(ticks // learner.epoch_length - 1, history.stride * history.most_rows // 2)
            ticks -= learner.skip(most, history.stride, record) * learner.epoch_length
            made = min(ticks, learner.epoch_length - learner.offset)
            learner.advance(made)
            ticks -= made
            if (last := learner.update) and not learner.offset:
                record(EpochRecord(learner.epoch - 1, last.before, last.rho_plus, last.rho_minus))
        return replace(self.state, learner=learner, history=history)

    def apply(self, event: Event) -> None:
        """Settings that were left as suggested follow the size and the notation of the net."""
        if isinstance(event, SetParameters):
            wanted = self.parameters.changed(event.changes)
            if wanted.restarts_from(self.parameters):
                new = self._followed(self.setup, wanted, *event.changes)
                event = SetParameters(new.model_dump())
        super().apply(event)

    def _followed(
        self, setup: LearningSetup, parameters: LearningParameters, *kept: str
    ) -> LearningParameters:
        if setup.start is not None:  # noise is never added to the user's weights unasked
            kept += ("spread",)
        return followed(self.setup.data, self.parameters, setup.data, parameters, kept)

    def handle(self, event: Event) -> None:
        match event:
            case NetworkEdit():
                self._edit(event)
            case SetTask():
                setup, parameters = after_new_patterns(self.setup, self.state.learner, event)
                self.parameters = self._followed(setup, parameters)
                self.setup = setup
                self.restart(self.seed)
            case SetLearningMode(mode):
                self._enter(mode)
            case SetCue(cue):
                width = self.setup.data.width
                if len(cue) != width or not set(cue) <= {OFF, ON, UNKNOWN}:
                    raise InputError(f"A cue needs {width} values: on, off or unknown.")
                self.state = replace(self.state, cue=np.array(cue))
                self._enter("complete")

    def _edit(self, event: NetworkEdit) -> None:
        """Names and links outlast a restart. So do weights, until learning has changed them."""
        learner = self.state.learner.copy()
        edited = event.applied_to(learner.machine())
        new_weights = isinstance(event, SetWeight) and not learner.epoch
        self.setup, self.parameters = after_edit(
            self.setup, self.parameters, self.seed, edited, new_weights
        )
        if self.tick:
            learner.use(self.parameters)
            learner.edit(edited)
        else:
            learner = self._new_learner()
        self.state = replace(self.state, learner=learner)
        self._enter(self.state.mode)

    def retune(self, old: LearningParameters, changes: Mapping[str, Any]) -> None:
        learner = self.state.learner.copy()
        learner.use(self.parameters)
        self.state = replace(self.state, learner=learner)
        self._enter(self.state.mode)

    def _enter(self, mode: LearningMode) -> None:
        state = self.state
        probe = None
        if mode != "learn":
            # Numbering runs from the tick gives each visit fresh random numbers.
            probe = probe_for(state.learner, mode, state.cue, self.seed, serial=self.tick)
        self.state = replace(state, mode=mode, probe=probe)

    def ticks_to_finish(self) -> int | None:
        learner = self.state.learner
        epochs = self.parameters.epochs - learner.epoch
        if self.state.probe or epochs <= 0:
            return None
        return epochs * learner.epoch_length - learner.offset

    def verdict(self) -> str:
        learner = self.state.learner
        if self.setup.data.is_blank:
            return "There are no patterns to learn yet. Choose Edit, and type or draw some."
        outcome = self.outcome()
        if outcome.kind == "learned":
            outcome = replace(outcome, advice="Try Complete or Dream.")
        return f"Finished {learner.epoch:,} epochs. {outcome}"

    def outcome(self) -> Outcome:
        """How learning has turned out, if it ends here."""
        return self.assessor.outcome(self.state.learner, self.state.history)

    def metrics(self) -> dict[str, float]:
        learner = self.state.learner
        assessment = self.assessor.assessment(learner.network)
        largest = float(np.abs(learner.network.weights).max())
        metrics = {"epoch": learner.epoch, "largest_weight": largest}
        if assessment.fit:
            metrics |= {"kl": assessment.fit.kl, "log_likelihood": assessment.fit.log_likelihood}
        if assessment.codes and self.setup.kind == "encoder":
            metrics["distinct_codes"] = assessment.codes.distinct
        if test := self.assessor.shift_test(learner.network, learner.epoch):
            metrics |= {f"accuracy_{k + 1}": float(share) for k, share in enumerate(test.accuracy)}
        return metrics

    def clock(self) -> str:
        epoch = f"epoch {self.state.learner.epoch:,}"
        return f"{epoch}, run {self.state.probe.runs:,}" if self.state.probe else epoch

    def _probing_moment(self, probe: CompletionRuns) -> NetworkActivity:
        temperature = self.parameters.temperature
        if probe.phase:
            first = Stage.CLAMP if self.state.mode == "complete" else Stage.RELEASE
            return replace(moment_in(probe.phase, first, temperature), run=probe.runs)
        hidden = np.zeros(self.parameters.hidden, bool)
        activity = np.append(probe.cue == ON, hidden).astype(float)
        return NetworkActivity(
            Stage.READY, activity, np.append(probe.cue != UNKNOWN, hidden), temperature
        )

    def _learning_moment(
        self, rho_plus: Floats | None, rho_minus: Floats | None
    ) -> NetworkActivity:
        learner = self.state.learner
        temperature = self.parameters.temperature
        clamped = np.zeros(learner.size, bool)
        if phase := learner.negative or learner.positive:
            first = Stage.RELEASE if learner.negative else Stage.CLAMP
            moment = moment_in(phase, first, temperature)
        elif rho_plus is not None:  # the exact estimator has means, and no states
            off = OFF_VALUE[self.parameters.states]
            rho = rho_plus if rho_minus is None else rho_minus
            stage = Stage.MEASURE_CLAMPED if rho_minus is None else Stage.MEASURE_FREE
            if rho_minus is None:
                clamped[: learner.data.width] = (learner.data.marks != UNKNOWN).any(axis=0)
            moment = NetworkActivity(
                stage, (rho.diagonal() - off) / (1 - off), clamped, temperature
            )
        else:
            return NetworkActivity(Stage.READY, np.zeros(learner.size), clamped, temperature)
        return moment if learner.offset else replace(moment, stage=Stage.UPDATE, details=None)

    def snapshot(self) -> LearningSnapshot:
        state = self.state
        learner = state.learner
        probe = state.probe
        rho_plus, rho_minus = learner.rho()
        moment = (
            self._probing_moment(probe) if probe else self._learning_moment(rho_plus, rho_minus)
        )
        update = None
        if rho_plus is not None and rho_minus is not None:
            update = (
                learner.proposed_update(rho_plus, rho_minus) if learner.offset else learner.update
            )
        showing = not probe and moment.runs > 0 and moment.stage <= Stage.MEASURE_CLAMPED
        shift_test = None
        if learner.epoch:  # not before, so that the first picture needs no compiled kernel
            patience = min(800, 0.75 * learner.epoch)
            shift_test = self.assessor.shift_test(learner.network, learner.epoch, patience)
        return self.make_snapshot(
            LearningSnapshot,
            network=learner.network,
            learner=learner,
            task=self.setup,
            mask=learner.mask,
            epoch=learner.epoch,
            mode=state.mode,
            moment=moment,
            pattern=int(learner.batch[moment.run]) if showing else None,
            rho_plus=rho_plus,
            rho_minus=rho_minus,
            update=update,
            updated=update is not None and not learner.offset,
            run_energies=(
                learner.positive.energies if learner.positive else None,
                learner.negative.energies if learner.negative else None,
            ),
            history=state.history,
            exact_before=self.assessor.fit(update.before if update else learner.network),
            assessment=self.assessor.assessment(learner.network),
            shift_test=shift_test,
            cue=probe.cue if probe else state.cue,
            completions=probe.results if probe else (),
            completion_mean=probe.mean if probe else None,
        )
