"""A stroke of the pen or the highlighter, as a line of a step's `ink`.

    pen red 40 on slide: 1200,3400 1260,3380,85 1310,3395,60

That is the tool, the colour, the width, the thing that it marks, and the points. Lengths are
ten-thousandths of that thing's box, from its top left corner, and the width is of the geometric
mean of the box's sides. A point's third number is the width there, as a percentage.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from simulator.errors import InputError, require_choice

TOOLS = ("pen", "highlighter")
COLOURS = ("red", "blue", "green", "yellow")
WHOLE_SIDE = 10_000
FARTHEST = 999_999  # ink may reach far beyond a small thing, such as a word
MOST_POINTS = 2000
MOST_STROKES = 2000  # of a step
LONGEST_ANCHOR = 80
_WIDEST = 200  # per cent
_LINE = re.compile(r"(\S+) (\S+) ([0-9]{1,6}) on ([^\n]+): ([^:]*)")
_POINT = re.compile(r"(-?[0-9]{1,6}),(-?[0-9]{1,6})(?:,([0-9]{1,3}))?")
_EXAMPLE = "pen red 40 on slide: 1200,3400 1260,3380"


class InkPoint(NamedTuple):
    x: int
    y: int
    weight: int = 100

    def __str__(self) -> str:
        return ",".join(map(str, self[:2] if self.weight == 100 else self))


class Stroke(NamedTuple):
    tool: str
    colour: str
    width: int
    anchor: str
    points: tuple[InkPoint, ...]

    def __str__(self) -> str:
        points = " ".join(map(str, self.points))
        return f"{self.tool} {self.colour} {self.width} on {self.anchor}: {points}"


@lru_cache(maxsize=MOST_STROKES)
def parse_stroke(line: str) -> Stroke:
    if not (match := _LINE.fullmatch(line.strip())):
        raise InputError(f"{line[:40]!r} is not a stroke, such as {_EXAMPLE!r}")
    tool, colour, width, anchor, rest = match.groups()
    require_choice("the tool", tool, TOOLS)
    require_choice("the colour", colour, COLOURS)
    if not int(width):
        raise InputError("a stroke's width must be at least 1")
    if len(anchor) > LONGEST_ANCHOR:
        raise InputError(f"what a stroke is on has a name of at most {LONGEST_ANCHOR} characters")
    words = rest.split()
    if not 1 <= len(words) <= MOST_POINTS:
        raise InputError(f"a stroke has 1 to {MOST_POINTS:,} points, not {len(words):,}")
    return Stroke(tool, colour, int(width), anchor, tuple(map(_parse_point, words)))


def _parse_point(word: str) -> InkPoint:
    if not (match := _POINT.fullmatch(word)):
        raise InputError(f"{word[:40]!r} is not a point, such as 1200,3400 or 1200,3400,85")
    point = InkPoint(*(int(number) for number in match.groups() if number))
    if not 1 <= point.weight <= _WIDEST:
        raise InputError(f"the width at {word!r} must be from 1 to {_WIDEST} per cent")
    return point


def checked_stroke(line: str) -> str:
    """A validator for pydantic."""
    try:
        parse_stroke(line)
    except InputError as error:
        raise ValueError(str(error)) from None
    return line
