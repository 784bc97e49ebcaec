"""SVG and PDF files, and the mending that Qt's writers of them need."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFont, QImage, QPageSize, QPainter, QPainterPath, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from gui import theme
from gui.widgets.canvas import VectorPainter
from simulator.lessons.pdf_layers import Underlay, with_underlays

SCREEN_DPI = 96
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_STAND_IN_FONTS = "Helvetica, Arial, sans-serif"  # for a reader who lacks ours


class _FilePainter(VectorPainter):
    def drawImage(self, *arguments: Any) -> None:
        """Viewers blur a small picture when they enlarge it, so it is enlarged beforehand."""
        target, image, *part = arguments
        smooth = self.testRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if isinstance(target, QRect | QRectF) and isinstance(image, QImage):
            image = image.copy(QRectF(part[0]).toRect()) if part else image
            zoom = 1 if smooth else math.ceil(3 * target.width() / max(image.width(), 1))
            arguments = target, image.scaled(image.size() * max(1, zoom))
        self._as_it_is(super().drawImage, *arguments)

    def setFont(self, font: QFont | str | Sequence[str]) -> None:
        """Inter has other shapes for − and = beside digits, which a PDF's reader cannot copy."""
        plain = QFont(font)
        plain.setFeature(QFont.Tag("calt"), 0)
        super().setFont(plain)

    def drawPixmap(self, *arguments: Any) -> None:
        self._as_it_is(super().drawPixmap, *arguments)

    def _as_it_is(self, draw: Callable[..., None], *arguments: Any) -> None:
        """In a PDF, a picture would take on the opacity of the last brush."""
        self.save()
        self.setPen(Qt.GlobalColor.black)
        self.setBrush(Qt.GlobalColor.black)
        draw(*arguments)
        self.restore()

    def restore(self) -> None:
        """Qt's SVG writer does not notice a clip that comes back this way."""
        super().restore()
        if self.hasClipping():
            self.setClipRect(self.clipBoundingRect())

    def drawText(self, *arguments: Any) -> None:  # type: ignore[override]
        """A formula is set piece by piece, so a stand-in font would make its pieces collide."""
        if isinstance(arguments[0], QPointF):
            outline = QPainterPath()
            outline.addText(arguments[0], self.font(), arguments[1])
            self.fillPath(outline, self.pen().color())
        else:
            super().drawText(*arguments)


def svg_of(paint: Callable[[QPainter], None], size: QSize, inches: QSizeF, title: str) -> bytes:
    """What `paint` draws within `size`, as a drawing that is `inches` large."""
    buffer = QBuffer()
    drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    drawing.setOutputDevice(buffer)
    drawing.setResolution(SCREEN_DPI)
    drawing.setSize((inches * SCREEN_DPI).toSize())
    drawing.setViewBox(QRect(0, 0, size.width(), size.height()))
    drawing.setTitle(title)
    drawing.setDescription("")
    with _FilePainter(drawing) as painter:
        paint(painter)
    text = _NOT_IN_XML.sub("\ufffd", bytes(buffer.data().data()).decode(errors="replace"))
    family = f'font-family="{theme.FAMILY}'
    return text.replace(f'{family}"', f'{family}, {_STAND_IN_FONTS}"').encode()


class PagePainter(_FilePainter):
    """Paints the pages of a PDF, under which pages of other PDFs can be laid."""

    def __init__(self, writer: QPdfWriter) -> None:
        super().__init__(writer)
        self.page = 0
        self.underlays: list[Underlay] = []

    def lay_under(self, pdf: bytes, page: int, box: QRectF) -> None:
        """Show that `page`, from 1, in `box`, wherever nothing is painted over it."""
        onto = self.combinedTransform().mapRect(box)
        left, top, width, height = (side * 72 / SCREEN_DPI for side in onto.getRect())  # type: ignore[attr-defined]
        self.underlays.append(Underlay(self.page, pdf, page - 1, (left, top, width, height)))


class PdfPages:
    """A PDF whose pages are `inches` large, to the nearest point, and are painted within `size`."""

    def __init__(self, size: QSize, inches: QSizeF, title: str) -> None:
        self.count = 0
        self._buffer = QBuffer()
        self._buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        self._writer = writer = QPdfWriter(self._buffer)
        writer.setTitle(_NOT_IN_XML.sub("\ufffd", title))  # it goes into the metadata, which is XML
        writer.setResolution(SCREEN_DPI)
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        writer.setPageSize(QPageSize(inches * 72, QPageSize.Unit.Point, "", exactly))
        writer.setPageMargins(QMarginsF())
        self._zoom = inches.width() * SCREEN_DPI / size.width()
        self._painter = PagePainter(writer)
        self._painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)  # or they are JPEGs

    def add(self, paint: Callable[[QPainter], None]) -> None:
        if self.count:
            self._writer.newPage()
        self._painter.page = self.count
        self.count += 1
        self.paint(paint)

    def paint(self, paint: Callable[[QPainter], None]) -> None:
        """Paint more on the last page."""
        self._painter.save()
        self._painter.scale(self._zoom, self._zoom)
        paint(self._painter)
        self._painter.restore()

    def finish(self) -> bytes:
        """Must be called, even after an error, or Qt would crash as the painter is collected."""
        self._painter.end()
        return with_underlays(bytes(self._buffer.data().data()), self._painter.underlays)


def pdf_of(paint: Callable[[QPainter], None], size: QSize, inches: QSizeF, title: str) -> bytes:
    """What `paint` draws within `size`, on one page."""
    pages = PdfPages(size, inches, title)
    try:
        pages.add(paint)
    finally:
        contents = pages.finish()
    return contents
