"""What the formats that hold a table of cells have in common."""

import contextlib
import math
from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from simulator.arrays import Array, Floats
from simulator.boltzmann.patterns import Patterns, as_patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Examples
from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.formats.base import PICTURE_CORRECTIONS, WIDEST_PATTERNS, Content, Reader
from simulator.files.networks.weight_matrix import problem_in_table, resembles_weight_matrix
from simulator.files.tables.csv_reader import Row, Table
from simulator.files.tables.header_detection import has_bare_digits
from simulator.files.tables.labels import labels_in
from simulator.files.tables.measurements import are_measurements, has_own_names
from simulator.files.tables.patterns import (
    bits_and_gaps_in,
    bits_in,
    examples_in,
    examples_layout,
    numbers_in,
)
from simulator.files.tables.rows_with_gaps import Cues, cues_in_rows
from simulator.files.value_parsing import is_missing
from simulator.gan.targets import MOST_COLUMNS, Target, points_target

_LEAST_BARE_BITS = 4  # a shorter row, such as 101, may as well be a number
NETWORK_FORMS = ("weights", "max-cut", "qubo", "spin-terms", "binary-terms")
TABLE_CORRECTIONS = (
    "form",
    "header",
    "labels",
    "bits",
    "skip",
    "examples",
    "diagonal",
    *PICTURE_CORRECTIONS,
)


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
        shape = self.table.shape
        return self.examples_with_gaps(rows.reshape(-1, *shape) if shape else rows)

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
        if self.options.use == "mixture":
            return self._points_in_a_plane()
        return points_target(self.source.title, *numbers_in(self.table))

    def _points_in_a_plane(self) -> Target:
        """The first two columns, which is as many as the window shows."""
        numbers, names = numbers_in(self.table)
        if (count := numbers.shape[1]) > 2:
            shown = f", {quoted(names[0])} and {quoted(names[1])}" if names else ""
            self.source.add_note(
                f"Of {count:,} columns of numbers, the window shows the first two{shown}; to "
                "choose others, give --read skip=N,M. The gan command learns all of them."
            )
        return points_target(self.source.title, numbers[:, :2], names and names[:2])

    def _points_or_advice(self) -> Target:
        try:
            return self._points_in_a_plane()
        except InputError as error:
            cells = (cell for row in self.table.rows for cell in row.cells)
            if not any(cell == "?" or is_missing(cell) for cell in cells):
                raise
            raise InputError(
                f"{error}; points have no gaps, but bits may: give --read bits=threshold"
            ) from None

    def _holds_points(self) -> bool:
        """Whether the options say so, or the columns are measured, or named and not of bits."""
        if self.options.form == "points":
            return True
        is_vector = len(self.table) == 1
        if self.options.form == "patterns" or not (is_vector or self.may_be_points()):
            return False
        try:
            layout = examples_layout(self.table)
        except InputError:
            return False
        options = self.options
        described = (options.width, options.white, options.threshold) != (None, None, None)
        values = layout.sample[:, layout.kept]
        fractions = bool((values % 1 > 0).any())
        if is_vector:
            return fractions and not described and bool(((values < 0) | (values > 1)).any())
        return are_measurements(layout) or (has_own_names(layout) and fractions and not described)

    def gan_target(self, widest_points: int) -> Target:
        if self.options.form == "patterns":
            return self._pictures()
        if self._holds_points():
            return self._points_in_a_plane() if widest_points == 2 else self.points()
        return super().gan_target(widest_points)

    def may_be_points(self) -> bool:
        if self.table.shape:
            return False
        cells = self.table.rows[-1].cells
        if has_bare_digits(self.table) and len(cells[0]) >= _LEAST_BARE_BITS:
            return False
        return len(cells) <= MOST_COLUMNS + 2  # an index and a label

    def cues(self, width: int) -> Cues:
        self.offer_corrections()
        table = self.read_table(trim=False)
        if table.shape and table.shape[1] == width:  # groups of cues, not pictures
            starts = range(0, table.shape[0] * width, width)
            rows = [
                Row(line + k, cells[start : start + width])
                for line, cells in table.rows
                for k, start in enumerate(starts)
            ]
            table = Table(rows)
        cues = cues_in_rows(table.rows, width)
        for note in table.notes:
            self.source.add_note(note)
        if empty := [row.line for row in table.rows[-len(cues.values) :] if not any(row.cells)]:
            self.source.add_note(
                f"Rows of separators alone are read as all gaps: {len(empty):,} of them, "
                f"the first on line {empty[0]}."
            )
        return cues

    def labels(self, count: int) -> Array:
        return labels_in(self.table, count)

    def guess_content(self) -> Content:
        """A table of nothing but on/off values is a training set, even when it is square."""
        form = self.options.form
        if form in NETWORK_FORMS:
            return self.problem()
        if form == "points":
            return self._points_in_a_plane()
        if self.table.shape or self._has_labelled_pictures():
            return self.dataset()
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
        if form == "patterns":
            return self.dataset()
        if resembles_weight_matrix(self.table):
            return self._weight_matrix_or_points()
        if self._holds_points():
            return self._points_or_advice()
        if width <= 2:
            return self.points()
        if width <= 4 + len(self.options.skipped):  # perhaps beside an index and a label
            with contextlib.suppress(InputError):
                if (points := self.points()).width <= 2:
                    return points
        return self.dataset()

    def _has_labelled_pictures(self) -> bool:
        """Whether labels were found beside pixels. Those headed "label" may go with patterns."""
        try:
            layout = examples_layout(self.table)
        except InputError:
            return False
        labelled = layout.one_hot or (layout.labels is not None and not layout.headed)
        guessed = not self.options.labels and self.options.form == "auto"
        side = math.sqrt(len(layout.kept))
        pixels = side > 4 and side.is_integer() and not self._holds_points()
        return bool(labelled) and guessed and pixels

    def _weight_matrix(self) -> Problem:
        self.table.notes[:] = self.table.splitting_notes  # the others were about other readings
        return problem_in_table(self.table, self.source.add_note)

    def _weight_matrix_or_points(self) -> Problem | Target:
        """Three points in a plane are nearly square too. A square table is a faulty matrix."""
        try:
            return self._weight_matrix()
        except InputError:
            with contextlib.suppress(InputError):
                points = self.points()
                if points.width <= 2 and len(points.data) != points.width:
                    return points
                if abs(len(points.data) - points.width) > 1 and self._holds_points():
                    return self._points_in_a_plane()
            raise
