"""A plane with named parts."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gui.plots.pixel_map import PixelMap
from gui.plots.plane import PlaneView
from gui.widgets.parted_canvas import PartedCanvas
from simulator.arrays import Floats
from simulator.lessons.targets import ScreenTarget

Boxes = Mapping[ScreenTarget, QRectF]


class PartedPlane(PartedCanvas, PlaneView):
    """`locate` says where the parts are that `paint` draws."""

    def __init__(
        self,
        name: str,
        paint: Callable[[QPainter, PixelMap], None],
        describe_point: Callable[[Floats], str | None],
        locate: Callable[[PixelMap], Boxes],
    ) -> None:
        PlaneView.__init__(self, name, paint, describe_point)
        self._locate = locate

    def boxes(self) -> Boxes:
        pixel_map = self.pixel_map()
        return {target: box & pixel_map.box for target, box in self._locate(pixel_map).items()}
