"""Drawing a widget and all in it onto a picture of any size, or into SVG or PDF."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPainterPath, QPdfWriter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractButton, QComboBox, QWidget

from gui import theme
from gui.plots.axes import Axes
from gui.widgets.canvas import LEFT, Canvas, VectorPainter, write

_SCREEN_DPI = 96


class _CrispPainter(VectorPainter):
    """Viewers blur a small picture when they enlarge it, so it is enlarged beforehand."""

    def drawImage(self, *arguments: Any) -> None:
        target, image, *part = arguments
        smooth = self.testRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if isinstance(target, QRect | QRectF) and isinstance(image, QImage):
            image = image.copy(QRectF(part[0]).toRect()) if part else image
            zoom = 1 if smooth else math.ceil(3 * target.width() / max(image.width(), 1))
            arguments = target, image.scaled(image.size() * max(1, zoom))
        self._opaquely(super().drawImage, *arguments)

    def drawPixmap(self, *arguments: Any) -> None:
        self._opaquely(super().drawPixmap, *arguments)

    def _opaquely(self, draw: Callable[..., None], *arguments: Any) -> None:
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


def _paint(painter: QPainter, widget: QWidget, controls: bool) -> None:
    """Our own views draw straight onto the device, so their lines and text stay sharp."""
    box = QRectF(widget.rect())
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    painter.save()
    painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
    if isinstance(widget, Canvas):
        widget.paint(painter)
    elif isinstance(widget, Axes):
        widget.print_onto(painter)
        children = []
    elif isinstance(widget, QComboBox) and not controls:
        write(painter, box, widget.currentText(), LEFT, font=theme.font(bold=True))
        children = []
    elif controls or not (widget.layout() or isinstance(widget, QAbstractButton)):
        widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag(0))
    painter.restore()
    for child in children:
        if not (child.isHidden() or child.isWindow()):
            painter.save()
            painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
            painter.translate(child.pos())
            _paint(painter, child, controls)
            painter.restore()


def _print(painter: QPainter, widget: QWidget) -> None:
    """A panel is shown without its frame and buttons, and a window as it is."""
    with painter:
        whole = widget.isWindow()
        painter.fillRect(widget.rect(), theme.colour("window" if whole else "card"))
        _paint(painter, widget, controls=whole)


def _size_of(widget: QWidget) -> QSize:
    """A panel can be squeezed to nothing between the choice of an export and its making."""
    return widget.size().expandedTo(QSize(1, 1))


def image_of(widget: QWidget, width: int) -> QImage:
    size = _size_of(widget)
    width = max(1, width)
    ratio = width / size.width()
    image = QImage(width, max(1, round(size.height() * ratio)), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(theme.colour("card"))
    _print(QPainter(image), widget)
    return image


def picture_of(widget: QWidget, suffix: str, width: int) -> bytes:
    """The contents of a .png, .svg or .pdf file. `width` is for a panel's PNG."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".svg":
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        drawing.setOutputDevice(buffer)
        drawing.setResolution(_SCREEN_DPI)
        drawing.setSize(_size_of(widget))
        drawing.setViewBox(widget.rect())
        drawing.setTitle("Boltzmann Studio")
        drawing.setDescription("")
        _print(_CrispPainter(drawing), widget)
    elif suffix == ".pdf":
        page = QPdfWriter(buffer)
        page.setResolution(_SCREEN_DPI)
        page.setPageSize(
            QPageSize(
                QSizeF(_size_of(widget)) * 72 / _SCREEN_DPI,
                QPageSize.Unit.Point,
                "",
                QPageSize.SizeMatchPolicy.ExactMatch,
            )
        )
        page.setPageMargins(QMarginsF())
        _print(_CrispPainter(page), widget)
    else:
        image = widget.grab().toImage() if widget.isWindow() else image_of(widget, width)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def frame_of(widget: QWidget) -> tuple[tuple[int, int], bytes]:
    """For a film: the size, and the pixels as RGBX."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return (image.width(), image.height()), bytes(image.constBits())
