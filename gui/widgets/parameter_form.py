"""A form built from a declaration of parameters."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from gui.theme import px
from gui.widgets.controls import (
    ActionButton,
    Choice,
    NumberBox,
    Slider,
    action,
    column,
    explain,
    label,
    set_least_width,
)
from simulator.parameters import Parameters


class ParameterForm(QWidget):
    """The chosen parameters in view and the rest under "Advanced", each only while it applies."""

    edited = Signal(str, object)

    def __init__(self, kind: type[Parameters]) -> None:
        super().__init__()
        self._kind = kind
        self.editors = {name: self._editor(name) for name in kind.model_fields}
        self._labels = {name: label(kind.shown(name).label, "muted") for name in self.editors}
        self.sliders = {
            name: self._slider(name, *span)
            for name in self.editors
            if (span := kind.shown(name).slider)
        }
        self._advanced = QWidget(visible=False)
        self._forms = QFormLayout(), QFormLayout(self._advanced)
        for form in self._forms:
            form.setContentsMargins(0, 0, 0, 0)
            form.setVerticalSpacing(4)
            form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        more = action(
            self, "Advanced", self._toggle_advanced, tip="Show or hide the other settings"
        )
        self.more = ActionButton(more, "chevron-right", "Advanced")
        self.setLayout(column(self._forms[0], self.more, self._advanced, gap=4))
        self._chosen: Sequence[str] = ()

    def _editor(self, name: str) -> QWidget:
        shown = self._kind.shown(name)
        field = self._kind.model_fields[name]
        editor: QWidget
        if shown.choices:
            editor = choice = Choice()
            for value, text in shown.choices.items():
                choice.addItem(text, value)
            choice.setSizeAdjustPolicy(
                Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            choice.activated.connect(lambda: self.edited.emit(name, choice.currentData()))
        elif field.annotation is str:
            editor = line = QLineEdit()
            line.editingFinished.connect(partial(self._commit_text, name, line))
            line.returnPressed.connect(line.clearFocus, Qt.ConnectionType.QueuedConnection)
        else:
            least = next((rule.ge for rule in field.metadata if hasattr(rule, "ge")), 0)
            most = min((getattr(rule, "le", math.inf) for rule in field.metadata), default=math.inf)
            editor = box = NumberBox(field.annotation is int, least, most)
            box.multiple = max(getattr(rule, "multiple_of", 1) for rule in field.metadata)
            box.blank = "auto" if field.default is None else ""
            box.entered.connect(partial(self.edited.emit, name))
        restart = " Changing it starts the run over." if shown.restarts else ""
        explain(editor, shown.label, shown.help + restart)
        return editor

    def _slider(self, name: str, low: float, high: float, step: float) -> Slider:
        slider = Slider(round((high - low) / step))
        shown = self._kind.shown(name)
        slider.moved.connect(lambda place: self.edited.emit(name, round(low + place * step, 9) + 0))
        explain(slider, shown.label, shown.help)
        return slider

    def _commit_text(self, name: str, line: QLineEdit) -> None:
        if line.isModified():
            line.setModified(False)
            self.edited.emit(name, line.text().strip())

    def _toggle_advanced(self) -> None:
        self._advanced.setVisible(self._advanced.isHidden())
        self.more.set_icon("chevron-right" if self._advanced.isHidden() else "chevron-down")

    def restyle(self) -> None:
        for caption in self._labels.values():
            set_least_width(caption, px(108))

    def _form_of(self, name: str) -> QFormLayout:
        chosen, advanced = self._forms
        return chosen if name in self._chosen else advanced

    def choose(self, names: Sequence[str]) -> None:
        if names == self._chosen and any(form.rowCount() for form in self._forms):
            return
        for form in self._forms:
            while form.rowCount():
                form.takeRow(0)
        self._chosen = names
        self.more.setVisible(len(names) < len(self.editors))
        for name in dict.fromkeys((*names, *self.editors)):
            self._form_of(name).addRow(self._labels[name], self.editors[name])
            if name in self.sliders:
                self._form_of(name).addRow(self.sliders[name])

    def show_values(self, parameters: Parameters, automatic: Mapping[str, float]) -> None:
        for name, editor in self.editors.items():
            value = getattr(parameters, name)
            form = self._form_of(name)
            form.setRowVisible(editor, parameters.applies(name))
            if span := self._kind.shown(name).slider:
                form.setRowVisible(self.sliders[name], parameters.applies(name))
                self.sliders[name].follow(round((value - span[0]) / span[2]))
            if isinstance(editor, Choice):
                editor.setCurrentIndex(editor.findData(value))
            elif isinstance(editor, NumberBox):
                editor.set_value(value, automatic.get(name))
            elif (
                isinstance(editor, QLineEdit) and not editor.isModified() and editor.text() != value
            ):
                editor.setText(value)
                editor.setCursorPosition(0)
