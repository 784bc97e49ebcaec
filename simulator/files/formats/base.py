"""The base class of every format's reader."""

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
from simulator.gan.targets import Target

Content = Problem | Patterns | Dataset | Stack | Target
PICTURE_CORRECTIONS = ("width", "threshold", "polarity")  # `Reader.adjusted` applies these
WIDEST_PATTERNS = 150  # a fully connected machine would be too slow to watch on wider ones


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
        """A trained model."""
        return self.problem().network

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
