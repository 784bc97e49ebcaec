"""Decoding a file's bytes as text, and splitting text into numbered lines."""

import os
from collections.abc import Callable
from pathlib import Path

from simulator.errors import InputError

Lines = list[tuple[int, str]]  # each with its number, from 1
MOST_BYTES = 2**30
_MOST_PIPED_BYTES = 2**28
_CHUNK_CHARACTERS = 2**20
_WESTERN = "cp1252"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", _WESTERN)
_ADVICE = "give --read encoding=NAME, such as cp1250, cp1251 or koi8-r"


class EncodingError(InputError):
    """The bytes may be text in another encoding."""


def read_text(path: Path, encoding: str = "", add_note: Callable[[str], None] | None = None) -> str:
    """The text of a file or a pipe. Raises InputError if it is binary, empty or too large.
    Without an `encoding`, `add_note` is told if the one that was found is in doubt."""
    with path.open("rb") as file:
        # A pipe or a device has no size to check beforehand.
        size = os.fstat(file.fileno()).st_size
        content = file.read(size or _MOST_PIPED_BYTES) if size <= MOST_BYTES else b""
        if file.read(1):
            raise InputError(f"the file is larger than the limit of {MOST_BYTES >> 30} GB")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old or a locked workbook; save it as xlsx or CSV")
    name = encoding or _encoding_of(content)
    try:
        text = content.decode(name).removeprefix("\ufeff") if name else None
    except UnicodeError:
        raise EncodingError(
            f"the text is not in {encoding or 'UTF-8, UTF-16 or the Western encoding'}; {_ADVICE}"
        ) from None
    if text is None or "\0" in text:
        raise InputError("this is not a text file; save it as CSV, JSON or plain text")
    if not text or text.isspace():
        raise InputError("the file is empty")
    if add_note and not encoding and name == _WESTERN and not text.isascii():
        add_note(
            f"The text is not UTF-8, and is read as Western; if letters look wrong, {_ADVICE}."
        )
    return text


def _encoding_of(content: bytes) -> str | None:
    """The name of the encoding, or None for bytes that are no text. Other code pages are left to
    the user, since a few headings are too little to tell them apart."""
    import chardet

    return chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]


def numbered_lines(text: str, strip: bool = True) -> Lines:
    """The lines that are not blank, each with its number as an editor shows it."""
    lines: list[str] = []
    start = 0
    while start < len(text):  # in pieces, since one long call would hold up the window's thread
        end = text.find("\n", start + _CHUNK_CHARACTERS) + 1 or len(text)
        chunk = text[start:end].replace("\r\n", "\n").replace("\r", "\n")
        start = end
        lines += chunk.removesuffix("\n").split("\n")
    return [
        (number, line.strip() if strip else line)
        for number, line in enumerate(lines, start=1)
        if line and not line.isspace()
    ]
