"""Examples that were made from a table's measured and named columns."""

from dataclasses import dataclass, fields

from simulator.arrays import Ints
from simulator.boltzmann.coding import Coding
from simulator.deep.examples import Examples


@dataclass(frozen=True, eq=False, kw_only=True)
class CodedExamples(Examples):
    """`coding` says what each of the bits stands for."""

    coding: Coding

    def subset(self, rows: Ints | slice) -> Examples:
        return with_coding(super().subset(rows), self.coding)


def with_coding(examples: Examples, coding: Coding | None) -> Examples:
    if coding is None:
        return examples
    parts = {part.name: getattr(examples, part.name) for part in fields(Examples)}
    return CodedExamples(**parts, coding=coding)


def coding_of(examples: Examples) -> Coding | None:
    return examples.coding if isinstance(examples, CodedExamples) else None
