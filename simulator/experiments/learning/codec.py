"""The schema of a saved learning run."""

from dataclasses import replace
from typing import get_args

import numpy as np

from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.core.codec import Codec, Context
from simulator.core.curves import Curves, pack_curves, unpack_curves
from simulator.experiments.learning.assessment import empty_history, matrices_recorded
from simulator.experiments.learning.completion_runs import CompletionRuns
from simulator.experiments.learning.snapshot import LearningMode
from simulator.experiments.learning.state import LearningState, probe_for
from simulator.experiments.learning.training_sets import LearningSetup, TaskKind
from simulator.files.saved.fields import Fields, Packed, pack_optional
from simulator.files.saved.learner import (
    pack_learner,
    pack_patterns,
    pack_phase,
    unpack_learner,
    unpack_patterns,
    unpack_phase,
)
from simulator.files.saved.models import pack_network, unpack_network
from simulator.kernels.random import Stream, stream_key


def _unpack_history(saved: Fields, size: int) -> Curves:
    empty = empty_history(size)
    curves = unpack_curves(saved, len(empty.names), may_be_empty=True)
    count = len(curves.rows)
    shape = matrices_recorded(size), size, size
    matrices = saved.each(
        "matrices", lambda items, k: items.constant(k, np.float32, *shape), count, count
    )
    return replace(empty, stride=curves.stride, rows=curves.rows, attachments=matrices)


def _pack_probe(probe: CompletionRuns) -> Packed:
    return {
        "serial": probe.serial,
        "runs": probe.runs,
        "offset": probe.offset,
        "phase": pack_optional(probe.phase, pack_phase),
        "results": probe.results,
        "total": probe.total,
    }


def _unpack_probe(saved: Fields, state: LearningState, seed: int) -> CompletionRuns:
    learner = state.learner
    width = learner.data.width
    probe = probe_for(learner, state.mode, state.cue, seed, saved.integer("serial"))
    probe.runs = saved.integer("runs")
    key = stream_key(seed, Stream.PROBE)
    probe.phase = saved.optional("phase", unpack_phase, probe.plan, learner.network, key)
    offset = probe.phase.tick % probe.plan.length if probe.phase else 0
    probe.offset = saved.integer("offset", offset, offset)
    probe.results = saved.each("results", lambda items, k: items.array(k, np.bool, width))
    probe.total = saved.array("total", np.float64, width)
    return probe


class LearningCodec(Codec[LearningSetup, LearningParameters, LearningState]):
    def pack_setup(self, setup: LearningSetup) -> Packed:
        packed: Packed = {
            "patterns": pack_patterns(setup.data),
            "columns": setup.columns,
            "kind": setup.kind,
        }
        return packed if setup.start is None else packed | {"start": pack_network(setup.start)}

    def unpack_setup(self, saved: Fields) -> LearningSetup:
        data = unpack_patterns(saved.part("patterns"))
        start = saved.optional("start", unpack_network)
        if start and (start.visible != data.width or start.is_hidden[: data.width].any()):
            saved.refuse("start", f"a network whose first {data.width} units are the visible ones")
        return LearningSetup(
            data,
            saved.integer("columns", least=1),
            saved.choice("kind", get_args(TaskKind)),
            start,
        )

    def pack_state(self, state: LearningState) -> Packed:
        return {
            "learner": pack_learner(state.learner),
            "history": pack_curves(state.history) | {"matrices": state.history.attachments},
            "cue": state.cue,
            "mode": state.mode,
            "probe": pack_optional(state.probe, _pack_probe),
        }

    def unpack_state(
        self, saved: Fields, context: Context[LearningSetup, LearningParameters]
    ) -> LearningState:
        data = context.setup.data
        learner = unpack_learner(saved.part("learner"), data, context.parameters, context.seed)
        state = LearningState(
            learner=learner,
            history=_unpack_history(saved.part("history"), learner.size),
            cue=saved.array("cue", np.int64, data.width),
            mode=saved.choice("mode", get_args(LearningMode)),
        )
        if state.mode == "learn":
            return state
        return replace(state, probe=_unpack_probe(saved.part("probe"), state, context.seed))
