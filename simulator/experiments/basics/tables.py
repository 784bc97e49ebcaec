"""Two experiments on an editable 2 × 2 table: direct against Gibbs sampling, and Bayes' rule."""

from dataclasses import dataclass, replace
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
from simulator.experiments.base import Snapshot
from simulator.experiments.curves import Curves
from simulator.experiments.pure import PureExperiment
from simulator.experiments.rhythm import Rhythm
from simulator.files.text import parse_number, quoted
from simulator.kernels.random import Stream, draw_rows
from simulator.kernels.walks import walk_table
from simulator.parameters import Parameters, Shown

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


def _shown(x: int, y: int) -> Shown:
    return Shown(f"P({x}, {y})", "An entry of the table, such as 0.2 or 1/6.", restarts=True)


class Table(Parameters):
    """Four entries, declared in the order [x, y]. They are divided by their sum, since a table
    that is edited one entry at a time cannot always add up."""

    @property
    def entries(self) -> Floats:
        return np.array([value for _, value in self]).reshape(2, 2)

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if self.entries.sum() < 1e-12:
            raise ValueError("the table needs at least one entry above zero")
        return self


class SamplingTable(Table):
    p00: Annotated[_Entry, _shown(0, 0)] = 0.1
    p01: Annotated[_Entry, _shown(0, 1)] = 0.3
    p10: Annotated[_Entry, _shown(1, 0)] = 0.4
    p11: Annotated[_Entry, _shown(1, 1)] = 0.2


class BayesTable(Table):
    p10: Annotated[_Entry, _shown(1, 0)] = 1 / 2
    p11: Annotated[_Entry, _shown(1, 1)] = 0.0
    p20: Annotated[_Entry, _shown(2, 0)] = 1 / 6
    p21: Annotated[_Entry, _shown(2, 1)] = 2 / 6


@dataclass(frozen=True, eq=False, kw_only=True)
class TableSnapshot(Snapshot):
    """`draws` are those of the sample under way, or just finished; a tick uses one of them.
    `errors` has rows of the number of samples, and each sampler's total variation."""

    parameters: Table
    draws: Floats
    errors: Curves

    @cached_property
    def joint(self) -> Floats:
        return self.parameters.entries / float(self.parameters.entries.sum())

    def readings(self) -> dict[str, float]:
        """Each conditional, by the table's row r and column c, from 0."""
        cells, tables = np.ndindex(2, 2), (conditional(self.joint, 1), conditional(self.joint, 0))
        return {
            name: float(table[r, c])
            for r, c in cells
            for name, table in zip(
                (f"row{r}_given_column{c}", f"column{c}_given_row{r}"), tables, strict=True
            )
        }

    @property
    def drawn(self) -> int:
        """How many of `draws` have been used."""
        return (self.tick - 1) % len(self.draws) + 1 if self.tick else 0


@dataclass(frozen=True, eq=False, kw_only=True)
class SamplingSnapshot(TableSnapshot):
    """`direct` and `gibbs` count finished samples as [x, y]. `recent` has rows of the direct
    sample's (x, y) and the chain's, after one row for the start."""

    direct: Ints
    gibbs: Ints
    recent: Ints

    @property
    def chain_before(self) -> tuple[int, int]:
        """Where the chain stood when the sample on show began."""
        x, y = self.recent[-2 if self.drawn == 3 else -1, 2:].tolist()
        return x, y


@dataclass(frozen=True, eq=False, kw_only=True)
class BayesSnapshot(TableSnapshot):
    counts: Ints


def _tally(cells: Ints) -> Ints:
    return np.bincount(cells @ (2, 1), minlength=4).reshape(2, 2)


class SamplingExperiment(PureExperiment[SamplingTable, SamplingSnapshot]):
    """A sample is three draws: one direct, then X given Y, then Y given X."""

    declared, grains = SamplingTable, ("draw", "sample")
    rhythm = Rhythm(3, {"sample": np.array([3])})

    def _first(self) -> SamplingSnapshot:
        entries, none = self.parameters.entries, np.zeros((2, 2), np.int64)
        start = (1, 0) if entries[1, 0] else divmod(int(entries.argmax()), 2)
        return SamplingSnapshot(
            seed=self.seed,
            parameters=self.parameters,
            draws=np.zeros(3),
            errors=Curves(1),
            direct=none,
            gibbs=none,
            recent=np.array([start * 2]),
        )

    def _after(self, ticks: int) -> SamplingSnapshot:
        now, joint, end = self.now, self.now.joint, self.tick + ticks
        x_given, y_given = conditional(joint, 1)[1], conditional(joint, 0)[:, 1].copy()
        done, direct, gibbs = self.tick // 3, now.direct, now.gibbs
        recent, errors = now.recent, now.errors
        while done < end // 3:
            count = min(end // 3 - done, errors.until_due(done))
            draws = draw_rows(self.seed, Stream.CHAIN, done, count, 3)
            cells = np.array(DIRECT_ORDER)[intervals_hit(in_direct_order(joint), draws[:, 0])]
            path = walk_table(x_given, y_given, int(recent[-1, 3]), draws[:, 1:].copy())
            done, direct, gibbs = done + count, direct + _tally(cells), gibbs + _tally(path)
            recent = np.vstack([recent, np.hstack([cells, path])[-_RECENT:]])[-_RECENT:]
            if errors.due(done):
                errors = errors.extended([done, distance(direct, joint), distance(gibbs, joint)])
        draws = draw_rows(self.seed, Stream.CHAIN, (end - 1) // 3, 1, 3)[0]
        return replace(now, draws=draws, errors=errors, direct=direct, gibbs=gibbs, recent=recent)

    def metrics(self) -> dict[str, float]:
        now = self.now
        return {
            "direct_total_variation": distance(now.direct, now.joint),
            "gibbs_total_variation": distance(now.gibbs, now.joint),
        }


def generated_pairs(joint: Floats, draws: Floats) -> Ints:
    """Rows of (x, y): the first draw picks y from the prior, the second x from the likelihood."""
    y = intervals_hit(joint.sum(axis=0), draws[:, 0])
    return np.column_stack([draws[:, 1] >= conditional(joint, 1)[0, y], y])


class BayesExperiment(PureExperiment[BayesTable, BayesSnapshot]):
    declared, grains = BayesTable, ("draw", "pair")
    rhythm = Rhythm(2, {"pair": np.array([2])})

    def _first(self) -> BayesSnapshot:
        return BayesSnapshot(
            seed=self.seed,
            parameters=self.parameters,
            draws=np.zeros(2),
            errors=Curves(1),
            counts=np.zeros((2, 2), np.int64),
        )

    def _after(self, ticks: int) -> BayesSnapshot:
        now, end = self.now, self.tick + ticks
        done, counts, errors = self.tick // 2, now.counts, now.errors
        while done < end // 2:
            count = min(end // 2 - done, errors.until_due(done))
            draws = draw_rows(self.seed, Stream.CHAIN, done, count, 2)
            done, counts = done + count, counts + _tally(generated_pairs(now.joint, draws))
            if errors.due(done):
                errors = errors.extended([done, distance(counts, now.joint)])
        draws = draw_rows(self.seed, Stream.CHAIN, (end - 1) // 2, 1, 2)[0]
        return replace(now, draws=draws, errors=errors, counts=counts)

    def metrics(self) -> dict[str, float]:
        return {"total_variation": distance(self.now.counts, self.now.joint)}
