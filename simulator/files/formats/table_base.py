"""What the formats that hold a table of cells have in common."""

import contextlib
from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from simulator.arrays import Array, Floats
from simulator.boltzmann.patterns import Patterns, as_patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Examples
from simulator.errors import InputError
from simulator.files.formats.base import PICTURE_CORRECTIONS, WIDEST_PATTERNS, Content, Reader
from simulator.files.networks.weight_matrix import network_in_table, resembles_weight_matrix
from simulator.files.tables.csv_reader import Table
from simulator.files.tables.header_detection import has_bare_digits
from simulator.files.tables.labels import labels_in
from simulator.files.tables.patterns import bits_and_gaps_in, bits_in, examples_in, numbers_in
from simulator.files.tables.rows_with_gaps import Cues, cues_in_rows
from simulator.gan.targets import MOST_COLUMNS, Target, points_target

_LEAST_BARE_BITS = 4  # a shorter row, such as 101, may as well be a number
TABLE_CORRECTIONS = ("header", "labels", "skip", "examples", *PICTURE_CORRECTIONS)


class TableReader(Reader):
    """Reads a table as anything that a table can hold. A subclass supplies the cells."""

    @abstractmethod
    def read_table(self, trim: bool) -> Table:
        """The cells as text. With `trim`, without empty rows and empty outer columns."""

    @cached_property
    def table(self) -> Table:
        self.offer_corrections()
        self.source.table = self.read_table(trim=True)
        return self.source.table

    def problem(self) -> Problem:
        return self._weight_matrix()

    def raw_examples(self) -> Examples:
        return examples_in(self.table)

    def bits_and_gaps(self) -> tuple[Floats, tuple[str, ...] | None]:
        """The rows of on/off values, with NaN for a gap, and any names of the columns."""
        return bits_and_gaps_in(self.table)

    def training_examples(self) -> Examples:
        """The likelier reading comes first, and its fault is the one to report."""
        readings: list[Callable[[], Examples]] = [self.examples, self._gapped_examples]
        marked = any("?" in cell for row in self.table.rows for cell in row.cells)
        first, second = reversed(readings) if marked else readings
        try:
            return first()
        except InputError:
            with contextlib.suppress(InputError):
                return second()
            raise

    def _gapped_examples(self) -> Examples:
        rows, _ = self.bits_and_gaps()
        if self.options.white is not None or not np.isnan(rows).any():
            return self.examples()
        return self.examples_with_gaps(rows)

    def patterns(self) -> Patterns:
        """On/off values keep their columns' names. Grey levels are binarised."""
        if self.options.white is not None or self.options.polarity == "invert":
            return super().patterns()
        try:
            return as_patterns(*self.bits_and_gaps())
        except InputError:
            with contextlib.suppress(InputError):
                return super().patterns()
            raise

    def points(self) -> Target:
        return points_target(self.source.title, *numbers_in(self.table))

    def may_be_points(self) -> bool:
        cells = self.table.rows[-1].cells
        if has_bare_digits(self.table) and len(cells[0]) >= _LEAST_BARE_BITS:
            return False
        return len(cells) <= MOST_COLUMNS + 2  # an index and a label

    def cues(self, width: int) -> Cues:
        self.offer_corrections()
        return cues_in_rows(self.read_table(trim=False).rows, width)

    def labels(self, count: int) -> Array:
        return labels_in(self.table, count)

    def guess_content(self) -> Content:
        """A table of nothing but on/off values is a training set, even when it is square."""
        last_cells = self.table.rows[-1].cells
        width = len(last_cells[0]) if has_bare_digits(self.table) else len(last_cells)
        if width <= WIDEST_PATTERNS + 3 and self.options.white is None:
            with contextlib.suppress(InputError):
                # A weight matrix may leave its diagonal, or one triangle, empty.
                marked = any("?" in row.cells for row in self.table.rows)
                strict = not marked and resembles_weight_matrix(self.table)
                bits, _ = bits_in(self.table) if strict else self.bits_and_gaps()
                if bits.shape[1] <= WIDEST_PATTERNS:
                    return self.patterns()
        if resembles_weight_matrix(self.table):
            return self._weight_matrix_or_points()
        if width <= 2:
            return self.points()
        if width <= 4 + len(self.options.skipped):  # perhaps beside an index and a label
            with contextlib.suppress(InputError):
                if (points := self.points()).width <= 2:
                    return points
        return self.dataset()

    def _weight_matrix(self) -> Problem:
        return Problem(network_in_table(self.table))

    def _weight_matrix_or_points(self) -> Problem | Target:
        """Three points in a plane are nearly square too. A square table is a faulty matrix."""
        try:
            return self._weight_matrix()
        except InputError:
            with contextlib.suppress(InputError):
                points = self.points()
                if points.width <= 2 and len(points.data) != points.width:
                    return points
            raise
