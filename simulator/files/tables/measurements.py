"""Telling measured columns, such as lengths and prices, from the grey levels of pictures."""

import math
import re

import numpy as np

from simulator.files.tables.header_detection import Layout
from simulator.files.tables.label_columns import LEAST_PIXELS
from simulator.gan.targets import MOST_COLUMNS

_LEAST_ROWS = 3


def has_own_names(layout: Layout) -> bool:
    """Whether the columns are named one by one, and not as in pixel0, pixel1, or a, b, c."""
    stems = {re.sub(r"[\W\d_]", "", layout.header.cells[k]) for k in layout.kept if layout.headed}
    return len(stems) > max(1, len(layout.kept) // 4) and max(map(len, stems)) > 1


def are_measurements(layout: Layout) -> bool:
    """Whether the values are neither bits, probabilities nor pixels, and no option says that they
    are. A few stray values among bits are slips, which the reader of bits will point out."""
    options = layout.table.options
    described = (options.white, options.width, options.threshold) != (None, None, None)
    if described or layout.table.shape or options.form == "patterns":
        return False
    values = layout.sample[:, layout.kept]
    beyond = (values > 1) | ((values < 0) & (values != -1))
    if len(values) < _LEAST_ROWS or not (2 * beyond.sum(axis=0) > len(values)).any():
        return False
    count = len(layout.kept)
    if has_own_names(layout):
        return True
    if count < LEAST_PIXELS:  # a tiny picture has whole levels, of which some are fully on
        return not (
            np.nanmin(values) >= 0 and np.nanmax(values) == 255 and not (values % 1 > 0).any()
        )
    unlike_levels = ((values % 1 > 0) | (values < 0) | (values > 255)).any()
    return bool(unlike_levels) and count <= MOST_COLUMNS and not math.sqrt(count).is_integer()
