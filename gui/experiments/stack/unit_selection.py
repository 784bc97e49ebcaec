"""Which layer, hidden unit and visible unit the views are about."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gui.widgets.copyable_numbers import Sheet
from simulator.arrays import Array
from simulator.deep.dbm import DbmTrainer
from simulator.deep.examples import guessed_shape
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.experiments.stack.monitors import LayerMonitor
from simulator.experiments.stack.snapshot import StackSnapshot


@dataclass
class UnitSelection:
    layer: int = 0
    unit: int | None = None  # by default, the hidden unit that the batch excites most
    pixel: int | None = None  # by default, the visible unit that is most often on
    following: bool = False  # only pass by pass; at speed the choice would flicker

    def place(self, snapshot: StackSnapshot) -> int:
        """The chosen layer, or the top one so far if that is not begun."""
        return min(self.layer, len(snapshot.stack.layers) - 1)

    def learner(self, snapshot: StackSnapshot) -> tuple[RbmTrainer, LayerMonitor]:
        trainer = snapshot.active
        monitor = snapshot.monitors[-1]
        if isinstance(trainer, DbmTrainer) and isinstance(monitor, LayerMonitor):
            return trainer, monitor
        return snapshot.layer(self.layer)

    def entry(self, trainer: RbmTrainer) -> tuple[int, int]:
        """(i, j), kept within this RBM."""
        scores = trainer.base
        if self.following and trainer.contrast:  # the example's rarest pixel teaches the most
            example = trainer.contrast.data[0]  # a deep machine's `base` goes on into h²
            scores = np.where(example, -trainer.base[: len(example)], -np.inf)
        pixel = int(scores.argmax()) if self.pixel is None else self.pixel
        unit = self.hidden_unit(trainer)
        return min(pixel, trainer.rbm.visible - 1), min(unit, trainer.rbm.hidden - 1)

    def hidden_unit(self, trainer: RbmTrainer) -> int:
        if self.unit is not None:
            return self.unit
        clamped = trainer.contrast.clamped if trainer.contrast and self.following else None
        return int(clamped.hidden[0].argmax()) if clamped else 0


def visible_shape(trainer: RbmTrainer) -> tuple[int, int]:
    """The pixels keep their own layout; label units add rows under them."""
    if trainer.below:
        return guessed_shape(trainer.rbm.visible)
    columns = trainer.examples.shape[1]
    return math.ceil(trainer.rbm.visible / columns), columns


def layer_name(snapshot: StackSnapshot, trainer: RbmTrainer) -> str:
    """A prefix for remarks, where there is more than one thing that they could be about."""
    if isinstance(trainer, DbmTrainer):
        return "Deep machine: "
    return f"RBM {trainer.place + 1}: " if len(snapshot.parameters.sizes) > 1 else ""


def numbered(prefix: str, count: int) -> list[str]:
    """Names for the rows or columns of a sheet."""
    return [f"{prefix}{k + 1}" for k in range(count)]


def unit_sheet(layers: Mapping[str, Array]) -> Sheet:
    """A row for each named list of values, and a column for each unit of the longest."""
    if not layers:
        return []
    heading: list[object] = ["unit", *numbered("", max(map(len, layers.values())))]
    return [heading, *([name, *values.tolist()] for name, values in layers.items())]
