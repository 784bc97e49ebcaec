"""A user's file, folder or pasted text, and each thing that it can be read as."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from simulator.arrays import Array, frozen
from simulator.boltzmann.patterns import Patterns, as_patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Examples, as_examples
from simulator.errors import InputError
from simulator.files.arrays import examples, npy_and_idx
from simulator.files.error_messages import naming
from simulator.files.images.image_reader import is_image, read_images
from simulator.files.networks.text_forms import problem_in_text
from simulator.files.networks.weight_matrix import network_in_array, network_in_table
from simulator.files.read_options import ReadOptions
from simulator.files.tables.csv_reader import Row, Table, split_table
from simulator.files.tables.labels import labels_in
from simulator.files.tables.patterns import bits_in, examples_in, numbers_in
from simulator.files.tables.xlsx_reader import read_workbook
from simulator.files.text_decoding import read_text
from simulator.gan.targets import Target, points_target

Form = Literal["text", "workbook", "arrays", "images", "saved"]
PASTED = "Pasted cells"


class Source:
    """Several paths are a set of images. `notes` says what was left out or assumed.

    Errors do not name the source; callers wrap their work in `naming(source.name)`.
    """

    def __init__(
        self,
        paths: str | Path | Sequence[Path] = (),
        reading: ReadOptions | None = None,
        pasted: str | None = None,
    ) -> None:
        self.paths = [Path(paths)] if isinstance(paths, str | Path) else list(paths)
        self.reading = reading or ReadOptions()
        self.pasted = pasted
        self.name = str(self.paths[0]) if len(self.paths) == 1 else f"{len(self.paths):,} images"
        self.name = self.name if pasted is None else PASTED
        self.title = self.paths[0].resolve().name if len(self.paths) == 1 else self.name
        self._notes: list[str] = []
        self.correctable = False  # whether reading has got as far as the settings can matter

    def read_as(self, reading: ReadOptions) -> "Source":
        return Source(self.paths, reading, self.pasted)

    @property
    def notes(self) -> list[str]:
        table = vars(self).get("table")
        return list(dict.fromkeys([*(table.notes if table else ()), *self._notes]))

    @property
    def first_rows(self) -> list[Row]:
        """Of a table, as far as it could be split."""
        table = vars(self).get("table")
        return table.rows if table else []

    @cached_property
    def form(self) -> Form:
        if self.pasted is not None:
            return "text"
        if len(self.paths) > 1 or self.paths[0].is_dir() or is_image(self.paths[0]):
            return "images"
        return npy_and_idx.form_of(self.paths[0])

    @cached_property
    def text(self) -> str:
        return read_text(self.paths[0]) if self.pasted is None else self.pasted

    @cached_property
    def arrays(self) -> dict[str, Array]:
        return npy_and_idx.read_arrays(self.paths[0])

    @cached_property
    def table(self) -> Table:
        return self.cells(trim=True)

    def cells(self, trim: bool) -> Table:
        self.correctable = self.form in ("text", "workbook")
        if self.form == "workbook":
            return read_workbook(self.paths[0], self.reading, trim)
        if self.form != "text":
            what = "a saved experiment" if self.form == "saved" else "an image or a directory"
            raise InputError(f"expected a table of numbers, but this is {what}")
        table = split_table(self.text, self.reading, trim)
        del self.text  # a large one takes as much memory as its lines
        return table

    def one_array(self, what: str) -> Array:
        first, *others = self.arrays.values()
        self.correctable = True
        if others:
            raise InputError(f"expected one array of {what}, but found {len(others) + 1}")
        return first.T if self.reading.examples == "columns" else first

    def listed_problem(self) -> Problem | None:
        """Network JSON or a list of terms, if it is one."""
        suffix = self.paths[0].suffix.lower() if self.paths else ""
        return problem_in_text(self.text, suffix) if self.form == "text" else None

    def problem(self) -> Problem:
        if self.form == "arrays":
            return Problem(network_in_array(self.one_array("weights"), self.reading))
        return self.listed_problem() or Problem(network_in_table(self.table))

    def examples(self, bits: bool = False) -> Examples:
        if self.form == "images":
            self.correctable = True
            found = read_images(self.paths, self.reading, self._notes)
        elif self.form == "arrays":
            self.correctable = bool(self.arrays)
            found = examples.examples_from_arrays(self.arrays, reading=self.reading)
        else:
            found = examples_in(self.table)
        return self.adjusted(found, bits)

    def adjusted(self, found: Examples, bits: bool = False) -> Examples:
        reading = self.reading
        levels = found.levels
        levels = 255 - levels if reading.polarity == "invert" else levels
        threshold = 0.5 if bits and reading.threshold is None else reading.threshold
        if threshold is not None and (levels % 255).any():
            self._notes.append(f"Grey levels above {threshold:.0%} count as on.")
            levels = (levels > 255 * threshold) * np.uint8(255)
        columns = min(reading.width or found.shape[1], found.width)
        return replace(
            found, levels=frozen(levels), shape=(math.ceil(found.width / columns), columns)
        )

    def patterns(self) -> Patterns:
        plain = self.reading.white is None and self.reading.polarity != "invert"
        if self.form in ("arrays", "images") or not plain:
            return as_patterns(self.examples(bits=True).levels > 0)
        try:
            return as_patterns(*bits_in(self.table))
        except InputError:
            with contextlib.suppress(InputError):
                return as_patterns(self.examples(bits=True).levels > 0)
            raise

    def points(self) -> Target:
        if self.form == "arrays":
            return points_target(self.title, self.one_array("points"))
        return points_target(self.title, *numbers_in(self.table))

    def labelling(self, found: Examples) -> Examples:
        """`found`, with this source's labels."""
        if self.form == "arrays":
            return as_examples(found, self.one_array("labels"))
        return as_examples(found, labels_in(self.table, len(found)))


def read_problem(path: str | Path) -> Problem:
    """Read network JSON, a weight matrix, or a G-set, qbsolv, Biq Mac or dimod file."""
    with naming(path):
        return Source(path).problem()


def read_patterns(path: str | Path) -> Patterns:
    """Any data as bits; grey levels above one half are on."""
    with naming(path):
        return Source(path).patterns()


def read_examples(path: str | Path, labels: str | Path | None = None) -> Examples:
    """One example a row, or one picture each. `labels` is a file with one label for each."""
    with naming(path):
        found = Source(path).examples()
    return with_labels(found, labels)


def with_labels(found: Examples, labels: str | Path | None) -> Examples:
    if labels is None:
        return found
    with naming(labels):
        return Source(labels).labelling(found)
