"""A bounded record of numbers over a run of any length."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Floats, frozen
from simulator.files.saved.fields import ANY, Fields, Packed

_MOST_ROWS = 400


@dataclass(frozen=True, eq=False)
class Curves:
    """A row every `stride` steps. When full, it drops every other row and doubles the stride."""

    stride: int
    rows: Floats = field(default_factory=lambda: np.zeros((0, 0)))

    def due(self, step: int) -> bool:
        return step % self.stride == 0

    def until_due(self, step: int) -> int:
        return self.stride - step % self.stride

    def extended(self, row: ArrayLike) -> "Curves":
        new = np.asarray(row, float)[None]
        rows = np.vstack([self.rows, new]) if len(self.rows) else new
        if len(rows) > _MOST_ROWS:
            return Curves(2 * self.stride, frozen(rows[::2]))
        return Curves(self.stride, frozen(rows))


def pack_curves(curves: Curves) -> Packed:
    return {"stride": curves.stride, "rows": curves.rows if len(curves.rows) else None}


def unpack_curves(saved: Fields, columns: int, may_be_empty: bool = False) -> Curves:
    stride = saved.integer("stride", least=1)
    if may_be_empty and not saved.has("rows"):
        return Curves(stride)
    rows = saved.constant("rows", np.float64, ANY, columns)
    if not len(rows):
        saved.refuse("rows", "at least one row")
    return Curves(stride, rows)
