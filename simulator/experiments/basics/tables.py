"""Two experiments on an editable 2 × 2 table: direct against Gibbs sampling, and Bayes' rule."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from simulator.arrays import Floats, Ints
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
from simulator.core.snapshot import Snapshot
from simulator.core.step_schedule import in_cycles_of
from simulator.files.error_messages import quoted
from simulator.files.saved.fields import Fields, Packed
from simulator.files.value_parsing import parse_number
from simulator.kernels.random import Stream, draw_rows
from simulator.kernels.walks import walk_table
from simulator.parameters import FormField, Parameters

_RECENT = 100


def _fraction(entry: object) -> object:
    if not isinstance(entry, str):
        return entry
    top, slash, bottom = entry.partition("/")
    above, below = (
        parse_number(part, decimal_comma=True) for part in (top, bottom if slash else "1")
    )
    if above is None or not below:
        raise ValueError(f"expected a number, or a fraction such as 1/6; got {quoted(entry)}")
    return above / below


_Entry = Annotated[float, BeforeValidator(_fraction), Field(ge=0, le=1e12)]


def _shown(x: int, y: int) -> FormField:
    return FormField(f"P({x}, {y})", "An entry of the table, such as 0.2 or 1/6.", restarts=True)


class JointTableParameters(Parameters):
    """Four entries, declared in the order [x, y]. They are divided by their sum, since a table
    that is edited one entry at a time cannot always add up."""

    @property
    def entries(self) -> Floats:
        return np.array([value for _, value in self]).reshape(2, 2)

    @property
    def joint(self) -> Floats:
        """P(x, y)."""
        return self.entries / float(self.entries.sum())

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if self.entries.sum() < 1e-12:
            raise ValueError("the table needs at least one entry above zero")
        return self


class SamplingParameters(JointTableParameters):
    p00: Annotated[_Entry, _shown(0, 0)] = 0.1
    p01: Annotated[_Entry, _shown(0, 1)] = 0.3
    p10: Annotated[_Entry, _shown(1, 0)] = 0.4
    p11: Annotated[_Entry, _shown(1, 1)] = 0.2


class BayesParameters(JointTableParameters):
    p10: Annotated[_Entry, _shown(1, 0)] = 1 / 2
    p11: Annotated[_Entry, _shown(1, 1)] = 0.0
    p20: Annotated[_Entry, _shown(2, 0)] = 1 / 6
    p21: Annotated[_Entry, _shown(2, 1)] = 2 / 6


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
class BayesState:
    """`counts` tallies pairs as [x, y]; `errors` has rows of their number and total variation."""

    counts: Ints
    errors: Curves


@dataclass(frozen=True, eq=False, kw_only=True)
class TableSnapshot(Snapshot):
    """`draws` are those of the sample under way, or just finished; a tick uses one of them."""

    parameters: JointTableParameters
    draws: Floats
    errors: Curves

    @cached_property
    def joint(self) -> Floats:
        return self.parameters.joint

    def readings(self) -> dict[str, float]:
        """Each conditional, by the table's row r and column c, from 0."""
        given_column = conditional(self.joint, 1)
        given_row = conditional(self.joint, 0)
        readings = {}
        for r, c in np.ndindex(2, 2):
            readings[f"row{r}_given_column{c}"] = float(given_column[r, c])
            readings[f"column{c}_given_row{r}"] = float(given_row[r, c])
        return readings

    @property
    def drawn(self) -> int:
        """How many of `draws` have been used."""
        return (self.tick - 1) % len(self.draws) + 1 if self.tick else 0


@dataclass(frozen=True, eq=False, kw_only=True)
class SamplingSnapshot(TableSnapshot, SamplingState):
    @property
    def chain_before(self) -> tuple[int, int]:
        """Where the chain stood when the sample on show began."""
        x, y = self.recent[-2 if self.drawn == 3 else -1, 2:].tolist()
        return x, y


@dataclass(frozen=True, eq=False, kw_only=True)
class BayesSnapshot(TableSnapshot, BayesState):
    pass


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


class BayesCodec(Codec[None, BayesParameters, BayesState]):
    def pack_state(self, state: BayesState) -> Packed:
        return {"counts": state.counts, "errors": pack_curves(state.errors)}

    def unpack_state(self, saved: Fields, context: Context[None, BayesParameters]) -> BayesState:
        return BayesState(
            counts=saved.array("counts", np.int64, 2, 2),
            errors=unpack_curves(saved.part("errors"), 2, may_be_empty=True),
        )


def _tally(cells: Ints) -> Ints:
    return np.bincount(cells @ (2, 1), minlength=4).reshape(2, 2)


def _latest_draws(seed: int, tick: int, width: int) -> Floats:
    """The `width` draws of the sample that the latest tick belongs to."""
    if tick == 0:
        return np.zeros(width)
    return np.asarray(draw_rows(seed, Stream.CHAIN, (tick - 1) // width, 1, width)[0])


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
            direct = state.direct + _tally(cells)
            gibbs = state.gibbs + _tally(path)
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
        draws = _latest_draws(self.seed, self.tick, 3)
        return self.make_snapshot(SamplingSnapshot, **vars(self.state), draws=draws)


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
            counts = counts + _tally(generated_pairs(joint, draws))
            if errors.due(done):
                errors = errors.extended([done, distance(counts, joint)])
        return BayesState(counts=counts, errors=errors)

    def metrics(self) -> dict[str, float]:
        return {"total_variation": distance(self.state.counts, self.parameters.joint)}

    def snapshot(self) -> BayesSnapshot:
        draws = _latest_draws(self.seed, self.tick, 2)
        return self.make_snapshot(BayesSnapshot, **vars(self.state), draws=draws)
