"""Views that draw what fits in their panel, but export everything."""

from collections.abc import Callable

from gui.plots.plot import Plot
from gui.widgets.copyable_numbers import Sheet, matrix_sheet
from gui.widgets.picture_grid import PictureGrid
from simulator.arrays import Array


class ExcerptGrid(PictureGrid):
    """Shows the first of the pictures in `everything` (count, pixels)."""

    everything: Array | None = None

    def sheet(self) -> Sheet:
        if self.everything is None:
            return []
        count, pixels = self.everything.shape
        names = [self.name_of(k) for k in range(count)]
        return matrix_sheet(self.everything, names, "picture", [str(k + 1) for k in range(pixels)])


class ExcerptPlot(Plot):
    """Its sheet has the curves on show, and then the rows (curve, x, y) that `the_rest` gives."""

    def __init__(self, x_label: str, y_label: str, the_rest: Callable[[], Sheet]) -> None:
        super().__init__(x_label, y_label)
        self._the_rest = the_rest

    def sheet(self) -> Sheet:
        shown = super().sheet()
        if not shown:
            return []
        return shown + [[*row, *[""] * (len(shown[0]) - len(row))] for row in self._the_rest()]
