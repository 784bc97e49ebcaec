"""Reading a command's input, with its `--read` corrections and a progress bar."""

from argparse import Namespace
from collections.abc import Callable
from typing import TypeVar

from simulator.cli.reporting import progress_bar
from simulator.files.data_source import Source
from simulator.files.error_messages import naming
from simulator.files.progress import listening
from simulator.files.read_options import ReadOptions
from simulator.parameters import parse_settings

_Content = TypeVar("_Content")


def reading_of(options: Namespace) -> ReadOptions:
    with naming("--read"):
        given = parse_settings(options.read)
        return ReadOptions.checked(
            {key: value for key, value in given.items() if value is not None}
        )


def read(options: Namespace, path: str, reader: Callable[[Source], _Content]) -> _Content:
    """What was left out or assumed goes to `options.notes`, to be told once the command is done."""
    source = Source(path, reading_of(options))
    with naming(path), progress_bar("Reading") as progress, listening(progress):
        content = reader(source)
    options.notes += [f"{path}: {note}" for note in source.notes]
    return content
