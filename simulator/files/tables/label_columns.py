"""Finding the labels in a table that has no column headed "label"."""

import math
import re
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats
from simulator.deep.examples import MOST_CLASSES
from simulator.files.error_messages import quoted
from simulator.files.tables.headings import LABEL_HEADINGS

LEAST_PIXELS = 16
_LEAST_PIXELS_BESIDE_ONE_HOT = 25
_LEAST_ONE_HOT_ROWS = 6  # fewer may well have one bit on by chance
_LEAST_DOUBTFUL_WIDTH = 50
_AS_DATA = "give --read skip=none"


class FoundLabels(NamedTuple):
    """The `column` of labels, or several that are `one_hot`, or neither; and what to say of it."""

    column: int | None = None
    one_hot: tuple[int, ...] = ()
    note: str = ""


def headed_labels(header: list[str], kept: list[int], values: Floats) -> FoundLabels:
    """Labels under a usual heading. `values` is (some rows, all columns), with NaN for words."""
    names = {k: header[k].lower() for k in kept}
    wide = len(kept) > LEAST_PIXELS
    ends = (kept[0], kept[-1]) if wide and "x" not in names.values() else ()
    # In a small table of bits, such as a truth table, the answer is a bit to learn like the others.
    small_bits = not wide and _are_bits(values[:, kept])
    for k, name in names.items():
        whole = not (values[:, k] % 1 > 0).any() and not (values[:, k] > MOST_CLASSES).any()
        if whole and (name in LABEL_HEADINGS or (name == "y" and k in ends)):
            named = f"Column {k + 1}, {quoted(header[k])},"
            if small_bits:
                return FoundLabels(note=f"{named} is data; for labels, give --read labels={k + 1}.")
            return FoundLabels(k, note=f"{named} is taken for labels; if it is data, {_AS_DATA}.")
    group = [k for k, name in names.items() if re.split(r"[_.\d]", name)[0] in LABEL_HEADINGS]
    if 1 < len(group) < len(kept) and not small_bits and _are_one_hot(values[:, group]):
        return _one_hot(group)
    return FoundLabels()


def unheaded_labels(kept: list[int], values: Floats, picture_width: int | None) -> FoundLabels:
    """Labels before or after the pixels of pictures. `values` is as in `headed_labels`."""

    def is_picture(pixels: int) -> bool:
        if picture_width:
            return pixels >= LEAST_PIXELS and pixels % picture_width == 0
        sizes = (pixels, pixels / 3)  # grey or in colour
        return any(size >= LEAST_PIXELS and math.sqrt(size).is_integer() for size in sizes)

    if len(kept) <= LEAST_PIXELS:
        return FoundLabels()
    one_too_many = is_picture(len(kept) - 1) and not is_picture(len(kept))
    grey = bool((values[:, kept[1:-1]] > 1).any())
    fractions = bool((values[:, kept[1:-1]] % 1 > 0).any())

    def evidence(column: int) -> int:
        """The number of rows in which this column looks like a label and not like a pixel."""
        cells = values[:, column]
        if not ((cells % 1 == 0) & (cells >= -1) & (cells < MOST_CLASSES)).all():
            return 0
        if grey or (fractions and one_too_many):
            return int(np.count_nonzero(cells)) if one_too_many else 0
        above_one = int(np.count_nonzero(cells > 1))
        return above_one if above_one > 1 or one_too_many else 0  # one alone may be a slip

    if evidence(column := max(kept[0], kept[-1], key=evidence)):
        note = (
            f"Column {column + 1} is taken for labels; for another, give --read labels=N, "
            f"or if it is data, {_AS_DATA}."
        )
        return FoundLabels(column, note=note)
    if len(values) >= _LEAST_ONE_HOT_ROWS and not math.sqrt(len(kept)).is_integer():
        for count in range(2, min(MOST_CLASSES, len(kept) - _LEAST_PIXELS_BESIDE_ONE_HOT) + 1):
            for group in (kept[-count:], kept[:count]):
                if is_picture(len(kept) - count) and _are_one_hot(values[:, group]):
                    return _one_hot(group)
    if one_too_many and len(kept) >= _LEAST_DOUBTFUL_WIDTH:
        return FoundLabels(
            note=f"All {len(kept):,} columns are read as pixels, one more than a picture has; "
            "if one holds labels, give --read labels=N."
        )
    return FoundLabels()


def _are_bits(values: Floats) -> bool:
    return bool(np.isin(values, (0, 1, -1)).all())


def _are_one_hot(values: Floats) -> bool:
    on = values == 1
    return _are_bits(values) and bool((on.sum(axis=1) == 1).all()) and on.any(axis=0).sum() > 1


def _one_hot(group: list[int]) -> FoundLabels:
    note = (
        f"Columns {group[0] + 1} to {group[-1] + 1} are taken for one-hot labels; "
        f"if they are data, {_AS_DATA}."
    )
    return FoundLabels(one_hot=tuple(group), note=note)
