"""Opening zip files, and reporting damage in any compressed file."""

import gzip
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from simulator.errors import InputError

ZIP_SIGNATURE = b"PK\x03\x04"
_DAMAGE = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    NotImplementedError,
)


def open_zip(file: Path | IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except ValueError:
        raise zipfile.BadZipFile("its list of contents cannot be read") from None


@contextmanager
def reporting_damage() -> Iterator[None]:
    """Turns the errors of zipfile, gzip and their decompressors into InputError."""
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"the file is damaged or cut short ({error})") from None
