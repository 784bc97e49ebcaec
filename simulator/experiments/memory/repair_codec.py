"""The schema of a saved repair."""

from typing import get_args

import numpy as np

from simulator.core.codec import Codec, Context
from simulator.core.curves import pack_curves, unpack_curves
from simulator.deep.completion import Repair
from simulator.deep.examples import Examples
from simulator.deep.parameters import StackParameters
from simulator.deep.training_plan import TrainingPlan
from simulator.experiments.memory.repair_state import (
    CHAINS,
    Brush,
    Cue,
    RepairParameters,
    RepairSetup,
    RepairState,
    Tool,
    data_of,
    pictures_of,
)
from simulator.files.saved.fields import Fields, Packed, pack_optional
from simulator.files.saved.models import (
    pack_dataset,
    pack_rbm,
    unpack_dataset,
    unpack_rbm,
)
from simulator.files.saved.trainers import pack_plan, unpack_plan
from simulator.kernels.random import Stream, stream_key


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
        train = data_of(context.setup, context.parameters).train
        width = train.width
        rbm = unpack_rbm(saved.part("rbm"), width, context.parameters.hidden)
        cue = Cue(
            saved.optional_array("original", np.bool, width),
            saved.array("seen", np.bool, width),
            saved.array("unknown", np.bool, width),
        )
        repair = Repair(
            saved.array("evidence", np.float32, CHAINS, width),
            CHAINS,
            stream_key(context.seed, Stream.CHAIN),
            saved.array("visible", np.uint8, CHAINS, width),
            saved.array("probabilities", np.float32, CHAINS, width),
            saved.array("total", np.float32, CHAINS, width),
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
