"""What a file was understood to hold, with the means to correct that before it opens."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QDialog, QStackedWidget, QTableWidget, QTableWidgetItem, QWidget

from gui.runtime.file_jobs import Job, Jobs
from gui.theme import px
from gui.widgets.controls import column, label, row
from gui.widgets.dialogs import button, lay_out_dialog, scrolling, size_dialog
from gui.widgets.numbers import number
from gui.widgets.parameter_form import ParameterForm
from gui.widgets.picture_grid import PictureGrid
from gui.widgets.shaded_images import Pictures
from simulator.arrays import Array
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Dataset
from simulator.errors import InputError
from simulator.files.data_source import Source
from simulator.files.formats.base import Content
from simulator.files.formats.summary import summary_of
from simulator.files.networks.terms import AsymmetryError
from simulator.files.read_options import ReadOptions, as_controls, settings_named_in
from simulator.files.tables.rows_with_gaps import Cues
from simulator.gan.targets import Target
from simulator.runs.opening import Opened, open_source
from simulator.runs.scenes import TABS

_ROWS_SHOWN = 40
_COLUMNS_SHOWN = 40
_PICTURES_SHOWN = 24

Reading = Opened | Content | Cues  # a new scene, or data for the one on show


class Preview(QDialog):
    """The dialog between reading a file and opening it. It offers the corrections that the file's
    format declares, and if the user accepts, calls `use` with what `read` made of it."""

    def __init__(
        self,
        window: QWidget,
        jobs: Jobs,
        source: Source,
        use: Callable[[Any], None],
        read: Callable[[Source], Reading] = open_source,
    ) -> None:
        super().__init__(window)
        self._jobs = jobs
        self._use = use
        self._read = read
        self.source = source
        self._job: Job | None = None
        self.opened: Reading | None = None
        self.form = ParameterForm(ReadOptions)
        self._controls = source.corrections
        self.form.choose(self._controls)
        self.form.edited.connect(self.correct)
        settings = scrolling(self.form)
        settings.setFixedWidth(px(280))
        self.summary = label("", "heading", wrap=True)
        self.notes = label("", "muted", wrap=True)
        self.fault = label("", "warning", wrap=True)
        self.cells = QTableWidget()
        self.pictures = PictureGrid()
        self._pages = QStackedWidget()
        self.cells.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.cells.setAccessibleName("The first rows")
        self.cells.horizontalHeader().setMinimumSectionSize(px(34))
        self.cells.verticalHeader().setMinimumWidth(px(34))
        self._pages.addWidget(self.cells)
        self._pages.addWidget(self.pictures)
        self.average = button("Average each pair", partial(self.correct, "asymmetry", "average"))
        self.confirm = button("Open", self.accept)
        self.confirm.setObjectName("play")
        right = column(self.summary, self.fault, self._pages, self.notes)
        right.setStretch(2, 1)
        self.as_slide = button("Use as a slide", self.reject)
        self.as_slide.hide()
        buttons = row(
            self.as_slide, None, self.average, button("Cancel", self.reject), self.confirm
        )
        lay_out_dialog(
            self,
            f"Open {source.title}",
            column(row(settings, right, gap=16), buttons),
        )
        size_dialog(self, 880, 480)
        self.accepted.connect(self._open)
        self.finished.connect(self._dispose)

    def offer_as_slide(self, use: Callable[[], None]) -> None:
        """A lone picture is more often a slide than a data set."""
        self.as_slide.clicked.connect(lambda: use())
        self.as_slide.show()

    def _open(self) -> None:
        if self.opened is not None:
            self._use(self.opened)

    def _dispose(self) -> None:
        if self._job:
            self._job.task.cancel()
        self.deleteLater()

    def correct(self, name: str, value: object) -> None:
        """Reads the source again, with one option changed."""
        try:
            self.source = self.source.with_options(self.source.options.changed({name: value}))
        except InputError as error:
            self.form.show_values(self.source.options, {})
            self.fault.setText(str(error))
            self.fault.show()
            return
        if self._job:
            self._job.task.cancel()
        self.confirm.setEnabled(False)
        self.summary.setText("Reading…")
        work = partial(self._read, self.source)
        self._job = self._jobs.start("Reading", work, self.show_outcome, self.show_outcome)

    def show_outcome(self, outcome: Reading | InputError) -> None:
        """Shows what was read, or the error beside the file's first rows."""
        self.opened = None if isinstance(outcome, InputError) else outcome
        self.form.show_values(self.source.options, {})
        self.confirm.setEnabled(self.opened is not None)
        self.average.setVisible(isinstance(outcome, AsymmetryError))
        self.fault.setVisible(self.opened is None)
        if not isinstance(outcome, InputError):
            content = outcome.content if isinstance(outcome, Opened) else outcome
            notes = self.source.notes
            if isinstance(outcome, Opened):
                notes = [*notes, f"It opens in the {TABS[outcome.scene.tab]} tab."]
            self.summary.setText("" if content is None else summary_of(content))
            self.notes.setText(self._advice(" ".join(notes)))
            self._show_content(content)
            self.confirm.setFocus()
            return
        message = str(outcome).removeprefix(f"{self.source.name}: ")
        self.summary.setText("This cannot be opened as it stands.")
        self.fault.setText(self._advice(message))
        notes = [*self.source.notes, "Correct the settings on the left, or the file itself."]
        self.notes.setText(self._advice(" ".join(notes)))
        rows = self.source.first_rows[:_ROWS_SHOWN]
        self._show_cells(
            [row.cells[:_COLUMNS_SHOWN] for row in rows], (), [str(row.line) for row in rows]
        )

    def _advice(self, text: str) -> str:
        """`text` in terms of this dialog's controls, which are brought into view."""
        shown = tuple(dict.fromkeys([*self._controls, *settings_named_in(text)]))
        if shown != self._controls:
            self._controls = shown
            self.form.choose(shown)
            self.form.show_values(self.source.options, {})
        return as_controls(text)

    def _show_cells(
        self, rows: Sequence[Sequence[str]], columns: Sequence[str], names: Sequence[str] = ()
    ) -> None:
        table = self.cells
        table.clear()
        table.setRowCount(len(rows))
        table.setColumnCount(max(map(len, rows), default=0))
        table.setHorizontalHeaderLabels([name[:40] for name in columns[:_COLUMNS_SHOWN]])
        table.setVerticalHeaderLabels([name[:24] for name in names[:_ROWS_SHOWN]])
        for row_index, cells in enumerate(rows):
            for column_index, cell in enumerate(cells):
                table.setItem(row_index, column_index, QTableWidgetItem(cell[:40]))
        table.resizeColumnsToContents()
        self._pages.setCurrentWidget(table)

    def _show_numbers(
        self, values: Array, columns: Sequence[str], names: Sequence[str] = ()
    ) -> None:
        shown = np.asarray(values[:_ROWS_SHOWN, :_COLUMNS_SHOWN], float)
        cells = [["?" if np.isnan(value) else number(value, 6) for value in row] for row in shown]
        self._show_cells(cells, columns, names)

    def _show_content(self, content: Content | Cues | None) -> None:
        match content:
            case Problem(network):
                corner = network.sparse_weights[:_ROWS_SHOWN, :_COLUMNS_SHOWN].toarray()
                self._show_numbers(corner, network.names, network.names)
            case Patterns():
                self._show_numbers(content.values, content.names or ())
            case Cues(values):
                self._show_numbers(values, ())
            case Target() if content.shape:
                rows = np.unique(np.linspace(0, len(content.data) - 1, _PICTURES_SHOWN).astype(int))
                places = [] if content.labels is None else content.labels[rows].tolist()
                names = [content.classes[place] for place in places]
                self._show_pictures(Pictures(content.data[rows], content.shape), names)
            case Target():
                self._show_numbers(content.in_own_units(content.data[:_ROWS_SHOWN]), content.names)
            case Dataset(_, train, _):
                shown = train.subset(train.spread_rows(_PICTURES_SHOWN))
                labels = [] if shown.labels is None else shown.labels.tolist()
                self._show_pictures(Pictures(shown.probabilities(slice(None)), shown.shape), labels)

    def _show_pictures(self, pictures: Pictures, labels: Sequence[str]) -> None:
        self.pictures.show_pictures(pictures, "From all through the set", labels)
        self._pages.setCurrentWidget(self.pictures)
