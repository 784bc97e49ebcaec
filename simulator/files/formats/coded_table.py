"""A table whose measured and named columns are read as bits."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simulator.arrays import Array, Ints, Singles
from simulator.boltzmann.coding import GAP, Coding
from simulator.boltzmann.patterns import Patterns, as_patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.coded_examples import with_coding
from simulator.deep.examples import Examples, as_examples, with_gaps
from simulator.errors import InputError
from simulator.files.data_source import Source
from simulator.files.error_messages import quoted
from simulator.files.formats.base import WIDEST_PATTERNS, Content, Reader
from simulator.files.formats.table_base import TableReader
from simulator.files.formats.workbook_format import WorkbookReader
from simulator.files.tables.column_coding import (
    fitted_coding,
    label_place,
    levels_in,
    listing,
    places_of,
)
from simulator.files.tables.csv_reader import Table
from simulator.files.tables.named_columns import NamedColumns, is_gap, named_columns
from simulator.files.tables.numeric_columns import MOST_CELLS
from simulator.files.tables.rows_with_gaps import Cues
from simulator.files.value_parsing import parse_label
from simulator.gan.targets import Target

_OF_GREY_LEVELS = ("white", "polarity", "threshold")


class CodedTable(NamedTuple):
    """The `levels` (rows, coded columns) of the cells that are at `places` in `columns`."""

    table: Table
    columns: NamedColumns
    coding: Coding
    places: list[int]
    levels: Ints

    @property
    def bits(self) -> Singles:
        return self.coding.bits(self.levels)


class CodedTableReader(Reader):
    """Reads the table of a `plain` reader by a model's `coding`, or else as the option `bits` says.

    Whatever is not made of bits, such as points, is left to the plain reader.
    """

    name = "a table"

    def __init__(self, plain: TableReader, coding: Coding | None = None) -> None:
        super().__init__(plain.source, plain.reader_for)
        self.plain = plain
        # The table is split as one of words, whether the options or a model ask for bits.
        plain.options = self.options.model_copy(update={"bits": self.options.bits or "one-hot"})
        self._given = coding

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return bool(source.options.bits)

    def _coded(self, wants_labels: bool) -> CodedTable:
        coded = self._code(self.plain.table, wants_labels)
        if (gaps := coded.levels == GAP).any():
            line = coded.columns.body[gaps.any(axis=1).argmax()].line
            self.source.add_note(
                f"{gaps.sum():,} of {gaps.size:,} cells are unknown, the first on line {line}."
            )
        if self._given:
            used = {*coded.places, self._label_place(coded)}
            if others := [name for k, name in enumerate(coded.columns.names) if k not in used]:
                self.source.add_note(f"Left out {listing(others)}, unknown to the model.")
        return coded

    @cached_property
    def coded(self) -> CodedTable:
        """The table as examples, which may have labels."""
        return self._coded(wants_labels=True)

    def coded_cues(self) -> CodedTable:
        """The table with its empty rows and columns too, since those are gaps to be filled."""
        self.source.table = self.plain.read_table(trim=False)
        return self._code(self.source.table, wants_labels=False)

    def _code(self, table: Table, wants_labels: bool) -> CodedTable:
        note = self.source.add_note
        self.source.corrections = tuple(
            each for each in self.plain.corrections if each not in _OF_GREY_LEVELS
        )
        self.source.corrections += ("bits",) * ("bits" not in self.source.corrections)
        ragged = isinstance(self.plain, WorkbookReader)
        columns = named_columns(table, ragged, self._given.headings if self._given else ())
        coding = self._given or fitted_coding(columns, self.options, wants_labels, note)
        if self._given and self.options.bits:
            note("The columns became bits as the model's did, whatever the setting for bits.")
        if len(columns.body) * coding.width > MOST_CELLS:
            raise InputError(
                f"{len(columns.body):,} × {coding.width:,} bits exceed the limit of {MOST_CELLS:,}"
            )
        places = places_of(coding, columns, note)
        return CodedTable(table, columns, coding, places, levels_in(columns, coding, places))

    def _label_place(self, coded: CodedTable) -> int | None:
        place = label_place(coded.columns, self.options, coded.coding.label)
        return None if place in coded.places else place

    def require_no_gaps(self, purpose: str) -> None:
        """`purpose` says what needs every value."""
        _, columns, _, places, levels = self.coded
        for row, column in np.argwhere(levels == GAP)[:1]:
            cell = columns.body[row].cells[places[column]]
            raise columns.fault(places[column], cell, f"this is a gap, but {purpose}")

    def examples(self, bits: bool = False) -> Examples:
        coded = self.coded
        if bits:
            self.require_no_gaps("every value is needed here")
        examples = with_gaps(coded.bits)
        if size := coded.coding.group_size:
            examples = replace(examples, shape=(len(coded.places), size))
        if (place := self._label_place(coded)) is not None:
            labels = [
                parse_label("" if is_gap(cells[place]) else cells[place], line)
                for line, cells in coded.columns.body
            ]
            examples = as_examples(examples, labels)
            self._note_labels("The labels are in", coded.columns.names[place])
        return with_coding(self._at_width(examples), coded.coding)

    def patterns(self) -> Patterns:
        coded = self._coded(wants_labels=False)
        if (place := self._label_place(coded)) is not None:
            self._note_labels("Left out the labels in", coded.columns.names[place])
        return replace(as_patterns(coded.bits, coded.coding.unit_names), coding=coded.coding)

    def _note_labels(self, opening: str, name: str) -> None:
        unasked = not (self.options.labels or self._given)
        advice = "; to make bits of them instead, give --read skip=none" * unasked
        self.source.add_note(f"{opening} {quoted(name)}{advice}.")

    def guess_content(self) -> Content:
        coding = self.coded.coding
        is_for_stack = coding.label is not None or coding.width > WIDEST_PATTERNS
        return self.dataset() if is_for_stack else self.patterns()

    def problem(self) -> Problem:
        return self._uncoded().problem()

    def points(self) -> Target:
        return self._uncoded().points()

    def cues(self, width: int) -> Cues:
        return self._uncoded().cues(width)

    def labels(self, count: int) -> Array:
        return self.plain.labels(count)

    def _uncoded(self) -> Reader:
        self.source.add_note("The setting for bits does not apply here.")
        return self.plain


def coded_by(reader: Reader, coding: Coding | None) -> Reader:
    """A reader of the same source that follows a model's `coding`, if it has one and the source is
    a table. Arrays and images hold the units' own values."""
    plain = reader.plain if isinstance(reader, CodedTableReader) else reader
    return CodedTableReader(plain, coding) if coding and isinstance(plain, TableReader) else reader
