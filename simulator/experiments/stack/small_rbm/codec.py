"""The schema of a saved small RBM."""

from dataclasses import replace

import numpy as np

from simulator.core.codec import Codec, Context
from simulator.core.curves import pack_curves, unpack_curves
from simulator.deep.small.learning_step import Carried
from simulator.deep.small.parameters import SmallRbmParameters
from simulator.deep.small.weight_table import table_of, with_table
from simulator.experiments.stack.small_rbm.state import (
    HISTORY,
    BetweenUpdates,
    SmallRbmSetup,
    SmallRbmState,
)
from simulator.experiments.stack.small_rbm.ticks import EpochTicks
from simulator.files.saved.fields import ANY, Fields, Packed, pack_optional
from simulator.files.saved.models import pack_network, unpack_network

_Context = Context[SmallRbmSetup, SmallRbmParameters]


def _pack_progress(progress: BetweenUpdates) -> Packed:
    """The names, notation and links follow from the set-up and the parameters."""
    return {
        "table": table_of(progress.network),
        "step": progress.carried.step,
        "chains": progress.carried.chains,
        "updates": progress.updates,
        "epoch": progress.epoch,
        "batch": progress.batch,
    }


def _unpack_progress(saved: Fields, context: _Context, ticks: EpochTicks) -> BetweenUpdates:
    start = context.setup.start(context.parameters, context.seed)
    shape = table_of(start).shape
    chains = saved.optional_array("chains", np.bool, ANY, context.parameters.hidden)
    return BetweenUpdates(
        with_table(start, saved.array("table", np.float64, *shape)),
        Carried(saved.optional_array("step", np.float64, *shape), chains),
        saved.integer("updates"),
        saved.integer("epoch"),
        saved.integer("batch", most=len(ticks.batches) - 1),
    )


class SmallRbmCodec(Codec[SmallRbmSetup, SmallRbmParameters, SmallRbmState]):
    def pack_setup(self, setup: SmallRbmSetup) -> Packed:
        return {"network": pack_network(setup.network), "rows": setup.rows, "given": setup.given}

    def unpack_setup(self, saved: Fields) -> SmallRbmSetup:
        network = unpack_network(saved.part("network"))
        return SmallRbmSetup(network, saved.each("rows", Fields.text), saved.flag("given"))

    def pack_state(self, state: SmallRbmState) -> Packed:
        return {
            "now": _pack_progress(state.now),
            "within": state.within,
            "earlier": pack_optional(state.earlier, _pack_progress),
            "first_epoch": state.first_epoch,
            "history": pack_curves(state.history),
        }

    def unpack_state(self, saved: Fields, context: _Context) -> SmallRbmState:
        ticks = EpochTicks(context.setup.marks, context.parameters)
        now = _unpack_progress(saved.part("now"), context, ticks)
        history = unpack_curves(saved.part("history"), len(HISTORY), may_be_empty=True)
        return SmallRbmState(
            now=now,
            within=saved.integer("within", most=ticks.lengths[now.batch] - 1),
            earlier=saved.optional("earlier", _unpack_progress, context, ticks),
            first_epoch=saved.integer("first_epoch", most=now.epoch),
            history=replace(history, names=HISTORY),
        )
