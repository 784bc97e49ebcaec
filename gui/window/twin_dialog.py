"""The dialog that asks in which settings a twin is to differ."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QDialog, QWidget

from gui.widgets import dialogs
from gui.widgets.controls import column, label, row
from gui.widgets.parameter_form import ParameterForm
from simulator.core.twins import twin_parameters
from simulator.errors import InputError
from simulator.parameters import Parameters
from simulator.runs.run_facts import setting_text


class TwinDialog(QDialog):
    """The scene's own form, filled in for the `twin`. `controls` are the settings in view."""

    def __init__(
        self, window: QWidget, original: Parameters, twin: Parameters, controls: tuple[str, ...]
    ) -> None:
        super().__init__(window)
        self._original = original
        self._twin = twin
        self._refused = False
        self.form = ParameterForm(type(original))
        self.form.choose(tuple(dict.fromkeys([*controls, *self.changes])))
        self.form.edited.connect(self._change)
        self.summary = label("", "heading", wrap=True)
        self.fault = label("", "warning", wrap=True)
        self.confirm = dialogs.button("Run beside it", self._confirm)
        advice = "Change one or two settings for the twin. Both start over, from the same seed."
        buttons = row(None, dialogs.button("Cancel", self.reject), self.confirm)
        scroller = dialogs.scrolling(self.form)
        layout = column(
            label(advice, "prose", wrap=True), scroller, self.summary, self.fault, buttons, gap=10
        )
        layout.setStretch(1, 1)
        dialogs.size_dialog(self, 380, 420)
        dialogs.lay_out_dialog(self, "Run beside a twin", layout)
        self.finished.connect(self.deleteLater)
        self._show("")

    @property
    def changes(self) -> Mapping[str, Any]:
        twin, original = self._twin, self._original
        return {k: value for k, value in twin if twin.applies(k) and value != getattr(original, k)}

    def _change(self, name: str, value: object) -> None:
        try:
            self._twin = self._twin.changed({name: value})
        except InputError as error:
            self._show(str(error))
            # If it was the button that took the focus from the field, its click is still to come.
            self._refused = self.confirm.hasFocus()
        else:
            self._show("")

    def _show(self, fault: str) -> None:
        self.form.show_values(self._twin, {})
        differences = ", ".join(setting_text(self._twin, name) for name in self.changes)
        self.summary.setText(f"The twin: {differences}" if differences else "Nothing differs yet.")
        self.fault.setText(fault)
        self.fault.setVisible(bool(fault))

    def _confirm(self) -> None:
        if self._refused:
            self._refused = False
            return
        try:
            twin_parameters(self._original, self.changes)
        except InputError as error:
            self._show(str(error))
        else:
            self.accept()
