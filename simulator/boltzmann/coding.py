"""How a table's measured and named columns stand as a model's visible units."""

import itertools
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Array, Ints, Singles
from simulator.errors import InputError

GAP = -1  # in place of a level


def number_text(number: float) -> str:
    """The shortest text that reads back as `number`."""
    return repr(float(number) + 0.0).removesuffix(".0")


@dataclass(frozen=True)
class CodedColumn:
    """A column whose every cell is at one of several levels, which `values` put into words.

    Without `cuts`, a cell must be one of the `values`. With them it is a number, its level is the
    count of cuts below it, and each value is a number that stands for its bin.

    Two levels take one unit, which is on for the second. Otherwise each level has a unit.
    """

    name: str
    values: tuple[str, ...]
    cuts: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        place = f"the column {self.name[:40]!r}"
        if not self.values or (not self.cuts and len(set(self.values)) < len(self.values)):
            raise InputError(f"{place} needs at least one value, and none twice")
        if self.cuts and len(self.values) != len(self.cuts) + 1:
            raise InputError(f"{place} needs one value more than it has cuts")
        if not all(low < high for low, high in itertools.pairwise((-np.inf, *self.cuts, np.inf))):
            raise InputError(f"{place} needs finite cuts, in rising order")

    @cached_property
    def unit_names(self) -> tuple[str, ...]:
        name = self.name
        if cuts := [number_text(cut) for cut in self.cuts]:
            between = [f"{name} in ({low}, {high}]" for low, high in itertools.pairwise(cuts)]
            names = [f"{name} ≤ {cuts[0]}", *between, f"{name} > {cuts[-1]}"]
        else:
            names = [f"{name} = {value}" for value in self.values]
        return tuple(names[1:] if len(names) == 2 else names)

    @property
    def is_one_bit(self) -> bool:
        return len(self.values) == 2


@dataclass(frozen=True)
class Coding:
    """The `columns` of a table, whose units follow one another in that order. `label` is the
    heading of its column of labels, if it had one."""

    columns: tuple[CodedColumn, ...]
    label: str | None = None

    def __post_init__(self) -> None:
        if not self.columns:
            raise InputError("at least one column is needed")
        for names in (self.headings, self.unit_names):
            name, count = Counter(names).most_common(1)[0]
            if count > 1:
                raise InputError(f"the name {name[:40]!r} is used more than once")

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def unit_names(self) -> tuple[str, ...]:
        return tuple(name for column in self.columns for name in column.unit_names)

    @property
    def width(self) -> int:
        return len(self.unit_names)

    @cached_property
    def groups(self) -> list[tuple[CodedColumn, slice]]:
        """Each column, with its units."""
        edges = itertools.accumulate((len(each.unit_names) for each in self.columns), initial=0)
        return list(
            zip(self.columns, itertools.starmap(slice, itertools.pairwise(edges)), strict=True)
        )

    @property
    def group_size(self) -> int | None:
        """How many units a column has, if all have the same number and that is several."""
        sizes = {len(column.unit_names) for column in self.columns}
        return max(sizes) if len(sizes) == 1 and sizes != {1} else None

    def bits(self, levels: Ints) -> Singles:
        """The units' values (N, V) for `levels` (N, columns); NaN throughout a gap's units."""
        bits = np.empty((len(levels), self.width), np.float32)
        for (column, units), level in zip(self.groups, levels.T, strict=True):
            meanings = np.arange(int(column.is_one_bit), len(column.values))
            bits[:, units] = np.where(level[:, None] == GAP, np.nan, level[:, None] == meanings)
        return bits

    def likeliest_levels(self, probabilities: Array) -> Ints:
        """Exactly one level for each column (N, columns), from its units' P(on), (N, V)."""
        levels = [
            probabilities[:, units.start] > 0.5
            if column.is_one_bit
            else probabilities[:, units].argmax(axis=1)
            for column, units in self.groups
        ]
        return np.column_stack(levels).astype(np.int64)


def require_coding_fits(coding: Coding | None, visible: int) -> None:
    if coding is not None and coding.width != visible:
        raise InputError(
            f"coding: its columns make {coding.width:,} bits, "
            f"but there are {visible:,} visible units"
        )


def shared_coding(of_data: Coding | None, of_model: Coding | None) -> Coding | None:
    """The coding of either. Under two different ones, a unit would mean two things."""
    if of_data and of_model and of_data.columns != of_model.columns:
        raise InputError(
            "these columns became bits at other cuts, or with other words, than the model's did; "
            "the commands, given the saved model, code a new table as the model's was"
        )
    return of_data or of_model
