"""Decoding a file's bytes as text, and splitting text into numbered lines."""

import os
from contextlib import suppress
from pathlib import Path

import charset_normalizer

from simulator.errors import InputError

Lines = list[tuple[int, str]]  # each with its number, from 1
MOST_BYTES = 2**30
_MOST_PIPED_BYTES = 2**28
_CHUNK_CHARACTERS = 2**20


def read_text(path: Path) -> str:
    """The text of a file or a pipe. Raises InputError if it is binary, empty or too large."""
    with path.open("rb") as file:
        # A pipe or a device has no size to check beforehand.
        size = os.fstat(file.fileno()).st_size
        content = file.read(size or _MOST_PIPED_BYTES) if size <= MOST_BYTES else b""
        if file.read(1):
            raise InputError(f"the file is larger than the limit of {MOST_BYTES >> 30} GB")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old or a locked workbook; save it as xlsx or CSV")
    text = _decoded(content)
    if text is None or "\0" in text:
        raise InputError("this is not a text file; save it as CSV, JSON or plain text")
    if not text or text.isspace():
        raise InputError("the file is empty")
    return text


def _decoded(content: bytes) -> str | None:
    """The bytes as text, or None. Bytes that are valid UTF-8 are UTF-8, though another encoding may
    score better."""
    if b"\0" not in content[:1000]:
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig")
    encodings = (
        ["utf_16", "utf_16_le", "cp1252"] if b"\0" in content[:1000] else ["utf_16", "cp1252"]
    )
    match = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=1.0).best()
    return None if match is None else str(match).removeprefix("\ufeff")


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
