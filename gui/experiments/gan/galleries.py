"""A digit GAN's pictures."""

import time

import numpy as np
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.widgets.controls import column
from gui.widgets.picture_grid import PictureGrid
from gui.widgets.shaded_images import Pictures
from simulator.experiments.gan.digits import COMPARED
from simulator.experiments.gan.plot_data import gan_with_nearest, rbm_with_nearest, walk_between
from simulator.experiments.gan.snapshot import GanSnapshot

_ROW_MEANINGS = ("GAN sample", "Nearest training digit", "RBM sample", "Nearest training digit")
_WALK = 11
_SEARCH_SECONDS = 0.4  # between searches of the training set, while the GAN is moving


class Samples(QWidget):
    """G of fixed noise, over a walk between the last two samples that were clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.grid = PictureGrid(least_side=50)
        self.walk = PictureGrid()
        self.walk.row_names = ("",)
        self.grid.name_of = lambda index: f"G of noise vector {index + 1}"
        self.walk.name_of = lambda index: f"{index / (_WALK - 1):.0%} of the way"
        self.grid.picture_clicked.connect(self._choose)
        self.ends = (0, 1)
        self._snapshot: GanSnapshot | None = None
        layout = column(self.grid, self.walk, gap=4)
        layout.setStretch(0, 76)
        layout.setStretch(1, 24)
        self.setLayout(layout)

    def _choose(self, index: int) -> None:
        if self._snapshot and index != self.ends[1]:
            self.ends = self.ends[1], index
            self.show_snapshot(self._snapshot)

    def show_snapshot(self, snapshot: GanSnapshot) -> None:
        self._snapshot = snapshot
        match = snapshot.matches[0]
        if (shape := match.game.target.shape) is None:
            return
        self.grid.selected = self.ends
        samples = match.game.generate(match.noise[: self.grid.capacity(shape)])
        self.grid.all_values = lambda: match.game.generate(match.noise)
        remark = "The same noise every time." + theme.hint(" Click any two.")
        self.grid.show_pictures(Pictures(samples, shape), remark)
        walk = walk_between(match, *self.ends, _WALK)
        self.walk.show_pictures(
            Pictures(walk, shape), "G along a straight line between their noise vectors"
        )


class Neighbours(PictureGrid):
    def __init__(self) -> None:
        super().__init__()
        self.row_names = ("GAN", "nearest", "RBM", "nearest")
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
            rows = np.vstack([gan_with_nearest(match), rbm_with_nearest(target)])
            self.show_pictures(Pictures(rows, target.shape), "each over its nearest training digit")
