"""A GAN's pictures."""

import time
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.experiments.host import Host
from gui.widgets.controls import MenuButton, action, column
from gui.widgets.picture_grid import PictureGrid
from gui.widgets.shaded_images import Pictures
from simulator.arrays import Ints, Singles
from simulator.experiments.gan.digits import COMPARED
from simulator.experiments.gan.events import AskFor
from simulator.experiments.gan.plot_data import gan_with_nearest, rbm_with_nearest
from simulator.experiments.gan.snapshot import GanSnapshot
from simulator.gan.generator import Generator

_ROW_NAMES = ("GAN", "nearest", "RBM", "nearest")
_ROW_MEANINGS = ("GAN sample", "Nearest in the data", "RBM sample", "Nearest in the data")
_WALK = 11
_MOST_COLUMNS = 16  # of classes side by side
_SEARCH_SECONDS = 0.4  # between searches of the training set, while the GAN is moving


class ClassMenu(MenuButton):
    """Chooses the class that a conditional GAN is asked for."""

    def __init__(self, owner: QWidget, host: Host) -> None:
        super().__init__(owner, "Label", "Choose the class that G is asked for", "tag-outline")
        self._host = host
        self._shown: tuple[tuple[str, ...], str | None] | None = None

    def show_classes(self, classes: tuple[str, ...], asked: str | None) -> None:
        self.setVisible(bool(classes))
        if self._shown == (classes, asked):
            return
        self._shown = classes, asked
        self.menu().clear()
        for label in (None, *classes):
            text = "All, side by side" if label is None else label[:40].replace("&", "&&")
            item = action(self.menu(), text, partial(self._host.send, AskFor(label)))
            item.setCheckable(True)
            item.setChecked(label == asked)
            self.menu().addAction(item)


class Samples(QWidget):
    """G of fixed noise, over a walk between the last two samples that were clicked.

    With labels, a noise vector is a style. Each row then has one style in every class, unless one
    class is asked for; and the walk holds the class of the sample that was clicked last.
    """

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.grid = PictureGrid(least_side=50)
        self.walk = PictureGrid()
        self.walk.row_names = ("",)
        self.walk.name_of = lambda index: f"{index / (_WALK - 1):.0%} of the way"
        self.grid.picture_clicked.connect(self._choose)
        self.ends = (0, 1)  # styles
        self._label = 0
        self._styles = self._labels = np.zeros(0, np.int64)  # of the pictures in the grid
        self.chosen_input = np.zeros(1, np.float32)  # G's, at the end of the walk
        layout = column(self.grid, self.walk, gap=4)
        layout.setStretch(0, 76)
        layout.setStretch(1, 24)
        self.setLayout(layout)

    def forget(self) -> None:
        self.ends = (0, 1)
        self._label = 0

    def _choose(self, index: int) -> None:
        self._label = int(self._labels[index])
        if (style := int(self._styles[index])) != self.ends[1]:
            self.ends = self.ends[1], style
        self.chosen.emit()

    def show_samples(self, generator: Generator, noise: Singles, asked: str | None) -> None:
        """`noise` has G's inputs, whose labels are replaced; `asked` is a class, or None."""
        if (shape := generator.shape) is None:
            return
        classes = generator.classes
        if asked in classes:
            self._label = classes.index(asked)
        self._label = min(self._label, max(0, len(classes) - 1))
        remark = self._arrange(generator, len(noise), asked)

        def inputs(styles: Ints, labels: Ints | int) -> Singles:
            return generator.labelled(noise[styles], labels) if classes else noise[styles]

        styles, labels = self._styles, self._labels
        on_walk = np.isin(styles, self.ends) & (labels == self._label)
        self.grid.selected = np.flatnonzero(on_walk).tolist()
        self.grid.name_of = lambda index: (
            f"Style {styles[index] + 1}, label {classes[labels[index]][:40]}"
            if classes
            else f"G of noise vector {index + 1}"
        )
        self.grid.all_values = None if classes else partial(generator.outputs, noise)
        pictures = Pictures(generator.outputs(inputs(styles, labels)), shape)
        self.grid.show_pictures(pictures, remark + theme.hint(" Click any two."))
        start, self.chosen_input = inputs(np.array(self.ends), self._label)
        walk = generator.outputs(np.linspace(start, self.chosen_input, _WALK))
        remark = "G along a straight line between their noise vectors"
        if classes:
            remark = (
                f"From one style to the other, with the label held at {classes[self._label][:20]}"
            )
        self.walk.show_pictures(Pictures(walk, shape), remark)

    def _arrange(self, generator: Generator, most: int, asked: str | None) -> str:
        """Give each picture of the grid its style and its label, and say how."""
        assert generator.shape
        classes = generator.classes
        rows, columns = self.grid.room_for(generator.shape)
        count = min(rows * columns, most)
        self.grid.row_names = ()
        if not classes or asked in classes:
            self._styles = np.arange(count)
            self._labels = np.full(count, self._label)
            if classes:
                return f"The label is {classes[self._label][:20]}; the noise gives the styles."
            return "Each from a noise vector of its own."
        if len(classes) > _MOST_COLUMNS:
            self._styles, self._labels = np.divmod(
                np.arange(max(count, len(classes))), len(classes)
            )
            return f"Each style in all {len(classes)} classes, one after another."
        repeats = max(1, columns // len(classes))
        rows = min(max(2, rows), most // repeats)
        self.grid.row_names = [f"z{row + 1}" if repeats == 1 else "" for row in range(rows)]
        count = rows * repeats * len(classes)
        self._styles, self._labels = np.divmod(np.arange(count), len(classes))
        if repeats > 1:
            return f"Each run of {len(classes)} has one noise vector, and each label in turn."
        return "A row has one noise vector, and a column one label."


class Neighbours(PictureGrid):
    def __init__(self) -> None:
        super().__init__()
        self.name_of = lambda index: _ROW_MEANINGS[index // COMPARED]
        self.playing = False
        self._searched = 0.0
        self._look = theme.look.key

    def show_snapshot(self, snapshot: GanSnapshot) -> None:
        match = snapshot.matches[0]
        now = time.perf_counter()
        target = match.game.target
        resting = self.playing and now - self._searched < _SEARCH_SECONDS
        if target.shape and (theme.look.key != self._look or not resting):
            self._look = theme.look.key
            self._searched = now
            rows = gan_with_nearest(match)
            if target.digits:
                rows = np.vstack([rows, rbm_with_nearest(target)])
            self.row_names = _ROW_NAMES[: len(rows) // COMPARED]
            kind = "digit" if target.digits else "picture"
            self.show_pictures(
                Pictures(rows, target.shape), f"each over its nearest training {kind}"
            )
