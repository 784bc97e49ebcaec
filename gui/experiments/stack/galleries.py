"""The stack's grids of pictures."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QWheelEvent

from gui import theme
from gui.experiments.stack.unit_selection import UnitSelection, layer_name, numbered
from gui.widgets.copyable_numbers import Sheet, matrix_sheet
from gui.widgets.picture_grid import PictureGrid
from gui.widgets.shaded_images import Pictures, Shape, own_scales
from gui.widgets.wheel import WheelSteps
from simulator.arrays import Array
from simulator.deep.classifier import ClassifierTrainer
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.experiments.stack.monitors import ClassifierMonitor, LayerMonitor, reconstructed
from simulator.experiments.stack.snapshot import StackSnapshot

_CHAIN_NAMES = {
    "cd": "chains begun at the data",
    "pcd": "persistent chains",
    "pt": "chains at β = 1",
}


class _Gallery(PictureGrid):
    """A grid of as many pictures as fit, whose sheet has them all."""

    def __init__(self, least_side: int = 40) -> None:
        super().__init__(least_side)
        self.everything: Callable[[], tuple[Array, list[str]]] | None = None  # with their names

    def room_for(self, shape: Shape, captioned: bool = False) -> tuple[int, int]:
        rows, columns = super().room_for(shape, captioned)
        if not theme.look.hall:
            return rows, columns
        return min(rows, 2 if captioned else 4), min(columns, 4 if captioned else 5)

    def sheet(self) -> Sheet:
        if not (self.pictures and self.everything):
            return []
        values, names = self.everything()
        return matrix_sheet(values, names, "picture", numbered("", values.shape[1]))


class Filters(_Gallery):
    """The hidden units' weights: the page with the chosen unit. The wheel turns pages."""

    unit_chosen = Signal(int)

    def __init__(self, selection: UnitSelection) -> None:
        super().__init__(least_side=44)
        self._selection = selection
        self._first = 0
        self._page = 1
        self._units = 1
        self._wheel = WheelSteps()
        self.picture_clicked.connect(lambda index: self.unit_chosen.emit(self._first + index))
        self.name_of = lambda index: f"Hidden unit {self._first + index + 1}"

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        place = self._selection.place(snapshot)
        shape = snapshot.data.train.shape
        self._units = snapshot.stack.layers[place].hidden
        self._page = self.capacity(shape)
        unit = min(
            self._selection.hidden_unit(self._selection.learner(snapshot)[0]), self._units - 1
        )
        self._first = unit - unit % self._page
        self.selected = () if theme.look.hall else (unit % self._page,)
        filters = snapshot.filters(place, slice(self._first, self._first + self._page))
        self.everything = lambda: (
            snapshot.filters(place, slice(None)),
            numbered("Hidden unit ", self._units),
        )
        shown = f"{self._first + 1}–{self._first + len(filters)} of {self._units:,}"
        paging = "; scroll for more" if self._units > self._page and self.width() > 380 else ""
        layer = (
            f"Layer {place + 1}, units"
            if len(snapshot.parameters.sizes) > 1
            else "Weights of units"
        )
        self.show_pictures(own_scales(filters, shape), f"{layer} {shown}{theme.hint(paging)}")

    def wheelEvent(self, event: QWheelEvent) -> None:
        page = self._first // self._page + self._wheel.take(event)
        first = min(max(page, 0), (self._units - 1) // self._page) * self._page
        if first != self._first:
            self.unit_chosen.emit(first)


class Reconstructions(_Gallery):
    def __init__(self, selection: UnitSelection) -> None:
        super().__init__()
        self._selection = selection
        self.row_names = ("data", "rebuilt")

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        trainer, monitor = self._selection.learner(snapshot)
        shape = snapshot.data.train.shape
        rows, columns = self.room_for(shape)
        columns = min(columns, len(monitor.pictures))
        pairs = max(1, min(rows // 2, len(monitor.pictures) // columns))
        count = pairs * columns
        self.row_names = ("data", "rebuilt") * pairs
        rebuilt = snapshot.as_pixels(trainer, reconstructed(trainer, monitor.states[:count]))
        source = "training" if monitor.test is None else "held-out"
        self.name_of = lambda k: self.row_names[k // columns].capitalize()
        self.everything = partial(_with_reconstructions, snapshot, trainer, monitor)
        both = [part.reshape(pairs, columns, -1) for part in (monitor.pictures[:count], rebuilt)]
        self.show_pictures(
            Pictures(np.stack(both, axis=1).reshape(2 * count, -1), shape),
            f"{layer_name(snapshot, trainer)}{source} data, up and back down",
        )


def _with_reconstructions(
    snapshot: StackSnapshot, trainer: RbmTrainer, monitor: LayerMonitor
) -> tuple[Array, list[str]]:
    count = len(monitor.pictures)
    rebuilt = snapshot.as_pixels(trainer, reconstructed(trainer, monitor.states[:count]))
    names = numbered("Data ", count) + numbered("Rebuilt ", count)
    return np.vstack([monitor.pictures, rebuilt]), names


class Fantasies(_Gallery):
    def __init__(self, selection: UnitSelection) -> None:
        super().__init__()
        self._selection = selection
        self.name_of = lambda index: f"Chain {index + 1}: P(v = 1 | h)"

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        trainer, _ = self._selection.learner(snapshot)
        shape = snapshot.data.train.shape
        if trainer.fantasy is None:
            self.set_message("The free phase's chains appear here once this RBM is training.")
            return
        chains = trainer.fantasy.probabilities
        pictures = snapshot.as_pixels(trainer, chains[: self.capacity(shape)])
        self.everything = lambda: (
            snapshot.as_pixels(trainer, chains),
            numbered("Chain ", len(chains)),
        )
        remark = layer_name(snapshot, trainer) + _CHAIN_NAMES[trainer.parameters.method]
        swaps = "" if trainer.swap_rate is None else f"; {trainer.swap_rate:.0%} swapped"
        self.show_pictures(Pictures(pictures, shape), remark + swaps)


class Misclassified(_Gallery):
    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        monitor = snapshot.monitors[-1]
        trainer = snapshot.active
        if not (isinstance(monitor, ClassifierMonitor) and isinstance(trainer, ClassifierTrainer)):
            return
        best = monitor.leader
        examples = monitor.examples
        names = trainer.examples.classes
        wrong = np.flatnonzero(monitor.readings[best] != monitor.truths)
        if not len(wrong):
            self.set_message(f"All {len(examples):,} examples are classified correctly.")
            return
        rows = wrong[: self.capacity(examples.shape, captioned=True)]
        pairs = [(names[monitor.truths[k]], names[monitor.readings[best][k]]) for k in wrong]
        self.name_of = lambda k: f"Labelled {pairs[k][0][:40]}, read as {pairs[k][1][:40]}"
        self.everything = lambda: (
            examples.probabilities(wrong),
            [*map(self.name_of, range(len(wrong)))],
        )
        self.show_pictures(
            Pictures(examples.probabilities(rows), examples.shape),
            f"{len(wrong):,} of {len(examples):,} misread: label → reading",
            [f"{truth} → {reading}" for truth, reading in pairs[: len(rows)]],
        )


class DreamGrid(PictureGrid):
    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        if (dreams := snapshot.dreams) is None:
            return
        asked = [] if dreams.asked is None else [dreams.stack.classes[k] for k in dreams.asked]
        self.name_of = lambda index: f"Chain {index + 1}"
        remark = "Each chain has the label under it clamped." if asked else "Nothing is clamped."
        pictures = Pictures(dreams.pixels(), snapshot.data.train.shape)
        self.show_pictures(pictures, "" if theme.look.hall else remark, asked)
