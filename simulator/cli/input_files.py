"""Reading a command's input file, with its `--read` corrections and a progress bar."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from simulator.cli.reporting import progress_bar
from simulator.deep.examples import Examples
from simulator.files.data_source import Source
from simulator.files.error_messages import naming
from simulator.files.formats.base import Reader
from simulator.files.formats.registry import reader_for
from simulator.files.formats.summary import Understood, summary_of
from simulator.files.progress import listening
from simulator.files.read_functions import with_labels
from simulator.files.read_options import ReadOptions
from simulator.parameters import parse_settings


def read_options_of(options: Namespace) -> ReadOptions:
    """The corrections given with `--read`."""
    with naming("--read"):
        given = parse_settings(options.read)
        return ReadOptions.checked(
            {key: value for key, value in given.items() if value is not None}
        )


@contextmanager
def open_input(options: Namespace, path: str) -> Iterator[Reader]:
    """Yields the reader of `path`. What it leaves out or assumes goes to `options.notes`, to be
    printed once the command is done."""
    source = Source(path, read_options_of(options))
    with naming(path), progress_bar("Reading") as progress, listening(progress):
        yield reader_for(source)
    options.notes += [f"{path}: {note}" for note in source.notes]


def read_labelled(options: Namespace, path: str, labels: str | None = None) -> Examples:
    with open_input(options, path) as reader:
        examples = reader.examples()
    return with_labels(examples, labels)


def report_reading(options: Namespace, source: Source, content: Understood) -> None:
    """Say at once, in one line, what was understood: the work that follows may be long."""
    line = " ".join([summary_of(content), *source.notes])
    print(f"{options.program}: {source.name}: {line}", file=sys.stderr)
