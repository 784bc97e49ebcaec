"""The picture of a graph's edges, kept until the weights or the view change."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from gui import theme
from gui.graph import drawing, edge_raster
from gui.graph.geometry import GraphGeometry
from simulator.arrays import Floats
from simulator.boltzmann.network import Edges

_DRAFT_EDGES = 2000
_worker = ThreadPoolExecutor(1, "edges")


class EdgeLayer:
    def __init__(self) -> None:
        self._of: tuple[Edges, Floats, object] | None = None
        self._image = QImage()
        self._draft = QImage()
        self._filling: Future[None] | None = None

    @property
    def is_draft(self) -> bool:
        """Whether the last `image` was only a draft."""
        return self._filling is not None

    @property
    def is_filling(self) -> bool:
        return self._filling is not None and not self._filling.done()

    def image(
        self, edges: Edges, geometry: GraphGeometry, scale: float, ratio: float, may_draft: bool
    ) -> QImage:
        """Of `edges`, which are those of `geometry` that are shown in full. If it `may_draft`, the
        last few of them stand in while another thread draws them all."""
        size: QSize = geometry.room.size().toSize()
        points = geometry.points
        key = (size, geometry.opacities, theme.look.key, ratio, edge_raster.compiled.is_set())
        old = self._of
        if old is None or old[0] is not geometry.edges or old[1] is not points or old[2] != key:
            if self._filling:
                self._filling.cancel()
            self._filling = None
            self._of = geometry.edges, points, key
            look = (points, scale, drawing.widest_edge(len(edges.weights)), size, ratio)
            self._image = drawing.edge_layer(edges, *look, self._start if may_draft else None)
            if self._filling:
                few = drawing.subset(edges, slice(-_DRAFT_EDGES, None))
                self._draft = drawing.edge_layer(few, *look)
        if self._filling and (self._filling.done() or not may_draft):
            self._filling.result()
            self._filling = None
            self._draft = QImage()
        return self._draft if self._filling else self._image

    def _start(self, fill: Callable[[], None]) -> None:
        self._filling = _worker.submit(fill)
