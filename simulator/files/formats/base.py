"""The base class of every format's reader."""

import contextlib
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from simulator.arrays import Array, frozen
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns, as_patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Dataset, Examples, as_examples, with_gaps
from simulator.deep.stack import Stack
from simulator.errors import InputError
from simulator.files.data_source import Source
from simulator.files.held_out import with_held_out
from simulator.files.tables.rows_with_gaps import Cues
from simulator.gan.generator import Generator
from simulator.gan.targets import Target, pictures_target

Content = Problem | Patterns | Dataset | Stack | Target | Generator
Model = Stack | Network | Generator
PICTURE_CORRECTIONS = ("width", "threshold", "polarity")  # `Reader.adjusted` applies these
WIDEST_PATTERNS = 150  # a fully connected machine would be too slow to watch on wider ones
_LEAST_PIXELS = 16  # narrower tables are points, unless the options say otherwise


class Reader(ABC):
    """Reads one source in one format.

    A subclass declares its format with `name`, `corrections` and `recognises`. It says what the
    format can be read as by overriding any of `problem`, `raw_examples`, `points`, `cues`, `labels`
    and `saved_run`; the others refuse. `patterns`, `examples`, `dataset` and `model` follow from
    those. `guess_content` chooses among them when the user has not.

    Errors do not name the source: callers wrap their work in `naming(source.name)`.
    """

    name: ClassVar[str]  # completes the sentence "this is ..."
    corrections: ClassVar[tuple[str, ...]] = ()  # the fields of ReadOptions that the preview offers

    def __init__(self, source: Source, reader_for: Callable[[Source], "Reader"]) -> None:
        """`reader_for` opens any file that goes with this one, such as its labels."""
        self.source = source
        self.options = source.options
        self.reader_for = reader_for

    @classmethod
    @abstractmethod
    def recognises(cls, source: Source) -> bool:
        """Whether `source` is in this format, given that no earlier reader has claimed it."""

    @classmethod
    def reads_together(cls, paths: Sequence[Path]) -> bool:
        """Whether these several paths make one source in this format."""
        return False

    def problem(self) -> Problem:
        """A network, with the objective that its energy stands for."""
        raise self.refusal()

    def raw_examples(self) -> Examples:
        """The examples before the options for polarity, threshold and width are applied."""
        raise self.refusal()

    def points(self) -> Target:
        """Rows of real numbers, for a GAN or a mixture."""
        raise self.refusal()

    def cues(self, width: int) -> Cues:
        """Rows with gaps, for a model with `width` visible units to complete."""
        raise self.refusal()

    def labels(self, count: int) -> Array:
        """One label for each of another file's `count` examples."""
        raise self.refusal()

    def saved_run(self) -> Path | None:
        """The file to restore, if the source is a saved experiment and not data."""
        return None

    def examples(self, bits: bool = False) -> Examples:
        """The examples as grey levels, or with `bits` as on and off."""
        return self.adjusted(self.raw_examples(), bits)

    def patterns(self) -> Patterns:
        """The distinct binary patterns, for a fully connected machine."""
        return as_patterns(self.examples(bits=True).levels > 0)

    def training_examples(self) -> Examples:
        """The examples for an RBM to learn, which may have gaps."""
        return self.examples()

    def examples_with_gaps(self, rows: Array) -> Examples:
        """Rows of on/off values and NaN, after the options for polarity and width."""
        examples = with_gaps(rows)
        levels = 255 - examples.levels if self.options.polarity == "invert" else examples.levels
        return self._at_width(replace(examples, levels=frozen(levels)))

    def dataset(self) -> Dataset:
        """The examples as a training set and, if there are enough, a test set."""
        return with_held_out(self.source.title, self.training_examples())

    def model(self) -> Stack | Network:
        """A trained Boltzmann machine."""
        return self.problem().network

    def any_model(self) -> Model:
        """The same, or a GAN's generator."""
        return self.model()

    def labelled_examples(self) -> Examples:
        """The examples, with the labels of any file that goes with this one."""
        return self.examples()

    def gan_target(self, widest_points: int) -> Target:
        """Points, of up to `widest_points` columns, or else pictures.

        A table that could be either is pictures if the options describe pictures, or if it is wide
        and has labels or lies between 0 and 1.
        """
        options = self.options
        described = (options.width, options.white, options.threshold) != (None, None, None)
        if described or options.polarity == "invert" or not self.may_be_points():
            return self._pictures()
        try:
            points = self.points()
        except InputError as fault:
            return self._pictures_since(str(fault))
        if points.width > widest_points:
            return self._pictures_since(
                f"the window shows points of one or two columns; these have {points.width}"
            )
        if points.width >= _LEAST_PIXELS:
            with contextlib.suppress(InputError):
                pictures = self._pictures()
                in_range = np.abs(points.in_own_units(points.data) - 0.5).max() < 0.501
                if pictures.classes or in_range:
                    return pictures
            self.source.add_note("Read as points; for pictures, give --read width=N.")
        return points

    def _pictures(self) -> Target:
        return pictures_target(self.source.title, self.labelled_examples())

    def _pictures_since(self, not_points: str) -> Target:
        """`not_points` says why it is not points. If it is not pictures either, say both."""
        try:
            pictures = self._pictures()
        except InputError as error:
            raise InputError(f"{not_points} (as pictures: {error})") from None
        if pictures.width <= 2:
            raise InputError(not_points)
        return pictures

    def gan_content(self) -> Content:
        """What the GAN tab can show: points on a line or in the plane, pictures, or a generator."""
        return self.gan_target(2)

    def may_be_points(self) -> bool:
        """Whether the source is one table, narrow enough to be rows of coordinates."""
        return False

    def guess_content(self) -> Content:
        """What the source most likely holds."""
        return self.dataset()

    def offer_corrections(self) -> None:
        """Marks that the options matter from here on, so that the window shows the preview."""
        self.source.corrections = self.corrections

    def adjusted(self, examples: Examples, bits: bool = False) -> Examples:
        """`examples` after the options for polarity, threshold and width."""
        levels = examples.levels
        if self.options.polarity == "invert":
            levels = 255 - levels
        threshold = self.options.threshold
        if bits and threshold is None:
            threshold = 0.5
        if threshold is not None and (levels % 255).any():
            self.source.add_note(f"Grey levels above {threshold:.0%} count as on.")
            levels = (levels > 255 * threshold) * np.uint8(255)
        return self._at_width(replace(examples, levels=frozen(levels)))

    def _at_width(self, examples: Examples) -> Examples:
        columns = min(self.options.width or examples.shape[1], examples.width)
        rows = math.ceil(examples.width / columns)
        return replace(examples, shape=(rows, columns))

    def add_labels_to(self, examples: Examples) -> Examples:
        """Another file's `examples`, with the labels in this one."""
        return as_examples(examples, self.labels(len(examples)))

    def refusal(self) -> InputError:
        """The error for anything that this format cannot be read as."""
        return InputError(f"expected a table of numbers, but this is {self.name}")
