"""Repairing a damaged picture with an RBM, which can first be trained on other pictures."""

import math
from dataclasses import replace
from functools import lru_cache
from types import MappingProxyType

import numpy as np

from simulator.core.curves import Curves
from simulator.core.events import Event
from simulator.core.experiment import Experiment
from simulator.deep.base_trainer import PASSES
from simulator.deep.completion import STEPS, Repair, evidence_of
from simulator.deep.examples import Dataset
from simulator.deep.outcomes import layer_outcome
from simulator.deep.rbm import Rbm
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.training_plan import TrainingPlan
from simulator.experiments.memory.repair_codec import RepairCodec
from simulator.experiments.memory.repair_state import (
    CHAINS,
    Brush,
    Cue,
    DigitRepairParameters,
    DigitRepairSetup,
    RepairParameters,
    RepairSetup,
    RepairSnapshot,
    RepairState,
    ShowPicture,
    TrainAgain,
    data_of,
    digit_of,
    training_parameters,
)
from simulator.files.bundled import bundled_model
from simulator.kernels.random import Stream, stream_key
from simulator.learning_outcome import Outcome

_PASSES_A_TICK = 10 * PASSES


def _threes() -> DigitRepairSetup:
    return DigitRepairSetup(rbm=bundled_model("threes").layers[0], digit="3")


@lru_cache(maxsize=2)
def _machine_outcome(rbm: Rbm, data: Dataset, seed: int) -> Outcome:
    parameters = training_parameters(data.train, rbm.hidden)
    return layer_outcome(RbmTrainer(data.train, parameters, seed, (), rbm), data)


class RepairExperiment(Experiment[RepairSetup, RepairParameters, RepairState]):
    """Repairing a picture.

    A tick is a Gibbs step, after ten batches while in training. A trained machine becomes part of
    the set-up, so it outlasts a restart.
    """

    name = "repair"
    events = (ShowPicture, Brush, TrainAgain)
    setup_type = RepairSetup
    keeps_progress = True
    parameter_type = RepairParameters
    codec = RepairCodec(RepairSetup)

    @property
    def nbytes(self) -> int:
        plan = self.state.plan
        training = plan.active.nbytes if plan else 0
        return super().nbytes + 4 * self.state.repair.probabilities.nbytes + training

    @property
    def _data(self) -> Dataset:
        return data_of(self.setup, self.parameters)

    @property
    def _index(self) -> int | None:
        """The place of the picture on show, counting round and round."""
        index = self.setup.index
        return None if index is None else index % len(self._data.test or self._data.train)

    def _cue(self) -> Cue:
        pictures = self._data.test or self._data.train
        index = self._index
        original = None if index is None else pictures.levels[index] > 0
        source = np.zeros(pictures.width, bool) if original is None else original
        seen, unknown = self.parameters.done_to(source, pictures.shape, self.seed, index or 0)
        for brush in self.setup.strokes:
            seen[list(brush.pixels)] = brush.tool in ("scribble", "draw")
            unknown[list(brush.pixels)] = brush.tool in ("erase", "scribble")
        return Cue(original, seen, unknown)

    def _begun(self, rbm: Rbm, plan: TrainingPlan | None) -> RepairState:
        """The state in which the repair of the present cue begins."""
        cue = self._cue()
        evidence = evidence_of(cue.seen[None], ~cue.unknown[None], self.parameters.noise)
        repair = Repair.begin(rbm, evidence, CHAINS, stream_key(self.seed, Stream.CHAIN))
        return RepairState(plan=plan, rbm=rbm, cue=cue, repair=repair, errors=Curves(1))

    def first(self) -> RepairState:
        hidden = self.parameters.hidden
        rbm = self.setup.rbm
        if rbm and rbm.hidden == hidden and self.setup.digit == digit_of(self.parameters):
            return self._begun(rbm, None)
        train = self._data.train
        plan = TrainingPlan(train, training_parameters(train, hidden), self.seed)
        return self._begun(plan.layers[0], plan)

    def _trained_on(self, state: RepairState, plan: TrainingPlan) -> RepairState:
        left = min(_PASSES_A_TICK, sum(plan.ticks_left()))
        while left:
            left -= plan.advance(left)
        if plan.finished:
            return self._begun(plan.layers[0], None)
        return replace(state, plan=plan, rbm=plan.layers[0], repair=state.repair.forgetting())

    def after(self, ticks: int) -> RepairState:
        state = self.state
        for _ in range(ticks):
            if state.plan:
                state = self._trained_on(state, state.plan.copy())
            repair = state.repair.stepped(state.rbm)
            errors = state.errors
            if errors.due(repair.step):
                wrong = state.wrong(repair.visible[0]), state.wrong(repair.means[0])
                errors = errors.extended([repair.step, *wrong])
            state = replace(state, repair=repair, errors=errors)
        return state

    def advance(self, ticks: int) -> None:
        training = self.state.plan is not None
        super().advance(ticks)
        if training and self.state.plan is None:
            self.setup = replace(self.setup, rbm=self.state.rbm, digit=digit_of(self.parameters))

    def handle(self, event: Event) -> None:
        match event:
            case ShowPicture(index):
                self.setup = replace(self.setup, index=index, strokes=())
                self.setup = replace(self.setup, index=self._index)
            case Brush():
                self.setup = replace(self.setup, strokes=(*self.setup.strokes, event))
            case TrainAgain():
                self.setup = replace(self.setup, rbm=None, digit="")
                self.restart(self.seed)

    def apply(self, event: Event) -> None:
        """Whatever has changed, the repair begins again; training goes on."""
        data = self._data
        super().apply(event)
        if self._data is not data:
            self.setup = replace(self.setup, index=0, strokes=())
        self.state = self._begun(self.state.rbm, self.state.plan)

    def clock(self) -> str:
        if plan := self.state.plan:
            return f"epoch {plan.active.epochs:,.0f}"
        return f"step {self.state.repair.step:,}"

    def ticks_to_finish(self) -> int | None:
        if plan := self.state.plan:
            return math.ceil(sum(plan.ticks_left()) / _PASSES_A_TICK) + STEPS - 1
        return max(0, STEPS - self.state.repair.step) or None

    def verdict(self) -> str:
        now = self.snapshot()
        if now.cue.original is None:
            return "Completed."
        ours = now.wrong(now.repair.means[0])
        plain = now.wrong(now.plain_guess)
        result = f"{ours} pixels are wrong, against {plain} without the machine."
        helped = ours < plain or not ours
        text = f"{'Repaired' if helped else 'No gain on this picture'}: {result}"
        if now.data.test is None:
            text += " It has learned from this very picture."
        if helped and self.setup.data is None:
            return text
        outcome = _machine_outcome(now.rbm, now.data, self.seed)
        if outcome.kind != "learned":
            # The epochs and the rate are not among this scene's settings.
            return f"{text} {replace(outcome, advice='Try more pictures, or resize the machine.')}"
        return text if helped else f"{text} {replace(outcome, advice='Try less damage.')}"

    def metrics(self) -> dict[str, float]:
        now = self.snapshot()
        return {
            "wrong_pixels": now.wrong(now.repair.means[0]),
            "wrong_without_model": now.wrong(now.plain_guess),
        }

    def snapshot(self) -> RepairSnapshot:
        return self.make_snapshot(
            RepairSnapshot, **vars(self.state), data=self._data, index=self._index
        )


class DigitRepairExperiment(RepairExperiment):
    """Repairing one of the bundled digits."""

    name = "digit-repair"
    setup_type = DigitRepairSetup
    builders = MappingProxyType({"threes": _threes})
    parameter_type = DigitRepairParameters
    codec = RepairCodec(DigitRepairSetup)
