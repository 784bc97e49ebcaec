"""File > New: a blank canvas, or so many visible and hidden neurons."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QRadioButton, QSpinBox, QWidget

from gui.widgets.controls import Choice, column, explain, label, row
from gui.widgets.dialogs import button, lay_out_dialog
from simulator.boltzmann.learning_parameters import NOTATION_LABELS
from simulator.runs.scenes import Scene
from simulator.runs.search_scenes import MOST_NEW_UNITS, new_scene

_UNTITLED = "My network"
_CONNECTIONS = {"full": "All pairs", "restricted": "Visible to hidden only", "none": "None yet"}


class NewNetworkDialog(QDialog):
    def __init__(self, window: QWidget, load: Callable[[Scene], object]) -> None:
        super().__init__(window)
        self._load = load
        self.name = QLineEdit(_UNTITLED)
        self.blank = QRadioButton("A &blank canvas")
        self.counted = QRadioButton("These &neurons, with all weights 0")
        self.counted.setChecked(True)
        self.visible = QSpinBox(minimum=1, maximum=MOST_NEW_UNITS, value=3)
        self.hidden = QSpinBox(maximum=MOST_NEW_UNITS, value=0)
        self.connections = _choice_of(_CONNECTIONS)
        self.states = _choice_of(NOTATION_LABELS)
        explain(self.visible, "Visible neurons", "One for each column of the data.")
        explain(self.hidden, "Hidden neurons", "Neurons that the data never sets.")
        explain(self.connections, "Links", "The weights that exist, and so can be learned.")
        explain(self.states, "States", "The values of off and on.")
        form = QFormLayout()
        form.addRow(label("Name", "muted"), self.name)
        form.addRow(label("States", "muted"), self.states)
        form.addRow(self.blank)
        form.addRow(self.counted)
        for title, field in (
            ("Visible", self.visible),
            ("Hidden", self.hidden),
            ("Links", self.connections),
        ):
            form.addRow(label(title, "muted"), field)
            self.counted.toggled.connect(field.setEnabled)
        self.confirm = button("Create", self._create)
        self.confirm.setDefault(True)
        buttons = row(None, button("Cancel", self.reject), self.confirm)
        lay_out_dialog(self, "New network", column(form, buttons, gap=14))
        self.name.selectAll()
        self.finished.connect(self.deleteLater)

    def _create(self) -> None:
        counted = self.counted.isChecked()
        scene = new_scene(
            self.name.text().strip() or _UNTITLED,
            self.visible.value() if counted else 0,
            self.hidden.value() if counted else 0,
            self.connections.currentData(),
            self.states.currentData(),
        )
        self.accept()
        self._load(replace(scene, renamed=scene.title != _UNTITLED))


def _choice_of(labels: dict[str, str]) -> Choice:
    choice = Choice()
    for value, text in labels.items():
        choice.addItem(text, value)
    return choice
