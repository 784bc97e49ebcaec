"""Reading a command's input file, with its `--read` corrections and a progress bar."""

import sys
from argparse import Namespace
from collections.abc import Callable
from typing import TypeVar

from simulator.boltzmann.network import Network
from simulator.cli.reporting import progress_bar
from simulator.deep.examples import Examples
from simulator.deep.stack import Stack
from simulator.files.data_source import Source
from simulator.files.error_messages import naming
from simulator.files.formats.base import Reader
from simulator.files.formats.registry import reader_for
from simulator.files.formats.summary import Understood, summary_of
from simulator.files.progress import listening
from simulator.files.read_options import ReadOptions
from simulator.parameters import parse_settings

_ContentT = TypeVar("_ContentT", bound=Understood)


def read_options_of(options: Namespace) -> ReadOptions:
    """The corrections given with `--read`."""
    with naming("--read"):
        given = parse_settings(options.read)
        return ReadOptions.checked(
            {key: value for key, value in given.items() if value is not None}
        )


def read_input(options: Namespace, path: str, read: Callable[[Reader], _ContentT]) -> _ContentT:
    """What `read` makes of the file, under the command's `--read` corrections."""
    return _read(options, Source(path, read_options_of(options)), read)


def read_model_input(options: Namespace, path: str) -> Stack | Network:
    """The model beside a command's data. Of the corrections, it takes those meant for networks."""
    given = read_options_of(options).model_dump(include={"form", "diagonal", "asymmetry"})
    if given["form"] in ("points", "patterns"):
        del given["form"]
    return _read(options, Source(path, ReadOptions.checked(given)), lambda reader: reader.model())


def read_labelled(options: Namespace, path: str, labels: str | None = None) -> Examples:
    return labelled(options, read_input(options, path, lambda reader: reader.examples()), labels)


def labelled(options: Namespace, examples: Examples, path: str | None) -> Examples:
    """`examples` with the labels in the file at `path`, if one is given."""
    if path is None:
        return examples
    return _read(options, Source(path), lambda reader: reader.add_labels_to(examples))


def _read(options: Namespace, source: Source, read: Callable[[Reader], _ContentT]) -> _ContentT:
    with naming(source.name), progress_bar("Reading") as progress, listening(progress):
        content = read(reader_for(source))
    report_reading(options, source, content)
    return content


def report_reading(options: Namespace, source: Source, content: Understood) -> None:
    """Say in one line what was understood. A person who is watching is told at once, before the
    long work; a script gets it at the end, so that a failure is still a single message."""
    line = f"{source.name}: {' '.join([summary_of(content), *source.notes])}"
    if sys.stderr and sys.stderr.isatty():
        print(f"{options.program}: {line}", file=sys.stderr)
    else:
        options.notes.append(line)
