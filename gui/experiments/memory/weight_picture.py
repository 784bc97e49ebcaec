"""A weight matrix as one picture."""

import numpy as np
from PySide6.QtCore import QPointF

from gui import theme
from gui.widgets.copyable_numbers import Sheet, network_sheet
from gui.widgets.numbers import number
from gui.widgets.picture_grid import PictureGrid
from gui.widgets.shaded_images import Pictures
from simulator.boltzmann.network import Network


class WeightPicture(PictureGrid):
    def __init__(self) -> None:
        super().__init__()
        self._drawn: tuple[Network, str] | None = None

    def show_network(self, network: Network, least_scale: float = 0) -> None:
        if self._drawn != (network, theme.look.name):
            self._drawn = (network, theme.look.name)
            weights = network.weights
            top = max(least_scale, float(np.abs(weights).max()))
            pictures = Pictures(weights.reshape(1, -1), (network.size,) * 2, np.full(1, top))
            self.show_pictures(pictures, f"row j, column i; up to ±{number(top, 3)}")

    def sheet(self) -> Sheet:
        return network_sheet(self._drawn[0]) if self._drawn else []

    def describe(self, point: QPointF) -> str | None:
        if not self._drawn or (found := self.pixel_at(point)) is None:
            return None
        j, i = divmod(found[1], self._drawn[0].size)
        return f"Weight {j + 1} – {i + 1}\nw = {number(self._drawn[0].weights[j, i])}"
