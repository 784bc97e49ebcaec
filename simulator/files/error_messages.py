"""Putting a file's name, and pieces of its text, into the message of an InputError."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from simulator.errors import InputError


@contextmanager
def naming(source: str | Path) -> Iterator[None]:
    """Put the file's name in front of any InputError, and turn an OSError into one."""
    try:
        yield
    except InputError as error:
        if not str(error).startswith(f"{Path(source).name}: "):
            error.args = (f"{source}: {error}",)
        raise
    except OSError as error:
        raise InputError(f"{source}: {(error.strerror or str(error)).lower()}") from None


def quoted(text: str) -> str:
    """A piece of the user's file, short enough for a message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")
