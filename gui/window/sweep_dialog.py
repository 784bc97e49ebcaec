"""Sweeping one parameter over values and seeds, in the background."""

import math
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any, get_args

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QProgressBar, QWidget

from gui.runtime.background_task import LatestTask
from gui.runtime.runner import Captured
from gui.tabs.panel import Panel
from gui.tabs.tab import ExperimentTab
from gui.theme import px
from gui.widgets.controls import Choice, column, explain, label, row
from gui.widgets.dialogs import button, lay_out_dialog, size_dialog
from gui.widgets.numbers import number
from gui.window.sweep_plot import Spacing, SweepPlot
from simulator.errors import InputError
from simulator.files.value_parsing import parse_number
from simulator.parameters import Parameters
from simulator.runs.sweeps import Sweep, parse_values, sweeping

_FIRST_METRICS = ("success", "kl", "effective_samples", "covered", "reconstruction_error")
_FIRST_PARAMETERS = ("sweeps", "hidden", "step", "temperature")


def _suggested(parameters: Parameters, name: str) -> str:
    """Some values around the present one that are allowed."""
    value = getattr(parameters, name)
    choices = parameters.shown(name).choices
    if choices:
        return ", ".join(choices)
    if isinstance(value, str):
        return f"{value};"
    if isinstance(value, int) and value < 10:
        tried: list[Any] = list(range(value + 3))
    else:
        tried = [(value or 0.1) * factor for factor in (0.03, 0.1, 0.3, 1, 3)]
        tried = [round(v) if isinstance(value, int) else float(f"{v:.2g}") for v in tried]
    allowed = []
    for candidate in dict.fromkeys(tried):
        try:
            allowed.append(f"{getattr(parameters.changed({name: candidate}), name):g}")
        except InputError:
            continue
    return ", ".join(allowed)


def _whole(box: QLineEdit) -> int:
    if (value := parse_number(box.text())) is None or value % 1 or not 1 <= value < 1e12:
        raise InputError(f"{box.accessibleName()} must be a whole number of 1 or more.")
    return int(value)


def _caveats(sweep: Sweep, metric: str) -> str:
    """How far to trust the means on show."""
    errors = [error for error in sweep.errors(metric).tolist() if math.isfinite(error)]
    sentences = sweep.warnings
    if errors:
        sentences.insert(0, f"The means' standard errors are up to {number(max(errors), 2)}.")
    return " ".join(sentences)


class SweepDialog(QDialog):
    """Each sweep starts from the tab's settings, network and data as they are at that moment."""

    def __init__(self, window: QWidget, tab: ExperimentTab) -> None:
        super().__init__(window)
        assert tab.shown
        self._tab = tab
        self._scene = tab.shown.scene
        self._parameters = tab.shown.snapshot.parameters
        self.background = LatestTask[Sweep]("The sweep", tab.runner.compiled)
        self._shown: Sweep | None = None
        self.parameter = Choice()
        self.plotted = Choice()
        self.spacing = Choice()
        for spacing in get_args(Spacing):
            self.spacing.addItem(spacing, spacing)
        self.values = QLineEdit()
        self.seeds = QLineEdit("10")
        self.steps = QLineEdit()
        self.steps.setPlaceholderText("to the planned end")
        self.start = button("Start", self._begin)
        self.cancel = button("Cancel", self._stop)
        self.start.setObjectName("play")
        self.bar = QProgressBar(textVisible=False)
        self.status = label("", "muted", wrap=True)
        self.caveats = label("", "muted", wrap=True)
        self.caveats.setFixedWidth(px(260))
        self.chart = SweepPlot()
        self.chart.set_message("Choose a parameter and its values, then press Start.")
        self.panel = Panel(self._scene.title, self.chart)
        self.panel.maximise.hide()
        buttons = row(self.start, self.cancel)
        side = column(self._form(tab.grain), buttons, self.bar, self.status, self.caveats, None)
        layout = row(side, self.panel, gap=14)
        layout.setStretch(1, 1)
        lay_out_dialog(self, "Sweep a parameter", layout)
        size_dialog(self, 940, 470)
        self._list_parameters()
        self.parameter.activated.connect(self._suggest)
        self.plotted.activated.connect(self._draw)
        self.spacing.activated.connect(self._draw)
        self._timer = QTimer(self, interval=150)
        self._timer.timeout.connect(self._poll)
        self.finished.connect(self._end)
        self._show_busy(False)

    def _form(self, grain: str) -> QFormLayout:
        form = QFormLayout()
        self._grain = grain
        for name, editor, tip in (
            ("Parameter", self.parameter, "The setting that differs between runs."),
            ("Values", self.values, "Such as 10, 30, 100 or 0..4. Semicolons separate too."),
            ("Seeds", self.seeds, "Runs at each value."),
            ("Steps", self.steps, f"The length of each run, by {grain}."),
            ("Plot", self.plotted, "What is measured at the end of each run."),
            ("Axis", self.spacing, "For numbers. A logarithmic axis needs them all above 0."),
        ):
            explain(editor, name, tip)
            editor.setFixedWidth(px(190))
            form.addRow(label(name, "muted"), editor)
        return form

    def _list_parameters(self) -> None:
        names = [name for name, _ in self._parameters if self._parameters.applies(name)]
        for name in names:
            self.parameter.addItem(self._parameters.shown(name).label, name)
        first = next((name for name in _FIRST_PARAMETERS if name in names), names[0])
        self.parameter.setCurrentIndex(names.index(first))
        self._suggest()

    def _suggest(self) -> None:
        self.values.setText(_suggested(self._parameters, self.parameter.currentData()))
        self.values.setCursorPosition(0)

    def _show_busy(self, busy: bool) -> None:
        self.start.setEnabled(not busy)
        self.cancel.setEnabled(busy)
        if busy:
            self._timer.start()
        else:
            self._timer.stop()

    def _begin(self) -> None:
        try:
            if self._tab.shown is None or self._tab.shown.scene is not self._scene:
                raise InputError("The tab has moved on to another scene; open the sweep again.")
            values = parse_values(self.values.text())
            seeds = _whole(self.seeds)
            steps = _whole(self.steps) if self.steps.text().strip() else None
        except InputError as error:
            self.status.setText(str(error))
            return
        plan = self.parameter.currentData(), values, seeds, self._grain, steps
        self.background.start(_sweeping(self._tab.capture(), *plan))
        self.plotted.clear()
        self._show_busy(True)

    def _stop(self) -> None:
        self._poll()
        self.background.cancel()
        self._show_busy(False)
        self.status.setText(f"Cancelled. {self.status.text()}")

    def _poll(self) -> None:
        if (task := self.background.task) is None:
            return
        done = task.done
        sweep = task.result
        if sweep and sweep is not self._shown:
            self._shown = sweep
            self.bar.setValue(100 * len(sweep.finished) // sweep.planned)
            self.status.setText(f"{len(sweep.finished)} of {sweep.planned} runs.")
            for name in sorted(sweep.metrics, key=lambda name: name not in _FIRST_METRICS):
                if self.plotted.findData(name) < 0:
                    self.plotted.addItem(name.replace("_", " "), name)
            self._draw()
        if done:
            self._show_busy(False)
            self.status.setText(str(task.error or self.status.text()))

    def _draw(self) -> None:
        if self._shown and self.plotted.currentData() in self._shown.metrics:
            field = self._parameters.shown(self._shown.name)
            metric = self.plotted.currentData()
            self.chart.show_sweep(self._shown, field, metric, self.spacing.currentData())
            self.caveats.setText(_caveats(self._shown, metric))
        else:
            self.caveats.clear()
            self.chart.set_message("No run has finished yet.")

    def _end(self) -> None:
        self._timer.stop()
        self.background.close()
        self.deleteLater()


def _sweeping(captured: "Future[Captured]", *plan: Any) -> Iterator[Sweep | None]:
    yield from sweeping(captured.result().scene.experiment(), *plan)
