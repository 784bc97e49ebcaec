"""Names at the ends of curves, for a hall in which colours cannot be told apart."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.plots.curve import Curve
from gui.plots.pixel_map import PixelMap
from gui.plots.plot import Plot
from gui.plots.targets import faded
from gui.theme import px
from gui.widgets.canvas import RIGHT, text_width, write


def name_ends(plot: Plot, named: Sequence[tuple[str, Curve]]) -> None:
    """In the hall, write each name over its curve's end, or under it, or else leave it off."""

    def annotate(painter: QPainter, pixel_map: PixelMap) -> None:
        if not theme.look.hall or plot.axes.message:
            return
        font = theme.font(bold=True)
        ends = pixel_map.to_screen(np.array([(c.x[-1], c.y[-1]) for _, c in named]))
        taken = [QRectF(x - px(4), y - px(2), px(8), px(4)) for x, y in ends]
        for k in np.argsort(ends[:, 1]):
            name, curve = named[k]
            width = text_width(name, font) + px(2)
            left = max(min(ends[k, 0], pixel_map.box.right()) - width, pixel_map.box.left())
            for top in (ends[k, 1] - px(20), ends[k, 1] + px(4)):
                box = QRectF(left, top, width, px(16))
                if pixel_map.box.contains(box) and not any(map(box.intersects, taken)):
                    taken.append(box)
                    with faded(painter, plot.axes.opacity_of(curve)):
                        write(painter, box, name, RIGHT, curve.colour_role, font)
                    break

    plot.axes.annotate = annotate
