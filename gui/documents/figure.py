"""A panel as a figure for a report: laid out afresh at the chosen size, under the chosen title."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated, Literal

from pydantic import Field
from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QFontMetrics, QImage, QPainter
from PySide6.QtWidgets import QApplication, QScrollBar, QWidget

from gui import theme
from gui.graph.view import GraphView
from gui.plots import printing
from gui.plots.vector_files import pdf_of, svg_of
from gui.tabs.panel import Panel
from gui.theme import px
from gui.theme.styling import restyle_all
from gui.widgets.canvas import LEFT, write
from simulator.errors import InputError
from simulator.parameters import FormField, Parameters

_CM_PER_INCH = 2.54
_POINTS_PER_INCH = 72
_MARGIN = 4  # before `px`
_LEAST_SIZE = (17, 10)  # in font sizes: what axes and a legend need
_MOST_PIXELS = 60e6
_MOST_TITLE_LINES = 2


class FigureParameters(Parameters):
    format: Annotated[
        Literal[".png", ".svg", ".pdf"],
        FormField(
            "Format",
            "SVG and PDF keep lines sharp at any size.",
            {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"},
        ),
    ] = ".png"
    width: Annotated[
        float,
        Field(ge=3, le=50),
        FormField("Width, cm", "A page's text is about 15 cm wide, and one of two columns 8 cm."),
    ] = 15
    height: Annotated[
        float | None,
        Field(ge=2, le=50),
        FormField("Height, cm", "Leave it blank for the shape that the panel has on screen."),
    ] = None
    font_size: Annotated[
        float,
        Field(ge=5, le=36),
        FormField("Font size, pt", "Of the title and ordinary text. Ticks are a little smaller."),
    ] = 9
    resolution: Annotated[
        int,
        Field(ge=50, le=1200),
        FormField("Dots per inch", "300 suits print.", when={"format": (".png",)}),
    ] = 300
    colours: Annotated[
        Literal["light", "shown"],
        FormField("Colours", "Light suits paper.", {"light": "Light", "shown": "As on screen"}),
    ] = "light"


class Figure:
    """`redraw` fills the panel again, since some views decide how much to show by their size.

    Text keeps the size in pixels that it has on screen. The view is given as many pixels as make
    that the chosen size on paper, is drawn, and is put back before the window can show it.
    """

    def __init__(
        self, panel: Panel, title: str, settings: FigureParameters, redraw: Callable[[], object]
    ) -> None:
        self._panel = panel
        self.title = title
        self.settings = settings
        self._redraw = redraw
        least_width, least_height = (
            sizes * settings.font_size / _POINTS_PER_INCH * _CM_PER_INCH for sizes in _LEAST_SIZE
        )
        shape = min(max(panel.height() / max(panel.width(), 1), 0.25), 1.25)
        self.height = settings.height or round(max(settings.width * shape, least_height + 0.1), 1)
        if settings.width < least_width or self.height < least_height:
            raise InputError(
                f"Text of {settings.font_size:g} pt needs at least {least_width + 0.05:.1f} × "
                f"{least_height + 0.05:.1f} cm. Make the figure larger or the font smaller."
            )
        self._inches = QSizeF(settings.width, self.height) / _CM_PER_INCH
        self.pixels = (self._inches * settings.resolution).toSize()
        if settings.format == ".png" and self.pixels.width() * self.pixels.height() > _MOST_PIXELS:
            raise InputError("That is too many pixels. Choose fewer dots per inch, or SVG or PDF.")
        per_inch = _POINTS_PER_INCH * theme.font().pixelSize() / settings.font_size
        self._size = (self._inches * per_inch).toSize()

    def contents(self) -> bytes:
        """The file, in the chosen format."""
        if write_file := {".svg": svg_of, ".pdf": pdf_of}.get(self.settings.format):
            with self._laid_out():
                return write_file(self._paint, self._size, self._inches, self.title)
        image = self.image(self.pixels)
        per_metre = round(100 * self.settings.resolution / _CM_PER_INCH)
        image.setDotsPerMeterX(per_metre)
        image.setDotsPerMeterY(per_metre)
        return printing.png_of(image)

    def image(self, pixels: QSize) -> QImage:
        with self._laid_out():
            return printing.raster_of(self._paint, self._size, pixels)

    def _title_lines(self) -> list[str]:
        """The title broken between words. The last line has all the rest, however long."""
        metrics = QFontMetrics(theme.font(bold=True))
        room = self._size.width() - 2 * px(_MARGIN)
        lines: list[str] = []
        for word in self.title.split():
            fits = lines and metrics.horizontalAdvance(f"{lines[-1]} {word}") <= room
            if fits or len(lines) == _MOST_TITLE_LINES:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return lines

    def _view_box(self) -> QRect:
        margin = px(_MARGIN)
        lines = len(self._title_lines())
        heading = lines * px(18) + px(4) if lines else 0
        return QRect(QPoint(), self._size).adjusted(margin, margin + heading, -margin, -margin)

    def _paint(self, painter: QPainter) -> None:
        box = self._view_box()
        painter.fillRect(QRect(QPoint(), self._size), theme.colour("card"))
        for row, line in enumerate(self._title_lines()):
            place = QRectF(box.left(), px(_MARGIN) + row * px(18), box.width(), px(18))
            write(painter, place, line, LEFT, font=theme.font(bold=True))
        if (view := self._panel.view) is not None:
            painter.translate(box.topLeft())
            printing.paint_widget(painter, view)

    @contextmanager
    def _laid_out(self) -> Iterator[None]:
        """The view at the figure's size and in its colours; afterwards, just as it was."""
        view = self._panel.view
        layout = self._panel.layout()
        if view is None or layout is None:
            yield
            return
        with ExitStack() as undo:
            for bar in view.findChildren(QScrollBar):
                undo.callback(bar.setValue, bar.value())
            undo.callback(layout.setEnabled, True)
            undo.callback(self._fill, view, view.size())
            for graph in view.findChildren(GraphView):  # so that the key replaces the inspector
                undo.callback(graph.select, graph.selection)
                graph.select(None)
            layout.setEnabled(False)
            undo.enter_context(theme.for_print(light=self.settings.colours == "light"))
            self._fill(view, self._view_box().size())
            yield

    def _fill(self, view: QWidget, size: QSize) -> None:
        restyle_all(view)
        view.resize(size)
        _settle(view)
        self._redraw()
        _settle(view)


def _settle(view: QWidget) -> None:
    """Do now the laying out that Qt would put off until the next paint."""
    parts = (view, *view.findChildren(QWidget))
    for part in reversed(parts):
        QApplication.sendPostedEvents(part, QEvent.Type.LayoutRequest)
    if not view.isVisible():
        view.grab(QRect(0, 0, 1, 1))  # a hidden widget hears of its new size only when drawn
