"""What the two experiments on an editable 2 × 2 table share: sampling, and Bayes' rule."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from simulator.arrays import Floats, Ints
from simulator.basics.tables import (
    conditional,
)
from simulator.core.curves import Curves
from simulator.core.snapshot import Snapshot
from simulator.files.error_messages import quoted
from simulator.files.value_parsing import parse_number
from simulator.kernels.random import Stream, draw_rows
from simulator.parameters import FormField, Parameters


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


TableEntry = Annotated[float, BeforeValidator(_fraction), Field(ge=0, le=1e12)]


def entry_field(x: int, y: int) -> FormField:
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


def tally(cells: Ints) -> Ints:
    """Counts as [x, y], from rows of (x, y)."""
    return np.bincount(cells @ (2, 1), minlength=4).reshape(2, 2)


def latest_draws(seed: int, tick: int, width: int) -> Floats:
    """The `width` draws of the sample that the latest tick belongs to."""
    if tick == 0:
        return np.zeros(width)
    return np.asarray(draw_rows(seed, Stream.CHAIN, (tick - 1) // width, 1, width)[0])
