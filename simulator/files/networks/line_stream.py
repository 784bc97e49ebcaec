"""The lines of a long text, a piece at a time."""

from collections.abc import Iterator

from simulator.files.progress import report
from simulator.files.text_decoding import numbered_lines

LineStream = Iterator[tuple[int, str]]
_PIECE_CHARACTERS = 1 << 18


def each_line(text: str) -> LineStream:
    """`numbered_lines`, with progress. A list of millions would take ten times the text's memory,
    and every thread would wait while it was collected or freed."""
    start = 0
    lines_before = 0
    while start < len(text):
        report(start / len(text))
        end = text.find("\n", start + _PIECE_CHARACTERS) + 1 or len(text)
        piece = text[start:end]
        for number, line in numbered_lines(piece):
            yield lines_before + number, line
        lines_before += piece.count("\n") + piece.count("\r") - piece.count("\r\n")
        start = end
