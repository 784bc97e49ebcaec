"""The things on screen that a lesson can reveal, dim, point at and zoom in on, by name."""

import math
import shlex
from typing import NamedTuple, Self

from simulator.errors import InputError, require_choice

KINDS = {  # and how many names follow each
    "neuron": 1,
    "edge": 2,
    "cell": 2,  # of a matrix or table: its row and its column
    "curve": 1,  # by its words in the legend
    "bar": 1,  # a state in a histogram, a landscape or a table of states
    "part": 1,  # of a drawing, such as a block of a diagram
    "term": 1,
    "view": 1,
    "area": 4,  # left, top, width and height, as shares of the stage
}


class ScreenTarget(NamedTuple):
    """Written as its kind and its names, such as `edge a b` or `curve "KL, exact"`."""

    kind: str
    names: tuple[str, ...]

    @classmethod
    def of(cls, kind: str, *names: str) -> Self:
        """An edge is the same from either end."""
        return cls(kind, tuple(sorted(names)) if kind == "edge" else names)

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            kind, *names = shlex.split(text) or [""]
        except ValueError:
            raise InputError(f"a quotation mark in {text[:40]!r} is not closed") from None
        require_choice("a target's first word", kind, KINDS)
        if KINDS[kind] == 1 and names:
            names = [" ".join(names)]
        if len(names) != KINDS[kind]:
            raise InputError(f"{text[:40]!r} needs {KINDS[kind]} after {kind!r}, not {len(names)}")
        if kind == "area" and not all(map(_is_share, names)):
            raise InputError(f"{text[:40]!r} needs four numbers from 0 to 1")
        return cls.of(kind, *names)

    def __str__(self) -> str:
        return shlex.join([self.kind, *self.names])


def _is_share(text: str) -> bool:
    try:
        share = float(text)
    except ValueError:
        share = math.nan
    return 0 <= share <= 1
