"""The public functions that read a file of any format.

Their `settings` are those of `--read`, such as form="qubo". What a reader assumes or leaves out is
given as a `ReadingNote` warning.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Examples
from simulator.deep.stack import Stack
from simulator.errors import InputError, warn_caller
from simulator.files.data_source import Source
from simulator.files.error_messages import naming
from simulator.files.formats.base import Model, Reader
from simulator.files.formats.registry import reader_for
from simulator.files.read_options import ReadOptions, as_keywords

_ContentT = TypeVar("_ContentT")


class ReadingNote(UserWarning):
    """A reader chose between two readings, or left something out."""


def warn_of_notes(source: Source) -> None:
    for note in source.notes:
        warn_caller(f"{source.name}: {as_keywords(note)}", ReadingNote)


def _read(
    path: str | Path, settings: Mapping[str, Any], read: Callable[[Reader], _ContentT]
) -> _ContentT:
    source = Source(path, ReadOptions.checked(settings))
    try:
        with naming(path):
            content = read(reader_for(source))
    except InputError as error:
        error.args = (as_keywords(str(error)),)
        raise
    warn_of_notes(source)
    return content


def read_problem(path: str | Path, **settings: Any) -> Problem:
    """Read a network, a graph or a QUBO, in any of the forms that the commands take."""
    return _read(path, settings, lambda reader: reader.problem())


def read_model(path: str | Path, **settings: Any) -> Stack | Network:
    """An npz file gives a Stack; any of the network forms gives a Network. A GAN is refused."""
    return _read(path, settings, lambda reader: reader.model())


def read_any_model(path: str | Path, **settings: Any) -> Model:
    """An npz file gives a Stack or a GAN's Generator; any of the network forms gives a Network."""
    return _read(path, settings, lambda reader: reader.any_model())


def read_patterns(path: str | Path, **settings: Any) -> Patterns:
    """Any data as bits; grey levels above one half are on."""
    return _read(path, settings, lambda reader: reader.patterns())


def read_examples(
    path: str | Path, labels: str | Path | int | None = None, **settings: Any
) -> Examples:
    """One example a row, or one picture each. `labels` is a file with one label for each, or the
    number of the label column."""
    if isinstance(labels, int):
        return _read(path, {**settings, "labels": labels}, lambda reader: reader.examples())
    return with_labels(_read(path, settings, lambda reader: reader.examples()), labels)


def with_labels(examples: Examples, labels: str | Path | None) -> Examples:
    """`examples` with the labels in the file `labels`, if one is given."""
    if labels is None:
        return examples
    with naming(labels):
        return reader_for(Source(labels)).add_labels_to(examples)
