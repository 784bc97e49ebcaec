"""Drawing a widget and all in it onto a picture of any size, or into SVG or PDF."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QBuffer, QPoint, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QRegion
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QTableView,
    QWidget,
)

from gui import theme
from gui.plots.axes import Axes
from gui.plots.table_printing import print_table
from gui.plots.vector_files import SCREEN_DPI, pdf_of, svg_of
from gui.widgets.canvas import LEFT, Canvas, write
from gui.widgets.motion import Motion

_LABEL_COLOURS = {"muted": "muted", "warning": "heat", "answer": "accent"}  # by style


def paint_widget(painter: QPainter, widget: QWidget, controls: bool = False) -> None:
    """Our own views draw straight onto the device, so their lines and text stay sharp. Without
    `controls`, buttons and sliders are left out, and a field is only its text."""
    painter.save()
    painter.setClipRect(QRectF(widget.rect()), Qt.ClipOperation.IntersectClip)
    painter.save()
    complete = _paint_alone(painter, widget, controls)
    painter.restore()
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    for child in () if complete else children:
        if not (child.isHidden() or child.isWindow()):
            painter.save()
            painter.translate(child.pos())
            paint_widget(painter, child, controls)
            painter.restore()
    painter.restore()


def _paint_alone(painter: QPainter, widget: QWidget, controls: bool) -> bool:
    """Returns whether that has dealt with the widget's children too."""
    box = QRectF(widget.rect())
    match widget:
        case Canvas():
            widget.paint(painter)
            return False
        case Axes():
            widget.print_onto(painter)
        case QTableView() if not controls:
            print_table(painter, box, widget)
        case QComboBox() if not controls:
            write(painter, box, widget.currentText(), LEFT, font=theme.font(bold=True))
        case QLineEdit() | QAbstractSpinBox() if not controls:
            painter.fillRect(box, theme.colour("card"))
            write(painter, box, widget.text(), widget.alignment(), font=widget.font())
        case QLabel() if not controls and widget.textFormat() == Qt.TextFormat.PlainText:
            _paint_label(painter, widget)
        case QAbstractButton() | QAbstractSlider() if not controls:
            pass
        case _:
            if controls or not widget.layout():
                widget.render(painter, QPoint(), QRegion(), QWidget.RenderFlag(0))
            return False
    return True


def _paint_label(painter: QPainter, label: QLabel) -> None:
    """In the theme's colours, since the style sheet may be that of another theme."""
    box = QRectF(label.contentsRect())
    colour_role = _LABEL_COLOURS.get(label.objectName(), "ink")
    if label.wordWrap():
        painter.setFont(label.font())
        painter.setPen(theme.colour(colour_role))
        painter.drawText(box, label.alignment() | Qt.TextFlag.TextWordWrap, label.text())
    else:
        write(painter, box, label.text(), label.alignment(), colour_role, label.font())


def _print(widget: QWidget, painter: QPainter) -> None:
    """A panel is shown without its frame and buttons, and a window as it is."""
    whole = widget.isWindow()
    painter.fillRect(widget.rect(), theme.colour("window" if whole else "card"))
    paint_widget(painter, widget, controls=whole)


def _size_of(widget: QWidget) -> QSize:
    """A panel can be squeezed to nothing between the choice of an export and its making."""
    return widget.size().expandedTo(QSize(1, 1))


def raster_of(paint: Callable[[QPainter], None], size: QSize, pixels: QSize) -> QImage:
    """What `paint` draws within `size`, as an image that is `pixels` large."""
    image = QImage(pixels.expandedTo(QSize(1, 1)), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(image.width() / size.width())
    image.fill(theme.colour("card"))
    with QPainter(image) as painter:
        paint(painter)
    return image


def image_of(widget: QWidget, width: int) -> QImage:
    size = _size_of(widget)
    pixels = QSize(width, round(size.height() * width / size.width()))
    return raster_of(partial(_print, widget), size, pixels)


def png_of(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


@Motion.still()
def picture_of(widget: QWidget, suffix: str, width: int) -> bytes:
    """`widget` as it is on screen, as a .png, .svg or .pdf file. `width` is for a panel's PNG."""
    if write_file := {".svg": svg_of, ".pdf": pdf_of}.get(suffix):
        size = _size_of(widget)
        inches = QSizeF(size) / SCREEN_DPI
        return write_file(partial(_print, widget), size, inches, "Boltzmann Studio")
    return png_of(widget.grab().toImage() if widget.isWindow() else image_of(widget, width))


@Motion.still()
def frame_of(widget: QWidget) -> tuple[tuple[int, int], bytes]:
    """For a film: the size, and the pixels as RGBX."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return (image.width(), image.height()), bytes(image.constBits())
