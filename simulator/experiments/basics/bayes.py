"""Bayes' rule on an editable 2 × 2 table, which generates pairs of a class and an input."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.basics.tables import (
    conditional,
    distance,
    intervals_hit,
)
from simulator.core.codec import Codec, Context
from simulator.core.curves import Curves, pack_curves, unpack_curves
from simulator.core.experiment import Experiment
from simulator.core.step_schedule import in_cycles_of
from simulator.experiments.basics.tables import (
    JointTableParameters,
    TableEntry,
    TableSnapshot,
    entry_field,
    latest_draws,
    tally,
)
from simulator.files.saved.fields import Fields, Packed
from simulator.kernels.random import Stream, draw_rows


class BayesParameters(JointTableParameters):
    p10: Annotated[TableEntry, entry_field(1, 0)] = 1 / 2
    p11: Annotated[TableEntry, entry_field(1, 1)] = 0.0
    p20: Annotated[TableEntry, entry_field(2, 0)] = 1 / 6
    p21: Annotated[TableEntry, entry_field(2, 1)] = 2 / 6


@dataclass(frozen=True, eq=False, kw_only=True)
class BayesState:
    """`counts` tallies pairs as [x, y]; `errors` has rows of their number and total variation."""

    counts: Ints
    errors: Curves


@dataclass(frozen=True, eq=False, kw_only=True)
class BayesSnapshot(TableSnapshot, BayesState):
    pass


class BayesCodec(Codec[None, BayesParameters, BayesState]):
    def pack_state(self, state: BayesState) -> Packed:
        return {"counts": state.counts, "errors": pack_curves(state.errors)}

    def unpack_state(self, saved: Fields, context: Context[None, BayesParameters]) -> BayesState:
        return BayesState(
            counts=saved.array("counts", np.int64, 2, 2),
            errors=unpack_curves(saved.part("errors"), 2, may_be_empty=True),
        )


def generated_pairs(joint: Floats, draws: Floats) -> Ints:
    """Rows of (x, y): the first draw picks y from the prior, the second x from the likelihood."""
    y = intervals_hit(joint.sum(axis=0), draws[:, 0])
    return np.column_stack([draws[:, 1] >= conditional(joint, 1)[0, y], y])


class BayesExperiment(Experiment[None, BayesParameters, BayesState]):
    name = "bayes-table"
    grains = ("draw", "pair")
    parameter_type = BayesParameters
    codec = BayesCodec()
    step_schedule = in_cycles_of(2, "pair")

    def first(self) -> BayesState:
        return BayesState(counts=np.zeros((2, 2), np.int64), errors=Curves(1))

    def after(self, ticks: int) -> BayesState:
        joint = self.parameters.joint
        counts = self.state.counts
        errors = self.state.errors
        done, wanted = self.tick // 2, (self.tick + ticks) // 2
        while done < wanted:
            count = min(wanted - done, errors.until_due(done))
            draws = draw_rows(self.seed, Stream.CHAIN, done, count, 2)
            done += count
            counts = counts + tally(generated_pairs(joint, draws))
            if errors.due(done):
                errors = errors.extended([done, distance(counts, joint)])
        return BayesState(counts=counts, errors=errors)

    def metrics(self) -> dict[str, float]:
        return {"total_variation": distance(self.state.counts, self.parameters.joint)}

    def snapshot(self) -> BayesSnapshot:
        draws = latest_draws(self.seed, self.tick, 2)
        return self.make_snapshot(BayesSnapshot, **vars(self.state), draws=draws)
