"""The dialog that sets a figure's title, size and format, beside a preview of it."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSizeF, Qt, QTimer
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from gui import theme
from gui.documents.figure import Figure, FigureParameters
from gui.tabs.panel import Panel
from gui.theme import px
from gui.widgets import dialogs
from gui.widgets.canvas import Canvas
from gui.widgets.controls import column, explain, label, row
from gui.widgets.parameter_form import ParameterForm
from simulator.errors import InputError

_PREVIEW_MILLISECONDS = 150  # after the last key, so that typing is not held up


class _Preview(Canvas):
    def __init__(self, window: QWidget) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName("Preview")
        self.setFixedSize(
            min(px(560), window.width() - px(320)), min(px(400), window.height() - px(90))
        )

    def show_figure(self, figure: Figure) -> None:
        room = QSizeF(self.size()) - QSizeF(2, 2)
        size = QSizeF(figure.pixels).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        # Twice as fine as the screen, since hinting would misplace the letters of small text.
        self.image = figure.image((size * 2 * self.devicePixelRatioF()).toSize())
        self.image.setDevicePixelRatio(2 * self.devicePixelRatioF())
        self.update()

    def draw(self, painter: QPainter) -> None:
        box = QRectF(self.rect())
        page = QRectF(box.topLeft(), self.image.deviceIndependentSize())
        page.moveCenter(box.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(page, self.image)
        painter.setPen(theme.pen("faint"))
        painter.drawRect(page)


class PictureDialog(QDialog):
    """Once it is accepted, `figure` is the one to save."""

    def __init__(
        self, panel: Panel, settings: FigureParameters, redraw: Callable[[], object]
    ) -> None:
        super().__init__(panel.window())
        self._panel = panel
        self._redraw = redraw
        self.settings = settings
        self.figure: Figure | None = None
        self._refused = False  # a value that was entered by pressing Save
        self.title = QLineEdit(panel.caption, placeholderText="none")
        self.title.setCursorPosition(0)
        explain(self.title, "Title", "Above the figure. Leave it blank if a caption will do.")
        self.form = ParameterForm(FigureParameters)
        self.form.choose(list(FigureParameters.model_fields))
        self.preview = _Preview(panel.window())
        self.summary = label("", "muted", wrap=True)
        self.fault = label("", "warning", wrap=True)
        self.confirm = dialogs.button("Save…", self._save)
        self._lay_out()
        self._timer = QTimer(self, singleShot=True, interval=_PREVIEW_MILLISECONDS)
        self._timer.timeout.connect(self._show_preview)
        self.title.textEdited.connect(self._plan)
        self.form.edited.connect(self._change)
        self.finished.connect(self._timer.stop)
        self.finished.connect(self.deleteLater)
        self._plan()

    def _lay_out(self) -> None:
        buttons = row(None, dialogs.button("Cancel", self.reject), self.confirm)
        side = QWidget()
        side.setLayout(column(self.form, self.summary, self.fault, None, buttons))
        # Drop-down lists ask for no width, so the form's own would depend on the rows on show.
        side.setFixedWidth(px(250))
        heading = label("Title", "muted")
        heading.setFixedWidth(px(108))
        layout = column(row(heading, self.title), row(side, self.preview, gap=14), gap=8)
        dialogs.lay_out_dialog(self, "Save the picture", layout)

    def _change(self, name: str, value: object) -> None:
        try:
            self.settings = self.settings.changed({name: value})
        except InputError as error:
            cause = str(error).removeprefix(f"{name}: ")
            self.fault.setText(f"{self.settings.shown(name).label}: {cause}")
            self._refused = self.confirm.hasFocus()
        else:
            self._plan()

    def _plan(self) -> None:
        self._refused = False
        try:
            self.figure = Figure(self._panel, self.title.text(), self.settings, self._redraw)
            self.fault.clear()
        except InputError as error:
            self.figure = None
            self.fault.setText(str(error))
        figure = self.figure
        self.form.show_values(self.settings, {"height": figure.height} if figure else {})
        self.confirm.setEnabled(figure is not None)
        self.summary.setText(_summary(figure) if figure else "")
        self._timer.start()

    def _show_preview(self) -> None:
        if self.figure:
            self.preview.show_figure(self.figure)

    def _save(self) -> None:
        """A value that is still being typed counts too. If it is refused, the dialog stays."""
        self.confirm.setFocus()
        if self.figure and not self._refused:
            self.accept()
        self._refused = False


def _summary(figure: Figure) -> str:
    size = f"{figure.settings.width:g} × {figure.height:g} cm"
    if figure.settings.format != ".png":
        return size
    return f"{size}, {figure.pixels.width():,} × {figure.pixels.height():,} pixels"
