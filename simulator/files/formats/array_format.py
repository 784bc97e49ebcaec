"""Binary arrays: npy, npz and IDX."""

import math
from functools import cached_property
from pathlib import Path

import numpy as np

from simulator.arrays import Array
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns, as_patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Dataset, Examples
from simulator.deep.stack import Stack, network_of
from simulator.errors import InputError
from simulator.files.arrays.examples import examples_from_arrays
from simulator.files.arrays.gan_npz import generator_from_arrays, is_generator
from simulator.files.arrays.npy_and_idx import is_npy_or_idx, read_arrays
from simulator.files.arrays.stack_npz import is_model, stack_from_arrays
from simulator.files.data_source import Source
from simulator.files.error_messages import naming, quoted
from simulator.files.formats.base import (
    PICTURE_CORRECTIONS,
    WIDEST_PATTERNS,
    Content,
    Model,
    Reader,
)
from simulator.files.held_out import with_held_out
from simulator.files.networks.terms import MEANINGS
from simulator.files.networks.weight_matrix import problem_in_array
from simulator.files.tables.rows_with_gaps import Cues, cues_in_array
from simulator.gan.targets import MOST_COLUMNS, Target, points_target

_SAMPLED_ROWS = 1000
_IMAGES_TO_LABELS = {"images": "labels", "idx3": "idx1"}  # in the names of MNIST's files


class ArrayReader(Reader):
    """Another format of named arrays need only override `name`, `recognises` and `arrays`."""

    name = "a file of arrays"
    corrections = ("use", "form", "diagonal", "examples", "white", *PICTURE_CORRECTIONS)

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return source.is_zip or is_npy_or_idx(source.signature)

    @cached_property
    def arrays(self) -> dict[str, Array]:
        """The arrays by name. An array without one is named ""."""
        return read_arrays(self.source.paths[0])

    def problem(self) -> Problem:
        self._refuse_generator()
        if is_model(self.arrays):
            return Problem(network_of(stack_from_arrays(self.arrays)))
        return problem_in_array(self._only_array("weights"), self.options, self.source.add_note)

    def raw_examples(self) -> Examples:
        arrays = self.arrays  # no option can mend a damaged file
        self._refuse_generator()
        self.offer_corrections()
        return examples_from_arrays(arrays, "train", self.options, self.source.add_note)

    def patterns(self) -> Patterns:
        """One table of on/off values may have NaN for a gap."""
        if not self._has_gaps():
            return super().patterns()
        table = self._gapped_table()
        if self.options.polarity == "invert":
            table = np.where(np.isnan(table), np.nan, table <= 0)
        return as_patterns(table)

    def training_examples(self) -> Examples:
        if not self._has_gaps():
            return self.examples()
        return self.examples_with_gaps(self._gapped_table())

    def _gapped_table(self) -> Array:
        table = self._only_array("patterns")
        self.source.add_note(f"{np.isnan(table).sum():,} of {table.size:,} values are unknown.")
        return table

    def _has_gaps(self) -> bool:
        table, *others = self.arrays.values()
        if others or table.ndim != 2 or table.dtype.kind != "f":
            return False
        gaps = np.isnan(table)
        return bool(gaps.any() and np.isin(table[~gaps], (0, 1, -1)).all())

    def points(self) -> Target:
        tables = [name for name, array in self.arrays.items() if array.ndim == 2]
        if len(self.arrays) == 1 or len(tables) != 1 or is_model(self.arrays):
            return points_target(self.source.title, self._only_array("points"))
        self.offer_corrections()
        self.source.add_note(f"The points are {quoted(tables[0])}; the other arrays are left out.")
        table = self.arrays[tables[0]]
        columns = self.options.examples == "columns"
        return points_target(self.source.title, table.T if columns else table)

    def may_be_points(self) -> bool:
        table, *others = self.arrays.values()
        return not others and table.ndim <= 2 and math.prod(table.shape[1:]) <= MOST_COLUMNS

    def labelled_examples(self) -> Examples:
        if "idx3" in self.source.title:
            return self._with_labels_beside(self.source.paths[0], self.examples())
        return self.examples()

    def cues(self, width: int) -> Cues:
        return cues_in_array(self._only_array("rows"), width)

    def labels(self, count: int) -> Array:
        return self._only_array("labels")

    def model(self) -> Stack | Network:
        """Named arrays are a stack of RBMs, and a single one is a weight matrix."""
        self._refuse_generator()
        return super().model() if list(self.arrays) == [""] else stack_from_arrays(self.arrays)

    def any_model(self) -> Model:
        return generator_from_arrays(self.arrays) if is_generator(self.arrays) else self.model()

    def gan_content(self) -> Content:
        return self.guess_content() if is_generator(self.arrays) else super().gan_content()

    def _refuse_generator(self) -> None:
        if is_generator(self.arrays):
            raise InputError("this is a GAN's generator, which can only make samples: see generate")

    def dataset(self) -> Dataset:
        """With the test set that an npz file has in it, or with the labels and test set that lie
        beside an IDX file under MNIST's names."""
        title = self.source.title
        train = self.training_examples()
        names = [name.lower() for name in self.arrays]
        if all(any(part in name for name in names) for part in ("train", "test")):
            test = examples_from_arrays(self.arrays, "test", self.options, self.source.add_note)
            return Dataset(title, train, self.adjusted(test))
        if "idx3" in title:
            path = self.source.paths[0]
            train = self._with_labels_beside(path, train)
            if test_path := _sibling(path, {"train": "t10k"}) or _sibling(path, {"train": "test"}):
                test = self.reader_for(Source(test_path, self.options)).examples()
                return Dataset(title, train, self._with_labels_beside(test_path, test))
        return with_held_out(title, train)

    def guess_content(self) -> Content:
        if is_generator(self.arrays):
            return generator_from_arrays(self.arrays)
        if is_model(self.arrays):
            return stack_from_arrays(self.arrays)
        if self.options.form in MEANINGS or self.options.diagonal != "refuse":
            return self.problem()
        if self.options.form != "auto":
            return self.points() if self.options.form == "points" else self.patterns()
        table = max(self.arrays.values(), key=np.size)
        if len(self.arrays) == 1 and table.ndim == 2 and table.dtype.kind in "bif":
            rows, columns = table.shape
            sample = table[:_SAMPLED_ROWS]
            if np.isin(sample, (0, 1)).all() or np.isin(sample, (-1, 1)).all():
                return self.patterns() if columns <= WIDEST_PATTERNS else self.dataset()
            if columns <= WIDEST_PATTERNS and self._has_gaps():
                return self.patterns()
            if rows == columns and (not table.diagonal().any() or _is_signed_matrix(table)):
                return self.problem()
            if columns <= 2:
                return self.points()
        elif table.shape[1:] == (2,) and table.dtype.kind == "f" and _is_measured(table):
            return self.points()
        return self.dataset()

    def _only_array(self, expected: str) -> Array:
        first, *others = self.arrays.values()
        self.offer_corrections()
        if others:
            raise InputError(f"expected one array of {expected}, but found {len(others) + 1}")
        return first.T if self.options.examples == "columns" else first

    def _with_labels_beside(self, images_path: Path, examples: Examples) -> Examples:
        labels_path = _sibling(images_path, _IMAGES_TO_LABELS)
        if labels_path is None:
            return examples
        with naming(labels_path):
            return self.reader_for(Source(labels_path)).add_labels_to(examples)


def _is_signed_matrix(table: Array) -> bool:
    """Whether a square table is symmetric with a negative value, as no pictures or points are."""
    return bool(table.min() < 0 and np.allclose(table, table.T))


def _is_measured(table: Array) -> bool:
    """Whether a table holds values that are neither bits nor probabilities."""
    return bool((table.min() < 0 or table.max() > 1) and not np.isin(table, (-1, 1)).all())


def _sibling(path: Path, replacements: dict[str, str]) -> Path | None:
    """The file in the same folder whose name differs by `replacements`, if there is one."""
    name = path.name
    for old, new in replacements.items():
        name = name.replace(old, new)
    sibling = path.with_name(name)
    return sibling if sibling != path and sibling.is_file() else None
