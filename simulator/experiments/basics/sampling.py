"""Direct sampling against Gibbs sampling, on an editable 2 × 2 table."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from simulator.arrays import Ints
from simulator.basics.tables import (
    DIRECT_ORDER,
    conditional,
    distance,
    in_direct_order,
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
from simulator.kernels.walks import walk_table

_RECENT = 100


class SamplingParameters(JointTableParameters):
    p00: Annotated[TableEntry, entry_field(0, 0)] = 0.1
    p01: Annotated[TableEntry, entry_field(0, 1)] = 0.3
    p10: Annotated[TableEntry, entry_field(1, 0)] = 0.4
    p11: Annotated[TableEntry, entry_field(1, 1)] = 0.2


@dataclass(frozen=True, eq=False, kw_only=True)
class SamplingState:
    """`direct` and `gibbs` count finished samples as [x, y]. `recent` has rows of the direct
    sample's (x, y) and the chain's, after one row for the start. `errors` has rows of the number
    of samples, and each sampler's total variation."""

    direct: Ints
    gibbs: Ints
    recent: Ints
    errors: Curves


@dataclass(frozen=True, eq=False, kw_only=True)
class SamplingSnapshot(TableSnapshot, SamplingState):
    @property
    def chain_before(self) -> tuple[int, int]:
        """Where the chain stood when the sample on show began."""
        x, y = self.recent[-2 if self.drawn == 3 else -1, 2:].tolist()
        return x, y


class SamplingCodec(Codec[None, SamplingParameters, SamplingState]):
    def pack_state(self, state: SamplingState) -> Packed:
        return {
            "direct": state.direct,
            "gibbs": state.gibbs,
            "recent": state.recent,
            "errors": pack_curves(state.errors),
        }

    def unpack_state(
        self, saved: Fields, context: Context[None, SamplingParameters]
    ) -> SamplingState:
        return SamplingState(
            direct=saved.array("direct", np.int64, 2, 2),
            gibbs=saved.array("gibbs", np.int64, 2, 2),
            recent=saved.indices("recent", 2, min(context.tick // 3 + 1, _RECENT), 4),
            errors=unpack_curves(saved.part("errors"), 3, may_be_empty=True),
        )


class SamplingExperiment(Experiment[None, SamplingParameters, SamplingState]):
    """A sample is three draws: one direct, then X given Y, then Y given X."""

    name = "sampling-table"
    grains = ("draw", "sample")
    parameter_type = SamplingParameters
    codec = SamplingCodec()
    step_schedule = in_cycles_of(3, "sample")

    def first(self) -> SamplingState:
        entries = self.parameters.entries
        start = (1, 0) if entries[1, 0] else divmod(int(entries.argmax()), 2)
        none = np.zeros((2, 2), np.int64)
        return SamplingState(
            direct=none, gibbs=none, recent=np.array([start * 2]), errors=Curves(1)
        )

    def after(self, ticks: int) -> SamplingState:
        state = self.state
        joint = self.parameters.joint
        x_given_y = conditional(joint, 1)[1]
        y_given_x = conditional(joint, 0)[:, 1].copy()
        done, wanted = self.tick // 3, (self.tick + ticks) // 3
        while done < wanted:
            count = min(wanted - done, state.errors.until_due(done))
            draws = draw_rows(self.seed, Stream.CHAIN, done, count, 3)
            cells = np.array(DIRECT_ORDER)[intervals_hit(in_direct_order(joint), draws[:, 0])]
            path = walk_table(x_given_y, y_given_x, int(state.recent[-1, 3]), draws[:, 1:].copy())
            done += count
            direct = state.direct + tally(cells)
            gibbs = state.gibbs + tally(path)
            recent = np.vstack([state.recent, np.hstack([cells, path])[-_RECENT:]])[-_RECENT:]
            errors = state.errors
            if errors.due(done):
                errors = errors.extended([done, distance(direct, joint), distance(gibbs, joint)])
            state = SamplingState(direct=direct, gibbs=gibbs, recent=recent, errors=errors)
        return state

    def metrics(self) -> dict[str, float]:
        joint = self.parameters.joint
        return {
            "direct_total_variation": distance(self.state.direct, joint),
            "gibbs_total_variation": distance(self.state.gibbs, joint),
        }

    def snapshot(self) -> SamplingSnapshot:
        draws = latest_draws(self.seed, self.tick, 3)
        return self.make_snapshot(SamplingSnapshot, **vars(self.state), draws=draws)
