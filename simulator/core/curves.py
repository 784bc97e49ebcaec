"""A bounded record of numbers over a run of any length."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Array, Floats, frozen
from simulator.files.saved.fields import ANY, Fields, Packed


@dataclass(frozen=True, eq=False)
class Curves:
    """A row every `stride` steps. Past `most_rows`, every other row goes and the stride doubles.

    `names` label the columns, where they are looked up by name. A row may have an array of its
    own among `attachments`, such as a weight matrix, which checkpoints then share.
    """

    stride: int
    rows: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    names: tuple[str, ...] = ()
    attachments: tuple[Array, ...] = ()
    most_rows: int = 400

    def due(self, step: int) -> bool:
        return step % self.stride == 0

    def until_due(self, step: int) -> int:
        return self.stride - step % self.stride

    def column(self, name: str) -> Floats:
        return self.rows.reshape(-1, len(self.names))[:, self.names.index(name)]

    def extended(self, row: ArrayLike, attachment: Array | None = None) -> "Curves":
        new = np.asarray(row, float)[None]
        rows = np.vstack([self.rows, new]) if len(self.rows) else new
        attachments = () if attachment is None else (*self.attachments, attachment)
        if len(rows) <= self.most_rows:
            return replace(self, rows=frozen(rows), attachments=attachments)
        halved = frozen(rows[::2])
        return replace(self, stride=2 * self.stride, rows=halved, attachments=attachments[::2])


def pack_curves(curves: Curves) -> Packed:
    """The stride and the rows. The rest is the experiment's to give again."""
    return {"stride": curves.stride, "rows": curves.rows if len(curves.rows) else None}


def unpack_curves(saved: Fields, columns: int, may_be_empty: bool = False) -> Curves:
    stride = saved.integer("stride", least=1)
    if may_be_empty and not saved.has("rows"):
        return Curves(stride)
    rows = saved.constant("rows", np.float64, ANY, columns)
    if not len(rows):
        saved.refuse("rows", "at least one row")
    return Curves(stride, rows)
