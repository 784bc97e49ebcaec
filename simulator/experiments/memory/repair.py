"""Repairing a damaged picture with an RBM, which can first be trained on other pictures."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property
from types import MappingProxyType
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import Field

from simulator.arrays import Array, Bools, Singles, frozen
from simulator.core.codec import Codec, Context
from simulator.core.curves import Curves, pack_curves, unpack_curves
from simulator.core.events import Event
from simulator.core.experiment import Experiment
from simulator.core.snapshot import Snapshot
from simulator.deep.base_trainer import PASSES, batches_in
from simulator.deep.completion import STEPS, Repair, evidence_of
from simulator.deep.examples import Dataset, Examples
from simulator.deep.parameters import StackParameters
from simulator.deep.rbm import Rbm
from simulator.deep.stack import Stack
from simulator.deep.train_stack import suggested_parameters
from simulator.deep.training_plan import TrainingPlan
from simulator.experiments.memory.memories import Damage
from simulator.files.bundled import bundled_digits, bundled_model
from simulator.files.saved.fields import Fields, Packed, pack_optional
from simulator.files.saved.models import (
    pack_dataset,
    pack_rbm,
    unpack_dataset,
    unpack_rbm,
)
from simulator.files.saved.trainers import pack_plan, unpack_plan
from simulator.kernels.random import Stream, stream_key
from simulator.parameters import FormField

Tool = Literal["erase", "scribble", "draw", "rub"]
_CHAINS = 32
_UPDATES = 5000
_PASSES_A_TICK = 10 * PASSES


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


def _threes() -> DigitRepairSetup:
    return DigitRepairSetup(rbm=bundled_model("threes").layers[0], digit="3")


def _digit_of(parameters: RepairParameters) -> str:
    return parameters.digit if isinstance(parameters, DigitRepairParameters) else ""


def _data_of(setup: RepairSetup, parameters: RepairParameters) -> Dataset:
    return setup.data or pictures_of(_digit_of(parameters))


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


class RepairCodec(Codec[RepairSetup, RepairParameters, RepairState]):
    def __init__(self, setup_type: type[RepairSetup]) -> None:
        self._setup_type = setup_type

    def pack_setup(self, setup: RepairSetup) -> Packed:
        return {
            "data": pack_optional(setup.data, pack_dataset),
            "trained": pack_optional(setup.rbm, pack_rbm),
            "trained_digit": setup.digit,
            "index": setup.index,
            "strokes": [{"pixels": brush.pixels, "tool": brush.tool} for brush in setup.strokes],
        }

    def unpack_setup(self, saved: Fields) -> RepairSetup:
        data = unpack_dataset(saved.part("data")) if self._setup_type is RepairSetup else None
        width = (data or pictures_of("0")).train.width
        strokes = (
            Brush(
                stroke.each("pixels", lambda pixels, k: pixels.integer(k, 0, width - 1)),
                stroke.choice("tool", get_args(Tool)),
            )
            for stroke in saved.parts("strokes")
        )
        return self._setup_type(
            data,
            saved.optional("trained", unpack_rbm, width),
            saved.text("trained_digit"),
            saved.integer("index") if saved.has("index") else None,
            tuple(strokes),
        )

    def pack_state(self, state: RepairState) -> Packed:
        repair = state.repair
        return {
            "rbm": pack_rbm(state.rbm),
            "training": pack_optional(state.plan, _pack_training),
            "original": state.cue.original,
            "seen": state.cue.seen,
            "unknown": state.cue.unknown,
            "evidence": repair.evidence,
            "visible": repair.visible,
            "probabilities": repair.probabilities,
            "total": repair.total,
            "step": repair.step,
            "measured": repair.measured,
            "errors": pack_curves(state.errors),
        }

    def unpack_state(
        self, saved: Fields, context: Context[RepairSetup, RepairParameters]
    ) -> RepairState:
        train = _data_of(context.setup, context.parameters).train
        width = train.width
        rbm = unpack_rbm(saved.part("rbm"), width, context.parameters.hidden)
        cue = Cue(
            saved.optional_array("original", np.bool, width),
            saved.array("seen", np.bool, width),
            saved.array("unknown", np.bool, width),
        )
        repair = Repair(
            saved.array("evidence", np.float32, _CHAINS, width),
            _CHAINS,
            stream_key(context.seed, Stream.CHAIN),
            saved.array("visible", np.uint8, _CHAINS, width),
            saved.array("probabilities", np.float32, _CHAINS, width),
            saved.array("total", np.float32, _CHAINS, width),
            saved.integer("step"),
            saved.integer("measured"),
        )
        return RepairState(
            plan=saved.optional("training", _unpack_training, train, context.seed),
            rbm=rbm,
            cue=cue,
            repair=repair,
            errors=unpack_curves(saved.part("errors"), 3, may_be_empty=True),
        )


def _pack_training(plan: TrainingPlan) -> Packed:
    return {"parameters": plan.parameters.model_dump(), "trainers": pack_plan(plan)}


def _unpack_training(saved: Fields, train: Examples, seed: int) -> TrainingPlan:
    return unpack_plan(
        saved, "trainers", train, saved.parameters("parameters", StackParameters), seed
    )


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
        return _data_of(self.setup, self.parameters)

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
        repair = Repair.begin(rbm, evidence, _CHAINS, stream_key(self.seed, Stream.CHAIN))
        return RepairState(plan=plan, rbm=rbm, cue=cue, repair=repair, errors=Curves(1))

    def first(self) -> RepairState:
        hidden = self.parameters.hidden
        rbm = self.setup.rbm
        if rbm and rbm.hidden == hidden and self.setup.digit == _digit_of(self.parameters):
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
            self.setup = replace(self.setup, rbm=self.state.rbm, digit=_digit_of(self.parameters))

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
        return f"Repaired: {ours} pixels are wrong, against {plain} without the machine."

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
