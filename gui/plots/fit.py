"""The exact fit of a model to its patterns, epoch by epoch."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.plots.axes import Range
from gui.plots.curve import Curve
from gui.plots.pixel_map import PixelMap
from gui.plots.plot import Plot
from gui.plots.targets import faded, opacity_of
from gui.theme import px
from gui.widgets.canvas import RIGHT, write
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.legend import Key
from gui.widgets.numbers import number, round_up
from simulator.arrays import Floats

_LIKELIHOOD = "log-likelihood"


class KlAndLikelihoodPlot(Plot):
    """The KL falls towards 0 on the left axis. The log-likelihood, which is a constant minus the
    KL, rises on the right one, whose top is the best that the patterns allow."""

    def __init__(self) -> None:
        super().__init__("epoch", "KL", counted=True, right_label="log-lik.")
        self._level: tuple[str, float] | None = None
        self.axes.annotate = self._name_level

    def _name_level(self, painter: QPainter, pixel_map: PixelMap) -> None:
        if self._level:
            name, height = self._level
            box = pixel_map.box
            y = float(pixel_map.to_screen(np.array([0, height]))[1])
            line = QRectF(box.left(), y - px(20), box.width() - px(4), px(18))
            with faded(painter, opacity_of(self.opacities, "curve", ["limit"])):
                write(painter, line, name, RIGHT, "heat", theme.font(0.92))

    def sheet(self) -> Sheet:
        """The KLs of all runs come together, and then the log-likelihood."""
        return sorted(super().sheet(), key=lambda row: row[0] == _LIKELIHOOD)

    def show_fit(
        self,
        epochs: Floats,
        kl: Floats,
        likelihoods: Floats,
        span: Range,
        level: tuple[str, float] | None = None,
    ) -> None:
        """A `level` is a KL to mark with a line, after its label. It is `curve limit`."""

        def describe(k: int) -> str:
            return (
                f"KL = {number(kl[k])}\nlog-likelihood = {number(likelihoods[k])}\n"
                f"epoch {number(epochs[k])}"
            )

        falling = Curve("KL", "accent", epochs, kl, describe=describe)
        rising = Curve(
            _LIKELIHOOD, "ink", epochs, likelihoods, "dashed", 1.6, describe=describe, on_right=True
        )
        keys = [
            Key(f"KL = {number(kl[-1])}", "accent", "line"),
            Key(f"log-likelihood = {number(likelihoods[-1])}", "ink", "dashed"),
            Key("(exact)", "muted"),
        ]
        curves = [rising, falling, falling.end_dot(7)]
        if theme.look.hall:  # the log-likelihood only mirrors the KL
            curves = curves[1:]
            keys = [
                Key(f"KL = {number(kl[-1], 3)}", "accent", "line"),
                Key(f"log-likelihood = {number(likelihoods[-1], 3)}", "muted"),
            ]
        self.axes.show_right_axis(not theme.look.hall)
        highest = float(kl.max())
        self._level = level
        if level:
            _, height = level
            curves.insert(0, Curve("", "heat", span, [height] * 2, "dashed", 1.6, key="limit"))
            highest = max(highest, 1.25 * height)
        top = 1.1 * highest if theme.look.hall and highest else round_up(1.03 * highest)
        self.show_curves(curves, span, (0, top), keys)
        best = min(0.0, max(float(likelihoods[-1] + kl[-1]), float(likelihoods.max())))
        self.axes.set_right_range((min(best - self.y_range[1], float(likelihoods.min())), best))
